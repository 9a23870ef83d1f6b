"""The numbers that Prometheus scrapes."""

from collections.abc import Iterator, Sequence

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from wallgrasp.cell.controller import Cell
from wallgrasp.web.lane import Lane
from wallgrasp.wire.runs import UNDER_WAY
from wallgrasp.wire.state import Mode

BUCKETS_S = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)


class Metrics(Collector):
    def __init__(self, cell: Cell, lanes: Sequence[Lane]) -> None:
        self._cell, self._lanes = cell, lanes
        self.registry = CollectorRegistry()
        self.predictions = Counter(
            "wallgrasp_predictions", "Answers of /predict", ["status"], registry=self.registry
        )
        self.prediction_seconds = Histogram(
            "wallgrasp_prediction_seconds",
            "Decoding or capturing a frame and deciding, without the wait in the queue",
            buckets=BUCKETS_S,
            registry=self.registry,
        )
        self.proposals = Counter(
            "wallgrasp_proposals", "Proposals made", ["status"], registry=self.registry
        )
        self.stops = Counter("wallgrasp_stops", "Calls of /stop", registry=self.registry)
        self.registry.register(self)
        ProcessCollector(registry=self.registry)

    def collect(self) -> Iterator[Metric]:
        """What is read from the cell at each scrape, instead of being counted twice."""
        runs = CounterMetricFamily("wallgrasp_runs", "Ended runs in the history", labels=["state"])
        for state, count in self._cell.history.counts().items():
            if state not in UNDER_WAY:
                runs.add_metric([state], count)
        yield runs

        modes = GaugeMetricFamily("wallgrasp_mode", "1 for the cell's mode", labels=["mode"])
        current = self._cell.describe().mode
        for mode in Mode:
            modes.add_metric([mode], mode is current)
        yield modes

        occupied = sum(lane.occupied for lane in self._lanes)
        yield GaugeMetricFamily("wallgrasp_predictions_in_progress", "Waiting or running", occupied)

"""Keeps every core busy with jobs, beside the learner, and hands it their results."""

import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import takewhile
from queue import Empty, SimpleQueue
from threading import Event

from joblib import Parallel, delayed

type Report = Callable[[float, str], None]
"""Takes the share of a run's present stage that is done, and a line about it."""


def finishing[Result](
    jobs: Iterable[Callable[[], Result]], workers: int, over: Event
) -> Iterator[Result]:
    """Each job's result as it ends. Once `over` is set, no more are begun."""
    # Ctrl-C reaches the whole process group; the learner decides what it means.
    pool = Parallel(
        max(workers, 2),  # Given 1, joblib would run the jobs in this process.
        return_as="generator_unordered",
        pre_dispatch=workers,
        batch_size=1,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    yield from pool(delayed(job)() for job in takewhile(lambda _: not over.is_set(), jobs))


@contextmanager
def working[Result](
    next_job: Callable[[], Callable[[], Result]], workers: int
) -> Iterator[Callable[[float], Result | None]]:
    """Run jobs until the block ends. Yields a function that waits some seconds for a result."""
    results: SimpleQueue[Result] = SimpleQueue()
    over = Event()

    def pump() -> None:
        for result in finishing(iter(next_job, None), workers, over):
            results.put(result)

    def take(timeout_s: float) -> Result | None:
        if pumping.done():
            pumping.result()  # Raises what a worker raised.
        try:
            return results.get(timeout=timeout_s)
        except Empty:
            return None

    with ThreadPoolExecutor(1) as thread:
        pumping = thread.submit(pump)
        try:
            yield take
        finally:
            over.set()

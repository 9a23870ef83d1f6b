"""Does the server hold up for a shift? Each trial runs the real command on loopback.

python -m benchmarks.shift flood soak history kills
"""

import argparse
import multiprocessing
import random
import re
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Timer

import httpx2
import numpy as np

from tests.command import client_of, served
from wallgrasp.perception.files import encode_frame
from wallgrasp.sim.cell import SimCell, simulated_site
from wallgrasp.sim.suites import VALIDATION_SEEDS
from wallgrasp.wire.runs import Run

TOKEN = "a-token-for-the-benchmark"
CLIENTS = 32


@contextmanager
def cell(folder, speed="unpaced", **variables):
    with (
        served(folder, WALLGRASP_TOKEN=TOKEN, WALLGRASP_SIM__SPEED=speed, **variables) as server,
        client_of(server.address, TOKEN) as client,
    ):
        yield server, client


def start_run(client):
    """On a new scene. Gives the run, or None if there was nothing to approve."""
    client.post("/reset")
    client.post("/sim/scene", json={"seed": random.choice(VALIDATION_SEEDS)})
    answer = client.post(f"{client.post('/proposals').headers['location']}/approve")
    return answer.json() if answer.status_code == 202 else None


def ended(client, run):
    while (run := client.get(f"/runs/{run['id']}").json())["ended_at"] is None:
        time.sleep(0.02)
    return run


def _flood(address, over, results):
    """Each client sends again at once, heeding no Retry-After."""
    frame = encode_frame(SimCell(simulated_site(), None).camera.capture())
    files = {name.split(".")[0]: content for name, content in frame.items()}
    request = httpx2.Request("POST", address, files=files)
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": request.headers["content-type"]}
    body = request.read()

    def pester(_):
        statuses, link = Counter(), HTTPConnection(address.removeprefix("http://"))
        while not over.is_set():
            link.request("POST", "/predict", body, headers)
            answer = link.getresponse()
            answer.read()
            statuses[answer.status] += 1
        return statuses

    with ThreadPoolExecutor(CLIENTS) as pool:
        counted = pool.map(pester, range(CLIENTS))
        results.put("begun")
        results.put(sum(counted, Counter()))


def flood(folder, stops=60):
    """From sending Stop, during a run, to its answer and to the arm's being at rest."""
    over, results, times_ms = multiprocessing.Event(), multiprocessing.Queue(), []
    with cell(folder, speed="1") as (server, client):
        multiprocessing.Process(target=_flood, args=(server.address, over, results)).start()
        results.get()
        while len(times_ms) < stops:
            if run := start_run(client):
                time.sleep(random.uniform(0.02, 0.2))
                sent = datetime.now(UTC)
                client.post("/stop").raise_for_status()
                answered, run = datetime.now(UTC), ended(client, run)
                assert run["state"] == "stopped", run
                at_rest = datetime.fromisoformat(run["ended_at"])
                times_ms.append([1000 * (at - sent).total_seconds() for at in (at_rest, answered)])
        over.set()
        print("Answers to the flood:", dict(results.get()))
    for name, column in zip(("at rest", "answered"), np.transpose(times_ms), strict=True):
        print(f"Stop {name}, ms: median, 99%, most", np.percentile(column, (50, 99, 100)).round())


def soak(folder, runs=2000):
    with cell(folder, WALLGRASP_RETENTION_MIB="100") as (_, client):
        states = Counter()
        while states.total() < runs:
            if run := start_run(client):
                states[ended(client, run)["state"]] += 1
                if states.total() % (runs // 10) == 0:
                    metrics = client.get("/metrics").text
                    resident = float(re.search(r"\nprocess_resident_memory_bytes (.+)", metrics)[1])
                    client.get(f"/runs/{run['id']}/after")  # The last file to be written.
                    disk = sum(path.stat().st_size for path in folder.rglob("*"))
                    print(f"{states.total()} runs: {resident / 1e6:.0f} MB, disk {disk / 1e6:.0f}")
    print(dict(states))


def history(folder):
    """One real run, copied with other times, results and approvers."""
    with cell(folder) as (_, client), closing(sqlite3.connect(folder / "history.sqlite3")) as file:
        while not (run := start_run(client)):
            pass
        first, stored = Run.model_validate(ended(client, run)), 1
        (motion,) = file.execute("SELECT motion FROM runs").fetchone()
        for size in (1000, 100_000):
            with file:
                rows = (_row(first, number, motion) for number in range(stored, size))
                file.executemany("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            stored, early = size, first.started_at - timedelta(minutes=size - 100)
            for path in (
                "/runs",
                f"/runs?before={size - 100}",
                "/runs?state=pushed&approved_by=shift 3",
                f"/runs?until={early:%Y-%m-%dT%H:%M:%SZ}",
                "/runs?kind=grasp&robot=ur",
                "/runs/summary",
            ):
                times_s = [client.get(path).raise_for_status().elapsed for _ in range(31)]
                print(f"{size} runs, {path}: {1000 * median(times_s).total_seconds():.1f} ms")


def _row(first, number, motion):
    earlier = timedelta(minutes=number)
    run = Run.model_validate(
        dict(first)
        | dict.fromkeys(("id", "proposal_id"), str(number))
        | {"started_at": first.started_at - earlier, "ended_at": first.ended_at - earlier}
        | {"state": random.choice(["grasped", "pushed"]), "approved_by": f"shift {number % 7}"}
    )
    searched = run.started_at.timestamp(), run.kind, run.robot, run.approved_by
    return run.id, run.proposal_id, run.state, run.model_dump_json(), motion, *searched


def kills(folder, count=50):
    """Whatever was answered before a kill must be there after it: approvals, endings and stops."""
    approved, endings, stopped, lost = set(), {}, False, 0
    for round_ in range(count + 1):
        with cell(folder) as (server, client):
            found = {run["id"]: run for run in client.get("/runs?limit=500").json()}
            lost += len(approved - found.keys())
            lost += sum(found.get(key) != run for key, run in endings.items())
            lost += stopped and client.get("/state").json()["latch"] is None
            assert all(run["state"] != "running" for run in found.values())
            if round_ == count:
                break
            Timer(random.uniform(0, 1.5), server.process.kill).start()
            with suppress(httpx2.TransportError):
                while True:
                    stopped = False
                    if run := start_run(client):
                        approved.add(run["id"])
                        if random.random() < 0.3:
                            stopped = client.post("/stop").is_success
                        endings[run["id"]] = ended(client, run)
    states = Counter(run["state"] for run in found.values())
    print(f"{count} kills, {len(approved)} approvals answered, {lost} records lost: {dict(states)}")


if __name__ == "__main__":
    trials = {trial.__name__: trial for trial in (flood, soak, history, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="+", choices=trials)
    for name in parser.parse_args().trials:
        random.seed(0)
        with TemporaryDirectory() as folder:
            trials[name](Path(folder))

"""`wallgrasp serve` in a process of its own, as a user starts it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2

from tests.scripted import PATIENCE_S, wait_until

WALLGRASP = [sys.executable, "-c", "from wallgrasp.cli import main; main()"]


@dataclass
class Served:
    process: subprocess.Popen
    address: str
    greeting: str


def client_of(address, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.Client(base_url=address, headers=headers, timeout=PATIENCE_S, trust_env=False)


def approve(client, path="/proposals"):
    """Ask for a proposal and approve it. Returns the run's path.

    The second look may be late on a busy computer, or unlucky in its noise. Then it asks again.
    """

    def approval():
        proposal = client.post(path)
        assert proposal.json().get("approvable"), proposal.text[:500]
        answer = client.post(f"{proposal.headers['location']}/approve")
        return None if "Look again." in answer.text else answer

    answer = wait_until(approval)
    assert answer.status_code == 202, answer.text
    return answer.headers["location"]


def ended(client, run_path):
    wait_until(lambda: client.get("/state").json()["mode"] in ("idle", "latched"), 0.1)
    return client.get(run_path).json()


@contextmanager
def served(data_dir, **variables):
    command = [*WALLGRASP, "serve", "--port", "0", "--data-dir", data_dir]
    with subprocess.Popen(
        command, cwd=data_dir, env=os.environ | variables, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            greeting = "".join(process.stdout.readline() for _ in range(3))
            yield Served(process, re.search(r"http://\S+", greeting)[0], greeting)
        finally:
            process.terminate()
            process.wait(PATIENCE_S)

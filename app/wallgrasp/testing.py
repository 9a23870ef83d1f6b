"""A pytest plugin that runs the simulated cell: `pytest_plugins = ["wallgrasp.testing"]`."""

import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from wallgrasp.client import POLL_S, Client

START_S = 300
"""The first start after an install compiles the per-pixel loops."""
END_S = 10


@dataclass(frozen=True)
class SimulatedServer:
    base_url: str
    token: str


@pytest.fixture(scope="session")
def wallgrasp_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SimulatedServer]:
    """An unpaced simulated cell on a free loopback port, shared by the session's tests."""
    with _serving(tmp_path_factory.mktemp("wallgrasp")) as server:
        yield server


@pytest.fixture
def wallgrasp_cell(wallgrasp_server: SimulatedServer) -> Iterator[Client]:
    """A client of that cell, which is idle and unlatched, with the first `low` scene just laid."""
    with Client(wallgrasp_server.base_url, wallgrasp_server.token) as client:
        # The test before may have left the arm moving.
        if run := client.stop().run:
            client.wait(run)
        client.reset()
        client.lay_scene()
        yield client


@contextmanager
def _serving(folder: Path) -> Iterator[SimulatedServer]:
    """No setting comes from outside, so that no cell.toml or variable can name a real arm."""
    token, config, log = secrets.token_urlsafe(), folder / "cell.toml", folder / "server.log"
    config.write_text('[sim]\nspeed = "unpaced"\n')
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith("WALLGRASP_")
    }
    # -P keeps the working directory's modules from shadowing the server's.
    command = [sys.executable, "-P", "-m", "wallgrasp", "serve", "--robot=sim", "--host=127.0.0.1"]
    command += ["--port=0", f"--config={config}", f"--data-dir={folder / 'data'}"]
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command,
            env=variables | {"WALLGRASP_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        ) as process,
    ):
        try:
            yield SimulatedServer(_announced_url(process, log), token)
        finally:
            process.terminate()
            try:
                process.wait(END_S)
            except subprocess.TimeoutExpired:
                process.kill()


def _announced_url(process: subprocess.Popen[bytes], log: Path) -> str:
    """The server announces itself once it listens, so a request from then on waits its turn."""
    deadline_s = time.monotonic() + START_S
    while process.poll() is None and time.monotonic() < deadline_s:
        if found := re.search(rb"(http://127\.0\.0\.1:\d+) \(robot: sim\)", log.read_bytes()):
            return found[1].decode()
        time.sleep(POLL_S)
    pytest.fail(
        f"The simulated cell did not start:\n{log.read_text(errors='replace')}", pytrace=False
    )

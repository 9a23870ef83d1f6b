"""`wallgrasp serve` in a process of its own, as a user starts it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from tests.scripted import PATIENCE_S

WALLGRASP = [sys.executable, "-c", "from wallgrasp.cli import main; main()"]


@dataclass
class Served:
    process: subprocess.Popen
    address: str
    greeting: str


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

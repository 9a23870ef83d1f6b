"""A disposable child process, and the pipe between it and its parent."""

import faulthandler
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from multiprocessing.connection import Connection
from threading import Lock
from typing import NoReturn

from wallgrasp.devices.faults import DeviceError
from wallgrasp.wire.errors import InputError

START_S = 30.0
"""For a new interpreter to import a vendor's library and connect, on a busy computer."""


def require_library(module: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"{module} is not installed. Run `scripts/install hardware`, which needs x86-64 "
            "Linux or Windows and Python 3.14"
        )


class Parent:
    """The child's end of the pipe. Reading or writing raises once the parent has gone."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._sending = pipe, Lock()

    def receive(self, timeout_s: float | None) -> object | None:
        return self._pipe.recv() if self._pipe.poll(timeout_s) else None

    def send(self, message: object) -> None:
        with self._sending:
            self._pipe.send(message)

    def fail(self, error: DeviceError) -> NoReturn:
        """Report and exit, from any thread. No destructor runs: the libraries' may hang."""
        with suppress(OSError):
            self.send(error)
        os._exit(1)


@contextmanager
def exit_after(limit_s: float) -> Iterator[None]:
    """End this process if the block takes too long, even with the GIL held and the parent dead."""
    faulthandler.dump_traceback_later(limit_s, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


@dataclass(frozen=True)
class Child:
    """The parent's end. One thread at a time."""

    process: multiprocessing.process.BaseProcess
    pipe: Connection
    lost: DeviceError
    """What it means if the child dies or hangs without a word."""

    def send(self, message: object) -> None:
        # If the child has died, the next `receive` says why.
        with suppress(OSError):
            self.pipe.send(message)

    def receive(self, timeout_s: float) -> object | None:
        """The next message, or None. Raises the `DeviceError` that ended the child."""
        try:
            message = self.pipe.recv() if self.pipe.poll(timeout_s) else None
        except EOFError, OSError:
            message = self.lost
        if isinstance(message, DeviceError):
            self.kill()
            raise message
        return message

    def expect(self, timeout_s: float) -> object:
        """The next message. A child that is late with it is killed."""
        if (message := self.receive(timeout_s)) is None:
            self.kill()
            raise self.lost
        return message

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def start_child(main: Callable[[Parent], None], lost: DeviceError) -> Child:
    """Run `main`, which must pickle, in a fresh interpreter. It ends when this process does."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(main, theirs), daemon=True)
    process.start()
    theirs.close()
    return Child(process, ours, lost)


def _run(main: Callable[[Parent], None], pipe: Connection) -> None:
    # Ctrl-C reaches the whole process group, and it is the parent that stops the arm in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # The libraries chatter on standard output.
    parent = Parent(pipe)
    try:
        main(parent)
    except DeviceError as error:
        parent.fail(error)
    except EOFError, ConnectionError:
        pass  # The parent has gone.
    except Exception:
        sys.excepthook(*sys.exc_info())
    os._exit(0)

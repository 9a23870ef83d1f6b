"""Runs the application under uvicorn."""

import asyncio
import socket

import uvicorn
from fastapi import FastAPI

from wallgrasp.cell.controller import Cell
from wallgrasp.wire.errors import InputError

DRAIN_S = 3


class Server(uvicorn.Server):
    """On Ctrl-C or SIGTERM it stops the arm first, and only then waits for its connections."""

    def __init__(self, app: FastAPI, cell: Cell) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                ws="none",
                log_level="warning",
                # A caller who puts a token in a URL by mistake must not get it into a log.
                access_log=False,
                timeout_graceful_shutdown=DRAIN_S,
            )
        )
        self._cell = cell

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.to_thread(self._cell.close)
        await super().shutdown(sockets)


def listen(host: str, port: int) -> socket.socket:
    """Bind here, not in uvicorn, so that a taken port is a one-line error and 0 picks a port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise InputError(
            f"cannot listen on {host} port {port}: {error}. Choose another --host or --port"
        ) from None
    # Connections inherit this. asyncio sets it only on sockets that it made itself, and without
    # it every answer on a kept-alive connection waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

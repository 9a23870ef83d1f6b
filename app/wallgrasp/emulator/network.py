"""The emulated controller's four ports, on a loopback address of its own."""

import selectors
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from wallgrasp.devices.faults import DeviceError
from wallgrasp.drivers.ur import dashboard, robotiq
from wallgrasp.emulator.controller import Controller
from wallgrasp.emulator.rtde import RtdeSession

RTDE_PORT, SCRIPT_PORT = 30004, 30003
PORTS = (RTDE_PORT, SCRIPT_PORT, dashboard.PORT, robotiq.PORT)
HOSTS = tuple(f"127.0.0.{last}" for last in range(2, 255))
"""The ports are fixed, so each emulator takes an address. ur_rtde skips checks on 127.0.0.1."""


@dataclass
class _Client:
    hear: Callable[[bytes], bytes]
    session: RtdeSession | None = None


class Network:
    def __init__(self, controller: Controller) -> None:
        self._controller, self._selector = controller, selectors.DefaultSelector()
        self._clients: dict[socket.socket, _Client] = {}
        self.silent = False
        """As with a pulled cable: nothing passes either way, and nobody is told."""
        self.heard = False
        """Whether the registers have been written since the last `publish`."""
        self.host, listeners = _listen()
        for listener in listeners:
            self._selector.register(listener, selectors.EVENT_READ)

    @property
    def controlled(self) -> bool:
        """Whether a client owns the input registers."""
        return bool(self._controlling())

    def wait(self, timeout_s: float) -> list[socket.socket]:
        """The sockets to `serve`. Unlike the rest, it needs no lock."""
        return [key.fileobj for key, _ in self._selector.select(timeout_s)]  # type: ignore[misc]

    def serve(self, ready: list[socket.socket]) -> None:
        for connection in ready:
            with suppress(OSError):  # It may have been dropped since it was found ready.
                if connection in self._clients:
                    self._read(connection)
                else:
                    self._accept(connection)

    def publish(self) -> None:
        self.heard, outputs = False, self._controller.outputs()
        for connection, client in list(self._clients.items()):
            if client.session:
                self._send(connection, client.session.packet(outputs))

    def drop_all(self) -> None:
        for connection in list(self._clients):
            self._drop(connection)

    def drop_control(self) -> None:
        for connection in self._controlling():
            self._drop(connection)

    def _controlling(self) -> list[socket.socket]:
        clients = self._clients.items()
        return [link for link, client in clients if client.session and client.session.inputs]

    def _accept(self, listener: socket.socket) -> None:
        controller, (connection, _) = self._controller, listener.accept()
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._selector.register(connection, selectors.EVENT_READ)
        port = listener.getsockname()[1]
        if port == RTDE_PORT:
            session = RtdeSession(controller.version, self._write, lambda: self.controlled)
            self._clients[connection] = _Client(session.hear, session)
        elif port == SCRIPT_PORT:
            self._clients[connection] = _Client(_by_line(self._take_script))
        elif port == robotiq.PORT:
            self._clients[connection] = _Client(_by_line(lambda t: controller.gripper.answer(t)))
        else:
            self._clients[connection] = _Client(_by_line(controller.answer))
            self._send(connection, b"Connected: Universal Robots Dashboard Server\n")

    def _read(self, connection: socket.socket) -> None:
        try:
            if not (received := connection.recv(65536)):
                raise ConnectionResetError
            if not self.silent:
                self._send(connection, self._clients[connection].hear(received))
        except OSError:
            self._drop(connection)

    def _send(self, connection: socket.socket, data: bytes) -> None:
        try:
            if data and not self.silent:
                connection.sendall(data)
        except OSError:  # Closed, or so far behind that its buffer is full.
            self._drop(connection)

    def _drop(self, connection: socket.socket) -> None:
        del self._clients[connection]
        self._selector.unregister(connection)
        connection.close()

    def _write(self, registers: dict[str, float]) -> None:
        self._controller.write(registers)
        self.heard = True

    def _take_script(self, line: str) -> str:
        """Any program is taken for ur_rtde's. Its last line is an `end` with no indent."""
        if line == "end":
            self._controller.load_program()
        return ""


def _by_line(answer: Callable[[str], str]) -> Callable[[bytes], bytes]:
    unread = b""

    def hear(received: bytes) -> bytes:
        nonlocal unread
        *lines, unread = (unread + received).split(b"\n")
        return "".join(answer(line.decode(errors="replace").rstrip()) for line in lines).encode()

    return hear


def _listen() -> tuple[str, list[socket.socket]]:
    for host in HOSTS:
        with suppress(OSError), ExitStack() as opened:
            listeners = [opened.enter_context(socket.create_server((host, port))) for port in PORTS]
            opened.pop_all()
            return host, listeners
    raise DeviceError(
        f"The emulator found no loopback address with ports {', '.join(map(str, PORTS))} free. "
        "Stop the program that listens on them, such as URSim."
    )

"""One question at a time over a text socket, as the dashboard and the gripper take them."""

import select
import socket
import time


class Line:
    """Every failure is an `OSError`, a late answer included."""

    def __init__(self, host: str, port: int, timeout_s: float) -> None:
        self._socket = socket.create_connection((host, port), timeout_s)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._timeout_s, self._heard = timeout_s, b""
        self._due_s = time.monotonic() + timeout_s

    def close(self) -> None:
        self._socket.close()

    def say(self, question: str) -> None:
        self._socket.sendall(f"{question}\n".encode())
        self._due_s = time.monotonic() + self._timeout_s

    def hear(self, wait_s: float = 0.0) -> str | None:
        """The answer, or None if it has not all come yet."""
        if select.select([self._socket], [], [], wait_s)[0]:
            if not (received := self._socket.recv(1024)):
                raise ConnectionResetError("the controller closed the connection")
            self._heard += received
        # The gripper's acknowledgement alone has no newline.
        if self._heard.endswith(b"\n") or self._heard == b"ack":
            answer, self._heard = self._heard, b""
            return answer.decode(errors="replace").strip()
        if time.monotonic() > self._due_s:
            raise TimeoutError("the controller did not answer")
        return None

    def await_answer(self) -> str:
        while (answer := self.hear(0.05)) is None:
            pass
        return answer

    def ask(self, question: str) -> str:
        self.say(question)
        return self.await_answer()

"""The controller's side of the RTDE protocol, version 2."""

import struct
from collections.abc import Callable, Mapping
from typing import Any

_HEADER = struct.Struct(">HB")
_CODES = {"DOUBLE": "d", "INT32": "i", "UINT32": "I", "VECTOR6D": "6d"}
_TYPES = {
    "timestamp": "DOUBLE",
    "speed_scaling": "DOUBLE",
    "target_speed_fraction": "DOUBLE",
    "robot_mode": "INT32",
    "safety_mode": "INT32",
    "runtime_state": "UINT32",
    "robot_status_bits": "UINT32",
    "safety_status_bits": "UINT32",
    "actual_q": "VECTOR6D",
    "actual_TCP_pose": "VECTOR6D",
    "actual_TCP_speed": "VECTOR6D",
    "actual_TCP_force": "VECTOR6D",
    "external_force_torque": "VECTOR6D",
}


def _type_of(name: str) -> str:
    if "_register_" in name:
        return "INT32" if "_int_" in name else "DOUBLE"
    return _TYPES.get(name, "NOT_FOUND")


def _layout(names: list[str]) -> struct.Struct:
    return struct.Struct(">" + "".join(_CODES[_type_of(name)] for name in names))


def _frame(kind: str, payload: bytes) -> bytes:
    return _HEADER.pack(_HEADER.size + len(payload), ord(kind)) + payload


class RtdeSession:
    """One client's connection. `on_input` is given each packet of input registers."""

    def __init__(
        self,
        version: tuple[int, int],
        on_input: Callable[[dict[str, float]], None],
        inputs_taken: Callable[[], bool],
    ) -> None:
        self._version, self._on_input, self._inputs_taken = version, on_input, inputs_taken
        self.inputs: list[tuple[list[str], struct.Struct]] = []
        """Its input recipes. A client that has any owns the input registers."""
        self._outputs: list[str] = []
        self._layout = _layout([])
        self._streaming, self._unread = False, b""

    def hear(self, received: bytes) -> bytes:
        self._unread += received
        answers = b""
        while len(self._unread) >= _HEADER.size:
            size, kind = _HEADER.unpack_from(self._unread)
            if size < _HEADER.size:
                raise ConnectionError("not an RTDE packet")
            if len(self._unread) < size:
                break
            payload, self._unread = self._unread[_HEADER.size : size], self._unread[size:]
            if (answer := self._answer(chr(kind), payload)) is not None:
                answers += _frame(chr(kind), answer)
        return answers

    def packet(self, outputs: Mapping[str, Any]) -> bytes:
        """This cycle's data, if the client has asked for any. Unwritten registers are zero."""
        if not self._streaming:
            return b""
        values: list[Any] = []
        for name in self._outputs:
            value = outputs.get(name, 0)
            values += value if isinstance(value, list) else [value]
        return _frame("U", b"\x01" + self._layout.pack(*values))

    def _answer(self, kind: str, payload: bytes) -> bytes | None:
        match kind:
            case "V":
                return bytes([payload == b"\x00\x02"])
            case "v":
                return struct.pack(">4I", *self._version, 0, 1000)
            case "O":
                names, types = _recipe(payload[8:])
                if "NOT_FOUND" not in types:
                    self._outputs, self._layout = names, _layout(names)
                return b"\x01" + ",".join(types).encode()
            case "I":
                names, types = _recipe(payload)
                if not self.inputs and self._inputs_taken():
                    types = ["IN_USE"] * len(names)
                elif "NOT_FOUND" not in types:
                    self.inputs.append((names, _layout(names)))
                return bytes([len(self.inputs)]) + ",".join(types).encode()
            case "S" | "P":
                self._streaming = kind == "S" and bool(self._outputs)
                return b"\x01"
            case "U" if payload and 1 <= payload[0] <= len(self.inputs):
                names, layout = self.inputs[payload[0] - 1]
                # ur_rtde's packets are not always the size of their recipe.
                values = layout.unpack_from(payload[1:].ljust(layout.size, b"\0"))
                self._on_input(dict(zip(names, values, strict=False)))
        return None


def _recipe(listed: bytes) -> tuple[list[str], list[str]]:
    names = listed.decode(errors="replace").rstrip(",").split(",")
    return names, [_type_of(name) for name in names]

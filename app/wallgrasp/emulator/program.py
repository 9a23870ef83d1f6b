"""What ur_rtde's control script does on a controller, for the commands that the driver uses.

The client waits for READY in output register 0, writes a command into input register 0, waits
for DONE, and writes 0. The registers are sampled once a cycle, with no queue.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import Protocol

from wallgrasp.drivers.ur.messages import Six
from wallgrasp.emulator.servo import Servo

READY, DONE = 1, 2


class Command(IntEnum):
    NONE = 0
    MOVE_L = 3
    SET_PAYLOAD = 17
    SET_TCP = 29
    STOP_L = 33
    SET_WATCHDOG = 35
    IS_POSE_WITHIN_SAFETY_LIMITS = 36
    STOP_SCRIPT = 255


class Machine(Protocol):
    servo: Servo
    payload_kg: float

    def move_to(self, pose: Six, speed_m_s: float, acceleration_m_s2: float) -> None: ...

    def allows(self, pose: Six) -> bool: ...

    def set_tcp(self, pose: Six) -> None: ...


class Program:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.watchdog_s: float | None = None
        self.paused = False
        self._status, self._result, self._operation = READY, 0, 0
        self._starting = self._running = False

    @property
    def outputs(self) -> dict[str, int]:
        return {
            "output_int_register_0": self._status,
            "output_int_register_1": self._result,
            "output_int_register_2": self._operation << 24 | self._running << 15,
        }

    def cycle(self, inputs: Mapping[str, float]) -> bool:
        """False when the program ends, as it does on a command that is not emulated."""
        # The script's move thread announces itself a cycle after the command is acknowledged.
        if self._starting:
            self._operation, self._starting, self._running = (
                (self._operation + 1) % 128,
                False,
                True,
            )
        elif not self._machine.servo.moving:
            self._running = False

        command = inputs.get("input_int_register_0", 0)
        if command == Command.NONE:
            self._status = READY
        elif self._status == READY:
            self._status = DONE
            numbers = [inputs.get(f"input_double_register_{k}", 0.0) for k in range(8)]
            return self._run(command, numbers, bool(inputs.get("input_int_register_1")))
        return True

    def _run(self, command: float, numbers: list[float], asynchronous: bool) -> bool:
        machine = self._machine
        match command:
            case Command.MOVE_L if asynchronous and numbers[6] > 0 and numbers[7] > 0:
                machine.move_to(numbers[:6], numbers[6], numbers[7])
                self._starting, self._running = True, False
            case Command.STOP_L if asynchronous and numbers[0] > 0:
                machine.servo.stop(numbers[0])
                self._starting, self._running = True, False
            case Command.SET_TCP:
                machine.set_tcp(numbers[:6])
            case Command.SET_PAYLOAD:
                machine.payload_kg = numbers[0]
            case Command.SET_WATCHDOG if numbers[0] > 0:
                self.watchdog_s = 1 / numbers[0]
            case Command.IS_POSE_WITHIN_SAFETY_LIMITS:
                self._result = int(machine.allows(numbers[:6]))
            case _:
                return False
        return True

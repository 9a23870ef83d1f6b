"""The emulated UR controller: its program, safety state and dashboard, over a World."""

import math
from typing import Any

import numpy as np

from wallgrasp.drivers.ur.frames import from_ur, to_ur
from wallgrasp.drivers.ur.messages import Six
from wallgrasp.emulator.gripper import Gripper
from wallgrasp.emulator.program import DONE, Program
from wallgrasp.emulator.servo import Servo
from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.kinematics import Angles, branch_of, nearest_turn, solve
from wallgrasp.sim.world import TICK_S, World

NORMAL, PROTECTIVE_STOP, SAFEGUARD_STOP, EMERGENCY_STOP = 1, 3, 5, 7
_SAFETY_BITS = {NORMAL: 0x1, PROTECTIVE_STOP: 0x404, SAFEGUARD_STOP: 0x410, EMERGENCY_STOP: 0x4C0}
BRAKING_M_S2 = 3.0
"""When a program ends or a safety function acts. It is assumed, not measured."""
PROTECTIVE_FORCE_N = 150.0
SERIAL = "20000000000"
"""No real arm has it, so nothing learnt on the emulator can be taken for a real arm's."""


class Controller:
    """`arm` is the truth, which a calibration only estimates."""

    def __init__(self, arm: Arm, world: World) -> None:
        assert arm.park_joints_rad is not None
        self.arm, self._park_rad = arm, arm.park_joints_rad
        self._branch = branch_of(arm.links, self._park_rad)
        self.version = (3, 15) if arm.is_cb3 else (5, 15)
        self.time_s = self.moved_s = self.kicked_s = 0.0
        self.inputs: dict[str, float] = {}
        self.program: Program | None = None
        self.safety_mode, self.remote = NORMAL, True
        self.payload_kg = 0.0
        self.outside_force_n = np.zeros(3)
        self.ceiling_m = math.inf
        """A safety plane: the tool may not go above this height."""
        self._tcp_to_flange = np.eye(4)
        self.enter(world)

    def enter(self, world: World) -> None:
        self.world, self.gripper, self._zero_n = world, Gripper(world), np.zeros(3)
        self._joints_rad: Angles = self._park_rad
        self.place(world.tool_to_workspace)

    def place(self, tool_to_workspace: Transform) -> None:
        self.world.place_tool(tool_to_workspace)
        self.servo = Servo(tool_to_workspace)

    def reaches(self, tool_to_workspace: Transform) -> bool:
        return not np.isnan(self.arm.joints(tool_to_workspace, self._branch)).any()

    @property
    def commanded(self) -> bool:
        """Whether a command is on its way through the registers."""
        done = self.program and self.program.outputs["output_int_register_0"] == DONE
        return bool(done or self.inputs.get("input_int_register_0"))

    def write(self, registers: dict[str, float]) -> None:
        self.inputs |= registers
        self.kicked_s = self.time_s

    def load_program(self) -> None:
        self.end_program()
        if self.remote and self.safety_mode == NORMAL:
            self.program, self._zero_n = Program(self), self.world.force_n

    def end_program(self) -> None:
        self.program = None
        self.servo.stop(BRAKING_M_S2)

    def enter_safety_mode(self, mode: int) -> None:
        """Leaving a safeguard stop resumes the program, and its move, with nobody asked."""
        self.safety_mode, self.gripper.powered = mode, mode != EMERGENCY_STOP
        if self.program is None or mode not in (NORMAL, SAFEGUARD_STOP):
            self.end_program()
        elif mode == SAFEGUARD_STOP:
            self.program.paused = True
            self.servo.pause(BRAKING_M_S2)
        elif self.program.paused:
            self.program.paused, self.kicked_s = False, self.time_s
            self.servo.resume()

    def tick(self) -> None:
        self.time_s += TICK_S
        if (program := self.program) and not program.paused:
            starved = program.watchdog_s and self.time_s - self.kicked_s > program.watchdog_s
            if starved or not program.cycle(self.inputs):
                self.end_program()
        before = self.world.setpoint
        setpoint = self.servo.advance(before)
        if np.abs(setpoint - before).max() > 1e-9:
            self.moved_s = self.time_s
        force_n = self.world.tick(setpoint)
        self.gripper.tick()
        if self.servo.moving and force_n > PROTECTIVE_FORCE_N:
            self.enter_safety_mode(PROTECTIVE_STOP)

    def outputs(self) -> dict[str, Any]:
        flange, program = self.arm.flange_to_base(self.world.tool_to_workspace), self.program
        joints_rad = solve(self.arm.links, flange, self._branch)
        if np.isnan(joints_rad).any():
            self.enter_safety_mode(PROTECTIVE_STOP)
        else:
            self._joints_rad = nearest_turn(joints_rad, self._joints_rad)
        force_n = self.world.force_n + self.outside_force_n - self._zero_n
        return {
            "timestamp": self.time_s,
            "actual_q": self._joints_rad.tolist(),
            "actual_TCP_pose": to_ur(flange @ self._tcp_to_flange),
            "actual_TCP_speed": [self.servo.speed_m_s, 0, 0, 0, 0, 0],  # Its size alone is true.
            "actual_TCP_force": [*self.arm.workspace_to_base[:3, :3] @ force_n, 0, 0, 0],
            "robot_mode": 3 if self.safety_mode == EMERGENCY_STOP else 7,
            "safety_mode": self.safety_mode,
            "safety_status_bits": _SAFETY_BITS[self.safety_mode],
            "robot_status_bits": 3 if program else 1,
            "runtime_state": 1 if program is None else 4 if program.paused else 2,
            "speed_scaling": 1.0,
            "target_speed_fraction": self.servo.slider,
            **(program.outputs if program else {}),
        }

    def answer(self, request: str) -> str:
        """The dashboard."""
        match request.lower():
            case "polyscopeversion":
                return "URSoftware {}.{}.0.1000 (emulated)\n".format(*self.version)
            case "get serial number":
                return f"{SERIAL}\n"
            case "get robot model":
                return f"{self.arm.model.removesuffix('e')}\n"
            case "is in remote control" if not self.arm.is_cb3:
                return f"{str(self.remote).lower()}\n"
            case "stop" if self.remote:
                self.end_program()
                return "Stopped\n"
            case "stop":
                return "Command is not allowed in local control\n"
        return f"could not understand: '{request}'\n"

    def move_to(self, pose: Six, speed_m_s: float, acceleration_m_s2: float) -> None:
        if self.allows(pose):
            self.servo.move(self._tool_at(pose), speed_m_s, acceleration_m_s2)
        else:
            self.enter_safety_mode(PROTECTIVE_STOP)

    def allows(self, pose: Six) -> bool:
        tool = self._tool_at(pose)
        return bool(tool[2, 3] <= self.ceiling_m and self.reaches(tool))

    def set_tcp(self, pose: Six) -> None:
        self._tcp_to_flange = from_ur(pose)

    def _tool_at(self, tcp_pose: Six) -> Transform:
        return self.arm.tool_to_workspace(from_ur(tcp_pose) @ np.linalg.inv(self._tcp_to_flange))

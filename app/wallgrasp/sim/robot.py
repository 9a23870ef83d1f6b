"""The Robot protocol on a simulated World."""

import math
import time
from threading import Event

from wallgrasp.devices.faults import HaltedError
from wallgrasp.devices.performance import require_start
from wallgrasp.devices.protocols import HELD_WIDTH_M, RobotState
from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.route import TURN_RADIUS_M
from wallgrasp.sim.world import TICK_S, Joints, World, to_joints

SETTLING_TICKS = 4
"""The servos trail their setpoint by about two ticks."""
STALL_TICKS = 3


class SimRobot:
    """Moves the tool of a World. `speed` is simulated seconds a real second; None is unpaced."""

    def __init__(
        self, world: World, park: Transform | None = None, speed: float | None = None
    ) -> None:
        self.world = world
        self._park, self._speed = park, speed
        self._due_s = 0.0

    def state(self) -> RobotState:
        world = self.world
        with world.lock:
            return RobotState(world.tool_to_workspace, world.opening_m, math.hypot(*world.force_n))

    def prepare(self, motion: Motion) -> None:
        if self._park is not None:
            require_start(motion, self.state(), self._park, self.world.tool)

    def finish(self) -> None:
        """A simulated robot holds no connection to give back."""

    def travel(self, to: Transform, speed_m_s: float, force_limit_n: float, halt: Event) -> bool:
        start = self.world.setpoint
        change = to_joints(to) - start
        change[3:] = (change[3:] + math.pi) % math.tau - math.pi
        length_m = max(math.hypot(*change[:3]), TURN_RADIUS_M * math.hypot(*change[3:]))
        ticks = math.ceil(length_m / speed_m_s / TICK_S)
        for tick in range(1, ticks + SETTLING_TICKS + 1):
            share = min(1.0, tick / max(ticks, 1))
            if self._tick(start + share * change, halt) > force_limit_n:
                self._come_to_rest()
                return False
        return True

    def grip(self, opening_m: float, halt: Event) -> bool:
        if halt.is_set():
            raise HaltedError
        world, still_ticks, moving = self.world, 0, False
        world.command_opening(opening_m)
        while abs((before_m := world.opening_m) - opening_m) > 0.0005:
            try:
                self._tick(world.setpoint, halt)
            except HaltedError:
                if moving:  # Fingers that have stalled on an object keep their hold.
                    world.command_opening(world.opening_m)
                raise
            moving = abs(world.opening_m - before_m) >= 5e-5
            still_ticks = 0 if moving else still_ticks + 1
            if still_ticks == STALL_TICKS:
                return False
        return True

    def activate(self, halt: Event) -> None:
        """A simulated gripper is always ready."""
        self.grip(self.world.tool.opening_m, halt)

    def holds_object(self, halt: Event) -> bool:
        """Judged as a real gripper would, by the width at which the fingers stall."""
        return not self.grip(0.0, halt) and self.world.opening_m > HELD_WIDTH_M

    def _tick(self, setpoint: Joints, halt: Event) -> float:
        if self._speed is not None:
            now_s = time.monotonic()
            self._due_s = max(self._due_s, now_s - TICK_S) + TICK_S / self._speed
            halt.wait(self._due_s - now_s)
        if halt.is_set():
            self._come_to_rest()
            raise HaltedError
        return self.world.tick(setpoint)

    def _come_to_rest(self) -> None:
        """Stop pressing on, and stay where the tool is."""
        here = self.world.joints
        for _ in range(SETTLING_TICKS):
            self.world.tick(here)

"""All that the emulator's process holds. Its public methods are what `Emulator` calls remotely."""

from dataclasses import replace
from threading import Condition, Lock

import numpy as np

from wallgrasp.emulator import controller as ur
from wallgrasp.emulator.controller import Controller
from wallgrasp.emulator.faults import Fault
from wallgrasp.emulator.network import Network
from wallgrasp.emulator.truth import Truth
from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.arrays import Rgb, Transform
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.site import Site
from wallgrasp.perception.frame import Frame
from wallgrasp.sim.cell import SimCell
from wallgrasp.sim.fittings import Fittings
from wallgrasp.sim.layout import Layout, SensorNoise
from wallgrasp.sim.rearranging import layout_now, rearranged
from wallgrasp.sim.suites import lay_out
from wallgrasp.sim.world import TICK_S
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.simulation import Thing

EVENT_S = 0.4
GREY_TABLE = "low", 18
GOOD_D400 = SensorNoise(0.0014, 0.005, 0.0006, table_dropout=0.005, baseline_m=0.05)
"""With more noise, a look now and then finds an obstacle on the bare table."""
OVERCURRENT = 14
OUTSIDE_FORCE_N = (0.0, 100.0, 0.0)


class Stage:
    def __init__(self, arm: Arm, site: Site) -> None:
        self.cell = SimCell(site, None)
        self.controller = Controller(arm, self.cell.robot.world)
        self.network = Network(self.controller)
        self.lock = Lock()
        """Held while anything but a picture changes or is read."""
        self.changed = Condition(self.lock)
        self.camera_plugged = True
        self.paused = False
        self.eventful_until_s, self.eventful_speed = 0.0, 1.0
        """Just after a fault or a pause, the clock skips no sample and keeps to this speed."""
        self._pause_in_s: float | None = None

    def tick(self) -> None:
        """With the lock held."""
        controller = self.controller
        controller.tick()
        if self._pause_in_s is not None and (controller.servo.moving or controller.gripper.moving):
            self._pause_in_s -= TICK_S
            if self._pause_in_s <= 0:
                self._pause_in_s, self.paused = None, True
                self.changed.notify_all()

    def truth(self) -> Truth:
        with self.lock:
            controller, world = self.controller, self.controller.world
            layout = world.layout
            return Truth(
                controller.time_s,
                controller.moved_s,
                controller.servo.moving,
                self.paused,
                controller.program is not None,
                world.tool_to_workspace,
                world.opening_m,
                world.lifted(),
                world.collided,
                world.peak_force_n,
                controller.payload_kg,
                layout.camera_to_workspace,
                layout.calibration_error @ layout.camera_to_workspace,
            )

    def lay_scene(self, suite: str, seed: int) -> None:
        self._lay(lay_out(suite, seed))

    def things(self) -> list[Thing]:
        return self.cell.things()

    def move_thing(self, index: int, by: Displacement) -> None:
        self._lay(rearranged(layout_now(self.cell.robot.world), index, by))

    def clear_table(self) -> None:
        self._lay(replace(lay_out(*GREY_TABLE), objects=(), solids=(), noise=GOOD_D400))

    def fit(self, fittings: Fittings) -> None:
        self.cell.fit(fittings)

    def hand_guide(self, tool_to_workspace: Transform) -> None:
        with self.lock:
            if self.controller.program:
                raise InputError("the arm cannot be guided by hand while a program runs")
            if not self.controller.reaches(tool_to_workspace):
                raise InputError("that pose is out of the arm's reach")
            self.controller.place(tool_to_workspace)

    def use_pendant(self, remote: bool, speed_slider: float, ceiling_m: float) -> None:
        with self.lock:
            controller = self.controller
            controller.remote, controller.ceiling_m = remote, ceiling_m
            controller.servo.slider = speed_slider

    def pause_after(self, moving_s: float) -> None:
        with self.lock:
            self._pause_in_s = moving_s

    def await_pause(self, timeout_s: float) -> bool:
        with self.lock:
            return self.changed.wait_for(lambda: self.paused, timeout_s)

    def resume(self, speed: float) -> None:
        with self.lock:
            self._pause_in_s, self.paused = None, False
            self.eventful_until_s, self.eventful_speed = self.controller.time_s + EVENT_S, speed

    def inject(self, fault: Fault) -> None:
        with self.lock:
            controller = self.controller
            self.eventful_until_s = controller.time_s + EVENT_S
            match fault:
                case Fault.LINK_CLOSED:
                    self.network.drop_all()
                case Fault.CONTROL_CLOSED:
                    self.network.drop_control()
                case Fault.LINK_SILENT:
                    self.network.silent = True
                case Fault.PROTECTIVE_STOP:
                    controller.enter_safety_mode(ur.PROTECTIVE_STOP)
                case Fault.EMERGENCY_STOP:
                    controller.enter_safety_mode(ur.EMERGENCY_STOP)
                case Fault.SAFEGUARD_PAUSE:
                    controller.enter_safety_mode(ur.SAFEGUARD_STOP)
                case Fault.LOCAL_MODE:
                    controller.remote = False
                case Fault.OVER_FORCE:
                    controller.outside_force_n = np.array(OUTSIDE_FORCE_N)
                case Fault.GRIPPER_FAULT:
                    controller.gripper.fail(OVERCURRENT)
                case Fault.GRIPPER_INACTIVE:
                    controller.gripper.deactivate()
                case Fault.DROPPED_OBJECT:
                    self._make_fingers_solid(False)
                case Fault.CAMERA_LOST:
                    self.camera_plugged = False
                    self.changed.notify_all()

    def mend(self) -> None:
        with self.lock:
            controller = self.controller
            if self.network.silent:
                self.network.drop_all()
            self.network.silent, self.camera_plugged = False, True
            controller.remote, controller.outside_force_n = True, np.zeros(3)
            controller.enter_safety_mode(ur.NORMAL)
            self._make_fingers_solid(True)

    def await_unplugging(self) -> None:
        with self.lock:
            self.changed.wait_for(lambda: not self.camera_plugged)

    def expose(self) -> Frame | None:
        return self.cell.camera.capture() if self.camera_plugged else None

    def watch(self) -> Rgb:
        return self.cell.watch()

    def _lay(self, layout: Layout) -> None:
        self.cell.lay(layout)
        with self.lock:
            self.controller.end_program()
            self.controller.enter(self.cell.robot.world)
        self.mend()

    def _make_fingers_solid(self, solid: bool) -> None:
        for name in ("lower_finger", "upper_finger"):
            self.controller.world.model.geom(name).contype[:] = int(solid)

"""Devices and a planner that do as a test says, for pinning the cell's rules without physics."""

import math
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from threading import Event
from time import monotonic, sleep
from types import SimpleNamespace

import numpy as np

from wallgrasp.cell.clock import Clock
from wallgrasp.devices.faults import HaltedError
from wallgrasp.devices.protocols import RobotState
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.geometry.tool import Tool
from wallgrasp.guard.bodies import footprint_m
from wallgrasp.perception.frame import Frame
from wallgrasp.policy.attempts import Attempt
from wallgrasp.wire.camera import CameraSpec
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.prediction import Prediction, SafeAction, TargetShape, describe_motion

PATIENCE_S = 120
"""Only ends a test that would otherwise hang."""

OVERHEAD = CameraSpec(
    intrinsics={"fx": 60, "fy": 60, "cx": 31.5, "cy": 23.5, "width": 64, "height": 48},
    depth_scale_m=0.001,
    camera_to_workspace=[[1, 0, 0, 0.2], [0, -1, 0, 0.2], [0, 0, -1, 0.7], [0, 0, 0, 1]],
)
OUTLINE_M = [(0.1, 0.1), (0.3, 0.1), (0.3, 0.3)]
ACTIONS = (Action(0.205, 0.105, 0.0), Action(0.105, 0.305, math.radians(90)))


def wait_until(condition, every_s=0.005):
    deadline = monotonic() + PATIENCE_S
    while not (value := condition()):
        if monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        sleep(every_s)
    return value


def bare_table():
    return Frame(np.full((48, 64), 700, np.uint16), OVERHEAD, np.full((48, 64, 3), 90, np.uint8))


class Hook:
    """A point in a scripted device at which a test can run code, raise, or hold the caller."""

    def __init__(self):
        self.calls, self.effect = 0, lambda: None

    def __call__(self):
        self.calls += 1
        self.effect()

    def raises(self, error):
        def fail():
            raise error

        self.effect = fail

    @contextmanager
    def held(self):
        """Callers block here until the block ends. Yields a function that waits for the first."""
        reached, released = Event(), Event()
        self.effect = lambda: (reached.set(), released.wait(PATIENCE_S))
        try:
            yield lambda: wait_until(reached.is_set)
        finally:
            released.set()


class ManualTime:
    def __init__(self):
        self.elapsed_s = 0.0
        start = datetime(2030, 1, 1, tzinfo=UTC)
        self.clock = Clock(
            lambda: start + timedelta(seconds=self.elapsed_s), lambda: self.elapsed_s
        )

    def advance(self, seconds):
        self.elapsed_s += seconds


class ScriptedRobot:
    """Arrives at once, and finds the table at z = 0."""

    def __init__(self):
        self.on_prepare, self.on_travel = Hook(), Hook()
        self.pose, self.visited = np.eye(4), []
        self.prepared, self.catches = False, True

    def state(self):
        return RobotState(self.pose, 0.085, 0.0)

    def prepare(self, motion):
        self.on_prepare()
        self.prepared = True

    def finish(self):
        self.prepared = False

    def travel(self, to, speed_m_s, force_limit_n, halt):
        self.on_travel()
        if halt.is_set():
            raise HaltedError
        self.pose = to.copy()
        self.pose[2, 3] = max(to[2, 3], 0.0)
        self.visited.append(self.pose[:3, 3])
        return to[2, 3] >= 0

    def grip(self, opening_m, halt):
        return True

    def holds_object(self, halt):
        return self.catches


class ScriptedCamera:
    def __init__(self):
        self.on_capture = Hook()

    def capture(self):
        self.on_capture()
        return bare_table()

    def glance(self):
        return bare_table().color


class ScriptedSim:
    suites = ("low", "tall")

    def lay_scene(self, suite, seed):
        if suite not in self.suites:
            raise InputError(f"there is no suite {suite!r}")

    def things(self):
        return []

    def move_thing(self, index, by):
        raise InputError(f"there is no thing {index}")

    def watch(self):
        return bare_table().color


class ScriptedPlanner:
    """Offers `ACTIONS`, less those excluded or attempted, whatever the frame shows."""

    name = "scripted"

    def __init__(self):
        self.on_decide, self.objection, self.sites, self.targets_m = Hook(), None, [], []

    def decide(self, frame, options, site, reach=None, attempts=(), goal=None):
        self.on_decide()
        self.sites.append(site)
        self.targets_m.append(options.target_m)
        excluded = [tried.to_action() for tried in options.exclude]
        excluded += [attempt.action for attempt in attempts]
        actions = [options.action.to_action()] if options.action else ACTIONS
        return ScriptedDecision(
            tuple(
                SimpleNamespace(action=action, motion=shovel_and_grasp(action, site, 0.2))
                for action in actions
                if action not in excluded
            )
        )

    def recheck(self, decision, choice, frame, reach=None):
        return self.objection


@dataclass
class ScriptedDecision:
    choices: tuple

    q_maps = np.zeros((3, 40, 40), np.float32)
    scene = SimpleNamespace(map=SimpleNamespace(height_m=np.zeros(MAP_GRID.shape, np.float32)))

    q_table = q_maps.tolist()

    def attempt(self):
        return Attempt(self.choices[0].action, np.array(OUTLINE_M))

    def prediction(self):
        actions = [
            SafeAction(
                x_m=choice.action.x_m,
                y_m=choice.action.y_m,
                angle_deg=math.degrees(choice.action.angle_rad),
                q=0.9,
                expect="grasp",
                grasp_chance=0.9,
                wall=None,
                start_m=tuple(choice.action.start_m),
                footprint_m=footprint_m(choice.action, Tool()).tolist(),
                motion=describe_motion(choice.motion),
            )
            for choice in self.choices
        ]
        return Prediction(
            status="ok" if actions else "no_safe_action",
            reason="As scripted.",
            action=actions[0] if actions else None,
            alternatives=actions[1:],
            rejected=[],
            target=TargetShape(outline_m=OUTLINE_M, height_m=0.03),
            angles_deg=[0, 45, 90],
            q_maps=self.q_table,
            camera=OVERHEAD,
            model="scripted",
            timings_ms={},
        )

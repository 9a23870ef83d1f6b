"""The physical state of a simulated cell, advanced one control tick at a time."""

import math
from dataclasses import dataclass
from threading import RLock

import mujoco
import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Points, Transform
from wallgrasp.geometry.tool import Tool
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.model import FINGER_SPEED_M_S, STEP_S, build_model

STEPS_PER_TICK = 5
TICK_S = STEPS_PER_TICK * STEP_S
LIFTED_M = 0.005
_AT_REST = 2e-3

_TOOL, _GROWTH, _LOWER, _UPPER, _OBJECTS = slice(0, 6), 6, 7, 8, slice(9, None)
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION

Joints = NDArray[np.float64]
"""The tool's x, y, z, yaw, roll and tilt."""


def to_joints(pose: Transform) -> Joints:
    yaw, tilt = math.atan2(-pose[0, 1], pose[1, 1]), math.atan2(-pose[2, 0], pose[2, 2])
    return np.array([*pose[:3, 3], yaw, math.asin(min(1.0, max(-1.0, pose[2, 1]))), tilt])


@dataclass(frozen=True, eq=False)
class Moment:
    """A state to come back to."""

    physics: NDArray[np.float64]


class World:
    """A Layout and a tool under contact physics. Nothing is ever attached to the fingers."""

    def __init__(self, layout: Layout, tool: Tool, pose: Transform) -> None:
        self.layout, self.tool = layout, tool
        self.model = build_model(layout, tool)
        self.data = mujoco.MjData(self.model)
        self.lock = RLock()
        """Held while the state changes; hold it to read from another thread."""
        self.touched: set[int] = set()
        """The objects that the tool has met since `forget_contacts`."""
        self.collided = False
        """Whether it has met anything fixed, the lower finger on the table aside."""
        self.peak_force_n = 0.0

        names = [self.model.geom(index).name for index in range(self.model.ngeom)]
        self.tool_geoms = {names.index(part) for part in tool.parts(tool.opening_m)}
        self._fingers = names.index("lower_finger"), names.index("upper_finger")
        self._sliding = {names.index("table"), names.index("lower_finger")}
        self.object_geoms = [names.index(f"object{k}") for k in range(len(layout.objects))]
        self._touching = False
        self.place_tool(pose)

    @property
    def joints(self) -> Joints:
        return np.array(self.data.qpos[_TOOL])

    @property
    def setpoint(self) -> Joints:
        return np.array(self.data.act)

    @property
    def tool_to_workspace(self) -> Transform:
        pose, tool = np.eye(4), self.data.body("tool")
        with self.lock:
            mujoco.mj_kinematics(self.model, self.data)
            pose[:3, :3], pose[:3, 3] = tool.xmat.reshape(3, 3), tool.xpos
        return pose

    @property
    def opening_m(self) -> float:
        return float(self.tool.opening_m - self.data.qpos[_LOWER] - self.data.qpos[_UPPER])

    @property
    def force_n(self) -> NDArray[np.float64]:
        """The force of all contacts on the tool, in workspace axes."""
        return np.array(self.data.qfrc_constraint[:3])

    def place_tool(self, pose: Transform) -> None:
        """Put the open tool somewhere, without travelling there."""
        with self.lock:
            self.data.qpos[_TOOL] = self.data.act[:] = to_joints(pose)
            self.data.qpos[_GROWTH : _UPPER + 1] = self.data.qvel[: _UPPER + 1] = 0
            self.data.ctrl[:] = 0
            mujoco.mj_forward(self.model, self.data)
            self._note_contacts()

    def command_opening(self, opening_m: float) -> None:
        self.data.ctrl[-1] = (self.tool.opening_m - opening_m) / 2

    def tick(self, setpoint: Joints) -> float:
        """Advance by `TICK_S` while the servos go to `setpoint`. Returns the force on the tool."""
        with self.lock:
            if self._coast(setpoint):
                return 0.0
            self.data.ctrl[_TOOL] = (setpoint - self.data.act) / TICK_S
            mujoco.mj_step(self.model, self.data, STEPS_PER_TICK)
            self._note_contacts()
            force_n = math.hypot(*self.data.qfrc_constraint[:3].tolist())
            self.peak_force_n = max(self.peak_force_n, force_n)
            return force_n

    def _coast(self, setpoint: Joints) -> bool:
        """Move the tool without solving dynamics, if nothing touches it and nothing else moves.

        Most of a Motion is free flight, and this makes that part several times cheaper.
        """
        data = self.data
        if self._touching or max(map(abs, data.qvel[_OBJECTS].tolist()), default=0) > _AT_REST:
            return False
        before = data.qpos.copy()
        data.qpos[_TOOL] = setpoint
        if gap_m := data.ctrl[-1] - before[_LOWER]:
            most_m = FINGER_SPEED_M_S * TICK_S
            inward_m = before[_LOWER] + min(most_m, max(-most_m, gap_m))
            data.qpos[_LOWER] = data.qpos[_UPPER] = inward_m
            data.qpos[_GROWTH] = self.tool.tip_offset_m(self.tool.opening_m - 2 * inward_m)[0]
        mujoco.mj_kinematics(self.model, data)
        mujoco.mj_collision(self.model, data)
        if not self.tool_geoms.isdisjoint(data.contact.geom.ravel().tolist()):
            data.qpos[:] = before
            return False
        data.act[:] = setpoint
        data.qvel[: _UPPER + 1] = data.qfrc_constraint[:3] = 0
        data.time += TICK_S
        return True

    def _note_contacts(self) -> None:
        self._touching = False
        for pair in self.data.contact.geom.tolist():
            if self.tool_geoms.isdisjoint(pair):
                continue
            self._touching = True
            (other,) = set(pair) - self.tool_geoms
            if other in self.object_geoms:
                self.touched.add(self.object_geoms.index(other))
            elif set(pair) != self._sliding:
                self.collided = True

    def forget_contacts(self) -> None:
        self.touched, self.collided, self.peak_force_n = set(), False, 0.0

    def settle(self) -> None:
        """Let loose objects come to rest, for up to two seconds."""
        for _ in range(round(2 / TICK_S)):
            self.tick(self.setpoint)
            if np.abs(self.data.qvel[_OBJECTS]).max(initial=0) <= _AT_REST:
                return

    def corners_m(self, index: int) -> Points:
        """An object's corners now: the bottom ring, then the top ring."""
        flat, body = self.layout.objects[index], self.data.body(f"object{index}")
        rim_m = flat.outline_m - flat.outline_m.mean(axis=0)
        local_m = np.vstack(
            [np.column_stack([rim_m, np.full(len(rim_m), z)]) for z in (0, flat.height_m)]
        )
        return np.asarray(local_m @ body.xmat.reshape(3, 3).T + body.xpos)

    def lifted(self) -> bool:
        """Whether an object hangs clear of the table, pinched between both fingers."""
        pairs = self.data.contact.geom.tolist()
        for index, geom in enumerate(self.object_geoms):
            partners = {other for pair in pairs if geom in pair for other in pair}
            if partners.issuperset(self._fingers) and self.corners_m(index)[:, 2].min() > LIFTED_M:
                return True
        return False

    def save(self) -> Moment:
        physics = np.empty(mujoco.mj_stateSize(self.model, _STATE))
        mujoco.mj_getState(self.model, self.data, physics, _STATE)
        return Moment(physics)

    def restore(self, moment: Moment) -> None:
        with self.lock:
            mujoco.mj_setState(self.model, self.data, moment.physics, _STATE)
            mujoco.mj_forward(self.model, self.data)
            self._note_contacts()
            self.forget_contacts()

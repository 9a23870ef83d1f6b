"""Where a Motion has taken the tool, kept so that it can be brought back even after a crash."""

from typing import Self

import numpy as np
from pydantic import BaseModel

from wallgrasp.cell.history import History
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.recovery import WayOut
from wallgrasp.wire.prediction import MotionStep, describe_motion


class _Stored(BaseModel):
    start: list[list[float]]
    end: list[list[float]]
    steps: list[MotionStep]

    @classmethod
    def of(cls, way: WayOut) -> Self:
        steps = describe_motion(Motion((), way.if_holding, way.if_empty))
        return cls(start=way.start.tolist(), end=way.end.tolist(), steps=steps)

    def way_out(self) -> WayOut:
        holding, empty = (
            tuple(step.to_step() for step in self.steps if step.when == when)
            for when in ("held", "empty")
        )
        return WayOut(np.array(self.start), np.array(self.end), holding, empty)


class Trail:
    """One for each robot, so that a rehearsal neither erases nor stands in for a real arm's."""

    def __init__(self, history: History, robot: str) -> None:
        self._history, self._robot = history, robot
        stored = history.way_out(robot)
        self.way_out = _Stored.model_validate_json(stored).way_out() if stored else None
        """From the step last begun. None once a Motion has ended at park."""

    def mark(self, way_out: WayOut | None) -> None:
        """Before each step, and with None at park. It is on the disk when this returns."""
        stored = _Stored.of(way_out).model_dump_json() if way_out else None
        self._history.set_way_out(self._robot, stored)
        self.way_out = way_out

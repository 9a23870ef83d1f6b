"""The emulated cell as a place to rehearse calibration: a fixed camera, and a pair of hands."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from wallgrasp.emulator.cell import EmulatedCell
from wallgrasp.emulator.controller import SERIAL as ARM_SERIAL
from wallgrasp.emulator.software_camera import SERIAL as CAMERA_SERIAL
from wallgrasp.geometry.arrays import Rgb, Transform, Vector
from wallgrasp.geometry.kinematics import branch_of, link_frames
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.poses import coincide
from wallgrasp.perception.calibration.sheets import MARKER_CORNERS_M
from wallgrasp.perception.rays import on_table
from wallgrasp.sim.fittings import Fittings
from wallgrasp.sim.hand import TREMOR_M, guided_pose
from wallgrasp.wire.calibration import (
    Binding,
    Calibration,
    Landmarks,
    Marker,
    Payload,
    Spot,
    TaughtPose,
)
from wallgrasp.wire.simulation import Thing

MOST_STALE_READINGS = 200
BUMP_M = 0.01 * math.sqrt(0.5), -0.01 * math.sqrt(0.5), 0.0


class Rehearsal:
    """The SimControl and Hands protocols. It never tells the drivers where the camera is."""

    def __init__(self, cell: EmulatedCell, seed: int) -> None:
        self.emulator, self._robot, self.tremor_m = cell.emulator, cell.robot, TREMOR_M
        self._arm, self._site = cell.robot.arm, cell.robot.site
        self.suites: Sequence[str] = cell.suites
        self._rng = np.random.default_rng(seed)
        self._fittings = self._before = Fittings.usual()
        self._board_to_workspace = Fittings.drawn(self._rng).board_to_workspace
        self._fit(self._fittings)
        self._picture = cell.camera.picture()

    def exact_calibration(self, now: datetime) -> Calibration:
        """That of the cell as it starts, taken from the truth."""
        arm, usual = self._arm, Fittings.usual()
        markers = (
            Marker(id=key, corners_m=(MARKER_CORNERS_M @ place[:2, :2].T + place[:2, 3]).tolist())
            for key, place in usual.markers_to_workspace.items()
        )
        return Calibration(
            saved_at=now,
            binding=Binding(
                rehearsal=True,
                arm_model=arm.model,
                arm_serial=ARM_SERIAL,
                camera_serial=CAMERA_SERIAL,
                tool=self._site.tool,
            ),
            payload=Payload(mass_kg=arm.payload_kg, centre_m=arm.payload_centre_m),
            tool_to_flange=arm.tool_to_flange.tolist(),
            workspace_to_base=arm.workspace_to_base.tolist(),
            camera=self._picture.frame(usual.camera_to_workspace).camera,
            landmarks=Landmarks(markers=tuple(markers), table_rise_m=(0, 0, 0, 0)),
            apron_m=self._site.apron_m,
            poses={spot: self._exactly(spot) for spot in Spot},
            figures=(),
        )

    def lay_scene(self, suite: str, seed: int) -> None:
        self.emulator.lay_scene(suite, seed)
        self._fit(self._fittings.without_board())
        self._let_the_driver_see()

    def things(self) -> list[Thing]:
        return self.emulator.things()

    def move_thing(self, index: int, by: Displacement) -> None:
        self.emulator.move_thing(index, by)
        self._let_the_driver_see()

    def watch(self) -> Rgb:
        return self.emulator.watch()

    def begin(self) -> None:
        drawn, self._before = Fittings.drawn(self._rng), self._fittings
        self._board_to_workspace = drawn.board_to_workspace
        self.emulator.clear_table()
        self._fit(drawn.without_board())
        self._let_the_driver_see()

    def undo(self) -> None:
        self.emulator.clear_table()
        self._fit(self._before)
        self._let_the_driver_see()

    def guide(self, spot: Spot) -> None:
        assert self._board_to_workspace is not None
        self.lead(guided_pose(spot, self._site, self._board_to_workspace, self._rng, self.tremor_m))

    def lead(self, tool_to_workspace: Transform) -> None:
        self.emulator.hand_guide(tool_to_workspace)
        self._let_the_driver_see()

    def lay_board(self) -> None:
        self._fit(replace(self._fittings, board_to_workspace=self._board_to_workspace))

    def bump_camera(self) -> None:
        self._fit(self._fittings.bumped(BUMP_M))

    def miss_m(self, pixel: Vector) -> float:
        (point_m,) = on_table(
            pixel[None], self._picture.intrinsics, self._fittings.camera_to_workspace
        )
        return math.dist(point_m, self.emulator.truth().tool_to_workspace[:2, 3])

    def _let_the_driver_see(self) -> None:
        """The tool jumps, as no real one can, so samples still on their way show it far off."""
        flange = self._arm.flange_to_base(self.emulator.truth().tool_to_workspace)
        for _ in range(MOST_STALE_READINGS if self._robot.child else 0):
            seen = link_frames(self._arm.links, self._robot.posture().joints_rad)[-1]
            if coincide(seen, flange, within_m=0.0001):
                return

    def _fit(self, fittings: Fittings) -> None:
        self._fittings = fittings
        self.emulator.fit(fittings)

    def _exactly(self, spot: Spot) -> TaughtPose:
        arm = self._arm
        assert arm.park_joints_rad is not None
        assert self._board_to_workspace is not None
        pose = guided_pose(spot, self._site, self._board_to_workspace, self._rng, tremor_m=0.0)
        joints_rad = arm.joints(pose, branch_of(arm.links, arm.park_joints_rad))
        return TaughtPose(
            flange_to_base=arm.flange_to_base(pose).tolist(), joints_rad=joints_rad.tolist()
        )

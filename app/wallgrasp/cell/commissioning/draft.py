"""A calibration in progress: what has been recorded, and what follows from it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from wallgrasp.cell.commissioning import placing
from wallgrasp.cell.commissioning.errands import way_in_objection
from wallgrasp.cell.errors import ConflictError
from wallgrasp.drivers.realsense.process import Picture
from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.arrays import Mask, Points, Transform
from wallgrasp.geometry.site import Site
from wallgrasp.perception.calibration import coverage, touches
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.sighting import Sighting, sight_board
from wallgrasp.perception.calibration.steadiness import note_landmarks
from wallgrasp.perception.calibration.touches import Fit
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.calibration import (
    BOARD_SPOTS,
    STATION_SPOTS,
    TABLE_SPOTS,
    TIP_SPOTS,
    Binding,
    Calibration,
    Figure,
    Landmarks,
    Payload,
    Spot,
    TaughtPose,
)
from wallgrasp.wire.commissioning import DraftReport, Stage, StageReport
from wallgrasp.wire.errors import InputError


@dataclass(frozen=True, eq=False)
class Draft:
    """Only recordings are fields. Ask for a result once `report` has its stage as done."""

    binding: Binding
    site: Site
    payload: Payload | None = None
    poses: Mapping[Spot, TaughtPose] = field(default_factory=dict)
    pictures: Sequence[Picture] = ()
    apron_m: float | None = None

    def with_pose(self, spot: Spot, pose: TaughtPose) -> Draft:
        """The board may have moved since the pictures, so they go."""
        return replace(self, poses={**self.poses, spot: pose}).with_pictures(())

    def with_pictures(self, pictures: Sequence[Picture]) -> Draft:
        """An apron was confirmed for what other pictures covered."""
        return replace(self, pictures=pictures, apron_m=None)

    @cached_property
    def report(self) -> DraftReport:
        stages: dict[Stage, StageReport] = {}
        for stage, (recorded, measure) in self._stages().items():
            if any(earlier.state != "done" for earlier in stages.values()):
                stages[stage] = StageReport(state="waiting")
            else:
                stages[stage] = _measured(measure) if recorded else StageReport(state="open")
        taught: dict[Spot, float | None] = dict.fromkeys(self.poses)
        if stages[Stage.FINGERTIP].state == "done":
            taught |= _misses_mm(TIP_SPOTS, self._fingertip)
        if stages[Stage.TABLE].state == "done":
            taught |= _misses_mm(TABLE_SPOTS, self._table)
        if stages[Stage.BOARD].state == "done":
            taught |= _misses_mm(BOARD_SPOTS, self._board)
        return DraftReport(
            binding=self.binding,
            payload=self.payload,
            taught=taught,
            apron_m=self.apron_m,
            stages=stages,
        )

    def is_done(self, stage: Stage) -> bool:
        return self.report.stages[stage].state == "done"

    def require_done(self, stage: Stage) -> None:
        if not self.is_done(stage):
            first = next(earlier for earlier in Stage if not self.is_done(earlier))
            reason = self.report.stages[first].reason or "Record what it asks for."
            raise ConflictError(f"The {first} step is not done. {reason}")

    def calibration(self, now: datetime) -> Calibration:
        self.require_done(Stage.APRON)
        return Calibration(
            saved_at=now,
            binding=self.binding,
            payload=self.payload,
            tool_to_flange=self.arm.tool_to_flange.tolist(),
            workspace_to_base=self.arm.workspace_to_base.tolist(),
            camera=self.frames[-1].camera,
            landmarks=self._landmarks,
            apron_m=self.apron_m,
            poses=self.poses,
            figures=[figure for stage in self.report.stages.values() for figure in stage.figures],
        )

    @cached_property
    def arm(self) -> Arm:
        assert self.payload
        fits, park = (self._fingertip.transform, self._table.transform), self.poses[Spot.PARK]
        return placing.placed_arm(self.binding.arm_model, *fits, park, self.payload)

    @cached_property
    def taught_site(self) -> Site:
        stations = placing.taught_stations(self.poses, self.arm, self.site.tool)
        return replace(self.site, stations=stations)

    @cached_property
    def frames(self) -> list[Frame]:
        camera_to_workspace = self._board.transform @ self._sighting.camera_to_board
        return [picture.frame(camera_to_workspace) for picture in self.pictures]

    @cached_property
    def _fingertip(self) -> Fit:
        return touches.fit_fingertip(self._flanges(TIP_SPOTS), self.site.tool)

    @cached_property
    def _table(self) -> Fit:
        return touches.fit_table(self._touched_m(TABLE_SPOTS, np.eye(4)))

    @cached_property
    def _board(self) -> Fit:
        return touches.fit_board(self._touched_m(BOARD_SPOTS, self._table.transform))

    @cached_property
    def _sighting(self) -> Sighting:
        colors = [picture.color for picture in self.pictures if picture.color is not None]
        return sight_board(colors, self.pictures[-1].intrinsics)

    @cached_property
    def _landmarks(self) -> Landmarks:
        return note_landmarks(self.frames)

    @cached_property
    def _seen(self) -> Mask:
        return coverage.seen(self.frames[-1])

    def _stages(self) -> dict[Stage, tuple[bool, Callable[[], list[Figure]]]]:
        """For each stage, whether all its data is there, and what measures it."""

        def has(spots: Sequence[Spot]) -> bool:
            return self.poses.keys() >= set(spots)

        return {
            Stage.PAYLOAD: (self.payload is not None, list),
            Stage.FINGERTIP: (has(TIP_SPOTS), self._fingertip_figures),
            Stage.TABLE: (has(TABLE_SPOTS), lambda: [_worst("Table, off flat", self._table)]),
            Stage.BOARD: (has(BOARD_SPOTS), lambda: [_worst("Board, worst touch", self._board)]),
            Stage.STATIONS: (has(STATION_SPOTS), self._station_figures),
            Stage.CAMERA: (bool(self.pictures), self._camera_figures),
            Stage.APRON: (self.apron_m is not None, self._apron_figures),
        }

    def _fingertip_figures(self) -> list[Figure]:
        length_m = self._fingertip.transform[2, 3]
        return [_worst("Fingertip, worst touch", self._fingertip), _mm("Tool's length", length_m)]

    def _station_figures(self) -> list[Figure]:
        return [_percent("Workspace in reach", placing.reach_share(self.arm, self.taught_site))]

    def _camera_figures(self) -> list[Figure]:
        sighting, share = self._sighting, coverage.workspace_share(self._seen)
        assert self._landmarks
        # The camera inherits how well the touches place the board, levered over its distance.
        turn_rad = math.hypot(sighting.doubt_rad, self._board.doubt_rad, self._table.doubt_rad)
        distance_m = float(np.linalg.norm(sighting.camera_to_board[:3, 3]))
        return [
            _mm("Board, fit in the picture", sighting.residual_m),
            _mm("Camera's position, doubt", turn_rad * distance_m),
            Figure(
                label="Camera's direction, doubt", value=round(math.degrees(turn_rad), 3), unit="°"
            ),
            _percent("Workspace seen", share),
        ]

    def _apron_figures(self) -> list[Figure]:
        assert self.apron_m is not None
        site = replace(self.taught_site, apron_m=self.apron_m)
        if objection := way_in_objection(site, self.frames[-1]):
            raise PoorDataError(
                f"With this apron nothing could move: {objection}. Widen the apron over unseen "
                "space; an obstacle at park is the tool itself, which must be out of the picture."
            )
        return [_percent("Apron seen", coverage.apron_share(self._seen, self.apron_m))]

    def _flanges(self, spots: Sequence[Spot]) -> list[Transform]:
        return [np.array(self.poses[spot].flange_to_base) for spot in spots]

    def _touched_m(self, spots: Sequence[Spot], workspace_to_base: Transform) -> Points:
        arm = Arm(self.binding.arm_model, self._fingertip.transform, workspace_to_base)
        poses = [arm.tool_to_workspace(flange) for flange in self._flanges(spots)]
        return touches.touched_m(poses, self.site.tool)


def _measured(measure: Callable[[], list[Figure]]) -> StageReport:
    try:
        return StageReport(state="done", figures=measure())
    except (PoorDataError, InputError) as error:
        return StageReport(state="refused", reason=str(error))


def _misses_mm(spots: Sequence[Spot], fit: Fit) -> dict[Spot, float]:
    return dict(zip(spots, (1000 * fit.misses_m).round(2).tolist(), strict=True))


def _mm(label: str, value_m: float) -> Figure:
    return Figure(label=label, value=round(1000 * value_m, 2), unit="mm")


def _worst(label: str, fit: Fit) -> Figure:
    return _mm(label, fit.misses_m.max())


def _percent(label: str, share: float) -> Figure:
    return Figure(label=label, value=round(100 * share), unit="%")

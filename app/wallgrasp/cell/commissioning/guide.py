"""The guided calibration of one Cell."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from wallgrasp.cell.commissioning import errands, outfit
from wallgrasp.cell.commissioning.draft import Draft
from wallgrasp.cell.commissioning.hardware import Hardware
from wallgrasp.cell.commissioning.store import save_calibration
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.errors import ConflictError, LockedError, NotFittedError
from wallgrasp.cell.proposals import Plan, Proposal
from wallgrasp.devices.protocols import HELD_WIDTH_M
from wallgrasp.geometry.arrays import Rgb, Vector
from wallgrasp.geometry.poses import coincide
from wallgrasp.perception import rays
from wallgrasp.perception.calibration import coverage
from wallgrasp.perception.calibration.sighting import snapped
from wallgrasp.wire.calibration import (
    BOARD_SPOTS,
    Calibration,
    Payload,
    Spot,
    TaughtPose,
    TouchTest,
)
from wallgrasp.wire.commissioning import Click, Handiwork, Progress, Stage
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.proposals import Kind
from wallgrasp.wire.runs import Run, RunState

PICTURES = 3
STILL_M = 0.0005
"""How far the flange may drift between two readings of one pose."""


@dataclass(frozen=True, eq=False)
class _Trial:
    """The touch test last proposed, under the calibration now saved."""

    run_before: Run | None
    """Any later touch test can only be this one."""
    pixel: Vector
    point_m: Vector


class Guide:
    """Safe to call from any thread. Every change waits for a still arm, and voids any proposal.

    The saved calibration is untouched until `save`. A `path` of None keeps it in memory only.
    """

    def __init__(
        self, cell: Cell, hardware: Hardware, saved: Calibration | None, path: Path | None
    ) -> None:
        self._cell, self._hardware, self._saved, self._path = cell, hardware, saved, path
        self._draft: Draft | None = None
        self._trial: _Trial | None = None

    def progress(self) -> Progress:
        draft, trial, hands = self._draft, self._trial, self._hardware.hands
        hovering = self._completed_test() is not None
        rig = self._cell.rig
        settled: Literal["untested", "ready"] = "untested" if rig.locked else "ready"
        return Progress(
            status="in_progress" if draft else settled if rig.arm else "uncalibrated",
            rehearsal=hands is not None,
            saved=self._saved,
            draft=draft.report if draft else None,
            test_point_m=trial.point_m.round(4).tolist() if trial else None,
            awaits_verdict=hovering,
            true_miss_m=hands.miss_m(trial.pixel) if hands and trial and hovering else None,
        )

    def begin(self, *, keep_arm: bool) -> None:
        hardware = self._hardware
        with self._cell.undisturbed():
            if self._draft:
                raise ConflictError(outfit.IN_PROGRESS)
            draft = Draft(hardware.binding(), hardware.site)
            if keep_arm:
                draft = self._with_saved_arm(draft)
            if hardware.hands:
                hardware.hands.begin()
                self._cell.trail.mark(None)
            self._adopt(draft)

    def discard(self) -> None:
        with self._editing():
            if self._hardware.hands:
                self._hardware.hands.undo()
            self._install(self._saved)

    def set_payload(self, payload: Payload) -> None:
        with self._editing() as draft:
            self._adopt(replace(draft, payload=payload))

    def record(self, spot: Spot) -> None:
        """Only reads the arm, so it works with the pendant in local mode."""
        robot, tool = self._hardware.robot, self._hardware.site.tool
        with self._editing() as draft:
            before, opening_m, after = robot.posture(), robot.state().opening_m, robot.posture()
            if opening_m < tool.opening_m - HELD_WIDTH_M:
                raise ConflictError("The fingers are not fully open. Activate the gripper first.")
            if not coincide(before.flange_to_base, after.flange_to_base, STILL_M):
                raise ConflictError("The arm was moving. Let go of it, then record the pose.")
            if not after.exact:
                raise ConflictError(
                    "The controller still has the TCP of an earlier run. Set the pendant's TCP to "
                    "all zeros, or approve Activate gripper, which sets a known one."
                )
            pose = TaughtPose(
                flange_to_base=after.flange_to_base.tolist(), joints_rad=after.joints_rad.tolist()
            )
            self._adopt(draft.with_pose(spot, pose))

    def photograph(self) -> None:
        hardware = self._hardware
        with self._editing() as draft:
            draft.require_done(Stage.STATIONS)
            park = np.array(draft.poses[Spot.PARK].flange_to_base)
            if not coincide(hardware.robot.posture().flange_to_base, park, errands.NEAR_STATION_M):
                raise ConflictError("The picture is taken with the arm at park. Guide it there.")
            self._adopt(draft.with_pictures([hardware.camera.picture() for _ in range(PICTURES)]))

    def confirm_apron(self, apron_m: float) -> None:
        if apron_m > (widest_m := self._hardware.site.apron_m):
            raise InputError(
                f"The apron may be at most {widest_m:g} m wide. Change site.apron_m in cell.toml."
            )
        with self._editing() as draft:
            draft.require_done(Stage.CAMERA)
            self._adopt(replace(draft, apron_m=apron_m))

    def save(self) -> None:
        with self._editing() as draft:
            calibration = draft.calibration(self._cell.clock.now())
            if self._hardware.binding() != draft.binding:
                raise ConflictError(
                    "The arm or the camera is not the one that this calibration began with. "
                    "Connect that one, or discard the calibration."
                )
            self._cell.trail.mark(None)  # It is in the coordinates of the calibration before.
            self._store(calibration)

    def propose_activation(self) -> Proposal:
        def plan() -> Plan:
            if not (self._draft.payload if self._draft else self._saved):
                raise ConflictError("The arm must know its payload first. Set it in a calibration.")
            return errands.plan_activation(self._cell.rig, self._cell.trail.way_out)

        return self._cell.propose_plan(Kind.ACTIVATION, plan)

    def propose_park(self) -> Proposal:
        def plan() -> Plan:
            self._require_calibrated()
            joints_rad = self._hardware.robot.posture().joints_rad
            return errands.plan_park(self._cell.rig, self._cell.trail.way_out, joints_rad)

        return self._cell.propose_plan(Kind.PARK, plan)

    def propose_touch_test(self, click: Click) -> Proposal:
        def plan() -> Plan:
            self._require_calibrated()
            self._cell.rig.require_parked()
            frame = self._cell.rig.require_camera().capture()
            assert frame.color is not None, "its markers were seen"
            lens = frame.camera.intrinsics
            pixel = np.array([click.right * lens.width, click.down * lens.height]) - 0.5
            pixel = snapped(pixel, frame.color)
            (point_m,) = rays.on_table(pixel[None], lens, frame.camera_to_workspace)
            test = errands.plan_touch_test(self._cell.rig, frame, point_m)
            self._trial = _Trial(self._cell.describe().run, pixel, point_m)
            return test

        return self._cell.propose_plan(Kind.TOUCH_TEST, plan)

    def judge_touch_test(self, operator: str, *, passed: bool) -> None:
        """A failure also takes back an earlier pass."""
        with self._cell.undisturbed():
            run, trial = self._completed_test(), self._trial
            if not (run and trial and self._saved):
                raise ConflictError("The last run is not a finished touch test. Run one first.")
            record = TouchTest(
                run_id=run.id,
                point_m=trial.point_m.round(4).tolist(),
                passed_by=operator,
                passed_at=self._cell.clock.now(),
            )
            self._store(self._saved.model_copy(update={"touch_test": record if passed else None}))

    def lend_a_hand(self, work: Handiwork) -> None:
        if (hands := self._hardware.hands) is None:
            raise NotFittedError("Only the emulated cell has hands. Guide a real arm yourself.")
        with self._cell.undisturbed():
            if isinstance(work.do, Spot):
                self._require_draft()  # Only then is the table clear.
                hands.guide(work.do)
            elif work.do == "lay_board":
                hands.lay_board()
            else:
                hands.bump_camera()

    def view(self) -> Rgb:
        """The camera's picture now, with the workspace drawn on it once its pose is known."""
        picture, draft, trial = self._hardware.camera.picture(), self._draft, self._trial
        assert picture.color is not None, "a live camera always gives colour"
        if draft and draft.is_done(Stage.CAMERA):
            return coverage.draw_aim(picture.frame(draft.frames[-1].camera_to_workspace), None)
        if self._cell.rig.arm is None or self._saved is None:
            return picture.color
        frame = picture.frame(np.array(self._saved.camera.camera_to_workspace))
        return coverage.draw_aim(frame, trial.point_m if trial else None)

    def coverage(self) -> Rgb:
        draft = self._require_draft()
        draft.require_done(Stage.CAMERA)
        return coverage.draw_coverage(draft.frames[-1])

    @contextmanager
    def _editing(self) -> Iterator[Draft]:
        with self._cell.undisturbed():
            yield self._require_draft()

    def _require_draft(self) -> Draft:
        if (draft := self._draft) is None:
            raise ConflictError("No calibration is in progress. Begin one first.")
        return draft

    def _require_calibrated(self) -> None:
        if self._cell.rig.arm is None:
            raise LockedError(self._cell.rig.locked)

    def _with_saved_arm(self, draft: Draft) -> Draft:
        saved = self._saved
        camera = {"camera_serial": draft.binding.camera_serial}
        if saved is None or saved.binding.model_copy(update=camera) != draft.binding:
            raise ConflictError("This arm and tool have no saved calibration. Begin a whole one.")
        poses = {spot: pose for spot, pose in saved.poses.items() if spot not in BOARD_SPOTS}
        return replace(draft, payload=saved.payload, poses=poses)

    def _adopt(self, draft: Draft) -> None:
        assert draft.report, "worked out here, so that `progress` never has to"
        self._cell.refit(outfit.uncalibrated_rig(self._hardware, outfit.IN_PROGRESS, draft.payload))
        self._draft, self._trial = draft, None

    def _store(self, calibration: Calibration) -> None:
        if self._path:
            save_calibration(calibration, self._path)
        self._install(calibration)

    def _install(self, calibration: Calibration | None) -> None:
        self._cell.refit(outfit.calibrated_rig(self._hardware, calibration))
        self._saved, self._draft, self._trial = calibration, None, None

    def _completed_test(self) -> Run | None:
        run, trial = self._cell.describe().run, self._trial
        if run is None or trial is None or run == trial.run_before:
            return None
        return run if (run.kind, run.state) == (Kind.TOUCH_TEST, RunState.DONE) else None

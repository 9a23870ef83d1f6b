"""A snapshot: a zip of a frame's files, the rest of its Situation, and the Prediction made."""

import zlib
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from wallgrasp.cell.looking import Situation
from wallgrasp.geometry.sag import Action
from wallgrasp.perception.decoding import read_color, read_depth
from wallgrasp.perception.files import encode_frame, read_goal
from wallgrasp.perception.frame import Frame
from wallgrasp.policy.attempts import Attempt
from wallgrasp.wire.camera import CameraSpec
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.prediction import Prediction
from wallgrasp.wire.snapshot import ArmRecord, AttemptRecord, SiteRecord, SnapshotRecord

RECORD, PREDICTION = "snapshot.json", "prediction.json"
NEEDED = RECORD, PREDICTION, "depth.png", "camera.json"
MAX_UNPACKED_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True, eq=False)
class Snapshot:
    situation: Situation
    prediction: Prediction
    taken_at: datetime

    def zipped(self) -> bytes:
        situation, packed = self.situation, BytesIO()
        record = SnapshotRecord(
            taken_at=self.taken_at,
            options=situation.options,
            site=SiteRecord.of(situation.site),
            arm=situation.arm and ArmRecord.of(situation.arm),
            attempts=map(_recorded, situation.attempts),
        )
        files = encode_frame(situation.frame) | {
            RECORD: record.model_dump_json().encode(),
            PREDICTION: self.prediction.model_dump_json().encode(),
        }
        if situation.goal:
            goal = encode_frame(situation.goal.seen_by(situation.frame.camera))
            files |= {f"goal_{name}": content for name, content in goal.items() if ".png" in name}
        with ZipFile(packed, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content, ZIP_STORED if ".png" in name else ZIP_DEFLATED)
        return packed.getvalue()

    def compared_with(self, other: Prediction) -> str:
        then = self.prediction
        same = all(getattr(then, name) == getattr(other, name) for name in ("action", "reason"))
        verdict = f"The same answer as {then.model} gave" if same else f"{then.model} answered"
        action = then.action
        where = f" At ({action.x_m:g}, {action.y_m:g}) m, Q {action.q:g}." if action else ""
        return f"{verdict} on {self.taken_at:%Y-%m-%d %H:%M} UTC: {then.reason}{where}"

    @classmethod
    def at(cls, path: Path) -> Self | None:
        """A zip, or the folder that a browser has unpacked it to. None for anything else."""
        if path.suffix.lower() == ".zip":
            return cls.unzipped(path.read_bytes())
        if (path / RECORD).is_file():
            paths = (
                path / name for name in (*NEEDED, "color.png", "goal_depth.png", "goal_color.png")
            )
            return cls._read({each.name: each.read_bytes() for each in paths if each.exists()})
        return None

    @classmethod
    def unzipped(cls, packed: bytes) -> Self:
        """Raises `InputError`."""
        return cls._read(_unpacked(packed))

    @classmethod
    def _read(cls, files: dict[str, bytes]) -> Self:
        for name in NEEDED:
            if name not in files:
                raise InputError(f"this has no {name} at its top, so it is not a snapshot")
        record = SnapshotRecord.read(files[RECORD], RECORD)
        try:
            prediction = Prediction.model_validate_json(files[PREDICTION])
        except ValueError:
            raise InputError(f"the snapshot's {PREDICTION} is damaged; download it again") from None
        # Not `read_frame`, which rounds the pose.
        camera, color = CameraSpec.read(files["camera.json"], "camera.json"), files.get("color.png")
        situation = Situation(
            Frame(read_depth(files["depth.png"]), camera, read_color(color) if color else None),
            record.options,
            record.site.to_site(),
            record.arm.to_arm() if record.arm else None,
            [_remembered(attempt) for attempt in record.attempts],
            read_goal({Path(name).stem: content for name, content in files.items()}),
        )
        return cls(situation, prediction, record.taken_at)


def _unpacked(packed: bytes) -> dict[str, bytes]:
    try:
        with ZipFile(BytesIO(packed)) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise InputError(f"the snapshot unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
            # With no size given, `read` would inflate a member in full, whatever size it states.
            return {
                member.filename: archive.open(member).read(member.file_size) for member in members
            }
    except BadZipFile, EOFError, RuntimeError, zlib.error:
        raise InputError("the snapshot is damaged or cut short; download it again") from None


def _recorded(attempt: Attempt) -> AttemptRecord:
    return AttemptRecord(
        x_m=attempt.action.x_m,
        y_m=attempt.action.y_m,
        angle_rad=attempt.action.angle_rad,
        outline_m=attempt.outline_m.tolist(),
        expected_grasp=attempt.expected_grasp,
        poked=attempt.poked,
    )


def _remembered(record: AttemptRecord) -> Attempt:
    action = Action(record.x_m, record.y_m, record.angle_rad)
    return Attempt(action, np.array(record.outline_m), record.expected_grasp, record.poked)

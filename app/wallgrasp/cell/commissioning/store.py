"""The calibration file."""

import json
from pathlib import Path

from wallgrasp.cell.errors import StorageError
from wallgrasp.wire.calibration import FORMAT, Calibration
from wallgrasp.wire.drafts import replace_file
from wallgrasp.wire.errors import InputError


def load_calibration(path: Path) -> Calibration | None:
    """None if there is no file. An unusable one raises `StorageError`, and is left alone."""
    if not path.exists():
        return None
    document = path.read_bytes()
    try:
        return Calibration.read(document, str(path))
    except InputError as error:
        if (newer := _format_of(document)) > FORMAT:
            raise StorageError(
                f"{path} has format {newer} and this wallgrasp reads up to {FORMAT}. Upgrade "
                "wallgrasp, or use another data directory."
            ) from None
        raise StorageError(f"{error}. Restore the file, or move it away and calibrate.") from None


def save_calibration(calibration: Calibration, path: Path) -> None:
    try:
        replace_file(path, calibration.model_dump_json(indent=1).encode())
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. Check the disk, then save again."
        ) from error


def _format_of(document: bytes) -> int:
    try:
        return int(json.loads(document)["format"])
    except ValueError, TypeError, KeyError, OverflowError:
        return 0

"""Snapshots and pictures: the latest proposals' in memory, and those of runs on the disk."""

import logging
import shutil
from collections import OrderedDict
from pathlib import Path
from threading import Lock

from wallgrasp.cell.errors import NotFoundError, StorageError
from wallgrasp.cell.snapshots import Snapshot
from wallgrasp.devices.faults import DeviceError
from wallgrasp.devices.protocols import Camera
from wallgrasp.perception.files import encode_jpeg
from wallgrasp.wire.drafts import SUFFIX, replace_file

MIB = 1024 * 1024
RESERVE_MIB = 4
"""With less free, a run's records might not fit, so none begins."""
RECENT_PROPOSALS = 16

log = logging.getLogger(__name__)


class Archive:
    """Files are named for their proposals. Safe to share between threads."""

    def __init__(self, folder: Path, retention_mib: float) -> None:
        self._folder, self._most_bytes, self._lock = folder, retention_mib * MIB, Lock()
        self._recent: OrderedDict[str, Snapshot] = OrderedDict()
        folder.mkdir(exist_ok=True)
        for unfinished in folder.glob(f"*{SUFFIX}"):
            unfinished.unlink()
        found = {path.name: path.stat() for path in folder.iterdir() if path.is_file()}
        oldest_first = sorted(found, key=lambda name: found[name].st_mtime_ns)
        self._sizes = OrderedDict((name, found[name].st_size) for name in oldest_first)
        self._bytes = sum(self._sizes.values())
        self._make_room(0)

    def note(self, proposal_id: str, snapshot: Snapshot) -> None:
        self._recent[proposal_id] = snapshot
        if len(self._recent) > RECENT_PROPOSALS:
            self._recent.popitem(last=False)

    def prepare_for_run(self, proposal_id: str) -> None:
        """Store a proposal's snapshot, if it has one. Raises `StorageError` on a full disk."""
        if snapshot := self._recent.get(proposal_id):
            self._write(f"{proposal_id}.zip", snapshot.zipped())
        if (free := shutil.disk_usage(self._folder.parent).free) < RESERVE_MIB * MIB:
            raise StorageError(
                f"Nothing moved: the disk of {self._folder.parent} is full, with "
                f"{free / MIB:.1f} MiB free. Make room, or lower retention_mib."
            )

    def photograph(self, proposal_id: str, camera: Camera) -> None:
        """Keep a picture of how a run has left the table, if one can be had."""
        try:
            self._write(f"{proposal_id}.jpg", encode_jpeg(camera.glance()))
        except (DeviceError, StorageError) as error:
            log.warning("No picture was kept of the end of a run. %s", error)

    def snapshot(self, proposal_id: str) -> bytes:
        recent = self._recent.get(proposal_id)
        return recent.zipped() if recent else self._read(f"{proposal_id}.zip", "snapshot")

    def after(self, proposal_id: str) -> bytes:
        return self._read(f"{proposal_id}.jpg", "picture")

    def _read(self, name: str, what: str) -> bytes:
        with self._lock:
            if name in self._sizes and (path := self._folder / name).exists():
                return path.read_bytes()
        raise NotFoundError(f"There is no such {what}: none was taken, or it was dropped as old.")

    def _write(self, name: str, content: bytes) -> None:
        with self._lock:
            try:
                self._make_room(len(content))
                self._folder.mkdir(exist_ok=True)  # Deleting it is a fair way to make room.
                replace_file(self._folder / name, content)
            except OSError as error:
                raise StorageError(
                    f"Cannot write to {self._folder}: {error.strerror}. Check the disk."
                ) from error
            self._sizes[name], self._bytes = len(content), self._bytes + len(content)

    def _make_room(self, wanted_bytes: int) -> None:
        while self._sizes and self._bytes + wanted_bytes > self._most_bytes:
            name, size = self._sizes.popitem(last=False)
            self._bytes -= size
            (self._folder / name).unlink(missing_ok=True)

"""What lies where in the data directory."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from wallgrasp.cell.archive import Archive
from wallgrasp.cell.clock import Clock
from wallgrasp.cell.errors import StorageError
from wallgrasp.cell.history import History
from wallgrasp.web.access import Access


@contextmanager
def sole_use(data_dir: Path) -> Iterator[None]:
    """A second server would take the first one's run for a crashed one, and keep its own latch."""
    try:
        held = FileLock(_made(data_dir) / "server.lock").acquire(blocking=False)
    except Timeout:
        raise StorageError(
            f"another wallgrasp server is using {data_dir}. Stop it, or choose another --data-dir"
        ) from None
    with held:
        yield


def open_access(data_dir: Path) -> closing[Access]:
    return closing(Access(_made(data_dir) / "access.sqlite3", Clock()))


def open_history(data_dir: Path) -> closing[History]:
    return closing(History(_made(data_dir) / "history.sqlite3"))


def open_archive(data_dir: Path, retention_mib: float) -> Archive:
    return Archive(_made(data_dir) / "pictures", retention_mib)


def calibration_path(data_dir: Path) -> Path:
    return data_dir / "calibration.json"


def _made(data_dir: Path) -> Path:
    if data_dir.is_file():
        raise StorageError(f"{data_dir} is a file; --data-dir takes a folder")
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return data_dir

"""How every stored file is written."""

import os
from pathlib import Path

SUFFIX = ".draft"


def replace_file(path: Path, content: bytes) -> None:
    """Whatever happens, a crash included, the file holds either its old content or the new."""
    draft = path.with_name(path.name + SUFFIX)
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

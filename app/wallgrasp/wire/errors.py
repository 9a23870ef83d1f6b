"""The one error that means "the caller sent something wrong"."""

from collections.abc import Iterable, Mapping
from typing import Any

MAX_FAULTS_NAMED = 3


class InputError(ValueError):
    """Bad input. Its text is one line that names the cause and, where it can, the mend."""


def describe_faults(faults: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's list of errors as one line."""
    lines = []
    for fault in list(faults)[:MAX_FAULTS_NAMED]:
        where = ".".join(str(part) for part in fault["loc"])
        what = fault["msg"].removeprefix("Value error, ")
        lines.append(" ".join(f"{where}: {what}".split()) if where else what)
    return "; ".join(lines)

"""Compiles the few loops that visit every pixel or cell."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import cast

import numba
from numba.core import config
from platformdirs import user_cache_path


def compiled[**P, R](loop: Callable[P, R]) -> Callable[P, R]:
    """Numba's machine code for a function: cached on disk, and running without the GIL."""
    settings = vars(config)
    usual, settings["CACHE_DIR"] = settings["CACHE_DIR"], _cache_folder()
    try:
        return cast(Callable[P, R], numba.njit(loop, cache=True, nogil=True, error_model="numpy"))
    finally:
        settings["CACHE_DIR"] = usual


@cache
def _cache_folder() -> str:
    """One for each version of the loops and of the geometry, whose constants they hold.

    Numba notices a change only to a loop's own file. After an update, old machine code could then
    meet a new loop that it calls, and crash.
    """
    here, digest = Path(__file__).parent, hashlib.sha256()
    for path in sorted(here.parent.rglob("*.py")):
        source = path.read_bytes()
        if path.parent == here or b"@compiled" in source:
            digest.update(source)
    return str(user_cache_path("wallgrasp") / digest.hexdigest()[:16])

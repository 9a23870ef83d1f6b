"""Compiles the few loops that visit every pixel or cell."""

from collections.abc import Callable
from typing import cast

import numba


def compiled[**P, R](loop: Callable[P, R]) -> Callable[P, R]:
    """Numba's machine code for a function: cached on disk, and running without the GIL."""
    return cast(Callable[P, R], numba.njit(loop, cache=True, nogil=True, error_model="numpy"))

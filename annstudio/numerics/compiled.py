"""Compiles the few rules that must go row by row. numba is slow to import, so that waits for the first call."""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from annstudio.core.progress import checkpoint
from annstudio.core.text import msg

P = ParamSpec("P")
R = TypeVar("R")

CHUNK_NUMBERS = 2**22
"""Multiplications for one call of a compiled loop, which cannot be stopped from outside."""


def compiled(loop: Callable[P, R]) -> Callable[P, R]:
    @cache
    def machine_code() -> Callable[P, R]:
        checkpoint(msg("Preparing…"))
        import numba

        # Reordering sums lets the inner products use vector instructions; NaN and infinity keep their meaning.
        return numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})(loop)

    @wraps(loop)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        return machine_code()(*args, **kwargs)

    return call

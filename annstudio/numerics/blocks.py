"""Cutting rows into blocks that fit the processor's cache, with a chance to stop between them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint

CACHED_NUMBERS = 2**15


def block_rows(width: int, numbers: int = CACHED_NUMBERS) -> int:
    # Under about a hundred rows, matrix products lose more than the cache wins.
    return max(128, numbers // max(width, 1))


def row_blocks(rows: int, width: int, numbers: int = CACHED_NUMBERS) -> Iterator[slice]:
    size = block_rows(width, numbers)
    for first in range(0, rows, size):
        if first:
            checkpoint()
        yield slice(first, min(first + size, rows))


def row_major(x: Array, precision: DTypeLike = np.float64) -> Array:
    """A copy with each row's numbers side by side, made in blocks so that Stop is heard."""
    turned = np.empty(x.shape, precision)
    for rows in row_blocks(*x.shape):
        turned[rows] = x[rows]
    return turned

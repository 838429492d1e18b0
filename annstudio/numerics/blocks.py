"""Cutting rows into blocks that fit the processor's cache, with a chance to stop between them."""

from collections.abc import Iterator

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

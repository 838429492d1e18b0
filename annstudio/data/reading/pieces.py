"""Working through millions of distinct cells: a piece at a time, leaving room to cancel, and by their shapes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint
from annstudio.core.table import folded

T = TypeVar("T")
R = TypeVar("R")

_PIECE = 10_000
BETWEEN = "\0"
"""No tidy text holds this, so a piece can be joined, changed in one call, and split again."""


def pieces(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), _PIECE):
        checkpoint()
        yield items[start : start + _PIECE]


def by_piece(function: Callable[[Sequence[T]], Sequence[R] | Iterator[R]], items: Sequence[T]) -> list[R]:
    return list(chain.from_iterable(map(function, pieces(items))))


def each(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return by_piece(partial(map, function), items)


def label_keys(texts: Sequence[str]) -> list[str]:
    """Case, spaces, full-width letters and a closing full stop make no new label."""
    keys = (joined := folded(BETWEEN.join(texts))).split(BETWEEN)
    return [key.rstrip(".。") or key for key in keys] if "." in joined or "。" in joined else keys


def label_hashes(texts: Sequence[str]) -> Array:
    """Equal for spellings of one label. They take a tenth of the memory that the keys would."""
    hashes = [np.fromiter(map(hash, label_keys(piece)), np.int64) for piece in pieces(texts)]
    return np.concatenate([np.empty(0, np.int64), *hashes])


def shapes_of(texts: Sequence[str], digits: bytes = b"1111111111") -> list[str]:
    """Tidy texts with 0 to 9 replaced by `digits`. A million dates or prices have only a few shapes."""
    joined = BETWEEN.join(texts).encode(errors="replace")
    return joined.translate(bytes.maketrans(b"0123456789", digits)).decode().split(BETWEEN)

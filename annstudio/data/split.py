"""Dividing rows into training, validation and test parts."""

from collections.abc import Iterable, Sequence

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, folded, is_text
from annstudio.core.text import msg

PART_NAMES = {"train": msg("Training"), "validation": msg("Validation"), "test": msg("Test")}
DEFAULT_SHARE = 0.15
FEWEST_TO_SPLIT = 30

_PART_WORDS = {
    "train": ("train", "training", "trainingset", "trn", "训练", "训练集"),
    "validation": ("validation", "validate", "valid", "val", "dev", "验证", "验证集"),
    "test": ("test", "testing", "testset", "tst", "测试", "测试集"),
}


def stated_parts(table: Table, column: str) -> dict[str, Array] | None:
    """Row masks, if the column spells out each row's part."""
    if not is_text(table[column]):
        return None
    codes, labels = table.labels(column)
    spelt = {
        part: [code for code, label in enumerate(labels) if folded(label) in words]
        for part, words in _PART_WORDS.items()
    }
    if sum(map(len, spelt.values())) < len(labels) or not spelt["train"]:
        return None
    return {part: np.isin(codes, spelt[part]) for part in ("validation", "test")}


def fingerprints(table: Table, columns: Sequence[str], rows: Indices) -> Array:
    """A number for each row, equal where the rows are equal in these columns."""
    return mixed((table.labels(name)[0] if is_text(table[name]) else table[name] for name in columns), rows)


def mixed(columns: Iterable[Array], rows: Indices) -> Array:
    """The fingerprints of columns of numbers or dates."""
    prints = np.zeros(len(rows), np.uint64)
    for column in columns:
        checkpoint()
        values = column[rows]
        if values.dtype.kind == "f":
            # Zeros and blanks each have more than one bit pattern.
            values += 0.0
            values[np.isnan(values)] = np.nan
        prints ^= (values if values.dtype.kind == "f" else values.astype(np.int64)).view(np.uint64)
        prints ^= prints >> 32
        prints *= 0x9E3779B97F4A7C15
    return prints


def distinct(values: Array) -> int:
    """How many different values there are. Sorting is several times faster here than np.unique's hashing."""
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(values))


def hold_out(groups: Array, strata: Indices, order: Indices, counts: Sequence[int]) -> list[Array]:
    """Masks of about `counts` rows each, drawn from the front of `order`.

    A group stays whole, every stratum gives the same share, and every stratum keeps a group for training.
    """
    leaders = _leaders(groups[order])
    first = np.flatnonzero(leaders == np.arange(len(order)))
    sizes, stratum = np.bincount(leaders)[first], strata[order[first]]
    queue = np.argsort(stratum, kind="stable")
    progress = np.empty(len(sizes))
    for own in np.split(queue, np.flatnonzero(np.diff(stratum[queue])) + 1):
        progress[own] = (np.cumsum(sizes[own]) - sizes[own] / 2) / sizes[own].sum()
        progress[own[-1]] = np.inf
    queue = np.argsort(progress, kind="stable")[: np.isfinite(progress).sum()]
    masks = []
    for count in counts:
        taken = max(int(np.sum(np.cumsum(sizes[queue]) - sizes[queue] / 2 <= count)), 1) if count else 0
        chosen = np.zeros(len(order), bool)
        chosen[first[queue[:taken]]] = True
        queue = queue[taken:]
        masks.append(np.empty(len(order), bool))
        masks[-1][order] = chosen[leaders]
    return masks


def _leaders(groups: Array) -> Indices:
    """For each row, the position of the first row of its group."""
    if distinct(groups) == len(groups):
        return np.arange(len(groups))
    _, first, member = np.unique(groups, return_index=True, return_inverse=True)
    return first[member]


def row_mask(given: Array, table: Table) -> Array:
    if given.dtype != bool or given.shape != (table.rows,):
        raise DataError(msg("A row mask needs one True or False for each of the table's {n} rows.", n=table.rows))
    return given

"""The order in which a row-by-row rule meets the rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.settings import setting
from annstudio.core.text import msg
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.compiled import CHUNK_NUMBERS, compiled

BY_HAND = 30
"""Smaller tables keep their order by default, so that a run can be checked on paper."""
_LONG = 20_000
"""From here on it matters that numpy's shuffle takes nearly as long as a pass of the LMS rule."""
_ROWS_FOR_ALL_EPOCHS = 20_000
_FEWEST_EPOCHS = 20


def order_setting() -> Any:
    return setting(
        None,
        msg("Row order"),
        msg("Automatic: as in the file under 30 rows, so that it can be checked by hand; otherwise shuffled."),
        choices={"file": msg("as in the file"), "shuffled": msg("shuffled")},
        advanced=True,
    )


@compiled
def _dealt(draws: Array) -> Indices:
    """Fisher and Yates' shuffle, by draws from [0, 1)."""
    order = np.empty(len(draws), np.intp)
    for row in range(len(draws)):
        place = int(draws[row] * (row + 1))
        order[row] = order[place]
        order[place] = row
    return order


def affordable_epochs(rows: int, usual: int) -> int:
    """The usual number on a table of up to 20,000 rows. A longer one teaches more in each pass, and gets fewer."""
    return int(np.clip(usual * _ROWS_FOR_ALL_EPOCHS // rows, _FEWEST_EPOCHS, usual))


def is_shuffled(rows: int, order: str | None) -> bool:
    return order == "shuffled" or (order is None and rows >= BY_HAND)


def row_order(rows: int, shuffled: bool, rng: np.random.Generator) -> Indices:
    if shuffled and rows >= _LONG:
        return _dealt(rng.random(rows))
    return rng.permutation(rows) if shuffled else np.arange(rows)


def in_chunks(order: Indices, weights: int) -> Iterator[Indices]:
    """Short enough for Stop to be heard between them."""
    for chunk in row_blocks(len(order), weights, CHUNK_NUMBERS):
        yield order[chunk]


def one_pass(rows: int, weights: int, order: str | None, rng: np.random.Generator) -> Iterator[Indices]:
    return in_chunks(row_order(rows, is_shuffled(rows, order), rng), weights)

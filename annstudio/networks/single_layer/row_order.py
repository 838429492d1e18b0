"""The order in which a row-by-row rule meets the rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from annstudio.core.arrays import Indices
from annstudio.core.settings import setting
from annstudio.core.text import msg
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.compiled import CHUNK_NUMBERS

BY_HAND = 30
"""Smaller tables keep their order by default, so that a run can be checked on paper."""


def order_setting() -> Any:
    return setting(
        None,
        msg("Row order"),
        msg("Automatic: as in the file under 30 rows, so that it can be checked by hand; otherwise shuffled."),
        choices={"file": msg("as in the file"), "shuffled": msg("shuffled")},
        advanced=True,
    )


def one_pass(rows: int, weights: int, shuffled: bool, rng: np.random.Generator) -> Iterator[Indices]:
    """Every row once, in chunks short enough for Stop to be heard."""
    order = rng.permutation(rows) if shuffled else np.arange(rows)
    for chunk in row_blocks(rows, weights, CHUNK_NUMBERS):
        yield order[chunk]

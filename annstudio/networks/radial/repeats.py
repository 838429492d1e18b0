"""Rows that repeat. A copy left behind answers for the row that was left out, and makes memorising look perfect."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.data.dataset import Samples
from annstudio.networks.equal_rows import equal_rows

FEWEST_TO_LEAVE_OUT = 9
"""With fewer different rows, as in a truth table, the others say nothing about one that is left out."""


def alike(*sides: Array) -> tuple[Indices, Indices]:
    """The first of each set of equal rows, in order, and the size of each set."""
    firsts, sets = equal_rows(*sides)
    return firsts, np.bincount(sets)


@dataclass(frozen=True, eq=False)
class Distinct(Samples):
    """Each different row once."""

    counts: Array
    witnesses: Array
    """How many separate observations each row stands for.

    Its copies count as one, unless the same inputs also occur with another target. Then they are repeated
    measurements, as in a table of categories, and each one counts.
    """

    @classmethod
    def of(cls, samples: Samples) -> Self:
        firsts, counts, witnesses = distinct_rows(samples)
        return cls(samples.x[firsts], samples.t[firsts], counts, witnesses)


def distinct_rows(samples: Samples) -> tuple[Indices, Array, Array]:
    """What `Distinct` holds, with the rows' places instead of copies of them."""
    firsts, counts = alike(samples.x, samples.t)
    witnesses = counts
    if counts.max() > 1:
        inputs = equal_rows(samples.x)[1][firsts]
        witnesses = np.where(np.bincount(inputs)[inputs] == 1, 1, counts)
    return firsts, counts, witnesses


def separate_rows(samples: Samples, most: int) -> Samples:
    """Up to `most` rows, any of which can be held out without leaving a mere copy of itself behind."""
    distinct = Distinct.of(samples.take(thinned(len(samples.x), 4 * most)))
    rows = np.repeat(np.arange(len(distinct.x)), distinct.witnesses)
    return distinct.take(rows[thinned(len(rows), most)])

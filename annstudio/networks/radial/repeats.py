"""Rows that repeat. A copy left behind answers for the row that was left out, and makes memorising look perfect."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.data.dataset import Samples

FEWEST_TO_LEAVE_OUT = 9
"""With fewer different rows, as in a truth table, the others say nothing about one that is left out."""


def alike(rows: Array) -> tuple[Indices, Indices]:
    """The first of each set of equal rows, in order, and the size of each set."""
    # Adding zero turns −0 into 0, so that equal numbers have equal bytes.
    numbers = np.ascontiguousarray(rows + 0.0)
    _, firsts, counts = np.unique(numbers.view(f"V{numbers[0].nbytes}"), return_index=True, return_counts=True)
    order = np.argsort(firsts)
    return firsts[order], counts[order]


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
        firsts, counts = alike(np.hstack([samples.x, samples.t]))
        x, witnesses = samples.x[firsts], counts.copy()
        if counts.max() > 1:
            leaders, targets = alike(x)
            witnesses[leaders[targets == 1]] = 1
        return cls(x, samples.t[firsts], counts, witnesses)


def separate_rows(samples: Samples, most: int) -> Samples:
    """Up to `most` rows, any of which can be held out without leaving a mere copy of itself behind."""
    distinct = Distinct.of(samples.take(thinned(len(samples.x), 4 * most)))
    rows = np.repeat(np.arange(len(distinct.x)), distinct.witnesses)
    return distinct.take(rows[thinned(len(rows), most)])

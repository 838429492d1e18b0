"""Finding the rows that are equal, by fingerprint: sorting the rows themselves takes seconds on a long table."""

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.data.split import mixed
from annstudio.numerics.blocks import row_blocks

_WORTH_FINGERPRINTS = 4096


def equal_rows(*sides: Array) -> tuple[Indices, Indices]:
    """The first row of each set of equal rows, in order, and the number of each row's set. `sides` are side by side."""
    rows = len(sides[0])
    if rows < _WORTH_FINGERPRINTS:
        # Adding zero turns −0 into 0, so that equal numbers have equal bytes.
        numbers = np.ascontiguousarray(np.hstack(sides) + 0.0)
        prints = numbers.view(f"V{numbers.shape[1] * numbers.itemsize}").ravel()
    else:
        prints = np.concatenate(
            [
                mixed((column for side in sides for column in side[block].T), np.arange(block.stop - block.start))
                for block in row_blocks(rows, 1)
            ]
        )
    order = np.argsort(prints)
    checkpoint()
    ordered = prints[order]
    opens = np.append(True, ordered[1:] != ordered[:-1])[:rows]
    leaders = np.empty(rows, np.intp)
    leaders[order] = np.minimum.reduceat(order, np.flatnonzero(opens))[np.cumsum(opens) - 1]
    checkpoint()
    leads = leaders == np.arange(rows)
    return np.flatnonzero(leads), (np.cumsum(leads) - 1)[leaders]

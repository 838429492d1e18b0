"""MATLAB's matrix \\ t, by Householder QR with column pivoting. It is LAPACK's dgeqp3, in steps that can be stopped."""

import math

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.numerics.blocks import row_blocks

_PANEL = 32
"""Reflections are gathered this many at a time, and then applied to the other columns as one product."""
_BLOCK_NUMBERS = 2**21
_CANCELLED = math.sqrt(np.finfo(float).eps)


def basic_solution(columns: Array, unknowns: int) -> Array:
    """Unknowns x targets, with zero for the unknowns that are left over.

    Each row of `columns` is a column of the matrix, and after the first `unknowns`, of the targets. It is overwritten.
    """
    factoring = _Factoring(columns, unknowns)
    while factoring.rank < factoring.most:
        factoring.panel()
    solution, left = np.zeros((unknowns, len(columns) - unknowns)), columns[unknowns:]
    for at in reversed(range(factoring.rank)):
        checkpoint()
        solution[factoring.order[at]] = own = left[:, at] / columns[at, at]
        left[:, :at] -= np.outer(own, columns[at, :at])
    return solution


class _Factoring:
    def __init__(self, columns: Array, unknowns: int) -> None:
        self._columns, self._unknowns = columns, unknowns
        self.order, self.rank, self.most = np.arange(unknowns), 0, min(unknowns, columns.shape[1])
        self._lengths = np.empty(unknowns)
        """Of what is left of each column, kept up by subtraction."""
        self._measured = np.empty(unknowns)
        self._measure(self.order)
        self._negligible = max(unknowns, columns.shape[1]) * np.spacing(self._lengths.max())

    def panel(self) -> None:
        a, first = self._columns, self.rank
        # Column j is yet to lose owed[j] @ (this panel's reflectors).
        owed, stale = np.zeros((len(a), _PANEL)), np.empty(0, np.intp)
        while self.rank < min(first + _PANEL, self.most) and not stale.size:
            at = self.rank
            checkpoint(msg("Solving for the weights…"), 1 - (1 - at / self.most) ** 3)
            # Evenly spaced rows give columns of equal length, and rounding must not choose among them.
            best = at + int(np.argmax(self._lengths[at:] >= (1 - 1e-14) * self._lengths[at:].max()))
            for each in (a, owed, self.order, self._lengths, self._measured):
                each[[at, best]] = each[[best, at]]
            if not self._reflect(first, at, owed):
                self.most = at
                return
            self.rank += 1
            stale = self._shorten(at)
        rest, owed = a[self.rank :, self.rank :], owed[self.rank :, : self.rank - first]
        for block in row_blocks(len(rest), rest.shape[1], _BLOCK_NUMBERS):
            rest[block] -= owed[block] @ a[first : self.rank, self.rank :]
        self._measure(stale)

    def _reflect(self, first: int, at: int, owed: Array) -> bool:
        """Turn this column onto its axis, and finish this row of R. False where nothing is left of the column."""
        a, count = self._columns, at - first
        v, earlier, later, owed_later = a[at, at:], a[first:at, at:], a[at + 1 :, at:], owed[at + 1 :]
        v -= owed[at, :count] @ earlier
        diagonal = -math.copysign(float(np.linalg.norm(v)), v[0])
        if not abs(diagonal) > self._negligible:
            return False
        tau = 1 - v[0] / diagonal
        v /= v[0] - diagonal
        v[0] = 1
        along = np.concatenate([later[block] @ v for block in row_blocks(len(later), later.shape[1], _BLOCK_NUMBERS)])
        owed_later[:, count] = tau * (along - owed_later[:, :count] @ (earlier @ v))
        later[:, 0] -= owed_later[:, : count + 1] @ a[first : at + 1, at].copy()
        v[0] = diagonal
        return True

    def _shorten(self, at: int) -> Array:
        """Take a row of R off the lengths. Gives the columns whose length has cancelled too far to be trusted."""
        lengths, measured = self._lengths[at + 1 :], self._measured[at + 1 :]
        lengths[:] = np.sqrt(np.maximum(lengths**2 - self._columns[at + 1 : self._unknowns, at] ** 2, 0))
        return at + 1 + np.flatnonzero(lengths**2 < _CANCELLED * measured**2)

    def _measure(self, which: Array) -> None:
        for block in row_blocks(len(which), self._columns.shape[1], _BLOCK_NUMBERS):
            own = which[block]
            self._lengths[own] = self._measured[own] = np.linalg.norm(self._columns[own, self.rank :], axis=1)

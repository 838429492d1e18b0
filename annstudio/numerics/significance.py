"""Whether one predictor's lead over another, on the same rows, is more than chance."""

import math

import numpy as np

from annstudio.core.arrays import Array
from annstudio.numerics.metrics import correlation

# One-sided 1%. At 5%, one table of pure noise in twenty would be called learnt.
_Z = 2.326
_LEVEL = 0.01


def smaller_errors(actual: Array, ours: Array, theirs: Array) -> bool:
    """A paired t-test on squared errors.

    On a handful of rows that test misses even a perfect fit, so halving the squared error also counts,
    if the predictions are significantly correlated with the truth (Fisher's z).
    """
    rows = len(actual)
    unit = abs(theirs - actual).max()
    if rows < 4 or unit <= 1e-9 * abs(actual).max():
        return False
    own, other = ((ours - actual) / unit) ** 2, ((theirs - actual) / unit) ** 2
    gain = other - own
    student = _Z + (_Z**3 + _Z) / (4 * (rows - 1)) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * (rows - 1) ** 2)
    if gain.mean() * math.sqrt(rows) > student * gain.std(ddof=1):
        return True
    related = correlation(actual - theirs, ours - theirs) > math.tanh(_Z / math.sqrt(rows - 3))
    return bool(related and own.sum() < other.sum() / 2)


def more_often_right(ours: Array, theirs: Array) -> bool:
    """McNemar's test on the rows that just one of the two gets right."""
    wins, losses = int(np.sum(ours & ~theirs)), int(np.sum(theirs & ~ours))
    trials = wins + losses
    if trials > 500:
        return wins - losses > _Z * math.sqrt(trials)
    return bool(sum(math.comb(trials, k) for k in range(losses + 1)) / 2**trials < _LEVEL)

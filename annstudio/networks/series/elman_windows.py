"""What an Elman forecaster reads: a window of its target's steps, as levels or changes, each beside last season's."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.errors import DataError
from annstudio.core.text import msg
from annstudio.data.series.dataset import SeriesProblem
from annstudio.networks.series.base import windows
from annstudio.networks.series.narx_lags import Logarithms

MOST_WINDOWS = 5000
_SMALLEST = 1e-6


def drifts(problem: SeriesProblem) -> bool:
    """Whether a target has a trend, or wanders with no pull back to its mean (the Dickey-Fuller test at 5%)."""
    for level in problem.train.t.T:
        before, changes = level[:-1] - level[:-1].mean(), np.diff(level)
        if not before.any():
            continue
        pull = before @ changes / (before @ before)
        noise = np.std(changes - pull * before) / np.linalg.norm(before)
        if pull > -2.9 * noise or np.corrcoef(level, np.arange(len(level)))[0, 1] ** 2 > 0.4:
            return True
    return False


def swings_grow(problem: SeriesProblem) -> bool:
    """Whether the targets are positive, and their steps are larger where their level is higher."""
    level = problem.train.t - problem.zero
    if level.min() <= 0:
        return False
    middle, sizes = (level[1:] + level[:-1]) / 2, abs(np.diff(level, axis=0))
    high = middle > np.median(middle, axis=0)

    def unevenness(steps: Array) -> float:
        above, below = ((steps * side).sum(axis=0) + _SMALLEST for side in (high, ~high))
        return float(abs(np.log(above / below)).sum())

    return unevenness(sizes / middle) < unevenness(sizes) - 0.2


@dataclass(frozen=True, eq=False)
class Reading:
    """Between coded targets and the signal that the network works on. Its arrays are kept among the weights."""

    window: int
    changes: bool
    lags: Indices
    """What each step of the window is given: the signal this many steps before the one that it predicts."""
    logs: Logarithms
    centre: Array
    spread: Array

    @classmethod
    def kept_in(cls, weights: Weights, window: int, changes: bool) -> Self:
        logs = Logarithms(weights["zero"], weights["least"])
        return cls(window, changes, weights["lags"], logs, weights["centre"], weights["spread"])

    @classmethod
    def fitted(cls, problem: SeriesProblem, window: int, changes: bool, logarithm: bool) -> Self:
        lags = np.array([1, *(season for season in problem.seasons if season + window <= problem.rows // 2)])
        plain = cls(window, changes, lags, Logarithms.of(problem, logarithm), np.zeros(1), np.ones(1))
        signal = plain.signal(problem.train.t[None])[0]
        spread = 2 * signal.std(axis=0)
        return replace(plain, centre=signal.mean(axis=0), spread=spread.clip(min=_SMALLEST))

    @property
    def arrays(self) -> Weights:
        return {"lags": self.lags, **asdict(self.logs), "centre": self.centre, "spread": self.spread}

    @property
    def memory(self) -> int:
        return self.window + int(self.lags[-1]) - 1 + self.changes

    def signal(self, t: Array) -> Array:
        levels = self.logs.taken(t)
        return ((np.diff(levels, axis=1) if self.changes else levels) - self.centre) / self.spread

    def inputs(self, past: Array) -> Array:
        """From windows of `memory` steps to sequences of `window` steps."""
        steps = np.arange(1 - self.window, 1)[:, None] - self.lags
        return self.signal(past)[:, steps].reshape(len(past), self.window, -1)

    def answers(self, past: Array, outputs: Array) -> Array:
        levels = self.centre + self.spread * outputs + (self.logs.taken(past[:, -1]) if self.changes else 0)
        return self.logs.undone(levels)

    def lessons(self, t: Array, scored: Indices) -> tuple[Array, Array]:
        """The sequences before the latest scored steps, and the signal at those steps."""
        steps = scored[scored >= self.memory][-MOST_WINDOWS:]
        if not len(steps):
            raise DataError(msg("Too few steps have a value after the first {n}. Shorten the window.", n=self.memory))
        return self.inputs(windows(t, steps, self.memory)), self.signal(windows(t, steps, 1, 1))[:, -1:]

"""The tapped delay lines of a NARX network, and the linear shortcut that runs from them straight to the output."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.data.series.dataset import SeriesProblem, Stretch
from annstudio.numerics.linear_algebra import least_squares

_NEAR = 3
_MOSTLY = 0.95
_LARGEST_LOG = 200.0
_MOST_STATES = 120
_STEADY = 1 + 1e-5


def lags_meant(delays: tuple[int, ...]) -> Indices:
    """One number n means 1 to n, and a list gives the lags themselves."""
    return np.arange(1, delays[0] + 1) if len(delays) == 1 and delays[0] else np.unique(np.array(delays, np.intp))


def as_delays(lags: Indices) -> tuple[int, ...]:
    return (len(lags),) if np.array_equal(lags, np.arange(1, len(lags) + 1)) else tuple(lags.tolist())


@dataclass(frozen=True, eq=False)
class Logarithms:
    zero: Array
    """Each target's coded value of 0."""
    least: Array
    """Its least positive value, which stands in for any that has no logarithm. 0 leaves the target as it is."""

    @classmethod
    def of(cls, problem: SeriesProblem, wanted: bool) -> "Logarithms":
        """A few zeros are put up with, since refitting may meet some that the choice was made without."""
        sizes = problem.train.t[problem.train.scored] - problem.zero
        above = positive(sizes, problem.zero)
        least = np.where(above, sizes, np.inf).min(axis=0)
        return cls(problem.zero, np.where(wanted & (above.mean(axis=0) >= _MOSTLY), least, 0))

    def taken(self, t: Array) -> Array:
        if not self.least.any():
            return t
        sizes = np.where(positive(t - self.zero, self.zero), t - self.zero, self.least)
        return np.where(self.least > 0, np.log(np.where(self.least > 0, sizes, 1)), t)

    def undone(self, z: Array) -> Array:
        return np.where(self.least > 0, self.zero + np.exp(z.clip(max=_LARGEST_LOG)), z)


def positive(sizes: Array, zero: Array) -> Array:
    """Beyond the rounding that scaling leaves in a 0."""
    return sizes > 1e-14 * abs(zero)


@dataclass(frozen=True, eq=False)
class Lagged:
    """Rows for a static network: the delayed targets z, rows x lags x targets, and the delayed inputs, side by side."""

    past: Array
    outside: Array

    @property
    def levels(self) -> Array:
        return np.hstack([self.past.reshape(len(self.past), -1), self.outside])

    @property
    def latest(self) -> Array:
        return self.past[:, 0]

    def seen_as(self, trend: str) -> Array:
        """With differences, every lag is taken from the latest one, which itself counts only for "both"."""
        if trend == "none":
            return self.levels
        latest = self.past[:, :1]
        past = np.concatenate([latest * (trend == "both"), self.past[:, 1:] - latest], axis=1)
        return Lagged(past, self.outside).levels


@dataclass(frozen=True, eq=False)
class Taps:
    own: Indices
    outside: Indices

    @property
    def memory(self) -> int:
        return int(max([1, *self.own[-1:], *self.outside[-1:]]))

    def width(self, inputs: int, targets: int) -> int:
        return len(self.own) * targets + len(self.outside) * inputs

    def steps(self, series: Stretch, most: int) -> Indices:
        """Those to learn from. Those just after a gap would teach the bridge, and not the series."""
        steps = series.scored[series.scored >= self.memory]
        for lag in self.own[:_NEAR]:
            if 2 * (joined := series.known[steps - lag]).sum() > len(steps):
                steps = steps[joined]
        # Drawn by chance, since every n-th step might always fall on the same hour of the day.
        if len(steps) > most:
            steps = np.sort(np.random.default_rng(0).choice(steps, most, replace=False))
        return steps

    def at(self, series: Stretch, steps: Indices, logs: Logarithms) -> Lagged:
        outside = series.x[steps[:, None] - self.outside].reshape(len(steps), -1)
        return Lagged(logs.taken(series.t[steps[:, None] - self.own]), outside)

    def after(self, x: Array, t: Array, logs: Logarithms) -> Lagged:
        """For the step after each window."""
        return Lagged(logs.taken(t[:, -self.own]), x[:, -1 - self.outside].reshape(len(x), -1))


def shortcut(rows: Lagged, z: Array, lags: Indices, trend: str) -> tuple[Array, Array]:
    """W and b on the levels, by least squares, and damped where the closed loop would run away.

    A fit to differences is one to levels whose weights on a target's own lags add up to 1.
    """
    targets, levels, fits = z.shape[1], rows.levels, []
    if trend != "differences":
        fits.append(_shrunk_fit(levels, z))
    if trend != "none":
        fits.append(w := _shrunk_fit(_without_rounding(rows.seen_as("differences"), z), z - rows.latest))
        w[:, :targets] = np.eye(targets) - w[:, : len(lags) * targets].reshape(targets, -1, targets).sum(axis=1)
    w = np.mean(fits, axis=0)
    if len(lags):
        loop = w[:, : len(lags) * targets].reshape(targets, -1, targets)
        w[:, : len(lags) * targets] = _damped(loop, lags, trend).reshape(targets, -1)
    return w, (z - levels @ w.T).mean(axis=0)


def _shrunk_fit(x: Array, t: Array) -> Array:
    """Least squares, times 1 − 1/F (James and Stein): it drops the share of the fit that chance would give."""
    (w, b), used = least_squares(x, t), int(np.sum(np.ptp(x, axis=0) > 0))
    if (spare := len(x) - used - 1) <= 0:
        return np.zeros_like(w)
    fitted = x @ w.T + b
    by_chance = (fitted - t).var(axis=0) * used / spare
    return w * (1 - by_chance / np.maximum(fitted.var(axis=0), by_chance + 1e-300))[:, None]


def _without_rounding(differences: Array, z: Array) -> Array:
    """A straight line's differences vary by rounding alone, which least squares would magnify."""
    return differences * (np.ptp(differences, axis=0) > 1e-10 * abs(z).max())


def _damped(loop: Array, lags: Indices, trend: str) -> Array:
    """Dividing the weights of lag k by gᵏ divides every root of the loop by g. Differences keep their root at 1.

    Damping goes as far inside the edge of stability as the loop was outside it, since on the edge it would drift.
    """
    if (growth := _growth(loop, lags)) <= _STEADY:
        return loop
    if trend != "differences":
        return loop / growth ** (2.0 * lags[:, None])
    holding = np.zeros_like(loop)
    holding[:, 0] = np.eye(len(loop))
    shares = (0.99, 0.95, 0.9, 0.8, 0.6, 0.4, 0.2, 0.1)
    share = next((share for share in shares if _growth(holding + share * (loop - holding), lags) <= _STEADY), 0)
    blend = holding + share**2 * (loop - holding)
    return blend if _growth(blend, lags) <= _STEADY else holding


def _growth(loop: Array, lags: Indices) -> float:
    """The factor per step by which the closed loop, left to itself, grows: its largest root."""
    targets, memory = len(loop), int(lags[-1])
    if memory * targets <= _MOST_STATES:
        companion = np.eye(memory * targets, k=-targets)
        companion[:targets].reshape(targets, memory, targets)[:, lags - 1] = loop
        return float(abs(np.linalg.eigvals(companion)).max())
    # Too many roots to find quickly, so the loop is run. Doubling is no runaway: a steady trend does as much.
    half, flat = max(3 * memory, 300), loop.reshape(targets, -1)
    path = np.random.default_rng(0).standard_normal((memory + 2 * half, targets))
    for now in range(memory, len(path)):
        checkpoint()
        path[now] = flat @ path[now - lags].ravel()
        if (size := abs(path[now]).max()) > 1e12:
            return float(size ** (1 / (now + 1 - memory)))
    before, after = abs(path[: memory + half]).max(), abs(path[memory + half :]).max()
    return float((after / before) ** (1 / half)) if after > 2 * before else 1.0

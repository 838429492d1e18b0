"""MATLAB's newrb: an RBF network grown one unit at a time by orthogonal least squares."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.limits import require_memory
from annstudio.core.progress import checkpoint
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.radial import designs
from annstudio.networks.radial.designs import PLACING_ROWS, SEARCH_ROWS, Design, Smoothing, placing_rows
from annstudio.networks.radial.output_layer import bells
from annstudio.networks.radial.repeats import FEWEST_TO_LEAVE_OUT, alike, separate_rows
from annstudio.numerics.distances import k_means

_MOST_RESPONSES = 5_000_000
_MOST_AUTOMATIC = 400
_MOST_TOWARDS_GOAL = 2000
_DEPENDENT = 1e-13
"""A response with no more than this share of its squared length left over adds only rounding noise."""
_WORTH_SINGLE_PRECISION = 1_000_000
_RESOLVED_IN_SINGLE = 1e-4
_FOLDS = 5
_FOLD_RESPONSES = 4_000_000
_AS_GOOD = 1.01


class _Ranking:
    """What is left of each candidate's φ once the chosen responses are projected out: its φᵀφ, and its φᵀt / |t|.

    Reading every φ once per unit is most of the work. On long tables they are read in single precision, which only
    ranks the candidates, until so little of the best one is left that rounding could have put it first.
    """

    def __init__(self, responses: Array, t: Array, most: int, ridge: float) -> None:
        self._responses, self._t = responses, t / np.maximum(np.linalg.norm(t, axis=0), 1e-50)
        self._read = responses.astype(np.float32) if responses.size > _WORTH_SINGLE_PRECISION else responses
        self._whole = np.einsum("ij,ij->i", responses, responses) + ridge
        self._floor = _DEPENDENT * self._whole
        self._lengths, self._overlap = self._whole.copy(), self._t.T @ responses.T
        self.shares = np.empty((most, len(responses)))
        """How much of each φ lies along each vector of the basis."""
        self.chosen: list[int] = []

    def best(self, basis: Array) -> int | None:
        lengths = np.where(self._lengths > self._floor, self._lengths, np.inf)
        scores = np.square(np.square(self._overlap) / lengths).sum(axis=0)
        # The first on ties, which rounding must not break.
        best = int((scores >= scores.max() * (1 - 1e-9)).argmax())
        useful = scores[best] >= 1e-50
        if self._read is self._responses or (useful and lengths[best] > _RESOLVED_IN_SINGLE * self._whole[best]):
            return best if useful else None
        self._read, own = self._responses, basis[:, : len(self._t)]
        shares = np.matmul(own, self._read.T, out=self.shares[: len(own)])
        self._lengths = self._whole - np.einsum("ij,ij->j", shares, shares)
        self._lengths[self.chosen] = 0
        self._overlap = self._t.T @ self._read.T - (own @ self._t).T @ shares
        return self.best(basis)

    def take(self, best: int, direction: Array) -> None:
        along = self.shares[len(self.chosen)]
        along[:] = self._read @ direction.astype(self._read.dtype)
        self._overlap -= (direction @ self._t)[:, None] * along
        self._lengths -= np.square(along)
        self._lengths[best] = 0
        self.chosen.append(best)


def grown(responses: Array, t: Array, most: int, ridge: float) -> Iterator[tuple[list[int], Array, Array, float]]:
    """After each new unit: the candidates chosen, W, b and the mean squared error. `responses` is candidates x rows.

    With the chosen responses projected out of each candidate's φ, the next has the largest Σ score², where each
    target's score is (φᵀt)² / (φᵀφ · tᵀt). A ridge gives every φ one more row of its own, which holds √λ.
    """
    rows, most = len(t), min(most, len(responses))
    basis, inverse = np.zeros((most, rows + (most if ridge else 0))), np.zeros((most, most))
    # The bias takes no part in the choice, so its column of ones is fitted like one more target.
    left = np.zeros((t.shape[1] + 1, basis.shape[1]))
    left[:-1, :rows], left[-1, :rows] = t.T, 1
    solution, ones, ranking = np.zeros((len(left), most)), left[-1], _Ranking(responses, t, most, ridge)
    for unit in range(most):
        if (best := ranking.best(basis[:unit])) is None:
            return
        new, mix = basis[unit], ranking.shares[:unit, best].copy()
        new[:rows] = responses[best]
        if ridge:
            new[rows + unit] = math.sqrt(ridge)
        new -= mix @ basis[:unit]
        # A second pass takes out what rounding left of the others.
        mix += (shared := basis[:unit] @ new)
        new -= shared @ basis[:unit]
        new /= (size := math.sqrt(new @ new))
        inverse[unit, :unit], inverse[unit, unit] = mix @ inverse[:unit, :unit] / -size, 1 / size
        ranking.take(best, new[:rows])
        gained = (left @ new)[:, None]
        left -= gained * new
        solution += gained * inverse[unit]

        *shared_with_ones, ones_left = left @ ones
        bias = np.divide(shared_with_ones, ones_left if ones_left > _DEPENDENT * rows else np.inf)[:, None]
        misses = left[:-1, :rows] - bias * ones[:rows]
        w = solution[:-1, : unit + 1] - bias * solution[-1, : unit + 1]
        yield ranking.chosen, w, bias[:, 0], float(np.vdot(misses, misses)) / misses.size


def _candidates(x: Array, units: int) -> Array:
    """The rows that may become centres: all, or as many as keep the work for a unit to a few milliseconds."""
    places = x[alike(x)[0]]
    return places[thinned(len(places), max(_MOST_RESPONSES // len(x), 2 * units))]


def _held_out_errors(folds: list[tuple[Samples, Samples]], spread: float, ridge: float) -> Array:
    """The error on held-out rows after each unit, with all folds grown side by side until it stops falling."""

    def errors_of(train: Samples, held: Samples) -> Iterator[float]:
        centres = _candidates(train.x, _MOST_AUTOMATIC)
        unseen = bells(centres, held.x, spread)
        for chosen, w, b, _ in grown(bells(centres, train.x, spread), train.t, _MOST_AUTOMATIC, ridge):
            yield float(np.mean(np.square((w @ unseen[chosen]).T + b - held.t)))

    errors: list[float] = []
    for together in zip(*(errors_of(*fold) for fold in folds), strict=False):
        checkpoint(msg("Choosing the number of units…"))
        errors.append(sum(together))
        if len(errors) > 30 + 1.5 * _fewest(np.array(errors)):
            break
    return np.array(errors or [np.inf])


def _fewest(errors: Array) -> int:
    return int(np.argmax(errors <= _AS_GOOD * errors.min())) + 1


def _folds(problem: Problem, rng: np.random.Generator) -> list[tuple[Samples, Samples]]:
    rows = separate_rows(problem.train, PLACING_ROWS)
    if held := problem.validation:
        return [(rows, held.take(thinned(len(held.x), PLACING_ROWS)))]
    # Few rows need many folds, each nearly the whole table, and can afford them.
    parts = _FOLDS if len(rows.x) > 100 else min(len(rows.x), 4 * _FOLDS)
    fold = rng.permutation(len(rows.x)) % parts
    count = int(np.clip(_FOLD_RESPONSES // len(rows.x) ** 2, 1, parts))
    return [(rows.take(fold != number), rows.take(fold == number)) for number in range(count)]


@dataclass(frozen=True, kw_only=True)
class Grow(Design):
    key = "grow"
    title = msg("Grown unit by unit")
    summary = msg("Each epoch puts a unit on the row where it explains the most of what is left.")
    aliases = ("newrb",)

    units: int | None = designs.units_setting(
        msg("Most units"),
        msg("Where growing ends. Automatic: at the error goal, or without one, where held-out rows gain no more."),
    )
    ridge: float | None = designs.ridge_setting(None, msg("0 if you set the spread or a goal, else by held-out error"))

    def check(self, problem: Problem) -> list[Message]:
        units = min(self.units or 1, problem.rows)
        rows = min(problem.rows, max(PLACING_ROWS, 3 * units))
        numbers = rows * (min(3 * units, 2 * rows) + units) + 5 * units**2
        require_memory(numbers, msg("Growing {n} units", n=units), msg("Use fewer units."))
        return []

    def settle(
        self, problem: Problem, spread: float | None, goal: float, rng: np.random.Generator
    ) -> tuple[Self, Smoothing]:
        ridge = self.ridge if spread is None and not goal else self.ridge or 0.0
        units = self.units or (min(problem.rows, _MOST_TOWARDS_GOAL) if goal else None)
        if spread is not None and ridge is not None and units:
            return replace(self, units=units, ridge=ridge), Smoothing(spread, ridge, None)
        rows = separate_rows(problem.train, SEARCH_ROWS)
        # Leave-one-out is only fair to centres that were placed without a look at the targets.
        count = min(units or _MOST_AUTOMATIC, _MOST_AUTOMATIC, len(alike(rows.x)[0]), max(2 * len(rows.x) // 3, 1))
        few = len(rows.x) < FEWEST_TO_LEAVE_OUT
        found = designs.smoothing(rows, rows.x if few else k_means(rows.x, count, rng, 3), spread, ridge)
        if units or few:
            return replace(self, units=units or len(rows.x), ridge=found.ridge), found
        # A few chosen units need larger weights than many that share the work.
        ridges = [found.ridge, float(f"{found.ridge / 100:.3g}")] if ridge is None else [ridge]
        folds = _folds(problem, rng)
        errors = {ridge: _held_out_errors(folds, found.spread, ridge) for ridge in ridges}
        best = min(ridges, key=lambda ridge: errors[ridge].min())
        return replace(self, units=_fewest(errors[best]), ridge=best), found

    def learn(self, weights: Weights, problem: Problem, spread: float, rng: np.random.Generator) -> Steps:
        assert self.units
        rows = placing_rows(problem, self.units)
        yield Step(float(rows.t.var(axis=0).mean()))
        centres = _candidates(rows.x, self.units)
        for chosen, w, b, error in grown(bells(centres, rows.x, spread), rows.t, self.units, self.ridge or 0):
            weights.update(centres=centres[chosen], spreads=np.full(len(chosen), spread), W=w, b=b)
            last = len(chosen) == self.units and len(rows.x) < problem.rows
            yield designs.refit(weights, problem, self.ridge or 0) if last else Step(error)
        if len(weights["centres"]) == self.units:
            return Stop("units", msg("it has all its units"))
        if len(rows.x) < problem.rows and len(weights["centres"]):
            yield designs.refit(weights, problem, self.ridge or 0)
        return Stop("converged", msg("at this spread, no further unit adds anything new"))

"""MATLAB's newrb: an RBF network grown one unit at a time by orthogonal least squares."""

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
_FOLDS = 5
_FOLD_RESPONSES = 4_000_000
_AS_GOOD = 1.01


def grown(responses: Array, t: Array, most: int, ridge: float) -> Iterator[tuple[list[int], Array, Array, float]]:
    """After each new unit: the candidates chosen, W, b and the mean squared error. `responses` is candidates x rows.

    With the chosen responses projected out of each candidate's φ, the next has the largest Σ score², where each
    target's score is (φᵀt)² / (φᵀφ · tᵀt). A ridge gives every φ one more row of its own, which holds √λ.
    """
    rows, most = len(t), min(most, len(responses))
    basis, inverse = np.zeros((most, rows + most)), np.zeros((most, most))
    # The bias takes no part in the choice, so its column of ones is fitted like one more target.
    left = np.vstack([np.column_stack([t, np.ones(rows)]), np.zeros((most, t.shape[1] + 1))])
    solution = np.zeros((most, left.shape[1]))
    lengths = np.einsum("ij,ij->i", responses, responses) + ridge
    floor, overlap = _DEPENDENT * lengths, responses @ t
    sizes = np.maximum(np.square(t).sum(axis=0), 1e-100)
    chosen: list[int] = []
    for unit in range(most):
        scores = np.square(np.square(overlap) / sizes / np.where(lengths > floor, lengths, np.inf)[:, None]).sum(axis=1)
        if scores.max() < 1e-50:
            return
        # The first on ties, which rounding must not break.
        chosen.append(best := int(np.argmax(scores >= scores.max() * (1 - 1e-9))))
        new, mix = basis[unit], np.zeros(unit)
        new[:rows], new[rows + unit] = responses[best], np.sqrt(ridge)
        for _ in range(2):
            mix += (shared := basis[:unit] @ new)
            new -= shared @ basis[:unit]
        new /= (length := np.linalg.norm(new))
        inverse[: unit + 1, unit] = np.append(-inverse[:unit, :unit] @ mix, 1) / length
        gained, along = new @ left, responses @ new[:rows]
        left -= np.outer(new, gained)
        solution += np.outer(inverse[:, unit], gained)
        overlap -= np.outer(along, gained[:-1])
        lengths -= np.square(along)
        lengths[best] = 0

        ones = left[:, -1]
        bias = ones @ left[:, :-1] / (ones @ ones) if ones @ ones > _DEPENDENT * rows else np.zeros(t.shape[1])
        w = solution[: unit + 1, :-1] - np.outer(solution[: unit + 1, -1], bias)
        yield chosen, w.T, bias, float(np.mean(np.square(left[:rows, :-1] - np.outer(ones[:rows], bias))))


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
        numbers = rows * (min(2 * units, rows) + units) + 3 * units**2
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

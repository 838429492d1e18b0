"""The ways to place an RBF network's units. Each settles its own automatic settings, and then builds the network."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, NamedTuple, Self

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.errors import SettingError
from annstudio.core.limits import require_memory
from annstudio.core.settings import Option, setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import SOLVED
from annstudio.networks.radial import output_layer
from annstudio.networks.radial.output_layer import bells, fitted
from annstudio.networks.radial.repeats import FEWEST_TO_LEAVE_OUT, alike, separate_rows
from annstudio.networks.radial.spread import gap_and_width, neighbour_distances, search
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.distances import k_means, lloyd_passes, spread_out_rows
from annstudio.numerics.pivoted_qr import basic_solution

PLACING_ROWS = 6000
"""Centres are placed on at most this many rows. The output layer is then solved on all of them."""
SEARCH_ROWS = 3000
_RIDGES = 10.0 ** np.arange(-8, 2)
_EXACT_SEARCH_ROWS = 1000
_SLOW_EXACT_ROWS = 3000
_MOST_CLUSTERS = 300
MOST_PASSES = 30


class Smoothing(NamedTuple):
    spread: float
    ridge: float
    tried: Array | None


def units_setting(label: Message, help: Message) -> Any:
    return setting(None, label, help, low=1, high=100_000, matlab="MN")


def ridge_setting(default: float | None, automatic: Message) -> Any:
    help = msg("λ, a penalty on large output weights, for a smoother fit. Automatic: {how}.", how=automatic)
    return setting(default, msg("Regularisation"), help, low=0)


def smoothing(
    rows: Samples,
    centres: Array,
    spread: float | None,
    ridge: float | None,
    widths: Array | float = 1.0,
    errors_of: Callable[[Array, Array, Array], Array] = output_layer.left_out_errors,
) -> Smoothing:
    """Whichever of the spread and the ridge is None, by the leave-one-out error of units at these centres."""
    if spread is not None and ridge is not None:
        return Smoothing(spread, ridge, None)
    gap, width = gap_and_width(centres if len(centres) > 1 else rows.x)
    if len(rows.x) < FEWEST_TO_LEAVE_OUT:
        return Smoothing(spread or float(f"{gap:.3g}"), ridge or 0.0, None)
    ridges, found = _RIDGES if ridge is None else np.array([ridge]), {}

    def error_at(spread: float) -> float:
        errors = errors_of(bells(rows.x, centres, spread * widths), rows.t, ridges)
        found[spread] = float(ridges[errors.argmin()])
        return float(errors.min())

    if spread is not None:
        error_at(spread)
        return Smoothing(spread, found[spread], None)
    best, tried = search(error_at, gap / 3, 4 * width)
    return Smoothing(best, found[best], tried if tried.size else None)


def squared_error(samples: Samples, weights: Weights) -> float:
    centres, total = weights["centres"], 0.0
    for rows in row_blocks(len(samples.x), max(len(centres), 512), 2**20):
        outputs = bells(samples.x[rows], centres, weights["spreads"]) @ weights["W"].T + weights["b"]
        total += float(np.square(outputs - samples.t[rows]).sum())
    return total / samples.t.size


def unweighted(problem: Problem, centres: Array, spreads: Array | float) -> Weights:
    """Units that do not yet count, so that the answer is the mean."""
    w, b = np.zeros((problem.outputs, len(centres))), problem.train.t.mean(axis=0)
    return {"centres": centres, "spreads": np.full(len(centres), spreads, float), "W": w, "b": b}


@dataclass(frozen=True, kw_only=True)
class Design(Option, ABC):
    @abstractmethod
    def check(self, problem: Problem) -> list[Message]: ...

    @abstractmethod
    def settle(
        self, problem: Problem, spread: float | None, goal: float, rng: np.random.Generator
    ) -> tuple[Self, Smoothing]: ...

    def initial(self, problem: Problem, spread: float, rng: np.random.Generator) -> Weights:
        return unweighted(problem, np.empty((0, problem.inputs)), spread)

    @abstractmethod
    def learn(self, weights: Weights, problem: Problem, spread: float, rng: np.random.Generator) -> Steps: ...


@dataclass(frozen=True, kw_only=True)
class Exact(Design):
    """A unit on every row, and [W b]·[A; 1] = T solved as MATLAB does. With a ridge, (A + λI) Wᵀ = T."""

    key = "exact"
    title = msg("Exact")
    summary = msg("A unit on every row, so that the fit passes through them all. For a few rows without noise.")
    aliases = ("newrbe",)

    ridge: float | None = ridge_setting(0.0, msg("by leave-one-out error"))

    def check(self, problem: Problem) -> list[Message]:
        job = msg("An exact design on {n} rows", n=problem.rows)
        require_memory(4 * problem.rows**2, job, msg("Use the design grow or kmeans."))
        if problem.rows > _SLOW_EXACT_ROWS:
            return [msg("On so many rows the exact design may take minutes. Try grow.")]
        return []

    def settle(
        self, problem: Problem, spread: float | None, goal: float, rng: np.random.Generator
    ) -> tuple[Self, Smoothing]:
        rows = separate_rows(problem.train, _EXACT_SEARCH_ROWS)
        if self.ridge == 0:
            # No curve passes through two targets at the same inputs.
            rows = rows.take(alike(rows.x)[0])
        found = smoothing(rows, rows.x, spread, self.ridge, errors_of=output_layer.left_out_exact_errors)
        return replace(self, ridge=found.ridge), found

    def learn(self, weights: Weights, problem: Problem, spread: float, rng: np.random.Generator) -> Steps:
        x, t = problem.train.x, problem.train.t
        yield Step(float(t.var(axis=0).mean()))
        columns = np.empty((len(x) + 1 + problem.outputs, len(x)))
        for units in row_blocks(len(x), len(x), 2**20):
            columns[units] = bells(x[units], x, spread)
        np.einsum("ii->i", columns[: len(x)])[:] += self.ridge or 0
        columns[len(x)], columns[len(x) + 1 :] = not self.ridge, t.T
        solution = basic_solution(columns, len(x) + 1)
        weights.update(unweighted(problem, x.copy(), spread), W=solution[:-1].T.copy(), b=solution[-1])
        yield Step(squared_error(problem.train, weights))
        return SOLVED


@dataclass(frozen=True, kw_only=True)
class Kmeans(Design):
    """Moody and Darken: each epoch moves the centres by a pass of k-means, and solves the output layer again."""

    key = "kmeans"
    title = msg("k-means centres")
    summary = msg("Centres go where the rows cluster, and the output layer is solved by least squares.")

    units: int | None = units_setting(
        msg("Units##how many"), msg("How many centres. Automatic: from the size of the table.")
    )
    ridge: float | None = ridge_setting(None, msg("0 if you set the spread, else by leave-one-out error"))
    widths: str = setting(
        "equal",
        msg("Widths"),
        msg("By neighbours: in proportion to the distance to the two nearest centres, with the spread as the mean."),
        choices={"equal": msg("all equal"), "neighbours": msg("by neighbours")},
        advanced=True,
    )

    def check(self, problem: Problem) -> list[Message]:
        return check_clusters(self.units, problem)

    def settle(
        self, problem: Problem, spread: float | None, goal: float, rng: np.random.Generator
    ) -> tuple[Self, Smoothing]:
        rows = separate_rows(problem.train, max(SEARCH_ROWS, 2 * (self.units or 0)))
        units = self.units or fitting_units(rows, min(2 * math.sqrt(len(rows.x) * problem.inputs), _MOST_CLUSTERS))
        centres = k_means(rows.x, units, rng, MOST_PASSES)
        ridge = self.ridge if spread is None else self.ridge or 0.0
        found = smoothing(rows, centres, spread, ridge, self._widths(centres))
        return replace(self, units=units, ridge=found.ridge), found

    def _widths(self, centres: Array) -> Array:
        if self.widths == "equal" or not (gaps := neighbour_distances(centres, 2, centres)).any():
            return np.ones(len(centres))
        return np.maximum(gaps / gaps.mean(), 0.01)

    def initial(self, problem: Problem, spread: float, rng: np.random.Generator) -> Weights:
        assert self.units
        centres = spread_out_rows(placing_rows(problem, self.units).x, self.units, rng)
        return unweighted(problem, centres, spread * self._widths(centres))

    def learn(self, weights: Weights, problem: Problem, spread: float, rng: np.random.Generator) -> Steps:
        first = weights["centres"]
        rows = placing_rows(problem, len(first))
        yield Step(squared_error(rows, weights))
        for centres in chain([first], islice(lloyd_passes(rows.x, first), MOST_PASSES)):
            weights.update(fitted(rows, centres, spread * self._widths(centres), self.ridge or 0))
            yield Step(squared_error(rows, weights))
        if len(rows.x) < problem.rows:
            yield refit(weights, problem, self.ridge or 0)
        return Stop("solved", msg("the centres have settled"))


def placing_rows(problem: Problem, units: int) -> Samples:
    return problem.train.take(thinned(problem.rows, max(PLACING_ROWS, 3 * units)))


def refit(weights: Weights, problem: Problem, ridge: float) -> Step:
    """Solve the output layer on all rows, once the centres have been placed on a sample."""
    weights.update(fitted(problem.train, weights["centres"], weights["spreads"], ridge))
    return Step(squared_error(problem.train, weights))


def fitting_units(rows: Samples, wanted: float) -> int:
    """Up to a unit for every two rows, or for each row of a truth table."""
    places = len(alike(rows.x)[0])
    return places if len(rows.x) < FEWEST_TO_LEAVE_OUT else min(int(wanted), places, len(rows.x) // 2)


def check_clusters(units: int | None, problem: Problem) -> list[Message]:
    if units and units > problem.rows:
        raise SettingError(
            msg("{units} units are more than the {rows} training rows. Use fewer.", units=units, rows=problem.rows)
        )
    if units:
        require_memory(10 * units**2, msg("Solving for {n} units", n=units), msg("Use fewer units."))
    return []

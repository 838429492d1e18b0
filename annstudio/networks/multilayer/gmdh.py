"""Ivakhnenko's group method of data handling: a polynomial network that grows its own layers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, zip_longest

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.figures import Page
from annstudio.core.limits import require_memory
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Family, Network, Scene, Schedule, goal_setting
from annstudio.networks.multilayer.gmdh_polynomial import polynomial_page
from annstudio.networks.multilayer.gmdh_units import Signal, Unit, best_pairs, laid_out, layers_of, quadratic
from annstudio.networks.radial.repeats import separate_rows
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import ALONE, Affine, Product, Stage

_FEWEST_TO_HOLD_OUT = 12
_MOST_ROWS = 60_000
_EXACT = 1e-16
"""An error under this share of the target's variance leaves only rounding to learn."""


@dataclass(frozen=True, kw_only=True)
class Gmdh(Network):
    """Fit y = a + b·u + c·v + d·uv + e·u² + f·v² to every pair of inputs on two thirds of the rows.

    The units that do best on the other third are the next layer's inputs, for as long as that error falls.
    """

    key = "gmdh"
    title = msg("GMDH")
    summary = msg("Builds a polynomial layer by layer from pairs of inputs, and shows you the formula.")
    family = Family.MULTILAYER
    rank = 1
    gauges = {"held": msg("Error on the held-out rows")}  # noqa: RUF012

    keep: int = setting(
        8, msg("Units passed on"), msg("How many of each layer's best units feed the next."), low=1, high=200
    )
    epochs: int = setting(
        6, msg("Most layers"), msg("Each epoch adds a layer, which can double the degree."), low=1, high=30
    )
    goal: float = goal_setting()
    reuse: bool = setting(
        True,
        msg("Offer the inputs again"),
        msg("Later layers may pair a unit with an input, and not only with another unit as in the first GMDH."),
        advanced=True,
    )
    gain: float = setting(
        0.02,
        msg("Least gain"),
        msg("A layer is added only if it lowers the held-out error by more than this share."),
        low=0,
        high=1,
        advanced=True,
    )

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal or -np.inf)

    def can_continue(self) -> bool:
        return False

    def check(self, problem: Problem) -> list[Message]:
        signals = problem.inputs + self.keep
        numbers = 50 * signals**2 + (2 + problem.outputs) * signals * min(problem.rows, _MOST_ROWS)
        job = msg("Trying every pair of {n} inputs", n=problem.inputs)
        require_memory(numbers, job, msg("Use fewer inputs, or a BP network."))
        return []

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        return laid_out([Unit(0, 0, np.append(mean, np.zeros(5)), 1) for mean in problem.train.t.mean(axis=0)])

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        rows = separate_rows(problem.train, _MOST_ROWS)
        rows = rows.take(rng.permutation(len(rows.x)))
        x, t, fitting = rows.x, rows.t, len(rows.x)
        if held := problem.validation:
            held = held.take(thinned(len(held.x), _MOST_ROWS))
            x, t = np.vstack([x, held.x]), np.vstack([t, held.t])
        elif fitting >= _FEWEST_TO_HOLD_OUT:
            fitting -= fitting // 3
        error = self.measure(problem.train, problem.heads)
        yield Step(error(weights), None, {"held": float(t[fitting % len(t) :].var(axis=0).mean())})
        best: list[tuple[Unit, float]] = []
        # Each output has its own network, which may stop growing before the others.
        for layer in zip_longest(*(self._layers(x, column, fitting) for column in t.T)):
            best = [new or best[at] for at, new in enumerate(layer)]
            units, errors = zip(*best, strict=True)
            weights.update(laid_out(units))
            yield Step(error(weights), None, {"held": float(np.mean(errors))})
        return Stop("converged", msg("another layer would not help on the held-out rows"))

    def _layers(self, x: Array, t: Array, fitting: int) -> Iterator[tuple[Unit, float]]:
        """Each layer's best unit, and its error on the rows after the first `fitting`."""
        inputs: list[Signal] = list(range(x.shape[1]))
        signals, values, fresh, least = inputs, x, len(inputs), np.inf
        for depth in count(1):
            pairs = best_pairs(values, t, fitting, fresh, self.keep)
            units = [Unit(signals[u], signals[v], terms, depth) for u, v, terms in pairs]
            outputs = np.column_stack([quadratic(terms, values[:, u], values[:, v]) for u, v, terms in pairs])
            error = float(np.mean(np.square(outputs[:, 0] - t)[fitting % len(t) :]))
            if depth > 1 and not error < (1 - self.gain) * least:
                return
            yield units[0], (least := error)
            if not error > _EXACT * t.var():
                return
            signals, values, fresh = [*units], outputs, len(units)
            if self.reuse:
                signals, values = signals + inputs, np.hstack([outputs, x])

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        stages: list[Stage] = []
        for pairs, terms in layers_of(weights):
            u, v = pairs.T
            alone = np.full(len(u), ALONE)
            left, right = np.column_stack([u, v, u, u, v]).ravel(), np.column_stack([alone, alone, v, u, v]).ravel()
            w = np.kron(np.eye(len(u)), np.ones(5)) * terms[:, 1:].ravel()
            used = w.any(axis=0)
            stages += [Product(left[used], right[used]), Affine(w[:, used], terms[:, 0])]
        return stages

    def live_pages(self, scene: Scene) -> list[Page]:
        return [polynomial_page(scene)]

    def result_pages(self, scene: Scene) -> list[Page]:
        return [polynomial_page(scene)]

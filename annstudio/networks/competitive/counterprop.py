"""Hecht-Nielsen's counter-propagation, forward only: a table of answers that is looked up by the nearest prototype.

The winner learns Δw = α(p − w), and its outstar learns Δv = β(t − v). The answer is the winner's v.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.figures import Page, Picture
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Family, Network, Planning, Scene, Schedule, epochs_setting, goal_setting
from annstudio.networks.competitive import kohonen
from annstudio.networks.competitive.sizing import tried_units
from annstudio.networks.pictures.prototypes import answering_prototypes, prototypes_page
from annstudio.networks.single_layer.row_order import one_pass, order_setting
from annstudio.numerics.blocks import row_major
from annstudio.numerics.compiled import compiled, fetch_ahead
from annstudio.numerics.distances import nearest
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Affine, Distance, Stage


@compiled
def outstar_pass(v: Array, t: Array, order: Indices, winners: Indices, wins: Array) -> None:
    """Δv = β(t − v), with β = 1 / (the winner's wins so far), which makes v the mean of its rows' targets."""
    for at, row in enumerate(order):
        fetch_ahead(t, order, at)
        winner = winners[at]
        wins[winner] += 1
        for i in range(v.shape[1]):
            v[winner, i] += (t[row, i] - v[winner, i]) / wins[winner]


@dataclass(frozen=True, kw_only=True)
class Counterprop(Network):
    key = "counterprop"
    title = msg("Counter-propagation")
    summary = msg("Divides the inputs among competing units, and gives one answer for all the rows of a unit.")
    aliases = ("cpn",)
    family = Family.COMPETITIVE
    rank = 4

    units: int | None = setting(
        None,
        msg("Units##how many"),
        msg("Each gives one answer, so more of them make finer steps. Automatic: chosen by trials."),
        low=1,
        high=10_000,
    )
    epochs: int | None = epochs_setting(None)
    goal: float = goal_setting()
    rate: float | None = kohonen.rate_setting("")
    cooling: float = kohonen.cooling_setting()
    order: str | None = order_setting()

    def check(self, problem: Problem) -> list[Message]:
        kohonen.require_measurable(problem, self.units or 512)
        kohonen.require_a_row_each(problem, self.units or 1)
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        if not (units := self.units or kohonen.given_units(planning)):
            fewest = max(4, *(head.classes for head in problem.heads))
            units = tried_units(problem, planning, fewest, lambda count: replace(self, units=count, epochs=5, goal=0.0))
        return replace(
            self,
            units=units,
            epochs=kohonen.suitable_epochs(problem.rows, 30) if self.epochs is None else self.epochs,
            rate=self.rate or kohonen.suitable_rate(problem.rows, units, 0.05 if planning.start else 0.5),
        )

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal or -np.inf)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        assert self.units
        w = np.ascontiguousarray(kohonen.seed_rows(problem.train.x, self.units, rng))
        return {"W": w, "V": np.tile(problem.train.t.mean(axis=0), (self.units, 1))}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.rate and self.epochs is not None
        w, v, measure = weights["W"], weights["V"], self.measure(problem.train, problem.heads)
        x, t = row_major(problem.train.x), row_major(problem.train.t)
        yield Step(measure(weights))
        # The prototypes rest in the last epoch, so that the outstars learn from the rows that are finally theirs.
        for rate in [*kohonen.cooled(self.rate, self.cooling, max(self.epochs - 1, 0)), 0.0]:
            wins = np.zeros(len(w))
            for rows in one_pass(len(x), w.size, self.order, rng):
                outstar_pass(v, t, rows, kohonen.kohonen_pass(w, x, rows, rate, wins, 0.0), wins)
            yield Step(measure(weights))
        return kohonen.PLANNED

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        v = weights["V"]
        return [Distance(weights["W"]), Activate("compet"), Affine(v.T, np.zeros(v.shape[1]))]

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        return lambda weights: float(np.square(weights["V"][nearest(samples.x, weights["W"])[0]] - samples.t).mean())

    def gives_probabilities(self) -> bool:
        return True

    def portrait(self, scene: Scene) -> Picture:
        return answering_prototypes(scene, scene.weights["W"], scene.weights["V"])

    def result_pages(self, scene: Scene) -> list[Page]:
        return [prototypes_page(scene, scene.weights["W"], scene.weights["V"])]

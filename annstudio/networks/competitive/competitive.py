"""The competitive layer: the unit nearest to a row wins it, and moves towards it by Δw = α(p − w)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, counted, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Planning, Schedule, epochs_setting, goal_setting
from annstudio.networks.competitive import kohonen
from annstudio.networks.competitive.clusterer import Clusterer
from annstudio.networks.single_layer.row_order import one_pass, order_setting
from annstudio.numerics.blocks import row_major
from annstudio.numerics.clustering import likely_count
from annstudio.numerics.distances import nearest
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Distance, Stage

_CONSCIENCE = 0.25
"""The bias of a unit with a fair share of the wins, in typical distances from a row to its winner."""


@dataclass(frozen=True, kw_only=True)
class Competitive(Clusterer):
    key = "competitive"
    title = msg("Competitive layer")
    summary = msg("Sorts rows into clusters: the nearest unit wins each row and moves towards it.")
    aliases = ("newc", "competlayer")

    units: int | None = setting(
        None,
        msg("Units##how many"),
        msg("One for each cluster. Automatic: the number from 2 to 10 that separates the rows best."),
        low=1,
        high=1000,
        matlab="numClasses",
    )
    conscience: bool = setting(
        True,
        msg("Conscience"),
        msg("Favours units that seldom win, so that none stays idle. It fades out halfway through training."),
        matlab="learncon",
    )
    start: str = setting(
        "rows",
        msg("Start from"),
        msg("From the middle, as in MATLAB, some units may never win unless the conscience is on."),
        choices={"rows": msg("rows far apart"), "middle": msg("the middle")},
        matlab="midpoint",
    )
    epochs: int | None = epochs_setting(None)
    restarts: int | None = kohonen.restarts_setting()
    goal: float = goal_setting()
    rate: float | None = kohonen.rate_setting("kohonenLR")
    cooling: float = kohonen.cooling_setting()
    order: str | None = order_setting()

    def check(self, problem: Problem) -> list[Message]:
        kohonen.require_measurable(problem, self.units or 1)
        cautions = super().check(problem)
        kohonen.require_a_row_each(problem, self.units or 1)
        return cautions

    def plan(self, problem: Problem, planning: Planning) -> Self:
        units = self.units or kohonen.given_units(planning) or likely_count(problem.train.x)
        return replace(
            self,
            units=units,
            epochs=kohonen.suitable_epochs(problem.rows, 30) if self.epochs is None else self.epochs,
            restarts=self.restarts or (1 if planning.start else int(np.clip(100 / np.sqrt(problem.rows), 4, 20))),
            rate=self.rate or kohonen.suitable_rate(problem.rows, units, 0.05 if planning.start else 0.5),
        )

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal, starts=self.restarts or 1)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        assert self.units
        x = problem.train.x
        w = kohonen.mid_range(x, self.units) if self.start == "middle" else kohonen.seed_rows(x, self.units, rng)
        return {"W": np.ascontiguousarray(w)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.rate and self.epochs is not None
        w, x = weights["W"], row_major(problem.train.x)
        shares, measure = np.full(len(w), 1 / len(w)), self.measure(problem.train, ())
        yield Step(error := measure(weights))
        for epoch, rate in enumerate(kohonen.cooled(self.rate, self.cooling, self.epochs)):
            # A lasting conscience would force the clusters to one size.
            conscience = self.conscience * _CONSCIENCE * np.sqrt(error) * max(0, 1 - 2 * epoch / self.epochs)
            for rows in one_pass(len(x), w.size, self.order, rng):
                kohonen.kohonen_pass(w, x, rows, rate, shares, conscience)
            yield Step(error := measure(weights))
        return kohonen.PLANNED

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        return [Distance(weights["W"]), Activate("compet")]

    def centres(self, weights: Weights) -> Array:
        return weights["W"]

    def error_name(self, problem: Problem) -> Message:
        return msg("Squared distance to the winner")

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        return lambda weights: float(nearest(samples.x, weights["W"])[1].mean())

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        idle = len(weights["W"]) - len(np.unique(nearest(problem.train.x, weights["W"])[0]))
        advice = msg("Use fewer units.") if self.conscience else msg("Turn the conscience on, or use fewer units.")
        remark = counted(idle, "{n} unit wins no row. {advice}", "{n} units win no row. {advice}", advice=advice)
        return [remark] if idle else []

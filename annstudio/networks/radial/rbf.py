"""The radial basis function network: a layer of bells, and a linear layer that adds them up."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Weights
from annstudio.core.errors import SettingError
from annstudio.core.figures import Page, Picture
from annstudio.core.settings import setting
from annstudio.core.steps import Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Planning, Scene, Schedule, epochs_setting, goal_setting
from annstudio.networks.radial import pictures
from annstudio.networks.radial.designs import PLACING_ROWS, Exact, Kmeans
from annstudio.networks.radial.gradient import Gradient
from annstudio.networks.radial.growing import Grow
from annstudio.networks.radial.spread import HALF_HEIGHT, Radial, spread_setting
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Affine, Distance, Stage
from annstudio.numerics.trainers import GAUGES

_HUGE_WEIGHT = 1e8
_NOISY = 0.1
"""The share of the variance that an exact design leaves unexplained when each row is left out."""


@dataclass(frozen=True, kw_only=True)
class Rbf(Radial):
    """y = Σ wⱼ exp(−(0.8326 ‖p − cⱼ‖ / spread)²) + b"""

    key = "rbf"
    title = msg("RBF network")
    summary = msg("Adds up bell-shaped bumps to fit a smooth relation. Designed quickly, with no local minima.")
    aliases = ("newrb", "newrbe")
    gauges = GAUGES

    design: Grow | Exact | Kmeans | Gradient = setting(Grow(), msg("Design"), msg("How the units are placed."))
    spread: float | None = spread_setting()
    goal: float = goal_setting()
    epochs: int | None = epochs_setting(None)

    def uses_validation(self, rows: int) -> bool:
        return isinstance(self.design, Gradient) and self.design.uses_validation()

    def can_continue(self) -> bool:
        return isinstance(self.design, Kmeans | Gradient)

    def check(self, problem: Problem) -> list[Message]:
        return self.design.check(problem)

    def plan(self, problem: Problem, planning: Planning) -> Self:
        design, spread, start = self.design, self.spread, planning.start or {}
        if isinstance(design, Kmeans | Gradient) and "spreads" in start:
            if not np.all(start["spreads"] > 0):
                raise SettingError(msg("The starting spreads must all be above zero."))
            before = planning.previous if isinstance(planning.previous, Rbf) else self
            if isinstance(design, Kmeans) and isinstance(before.design, Kmeans) and design.ridge is None:
                design = replace(design, ridge=before.design.ridge)
            design = replace(design, units=design.units or start["spreads"].size or None)
            spread = spread or before.spread or float(start["spreads"].mean())
        design, found = design.settle(problem, spread, self.goal, planning.rng)
        epochs = self.epochs
        if epochs is None and isinstance(design, Gradient):
            epochs = design.affordable_epochs(problem)
        tried = start.get("tried") if start else found.tried
        return replace(self, design=design, spread=found.spread, epochs=epochs, tried=tried)

    def schedule(self) -> Schedule:
        if isinstance(self.design, Gradient):
            return Schedule(self.epochs, self.goal, self.design.patience, tolerance=1e-4)
        return Schedule(self.epochs, self.goal or -np.inf)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        assert self.spread
        return self.design.initial(problem, self.spread, rng) | self.record()

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.spread
        return self.design.learn(weights, problem, self.spread, rng)

    def work(self, weights: Weights, problem: Problem) -> float:
        if isinstance(self.design, Kmeans | Gradient):
            return super().work(weights, problem)
        return 10 * min(problem.rows, PLACING_ROWS) ** 2

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        centres, bias = weights["centres"], weights["b"]
        if not len(centres):
            return [Affine(np.zeros((len(bias), centres.shape[1])), bias)]
        return [Distance(centres, HALF_HEIGHT / weights["spreads"]), Activate("exp"), Affine(weights["W"], bias)]

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        if (largest := float(abs(weights["W"]).max(initial=0))) > _HUGE_WEIGHT * abs(problem.train.t).max():
            return [
                msg(
                    "Weights as large as {size} cancel each other, so rounding shows in the answers. "
                    "Use a narrower spread, or some regularisation.",
                    size=f"{largest:.0e}",
                )
            ]
        noisy = "tried" in weights and weights["tried"][1].min() > _NOISY * problem.train.t.var(axis=0).mean()
        if noisy and self.design == Exact(ridge=0):
            return [msg("An exact fit follows the noise in these rows too. Set Regularisation to automatic.")]
        return []

    def portrait(self, scene: Scene) -> Picture:
        return pictures.centres_picture(scene)

    def live_pages(self, scene: Scene) -> list[Page]:
        return pictures.pages(scene)

    def result_pages(self, scene: Scene) -> list[Page]:
        return [*pictures.pages(scene), *pictures.hidden_pages(scene), *pictures.maps_pages(scene)]

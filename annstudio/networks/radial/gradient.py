"""The RBF design in which every number is learnt by one of the shared trainers."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Weights
from annstudio.core.limits import require_memory
from annstudio.core.settings import Option, setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import relayed
from annstudio.networks.radial.designs import (
    MOST_PASSES,
    SEARCH_ROWS,
    Design,
    Smoothing,
    check_clusters,
    fitting_units,
    placing_rows,
    smoothing,
    units_setting,
)
from annstudio.networks.radial.objectives import BellObjective
from annstudio.networks.radial.output_layer import fitted
from annstudio.networks.radial.repeats import separate_rows
from annstudio.numerics.distances import k_means
from annstudio.numerics.trainers import Adam, AnyTrainer, Lbfgs, Lm

_ROWS_SEEN = 10_000_000
_MANY_ROWS = 20_000
_LM_WORK = 5e8
_STARTING_RIDGE = 0.01
"""Gradient training starts from small output weights: large ones that cancel leave it no room to move."""


@dataclass(frozen=True, kw_only=True)
class Auto(Option):
    key = "auto"
    title = msg("automatic")
    summary = msg("Levenberg-Marquardt where the network and the table are small, Adam on many rows, else L-BFGS.")


@dataclass(frozen=True, kw_only=True)
class Gradient(Design):
    """From a k-means design, a trainer moves the centres, each unit's own spread and the output weights together."""

    key = "gradient"
    title = msg("Gradient-trained")
    summary = msg("A trainer adjusts centres, spreads and weights together. Slower, but needs the fewest units.")

    units: int | None = units_setting(
        msg("Units##how many"), msg("How many centres. Automatic: from the size of the table.")
    )
    trainer: Auto | AnyTrainer = setting(
        Auto(), msg("Trainer"), msg("The rule that changes the weights."), matlab="trainFcn"
    )
    patience: int = setting(
        40,
        msg("Validation patience"),
        msg("Stop after this many epochs with no new best validation error; 0 never does."),
        low=0,
        matlab="max_fail",
        advanced=True,
    )

    def uses_validation(self) -> bool:
        return self.patience > 0 and (isinstance(self.trainer, Auto) or self.trainer.patience > 0)

    def affordable_epochs(self, problem: Problem) -> int:
        return int(np.clip(_ROWS_SEEN // problem.rows, 50, 200 if isinstance(self.trainer, Lm) else 1000))

    def check(self, problem: Problem) -> list[Message]:
        count = (self.units or 1) * (problem.inputs + problem.outputs + 1)
        job = msg("Training {n} weights by {trainer}", n=count, trainer=self.trainer.key)
        matrices = 0 if isinstance(self.trainer, Auto) else self.trainer.matrices
        require_memory(30 * count + matrices * count**2, job, msg("Use fewer units, or lbfgs."))
        return check_clusters(self.units, problem)

    def settle(
        self, problem: Problem, spread: float | None, goal: float, rng: np.random.Generator
    ) -> tuple[Self, Smoothing]:
        rows = separate_rows(problem.train, max(SEARCH_ROWS, 2 * (self.units or 0)))
        units = self.units or fitting_units(rows, max(min(math.sqrt(len(rows.x)) + 2, 30), 2 * problem.outputs))
        centres = k_means(rows.x, units, rng, MOST_PASSES)
        count, trainer = units * (problem.inputs + problem.outputs + 1), self.trainer
        if isinstance(trainer, Auto):
            trainer = Lm() if (problem.train.t.size + count) * count**2 <= _LM_WORK else Lbfgs()
            if isinstance(trainer, Lbfgs) and problem.rows > _MANY_ROWS:
                trainer = Adam(rate=0.02, batch=128, fade=0.95)
        return replace(self, units=units, trainer=trainer), smoothing(rows, centres, spread, _STARTING_RIDGE)

    def initial(self, problem: Problem, spread: float, rng: np.random.Generator) -> Weights:
        assert self.units
        rows = placing_rows(problem, self.units)
        centres = k_means(rows.x, self.units, rng, MOST_PASSES)
        return fitted(rows, centres, np.full(self.units, spread), _STARTING_RIDGE)

    def learn(self, weights: Weights, problem: Problem, spread: float, rng: np.random.Generator) -> Steps:
        assert not isinstance(self.trainer, Auto), "settle() picks the trainer"
        objective = BellObjective(problem.train, len(weights["centres"]))
        flat = objective.packed(weights)

        def unpacked(step: Step) -> Step:
            weights.update(objective.unpacked(flat))
            # A spread can run off to nothing or to infinity while the error stays finite.
            sound = np.all((weights["spreads"] > 0) & (weights["spreads"] < np.inf))
            return step if sound else Step(np.inf)

        return relayed(self.trainer.minimise(flat, objective, rng), unpacked)

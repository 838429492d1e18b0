"""Specht's two networks, which store the training rows and answer with a weighted mean of their targets."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.figures import Page, Picture
from annstudio.core.limits import require_memory
from annstudio.core.progress import checkpoint
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Planning, Scene, Schedule, Task, epochs_setting, goal_setting
from annstudio.networks.radial import pictures
from annstudio.networks.radial.objectives import LeaveOneOut
from annstudio.networks.radial.repeats import FEWEST_TO_LEAVE_OUT, Distinct, distinct_rows
from annstudio.networks.radial.spread import HALF_HEIGHT, Radial, gap_and_width, search, spread_setting
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Affine, Distance, Stage
from annstudio.numerics.trainers import Lm

_ROWS_PER_SPREAD = 20
_MOST_SPREADS = 40
_RARE = 0.01
"""When rows must be sampled, a class smaller than this share is drawn as often as one of this size."""


@dataclass(frozen=True, kw_only=True)
class Averaging(Radial):
    """y = Σ aᵢ tᵢ / Σ aᵢ over the stored rows, with aᵢ = exp(−(0.8326 ‖p − pᵢ‖ / spread)²)."""

    memorises = True

    spread: float | None = spread_setting()
    per_input: bool | None = setting(
        None,
        msg("Spread per input"),
        msg(
            "Learns a spread for each input, so that inputs that do not matter fade. "
            "Automatic: if the spread is automatic and there are enough rows."
        ),
    )
    stored: int = setting(
        10_000,
        msg("Most rows stored"),
        msg("From a longer table, a sample is stored. Every answer takes time in proportion to this."),
        low=2,
        advanced=True,
    )
    epochs: int = epochs_setting(20)
    goal: float = goal_setting()

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal or -np.inf) if self.per_input else Schedule()

    def can_continue(self) -> bool:
        return False

    def check(self, problem: Problem) -> list[Message]:
        rows = min(problem.rows, self.stored)
        numbers = rows * (400 + 8 * problem.inputs + 2 * problem.outputs) + bool(self.per_input) * 4 * problem.inputs**2
        job = msg("Storing {rows} rows of {inputs} inputs", rows=rows, inputs=problem.inputs)
        require_memory(numbers, job, msg("Store fewer rows, or use fewer inputs."))
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        if self.spread is not None:
            return replace(self, per_input=bool(self.per_input), tried=None)
        stored = self._stored_rows(problem)
        gap, width = gap_and_width(stored.x)
        if stored.witnesses.sum() < FEWEST_TO_LEAVE_OUT:
            return replace(self, spread=float(f"{gap / 5:.3g}"), per_input=bool(self.per_input), tried=None)
        common = np.zeros(problem.inputs)
        # Where classes lie well apart, ever narrower spreads would only make the probabilities more extreme.
        enough = 0.02 / len(stored.x) if all(head.classes for head in problem.heads) else -1
        spread, tried = search(lambda spread: LeaveOneOut(stored, spread).error(common), gap / 8, 2 * width, enough)
        pays = 1 < problem.inputs <= min(_MOST_SPREADS, len(stored.x) / _ROWS_PER_SPREAD)
        return replace(self, spread=spread, per_input=pays if self.per_input is None else self.per_input, tried=tried)

    def _stored_rows(self, problem: Problem) -> Distinct:
        train = problem.train
        rows, counts, witnesses = distinct_rows(train)
        if len(rows) <= self.stored:
            return Distinct(train.x[rows], train.t[rows], counts, witnesses)
        claim = counts.astype(float)
        for head in problem.heads:
            checkpoint()
            if head.classes:
                classes = head.winners(train.t)[rows]
                claim *= np.maximum(1, _RARE * problem.rows / np.bincount(classes, counts)[classes])
        # Priority sampling: a row that is kept stands for 1 / its chance of being kept, so class sizes stay right.
        tickets = np.random.default_rng(0).random(len(claim)) / claim
        cut = np.partition(tickets, self.stored)[self.stored]
        kept = tickets < cut
        chances = np.minimum(1, claim[kept] * cut)
        return Distinct(train.x[rows[kept]], train.t[rows[kept]], counts[kept] / chances, witnesses[kept])

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        stored = self._stored_rows(problem)
        return {
            "centres": stored.x,
            "targets": stored.t,
            "counts": stored.counts.astype(float),
            "witnesses": stored.witnesses.astype(float),
            "spreads": np.full(problem.inputs, self.spread, float),
            **self.record(),
        }

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.spread
        stored = Distinct(weights["centres"], weights["targets"], weights["counts"], weights["witnesses"].astype(int))
        error = LeaveOneOut(stored, self.spread).error(np.zeros(problem.inputs)) if len(stored.x) > 1 else 0.0
        yield Step(error, error)
        if self.per_input and error:
            return (yield from self._learn_spreads(weights, stored, error, rng))
        yield Step(error, error)
        return Stop("solved", msg("the rows are stored, and nothing else needs learning"))

    def _learn_spreads(self, weights: Weights, stored: Distinct, error: float, rng: np.random.Generator) -> Steps:
        assert self.spread
        common, logs, before = self.spread, np.zeros(stored.x.shape[1]), np.inf
        # Where only the nearest row counts, the error has no slope to follow, so learning starts at the plateau's end.
        widest = gap_and_width(stored.x)[1] / 2
        while 2 * common < widest and LeaveOneOut(stored, 2 * common).error(logs) < 1.2 * error:
            common *= 2
        objective = LeaveOneOut(stored, common)
        # A mild pull towards the common spread, so that chance alone does not switch an input off.
        pull = stored.t.shape[1] / objective.terms
        objective.decay = np.full(len(logs), pull * error)
        for step in islice(
            Lm(mu=max(error * objective.terms / 100, 1e-20), min_gradient=0).minimise(logs, objective, rng), 1, None
        ):
            weights["spreads"] = common * np.exp(-logs)
            cost = step.error * float(np.exp(pull * logs @ logs))
            yield Step(step.error, cost)
            if not cost < 0.998 * before:
                break
            before, objective.decay = cost, np.full(len(logs), pull * step.error)
        return Stop("converged", msg("the leave-one-out error no longer falls"))

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        assert self.spread
        targets: Array = weights["targets"]
        near = Distance(
            weights["centres"], HALF_HEIGHT / self.spread, self.spread / weights["spreads"], np.log(weights["counts"])
        )
        return [near, Activate("softmax"), Affine(targets.T, np.zeros(targets.shape[1]))]

    def error_name(self, problem: Problem) -> Message:
        return msg("Leave-one-out error")

    def gives_probabilities(self) -> bool:
        return True

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        if len(weights["centres"]) == self.stored and weights["counts"].sum() != problem.rows:
            return [msg("It stores a sample of {n} of the training rows, to keep answers quick.", n=self.stored)]
        return [msg("Its training score always looks better than it is, since each row helps to answer itself.")]

    def portrait(self, scene: Scene) -> Picture:
        return pictures.centres_picture(scene)

    def live_pages(self, scene: Scene) -> list[Page]:
        return pictures.pages(scene)

    def result_pages(self, scene: Scene) -> list[Page]:
        return [*pictures.pages(scene), *pictures.maps_pages(scene)]


@dataclass(frozen=True, kw_only=True)
class Grnn(Averaging):
    key = "grnn"
    title = msg("GRNN")
    summary = msg("General regression: answers with the mean target of nearby training rows. Good on few rows.")
    aliases = ("newgrnn",)
    rank = 1


@dataclass(frozen=True, kw_only=True)
class Pnn(Averaging):
    """The targets are 1 for a row's own class, so the weighted mean is each class's share of Σ aᵢ: its probability."""

    key = "pnn"
    title = msg("PNN")
    summary = msg("Probabilistic: nearby training rows vote for their class, which gives each class a probability.")
    aliases = ("newpnn",)
    rank = 2
    task = Task.CLASSIFY

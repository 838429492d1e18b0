"""The two jobs of a search, which run in workers: a trial on one fold, and a fit on all the training rows."""

import time
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.analysis.workers import Failure
from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.progress import Cancelled, watched_by
from annstudio.core.text import msg
from annstudio.data.dataset import Dataset, Problem, Samples
from annstudio.data.partition import grouping_column
from annstudio.data.setup import Setup
from annstudio.data.split import fingerprints
from annstudio.networks.multilayer.bp_trials import folds_of
from annstudio.networks.multilayer.committee_members import Member
from annstudio.numerics.trainers import Adam
from annstudio.training.run import DIVERGED, Outcome, Run

TOO_SLOW = Failure(msg("Too slow for the time allowed."))
_DIVERGED = Failure(msg("Its error grew without bound."))
_CURVE_POINTS = 100
_ROWS_MEASURED = 1000


@dataclass(frozen=True, eq=False)
class Folds:
    """The training rows, or a sample of them, dealt into folds."""

    problem: Problem
    fold_of: Indices

    @classmethod
    def of(cls, dataset: Dataset, setup: Setup, most_rows: int) -> Self:
        """They are dealt as the test rows were: at random, in order, or by groups."""
        train = dataset.parts["train"]
        train = train.take(thinned(len(train.rows), most_rows))
        problem = Problem(Samples(train.x, train.t), None, dataset.targets.heads)
        count, rng = 10 if problem.rows < 100 else 5, np.random.default_rng(setup.seed)
        if column := grouping_column(train.table, setup):
            groups, member = np.unique(fingerprints(train.table, [column], train.rows), return_inverse=True)
            if len(groups) > 1:
                return cls(problem, rng.permutation(len(groups))[member] % count)
        if setup.split == "order":
            return cls(problem, np.arange(problem.rows) * count // problem.rows)
        return cls(problem, folds_of(problem, count, rng))

    @property
    def count(self) -> int:
        return int(self.fold_of.max()) + 1

    def split(self, fold: int) -> Problem:
        """With the rows of this fold as the validation rows."""
        held, rows = self.fold_of == fold, self.problem.train
        return Problem(rows.take(~held), rows.take(held), self.problem.heads)

    def misses(self, outputs: Array, t: Array) -> Array:
        """Scaled so that a row's sum of squares averages 1 for always guessing the mean, and targets count alike."""
        heads, variances = self.problem.heads, self.problem.train.t.var(axis=0)
        misses = outputs - t
        for head in heads:
            misses[:, head.units] /= np.sqrt(len(heads) * (variances[head.units].sum() or 1))
        return misses

    def guessed(self, fold: int) -> Array:
        """The misses of the mean of the other folds."""
        held, t = self.fold_of == fold, self.problem.train.t
        return self.misses(t[~held].mean(axis=0), t[held])


@dataclass(frozen=True, eq=False)
class Trial:
    misses: Array
    training_error: float
    """In the terms of the misses."""
    size: int
    """How many weights it has."""
    seconds: float
    curve: Array


def try_out(member: Member, folds: Folds, fold: int, seed: int, seconds: float) -> Trial | Failure:
    # Compiling Adam's step takes seconds the first time, which must not count against the first network that needs it.
    if isinstance(trainer := getattr(member.learner, "trainer", None), Adam):
        trainer.rule(np.zeros(1, np.float32))(np.zeros(1, np.float32), 1.0)
    began = time.perf_counter()
    problem = member.view(folds.split(fold))
    assert problem.validation
    outcome = _train(member, replace(problem, validation=None), seed + fold, seconds)
    if isinstance(outcome, Failure):
        return outcome
    with np.errstate(over="ignore", invalid="ignore"):
        misses, own = (
            folds.misses(outcome.network.respond(outcome.weights, problem.heads, rows.x), rows.t)
            for rows in (problem.validation, problem.train.take(thinned(problem.rows, _ROWS_MEASURED)))
        )
        if not np.isfinite(np.square(misses).sum() ** 2):
            return _DIVERGED
    history = outcome.history
    curve = np.column_stack([history["epoch"], history["train"]])[:: 1 + history.rows // _CURVE_POINTS]
    size = sum(array.size for array in outcome.weights.values())
    return Trial(misses, float(np.square(own).sum(axis=1).mean()), size, time.perf_counter() - began, curve)


def fit(member: Member, problem: Problem, seed: int, seconds: float) -> Outcome | Failure:
    """Exactly as a committee, or a run of its own, would train this member."""
    return _train(member, member.view(problem), seed + member.seed, seconds)


def _train(member: Member, problem: Problem, seed: int, seconds: float) -> Outcome | Failure:
    # Training that the clock cut short could not be repeated, so it is thrown away.
    deadline = time.monotonic() + seconds

    def give_up_when_late(*_: object) -> None:
        if time.monotonic() > deadline:
            raise Cancelled

    try:
        with watched_by(give_up_when_late):
            member.learner.check(problem)
            outcome = Run(member.learner, problem, seed).train()
    except Cancelled:
        return TOO_SLOW
    return _DIVERGED if outcome.stop == DIVERGED else outcome

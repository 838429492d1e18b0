"""Run's rules, on a network that only reads its errors from a script."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np
import pytest

from annstudio.core.progress import Cancelled, watched_by
from annstudio.core.steps import Step, Stop
from annstudio.core.text import msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Network, Schedule
from annstudio.numerics.heads import Head
from annstudio.training import run as run_module
from annstudio.training.run import Run

ROWS = Samples(np.zeros((2, 1)), np.zeros((2, 1)))


@dataclass(frozen=True, kw_only=True)
class Scripted(Network):
    """Its weights record the start and the epoch that they come from."""

    scripts: list
    validation: list
    rules: Schedule
    begun: count

    def schedule(self):
        return self.rules

    def initial(self, problem, rng):
        return {"at": np.array([next(self.begun), 0])}

    def learn(self, weights, problem, rng):
        for epoch, error in enumerate(self.scripts[weights["at"][0]]):
            weights["at"][1] = epoch
            yield Step(error, error)
        return Stop("ended", msg("the script ended"))

    def measure(self, samples, heads):
        return lambda weights: self.validation[weights["at"][1]]


def scripted(*scripts, validation=None, **rules):
    rules = Schedule(starts=len(scripts), **rules)
    network = Scripted(scripts=scripts, validation=validation, rules=rules, begun=count())
    return Run(network, Problem(ROWS, ROWS if validation else None, (Head(0),)), 0)


FALLING = [9, 8, 7, 6, 5, 4, 3, 2]


@pytest.mark.parametrize(
    ("errors", "rules", "stop", "epochs", "kept"),
    [
        (FALLING, {"goal": 6}, "goal", 3, 3),
        (FALLING, {"goal": 9}, "goal", 0, 0),
        (FALLING, {"epochs": 2}, "epochs", 2, 2),
        (FALLING, {"epochs": 0}, "epochs", 0, 0),
        (FALLING, {}, "ended", 7, 7),
        ([9, 2, 5, 4], {"epochs": 3}, "epochs", 3, 1),
        ([9] + [5] * 40, {"tolerance": 1e-3}, "converged", 21, 21),
        ([9, 5, 1e9], {}, "diverged", 1, 1),
        ([9, 5, 7, math.nan], {}, "diverged", 2, 1),
        (FALLING, {"patience": 2, "validation": [5, 3, 4, 4, 1, 1, 1, 1]}, "validation", 3, 1),
        (FALLING, {"patience": 2, "validation": [5, 6, 4, 6, 3, 6, 6, 1]}, "validation", 6, 4),
        (FALLING, {"patience": 2, "validation": [5, 3, 3, 3, 3, 3, 3, 3]}, "ended", 7, 1),
        (FALLING, {"patience": 0, "validation": [1, 2, 3, 4, 5, 6, 7, 8]}, "ended", 7, 7),
        # While momentum swings the training error up, validation failures do not count.
        ([9, 5, 7, 8, 6, 4], {"patience": 2, "validation": [9, 5, 7, 8, 6, 4]}, "ended", 5, 5),
    ],
)
def test_when_it_stops_and_what_it_keeps(errors, rules, stop, epochs, kept):
    outcome = scripted(errors, **rules).train()
    assert (outcome.stop.code, outcome.epochs, outcome.kept_epoch) == (stop, epochs, kept)
    assert outcome.weights["at"][1] == kept
    assert outcome.history["train"].tolist() == errors[: epochs + 1]


def test_the_best_start_wins_even_after_another_diverged():
    outcome = scripted([9, math.inf], [9, 4, 1], [9, 3, 2, 2], epochs=3).train()
    assert (outcome.start, outcome.epochs, outcome.stop.code) == (2, 2, "ended")
    assert outcome.weights["at"].tolist() == [1, 2]
    assert outcome.history["start"].tolist() == [1, 2, 2, 2, 3, 3, 3, 3]


def test_reaching_the_goal_ends_the_restarts():
    assert scripted([9, 5], [9, 1], [9, 0], goal=1).train().history["start"].max() == 2


def test_the_time_limit_leaves_out_time_spent_in_being_watched(monkeypatch):
    clock = [0.0]

    def errors():
        for error in FALLING:
            clock[0] += 1
            yield error

    monkeypatch.setattr(run_module.time, "perf_counter", lambda: clock[0])
    outcome = scripted(errors(), seconds=4).train(lambda _: clock.__setitem__(0, clock[0] + 100))
    assert (outcome.stop.code, outcome.epochs, outcome.seconds) == ("time", 3, 4)


def test_a_cancelled_run_keeps_the_best_so_far():
    run, calls = scripted([9, 2, 5, 4, 1]), count()

    def cancel(*_):
        if next(calls) == 2:
            raise Cancelled

    with watched_by(cancel), pytest.raises(Cancelled):
        run.train()
    outcome = run.outcome()
    assert (outcome.stop.code, outcome.epochs, outcome.weights["at"][1]) == ("stopped", 2, 1)

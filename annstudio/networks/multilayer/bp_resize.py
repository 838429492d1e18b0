"""Growing and pruning the hidden layer: a spell of training at each size, judged on the validation rows."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from annstudio.core.arrays import Array, Weights, copied, thinned
from annstudio.core.settings import Option, setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import msg
from annstudio.data.dataset import Problem
from annstudio.networks.multilayer.bp_inputs import ROWS_LOOKED_AT
from annstudio.networks.multilayer.bp_start import drawn
from annstudio.numerics.objective import share_memory
from annstudio.numerics.transfer import TRANSFERS

if TYPE_CHECKING:
    from annstudio.networks.multilayer.bp import Bp

NO_BETTER_SIZE = Stop("size", msg("other sizes no longer lower the validation error"))
LAST_SIZE = Stop("size", msg("it tried the last size allowed"))

_PRICE = 0.1
"""Sizes compare by error × units^this, so twice the units must lower the error by 7%."""
_EXACT = 1e-5
"""An error, as a share of the targets' variance, that more units need not try to beat."""
_RIDGE = 1e-4


@dataclass(frozen=True, kw_only=True)
class FixedSize(Option):
    key = "no"
    title = msg("no")
    summary = msg("The hidden layers keep their size.")


@dataclass(frozen=True, kw_only=True)
class Resizing(Option, ABC):
    usual_start: ClassVar[int]

    epochs: int | None = setting(
        None,
        msg("Epochs per size"),
        msg("How long each size is trained before the next is tried. Automatic: by the trainer."),
        low=1,
        high=10**8,
        advanced=True,
        telling=True,
    )
    tries: int = setting(
        5,
        msg("Sizes without gain"),
        msg("Stop after this many sizes in a row that are no better on the validation rows."),
        low=1,
        advanced=True,
    )

    def largest(self, start: int) -> int:
        return start

    @abstractmethod
    def resized(self, network: "Bp", weights: Weights, problem: Problem, rng: np.random.Generator) -> Weights | None:
        """The weights for the next size, if there is one."""

    def search(self, network: "Bp", weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        """A step's cost is its validation error with a price on its units, so the run keeps the best size."""
        least, failures = math.inf, 0
        while True:
            cost = yield from self._spell(network, weights, problem, rng)
            least, failures = (cost, 0) if cost < least else (least, failures + 1)
            if failures >= self.tries:
                return NO_BETTER_SIZE
            if (following := self.resized(network, weights, problem, rng)) is None:
                return LAST_SIZE
            weights.update(following)

    def _spell(
        self, network: "Bp", weights: Weights, problem: Problem, rng: np.random.Generator
    ) -> Generator[Step, None, float]:
        """Train at one size. Leaves the weights at their best, and gives their cost."""
        assert problem.validation and self.epochs
        units = weights["b1"].size
        sized = network.with_units(units)
        held_out = sized.measure(problem.validation, problem.heads)
        floor = _EXACT * float(problem.train.t.var(axis=0).mean())
        steps = network.rule.minimise(share_memory(weights), sized.objective(problem.train, problem.heads), rng)
        least, best, best_epoch = math.inf, copied(weights), 0
        for epoch, step in enumerate(islice(steps, self.epochs + 1)):
            cost = (held_out(weights) + floor) * units**_PRICE
            yield Step(step.error, cost, {"units": units})
            if cost < least:
                least, best, best_epoch = cost, copied(weights), epoch
            elif network.patience and epoch - best_epoch >= network.patience:
                break
        weights.update(best)
        return least


@dataclass(frozen=True, kw_only=True)
class Growing(Resizing):
    key = "grow"
    title = msg("grow")
    summary = msg("Starts with few hidden units, and adds more while the validation error falls.")
    usual_start = 2

    most: int = setting(
        30, msg("Most units"), msg("The hidden layer grows no larger than this."), low=1, high=100_000, advanced=True
    )

    def largest(self, start: int) -> int:
        return max(start, self.most)

    def resized(self, network: "Bp", weights: Weights, problem: Problem, rng: np.random.Generator) -> Weights | None:
        units = weights["b1"].size
        if (added := min(_stride(units), self.most - units)) <= 0:
            return None
        fresh = drawn(network.with_units(units + added), problem, rng)
        new = rng.permutation(units + added)[:added]
        # New units start with no say in the outputs, so nothing that was learnt is lost.
        return {
            "W1": np.vstack([weights["W1"], fresh["W1"][new]]),
            "b1": np.r_[weights["b1"], fresh["b1"][new]],
            "W2": np.pad(weights["W2"], ((0, 0), (0, added))),
            "b2": weights["b2"],
        }


@dataclass(frozen=True, kw_only=True)
class Pruning(Resizing):
    key = "prune"
    title = msg("prune")
    summary = msg("Starts with many hidden units, and removes the idlest while the validation error allows it.")
    usual_start = 20

    def resized(self, network: "Bp", weights: Weights, problem: Problem, rng: np.random.Generator) -> Weights | None:
        if (units := weights["b1"].size) == 1:
            return None
        x = problem.train.x[thinned(problem.rows, ROWS_LOOKED_AT)]
        outputs = TRANSFERS[network.transfer].apply(weights["W1"] @ x.T + weights["b1"][:, None])
        return without_idlest(weights, outputs, _stride(units))


def without_idlest(weights: Weights, outputs: Array, count: int) -> Weights:
    """Remove the units that are missed least, once the others and the bias have taken over what they can imitate.

    With C the covariance of the hidden `outputs` (units x rows), unit j is missed by ‖W2[:, j]‖² / C⁻¹[j, j].
    """
    means, covariance = outputs.mean(axis=1), np.atleast_2d(np.cov(outputs, bias=True))
    # The ridge keeps near twins from imitating a third unit by huge opposite weights.
    inverse = np.linalg.inv(covariance + (_RIDGE * covariance.diagonal().mean() + 1e-12) * np.eye(len(means)))
    outgoing, kept = weights["W2"].copy(), np.ones(len(means), bool)
    for _ in range(count):
        missed = np.square(outgoing[:, kept]).sum(axis=0) / inverse.diagonal()[kept]
        idlest = np.flatnonzero(kept)[missed.argmin()]
        shares = inverse[idlest] / inverse[idlest, idlest]
        outgoing -= np.outer(outgoing[:, idlest], shares)
        inverse -= np.outer(inverse[idlest], shares)
        kept[idlest] = False
    bias = weights["b2"] + (weights["W2"] - outgoing) @ means
    return {"W1": weights["W1"][kept], "b1": weights["b1"][kept], "W2": outgoing[:, kept], "b2": bias}


def _stride(units: int) -> int:
    """One unit at a time in a small layer, and an eighth of a large one."""
    return max(1, units // 8)

"""Steepest descent and its classical repairs: momentum, an adaptive rate, and a step size per weight."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.settings import setting
from annstudio.core.steps import Steps
from annstudio.core.text import msg
from annstudio.numerics.objective import Objective
from annstudio.numerics.trainers.base import (
    FLAT,
    Trainer,
    length,
    min_gradient_setting,
    momentum_setting,
    rate_setting,
)


@dataclass(frozen=True, kw_only=True)
class Gd(Trainer):
    """d = mc·d − (1−mc)·lr·g, where the first step, and the one after a discarded try, is plain −lr·g."""

    key = "gd"
    title = msg("Gradient descent")
    summary = msg("The textbook rule: a fixed step down the gradient. Slow, and easy to follow.")
    aliases = ("traingd",)

    rate: float = rate_setting(0.01)
    min_gradient: float = min_gradient_setting(1e-5)

    def carried(self) -> float:
        return 0.0

    def judge(self, rate: float, cost: float, tried: float) -> tuple[bool, float]:
        """Whether to keep a try, and the next rate."""
        return True, rate

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        rate, momentum = self.rate, self.carried()
        cost, gradient = objective.cost_gradient(x)
        change = -rate * gradient
        while True:
            steepness = length(gradient)
            yield objective.step(x, cost, {"gradient": steepness, "rate": rate})
            if steepness <= self.min_gradient:
                return FLAT
            change = momentum * change - (1 - momentum) * rate * gradient
            tried, tried_gradient = objective.cost_gradient(x + change)
            keep, rate = self.judge(rate, cost, tried)
            if keep:
                x += change
                cost, gradient = tried, tried_gradient
            else:
                change = -rate * gradient


@dataclass(frozen=True, kw_only=True)
class Gdm(Gd):
    key = "gdm"
    title = msg("Descent with momentum")
    summary = msg("Each step keeps part of the last one, which smooths out zigzags.")
    aliases = ("traingdm",)

    momentum: float = momentum_setting(0.9)

    def carried(self) -> float:
        return self.momentum


@dataclass(frozen=True, kw_only=True)
class Gda(Gd):
    key = "gda"
    title = msg("Adaptive rate")
    summary = msg("Raises the rate while the error falls, and discards a step that makes it jump.")
    aliases = ("traingda",)

    increase: float = setting(
        1.05,
        msg("Rate increase"),
        msg("Multiplies the rate after the error falls."),
        low=1,
        high=10,
        matlab="lr_inc",
        advanced=True,
    )
    decrease: float = setting(
        0.7,
        msg("Rate decrease"),
        msg("Multiplies the rate after a step is discarded."),
        low=0.01,
        high=1,
        matlab="lr_dec",
        advanced=True,
    )
    most_rise: float = setting(
        1.04,
        msg("Tolerated rise"),
        msg("A step is discarded when it multiplies the error by more than this."),
        low=1,
        matlab="max_perf_inc",
        advanced=True,
    )

    def judge(self, rate: float, cost: float, tried: float) -> tuple[bool, float]:
        if tried <= self.most_rise * cost:
            return True, rate * self.increase if tried < cost else rate
        return False, rate * self.decrease


@dataclass(frozen=True, kw_only=True)
class Gdx(Gda, Gdm):
    key = "gdx"
    title = msg("Adaptive rate, momentum")
    summary = msg("Momentum and an adaptive rate together.")
    aliases = ("traingdx",)


@dataclass(frozen=True, kw_only=True)
class Rprop(Trainer):
    """d = −Δ·sign g, with each weight's Δ grown by 1.2 while its slope keeps its sign and halved when it flips."""

    key = "rprop"
    title = msg("Resilient BP")
    summary = msg("Uses only the sign of the gradient, with a step size for each weight.")
    aliases = ("trainrp",)

    first_step: float = setting(
        0.07, msg("First step"), msg("Each weight's step size at the start."), low=1e-12, matlab="delta0", advanced=True
    )
    largest_step: float = setting(
        50, msg("Largest step"), msg("No step size grows past this."), low=1e-12, matlab="deltamax", advanced=True
    )
    min_gradient: float = min_gradient_setting(1e-5)

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        factors = np.array([1.0, 1.2, 0.5])  # indexed by the product of the signs: 0, 1, -1
        sizes = np.full_like(x, self.first_step)
        before = None
        while True:
            cost, gradient = objective.cost_gradient(x)
            yield objective.step(x, cost, {"gradient": length(gradient)})
            if length(gradient) <= self.min_gradient:
                return FLAT
            signs = (gradient > 0).astype(int) - (gradient < 0)
            sizes = np.minimum(sizes * factors[signs * (signs if before is None else before)], self.largest_step)
            x -= sizes * signs
            before = signs

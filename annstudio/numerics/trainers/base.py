"""What all trainers have in common."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.settings import Option, setting
from annstudio.core.steps import Steps, Stop
from annstudio.core.text import msg
from annstudio.numerics.objective import Objective

FLAT = Stop("gradient", msg("the gradient is almost zero, so this is a minimum"))
NO_DESCENT = Stop("converged", msg("no step lowers the error any further"))

GAUGES = {
    "gradient": msg("Gradient"),
    "mu": msg("mu"),
    "rate": msg("Learning rate"),
    "effective": msg("Effective weights"),
}


@dataclass(frozen=True, kw_only=True)
class Trainer(Option, ABC):
    patience: ClassVar[int] = 6
    """Validation failures in a row that end a run. 0 where the trainer needs no validation rows."""
    squares_only: ClassVar[bool] = False
    matrices: ClassVar[int] = 0
    """How many weights x weights matrices it holds at once."""

    @abstractmethod
    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps: ...


def length(vector: Array) -> float:
    return math.sqrt(vector @ vector)


def rate_setting(default: float | None) -> Any:
    return setting(
        default,
        msg("Learning rate"),
        msg("The size of each step. Too small is slow; too large oscillates or diverges."),
        low=1e-12,
        matlab="lr",
    )


def momentum_setting(default: float) -> Any:
    return setting(
        default,
        msg("Momentum"),
        msg("The share of the last step that carries into the next."),
        low=0,
        high=0.999,
        matlab="mc",
    )


def min_gradient_setting(default: float) -> Any:
    return setting(
        default,
        msg("Least gradient"),
        msg("Stop when the gradient is no longer than this."),
        low=0,
        matlab="min_grad",
        advanced=True,
    )

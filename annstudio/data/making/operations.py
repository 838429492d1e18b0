"""All that a formula can do. NaN stands for undefined, and a comparison gives 1 or 0."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array


@dataclass(frozen=True)
class Operation:
    work: Callable[..., Array]
    takes: int = 1
    decides: bool = False
    """Its answer is true or false."""
    forgives: bool = False
    """It may have an answer although an argument is undefined."""

    def __call__(self, *arguments: Array) -> Array:
        answer = np.asarray(self.work(*arguments), float)
        if not self.forgives:
            for argument in arguments:
                answer = np.where(np.isnan(argument), np.nan, answer)
        return answer


def _logarithm(base: float) -> Operation:
    return Operation(lambda x: np.log(np.where(x > 0, x, np.nan)) / np.log(base))


def _power(x: Array, y: Array) -> Array:
    return np.where((x == 0) & (y < 0), np.nan, np.power(x, y))


def _both(a: Array, b: Array) -> Array:
    return np.where((a == 0) | (b == 0), 0, abs(np.sign(a) * np.sign(b)))


def _either(a: Array, b: Array) -> Array:
    return 1 - _both(1 - abs(np.sign(a)), 1 - abs(np.sign(b)))


def _chosen(condition: Array, yes: Array, no: Array) -> Array:
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, yes, no))


NEGATIVE = Operation(np.negative)
NOT = Operation(lambda x: x == 0, decides=True)
COMPARISONS = {
    sign: Operation(work, 2, decides=True)
    for sign, work in {
        "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "==": np.equal, "!=": np.not_equal
    }.items()
}  # fmt: skip
OPERATORS = {
    "+": Operation(np.add, 2),
    "-": Operation(np.subtract, 2),
    "*": Operation(np.multiply, 2),
    "/": Operation(lambda x, y: x / np.where(y == 0, np.nan, y), 2),
    "%": Operation(np.mod, 2),
    "^": Operation(_power, 2),
    "and": Operation(_both, 2, decides=True, forgives=True),
    "or": Operation(_either, 2, decides=True, forgives=True),
}
FUNCTIONS = {
    **{name: Operation(getattr(np, name)) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    **{name: Operation(getattr(np, name)) for name in ("sinh", "cosh", "tanh", "exp", "sqrt", "cbrt")},
    "ln": _logarithm(np.e),
    "log": _logarithm(np.e),
    "log2": _logarithm(2),
    "log10": _logarithm(10),
    "lg": _logarithm(10),
    **{name: Operation(getattr(np, name)) for name in ("abs", "sign", "floor", "ceil")},
    # Halves go away from zero, as at school, and not to the even neighbour.
    "round": Operation(lambda x: np.trunc(x + np.copysign(0.5, x))),
    "sinc": Operation(np.sinc),
    "logsig": Operation(lambda x: 1 / (1 + np.exp(-x))),
    "tansig": Operation(np.tanh),
    "min": Operation(np.minimum, 2),
    "max": Operation(np.maximum, 2),
    "mod": OPERATORS["%"],
    "atan2": Operation(np.atan2, 2),
    "xor": Operation(np.logical_xor, 2, decides=True),
    "if": Operation(_chosen, 3, forgives=True),
}
CONSTANTS = {"pi": np.pi, "π": np.pi, "e": np.e}

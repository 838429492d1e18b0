"""Transfer functions, under MATLAB's names. Net inputs are laid out units x rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.text import Message, msg


@dataclass(frozen=True)
class Transfer:
    key: str
    title: Message
    apply: Callable[[Array], Array]
    back: Callable[[Array, Array, Array], Array] | None = None
    """(dE/da, n, a) -> dE/dn. None where there is no slope to learn by."""
    reach: tuple[float, float] = (-math.inf, math.inf)
    active: tuple[float, float] | None = None
    """The net inputs over which the output changes, where that range is bounded."""


def _logsig(n: Array) -> Array:
    # By way of tanh, which cannot overflow.
    return 0.5 + 0.5 * np.tanh(0.5 * n)


def _tansig_back(d: Array, n: Array, a: Array) -> Array:
    slope = a * a
    return np.multiply(np.subtract(1, slope, out=slope), d, out=slope)


def _poslin(n: Array) -> Array:
    # numpy compares with an array of zeros several times faster than with the number.
    zeros = np.zeros(n.shape, n.dtype, "F" if n.flags.fnc else "C")
    return np.maximum(n, zeros, out=zeros)


def _softmax(n: Array) -> Array:
    powers = np.exp(n - n.max(axis=0))
    return powers / powers.sum(axis=0)


def _compet(n: Array) -> Array:
    return (np.arange(len(n))[:, None] == n.argmax(axis=0)).astype(n.dtype)


TRANSFERS = {
    transfer.key: transfer
    for transfer in (
        Transfer("tansig", msg("tansig (tanh)"), np.tanh, _tansig_back, (-1, 1), (-2, 2)),
        Transfer("logsig", msg("logsig (sigmoid)"), _logsig, lambda d, n, a: d * a * (1 - a), (0, 1), (-4, 4)),
        Transfer("purelin", msg("purelin (linear)"), lambda n: n, lambda d, n, a: d),
        Transfer("poslin", msg("poslin (ReLU)"), _poslin, lambda d, n, a: d * (n > 0), (0, math.inf)),
        Transfer(
            "satlin", msg("satlin (0 to 1)"), lambda n: n.clip(0, 1), lambda d, n, a: d * (a == n), (0, 1), (0, 1)
        ),
        Transfer(
            "satlins", msg("satlins (−1 to 1)"), lambda n: n.clip(-1, 1), lambda d, n, a: d * (a == n), (-1, 1), (-1, 1)
        ),
        Transfer(
            "radbas", msg("radbas (bell)"), lambda n: np.exp(-n * n), lambda d, n, a: -2 * d * n * a, (0, 1), (-2, 2)
        ),
        Transfer(
            "tribas",
            msg("tribas (triangle)"),
            lambda n: np.maximum(1 - abs(n), 0),
            lambda d, n, a: -d * np.sign(n) * (a > 0),
            (0, 1),
            (-1, 1),
        ),
        Transfer("softmax", msg("softmax"), _softmax, lambda d, n, a: a * (d - (d * a).sum(axis=0)), (0, 1)),
        Transfer("hardlim", msg("hardlim (step)"), lambda n: (n >= 0).astype(n.dtype), reach=(0, 1)),
        Transfer("hardlims", msg("hardlims (sign)"), lambda n: np.where(n >= 0, 1.0, -1.0), reach=(-1, 1)),
        Transfer("exp", msg("exponential"), np.exp, reach=(0, math.inf)),
        Transfer("compet", msg("compet (winner)"), _compet, reach=(0, 1)),
    )
}

TRAINABLE = {key: transfer.title for key, transfer in TRANSFERS.items() if transfer.back}

"""The tables that several examples share."""

from typing import Any

import numpy as np

from annstudio.examples.base import made, shipped

IRIS = shipped("iris.csv")
WINE = shipped("wine.csv")
DIGITS = shipped("digits.csv")
PENGUINS = shipped("penguins.csv")

XOR = made("xor", lambda: {"x1": [0, 0, 1, 1], "x2": [0, 1, 0, 1], "class": [0, 1, 1, 0]})

CURVE = made(
    "curve",
    lambda: {
        "x": np.linspace(-1, 1, 21).round(1),
        "y": [
            -0.9602, -0.577, -0.0729, 0.3771, 0.6405, 0.66, 0.4609, 0.1336, -0.2013, -0.4344, -0.5,
            -0.393, -0.1647, 0.0988, 0.3072, 0.396, 0.3449, 0.1816, -0.0312, -0.2189, -0.3201,
        ],
    },
)  # fmt: skip


def _two_shapes(first: Any, second: Any, noise: float, names: tuple[str, str]) -> dict[str, Any]:
    """Two curves in the complex plane as noisy points with a class."""
    points = np.concatenate([first, second])
    x, y = (np.array([points.real, points.imag]) + np.random.default_rng(0).normal(0, noise, (2, len(points)))).round(4)
    return {"x": x, "y": y, "class": np.repeat(names, len(first))}


def _spirals() -> dict[str, Any]:
    turns = np.sqrt(np.linspace(0.01, 1, 200)) * 1.75
    arm = turns * np.exp(2j * np.pi * turns)
    return _two_shapes(arm, -arm, 0.04, ("first", "second"))


def _moons() -> dict[str, Any]:
    arc = np.exp(1j * np.linspace(0, np.pi, 150))
    return _two_shapes(arc, 1 + 0.5j - arc, 0.15, ("upper", "lower"))


def _circles() -> dict[str, Any]:
    ring = np.exp(2j * np.pi * np.arange(150) / 150)
    return _two_shapes(ring, 0.45 * ring, 0.1, ("outer", "inner"))


SPIRALS = made("spirals", _spirals)
MOONS = made("moons", _moons)
CIRCLES = made("circles", _circles)

"""Examples for the radial basis networks."""

from typing import Any

import numpy as np

from annstudio.core.text import msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.examples.tables import CURVE, MOONS, SPIRALS
from annstudio.networks.radial.designs import Exact, Kmeans
from annstudio.networks.radial.gradient import Gradient
from annstudio.networks.radial.grnn import Grnn, Pnn
from annstudio.networks.radial.growing import Grow
from annstudio.networks.radial.rbf import Rbf
from annstudio.networks.radial.spread import HALF_HEIGHT
from annstudio.networks.single_layer.linear import Linear


def _parts(train: int, test: int) -> list[str]:
    return ["train"] * train + ["test"] * test


def _parabola() -> dict[str, Any]:
    x = np.append(np.linspace(-1, 1, 21), np.linspace(-0.95, 0.95, 20)).round(2)
    return {"part": _parts(21, 20), "x": x, "y": (x**2).round(4)}


def _power_law() -> dict[str, Any]:
    flow = np.array([1.0, 1.2, 1.1, 2.6, 2.4, 2.5, 4.0, 3.8, 3.9, 1.8, 3.2, 3.0])
    head = np.array([2.0, 5.1, 7.9, 2.2, 4.9, 8.0, 2.1, 5.0, 7.8, 3.5, 6.6, 3.2])
    return {"part": _parts(9, 3), "flow": flow, "head": head, "power": (0.8 * flow**1.6 * head**0.9).round(3)}


def _rastrigin() -> dict[str, Any]:
    line = np.linspace(-1.5, 1.5, 41)
    x = np.hstack([np.random.default_rng(0).uniform(-1.5, 1.5, (2, 400)), np.reshape(np.meshgrid(line, line), (2, -1))])
    y = 20 + np.sum(x**2 - 10 * np.cos(2 * np.pi * x), axis=0)
    return {"part": _parts(400, 41**2), "x1": x[0], "x2": x[1], "y": y}


def _wave_and_noise() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    x, idle = rng.uniform(0, 10, (2, 300)).round(3)
    return {"x": x, "idle": idle, "y": (np.sin(x) + rng.normal(0, 0.15, 300)).round(3)}


_STATED = Setup(split_by="part")
_PARABOLA = made("parabola", _parabola)
_POWER_LAW = made("power law (synthetic)", _power_law)
_WAVE = made("noisy wave", _wave_and_noise)
_XOR = made("xor", lambda: {"x1": [1, 0, 0, 1], "x2": [1, 1, 0, 0], "bits": ["same", "different"] * 2})

EXAMPLES = [
    Example(
        "rbf-curve",
        msg("RBF: grow a curve"),
        msg("Each epoch adds a bump where it helps most. The Units page shows the bumps that add up to the fit."),
        [ExampleRun(CURVE, Rbf(spread=0.2, goal=1e-4))],
        pace=2,
    ),
    Example(
        "rbf-parabola",
        msg("RBF: the spread"),
        msg(
            "Every exact design passes through the 21 points; the test rows lie between them. Spreads of 0.01 and "
            "0.05 leave gaps. From 1 to 5 all are right to six decimals, and only rounding tells them apart."
        ),
        [ExampleRun(_PARABOLA, Rbf(design=Exact(), spread=one), _STATED) for one in (0.01, 0.05, 1, 2, 3, 4, 5)],
    ),
    Example(
        "rbf-xor",
        msg("RBF: XOR made separable"),
        msg(
            "Two units, at (1, 1) and (0, 0), each give exp(−d²): 1, 0.3679 or 0.1353. "
            "Under Results, Hidden layer shows that a straight line now separates the classes."
        ),
        [ExampleRun(_XOR, Rbf(design=Grow(units=2), spread=HALF_HEIGHT), Setup(scaling="none"))],
        pace=1,
    ),
    Example(
        "rbf-regression",
        msg("RBF beside ordinary regression"),
        msg("Nine synthetic rows of a power law train, and three test. The RBF follows the bend that a plane misses."),
        [ExampleRun(_POWER_LAW, network, _STATED) for network in (Rbf(design=Exact()), Linear())],
    ),
    Example(
        "rbf-rastrigin",
        msg("RBF: Rastrigin's hills"),
        msg("Units are added until 400 random points are fitted. Under Results, Maps compares the fit with a grid."),
        [ExampleRun(made("rastrigin", _rastrigin), Rbf(goal=1e-8), _STATED)],
        pace=40,
    ),
    Example(
        "rbf-moons",
        msg("RBF: centres that move"),
        msg("First k-means draws the centres to where the rows are. Then a trainer moves them to where they help."),
        [ExampleRun(MOONS, Rbf(design=design)) for design in (Kmeans(units=8), Gradient(units=4))],
        pace=10,
    ),
    Example(
        "grnn-wave",
        msg("GRNN: an input that does not matter"),
        msg("One spread must serve both inputs. With one each, the idle input fades: see the Spread page of each run."),
        [ExampleRun(_WAVE, Grnn(per_input=each)) for each in (False, True)],
        pace=3,
    ),
    Example(
        "pnn-spirals",
        msg("PNN: two spirals"),
        msg("Nearby rows vote, so even spirals need no training. The Spread page shows how the spread was chosen."),
        [ExampleRun(SPIRALS, Pnn(per_input=False))],
    ),
]

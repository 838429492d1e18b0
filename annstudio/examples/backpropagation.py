"""Examples for the BP network."""

from typing import Any

import numpy as np

from annstudio.core.text import msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.examples.tables import CIRCLES, CURVE, DIGITS, IRIS, MOONS, PENGUINS, SPIRALS, WINE
from annstudio.networks.multilayer.bp import Bp
from annstudio.numerics.trainers import Gd, Lbfgs, Lm, Scg


def _paraboloid() -> dict[str, Any]:
    x1, x2 = np.random.default_rng(0).uniform(-5, 5, (2, 2000))
    return {"x1": x1, "x2": x2, "y": x1**2 + x2**2}


_BITS = tuple(f"bit {number}" for number in range(1, 9))

EXAMPLES = [
    Example(
        "bp-curve",
        msg("BP: fit a curve"),
        msg(
            "Eight tansig units bend a line through 21 points. Then try the trainers gdx and gd, and compare the runs."
        ),
        [ExampleRun(CURVE, Bp(hidden=(8,), trainer=Lm(), goal=1e-6))],
        pace=10,
        featured=True,
    ),
    Example(
        "bp-by-hand",
        msg("BP: one step by hand"),
        msg(
            "A 1-1-1 network on two rows, small enough for paper. Follow the signal forwards and the error back, then "
            "apply the changes."
        ),
        [
            ExampleRun(
                made("two rows", lambda: {"x": [0.7853, 1.57], "y": [0.707, 1.0]}),
                Bp(
                    hidden=(1,), transfer="logsig", output="logsig", loss="squared", balance=False, trainer=Gd(rate=0.5)
                ),
                Setup(scaling="none"),
                {"W1": [[0.2]], "b1": [0.3], "W2": [[0.4]], "b2": [-0.1]},
            )
        ],
        by_hand=True,
    ),
    Example(
        "bp-paraboloid",
        msg("BP: a paraboloid"),
        msg("A 2-5-1 network learns y = x1² + x2². Under Results, Errors shows the 100 test rows one by one."),
        [ExampleRun(made("paraboloid", _paraboloid), Bp(hidden=(5,)), Setup(test=0.05))],
    ),
    Example(
        "bp-learning-rate",
        msg("BP: the learning rate"),
        msg("Plain gradient descent at three rates: slow, good, and so large that it oscillates. Click each run."),
        [
            ExampleRun(CURVE, Bp(hidden=(8,), output="tansig", trainer=Gd(rate=rate), epochs=600))
            for rate in (0.01, 0.3, 0.8)
        ],
        pace=300,
    ),
    Example(
        "bp-compression",
        msg("BP: 8-3-8 compression"),
        msg(
            "Eight patterns must pass through three hidden units and come out again, so the network invents a code. "
            "Under Results, Hidden layer shows each pattern's three numbers."
        ),
        [
            ExampleRun(
                made("eight patterns", lambda: dict(zip(_BITS, np.eye(8), strict=True))),
                Bp(hidden=(3,), transfer="logsig", output="softmax", trainer=Scg()),
                Setup(inputs=_BITS, targets=_BITS, task="regress"),
            )
        ],
        pace=30,
    ),
    Example(
        "spirals",
        msg("BP: two spirals"),
        msg("A hard shape for one layer. Watch two hidden layers wind the border around it."),
        [ExampleRun(SPIRALS, Bp(hidden=(16, 12), trainer=Lbfgs(), decay=2e-5, patience=0, epochs=500))],
        pace=100,
    ),
    Example(
        "moons",
        msg("BP: two moons"),
        msg("A straight line cannot follow the gap between the moons; a few hidden units can."),
        [ExampleRun(MOONS, Bp(hidden=(6,)))],
        pace=100,
    ),
    Example(
        "circles",
        msg("BP: two circles"),
        msg("Three hidden units are the fewest that can enclose the inner ring. Try two."),
        [ExampleRun(CIRCLES, Bp(hidden=(3,)))],
        pace=100,
    ),
    Example(
        "penguins",
        msg("Penguins: which species?"),
        msg("Real measurements, with categories and blanks. Data: K. Gorman and Palmer Station LTER."),
        [ExampleRun(PENGUINS, Bp(), Setup(targets=("species",)))],
        pace=100,
        featured=True,
    ),
    Example(
        "iris",
        msg("Iris: three flowers"),
        msg("Two of the three species overlap, so expect a mistake or two. Data: R. A. Fisher."),
        [ExampleRun(IRIS, Bp())],
        pace=100,
    ),
    Example(
        "wine",
        msg("Wine: three cultivars"),
        msg("Thirteen chemical measurements of very different sizes; scaling evens them out. Data: M. Forina."),
        [ExampleRun(WINE, Bp())],
        pace=100,
    ),
    Example(
        "digits",
        msg("Handwritten digits"),
        msg("8 × 8 pixels in, ten classes out. See which get confused. Data: E. Alpaydin, C. Kaynak."),
        [ExampleRun(DIGITS, Bp(), Setup(task="classify"))],
    ),
]

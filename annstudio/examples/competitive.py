"""Examples for the competitive networks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.examples.tables import IRIS, MOONS
from annstudio.networks.competitive.art1 import Art1
from annstudio.networks.competitive.competitive import Competitive
from annstudio.networks.competitive.counterprop import Counterprop
from annstudio.networks.competitive.lvq import Lvq
from annstudio.networks.competitive.som import Som
from annstudio.networks.multilayer.bp import Bp

_LETTERS = {
    "C": ".#### #.... #.... #.... #.... #.... .####",
    "H": "#...# #...# #...# ##### #...# #...# #...#",
    "T": "##### ..#.. ..#.. ..#.. ..#.. ..#.. ..#..",
    "X": "#...# .#.#. .#.#. ..#.. .#.#. .#.#. #...#",
}


def _letters() -> dict[str, Any]:
    """Each letter ten times over, with stray dots."""
    clean = np.array([[dot == "#" for dot in rows.replace(" ", "")] for rows in _LETTERS.values()])
    dots = np.tile(clean, (10, 1)) | (np.random.default_rng(0).random((40, 35)) < 0.07)
    names = [f"r{row + 1}c{column + 1}" for row, column in np.ndindex(7, 5)]
    return {**dict(zip(names, dots.T.astype(float), strict=True)), "letter": list(_LETTERS) * 10}


def _clouds() -> dict[str, Any]:
    centres = np.repeat([(1, 1), (2, 8), (5, 4.5), (8, 9), (9, 2), (12, 6.5)], 40, axis=0)
    x, y = np.random.default_rng(0).normal(centres, 0.55).round(2).T
    return {"x": x, "y": y}


def _square() -> dict[str, Any]:
    x, y = np.random.default_rng(0).random((2, 1000)).round(3)
    return {"x": x, "y": y}


def _wave() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2 * np.pi, 300).round(3)
    return {"x": x, "y": (np.sin(x) + rng.normal(0, 0.08, 300)).round(3)}


def _shapes(first_shape: float) -> Callable[[], Table]:
    return made(
        f"nine points, shape {first_shape:g} or 5",
        lambda: {
            "x": [0, -1, 0, 1, -1, 1, -1, 1, 0],
            "y": [1, 0, 0, 0, -1, -1, 1, 1, -1],
            "shape": [first_shape] * 6 + [5] * 3,
            "group": ["first six"] * 6 + ["last three"] * 3,
        },
    )


def _earthquakes() -> dict[str, Any]:
    """Made up: three grades of unrest drive five factors, and the magnitude follows from those."""
    rng = np.random.default_rng(0)
    unrest = rng.permutation(np.repeat([0.0, 1.0, 2.0], [100, 70, 40]))
    count, energy, b_value, swarms, strain = unrest + rng.normal(0, 0.27, (5, len(unrest)))
    magnitude = 3.6 + 0.5 * energy + 0.35 * b_value + 0.2 * count * strain + rng.normal(0, 0.08, len(unrest))
    return {
        "small quakes": (40 + 25 * count).round(),
        "log energy": (11 + 1.2 * energy).round(2),
        "b-value": (1.1 - 0.18 * b_value).round(3),
        "swarms": (3 + 2 * swarms).round(),
        "strain": (20 + 12 * strain).round(1),
        "magnitude": magnitude.round(1),
    }


_CLOUDS = made("six clouds", _clouds)
_DOTTED = made("dotted letters", _letters)
_EARTHQUAKES = made("earthquakes (synthetic)", _earthquakes)

EXAMPLES = [
    Example(
        "competitive-conscience",
        msg("Competitive: the conscience"),
        msg(
            "Six units start in the middle. With a conscience, each finds a cloud. "
            "Without one, in the second run, two share a cloud while another serves two."
        ),
        [
            ExampleRun(_CLOUDS, Competitive(units=6, start="middle", conscience=conscience, rate=0.015, restarts=1))
            for conscience in (True, False)
        ],
        pace=10,
    ),
    Example(
        "competitive-shapes",
        msg("Competitive: nine points"),
        msg(
            "Two units part the first six points from the last three, whether their shape is 10 or 5.1 against 5. "
            "The third run has scaling off and fails: a gap of 0.1 in shape is then lost among gaps of 1 in x and y."
        ),
        [
            ExampleRun(_shapes(10), Competitive(units=2)),
            ExampleRun(_shapes(5.1), Competitive(units=2)),
            ExampleRun(_shapes(5.1), Competitive(units=2), Setup(scaling="none")),
        ],
        pace=300,
    ),
    Example(
        "earthquake",
        msg("Earthquakes: grades, then magnitude"),
        msg(
            "A synthetic table, not real seismology. A competitive layer sorts the events into three grades "
            "without seeing their magnitude; then BP predicts the magnitude itself. Click each run."
        ),
        [
            ExampleRun(_EARTHQUAKES, Competitive(units=3), Setup(targets=("magnitude",))),
            ExampleRun(_EARTHQUAKES, Bp()),
        ],
        pace=100,
    ),
    Example(
        "som-iris",
        msg("SOM: a map of irises"),
        msg(
            "A knot of cells unfolds over the flowers, and roughly finds their species without being told. "
            "Under Results, open Map and click a cell. Data: R. A. Fisher."
        ),
        [ExampleRun(IRIS, Som(rows=6, columns=10, clusters=3, start="random", last_radius=0.5))],
        pace=15,
        featured=True,
    ),
    Example(
        "som-unfolding",
        msg("SOM: a net and a chain"),
        msg(
            "A net spreads over points that fill a square; then a chain winds through them. Watch the Net page. "
            "The verdict rightly finds no clusters here."
        ),
        [
            ExampleRun(square, Som(rows=rows, columns=columns, topology="square", mode="online", start="random"))
            for square in [made("filled square", _square)]
            for rows, columns in ((10, 10), (1, 60))
        ],
        pace=15,
    ),
    Example(
        "lvq-moons",
        msg("LVQ: two moons"),
        msg("Prototypes leave the middle and line up along their own moons. In the second run, LVQ2.1 ends the work."),
        [ExampleRun(MOONS, Lvq(units=10, rule=rule, start="middle")) for rule in ("1", "2.1")],
        pace=10,
    ),
    Example(
        "art1-letters",
        msg("ART1: letters and vigilance"),
        msg(
            "Four letters with stray dots. Each template wears down to the dots that its rows share: the clean letter. "
            "At the second run's higher vigilance, stray dots open clusters of their own."
        ),
        [ExampleRun(_DOTTED, Art1(vigilance=vigilance)) for vigilance in (0.6, 0.85)],
        pace=1,
    ),
    Example(
        "counterprop-wave",
        msg("Counter-propagation: a staircase"),
        msg("Each unit answers for a stretch of x, so the fit is a staircase. More units make finer steps."),
        [ExampleRun(made("wave", _wave), Counterprop(units=units)) for units in (10, 30)],
        pace=10,
    ),
]

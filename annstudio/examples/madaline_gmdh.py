"""Examples for Madaline and GMDH."""

from typing import Any

import numpy as np

from annstudio.core.text import msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.examples.tables import MOONS, XOR
from annstudio.networks.multilayer.gmdh import Gmdh
from annstudio.networks.single_layer.madaline import Madaline


def _hidden_formula() -> dict[str, Any]:
    a, b, c, idle = np.random.default_rng(0).uniform(0, 4, (4, 300)).round(2)
    return {"a": a, "b": b, "c": c, "idle": idle, "y": (5 + 2 * a * b - b**2).round(4), "z": (a * b - c**2).round(4)}


_FORMULAS = made("hidden formulas", _hidden_formula)

EXAMPLES = [
    Example(
        "madaline-moons",
        msg("Madaline: a border in straight pieces"),
        msg("Three Adalines vote, and MR-II corrects the least confident ones. The dashes are their lines."),
        [ExampleRun(MOONS, Madaline(hidden=3, epochs=60, restarts=3))],
        pace=30,
    ),
    Example(
        "madaline-xor",
        msg("Madaline: XOR"),
        msg("One line cannot do it, but two Adalines under an OR can: MR-I gives each a corner to cut off."),
        [ExampleRun(XOR, Madaline(rule="mr1", hidden=2, epochs=20))],
        pace=2,
    ),
    Example(
        "gmdh-formula",
        msg("GMDH: find the formula"),
        msg(
            "z = ab − c² has three inputs, so the first run needs several layers, and only comes close. "
            "In the second, one unit finds y = 5 + 2ab − b² exactly: see the Polynomial page."
        ),
        [ExampleRun(_FORMULAS, Gmdh(), Setup(inputs=("a", "b", "c", "idle"), targets=(name,))) for name in "zy"],
        pace=1,
    ),
]

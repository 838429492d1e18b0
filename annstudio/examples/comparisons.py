"""Examples that are comparisons."""

from collections.abc import Callable
from typing import Any

import numpy as np

from annstudio.analysis.comparison import Comparison, Design, sweep_values
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.setup import Setup
from annstudio.examples.base import Example, ExampleRun, made
from annstudio.examples.tables import CURVE
from annstudio.networks.multilayer.bp import Bp
from annstudio.numerics.trainers import Gd, Gdx, Lm, Local, Sgd


def _hills() -> dict[str, Any]:
    x1, x2 = np.random.default_rng(0).uniform(-2, 2, (2, 600))
    return {"x1": x1, "x2": x2, "y": np.sin(1.5 * x1) * np.cos(x2)}


def _example(
    name: str,
    title: Message,
    watch: Message,
    comparison: Comparison,
    table: Callable[[], Table] = CURVE,
    setup: Setup | None = None,
) -> Example:
    run = ExampleRun(table, comparison.networks[0], setup or Setup())
    return Example(name, title, watch, [run], comparison=comparison)


_HILLS = made("hills", _hills)

EXAMPLES = [
    _example(
        "compare-hidden",
        msg("Compare: 2 to 11 hidden units"),
        msg("Each size learns the 21 points from ten seeds. The more units, the closer the fit to these points."),
        Comparison(
            (Bp(hidden=(8,), trainer=Lm(), epochs=200),), {"hidden": sweep_values("hidden", "2:11")}, Design(seeds=10)
        ),
    ),
    _example(
        "compare-trainers",
        msg("Compare: lm, gdx and gd"),
        msg("Three trainers get 300 epochs on the 21 points, from the same ten sets of starting weights."),
        Comparison((Bp(hidden=(8,), trainer=Lm(), epochs=300),), {"trainer": ("lm", "gdx", "gd")}, Design(seeds=10)),
    ),
    _example(
        "compare-rates",
        msg("Compare: learning rates"),
        msg("Plain gradient descent. The learning curves of small rates are slow, and those of large ones oscillate."),
        Comparison(
            (Bp(hidden=(8,), output="tansig", trainer=Gd(rate=0.3), epochs=600),),
            {"trainer.rate": ("0.01", "0.1", "0.3", "0.8", "2")},
            Design(seeds=5),
        ),
    ),
    _example(
        "compare-goals",
        msg("Compare: two error goals"),
        msg("The same network stops at a loose goal and at a tight one. The column of epochs shows what that costs."),
        Comparison(
            (Bp(hidden=(8,), trainer=Gdx(), goal=0.01, epochs=10_000),), {"goal": ("0.01", "0.001")}, Design(seeds=10)
        ),
    ),
    _example(
        "bp-remedies",
        msg("Compare: local against online BP"),
        msg("Local BP changes only one hidden unit for each row. Both get the same rates, epochs and folds."),
        Comparison(
            tuple(
                Bp(hidden=(12,), trainer=trainer, initialise="glorot", epochs=40, patience=0)
                for trainer in (Local(rate=0.05), Sgd(rate=0.05, batch=1, momentum=0))
            ),
            {"trainer.rate": ("0.005", "0.05")},
        ),
        _HILLS,
    ),
    _example(
        "bp-remedies-rows",
        msg("Compare: representative against random rows"),
        msg("Only about 65 rows train: drawn from every cluster of like rows, or at random."),
        Comparison(
            (Bp(hidden=(8,), trainer=Lm(), epochs=60, decay=1e-6, patience=0),),
            {"split": ("representative", "random")},
            Design(seeds=5),
        ),
        _HILLS,
        Setup(test=0.1, validation=0.68),
    ),
]

"""Prints what each of the textbooks' remedies does to the test error, against plain restarts given the same CPU time.

    ANNSTUDIO_DATA=folder python tests/benchmarks/remedies.py [SPLITS]

A cell is the change in mean error in per cent, its standard error over the splits, and the rival's mean starts.
"""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import annstudio as ann

TABLES = {"concrete": "regress", "yacht": "regress", "diabetes1": "classify", "glass1": "classify"}
TRAINERS = {"regress": "lm", "classify": "scg"}
TIMED_STARTS = 4


@dataclass(frozen=True)
class Recipe:
    """What differs from ten hidden units, stopped by validation rows."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)


PLAIN = Recipe()
LOCAL = Recipe({"trainer": "local", "epochs": 20})
ONLINE = {"trainer": "sgd", "trainer.batch": 1, "trainer.momentum": 0, "trainer.rate": 0.05, "initialise": "glorot"}
REMEDIES = {
    "Growing": (Recipe({"resize": "grow"}), PLAIN),
    "Pruning": (Recipe({"resize": "prune"}), PLAIN),
    "GA-BP": (Recipe({"initialise": "ga"}), PLAIN),
    "PSO-BP": (Recipe({"initialise": "pso"}), PLAIN),
    "Committee of 10": (Recipe({"restarts": 10, "keep": "average"}), PLAIN),
    "PCA": (Recipe({"reduce": "pca"}), PLAIN),
    "Factor analysis": (Recipe({"reduce": "factors"}), PLAIN),
    "Representative split": (Recipe(data={"split": "representative"}), PLAIN),
    "The same, training on 35%": (Recipe(data={"split": "representative", "test": 0.5}), Recipe(data={"test": 0.5})),
    "Local BP": (LOCAL, PLAIN),
    "Local BP, against online BP": (LOCAL, Recipe({**ONLINE, "epochs": 20})),
}


class Fit(NamedTuple):
    error: float
    seconds: float
    starts: int


class Split:
    """A fifth of a table's rows are set aside first, so that every recipe is scored on the same ones."""

    def __init__(self, table: ann.Table, task: str, seed: int) -> None:
        order = np.random.default_rng(seed).permutation(table.rows)
        self._test, self._rest = table.take(order[: table.rows // 5]), table.take(order[table.rows // 5 :])
        self._task, self._seed, self._target = task, seed, list(table)[-1]
        self._known: dict[str, Fit] = {}

    def fit(self, recipe: Recipe, starts: int = 1) -> Fit:
        settings = {"trainer": TRAINERS[self._task], "restarts": starts, **recipe.settings}
        data = {"test": 0, **recipe.data}
        if (key := repr((settings, data))) not in self._known:
            network, began = ann.network("bp", **settings), time.process_time()
            result = ann.train(network, self._rest, targets=self._target, task=self._task, seed=self._seed, **data)
            seconds = time.process_time() - began
            answers, actual = result.model.predict(self._test)[self._target], self._test[self._target]
            classes = self._task == "classify"
            error = 100 * np.mean(answers != actual) if classes else np.sqrt(np.mean((answers - actual) ** 2))
            self._known[key] = Fit(error, seconds, starts)
        return self._known[key]

    def restarted(self, recipe: Recipe, seconds: float) -> Fit:
        """The best of as many starts as fit into this time, and at least one."""
        fit = self.fit(recipe)
        if seconds > 1.5 * fit.seconds:
            fit = self.fit(recipe, TIMED_STARTS)
            # Starts differ in length, so the first estimate is corrected once.
            for _ in range(2):
                fit = self.fit(recipe, max(1, round(fit.starts * seconds / fit.seconds)))
        return fit


def rows(tables: Mapping[str, list[Split]]) -> Iterator[list[str]]:
    yield ["", *tables, "CPU ms", "Rival's"]
    yield ["---"] * (len(tables) + 3)
    plain = np.array([[split.fit(PLAIN) for split in splits] for splits in tables.values()])
    cells = [f"{own.mean():.3g} ± {own.std(ddof=1):.2g}" for own in plain[..., 0]]
    yield ["One plain start: error ± deviation", *cells, f"{1000 * plain[..., 1].mean():.0f}", ""]
    for name, (remedy, rival) in REMEDIES.items():
        cells, seconds = [], []
        for splits in tables.values():
            own = np.array([split.fit(remedy) for split in splits])
            other = np.array([split.restarted(rival, split.fit(remedy).seconds) for split in splits])
            change = 100 * (own[:, 0] - other[:, 0]) / other[:, 0].mean()
            luck = change.std(ddof=1) / np.sqrt(len(change))
            cell = f"{change.mean():+.0f} ± {luck:.0f}".replace("-", "−")
            cells.append((f"**{cell}**" if abs(change.mean()) > 2 * luck else cell) + f" ({other[:, 2].mean():.0f})")
            seconds.append((own[:, 1].mean(), other[:, 1].mean()))
        yield [name, *cells, *(f"{1000 * mean:.0f}" for mean in np.mean(seconds, axis=0))]


def main(arguments: list[str]) -> int:
    folder, count = os.environ.get("ANNSTUDIO_DATA"), "".join(arguments) or "10"
    if not folder or not count.isdigit() or int(count) < 2:
        print(__doc__, file=sys.stderr)
        return 2
    tables = {}
    for name, task in TABLES.items():
        read = ann.read_table(Path(folder) / "benchmark" / f"{name}.csv")
        table = ann.Table({column: read[column] for column in read if column != "part"})
        # The first fit pays for imports, and is not counted.
        Split(table, task, 0).fit(PLAIN)
        tables[name] = [Split(table, task, seed) for seed in range(int(count))]
    for row in rows(tables):
        print("|", " | ".join(row), "|", flush=True)
    return 0


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main(sys.argv[1:]))

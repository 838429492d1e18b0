"""The one answer that an explanation is about: a number, a class or a cluster."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from annstudio.analysis.explain.variants import Rows, Variants
from annstudio.core.arrays import Array
from annstudio.core.errors import DataError, way_out
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.coding import CategoryCode, Code, Coding
from annstudio.networks.base import Task, Trained
from annstudio.training.tasks.cluster.scoring import COLUMN, clusterer


@dataclass(frozen=True, eq=False)
class Target:
    trained: Trained
    position: int
    code: Code

    @property
    def levels(self) -> tuple[str, ...]:
        """Its classes. A number has none."""
        return self.code.levels if isinstance(self.code, CategoryCode) else ()

    @property
    def has_probabilities(self) -> bool:
        return bool(self.levels) and self.trained.network.gives_probabilities()

    def values(self, x: Rows) -> Array:
        """For each coded row, the number in the user's units, or the position of its class."""
        if self.trained.network.task is Task.CLUSTER:
            if isinstance(x, Variants):
                return x.answered(self.values)
            clusters = clusterer(self.trained.network).clusters_of(self.trained.weights, x)
            return np.where(clusters < 0, np.nan, clusters)
        return self.decode(outputs_of(self.trained, x))

    @np.errstate(over="ignore", invalid="ignore")
    def decode(self, outputs: Array) -> Array:
        return self.code.decode(outputs[:, self.trained.targets.heads[self.position].units])

    def shares(self, x: Rows) -> Array:
        """A score for every class, rows x classes."""
        return self.trained.targets.heads[self.position].shares(outputs_of(self.trained, x))


def outputs_of(trained: Trained, x: Rows) -> Array:
    return trained.outputs(cast(Array, x))


def targets_of(trained: Trained) -> list[Target]:
    if trained.network.task is Task.CLUSTER:
        count = len(clusterer(trained.network).centres(trained.weights))
        return [Target(trained, 0, CategoryCode(COLUMN, tuple(map(str, range(1, count + 1))), 0, numeric=True))]
    return [Target(trained, position, code) for position, code in enumerate(trained.targets.codes)]


def target_named(trained: Trained, name: str | None) -> Target:
    """By default, the first."""
    targets = targets_of(trained)
    names = [target.code.name for target in targets]
    if (position := 0 if name is None else _position(names, str(name))) is None:
        raise DataError(msg("The network has no target “{name}”. {hint}", name=name, hint=way_out(str(name), names)))
    return targets[position]


def input_position(inputs: Coding, name: str) -> int:
    if (position := _position(inputs.names, name)) is None:
        raise DataError(msg("The network has no input “{name}”. {hint}", name=name, hint=way_out(name, inputs.names)))
    return position


def _position(names: list[str], name: str) -> int | None:
    """Names match as a table's columns do."""
    found = name if name in names else Table(dict.fromkeys(names, np.empty(0))).find(name)
    return None if found is None else names.index(found)

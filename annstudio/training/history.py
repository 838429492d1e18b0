"""The numbers of every epoch of a run."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from annstudio.core.table import Table


class Epoch(NamedTuple):
    start: int
    """Which start this is, from 1."""
    number: int
    train: float
    validation: float
    gauges: Mapping[str, float]


class History:
    """Only ever appended to, so that another thread can take a table from it at any time."""

    def __init__(self) -> None:
        self._names = ["start", "epoch", "train", "validation"]
        self._rows = np.empty((0, len(self._names)))
        self._count = 0

    def append(self, epoch: Epoch) -> None:
        if not self._count:
            self._names += epoch.gauges
            self._rows = np.empty((256, len(self._names)), order="F")
        elif self._count == len(self._rows):
            grown = np.empty((2 * self._count, len(self._names)), order="F")
            grown[: self._count] = self._rows
            self._rows = grown
        self._rows[self._count] = (*epoch[:4], *epoch.gauges.values())
        self._count += 1

    def table(self) -> Table:
        # The count is read first, since it is written last.
        count = self._count
        return Table(dict(zip(self._names, self._rows[:count].T, strict=False)))

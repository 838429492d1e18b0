"""The rows of a cluster or a cell: the label that colours them, and their listing."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.figures import Points, Sheet
from annstudio.core.table import Table, is_number
from annstudio.core.text import Message, Text, counted, msg
from annstudio.data.dataset import Dataset
from annstudio.networks.base import Scene

MOST_LABELS = 50
_MOST_NUMBERED = 26
_BANDS = 4

_labellings: WeakKeyDictionary[Dataset, "Labelling | None"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Labelling:
    """The label column as classes. A measurement is cut into quarters."""

    column: str
    codes: Indices
    """For every row of the table; −1 for a blank."""
    names: Sequence[Text]

    @staticmethod
    def of(dataset: Dataset) -> "Labelling | None":
        """None if there is no label, or if it has too many values to colour by."""
        if dataset not in _labellings:
            label = dataset.roles.label
            _labellings[dataset] = _labelling(dataset.parts["train"].table, label) if label else None
        return _labellings[dataset]

    def counts(self, rows: Indices, groups: Indices, count: int) -> Array:
        """How many of these rows each group has of each class, groups x classes."""
        codes, classes = self.codes[rows], len(self.names)
        known = (codes >= 0) & (groups >= 0)
        return np.bincount(groups[known] * classes + codes[known], minlength=count * classes).reshape(count, classes)


def _labelling(table: Table, column: str) -> Labelling | None:
    cells = table[column]
    if is_number(cells) and len(np.unique(known := cells[~np.isnan(cells)])) > _MOST_NUMBERED:
        edges = np.unique(np.quantile(known, np.linspace(0, 1, _BANDS + 1)))
        names = [msg("{low} to {high}", low=edges[at], high=edges[at + 1]) for at in range(len(edges) - 1)]
        return Labelling(column, np.where(np.isnan(cells), -1, np.searchsorted(edges[1:-1], cells)), names)
    codes, labels = table.labels(column)
    return Labelling(column, codes, labels) if 0 < len(labels) <= MOST_LABELS else None


def legend(names: Sequence[Text]) -> list[Points]:
    """Layers that draw nothing, and name the colours of class tiles."""
    return [Points(np.empty(0), np.empty(0), colour, name) for colour, name in enumerate(names)]


def rows_sheet(scene: Scene, rows: Indices, hint: Message) -> Sheet:
    """Rows of the table as the user gave them, with the label first."""
    table, label = scene.dataset.parts["train"].table, scene.dataset.roles.label
    names = sorted(table, key=lambda name: name != label)
    return Sheet(
        [msg("row"), *names],
        [rows + 1, *(table[name][rows] for name in names)],
        digits=7,
        caption=counted(len(rows), "{n} row. {hint}", "{n} rows. {hint}", hint=hint),
        caption_printed=False,
    )

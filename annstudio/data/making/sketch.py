"""Points placed by hand. A sketch never changes: each edit gives a new one, so undoing is going back."""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError, TooLargeError
from annstudio.core.table import Table, is_number, texts
from annstudio.core.text import Message, counted, msg, tr
from annstudio.data.roles import Roles, is_class
from annstudio.data.setup import Setup

MOST_POINTS = 3000
MOST_CLASSES = 10
_CURVE_STEPS = 100


class Mode(Enum):
    CLASSES = msg("Classes##the task")
    CLUSTERS = msg("Clusters##the task")
    CURVE = msg("Curve")


@dataclass(frozen=True, eq=False)
class Sketch:
    mode: Mode = Mode.CLASSES
    points: Array = field(default_factory=lambda: np.empty((0, 2)))
    classes: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    """Each point's place in `levels`. The other modes keep them, unseen."""
    levels: tuple[str, ...] = tuple("ABCDE")
    axes: tuple[str, str] = ("x", "y")
    label: str = "class"
    low: Array = field(default_factory=lambda: np.full(2, -1.0))
    high: Array = field(default_factory=lambda: np.full(2, 1.0))
    """With `low`, the corners of the canvas."""
    notes: tuple[Message, ...] = ()

    @property
    def size(self) -> Array:
        return self.high - self.low

    def added(self, points: Array, level: int = 0) -> Self:
        """Those off the canvas are dropped."""
        points = points[((self.low <= points) & (points <= self.high)).all(axis=1)]
        _require_room(len(self.points) + len(points))
        classes = np.append(self.classes, np.full(len(points), level))
        return replace(self, points=np.vstack([self.points, self._tidy(points)]), classes=classes)

    def sprayed(self, centre: Array, reach: Array, level: int, rng: np.random.Generator, count: int = 3) -> Self:
        return self.added(centre + reach * rng.normal(0, 0.5, (count, 2)), level)

    def stroked(self, start: Array, end: Array) -> Self:
        """A piece of a curve, as points at even steps across. It replaces the points that it passes over."""
        step = self.size[0] / _CURVE_STEPS
        ends = np.array(sorted([start.tolist(), end.tolist()])).clip(self.low, self.high)
        places = np.floor((self.points[:, 0] - self.low[0]) / step)
        first, last = np.floor((ends[:, 0] - self.low[0]) / step).clip(0, _CURVE_STEPS - 1)
        x = self.low[0] + step * (np.arange(first, last + 1) + 0.5)
        passed = np.flatnonzero((first <= places) & (places <= last))
        return self.without(passed).added(np.column_stack([x, np.interp(x, *ends.T)]))

    def moved(self, at: int, place: Array) -> Self:
        points = self.points.copy()
        points[at] = self._tidy(place.clip(self.low, self.high))
        return replace(self, points=points)

    def without(self, rows: Indices | slice) -> Self:
        return replace(self, points=np.delete(self.points, rows, axis=0), classes=np.delete(self.classes, rows))

    def near(self, place: Array, reach: Array) -> Indices:
        """The points within an ellipse about a place, nearest first."""
        distances = np.square((self.points - place) / reach).sum(axis=1)
        within = np.flatnonzero(distances <= 1)
        return within[np.argsort(distances[within])]

    def _tidy(self, points: Array) -> Array:
        """Without the digits that no hand can mean."""
        digits = 3 - np.floor(np.log10(self.size)).astype(int)
        return np.stack([points[..., at].round(digits[at]) for at in (0, 1)], axis=-1) + 0.0

    @property
    def lack(self) -> Message | None:
        """What must still be drawn before a network can learn from it."""
        if self.mode is Mode.CLASSES:
            few = len(np.unique(self.classes)) < 2
            return msg("Place points of at least two classes.") if few else None
        if self.mode is Mode.CURVE:
            few = len(np.unique(self.points[:, 0])) < 2
            return msg("Draw a curve from left to right, or place at least two points.") if few else None
        return msg("Place at least two points.") if len(np.unique(self.points, axis=0)) < 2 else None

    def table(self) -> Table:
        order = np.argsort(self.points[:, 0], kind="stable") if self.mode is Mode.CURVE else slice(None)
        columns = dict(zip(self.axes, self.points[order].T.copy(), strict=True))
        if self.mode is Mode.CLASSES:
            columns[self.label] = texts(self.levels)[self.classes]
        return Table(columns, name=tr("drawing"))

    def setup(self) -> Setup:
        if self.mode is Mode.CURVE:
            return Setup(inputs=self.axes[:1], targets=self.axes[1:], task="regress")
        return Setup(inputs=self.axes, targets=(self.label,) if self.mode is Mode.CLASSES else None)

    @classmethod
    def of(cls, table: Table, roles: Roles, task: str | None = None) -> Self:
        """A copy of the inputs and the first target."""
        inputs, target = roles.inputs, next(iter(roles.targets), None)
        if not all(is_number(table[name]) for name in inputs) or len(inputs) not in ((1, 2) if target else (2,)):
            raise DataError(
                msg("The canvas takes two inputs of numbers, or one and a target. Choose them on the Data tab.")
            )
        _require_room(table.rows)
        sketch, notes = cls(Mode.CURVE if len(inputs) == 1 else Mode.CLUSTERS), []
        values, classes = [table[name] for name in inputs], np.zeros(table.rows, np.intp)
        if target and len(inputs) == 1:
            codes, levels = table.labels(target)
            values.append(table[target] if is_number(table[target]) else np.where(codes < 0, np.nan, codes))
            if not is_number(table[target]):
                notes.append(msg("“{name}” is numbered from 0, in this order: {levels}.", name=target, levels=levels))
        elif target and is_class(table, target, np.arange(table.rows), task):
            classes, levels = table.labels(target)
            if len(levels) > MOST_CLASSES:
                raise DataError(msg("The canvas takes {n} classes at most. Choose another target.", n=MOST_CLASSES))
            sketch = replace(sketch, mode=Mode.CLASSES, levels=tuple(levels))
        elif target:
            notes.append(msg("“{name}” is left out, since the canvas has no third axis.", name=target))
        points = np.column_stack(values)
        whole = np.isfinite(points).all(axis=1) & (classes >= 0)
        if not whole.any():
            raise DataError(msg("Every row has a blank in these columns. Choose others on the Data tab."))
        if lost := int((~whole).sum()):
            notes.append(counted(lost, "{n} row with a blank is left out.", "{n} rows with blanks are left out."))
        points, (across, up, *_) = points[whole], (*inputs, target or "")
        margin = np.where(np.ptp(points, axis=0) > 0, 0.15 * np.ptp(points, axis=0), 1 + abs(points[0]) / 10)
        names = (target if sketch.mode is Mode.CLASSES else None, "class", "class 2", "class 3")
        return replace(
            sketch,
            points=points,
            classes=classes[whole],
            axes=(across, up),
            label=next(name for name in names if name and name not in (across, up)),
            low=points.min(axis=0) - margin,
            high=points.max(axis=0) + margin,
            notes=tuple(notes),
        )


def _require_room(points: int) -> None:
    if points > MOST_POINTS:
        raise TooLargeError(
            msg("The canvas holds {n} points at most. Remove some points, or use a shorter table.", n=MOST_POINTS)
        )

"""One row of a table worked through one network. Every change gives a new calculation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.errors import DataError, SettingError
from annstudio.core.figures import Sheet
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.reading import parse_number
from annstudio.networks.base import Network, Trained
from annstudio.training.arithmetic.method import PROBE, Method, WeightTable
from annstudio.training.arithmetic.steps import Step

_LARGEST = 1e100


@dataclass(frozen=True, eq=False, repr=False)
class Calculation:
    kind: type[Method[Any]]
    asked: Network
    origin: Trained
    """The network with its own weights."""
    weights: Weights
    table: Table
    learnt_from: Indices
    """The training rows, in order."""
    row: int
    typed_rate: float | None = None
    probe: Array | None = field(default=None, kw_only=True)
    """Coded values that were typed over the row's own."""
    epoch: int = field(default=1, kw_only=True)

    @cached_property
    def _read(self) -> tuple[list[Array], list[Array]]:
        row = self.table.take(slice(self.row, self.row + 1))
        return self.origin.inputs.read(row), self.origin.targets.read(row)

    @cached_property
    def method(self) -> Method[Any]:
        origin, (inputs, targets) = self.origin, self._read
        p = origin.inputs.code(inputs)[0] if self.probe is None else self.probe
        trained = Trained(origin.network, self.weights, origin.inputs, origin.targets)
        return self.kind(trained, self.asked, p, origin.targets.code(targets).ravel(), self.typed_rate)

    @property
    def _has_targets(self) -> bool:
        return all(np.isfinite(value).all() for value in self._read[1])

    @cached_property
    @np.errstate(all="ignore")
    def _parts(self) -> tuple[list[Step], list[Step]]:
        return self.method.forwards(), self.method.backwards() if self._has_targets else []

    @property
    def steps(self) -> list[Step]:
        return [step for part in self._parts for step in part]

    @property
    def values(self) -> dict[str, Array]:
        """Everything that the steps work out, such as "n1", "a1", "E", "delta2", "gradient W1" and "change W1"."""
        return {quantity.key: quantity.values for step in self.steps for quantity in step.quantities}

    @property
    def learns(self) -> bool:
        return bool(self._parts[1])

    @property
    def rate(self) -> float | None:
        return self.method.rate if self.kind.has_rate else None

    @property
    def edited(self) -> bool:
        return self.weights is not self.origin.weights

    @property
    def notes(self) -> list[Message]:
        """What is special about this row, and how training differs from these steps."""
        notes = []
        if not self._has_targets:
            notes.append(msg("This row's target is blank or unknown, so there is no error to learn from."))
        elif self.row not in self.learnt_from:
            notes.append(msg("This row is held out, so training never learns from it."))
        if not all(np.isfinite(value).all() for value in self._read[0]):
            notes.append(msg("A blank or unknown input was filled in."))
        return [*notes, *self.method.remarks()]

    def at(self, row: int) -> Self:
        """The same weights on another row, counted from 0."""
        if not isinstance(row, Integral) or not 0 <= row < self.table.rows:
            raise DataError(msg("Give a row from 0 to {last}.", last=self.table.rows - 1))
        return replace(self, row=row, probe=None)

    def at_rate(self, rate: float | str | None) -> Self:
        """None, or no text, is the trainer's own rate."""
        if rate is None or rate == "":
            return replace(self, typed_rate=None)
        if not self.kind.has_rate:
            raise SettingError(msg("This network's rule has no learning rate."))
        if (value := _number(rate)) <= 0:
            raise SettingError(msg("The learning rate must be above zero."))
        return replace(self, typed_rate=value)

    def applied(self) -> Self:
        """With this row's changes made, at the next training row."""
        after = self.method.after if self.learns else self.weights
        if not all(np.all(abs(after[key]) < _LARGEST) for key in self._shapes):
            raise SettingError(msg("These changes would make the weights too large. Lower the rate."))
        later = self.learnt_from[self.learnt_from > self.row]
        moved = self.at(int((later if later.size else self.learnt_from)[0]))
        return replace(moved, weights=after, epoch=self.epoch + (not later.size))

    def reset(self) -> Self:
        return replace(self, weights=self.origin.weights, probe=None, epoch=1)

    def following(self, earlier: "Calculation", with_origin: bool = False) -> Self:
        """After a change of the table or the settings: with what was done to `earlier`, as far as it still fits."""
        if earlier.kind is not self.kind or earlier.origin.inputs.units != self.origin.inputs.units:
            return self
        moved = self.at(min(earlier.row, self.table.rows - 1))
        if earlier.method.own_rate() == self.method.own_rate():
            moved = replace(moved, typed_rate=earlier.typed_rate)
        if (shapes := self._shapes) != earlier._shapes:
            return moved
        if with_origin:
            own = self.weights | {key: earlier.origin.weights[key] for key in shapes}
            moved = replace(moved, origin=replace(self.origin, weights=own), weights=own)
        if not earlier.edited:
            return moved
        return replace(moved, weights=self.weights | {key: earlier.weights[key] for key in shapes}, epoch=earlier.epoch)

    @property
    def continuing(self) -> Network:
        """The network that trains on from these weights."""
        return self.kind.continuing(self.asked, self.rate)

    @property
    def _shapes(self) -> dict[str, tuple[int, ...]]:
        return {key: self.weights[key].shape for table in self.tables for key in table.keys if key != PROBE}

    # Weights that are typed in.

    @cached_property
    @np.errstate(all="ignore")
    def tables(self) -> list[WeightTable]:
        return self.method.tables()

    @property
    def _arrays(self) -> Weights:
        return self.weights | {PROBE: self.method.p}

    def sheet(self, table: WeightTable) -> Sheet:
        return Sheet(table.headers, list(self._cells(table).T), table.names, digits=7)

    def _cells(self, table: WeightTable) -> Array:
        return np.column_stack([self._arrays[key] for key in table.keys])

    def with_weights(self, given: Mapping[str, Any]) -> Self:
        """With some of the named arrays replaced."""
        arrays, known = self._arrays, [key for table in self.tables for key in table.keys]
        for key, values in given.items():
            if key not in known:
                raise SettingError(msg("There are no weights “{name}”. Use {names}.", name=key, names=known))
            cells = np.asarray(values, dtype=object)
            if cells.squeeze().shape != arrays[key].squeeze().shape:
                shape = "×".join(map(str, arrays[key].shape))
                raise SettingError(msg("{name} needs {shape} numbers.", name=key, shape=shape))
            arrays[key] = np.reshape([_number(cell) for cell in cells.flat], arrays[key].shape)
        return self._with(arrays, {key: np.full(array.shape, key in given) for key, array in arrays.items()})

    def with_cells(self, table: WeightTable, top: int, left: int, lines: Sequence[Sequence[str]]) -> Self:
        """With a block of one table's cells typed over."""
        cells = self._cells(table)
        height, width = len(lines), max(map(len, lines), default=0)
        if top + height > len(cells) or left + width > cells.shape[1]:
            raise SettingError(
                msg(
                    "These are {rows} × {columns} numbers, and from that cell there is room for {down} × {across}.",
                    rows=height,
                    columns=width,
                    down=len(cells) - top,
                    across=cells.shape[1] - left,
                )
            )
        marks = np.zeros(cells.shape, bool)
        for row, line in enumerate(lines, top):
            cells[row, left : left + len(line)] = [_number(text) for text in line]
            marks[row, left : left + len(line)] = True
        arrays, first = self._arrays, 0
        typed = {key: np.zeros(array.shape, bool) for key, array in arrays.items()}
        for key in table.keys:
            own = slice(first, first := first + arrays[key].size // len(cells))
            arrays[key], typed[key] = (block[:, own].reshape(arrays[key].shape).copy() for block in (cells, marks))
        return self._with(arrays, typed)

    def _with(self, arrays: Weights, typed: Weights) -> Self:
        arrays = self.method.accepted(arrays, typed)
        probe = arrays.pop(PROBE)
        changed = any(typed[key].any() for key in arrays)
        return replace(
            self, weights=arrays if changed else self.weights, probe=probe if typed[PROBE].any() else self.probe
        )

    def __str__(self) -> str:
        steps = [f"{number}. {step}" for number, step in enumerate(self.steps, 1)]
        heading = msg("Row {row}", row=self.row + 1)
        if self.rate:
            heading = msg("Row {row}, learning rate η = {rate}", row=self.row + 1, rate=self.rate)
        return "\n".join(map(str, [heading, *steps, *self.notes]))

    def __repr__(self) -> str:
        return f"<Calculation of {self.asked.key} on row {self.row}>"


def _number(given: Any) -> float:
    value = parse_number(str(given).strip())
    if value is None or not abs(value) < _LARGEST:
        raise SettingError(msg("“{text}” is not a number that can be used here.", text=str(given)))
    return value

"""A calculation as it is written on paper. Lines are only spelt when asked for, since a step can have millions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Light
from annstudio.core.text import Message, Text, counted
from annstudio.training.arithmetic.writing import below, six

MOST_LINES = 40
"""Of one step, in print or on one page."""


class Line(NamedTuple):
    symbol: str
    numbers: str
    """The formula with the numbers put in."""
    value: float
    about: Text

    def __str__(self) -> str:
        equation = " = ".join(filter(None, (self.symbol, self.numbers, six(self.value))))
        return f"{equation}   [{self.about}]" if self.about else equation


@dataclass(frozen=True, eq=False)
class Quantity:
    """An array that a step works out, with a line for each entry."""

    key: str
    symbol: str
    values: Array
    numbers: Callable[..., str]
    """Takes an entry's indices."""
    names: Sequence[Text] = ()
    """Of the units along the first axis."""
    unit: int | None = None
    """The only unit that has lines."""

    @property
    def _written(self) -> Array:
        return self.values if self.unit is None else self.values[self.unit]

    @property
    def count(self) -> int:
        return self._written.size

    def line(self, at: int) -> Line:
        place = tuple(int(index) for index in np.unravel_index(at, self._written.shape))
        place = place if self.unit is None else (self.unit, *place)
        about = self.names[place[0]] if self.names else ""
        return Line(self.symbol + below(*place), self.numbers(*place), float(self.values[place]), about)


@dataclass(frozen=True, eq=False)
class Step:
    title: Message
    formulas: Sequence[str]
    quantities: Sequence[Quantity]
    light: Light
    notes: Sequence[Message] = ()
    weights: str | None = None
    """The name of the weights that it is about."""

    @property
    def count(self) -> int:
        return sum(quantity.count for quantity in self.quantities)

    def lines(self, first: int = 0, most: int = MOST_LINES) -> Iterator[Line]:
        for quantity in self.quantities:
            yield from map(quantity.line, range(max(first, 0), min(first + most, quantity.count)))
            first -= quantity.count

    def __str__(self) -> str:
        lines: list[object] = [*self.formulas, *self.lines(), *self.notes]
        if (rest := self.count - MOST_LINES) > 0:
            lines.append(counted(rest, "({n} more line)", "({n} more lines)"))
        return "\n    ".join(map(str, [self.title, *lines]))

"""From the user's columns to the network's numbers and back: categories, blanks and scaling.

A code first *reads* its column as floats (a number, or a category's position) with NaN for a blank
and infinity for a cell that it cannot use, and then *codes* those values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.limits import require_memory
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, cell_text, folded, is_date, is_number, is_text, texts
from annstudio.core.text import Message, counted, msg
from annstudio.data.reading import parse_date, parse_number
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.heads import Head

UNUSABLE = np.inf
_FAR = 0.25
"""How far past the training range, as a share of it, an input may lie without a warning."""
_LATEST_DAY = 3e6


@dataclass(frozen=True)
class NumberCode:
    """coded = (value − centre) / spread. A spread of 0 marks a constant, which codes as 0 whatever comes."""

    name: str
    centre: float
    spread: float
    fill: float
    low: float
    high: float
    date: bool = False
    """Dates count in days since 1970."""
    missing: tuple[float, ...] = ()
    """Values such as -200 that the user declared to mean a blank. They mean that in new tables too."""
    whole: bool = False
    """Whether training saw only whole numbers, or whole days."""

    @classmethod
    def fit(cls, name: str, column: Array, scaling: str, fill: str, reach: tuple[float, float]) -> "NumberCode":
        values = _days(column) if is_date(column) else column
        # A blank makes the least value NaN.
        if np.isnan(least := values.min(initial=np.inf)):
            values = values[~np.isnan(values)]
            least = values.min(initial=np.inf)
        if not values.size:
            return cls(name, 0, 0, 0, 0, 0)
        low, high = float(least), float(values.max())
        # Halves first, and statistics on the unit scale, so that huge and tiny values neither overflow nor vanish.
        middle, half = low / 2 + high / 2, high / 2 - low / 2
        mean = deviation = 0.0
        if scaling == "standard" or fill == "mean":
            unit = (values - middle) / (half or 1)
            mean, deviation = middle + half * float(unit.mean()), half * float(unit.std(ddof=1)) if half else 0.0
        if scaling == "none":
            centre, spread = 0.0, 1.0
        elif scaling == "standard":
            centre, spread = mean, deviation
        else:
            spread = half / ((reach[1] - reach[0]) / 2)
            centre = middle - spread * (reach[0] + reach[1]) / 2
        stand_in = {"mean": mean, "zero": 0.0}[fill] if fill in ("mean", "zero") else _median(values)
        whole = low % 1 == high % 1 == 0 and bool((np.rint(values) == values).all())
        return cls(name, centre, spread, stand_in, low, high, is_date(column), whole=whole)

    @property
    def units(self) -> list[str]:
        return [self.name]

    def read(self, table: Table, column: str) -> Array:
        values = self._values(table, column)
        return np.where(np.isin(values, self.missing), np.nan, values) if self.missing else values

    def _values(self, table: Table, column: str) -> Array:
        cells = table[column]
        if is_text(cells):
            codes, labels = table.labels(column)
            return np.array([*map(self._typed, labels), np.nan])[codes]
        if is_date(cells) != self.date:
            return np.where(np.isnan(cells), np.nan, UNUSABLE)
        return _days(cells) if self.date else cells

    def _typed(self, text: str) -> float:
        if self.date:
            date = parse_date(text)
            return UNUSABLE if date is None else float(_days(np.array(date)))
        return UNUSABLE if (value := parse_number(text)) is None else value

    @np.errstate(over="ignore")
    def code(self, values: Array, out: Array) -> None:
        np.subtract(values, self.centre, out=out[:, 0])
        if not (known := np.isfinite(values)).all():
            out[~known] = self.fill - self.centre
        out /= self.spread or np.inf

    def decode(self, coded: Array) -> Array:
        return self.centre + self.spread * coded[:, 0]

    def column(self, values: Array) -> Array:
        """Read values as a column of the user's own numbers or dates."""
        return np.rint(values.clip(-_LATEST_DAY, _LATEST_DAY) * 86400).astype("M8[s]") if self.date else values

    def shown(self, value: float) -> str:
        return cell_text(np.datetime64(round(value * 86400), "s")) if self.date else f"{value:.6g}"

    def unusable(self, text: str) -> Message:
        if self.date:
            return msg("no answer: {name} is “{text}”, not a date", name=self.name, text=text)
        return msg("no answer: {name} is “{text}”, not a number", name=self.name, text=text)

    def far_out(self, values: Array) -> Array:
        margin = _FAR * self.high - _FAR * self.low
        return np.isfinite(values) & ((values < self.low - margin) | (values > self.high + margin))


@dataclass(frozen=True)
class CategoryCode:
    """Two levels code as one unit, 0 or 1; more as one unit each."""

    name: str
    levels: tuple[str, ...]
    fill: float
    """The position of the commonest level."""
    numeric: bool = False
    """The levels are numbers, and are given back as numbers."""

    date: ClassVar[bool] = False

    @classmethod
    def fit(cls, table: Table, name: str, rows: Indices) -> "CategoryCode":
        codes, labels = table.labels(name)
        own = codes[rows]
        used, counts = np.unique(own[own >= 0], return_counts=True)
        if not used.size:
            raise DataError(msg("“{name}” is empty in all training rows. Leave it out.", name=name))
        return cls(name, tuple(labels[code] for code in used), float(counts.argmax()), is_number(table[name]))

    @property
    def low(self) -> float:
        return 0.0

    @property
    def high(self) -> float:
        return len(self.levels) - 1.0

    @property
    def units(self) -> list[str]:
        return [f"{self.name}={level}" for level in (self.levels if len(self.levels) > 2 else self.levels[-1:])]

    def read(self, table: Table, column: str) -> Array:
        codes, labels = table.labels(column)
        values = np.array([*(self._position(label, is_text(table[column])) for label in labels), np.nan])[codes]
        # A mark such as NA was read as a blank, but this model knows it as a level.
        for mark, rows in table.blanked.get(column, {}).items():
            values[rows] = self._positions.get(folded(mark), np.nan)
        return values

    def _position(self, label: str, typed: bool) -> float:
        if (exact := self._positions.get(folded(label))) is not None:
            return exact
        # A column that happens to hold only levels like 01 and 2.0 was read as numbers, and lost their spelling.
        number = parse_number(label)
        if number is None or (typed and not self.numeric):
            return UNUSABLE
        same = [position for position, level in enumerate(self.levels) if parse_number(level) == number]
        return same[0] if len(same) == 1 else UNUSABLE

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {folded(level): position for position, level in enumerate(self.levels)}

    def code(self, values: Array, out: Array) -> None:
        out[:] = Head(0, len(self.levels)).code(np.where(np.isfinite(values), np.rint(values), self.fill))

    def decode(self, coded: Array) -> Array:
        return Head(0, len(self.levels)).winners(coded).astype(float)

    def column(self, positions: Array) -> Array:
        """Positions as a column of the user's own labels. NaN gives a blank."""
        labels = np.array([*map(float, self.levels), np.nan]) if self.numeric else texts([*self.levels, ""])
        return labels[np.where(np.isnan(positions), -1, positions).astype(int)]

    def shown(self, value: float) -> str:
        return self.levels[int(value)]

    def unusable(self, text: str) -> Message:
        return msg("no answer: {name} is “{text}”, which training never saw", name=self.name, text=text)

    def far_out(self, values: Array) -> Array:
        return np.zeros(len(values), bool)


Code = NumberCode | CategoryCode


@dataclass(frozen=True)
class Coding:
    """The codes of all inputs, or of all targets, fitted on the training rows."""

    codes: tuple[Code, ...]

    @property
    def names(self) -> list[str]:
        return [code.name for code in self.codes]

    @cached_property
    def units(self) -> list[str]:
        """A name for each coded column."""
        return [unit for code in self.codes for unit in code.units]

    @cached_property
    def heads(self) -> tuple[Head, ...]:
        heads: list[Head] = []
        for code in self.codes:
            classes = len(code.levels) if isinstance(code, CategoryCode) else 0
            heads.append(Head(heads[-1].units.stop if heads else 0, classes))
        return tuple(heads)

    @cached_property
    def scaling(self) -> tuple[Array, Array]:
        """The centre and the spread of each coded column. A category's units have 0 and 1."""
        pairs = [(code.centre, code.spread) if isinstance(code, NumberCode) else (0.0, 1.0) for code in self.codes]
        centres, spreads = np.repeat(np.reshape(pairs, (-1, 2)), [head.width for head in self.heads], axis=0).T
        return centres, spreads

    def columns_in(self, table: Table) -> list[str]:
        """The table's column for each code. An exact name is never lent to another code as a loose match."""
        spare = Table({name: table[name] for name in table.keys() - set(self.names)})
        found = [name if name in table else spare.find(name) for name in self.names]
        if missing := [name for name, column in zip(self.names, found, strict=True) if column is None]:
            raise DataError(
                counted(
                    len(missing),
                    "The table lacks the column {missing}, which the network needs. It has: {present}.",
                    "The table lacks the columns {missing}, which the network needs. It has: {present}.",
                    missing=[f"“{name}”" for name in missing],
                    present=list(table),
                )
            )
        return [column for column in found if column is not None]

    def read(self, table: Table) -> list[Array]:
        return [code.read(table, column) for code, column in zip(self.codes, self.columns_in(table), strict=True)]

    def code(self, values: Sequence[Array], rows: Indices | slice = slice(None)) -> Array:
        """Read values as a matrix, rows x units."""
        count = len(rows) if not isinstance(rows, slice) else len(values[0][rows]) if values else 0
        require_room_to_code(count, len(self.units))
        coded = np.empty((count, len(self.units)), order="F")
        for code, head, column in zip(self.codes, self.heads, values, strict=True):
            checkpoint()
            own = column[rows]
            for block in row_blocks(count, head.width, 2**19):
                code.code(own[block], coded[block, head.units])
        return coded

    def decode(self, coded: Array) -> list[Array]:
        return [code.decode(coded[:, head.units]) for code, head in zip(self.codes, self.heads, strict=True)]

    def doubts(self, values: Sequence[Array]) -> Iterator[tuple[Array, Message]]:
        """The rows whose answer deserves a warning, for each cause."""
        for code, read in zip(self.codes, values, strict=True):
            yield np.isnan(read), msg("{name} is blank, so {fill} was used", name=code.name, fill=code.shown(code.fill))
            ends = {"low": code.shown(code.low), "high": code.shown(code.high)}
            yield (
                code.far_out(read),
                msg("{name} is far outside the training range, {low} to {high}", name=code.name, **ends),
            )

    def refusals(self, table: Table, values: Sequence[Array]) -> Iterator[tuple[Array, Message]]:
        """The rows that get no answer, for each cell that cannot be used."""
        for code, column, read in zip(self.codes, self.columns_in(table), values, strict=True):
            if (rows := np.flatnonzero(np.isinf(read))).size:
                codes, labels = table.labels(column)
                rows = rows[np.argsort(codes[rows], kind="stable")]
                for same in np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1):
                    yield same, code.unusable(labels[codes[same[0]]])


def require_room_to_code(rows: int, units: int) -> None:
    require_memory(
        rows * units,
        msg("Coding {rows} rows as {units} numbers each", rows=rows, units=units),
        msg("Use fewer rows, or leave out the columns with many categories."),
    )


def _days(dates: Array) -> Array:
    return (dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


def _median(values: Array) -> float:
    # numpy has vector code for partitioning at one place, but not at two.
    halves = np.partition(values, upper := len(values) // 2)
    return float((halves[upper] if len(values) % 2 else halves[:upper].max()) / 2 + halves[upper] / 2)

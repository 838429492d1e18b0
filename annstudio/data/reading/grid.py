"""What every format is turned into: numbered rows of cells, handed over a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.text import msg
from annstudio.data.reading.cells import VALUES, Cell, Kind, kind_of, tidy
from annstudio.data.reading.notes import shortened

CELLS_PER_BATCH = 30_000
FEWEST_ROWS_PER_BATCH = 16


@dataclass
class Row:
    line: int
    cells: Sequence[Cell]

    @cached_property
    def kinds(self) -> list[Kind]:
        return [kind_of(cell) for cell in self.cells]

    @cached_property
    def texts(self) -> list[str]:
        return [tidy(cell) for cell in self.cells]

    @cached_property
    def filled(self) -> list[int]:
        """The places of the cells that hold something."""
        return [place for place, text in enumerate(self.texts) if text]

    @property
    def is_empty(self) -> bool:
        return not any(not isinstance(cell, str) or tidy(cell) for cell in self.cells)

    @property
    def has_values(self) -> bool:
        return any(kind in VALUES for kind in self.kinds)

    @property
    def label(self) -> str:
        """The first cell that holds something."""
        return next(filter(None, self.texts), "")

    @property
    def quoted(self) -> str:
        return shortened(" ".join(self.texts))

    def kind(self, place: int) -> Kind:
        return self.kinds[place] if place < len(self.cells) else Kind.EMPTY


@dataclass(frozen=True)
class Coded:
    """Cells as positions among their distinct texts."""

    codes: Array
    words: list[str]


@dataclass(frozen=True)
class Block:
    """Consecutive lines that hold nothing but data, already in columns."""

    count: int
    columns: list[Array | Coded]
    first_line: int = 0


@dataclass
class Plan:
    """What the head of a long table promises of the rest, so that numbers need not be kept as text."""

    numeric: list[bool]
    decimal: str | None
    marks: set[str] = field(default_factory=set)
    """The missing marks met so far among the numbers."""


class Grid:
    separator: str | None = None
    """None where the cells never were one line of text."""
    sheets: tuple[str, ...] = ()

    def __init__(self, rows: Iterator[Row], height: int) -> None:
        self._rows = rows
        self._height = height
        self._line = 0

    @property
    def done(self) -> float:
        return min(1.0, self._line / max(1, self._height))

    def expected_rows(self) -> float:
        return self._height

    def rows(self) -> list[Row]:
        """The next few rows; none at the end."""
        batch = list(islice(self._rows, 1))
        if batch:
            batch += islice(self._rows, rows_per_batch(len(batch[0].cells)))
            self._line = batch[-1].line
        return batch

    def block(self, plan: Plan) -> Block | None:
        """The next many rows at once, where the format has a quicker way and they keep to the plan."""
        return None


def rows_per_batch(width: int) -> int:
    return max(FEWEST_ROWS_PER_BATCH, CELLS_PER_BATCH // (width + 3))


def unreadable(name: str, reason: object) -> DataError:
    return DataError(
        msg(
            "“{name}” is damaged, or is not a table ({reason}). Open it in the program that made it, and save it as "
            "CSV or xlsx.",
            name=name,
            reason=shortened(str(reason)),
        )
    )

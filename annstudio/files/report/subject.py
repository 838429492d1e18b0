"""What a report is about, and how it gets its pictures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from annstudio.analysis.standings import Standings
from annstudio.core.figures import Diagram, Options, Plot
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.files.project_file import Entry, Study
from annstudio.training.model import Model
from annstudio.training.result import Result

Draw = Callable[[Plot | Diagram, int, int], bytes]
"""A figure as a PNG, laid out for this width and height in screen pixels. Only the window's package can do that."""

_FROM_A_SEARCH = {msg("found best").id, msg("best single network").id}


@dataclass(frozen=True, eq=False)
class Subject:
    model: Model
    result: Result | None = None
    """None for a network from a file, whose table is not at hand."""
    table: Table | None = None
    """As it was read. A series is trained on a copy in even steps."""
    seed: int | None = None
    """The run's own, which a run that trains further need not share with its split."""
    origin: Message | None = None
    standings: Standings | None = None
    """Of the search that found it."""
    options: Options = field(default_factory=dict)
    forecast: Table | None = None
    """By default, a forecaster's is made as far ahead as it was tested."""
    history: Table | None = None
    """A newer table that the forecast went on from."""

    @classmethod
    def of(cls, entry: Entry, study: Study | None = None) -> Self:
        model = entry.result.model if entry.result else entry.model
        assert model
        found = entry.origin and entry.origin.id in _FROM_A_SEARCH and study and study.table is entry.table
        standings = study.standings if study and found else None
        # A later search or comparison takes the place of the one that found it.
        judged = entry.result.assessment.verdict.sentences[0] if entry.result else None
        if standings and not (standings.verdict and str(judged) in str(standings.verdict)):
            standings = None
        return cls(
            model, entry.result, entry.table, entry.setup.seed if entry.result else None, entry.origin, standings
        )

    @property
    def searched(self) -> bool:
        return bool(self.standings or (self.origin and self.origin.id in _FROM_A_SEARCH))

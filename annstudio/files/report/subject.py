"""What a report is about, and how it gets its pictures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from annstudio.analysis.standings import Standings
from annstudio.core.figures import Diagram, Options, Plot
from annstudio.core.table import Table
from annstudio.core.text import Message
from annstudio.files.origins import from_a_search
from annstudio.files.project_file import Entry, Study
from annstudio.training.model import Model
from annstudio.training.result import Result

Draw = Callable[[Plot | Diagram, int, int], bytes]
"""A figure as a PNG, laid out for this width and height in screen pixels. Only the window's package can do that."""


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
    steps: int | None = None
    """Of the forecast. By default it goes as far ahead as was tested."""
    future: Table | None = None
    history: Table | None = None
    """A newer table that the forecast goes on from."""

    @classmethod
    def of(cls, entry: Entry, study: Study | None = None) -> Self:
        model = entry.result.model if entry.result else entry.model
        assert model
        found = from_a_search(entry.origin) and study and study.table is entry.table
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
        return bool(self.standings) or from_a_search(self.origin)

"""A trained network, complete: it takes the user's columns and answers in the user's units."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.table import Table, uniquely_named
from annstudio.core.text import Message, counted, msg, tr
from annstudio.data.convert import as_table
from annstudio.networks.base import Task, Trained
from annstudio.training.assessment import Verdict
from annstudio.training.by_position import in_words, matched, renamed
from annstudio.training.intervals import Intervals
from annstudio.training.lineage import UNKNOWN, Lineage
from annstudio.training.tasks import handler_of
from annstudio.training.tasks.base import Answers
from annstudio.training.tasks.series.forecasting import forecast
from annstudio.training.tasks.series.scoring import is_forecaster


@dataclass(frozen=True, eq=False, repr=False)
class Model(Trained):
    split: Mapping[str, str]
    """The settings that split the rows. Training further splits them alike, so that the test rows stay unseen."""
    judge: Callable[[], Verdict]
    intervals: Intervals | None = None
    lineage: Lineage = UNKNOWN

    @property
    def verdict(self) -> Verdict:
        return self.judge()

    @property
    def predicts(self) -> bool:
        return handler_of(self.network).predicts

    def require_predicts(self) -> None:
        if not self.predicts:
            raise DataError(
                msg("{network} solves one table, so it has nothing to save or predict.", network=self.network.title)
            )

    @property
    def by_row(self) -> bool:
        """Whether a row can be answered on its own."""
        return handler_of(self.network).by_row

    @property
    def forecasts(self) -> bool:
        return self.network.task is Task.SERIES and is_forecaster(self)

    @property
    def horizon(self) -> int:
        """How many steps ahead a forecaster was scored."""
        return int(self.context["horizon"])

    def predict(self, table: Any) -> Table:
        """A row for each row given: the answers, a warning where one is due, class probabilities and intervals."""
        answers, warnings = self.answer(as_table(table))
        return Table(uniquely_named([*answers.main, ("warning", warnings), *answers.further]))

    def annotate(self, table: Any, by_position: bool = False) -> Table:
        """The given columns, with the answers after them. `by_position` ignores their names, and adds a note."""
        given = as_table(table)
        pairs = self.matched_by_position(given) if by_position else {}
        answers, warnings = self.answer(renamed(given, pairs) if pairs else given)
        columns = [(name, given.as_written(name)) for name in given]
        columns += [(answers.prefix + name, column) for name, column in answers.main]
        notes = [in_words(pairs), *given.messages] if pairs else list(given.messages)
        if warned := int(np.sum(warnings != "")):
            notes.append(counted(warned, "{n} row has a warning.", "{n} rows have a warning."))
        return Table(
            uniquely_named([*columns, ("warning", warnings), *answers.further]), name=given.name, messages=notes
        )

    def matched_by_position(self, table: Table) -> dict[str, str]:
        """The input that each column would be taken for."""
        if not self.by_row:
            raise DataError(msg("The columns of a time series can only be matched by name."))
        return matched(self, table)

    def position_offer(self, table: Table) -> dict[str, str]:
        """The same, but empty unless matching by name fails and matching by position does not."""
        with suppress(DataError):
            self.inputs.columns_in(table)
            return {}
        with suppress(DataError):
            return self.matched_by_position(table)
        return {}

    def answer(self, table: Table) -> tuple[Answers, Array]:
        """The answers, and each row's warnings as text."""
        self.require_predicts()
        return self.finished(handler_of(self.network).answer(self, table), table.rows)

    def finished(self, answers: Answers, rows: int) -> tuple[Answers, Array]:
        """Its task's answers with any intervals, and their warnings put into words."""
        if self.intervals:
            answers = self.intervals.around(answers)
        return answers, _warnings(rows, answers.doubts)

    def forecast(self, steps: int | None = None, future: Any = None, history: Any = None) -> Table:
        """The steps after the table that it was trained from, or after `history`: dated, with a 90% interval.

        By default it goes as far as was tested. `future` gives any outside inputs for those steps.
        """
        if not self.forecasts:
            raise DataError(msg("This network does not feed on its own past, so it cannot forecast. Train narx."))
        tables = (None if given is None else as_table(given) for given in (future, history))
        return forecast(self, self.horizon if steps is None else steps, *tables)

    def __repr__(self) -> str:
        return f"<Model {self.network.key}: {', '.join(self.inputs.names)} -> {', '.join(self.targets.names)}>"


def _warnings(count: int, doubts: Iterable[tuple[Array, Message]]) -> Array:
    warnings = np.full(count, "", dtype=object)
    for rows, doubt in doubts:
        if (earlier := warnings[rows]).size:
            warnings[rows] = np.where(earlier == "", earlier, earlier + tr("; ")) + str(doubt)
    return warnings

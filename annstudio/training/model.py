"""A trained network, complete: it takes the user's columns and answers in the user's units."""

from collections.abc import Callable, Iterable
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
from annstudio.training.tasks import handler_of
from annstudio.training.tasks.base import Answers


@dataclass(frozen=True, eq=False, repr=False)
class Model(Trained):
    seed: int
    """It split the rows. Training further splits them the same way, so that the test rows stay unseen."""
    judge: Callable[[], Verdict]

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

    def predict(self, table: Any) -> Table:
        """A row for each row given: the answers, a warning where one is due, and class probabilities."""
        answers = self._answers(as_table(table))
        return Table(uniquely_named([*answers.main, *answers.further]))

    def annotate(self, table: Any) -> Table:
        """The given columns, with the answers after them."""
        given = as_table(table)
        answers = self._answers(given)
        main = [(answers.prefix + name, column) for name, column in answers.main]
        notes = list(given.messages)
        if warned := int(np.sum(answers.further[0][1] != "")):
            notes.append(counted(warned, "{n} row has a warning.", "{n} rows have a warning."))
        return Table(uniquely_named([*given.items(), *main, *answers.further]), name=given.name, messages=notes)

    def _answers(self, table: Table) -> Answers:
        self.require_predicts()
        values = self.inputs.read(table)
        x = self.inputs.code(values)
        outputs = self.outputs(x)
        for column in values:
            outputs[np.isinf(column)] = np.nan
        answers = handler_of(self.network).answers(self, x, outputs)
        # To a memory a blank is a cell to complete, not one to fill in, so its task words those warnings itself.
        doubts = () if self.network.task is Task.MEMORY else self.inputs.doubts(values)
        warnings = _warnings(table.rows, [*self.inputs.refusals(table, values), *doubts, *answers.doubts])
        return Answers(answers.main, [("warning", warnings), *answers.further], prefix=answers.prefix)

    def __repr__(self) -> str:
        return f"<Model {self.network.key}: {', '.join(self.inputs.names)} -> {', '.join(self.targets.names)}>"


def _warnings(count: int, doubts: Iterable[tuple[Array, Message]]) -> Array:
    warnings = np.full(count, "", dtype=object)
    for rows, doubt in doubts:
        if (earlier := warnings[rows]).size:
            warnings[rows] = np.where(earlier == "", earlier, earlier + tr("; ")) + str(doubt)
    return warnings

"""A table made ready for learning: split into parts, then coded by what the training rows alone show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, blanks, is_text
from annstudio.core.text import Message, counted, msg, percent
from annstudio.data.coding import CategoryCode, Coding, NumberCode
from annstudio.data.hints import class_like, give_aways
from annstudio.data.partition import part_masks
from annstudio.data.plan import Plan
from annstudio.data.reading import parse_number
from annstudio.data.roles import CONSTANT, Roles, not_an_input
from annstudio.data.setup import Setup
from annstudio.data.split import PART_NAMES, mixed
from annstudio.numerics.heads import Head

_MOST_DRAWN = 1500


@dataclass(frozen=True, eq=False)
class Samples:
    """Coded rows: inputs x and targets t, rows x units."""

    x: Array
    t: Array

    def take(self, rows: Array) -> "Samples":
        return Samples(self.x[rows], self.t[rows])


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a network may see. The test rows are not in it."""

    train: Samples
    validation: Samples | None
    heads: tuple[Head, ...]

    @property
    def rows(self) -> int:
        return len(self.train.x)

    @property
    def inputs(self) -> int:
        return self.train.x.shape[1]

    @property
    def outputs(self) -> int:
        return self.train.t.shape[1]

    @property
    def classifies(self) -> bool:
        return any(head.classes for head in self.heads)


@dataclass(frozen=True, eq=False)
class Part(Samples):
    table: Table
    rows: Indices
    """Where in the table they came from."""
    actual: list[Array]
    """Each target in the user's units, or as the position of its class (infinity for one that training lacks)."""

    @classmethod
    def of(cls, table: Table, rows: Indices, inputs: Coding, targets: Coding) -> "Part":
        answers = targets.read(table)
        own = _picker(rows)
        x, t = inputs.code(inputs.read(table), own), targets.code(answers, own if answers else rows)
        return cls(x, t, table, rows, [column[rows] for column in answers])

    def take(self, rows: Array) -> "Part":
        return Part(self.x[rows], self.t[rows], self.table, self.rows[rows], [column[rows] for column in self.actual])


class _Notes:
    """The notes that a dataset was given, then its warnings, which are only looked for once somebody reads them."""

    def __set__(self, dataset: "Dataset", notes: Iterable[Message]) -> None:
        vars(dataset)["_notes"] = tuple(notes)

    def __get__(self, dataset: "Dataset | None", _: type) -> tuple[Message, ...]:
        if dataset is None:
            return ()
        # Notes that come back from a file have the warnings among them already.
        return tuple({str(note): note for note in (*vars(dataset)["_notes"], *dataset.leaks)}.values())


@dataclass(frozen=True, eq=False)
class Dataset:
    roles: Roles
    inputs: Coding
    targets: Coding
    parts: Mapping[str, Part]
    """"train", and those of "validation" and "test" that have rows."""
    notes: _Notes = _Notes()
    context: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """Whatever else its task settled from the table, as JSON values."""

    @cached_property
    def leaks(self) -> tuple[Message, ...]:
        """Reasons why a score may be better than the network: give-away columns, and test rows that it has seen."""
        train, test = self.parts["train"], self.parts.get("test")
        found = list(give_aways(train.table, train.rows, self.inputs, self.targets))
        if test is not None:
            few = test.take(thinned(len(test.rows), 1000))
            # Rows that differ in their targets or their first inputs need no closer look.
            alike = train.take(np.flatnonzero(np.isin(_prints(train, 3), _prints(few, 3))))
            if (share := float(np.isin(_prints(few), _prints(alike)).mean())) > 0.5:
                found.append(
                    msg(
                        "{share} of the test rows are also training rows, so the test says little about new rows.",
                        share=percent(share),
                    )
                )
        return tuple(found)

    @cached_property
    def problem(self) -> Problem:
        return Problem(self.parts["train"], self.parts.get("validation"), self.targets.heads)

    @cached_property
    def drawn(self) -> dict[str, Part]:
        """The parts thinned to what a live picture can show."""
        total = sum(len(part.rows) for part in self.parts.values())
        return {
            name: part.take(thinned(len(part.rows), max(100, _MOST_DRAWN * len(part.rows) // total)))
            for name, part in self.parts.items()
        }


def prepare(table: Table, setup: Setup, roles: Roles, plan: Plan) -> Dataset:
    notes = list(roles.notes)
    needed = [*roles.targets, *(roles.inputs if setup.fill == "drop" else ())]
    usable = np.ones(table.rows, bool)
    for name in needed:
        usable &= ~blanks(table[name])
    if left_out := int(np.sum(~usable)):
        names = [name for name in needed if blanks(table[name]).any()]
        notes.append(
            counted(
                left_out,
                "{n} row is left out: it is blank in {names}.",
                "{n} rows are left out: they are blank in {names}.",
                names=names,
            )
        )

    sources: dict[str, tuple[Table, Indices]] = {
        part: (table, np.flatnonzero(mask)) for part, mask in part_masks(table, setup, roles, plan, usable).items()
    }
    for part, given in (("validation", setup.validation_rows), ("test", setup.test_rows)):
        if isinstance(given, Table):
            sources[part] = (given, np.arange(given.rows))
    if not sources["train"][1].size:
        raise DataError(msg("No rows are left for training. Hold fewer out, or fill in the blanks."))

    inputs, targets = plan.codings or _fit_codings(table, sources["train"][1], setup, roles, plan)
    if plan.tests and setup.inputs is None and any(code.low < code.high for code in inputs.codes):
        # Roles came before the split. A column that varies only in held-out rows must not shape the network.
        notes += [not_an_input(code.name, CONSTANT) for code in inputs.codes if code.low == code.high]
        inputs = Coding(tuple(code for code in inputs.codes if code.low < code.high))
        roles = replace(roles, inputs=tuple(inputs.names))
    parts = {}
    for part in PART_NAMES:
        if part in sources and (coded := _coded(part, *sources[part], inputs, targets, notes)).rows.size:
            parts[part] = coded
    if "train" not in parts:
        raise DataError(msg("No row has a class that the network knows. Train a new network on this table."))
    if plan.tests and setup.task is None:
        for code, values in zip(targets.codes, parts["train"].actual, strict=True):
            notes += class_like(code.name, values) if isinstance(code, NumberCode) else []
    return Dataset(roles, inputs, targets, parts, tuple(notes))


def fitted_alike(dataset: Dataset, fill: str) -> bool:
    """Whether the training rows have the ranges and middles that the codes record, as those that they came from do."""
    train = dataset.parts["train"]
    for coding in (dataset.inputs, dataset.targets):
        for code, values in zip(coding.codes, coding.read(train.table), strict=True):
            if isinstance(code, NumberCode):
                own = values[train.rows]
                again = NumberCode.fit(code.name, own[np.isfinite(own)], "none", fill, (-1, 1))
                if (again.low, again.high, again.fill) != (code.low, code.high, code.fill):
                    return False
    return True


def _picker(rows: Indices) -> Indices | slice:
    """A slice where the rows follow each other, which spares a copy of every column."""
    return slice(rows[0], rows[-1] + 1) if len(rows) and (np.diff(rows) == 1).all() else rows


def _prints(part: Part, inputs: int | None = None) -> Array:
    return mixed([*part.t.T, *part.x.T[:inputs]], np.arange(len(part.rows)))


def _fit_codings(table: Table, rows: Indices, setup: Setup, roles: Roles, plan: Plan) -> tuple[Coding, Coding]:
    own = _picker(rows)

    def fitted(name: str, classified: bool, reach: tuple[float, float]) -> NumberCode | CategoryCode:
        checkpoint()
        if classified or is_text(table[name]):
            return CategoryCode.fit(table, name, rows)
        code = NumberCode.fit(name, table[name][own], setup.scaling or plan.scaling, setup.fill, reach)
        marks = (parse_number(mark) for mark in table.blanked.get(name, ()))
        return replace(code, missing=tuple(mark for mark in marks if mark is not None and not np.isnan(mark)))

    targets = tuple(fitted(name, name in plan.classes, plan.reach) for name in roles.targets)
    for code in targets:
        if isinstance(code, CategoryCode) and len(code.levels) < 2:
            raise DataError(msg("The training rows hold only one class of “{name}”. Split at random.", name=code.name))
    return Coding(tuple(fitted(name, False, (-1, 1)) for name in roles.inputs)), Coding(targets)


def _coded(part: str, table: Table, rows: Indices, inputs: Coding, targets: Coding, notes: list[Message]) -> Part:
    try:
        answers, values = targets.read(table), inputs.read(table)
    except DataError as error:
        raise DataError(msg("{part} rows: {error}", part=PART_NAMES[part], error=error.message)) from error
    for code, column in zip(targets.codes, answers, strict=True):
        # A class that training lacks can be tested, and counts as wrong; it cannot be learnt from.
        keeps_unknown = part == "test" and isinstance(code, CategoryCode)
        lost = np.isnan(column[rows]) if keeps_unknown else ~np.isfinite(column[rows])
        if lost.any():
            notes.append(
                msg(
                    "{part} rows left out because “{name}” is blank or unknown to the network: {n}.",
                    part=PART_NAMES[part],
                    name=code.name,
                    n=int(lost.sum()),
                )
            )
            rows = rows[~lost]
    own = _picker(rows)
    if filled := [
        code.name for code, read in zip(inputs.codes, values, strict=True) if not np.isfinite(read)[own].all()
    ]:
        notes.append(
            msg("{part} rows: blank or unknown cells were filled in for {names}.", part=PART_NAMES[part], names=filled)
        )
    return Part.of(table, rows, inputs, targets)

"""A table made ready for learning: split into parts, then coded by what the training rows alone show."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, blanks, is_text
from annstudio.core.text import Message, counted, msg
from annstudio.data.coding import CategoryCode, Coding, NumberCode
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.data.split import (
    DEFAULT_SHARE,
    FEWEST_TO_SPLIT,
    PART_NAMES,
    fingerprints,
    hold_out,
    row_mask,
    stated_parts,
)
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

    def take(self, rows: Array) -> "Part":
        return Part(self.x[rows], self.t[rows], self.table, self.rows[rows], [column[rows] for column in self.actual])


@dataclass(frozen=True, eq=False)
class Dataset:
    roles: Roles
    inputs: Coding
    targets: Coding
    parts: Mapping[str, Part]
    """"train", and those of "validation" and "test" that have rows."""
    notes: tuple[Message, ...]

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


@dataclass(frozen=True)
class Plan:
    """What a task and a kind want of the data, wherever the user has not said."""

    classes: Collection[str] = ()
    """The targets that are classified."""
    scaling: str = "minmax"
    reach: tuple[float, float] = (-1, 1)
    """The range that minmax gives the targets."""
    tests: bool = False
    validates: bool = False
    codings: tuple[Coding, Coding] | None = None
    """Those of a model that is being trained further."""


def stated_masks(table: Table, setup: Setup) -> dict[str, Array]:
    """The held-out rows that the user has named, by a column or by masks."""
    masks = (stated_parts(table, table.require(setup.split_by)) if setup.split_by else None) or {}
    for part, given in (("validation", setup.validation_rows), ("test", setup.test_rows)):
        if isinstance(given, np.ndarray):
            masks[part] = row_mask(given, table)
    if len(masks) == 2 and np.any(masks["test"] & masks["validation"]):
        raise DataError(msg("A row cannot be for both validation and test. Make the two masks disjoint."))
    return masks


def open_rows(table: Table, setup: Setup) -> Indices:
    """The rows that choices may be based on: all but those that the user has held out."""
    if not table.rows:
        raise DataError(msg("The table has no rows."))
    held = np.zeros(table.rows, bool)
    for mask in stated_masks(table, setup).values():
        held |= mask
    if held.all():
        raise DataError(msg("No rows are left for training. Hold fewer out."))
    return np.flatnonzero(~held)


def prepare(table: Table, setup: Setup, roles: Roles, plan: Plan) -> Dataset:
    notes = list(roles.notes)
    needed = [*roles.targets, *(roles.inputs if setup.fill == "drop" else ())]
    usable = np.ones(table.rows, bool)
    for name in needed:
        usable &= ~blanks(table[name])
    if left_out := int(np.sum(~usable)):
        names = [name for name in needed if blanks(table[name]).any()]
        one, many = "{n} row is left out: it is blank in {names}.", "{n} rows are left out: they are blank in {names}."
        notes.append(counted(left_out, one, many, names=names))

    sources: dict[str, tuple[Table, Indices]] = {
        part: (table, np.flatnonzero(mask)) for part, mask in _split(table, setup, roles, plan, usable).items()
    }
    for part, given in (("validation", setup.validation_rows), ("test", setup.test_rows)):
        if isinstance(given, Table):
            sources[part] = (given, np.arange(given.rows))
    if not sources["train"][1].size:
        raise DataError(msg("No rows are left for training. Hold fewer out, or fill in the blanks."))

    inputs, targets = plan.codings or _fit_codings(table, sources["train"][1], setup, roles, plan)
    parts = {}
    for part in PART_NAMES:
        if part in sources and (coded := _coded(part, *sources[part], inputs, targets, notes)).rows.size:
            parts[part] = coded
    return Dataset(roles, inputs, targets, parts, tuple(notes))


def _split(table: Table, setup: Setup, roles: Roles, plan: Plan, usable: Array) -> dict[str, Array]:
    masks = {part: mask & usable for part, mask in stated_masks(table, setup).items()}
    free = usable & ~np.logical_or.reduce([*masks.values(), np.zeros(table.rows, bool)])
    if not masks.get("validation", free).any() and plan.validates:
        masks.pop("validation", None)
    wishes = {
        "test": (setup.test, setup.test_rows, plan.tests),
        "validation": (setup.validation, setup.validation_rows, plan.validates),
    }
    shares = {
        part: share
        for part, (share, given, wanted) in wishes.items()
        if given is None and part not in masks and (share or (share is None and wanted))
    }
    if sum(share or DEFAULT_SHARE for share in shares.values()) >= 1:
        raise DataError(msg("The test and validation shares leave no rows for training. Lower them."))
    rows = np.flatnonzero(free)
    if shares and rows.size:
        by_column = bool(setup.split_by) and stated_parts(table, table.require(setup.split_by or "")) is None
        columns = [table.require(setup.split_by or "")] if by_column else [*roles.inputs, *roles.targets]
        groups = fingerprints(table, columns, rows)
        enough = (len(rows) if by_column else len(np.unique(groups))) >= FEWEST_TO_SPLIT
        wanted_shares = [share or DEFAULT_SHARE * enough for share in shares.values()]
        counts = [max(int(share * usable.sum() + 0.5), int(share > 0)) for share in wanted_shares]
        stratified = plan.classes and setup.split == "random" and not by_column
        strata = table.labels(next(iter(plan.classes)))[0][rows] if stratified else np.zeros(len(rows), np.intp)
        shuffled = setup.split == "random"
        order = np.random.default_rng(setup.seed).permutation(len(rows)) if shuffled else np.arange(len(rows))[::-1]
        for part, chosen in zip(shares, hold_out(groups, strata, order, counts), strict=True):
            masks[part] = np.zeros(table.rows, bool)
            masks[part][rows[chosen]] = True
            free = free & ~masks[part]
    return {"train": free, **masks}


def _fit_codings(table: Table, rows: Indices, setup: Setup, roles: Roles, plan: Plan) -> tuple[Coding, Coding]:
    def fitted(name: str, classified: bool, reach: tuple[float, float]) -> NumberCode | CategoryCode:
        checkpoint()
        if classified or is_text(table[name]):
            return CategoryCode.fit(table, name, rows)
        return NumberCode.fit(name, table[name][rows], setup.scaling or plan.scaling, setup.fill, reach)

    targets = tuple(fitted(name, name in plan.classes, plan.reach) for name in roles.targets)
    for code in targets:
        if isinstance(code, CategoryCode) and len(code.levels) < 2:
            raise DataError(msg("The training rows hold only one class of “{name}”. Split at random.", name=code.name))
    return Coding(tuple(fitted(name, False, (-1, 1)) for name in roles.inputs)), Coding(targets)


def _coded(part: str, table: Table, rows: Indices, inputs: Coding, targets: Coding, notes: list[Message]) -> Part:
    answers = targets.read(table)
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
    values = inputs.read(table)
    if filled := [
        code.name for code, read in zip(inputs.codes, values, strict=True) if not np.isfinite(read[rows]).all()
    ]:
        notes.append(
            msg("{part} rows: blank or unknown cells were filled in for {names}.", part=PART_NAMES[part], names=filled)
        )
    t = targets.code(answers, rows) if answers else np.empty((len(rows), 0))
    return Part(inputs.code(values, rows), t, table, rows, [column[rows] for column in answers])

"""A dataset whose parts are stretches of one series: training first, then validation, then test."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.table import Table, blanks
from annstudio.core.text import Message, counted, msg
from annstudio.data.coding import Coding, NumberCode
from annstudio.data.dataset import Dataset, Problem, Samples, prepare
from annstudio.data.partition import stated_masks
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles
from annstudio.data.series.clock import Clock
from annstudio.data.series.regular import regular
from annstudio.data.setup import Setup
from annstudio.data.split import DEFAULT_SHARE, FEWEST_TO_SPLIT, PART_NAMES
from annstudio.numerics.seasons import bridged, seasons_of

FEWEST_STEPS = 4


@dataclass(frozen=True, eq=False)
class Stretch(Samples):
    """x and t for every step from the beginning of the series to the end of one part, with gaps bridged."""

    known: Array
    """False where a target was absent. Such a step serves as a lag, but is neither learnt from nor scored."""
    first: int = 0
    """Where the part itself begins. Earlier steps are only its history."""

    @cached_property
    def scored(self) -> Indices:
        return self.first + np.flatnonzero(self.known[self.first :])

    def cut(self, end: int, first: int = 0, begin: int = 0) -> "Stretch":
        return Stretch(self.x[begin:end], self.t[begin:end], self.known[begin:end], first - begin)


@dataclass(frozen=True, eq=False)
class SeriesProblem(Problem):
    train: Stretch
    validation: Stretch | None
    zero: Array
    """Each target's coded value of 0, so that t − zero is in proportion to the user's values."""
    seasons: tuple[int, ...]
    """Shortest first."""
    horizon: int

    def latest(self, steps: int) -> "SeriesProblem":
        """For trials on a long series: from where this many steps with a value are left."""
        if len(self.train.scored) <= steps:
            return self
        begin = int(self.train.scored[-steps])
        return replace(self, train=self.train.cut(self.rows, begin, begin), validation=None)


@dataclass(frozen=True, eq=False)
class SeriesDataset(Dataset):
    """Its context holds the clock, the seasons and the horizon. Its parts' table is the regular one."""

    @cached_property
    def leaks(self) -> tuple[Message, ...]:
        """None: a value that comes again later in time is no copy of a training row."""
        return ()

    @property
    def table(self) -> Table:
        return self.parts["train"].table

    @property
    def times(self) -> Array:
        return next(iter(self.table.values()))

    @property
    def clock(self) -> Clock:
        return clock_from(self.context)

    @property
    def seasons(self) -> tuple[int, ...]:
        return tuple(self.context["seasons"])

    @cached_property
    def whole(self) -> Stretch:
        """Up to the last known target. Rows after that only hold future inputs."""
        end = max(int(part.rows[-1]) for part in self.parts.values()) + 1
        return coded_series(self.table, self.inputs, self.targets, self.seasons).cut(end)

    @cached_property
    def plain(self) -> Dataset:
        """The same rows without their order, as the baselines of a sequence's mapping see them."""
        return Dataset(self.roles, self.inputs, self.targets, self.parts)

    def stretch(self, part: str) -> Stretch:
        rows = self.parts[part].rows
        return self.whole.cut(int(rows[-1]) + 1, int(rows[0]))

    @cached_property
    def problem(self) -> SeriesProblem:
        centres, spreads = self.targets.scaling
        validation = self.stretch("validation") if "validation" in self.parts else None
        zero = -centres / np.where(spreads, spreads, np.inf)
        return SeriesProblem(
            self.stretch("train"), validation, self.targets.heads, zero, self.seasons, self.context["horizon"]
        )


def clock_from(context: Mapping[str, Any]) -> Clock:
    stored = context["clock"]
    return Clock(tuple(stored["columns"]), stored["unit"], stored["step"], stored["day"])


def coded_series(table: Table, inputs: Coding, targets: Coding, seasons: Sequence[int]) -> Stretch:
    """A regular table as numbers."""
    sides, known = [], np.ones(table.rows, bool)
    for coding in (inputs, targets):
        values = coding.read(table)
        coded = coding.code(values) if values else np.empty((table.rows, 0))
        for head, read in zip(coding.heads, values, strict=True):
            present = np.isfinite(read)
            known &= present | (coding is inputs)
            for unit in range(head.start, head.units.stop) if not present.all() else ():
                coded[:, unit] = bridged(coded[:, unit], present, seasons[0] if seasons and not head.classes else 0)
        sides.append(np.ascontiguousarray(coded))
    return Stretch(sides[0], sides[1], known)


def inputs_after(table: Table, end: int, inputs: Coding) -> Array:
    """The inputs, as read, in the rows past the last known target: steps x inputs."""
    return np.column_stack([np.empty((table.rows - end, 0)), *(read[end:] for read in inputs.read(table))])


def prepare_series(
    table: Table, setup: Setup, roles: Roles, plan: Plan, time: tuple[str, ...], season: int | None, horizon: int | None
) -> SeriesDataset:
    names = list(dict.fromkeys([*roles.inputs, *roles.targets]))
    series = regular(table, names, time)
    parts = np.zeros(series.table.rows, int)
    masks = stated_masks(table, setup)
    for part, mask in masks.items():
        parts[series.places[mask & (series.places >= 0)]] = list(PART_NAMES).index(part)
    stated = set(masks)
    whole = series.table
    for part, given in (("validation", setup.validation_rows), ("test", setup.test_rows)):
        if isinstance(given, Table):
            whole = _followed_by(whole, series.clock, given, names)
            parts = np.append(parts, np.full(whole.rows - len(parts), list(PART_NAMES).index(part)))
            stated.add(part)

    known = ~np.logical_or.reduce([blanks(whole[name]) for name in roles.targets])
    if known.sum() < FEWEST_STEPS:
        raise DataError(msg("A series needs at least {n} steps with a value.", n=FEWEST_STEPS))
    begin = int(known.argmax())
    whole, known, parts = whole.take(slice(begin, None)), known[begin:], parts[begin:]
    if np.any(np.diff(parts[known]) < 0):
        raise DataError(
            msg("In a series, training rows come first, then validation rows, then test rows. Hold out the latest.")
        )
    _hold_out_latest(parts, known, setup, plan, stated)

    split = Setup(scaling=setup.scaling, test=0, validation=0, validation_rows=parts == 1, test_rows=parts == 2)
    data = prepare(whole, split, roles, replace(plan, tests=False, validates=False))
    if any(isinstance(code, NumberCode) and not code.spread for code in data.targets.codes):
        # Constant so far, it may still move in the rows that a refit or a newer table adds.
        codes = tuple(
            replace(code, spread=code.spread or 1.0) for code in data.targets.codes if isinstance(code, NumberCode)
        )
        data = prepare(whole, split, roles, Plan(codings=(data.inputs, Coding(codes))))
    notes = [*roles.notes, *series.notes]
    if gaps := int(np.sum(~known[: len(known) - known[::-1].argmax()])):
        notes.append(
            counted(
                gaps,
                "{n} step has no value. It was bridged from earlier ones, and is not scored.",
                "{n} steps have no value. They were bridged from earlier ones, and are not scored.",
            )
        )
    end = int(data.parts["train"].rows[-1]) + 1
    first = bridged(whole[roles.targets[0]][:end], known[:end])
    seasons = seasons_of(first, series.clock.calendar_seasons) if season is None else (season,) * (1 < season < end)
    held = len(list(data.parts.values())[-1].rows)
    # No forecast can be scored further ahead than there are steps to score it on.
    horizon = min(horizon or max(1, min(seasons[0] if seasons else 10, 168, held - held // 4)), held)
    context = {"clock": asdict(series.clock), "seasons": list(seasons), "horizon": horizon}
    return SeriesDataset(data.roles, data.inputs, data.targets, data.parts, tuple(notes), context=context)


def _hold_out_latest(parts: Array, known: Array, setup: Setup, plan: Plan, stated: set[str]) -> None:
    total = int(known.sum())
    for part, share, wanted in (("test", setup.test, plan.tests), ("validation", setup.validation, plan.validates)):
        if part not in stated:
            share = DEFAULT_SHARE * (wanted and total >= FEWEST_TO_SPLIT) if share is None else share
            free = np.flatnonzero(known & (parts == 0))
            if part == "test" and "validation" in stated and share:
                free = np.flatnonzero(known)
            count = max(int(share * total + 0.5), int(share > 0))
            parts[free[max(len(free) - count, 0) :]] = list(PART_NAMES).index(part)
    if np.sum(known & (parts == 0)) < FEWEST_STEPS:
        raise DataError(msg("Fewer than {n} steps are left for training. Hold fewer out.", n=FEWEST_STEPS))


def _followed_by(first: Table, clock: Clock, table: Table, names: Sequence[str]) -> Table:
    """A second table goes after the first: where its times put it if they are later, and otherwise straight on."""
    timed = all(table.find(name) for name in clock.columns)
    second = regular(table, names, clock if timed else Clock()).table
    [title, *_], [own, *_] = first, second
    last = clock.ticks(first[title][-1:])[0]
    ahead = round((clock.ticks(second[own][:1])[0] - last) / clock.step) if timed and clock.columns else 1
    ahead = ahead if 1 <= ahead <= first.rows else 1
    joined = {title: np.append(first[title], clock.times(last + clock.step * np.arange(1, ahead + second.rows)))}
    for name in names:
        if first[name].dtype.kind != second[name].dtype.kind:
            raise DataError(msg("“{name}” has another type in the second table.", name=name))
        blank = np.full(ahead - 1, "" if first[name].dtype == object else np.nan).astype(first[name].dtype)
        joined[name] = np.concatenate([first[name], blank, second[name]])
    return Table(joined, name=first.name, blanked=first.blanked)

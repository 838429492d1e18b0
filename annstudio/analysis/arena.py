"""What all the trials of a comparison share: the rows outside the test part, their folds, and the measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annstudio.analysis.design import Design, dealt, in_order
from annstudio.analysis.standings import Contender
from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError, SettingError
from annstudio.core.table import Table, blanks
from annstudio.core.text import Message, counted, msg
from annstudio.data.coding import CategoryCode, Coding
from annstudio.data.dataset import Dataset
from annstudio.data.partition import copy_groups, grouping_column
from annstudio.data.plan import Plan
from annstudio.data.series.dataset import SeriesDataset
from annstudio.data.series.regular import regular
from annstudio.data.setup import Setup
from annstudio.data.split import FEWEST_TO_SPLIT, distinct, fingerprints
from annstudio.networks.base import Network, Task
from annstudio.networks.series.base import SeriesNetwork
from annstudio.training.tasks import handler_of

_SEEDS_WITHOUT_FOLDS = 5
_JOBS = {Task.SUPERVISED: "predict", Task.CLASSIFY: "predict", Task.SERIES: "series", Task.CLUSTER: "cluster"}


@dataclass(frozen=True, eq=False)
class Arena:
    table: Table
    """The test rows are not in it."""
    setup: Setup
    validation: str | None
    """None where the training rows themselves are scored."""
    folds: Indices
    """Each row's fold."""
    scorable: Array
    """False for the rows that some contender leaves out."""
    seeds: int
    units: Mapping[str, float]
    """What each target's error is divided by, before their mean is taken."""
    quantity: Message
    space: Coding | None
    """For clusters, the one scaling in which all are measured."""
    horizon: int | None

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    @property
    def measure(self) -> Message:
        if self.validation is None:
            rows = msg("the training rows")
        elif self.validation == "k-fold":
            rows = msg("{n} folds", n=self.fold_count)
        else:
            kind = msg("stratified") if self.validation == "stratified" else msg("time-ordered")
            rows = msg("{n} {kind} folds", n=self.fold_count, kind=kind)
        return counted(self.seeds, "{what} on {rows}", "{what} on {rows}, {n} seeds", what=self.quantity, rows=rows)

    def trial(self, fold: int, data: Mapping[str, str], repeat: int = 0) -> tuple[Table, Setup]:
        """The table and setup of an ordinary run whose test rows are this fold."""
        setup = self.setup.changed(data)
        setup = replace(setup, seed=(setup.seed + repeat) % 2**32)
        held = self.folds == fold
        kept = self.scorable | ~held
        if self.validation == "time-ordered":
            kept &= self.folds <= fold
        table = self.table if kept.all() else self.table.take(np.flatnonzero(kept))
        return table, replace(setup, test_rows=held[kept]) if self.validation else setup


def job_of(network: Network) -> str | None:
    """Equal for kinds whose errors can be compared. None for a kind that has no such error."""
    return _JOBS.get(network.task)


def dataset_of(network: Network, table: Table, setup: Setup, validates: bool = True) -> Dataset:
    """The data of an ordinary run, whether or not the network's settings suit it."""
    handler = handler_of(network)
    roles = handler.roles(network, table, setup)
    plan = handler.plan(network, table, setup, roles)
    return handler.dataset(network, table, setup, roles, replace(plan, validates=plan.validates and validates))


def forecasts(network: Network, table: Table, setup: Setup) -> bool:
    if not isinstance(network, SeriesNetwork):
        return False
    return network.forecasts(len(handler_of(network).roles(network, table, setup).inputs))


def leader_of(networks: Sequence[Network], table: Table, setup: Setup) -> Network:
    """The network whose view of the table all share. Refuses networks whose errors mean different things."""
    leader = min(networks, key=lambda network: network.task is Task.CLASSIFY)
    for network in networks:
        if job_of(network) is None:
            raise SettingError(
                msg(
                    "{network} has no error on new rows to compare. Train it with each setting, and see the runs.",
                    network=network.title,
                )
            )
    forecasting = forecasts(leader, table, setup)
    for network in networks:
        if job_of(network) != job_of(leader) or forecasts(network, table, setup) != forecasting:
            raise SettingError(
                msg(
                    "{first} and {second} do different jobs on this table, so their errors cannot be compared.",
                    first=leader.title,
                    second=network.title,
                )
            )
        for name in ("horizon", "time"):
            if network.as_text().get(name) != leader.as_text().get(name):
                raise SettingError(msg("Give all the networks the same “{name}”.", name=name))
    return leader


def arena_for(leader: Network, contenders: Sequence[Contender], table: Table, setup: Setup, design: Design) -> Arena:
    data = dataset_of(leader, table, setup)
    classes = [code.name for code in data.targets.codes if isinstance(code, CategoryCode)]
    divider = grouping_column(table, setup)
    if isinstance(data, SeriesDataset):
        rows, groups = _steps_before_test(data, table)
    else:
        parts = [part for name, part in data.parts.items() if name != "test" and part.table is table]
        rows = np.sort(np.concatenate([part.rows for part in parts]))
        groups = (
            fingerprints(table, [divider], rows) if divider else copy_groups(table, data.roles, Plan(classes), rows)
        )
    tested = len(data.parts["test"].rows) if "test" in data.parts and data.parts["test"].table is table else 0
    few = (len(rows) if divider else distinct(groups)) + tested < FEWEST_TO_SPLIT
    validation = _validation(design, leader, setup, bool(classes), few)
    own = table.take(rows)

    scorable = np.ones(len(rows), bool)
    if any(one.data.get("fill") == "drop" for one in contenders):
        scorable = ~np.logical_or.reduce([blanks(own[name]) for name in data.roles.inputs])
    count = min(design.folds, distinct(groups) - (validation == "time-ordered"))
    if validation is None:
        folds = np.zeros(len(rows), np.intp)
    elif count < 2:
        raise DataError(msg("There are too few different rows, or groups of rows, to divide into folds."))
    elif validation == "time-ordered":
        folds = in_order(groups, count)
    else:
        stratified = validation == "stratified" and data.targets.codes
        folds = dealt(groups, data.targets.read(own)[0] if stratified else np.zeros(len(rows)), count, setup.seed)

    horizon = data.context["horizon"] if forecasts(leader, table, setup) else None
    units, quantity = _measure(data, own, horizon)
    return Arena(
        own,
        _settled(setup, data, classes, divider, validation),
        validation,
        folds,
        scorable,
        design.seeds or (1 if validation else _SEEDS_WITHOUT_FOLDS),
        units,
        quantity,
        data.inputs if leader.task is Task.CLUSTER else None,
        horizon,
    )


def _validation(design: Design, leader: Network, setup: Setup, classifies: bool, few: bool) -> str | None:
    series = leader.task is Task.SERIES
    if series and design.validation not in (None, "time-ordered"):
        raise SettingError(msg("Shuffled folds would let a series learn from its future. Use time-ordered validation."))
    if design.validation or few or leader.task is Task.CLUSTER:
        return design.validation
    return "time-ordered" if series or setup.split == "order" else "stratified" if classifies else "k-fold"


def _steps_before_test(data: SeriesDataset, table: Table) -> tuple[Indices, Array]:
    """The table's rows in time order, from the first value up to the test part, and the step of each."""
    series = regular(table, list(data.roles.targets), data.clock.columns)
    last = max(int(part.rows[-1]) for name, part in data.parts.items() if name != "test")
    times = next(iter(series.table.values()))[series.places]
    rows = np.flatnonzero((series.places >= 0) & (times >= data.times[0]) & (times <= data.times[last]))
    rows = rows[np.argsort(series.places[rows], kind="stable")]
    return rows, series.places[rows]


def _settled(setup: Setup, data: Dataset, classes: list[str], divider: str | None, validation: str | None) -> Setup:
    """The setup with its columns and task spelt out, so that no fold guesses them differently."""
    roles, series = data.roles, isinstance(data, SeriesDataset)
    task = "classify" if len(classes) == len(roles.targets) else None if classes else "regress"
    second = setup.validation_rows if isinstance(setup.validation_rows, Table) and not series else None
    return replace(
        setup,
        inputs=setup.inputs if series else roles.inputs,
        targets=roles.targets,
        task=task if roles.targets else None,
        test=0,
        test_rows=None,
        validation_rows=second,
        split="order" if validation == "time-ordered" else setup.split,
        split_by=divider,
    )


def _measure(data: Dataset, table: Table, horizon: int | None) -> tuple[dict[str, float], Message]:
    targets = data.targets
    if not targets.codes:
        return {}, msg("1 − silhouette")
    if all(isinstance(code, CategoryCode) for code in targets.codes):
        return dict.fromkeys(targets.names, 0.01), msg("% wrong")
    units, quantity = dict.fromkeys(targets.names, 1.0), msg("RMSE")
    if len(units) > 1:
        quantity = msg("relative error")
        for code, values in zip(targets.codes, targets.read(table), strict=True):
            known = values[np.isfinite(values)]
            # What always guessing the mean, or the commonest class, would score.
            plain = np.mean(known != code.fill) if isinstance(code, CategoryCode) else known.std()
            units[code.name] = float(plain) or 1.0
    if horizon:
        quantity = counted(horizon, "{what} one step ahead", "{what} up to {n} steps ahead", what=quantity)
    return units, quantity

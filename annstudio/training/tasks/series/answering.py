"""A series network's answers for the rows of a table, each from the rows before it in time."""

from collections.abc import Iterator

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.series.clock import Clock
from annstudio.data.series.dataset import clock_from, coded_series
from annstudio.data.series.regular import Regular, regular
from annstudio.networks.base import Trained
from annstudio.training.tasks.base import Answers
from annstudio.training.tasks.series.scoring import in_units, is_forecaster, series_network


def followed(trained: Trained, table: Table) -> Answers:
    network, targets = series_network(trained), trained.targets
    if not table.rows:
        return Answers([(name, np.empty(0)) for name in targets.names])
    absent = {name: np.full(table.rows, np.nan) for name in targets.names if not table.find(name)}
    if absent and is_forecaster(trained):
        raise DataError(
            msg(
                "Each answer needs the earlier values of {names}, which the table lacks. "
                "For steps that are yet to come, make a forecast.",
                names=list(absent),
            )
        )
    arranged = ordered(trained, Table({**table, **absent}, blanked=table.blanked))
    series = coded_series(arranged.table, trained.inputs, targets, trained.context["seasons"])
    with np.errstate(over="ignore", invalid="ignore"):
        outputs = network.follow(trained.weights, series.x, series.t)

    def by_row(column: Array, untimed: float = np.nan) -> Array:
        return np.append(column, untimed)[arranged.places]

    doubts = [(arranged.places < 0, msg("no answer: the row has no time")), *_input_doubts(trained, table)]
    if is_forecaster(trained):
        memory = network.memory(trained.weights)
        early = np.arange(len(outputs)) < memory + (series.known.argmax() if series.known.any() else len(outputs))
        outputs[early] = np.nan
        bridged = ~np.roll(series.known, 1) & ~early
        doubts.append((by_row(early, False), msg("no answer: it needs the {n} steps before it", n=memory)))
        doubts.append((by_row(bridged, False), msg("the step before has no value, so a stand-in was used")))
    main = [(name, by_row(column)) for name, column in zip(targets.names, in_units(trained, outputs).T, strict=True)]
    further = [(name, by_row(column)) for name, column in network.further_columns(trained, series, outputs)]
    return Answers(main, further, doubts)


def ordered(trained: Trained, table: Table) -> Regular:
    """Under the model's own column names. A table without the time column is taken in its own order."""
    clock, names = clock_from(trained.context), [*trained.inputs.names, *trained.targets.names]
    columns = dict(zip(names, [*trained.inputs.columns_in(table), *trained.targets.columns_in(table)], strict=True))
    own = Table(
        {**table, **{name: table[column] for name, column in columns.items()}},
        blanked={name: table.blanked.get(column, {}) for name, column in columns.items()},
    )
    return regular(own, names, clock if all(table.find(name) for name in clock.columns) else Clock())


def _input_doubts(trained: Trained, table: Table) -> Iterator[tuple[Array, Message]]:
    for code, read in zip(trained.inputs.codes, trained.inputs.read(table), strict=True):
        yield ~np.isfinite(read), msg("{name} is blank or unknown, so an earlier value was used", name=code.name)
        yield code.far_out(read), msg("{name} is far outside the training range", name=code.name)

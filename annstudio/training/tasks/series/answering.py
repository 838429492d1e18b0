"""A series network's answers: for the rows of a table, and for the steps after its end."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError, SettingError
from annstudio.core.table import Table, cell_text, texts, uniquely_named
from annstudio.core.text import counted, msg, tr
from annstudio.data.series.clock import Clock, times_in
from annstudio.data.series.dataset import clock_from, coded_series
from annstudio.data.series.regular import Regular, regular
from annstudio.networks.base import Trained
from annstudio.training.tasks.base import Answers
from annstudio.training.tasks.series.scoring import in_units, is_forecaster, series_network

MOST_STEPS = 100_000


@dataclass(frozen=True, eq=False)
class Past:
    """What a forecast goes on from."""

    x: Array
    t: Array
    clock: Clock
    last: float
    """The tick of the last step."""
    ahead: Array
    """Inputs, as read, for steps after it that were already in the table."""

    def times(self, first: int, count: int) -> Array:
        """Of the steps from `first` on, where the last known one is step 0."""
        return self.clock.times(self.last + self.clock.step * np.arange(first, first + count))


def followed(trained: Trained, table: Table) -> Answers:
    """Each row's answer from the rows before it in time."""
    network, targets = series_network(trained), trained.targets
    if not table.rows:
        return Answers([(name, np.empty(0)) for name in targets.names])
    has_targets = all(table.find(name) for name in targets.names)
    if is_forecaster(trained) and not has_targets:
        raise DataError(
            msg(
                "Each answer needs the earlier values of {names}, which the table lacks. For steps yet to come, forecast.",
                names=targets.names,
            )
        )
    given = table if has_targets else Table({**table, **{name: np.full(table.rows, np.nan) for name in targets.names}})
    arranged = ordered(trained, given)
    series = coded_series(arranged.table, trained.inputs, targets, trained.context["seasons"])
    with np.errstate(over="ignore", invalid="ignore"):
        outputs = network.follow(trained.weights, series.x, series.t)
    doubts = [(arranged.places < 0, msg("no answer: the row has no time"))]
    if is_forecaster(trained):
        memory, steps = network.memory(trained.weights), np.arange(len(outputs))
        early = steps < memory + (series.known.argmax() if series.known.any() else len(steps))
        outputs[early] = np.nan
        timed, bridged = arranged.places >= 0, ~np.roll(series.known, 1) & ~early
        doubts.append((timed & early[arranged.places], msg("no answer: it needs the {n} steps before it", n=memory)))
        doubts.append((timed & bridged[arranged.places], msg("the step before has no value, so a stand-in was used")))
    values = trained.inputs.read(table)
    doubts += [
        (~np.isfinite(read), msg("{name} is blank or unknown, so an earlier value was used", name=name))
        for name, read in zip(trained.inputs.names, values, strict=True)
    ]
    doubts += [
        (code.far_out(read), msg("{name} is far outside the training range", name=code.name))
        for code, read in zip(trained.inputs.codes, values, strict=True)
    ]

    def by_row(column: Array) -> Array:
        return np.append(column, np.nan)[arranged.places]

    main = [(name, by_row(column)) for name, column in zip(targets.names, in_units(trained, outputs).T, strict=True)]
    further = [(name, by_row(column)) for name, column in network.further_columns(trained, series, outputs)]
    return Answers(main, further, doubts)


def forecast(trained: Trained, steps: int, future: Table | None, history: Table | None) -> Table:
    if isinstance(steps, bool) or not isinstance(steps, Integral) or not 1 <= steps <= MOST_STEPS:
        raise SettingError(msg("The steps to forecast must be a whole number from 1 to {most}.", most=MOST_STEPS))
    past = past_of(trained, history)
    clock, times, read = past.clock, past.times(1, steps), future_inputs(trained, past, steps, future)
    needed = steps - series_network(trained).foresight(trained.weights)
    if lacking := np.argwhere(~np.isfinite(read[: max(needed, 0)])).tolist():
        raise DataError(
            counted(
                needed,
                "This forecast needs {names} for the next step, and has none for {time}. Give it as the future table.",
                "This forecast needs {names} for the next {n} steps, and has none for {time}. Give them as the future table.",
                names=[trained.inputs.names[at] for at in sorted({at for _, at in lacking})],
                time=f"{clock.name} {cell_text(times[lacking[0][0]])}",
            )
        )
    x = trained.inputs.code(list(read.T)) if trained.inputs.codes else np.empty((steps, 0))
    with np.errstate(over="ignore", invalid="ignore"):
        values = in_units(
            trained, series_network(trained).forecast(trained.weights, np.vstack([past.x, x])[None], past.t[None])[0]
        )

    tested = trained.context["reach"]
    ahead = np.arange(1, steps + 1)
    # Past the tested horizon, the interval widens as a random walk's would.
    reach = tested[np.minimum(ahead, len(tested)) - 1] * np.sqrt(np.maximum(ahead / len(tested), 1))[:, None]
    beyond = tr("beyond the {n} steps that were tested, so the interval is an estimate", n=len(tested))
    untested = tr("nothing was tested, so the interval is likely too narrow")
    warnings = texts(
        untested if not trained.context["tested"] else beyond if step > len(tested) else "" for step in ahead
    )
    names = list(enumerate(trained.targets.names))
    ends = [
        (f"{name} {end}", values[:, at] + side * reach[:, at])
        for at, name in names
        for end, side in (("low", -1), ("high", 1))
    ]
    columns = uniquely_named(
        [*((name, values[:, at]) for at, name in names), (clock.name, times), *ends, ("warning", warnings)]
    )
    title = list(columns)[len(names)]
    return Table({title: columns[title], **columns})


def past_of(trained: Trained, history: Table | None) -> Past:
    context = trained.context
    if history is None:
        return Past(context["x"], context["t"], clock_from(context), context["last"], context["ahead"])
    memory = series_network(trained).memory(trained.weights)
    arranged = ordered(trained, history) if history.rows else None
    series = arranged and coded_series(arranged.table, trained.inputs, trained.targets, context["seasons"])
    if not arranged or not series or not series.scored.size or series.scored[-1] + 1 - series.scored[0] < memory:
        raise DataError(msg("The history is too short: this network needs the last {n} steps.", n=memory))
    end = int(series.scored[-1]) + 1
    after = arranged.table.take(slice(end, None))
    last = float(arranged.clock.ticks(next(iter(arranged.table.values()))[end - 1 : end])[0])
    ahead = np.column_stack([np.empty((after.rows, 0)), *trained.inputs.read(after)])
    return Past(series.x[end - memory : end], series.t[end - memory : end], arranged.clock, last, ahead)


def future_inputs(trained: Trained, past: Past, steps: int, future: Table | None) -> Array:
    """steps x inputs, as read, with NaN where none is given. Rows are matched by time if they have one, else in order."""
    read = np.full((steps, len(trained.inputs.codes)), np.nan)
    read[: len(past.ahead)] = past.ahead[:steps]
    if future is None or not trained.inputs.codes:
        return read
    clock, given = past.clock, np.column_stack(trained.inputs.read(future))
    places = np.arange(future.rows, dtype=float)
    if clock.columns and all(future.find(name) for name in clock.columns):
        stamps = times_in(future, clock.columns)
        if stamps.dtype.kind != past.times(0, 1).dtype.kind:
            raise DataError(
                msg("“{name}” does not hold the kind of time that the network was trained on.", name=clock.name)
            )
        places[np.isnan(stamps)] = -1
        places[places >= 0] = np.rint((clock.ticks(stamps[places >= 0]) - past.last) / clock.step) - 1
    inside = (places >= 0) & (places < steps)
    read[places[inside].astype(int)] = given[inside]
    return read


def ordered(trained: Trained, table: Table) -> Regular:
    """A table without the time column is taken in its own order."""
    clock, names = clock_from(trained.context), [*trained.inputs.names, *trained.targets.names]
    columns = [*trained.inputs.columns_in(table), *trained.targets.columns_in(table)]
    own = Table({**table, **{name: table[column] for name, column in zip(names, columns, strict=True)}})
    return regular(own, names, clock if all(table.find(name) for name in clock.columns) else Clock())

"""The steps after the end of a series: dated, with an interval."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError, SettingError
from annstudio.core.table import Table, cell_text, texts, uniquely_named
from annstudio.core.text import counted, msg, tr
from annstudio.data.coding import CategoryCode
from annstudio.data.series.clock import Clock, times_in
from annstudio.data.series.dataset import clock_from, coded_series, inputs_after
from annstudio.networks.base import Trained
from annstudio.training.tasks.series.answering import ordered
from annstudio.training.tasks.series.scoring import in_units, series_network

MOST_STEPS = 100_000


@dataclass(frozen=True, eq=False)
class Past:
    """What a forecast goes on from."""

    x: Array
    t: Array
    clock: Clock
    last: float
    """The tick of the last known step."""
    ahead: Array
    """Inputs, as read, for later steps that were already in the table."""

    @classmethod
    def of(cls, trained: Trained, history: Table | None) -> "Past":
        context, memory = trained.context, series_network(trained).memory(trained.weights)
        if history is None:
            return cls(context["x"], context["t"], clock_from(context), context["last"], context["ahead"])
        too_short = DataError(msg("The history is too short: this network needs the last {n} steps.", n=memory))
        if not history.rows:
            raise too_short
        arranged = ordered(trained, history)
        series = coded_series(arranged.table, trained.inputs, trained.targets, context["seasons"])
        if not series.scored.size or np.ptp(series.scored) + 1 < memory:
            raise too_short
        end = int(series.scored[-1]) + 1
        last = float(arranged.clock.ticks(next(iter(arranged.table.values())))[end - 1])
        ahead = inputs_after(arranged.table, end, trained.inputs)
        return cls(series.x[end - memory : end], series.t[end - memory : end], arranged.clock, last, ahead)

    def times(self, first: int, count: int) -> Array:
        """Of the steps from `first` on, where the last known one is step 0."""
        return self.clock.times(self.last + self.clock.step * np.arange(first, first + count))


def forecast(trained: Trained, steps: int, future: Table | None, history: Table | None) -> Table:
    """The columns are the time, the targets, each target's low and high, and the warning."""
    needed = _needed(trained, steps)
    past, names = Past.of(trained, history), trained.targets.names
    times, read = past.times(1, steps), _future_inputs(trained, past, steps, future)
    if lacking := np.argwhere(~np.isfinite(read[:needed])).tolist():
        raise DataError(
            counted(
                needed,
                "This forecast needs the next value of {names}, and has none for {time}. Give the future inputs.",
                "This forecast needs the next {n} values of {names}, and has none for {time}. Give the future inputs.",
                names=[trained.inputs.names[at] for at in sorted({at for _, at in lacking})],
                time=cell_text(times[lacking[0][0]]),
            )
        )
    x = np.vstack([past.x, trained.inputs.code(list(read.T), np.arange(steps))])
    with np.errstate(over="ignore", invalid="ignore"):
        values = in_units(trained, series_network(trained).forecast(trained.weights, x[None], past.t[None])[0])

    tested, ahead = trained.context["reach"], np.arange(1, steps + 1)
    # Past the tested horizon, the interval widens as a random walk's would.
    reach = tested[np.minimum(ahead, len(tested)) - 1] * np.sqrt(np.maximum(ahead / len(tested), 1))[:, None]
    level = trained.context["level"]
    reach *= np.maximum(values / np.where(level > 0, level, np.inf), 1)
    low, high = np.maximum(values - reach, np.minimum(values, trained.context["floor"])), values + reach
    ends = [
        (f"{name} {end}", side[:, at]) for at, name in enumerate(names) for end, side in (("low", low), ("high", high))
    ]
    warnings = _warnings(trained, read, len(tested))
    columns = uniquely_named(
        [*zip(names, values.T, strict=True), (past.clock.name, times), *ends, ("warning", warnings)]
    )
    title = list(columns)[len(names)]
    return Table({title: columns[title], **columns})


def future_table(trained: Trained, steps: int, future: Table | None, history: Table | None) -> Table | None:
    """The future inputs that this forecast needs, as far as they are known, to be filled in. None if it needs none."""
    if not (needed := _needed(trained, steps)):
        return None
    past = Past.of(trained, history)
    read = _future_inputs(trained, past, needed, future)
    read[np.isinf(read)] = np.nan
    cells = [
        (code.name, code.column(values) if isinstance(code, CategoryCode) else values)
        for code, values in zip(trained.inputs.codes, read.T, strict=True)
    ]
    return Table(uniquely_named([(past.clock.name, past.times(1, needed)), *cells]))


def _needed(trained: Trained, steps: int) -> int:
    if isinstance(steps, bool) or not isinstance(steps, Integral) or not 1 <= steps <= MOST_STEPS:
        raise SettingError(msg("The steps to forecast must be a whole number from 1 to {most}.", most=MOST_STEPS))
    return max(steps - series_network(trained).foresight(trained.weights), 0) if trained.inputs.codes else 0


def _future_inputs(trained: Trained, past: Past, steps: int, future: Table | None) -> Array:
    """steps x inputs, as read, with NaN where none is given. Rows are matched by their time, or else in order."""
    read = np.full((steps, len(trained.inputs.codes)), np.nan)
    read[: len(past.ahead)] = past.ahead[:steps]
    if future is None or not trained.inputs.codes:
        return read
    clock, places = past.clock, np.arange(future.rows, dtype=float)
    if clock.columns and all(future.find(name) for name in clock.columns):
        stamps = clock.checked(times_in(future, clock.columns))
        timed = ~np.isnan(stamps)
        places[~timed] = -1
        places[timed] = np.rint((clock.ticks(stamps[timed]) - past.last) / clock.step) - 1
    inside = (places >= 0) & (places < steps)
    read[places[inside].astype(int)] = np.column_stack(trained.inputs.read(future))[inside]
    return read


def _warnings(trained: Trained, read: Array, horizon: int) -> Array:
    warnings = texts([""] * len(read))
    warnings[horizon:] = tr("beyond the {n} steps that were tested, so the interval is an estimate", n=horizon)
    if not trained.context["tested"]:
        warnings[:] = tr("nothing was tested, so the interval is likely too narrow")
    for code, values in zip(trained.inputs.codes, read.T, strict=True):
        warnings[code.far_out(values)] = tr("{name} is far outside the training range", name=code.name)
    return warnings

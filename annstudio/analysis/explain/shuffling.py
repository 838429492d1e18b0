"""Permutation importance: how much worse the answers get when one input is shuffled among the rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from annstudio.analysis.explain.target import Target, outputs_of, targets_of
from annstudio.analysis.explain.variants import Variants
from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Part
from annstudio.data.series.dataset import SeriesDataset, Stretch, coded_series
from annstudio.networks.base import Task, Trained
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.tasks.series.answering import ordered
from annstudio.training.tasks.series.scoring import is_forecaster, series_network

_REPEATS = 10
_FEWEST_ROWS, _MOST_ROWS = 200, 2000
_AFFORDABLE = 3e10
"""Multiplications, over all inputs and repeats: a few seconds."""
_WARM_UP = 200

_ROWS_USED = {
    "test": msg("Each input was shuffled {repeats} times among {n} test rows."),
    "validation": msg("Each input was shuffled {repeats} times among {n} validation rows."),
    "train": msg("Each input was shuffled {repeats} times among {n} training rows, since none were held out."),
    "given": msg("Each input was shuffled {repeats} times among {n} rows of the table."),
}


@dataclass(frozen=True, eq=False)
class Shuffled:
    names: list[str]
    rises: Array
    """In each target's error, targets x inputs x repeats. The error is the RMSE, or the share of rows wrong."""
    note: Message

    def mean(self, target: int) -> Array:
        return self.rises[target].mean(axis=1)

    def spread(self, target: int) -> Array:
        return self.rises[target].std(axis=1, ddof=1)


@dataclass(frozen=True, eq=False)
class _Trial:
    cells: Array
    """Coded rows."""
    columns: Mapping[str, slice]
    """The units that move together: all those of one category."""
    errors: Callable[[Variants], Array]
    """Targets x copies."""
    targets: int
    scored: int


@np.errstate(over="ignore", invalid="ignore")
def shuffled(source: Model | Result, table: Table | None = None) -> Shuffled:
    """On the table if one is given, and otherwise on a result's held-out rows."""
    if table is not None:
        trained = source.model if isinstance(source, Result) else source
        part, trial = "given", _on_table(trained, table)
    else:
        assert isinstance(source, Result)
        data = source.dataset
        part = next(name for name in ("test", "validation", "train") if name in data.parts)
        if isinstance(data, SeriesDataset):
            trial = _over_time(source.scored, data.stretch(part))
        else:
            trial = _over_rows(source.scored, data.parts[part])
    if trial.scored < 2:
        raise DataError(msg("Shuffling needs at least two rows that the network can answer and be scored on."))

    rng, cells = np.random.default_rng(0), trial.cells
    # The rows as they stand come first, so that they are rounded just as the shuffled ones are.
    orders = np.array([np.arange(len(cells)), *(rng.permutation(len(cells)) for _ in range(_REPEATS))])
    nets: dict[int, Array] = {}
    rises = np.zeros((trial.targets, len(trial.columns), _REPEATS))
    for at, units in enumerate(trial.columns.values()):
        checkpoint(msg("Shuffling the inputs…"), at / len(trial.columns))
        if np.ptp(own := cells[:, units], axis=0).any():
            places = np.tile(np.arange(units.start, units.stop), (len(orders), 1))
            errors = trial.errors(Variants(cells, places, own[orders], nets))
            rises[:, at] = errors[:, 1:] - errors[:, :1]
    return Shuffled(list(trial.columns), rises, Message(_ROWS_USED[part].id, {"repeats": _REPEATS, "n": trial.scored}))


def _on_table(model: Model, table: Table) -> _Trial:
    if model.network.task is Task.SERIES:
        model.targets.columns_in(table)
        series = coded_series(ordered(model, table).table, model.inputs, model.targets, model.context["seasons"])
        return _over_time(model, series)
    usable = np.ones(table.rows, bool)
    for values in model.inputs.read(table):
        usable &= ~np.isinf(values)
    for values in model.targets.read(table):
        usable &= ~np.isnan(values)
    rows = np.flatnonzero(usable)
    return _over_rows(model, Part.of(table, rows[thinned(len(rows), _MOST_ROWS)], model.inputs, model.targets))


def _over_rows(trained: Trained, part: Part) -> _Trial:
    part, targets = part.take(thinned(len(part.rows), _affordable_rows(trained))), targets_of(trained)
    if trained.network.task is Task.CLUSTER:
        # No cluster is the right one, so what counts is how many rows leave their own.
        own = np.nan_to_num(targets[0].values(part.x), nan=-1)

        def errors(x: Variants) -> Array:
            return _errors(targets[0], np.nan_to_num(targets[0].values(x), nan=-1), own)[None]
    else:

        def errors(x: Variants) -> Array:
            outputs = outputs_of(trained, x)
            return np.array([_errors(one, one.decode(outputs), part.actual[one.position]) for one in targets])

    return _Trial(part.x, _columns(trained), errors, len(targets), len(part.rows))


def _over_time(trained: Trained, series: Stretch) -> _Trial:
    """The last steps, each answered from the true ones before it. A forecaster's own past counts as an input."""
    network, forecasts, width = series_network(trained), is_forecaster(trained), series.x.shape[1]
    memory = network.memory(trained.weights) if forecasts else 0
    scored: Indices = series.scored[series.scored >= memory][-_affordable_rows(trained) :]
    begin = max(int(scored[0]) - max(memory, _WARM_UP), 0) if scored.size else 0
    targets, columns = targets_of(trained), _columns(trained)
    for target in targets if forecasts else ():
        name = str(msg("{name} (its own past)", name=target.code.name))
        columns[name] = slice(width + target.position, width + target.position + 1)

    def followed(cells: Array) -> Array:
        x, t = (np.ascontiguousarray(side) for side in (cells[:, :width], cells[:, width:]))
        return network.follow(trained.weights, x, t)[scored - begin]

    def errors(cells: Variants) -> Array:
        outputs = cells.answered(followed, numbers_at_once=1)
        return np.array([_errors(one, one.decode(outputs), one.decode(series.t[scored])) for one in targets])

    cells = np.hstack([series.x[begin:], series.t[begin:] * forecasts])
    return _Trial(cells, columns, errors, len(targets), len(scored))


def _columns(trained: Trained) -> dict[str, slice]:
    return {name: head.units for name, head in zip(trained.inputs.names, trained.inputs.heads, strict=True)}


def _affordable_rows(trained: Trained) -> int:
    per_row = _REPEATS * max(len(trained.inputs.codes), 1) * sum(array.size for array in trained.weights.values())
    return int(np.clip(_AFFORDABLE / per_row, _FEWEST_ROWS, _MOST_ROWS))


def _errors(target: Target, answers: Array, actual: Array) -> Array:
    """One for each copy of the rows."""
    answers = answers.reshape(-1, len(actual))
    if target.levels:
        return np.mean(answers != actual, axis=1)
    return np.sqrt(np.mean(np.square(answers - actual)[:, np.isfinite(actual)], axis=1))

"""A forecast drawn after the history that it goes on from."""

from weakref import WeakKeyDictionary

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Band, Curve, Layer, Plot, Points
from annstudio.core.table import Table
from annstudio.core.text import msg, percent
from annstudio.data.series.clock import Clock
from annstudio.data.series.dataset import clock_from
from annstudio.networks.base import Trained
from annstudio.networks.series.pictures import on_axis, time_plot
from annstudio.training.tasks.series.answering import ordered
from annstudio.training.tasks.series.delivery import COVERAGE
from annstudio.training.tasks.series.forecasting import Past
from annstudio.training.tasks.series.scoring import in_units

_in_order: WeakKeyDictionary[Table, dict[tuple[str, Clock], tuple[Array, Array]]] = WeakKeyDictionary()
"""A history's times and values, kept while it lives, since the plot is drawn again for each change of steps."""


def forecast_plot(trained: Trained, forecast: Table, target: int, history: Table | None) -> Plot:
    """Without a table of history, only the last steps that the network keeps can be drawn."""
    name, count = trained.targets.names[target], len(trained.targets.names)
    title, columns = next(iter(forecast)), list(forecast.values())
    times, values, low, high = columns[0], columns[1 + target], *columns[1 + count + 2 * target :][:2]
    before, known = _history(trained, name, target, history, times)
    shown = slice(-max(4 * forecast.rows, 60), None)
    x = on_axis(times)
    layers: list[Layer] = [
        Band(x, low, high, "test", msg("{share} interval", share=percent(COVERAGE))),
        Curve(on_axis(before[shown]), known[shown], "train", msg("history")),
        Curve(np.append(on_axis(before[-1:]), x), np.append(known[-1:], values), "test", msg("forecast")),
    ]
    return time_plot(
        [*layers, *([Points(x, values, "test", size=5)] if forecast.rows <= 40 else [])], title, times, name
    )


def _history(trained: Trained, name: str, target: int, history: Table | None, times: Array) -> tuple[Array, Array]:
    if history is None:
        past = Past.of(trained, None)
        return past.times(1 - len(past.t), len(past.t)), in_units(trained, past.t)[:, target]
    known, key = _in_order.setdefault(history, {}), (name, clock_from(trained.context))
    if key not in known:
        table = ordered(trained, history).table
        known[key] = next(iter(table.values())), table[name]
    stamps, values = known[key]
    return stamps[stamps < times[0]], values[stamps < times[0]]

"""Forecasting from many points in the past, several steps ahead, beside the simple rules that a network must beat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.data.series.dataset import Stretch
from annstudio.networks.series.base import windows
from annstudio.numerics.linear_algebra import least_squares
from annstudio.numerics.seasons import usual_lags

_MOST_FORECASTS = 20_000
_MOST_FITTED = 20_000

Forecaster = Callable[[Stretch, Indices, int], Array]
"""(series, origins, steps) -> origins x steps x targets, from the targets before each origin alone."""


@dataclass(frozen=True, eq=False)
class Backtest:
    origins: Indices
    """The first step of each forecast."""
    actual: Array
    """origins x steps x targets, with NaN where there is no value or the part has ended."""
    forecasts: Mapping[str, Array]

    def errors(self, name: str, target: int) -> Array:
        return self.forecasts[name][:, :, target] - self.actual[:, :, target]

    def rmse_by_step(self, name: str, target: int) -> Array:
        squares, counts = np.square(self.errors(name, target)), np.isfinite(self.actual[:, :, target]).sum(axis=0)
        return np.sqrt(
            np.where(np.isnan(self.actual[:, :, target]), 0, squares).sum(axis=0) / np.where(counts, counts, np.nan)
        )


def backtest(series: Stretch, memory: int, steps: int, forecasters: Mapping[str, Forecaster]) -> Backtest:
    """From the part's own steps. An origin right after a gap is passed over: it would test the bridge."""
    origins = series.scored[series.scored >= max(memory, 1)]
    origins = origins[series.known[origins - 1]] if series.known[origins - 1].any() else origins
    # Whole horizons where there are enough of them, so that the near steps do not outweigh the far ones.
    if len(whole := origins[origins + steps <= len(series.t)]) >= 3 * steps:
        origins = whole
    origins = origins[thinned(len(origins), max(100, _MOST_FORECASTS // steps))]
    truth = np.where(series.known[:, None], series.t, np.nan)
    actual = windows(np.vstack([truth, np.full_like(truth[:1], np.nan)]), origins, 0, steps)
    return Backtest(origins, actual, {name: forecast(series, origins, steps) for name, forecast in forecasters.items()})


def baselines(train: Stretch, seasons: tuple[int, ...]) -> dict[str, Forecaster]:
    """All are settled on the training rows. Of several seasons, the one that repeats best there is used."""
    mean = train.t[train.scored].mean(axis=0)
    found: dict[str, Forecaster] = {"last": _repeating(1)}
    if seasons:
        found["season"] = _repeating(best_season(train, seasons))
    found["mean"] = lambda series, origins, steps: np.broadcast_to(mean, (len(origins), steps, len(mean)))
    return found | {"linear": _linear_lags(train, seasons)}


def best_season(train: Stretch, seasons: tuple[int, ...]) -> int:
    rows = train.scored[train.scored >= max(seasons)]
    return min(seasons, key=lambda season: float(np.square(train.t[rows] - train.t[rows - season]).sum()))


def _repeating(season: int) -> Forecaster:
    return lambda series, origins, steps: series.t[np.maximum(origins[:, None] - season + np.arange(steps) % season, 0)]


def _linear_lags(train: Stretch, seasons: tuple[int, ...]) -> Forecaster:
    """Least squares on the targets' own lags."""
    lags = usual_lags(seasons, len(train.t))
    lags = lags[: max(1, len(train.scored) // (4 * train.t.shape[1]))]
    rows = train.scored[train.scored >= lags[-1]][-_MOST_FITTED:]
    weights, bias = least_squares(train.t[rows[:, None] - lags].reshape(len(rows), -1), train.t[rows])

    def forecast(series: Stretch, origins: Indices, steps: int) -> Array:
        path = series.t[np.clip(origins[:, None] + np.arange(-lags[-1], steps), 0, origins[:, None] - 1)]
        for now in range(lags[-1], lags[-1] + steps):
            path[:, now] = path[:, now - lags].reshape(len(path), weights.shape[1]) @ weights.T + bias
        return path[:, lags[-1] :]

    return forecast

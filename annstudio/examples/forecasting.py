"""Examples for the NARX forecaster."""

from typing import Any

import numpy as np

from annstudio.core.text import msg
from annstudio.examples.base import Example, ExampleRun, made, shipped
from annstudio.networks.series.narx import Narx

_SUNSPOTS = shipped("sunspots.csv")


def _water_demand() -> dict[str, Any]:
    """Ten weeks by the hour: two peaks a day, later at weekends, and gardens watered ever more in the last weeks."""
    hours, rng = np.arange(10 * 168), np.random.default_rng(0)
    hour, weekend = hours % 24, hours // 24 % 7 >= 5

    def peak(at: Any, width: float) -> Any:
        return np.exp(-np.square((hour - at) / width))

    usual = 200 + 150 * peak(13, 7) + np.where(weekend, 130, 170) * peak(7 + 2 * weekend, 2) + 120 * peak(19, 2.5)
    gardens = 150 * np.clip(hours / 168 - 8.5, 0, 1) * peak(21, 2)
    weather = np.convolve(rng.normal(0, 0.012, len(hours)), 0.9 ** np.arange(48))[: len(hours)]
    demand = (usual + gardens) * (1 + weather + rng.normal(0, 0.015, len(hours)))
    return {"time": np.datetime64("2024-04-01T00:00:00") + hours.astype("m8[h]"), "demand": demand.round(1)}


EXAMPLES = [
    Example(
        "sunspots",
        msg("Forecast the sunspots"),
        msg(
            "The last nine years predict the next. The second run feeds its answers back for a whole cycle: "
            "see how the error grows with the horizon, then open Forecast for the years to come."
        ),
        [ExampleRun(_SUNSPOTS, Narx(delays=(9,), hidden=(4,), horizon=horizon)) for horizon in (1, 11)],
        pace=100,
        featured=True,
    ),
    Example(
        "water-demand",
        msg("Water demand: a rolling forecast"),
        msg(
            "Synthetic hourly demand, forecast by an RBF network on lags. It is retrained every three days, "
            "or sooner when its mean error passes 3.5%, as it does once people start to water their gardens."
        ),
        [
            ExampleRun(
                made("water demand (synthetic)", _water_demand),
                Narx(core="rbf", delays=(1, 2, 3, 24, 25, 168, 169), retrain_every=72, retrain_error=3.5),
            )
        ],
        pace=40,
    ),
]

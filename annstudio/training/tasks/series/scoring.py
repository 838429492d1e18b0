"""Scores of a series network: a forecaster's by backtest, and any other's as for rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.text import msg
from annstudio.data.series.dataset import SeriesDataset, Stretch
from annstudio.networks.base import Trained
from annstudio.networks.series.base import SeriesNetwork, windows
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.metrics import regression_scores
from annstudio.training.assessment import Assessment
from annstudio.training.tasks.series.backtest import Backtest, Forecaster, backtest, baselines
from annstudio.training.tasks.series.rolling import Rolling, rolling
from annstudio.training.tasks.series.verdict import judge
from annstudio.training.tasks.supervised.scoring import score


@dataclass(frozen=True, eq=False)
class Backtested(Assessment):
    judged: str
    backtest: Backtest
    """On the judged part, in the user's units."""
    baselines: Mapping[str, Mapping[str, Mapping[str, float]]]
    """Scores by baseline, then by target."""
    rolling: Rolling | None


def series_network(trained: Trained) -> SeriesNetwork:
    assert isinstance(trained.network, SeriesNetwork)
    return trained.network


def is_forecaster(trained: Trained) -> bool:
    return series_network(trained).forecasts(len(trained.inputs.units))


def in_units(trained: Trained, coded: Array) -> Array:
    """Coded targets, along the last axis, as the user's numbers."""
    centres, spreads = trained.targets.scaling
    return centres + spreads * coded


# A closed loop may blow up. The scores then say so, as infinite or undefined.
@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def assessed(trained: Trained, data: SeriesDataset) -> Assessment:
    network = series_network(trained)
    if not is_forecaster(trained):
        outputs = network.follow(trained.weights, data.whole.x, np.zeros_like(data.whole.t))
        return score(trained, data.plain, {name: outputs[part.rows] for name, part in data.parts.items()})

    memory, steps = network.memory(trained.weights), data.problem.horizon
    ours, rivals = {"network": _forecaster(network, trained.weights)}, baselines(data.problem.train, data.seasons)
    judged = list(data.parts)[-1]
    tests = {}
    for name in data.parts:
        coded = backtest(data.stretch(name), memory, steps, ours | rivals if name == judged else ours)
        forecasts = {who: in_units(trained, values) for who, values in coded.forecasts.items()}
        tests[name] = Backtest(coded.origins, in_units(trained, coded.actual), forecasts)
    scores = {name: _scores(trained, test, "network") for name, test in tests.items()}
    theirs = {name: _scores(trained, tests[judged], name) for name in rivals}
    rolled = rolling(network, trained.weights, data, judged) if network.retrain_every or network.retrain_error else None
    verdict, beats = judge(trained, data, judged, tests[judged], {"network": scores[judged], **theirs}, rolled)
    headline = msg("RMSE {rmse}, {n} ahead", rmse=scores[judged][trained.targets.names[0]]["rmse"], n=steps)
    if judged != "test":
        headline = msg("{score} (not tested)", score=headline)
    return Backtested(scores, verdict, beats, headline, judged, tests[judged], theirs, rolled)


def _forecaster(network: SeriesNetwork, weights: Weights) -> Forecaster:
    memory = network.memory(weights)

    def forecast(series: Stretch, origins: Indices, steps: int) -> Array:
        width = (memory + steps) * (series.x.shape[1] + series.t.shape[1])
        blocks = (origins[block] for block in row_blocks(max(len(origins), 1), width, 2**21))
        return np.concatenate(
            [
                network.forecast(weights, windows(series.x, own, memory, steps), windows(series.t, own, memory))
                for own in blocks
            ]
        )

    return forecast


def _scores(trained: Trained, test: Backtest, name: str) -> dict[str, dict[str, float]]:
    known = np.isfinite(test.actual[:, :, 0])
    actual, predicted = test.actual[known], test.forecasts[name][known]
    if not len(actual):
        actual = predicted = np.full((1, actual.shape[1]), np.nan)
    return {
        target: regression_scores(actual[:, at], predicted[:, at]) for at, target in enumerate(trained.targets.names)
    }

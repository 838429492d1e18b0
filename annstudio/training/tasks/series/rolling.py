"""The rolling forecast: predict step by step, and retrain on the newest rows when it is time or the error grows."""

from dataclasses import dataclass, replace

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.series.dataset import SeriesDataset
from annstudio.networks.series.base import SeriesNetwork
from annstudio.training.run import Run

MOST_RETRAININGS = 50
_FEWEST_TO_JUDGE = 5


@dataclass(frozen=True, eq=False)
class Rolling:
    steps: Indices
    outputs: Array
    """Coded, one step ahead."""
    fixed: Array
    """The same, had it never been retrained."""
    retrained: list[int]
    """The steps before which it was retrained."""


def rolling(network: SeriesNetwork, weights: Weights, data: SeriesDataset, part: str) -> Rolling | None:
    if part == "train":
        return None
    series, length = data.stretch(part), len(data.problem.train.t)

    def answers(weights: Weights, first: int, end: int) -> Array:
        begin = max(first - network.memory(weights), 0)
        return network.follow(weights, series.x[begin:end], series.t[begin:end])[first - begin :]

    steps = np.arange(series.first, len(series.t))
    fixed = answers(weights, series.first, len(series.t))
    outputs, retrained, now = fixed.copy(), list[int](), series.first
    while len(retrained) < MOST_RETRAININGS:
        ahead = slice(now - series.first, None)
        size = abs(series.t[now:] - data.problem.zero)
        counts = series.known[now:] & (size > 0).all(axis=1) & np.isfinite(outputs[ahead]).all(axis=1)
        shares = np.where(counts, (abs(outputs[ahead] - series.t[now:]) / size).mean(axis=1), 0)
        seen = np.cumsum(counts)
        due = (
            (seen >= _FEWEST_TO_JUDGE)
            & (100 * np.cumsum(shares) > network.retrain_error * seen)
            & bool(network.retrain_error)
        )
        if network.retrain_every:
            due[network.retrain_every - 1 :] = True
        if not due[:-1].any():
            break
        now += int(due.argmax()) + 1
        checkpoint(msg("Rolling forecast…"), (now - series.first) / len(steps))
        window = replace(data.problem, train=series.cut(now, now - length, now - length), validation=None)
        if len(window.train.scored) > network.memory(weights):
            weights = Run(network, window, len(retrained)).train().weights
            outputs[now - series.first :] = answers(weights, now, len(series.t))
            retrained.append(now)
    return Rolling(steps, outputs, fixed, retrained)

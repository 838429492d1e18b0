"""The jobs of a comparison: one network on one fold, and the baselines on one fold."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from annstudio.analysis.arena import Arena, dataset_of
from annstudio.core.arrays import Array, thinned
from annstudio.core.errors import DataError
from annstudio.core.text import Message, msg
from annstudio.data.coding import Coding
from annstudio.data.dataset import Dataset, Part
from annstudio.data.series.dataset import SeriesDataset
from annstudio.networks.base import Network
from annstudio.numerics.clustering import silhouette
from annstudio.numerics.metrics import regression_scores
from annstudio.training.experiment import Experiment
from annstudio.training.result import Result
from annstudio.training.run import DIVERGED, Outcome
from annstudio.training.tasks.cluster.scoring import clusterer
from annstudio.training.tasks.series import backtest
from annstudio.training.tasks.supervised import baselines
from annstudio.training.tasks.supervised.scoring import scores_of

_CURVE_POINTS = 600

Scores = Mapping[str, Mapping[str, float]]
"""By target, then by metric."""


@dataclass(frozen=True, eq=False)
class Trial:
    error: float
    seconds: float = 0.0
    epochs: float = math.nan
    curve: Array = field(default_factory=lambda: np.empty((0, 2)))
    note: Message | None = None


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def network_trial(arena: Arena, network: Network, data: Mapping[str, str], fold: int, repeat: int) -> Trial:
    if arena.horizon:
        network = network.changed({"horizon": arena.horizon})
    result = Experiment(network, *arena.trial(fold, data, repeat)).train()
    judged, part = _judged(arena, result.dataset)
    if arena.space:
        error = _looseness(result, part, arena.space)
    elif isinstance(result.dataset, SeriesDataset):
        error = _error(arena, result.scores[judged])
    else:
        targets = result.dataset.targets
        error = _error(arena, _scores(targets, part, targets.decode(result.scored.outputs(part.x))))
    if not math.isfinite(error):
        raise DataError(msg("Its answers were too large to score. Lower the rate, or turn scaling on."))
    note = msg("Diverged: lower the rate.") if result.stop_reason == DIVERGED.code else None
    return Trial(error, result.outcome.seconds, result.epochs, _curve(result.outcome), note)


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def baseline_trials(arena: Arena, leader: Network, fold: int) -> dict[str, Trial]:
    data = dataset_of(leader, *arena.trial(fold, {}), validates=False)
    judged, part = _judged(arena, data)
    if isinstance(data, SeriesDataset) and arena.horizon:
        scores = _naive_forecasts(data, judged, arena.horizon)
    else:
        problem = (data.plain if isinstance(data, SeriesDataset) else data).problem
        guesses = [baselines.guess(problem, head)(part.x) for head in problem.heads]
        scores = {
            name: _scores(data.targets, part, data.targets.decode(np.hstack(coded)))
            for name, coded in (("guess", guesses), ("linear", baselines.lines(problem, part.x)))
        }
    return {name: Trial(_error(arena, own)) for name, own in scores.items()}


def _judged(arena: Arena, data: Dataset) -> tuple[str, Part]:
    if (name := "test" if arena.validation else "train") not in data.parts:
        raise DataError(msg("A fold has no row that can be scored. Use fewer folds."))
    return name, data.parts[name]


def _scores(targets: Coding, part: Part, answers: list[Array]) -> Scores:
    return {
        code.name: scores_of(code, actual, predicted)
        for code, actual, predicted in zip(targets.codes, part.actual, answers, strict=True)
    }


def _error(arena: Arena, scores: Scores) -> float:
    errors = {name: 1 - own["accuracy"] if "accuracy" in own else own["rmse"] for name, own in scores.items()}
    return float(np.mean([errors[name] / unit for name, unit in arena.units.items()]))


def _naive_forecasts(data: SeriesDataset, judged: str, steps: int) -> dict[str, Scores]:
    test = backtest.backtest(data.stretch(judged), 1, steps, backtest.baselines(data.problem.train, data.seasons))
    known, spreads = np.isfinite(test.actual[:, :, 0]), data.targets.scaling[1]
    return {
        rule: {
            name: regression_scores(spreads[at] * test.actual[known][:, at], spreads[at] * values[known][:, at])
            for at, name in enumerate(data.targets.names)
        }
        for rule, values in test.forecasts.items()
    }


def _looseness(result: Result, part: Part, space: Coding) -> float:
    """Unlike the distance to the centres, the silhouette does not improve just because there are more clusters."""
    clusters = clusterer(result.scored.network).clusters_of(result.scored.weights, part.x)
    kept = clusters >= 0
    if len(np.unique(clusters[kept])) < 2:
        raise DataError(msg("Every row fell into one cluster."))
    return 1 - silhouette(space.code(space.read(part.table), part.rows[kept]), clusters[kept])


def _curve(outcome: Outcome) -> Array:
    history = outcome.history
    whole = np.column_stack([history["epoch"], history["train"]])[history["start"] == outcome.start]
    ends = np.r_[:20, len(whole) - 1]
    return whole[np.union1d(thinned(len(whole), _CURVE_POINTS), ends[(ends >= 0) & (ends < len(whole))])]

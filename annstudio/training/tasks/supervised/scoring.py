"""Scores of a supervised network for each part and target, in the user's units, beside the baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.text import msg, percent
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.dataset import Dataset
from annstudio.networks.base import Trained
from annstudio.numerics import metrics
from annstudio.training.assessment import Assessment
from annstudio.training.tasks.supervised import baselines
from annstudio.training.tasks.supervised.verdict import Evidence, judge


@dataclass(frozen=True, eq=False)
class Scored(Assessment):
    outputs: Mapping[str, Array]
    """The network's coded outputs for each part."""
    judged: str
    """The part that the verdict rests on."""
    baselines: Sequence[Mapping[str, Mapping[str, float]]]
    """For each target, the scores of "guess" and "linear" on that part."""


def score(trained: Trained, dataset: Dataset) -> Scored:
    targets = dataset.targets
    outputs = {name: trained.outputs(part.x) for name, part in dataset.parts.items()}
    answers = {name: targets.decode(coded) for name, coded in outputs.items()}
    scores = {
        name: {
            code.name: scores_of(code, actual, predicted)
            for code, actual, predicted in zip(targets.codes, part.actual, answers[name], strict=True)
        }
        for name, part in dataset.parts.items()
    }
    judged = next(name for name in ("test", "validation", "train") if name in dataset.parts)
    part = dataset.parts[judged]
    evidence, rivals = [], []
    for code, head, actual, ours in zip(targets.codes, targets.heads, part.actual, answers[judged], strict=True):
        makers = {"guess": baselines.guess, "linear": baselines.linear}
        theirs = {name: code.decode(make(dataset.problem, head)(part.x)) for name, make in makers.items()}
        rivals.append({name: scores_of(code, actual, predicted) for name, predicted in theirs.items()})
        own = {name: scores[name][code.name] for name in scores}
        evidence.append(Evidence(code, judged, actual, {"network": ours, **theirs}, {**own, **rivals[-1]}))
    verdict, beats = judge(evidence, len(dataset.parts["train"].rows))

    first = scores[judged][targets.names[0]]
    if "accuracy" in first:
        headline = msg("{share} right", share=percent(first["accuracy"]))
    else:
        headline = msg("RMSE {rmse}, R² {r2}", rmse=first["rmse"], r2=round(first["r2"], 3))
    if judged != "test":
        headline = msg("{score} (not tested)", score=headline)
    return Scored(scores, verdict, beats, headline, outputs, judged, rivals)


def scores_of(code: Code, actual: Array, predicted: Array) -> dict[str, float]:
    if isinstance(code, CategoryCode):
        return metrics.class_scores(class_numbers(code, actual), predicted.astype(np.intp), len(code.levels) + 1)
    with np.errstate(over="ignore", invalid="ignore"):
        return metrics.regression_scores(actual, predicted)


def class_numbers(code: CategoryCode, actual: Array) -> Indices:
    """Classes that training never saw share one number, after the known ones."""
    return np.minimum(actual, len(code.levels)).astype(np.intp)

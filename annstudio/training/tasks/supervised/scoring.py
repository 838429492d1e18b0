"""Scores of a supervised network for each part and target, in the user's units, beside the baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.text import msg, percent
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.dataset import Dataset, Part
from annstudio.data.split import distinct, mixed
from annstudio.networks.base import Trained
from annstudio.numerics import metrics
from annstudio.training.assessment import Assessment, Verdict
from annstudio.training.tasks.supervised import baselines
from annstudio.training.tasks.supervised.verdict import Evidence, judge

_AMPLE_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Scored(Assessment):
    outputs: Mapping[str, Array]
    """The network's coded outputs for each part."""
    judged: str
    """The part that the verdict rests on."""
    baselines: Sequence[Mapping[str, Mapping[str, float]]]
    """For each target, the scores of "guess" and "linear" on that part."""


# Wild weights or unscaled huge values overflow. The scores then say so, as infinite or undefined.
@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def score(trained: Trained, dataset: Dataset, outputs: Mapping[str, Array] | None = None) -> Scored:
    """`outputs` are given where they do not follow from each row alone."""
    targets = dataset.targets
    outputs = outputs or {name: trained.outputs(part.x) for name, part in dataset.parts.items()}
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
    lines, telling = baselines.lines(dataset.problem, part.x), _without_copies(part)
    for at, (code, head, actual) in enumerate(zip(targets.codes, targets.heads, part.actual, strict=True)):
        coded = {"guess": baselines.guess(dataset.problem, head)(part.x), "linear": lines[at]}
        theirs = {name: code.decode(answer) for name, answer in coded.items()}
        rivals.append({name: scores_of(code, actual, predicted) for name, predicted in theirs.items()})
        own = {name: scores[name][code.name] for name in scores}
        predicted = {"network": answers[judged][at], **theirs}
        evidence.append(
            Evidence(code, judged, actual, predicted, {**own, **rivals[-1]}, telling, trained.network.memorises)
        )
    train = dataset.parts["train"]
    sample = thinned(len(train.rows), 2000)
    verdict, beats = judge(
        evidence, distinct(mixed([*train.x.T, *train.t.T], sample)) if judged == "train" else len(sample)
    )
    if dataset.leaks:
        verdict = Verdict("mixed" if verdict.tone == "good" else verdict.tone, (*verdict.sentences, *dataset.leaks))

    first = scores[judged][targets.names[0]]
    if "accuracy" in first:
        headline = msg("{share} right", share=percent(first["accuracy"]))
    else:
        headline = msg("RMSE {rmse}, R² {r2}", rmse=first["rmse"], r2=round(first["r2"], 3))
    if judged != "test":
        headline = msg("{score} (not tested)", score=headline)
    return Scored(scores, verdict, beats, headline, outputs, judged, rivals)


def _without_copies(part: Part) -> Indices | slice:
    """The rows that count as evidence. A row entered ten times is one row, but a repeated trial is a new one."""
    rows = np.arange(len(part.rows))
    if len(rows) > _AMPLE_ROWS or distinct(inputs := mixed(part.x.T, rows)) == len(rows):
        return slice(None)
    first = np.unique(mixed([inputs, *part.t.T], rows), return_index=True)[1]
    # Where equal inputs sometimes have different outcomes, the rows are trials.
    return first if len(first) == distinct(inputs) else slice(None)


def scores_of(code: Code, actual: Array, predicted: Array) -> dict[str, float]:
    if isinstance(code, CategoryCode):
        return metrics.class_scores(class_numbers(code, actual), predicted.astype(np.intp), len(code.levels) + 1)
    with np.errstate(over="ignore", invalid="ignore"):
        return metrics.regression_scores(actual, predicted)


def class_numbers(code: CategoryCode, actual: Array) -> Indices:
    """Classes that training never saw share one number, after the known ones."""
    return np.minimum(actual, len(code.levels)).astype(np.intp)

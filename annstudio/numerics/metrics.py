"""Scores of predictions against what really happened. A score that has no meaning for the data is NaN."""

import math

import numpy as np

from annstudio.core.arrays import Array, Indices


def regression_scores(actual: Array, predicted: Array) -> dict[str, float]:
    """MAPE is in percent, over the rows whose actual value is not zero."""
    # In units of the largest value, so that squares neither overflow nor vanish.
    unit = float(abs(actual).max()) or 1.0
    actual, predicted = actual / unit, predicted / unit
    miss = abs(predicted - actual)
    mse = float(np.mean(miss**2))
    varies = np.ptp(actual) > 0
    nonzero = actual != 0
    return {
        "rmse": math.sqrt(mse) * unit,
        "mse": mse * unit * unit,
        "mae": float(miss.mean()) * unit,
        "mape": 100 * float(np.mean(miss[nonzero] / abs(actual[nonzero]))) if nonzero.any() else math.nan,
        "r": correlation(actual, predicted),
        "r2": 1 - mse / float(actual.var()) if varies else math.nan,
    }


def correlation(first: Array, second: Array) -> float:
    if first.min() == first.max() or second.min() == second.max():
        return math.nan
    first, second = first / abs(first).max(), second / abs(second).max()
    first, second = first - first.mean(), second - second.mean()
    lengths = math.sqrt(first @ first) * math.sqrt(second @ second)
    return float(np.clip(first @ second / lengths, -1, 1))


def confusion(actual: Indices, predicted: Indices, classes: int) -> Array:
    """Counts, actual class x predicted class."""
    return np.bincount(actual * classes + predicted, minlength=classes * classes).reshape(classes, classes)


def per_class_scores(counts: Array) -> dict[str, Array]:
    right, actual, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return {"precision": right / predicted, "recall": right / actual, "f1": 2 * right / (actual + predicted)}


def class_scores(actual: Indices, predicted: Indices, classes: int) -> dict[str, float]:
    """Precision, recall and F1 are plain means over the classes that occur; one never predicted counts as 0."""
    counts = confusion(actual, predicted, classes)
    occurs = counts.sum(axis=1) > 0
    means = {name: float(np.nan_to_num(score[occurs]).mean()) for name, score in per_class_scores(counts).items()}
    return {"accuracy": float(np.mean(actual == predicted)), **means}


def roc(positive: Array, score: Array) -> tuple[Array, Array, float]:
    """False and true positive rates at every threshold, and the area under them. Both classes must occur."""
    order = np.argsort(-score)
    ends = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)
    hits = np.append(0, np.cumsum(positive[order])[ends])
    alarms = np.append(0, ends + 1) - hits
    false_rate, true_rate = alarms / alarms[-1], hits / hits[-1]
    return false_rate, true_rate, float(np.trapezoid(true_rate, false_rate))

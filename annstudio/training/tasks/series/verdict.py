"""The verdict on a forecaster: does it beat repeating the last value, the last season, and the mean?"""

from collections.abc import Mapping

import numpy as np

from annstudio.core.text import Message, counted, msg, number
from annstudio.data.series.dataset import SeriesDataset
from annstudio.data.split import PART_NAMES
from annstudio.networks.base import Trained
from annstudio.numerics.significance import smaller_errors
from annstudio.training.assessment import Tone, Verdict
from annstudio.training.tasks.series.backtest import Backtest
from annstudio.training.tasks.series.rolling import MOST_RETRAININGS, Rolling

_NAIVE = {
    "last": msg("repeating the last value"),
    "season": msg("repeating the last season"),
    "mean": msg("guessing the mean"),
}
_MOST_TARGETS_TOLD = 3
_WORTH_HAVING = 0.97

Scores = Mapping[str, Mapping[str, Mapping[str, float]]]
"""By "network" or baseline, then by target."""


def judge(
    trained: Trained, data: SeriesDataset, part: str, test: Backtest, scores: Scores, rolled: Rolling | None
) -> tuple[Verdict, bool | None]:
    names, tones = trained.targets.names, ["bad", "mixed", "untested", "good"]
    findings = [
        _finding(part, test, at, {who: own[name]["rmse"] for who, own in scores.items()})
        for at, name in enumerate(names)
    ]
    worst_first = sorted(range(len(names)), key=lambda at: tones.index(findings[at][0]))
    sentences = [
        msg("{target}: {sentence}", target=names[at], sentence=findings[at][1]) if len(names) > 1 else findings[at][1]
        for at in sorted(worst_first[:_MOST_TARGETS_TOLD])
    ]
    if part == "train":
        sentences.append(
            msg("Nothing was tested: every row was used for training, so this says little about the future.")
        )
    elif part == "validation":
        sentences.append(msg("There are no test rows. Validation rows can steer training, so this may flatter it."))
    if trained.inputs.codes:
        sentences.append(msg("The scores take the future values of {names} as known.", names=trained.inputs.names))
    if rolled:
        sentences.append(_on_rolling(trained, data, rolled))
    beats = None if part == "train" else all(tone != "bad" for tone, _ in findings)
    return Verdict(findings[worst_first[0]][0], tuple(sentences)), beats


def _finding(part: str, test: Backtest, target: int, rmse: Mapping[str, float]) -> tuple[Tone, Message]:
    score = counted(
        test.actual.shape[1],
        "{part} RMSE {rmse}, one step ahead",
        "{part} RMSE {rmse}, up to {n} steps ahead",
        part=PART_NAMES[part],
        rmse=number(rmse["network"], 3),
    )
    if part == "train":
        return "untested", msg("{score}.", score=score)
    naive = sorted((name for name in _NAIVE if name in rmse), key=rmse.__getitem__)
    told = {name: msg("{rule} ({rmse})", rule=_NAIVE[name], rmse=number(rmse[name], 3)) for name in naive}
    if unbeaten := [
        name
        for name in naive
        if not (rmse["network"] < _WORTH_HAVING * rmse[name] and _leads(test, target, "network", name))
    ]:
        # Where several rules hold their own, repeating the last value is the trap that users most need named.
        rule = "last" if "last" in unbeaten and rmse["last"] < 1.1 * rmse[unbeaten[0]] else unbeaten[0]
        if rmse["network"] < 0.8 * rmse[rule]:
            return "bad", msg(
                "{score}: ahead of {rule}, but on so few rows that may be chance.", score=score, rule=told[rule]
            )
        return "bad", msg("{score}: no better than {rule}, so nothing useful was learnt.", score=score, rule=told[rule])
    gain = f"{min(99, round(100 * (1 - rmse['network'] / rmse[naive[0]])))}%"
    facts = {"score": score, "gain": gain, "rule": told[naive[0]], "line": number(rmse["linear"], 3)}
    if rmse["linear"] < 0.9 * rmse["network"] and _leads(test, target, "linear", "network"):
        return "mixed", msg("{score}: {gain} less error than {rule}, but linear lags do better ({line}).", **facts)
    return "good", msg("{score}: {gain} less error than {rule}; linear lags give {line}.", **facts)


def _leads(test: Backtest, target: int, first: str, second: str) -> bool:
    """By more than chance, on forecasts that do not overlap: all those of one step, or spaced ones of the last."""
    steps = test.actual.shape[1]
    spaced = np.unique(test.origins // steps, return_index=True)[1]
    for rows, step in ((slice(None), 0), (spaced, steps - 1)):
        actual, ours, theirs = (
            one[rows, step, target] for one in (test.actual, test.forecasts[first], test.forecasts[second])
        )
        if (known := np.isfinite(actual)).any() and smaller_errors(actual[known], ours[known], theirs[known]):
            return True
    return False


def _on_rolling(trained: Trained, data: SeriesDataset, rolled: Rolling) -> Message:
    known, spread = data.whole.known[rolled.steps], trained.targets.scaling[1][0]
    actual = data.whole.t[rolled.steps, 0]
    rmse, fixed = (
        spread * np.sqrt(np.nanmean(np.square(one[:, 0] - actual)[known])) for one in (rolled.outputs, rolled.fixed)
    )
    sentence = counted(
        len(rolled.retrained),
        "Rolling one step ahead with {n} retraining, the RMSE is {rmse}, against {fixed} with none.",
        "Rolling one step ahead with {n} retrainings, the RMSE is {rmse}, against {fixed} with none.",
        rmse=number(rmse, 3),
        fixed=number(fixed, 3),
    )
    if len(rolled.retrained) < MOST_RETRAININGS:
        return sentence
    return msg("{sentence} That many is the limit, and it was not retrained after them.", sentence=sentence)

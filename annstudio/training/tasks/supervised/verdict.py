"""The verdict on a supervised network: does it beat guessing, does it beat a line, and has it overfitted?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.text import Message, counted, msg, number, percent
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.split import FEWEST_TO_SPLIT, PART_NAMES
from annstudio.numerics.significance import more_often_right, smaller_errors
from annstudio.training.assessment import Tone, Verdict

_MOST_TARGETS_TOLD = 3


@dataclass(frozen=True, eq=False)
class Evidence:
    """One target on the part that is judged."""

    code: Code
    part: str
    actual: Array
    predicted: Mapping[str, Array]
    """By "network", "guess" and "linear"."""
    scores: Mapping[str, Mapping[str, float]]
    """The network's by part, and those of "guess" and "linear"."""

    def leads(self, first: str, second: str) -> bool:
        """By more than chance."""
        one, other = self.predicted[first], self.predicted[second]
        if isinstance(self.code, CategoryCode):
            return more_often_right(one == self.actual, other == self.actual)
        with np.errstate(over="ignore", invalid="ignore"):
            return smaller_errors(self.actual, one, other)


def judge(evidence: Sequence[Evidence], training_rows: int) -> tuple[Verdict, bool | None]:
    """The verdict, and whether every target beats guessing."""
    part = evidence[0].part
    findings = [(_classes if isinstance(one.code, CategoryCode) else _numbers)(one) for one in evidence]
    tones: list[Tone] = ["bad", "mixed", "untested", "good"]
    worst_first = sorted(range(len(evidence)), key=lambda at: tones.index(findings[at][0]))
    sentences: list[Message] = []
    for at in sorted(worst_first[:_MOST_TARGETS_TOLD]):
        first, *rest = findings[at][1]
        named = msg("{target}: {sentence}", target=evidence[at].code.name, sentence=first)
        sentences += [named if len(evidence) > 1 else first, *rest]
    if (untold := len(evidence) - _MOST_TARGETS_TOLD) > 0:
        sentences.append(counted(untold, "{n} more target is in the scores.", "{n} more targets are in the scores."))
    if part == "train":
        why = msg("Nothing was tested: every row was used for training, so this says little about new rows.")
        few = msg("Under {n} different rows are too few to hold some out.", n=FEWEST_TO_SPLIT)
        sentences += [why, few] if training_rows < FEWEST_TO_SPLIT else [why]
    elif part == "validation":
        sentences.append(msg("There are no test rows. Validation rows can steer training, so this may flatter it."))
    beats = None if part == "train" else all(one.leads("network", "guess") for one in evidence)
    return Verdict(findings[worst_first[0]][0], tuple(sentences)), beats


def _numbers(evidence: Evidence) -> tuple[Tone, list[Message]]:
    scores, part = evidence.scores, evidence.part
    rmse, guess, line = (scores[name]["rmse"] for name in (part, "guess", "linear"))
    r2 = scores[part]["r2"]
    score = msg("{part} RMSE {rmse}, R² {r2}", part=PART_NAMES[part], rmse=number(rmse, 3), r2=_r2(r2))
    facts = {"score": score, "guess": number(guess, 3), "line": number(line, 3)}
    if evidence.code.low == evidence.code.high:
        return "bad", [msg("{score}. The target never changes, so there is nothing to learn.", score=score)]
    if part == "train":
        return "untested", [msg("{score}.", score=score)]

    tone: Tone = "mixed"
    if not evidence.leads("network", "guess"):
        tone = "bad"
        if rmse < 0.9 * guess:
            found = msg("{score}: ahead of the mean (RMSE {guess}), but on so few rows that may be chance.", **facts)
        else:
            found = msg("{score}: no better than guessing the mean (RMSE {guess}).", **facts)
    elif evidence.leads("network", "linear"):
        tone = "good"
        gain = f"{min(99, round(100 * (1 - rmse / line)))}%"
        found = msg(
            "{score}: {gain} less error than a straight line ({line}); the mean gives {guess}.", gain=gain, **facts
        )
    elif abs(rmse - line) <= 1e-3 * guess:
        tone = "good"
        found = msg("{score}: better than the mean (RMSE {guess}), and the same as the best straight line.", **facts)
    elif evidence.leads("linear", "network"):
        found = msg("{score}: better than the mean (RMSE {guess}), but worse than a straight line ({line}).", **facts)
    else:
        found = msg(
            "{score}: better than the mean (RMSE {guess}), but not clearly than a straight line ({line}).", **facts
        )

    trained = scores["train"]["rmse"]
    if rmse > 2 * trained and rmse - trained > 0.2 * guess:
        warning = msg(
            "It has overfitted: the training RMSE is only {rmse}. Try a smaller or smoother network, or more rows.",
            rmse=number(trained, 3),
        )
        return "bad" if tone == "bad" else "mixed", [found, warning]
    return tone, [found]


def _classes(evidence: Evidence) -> tuple[Tone, list[Message]]:
    scores, part, rows = evidence.scores, evidence.part, len(evidence.actual)
    right, guess, line = (scores[name]["accuracy"] for name in (part, "guess", "linear"))
    score = msg(
        "{part} accuracy {share} ({right} of {rows} rows)",
        part=PART_NAMES[part],
        share=percent(right),
        right=round(right * rows),
        rows=rows,
    )
    facts = {"score": score, "guess": percent(guess), "line": percent(line)}
    if part == "train":
        return "untested", [msg("{score}.", score=score)]

    tone: Tone = "good"
    if not evidence.leads("network", "guess"):
        tone = "bad"
        if right > guess + 0.1 or guess < right == 1:
            tone = "mixed"
            found = msg(
                "{score}: ahead of the commonest class ({guess}), but on so few rows that may be chance.", **facts
            )
        else:
            found = msg("{score}: no better than guessing the commonest class ({guess}).", **facts)
    elif evidence.leads("network", "linear"):
        found = msg("{score}: better than a linear model ({line}) and than guessing ({guess}).", **facts)
    elif evidence.leads("linear", "network"):
        tone = "mixed"
        found = msg("{score}: better than guessing ({guess}), but worse than a linear model ({line}).", **facts)
    else:
        found = msg("{score}: better than guessing ({guess}), and on a par with a linear model ({line}).", **facts)

    trained = scores["train"]["accuracy"]
    if trained - right > max(0.1, 2 * math.sqrt(right * (1 - right) / rows)):
        warning = msg(
            "It has overfitted: the training accuracy is {share}. Try a smaller or smoother network, or more rows.",
            share=percent(trained),
        )
        return "bad" if tone == "bad" else "mixed", [found, warning]
    return tone, [found]


def _r2(value: float) -> str:
    """Never rounded up to a perfect 1."""
    return "> 0.999" if 0.999 < value < 1 else number(round(value, 3), 3)

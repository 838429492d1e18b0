"""The verdict on a supervised network: does it beat guessing, does it beat a line, and has it overfitted?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.text import Message, counted, msg, number, percent
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.split import FEWEST_TO_SPLIT, PART_NAMES
from annstudio.numerics.metrics import confusion
from annstudio.numerics.significance import more_often_right, smaller_errors
from annstudio.training.assessment import Tone, Verdict

_MOST_TARGETS_TOLD = 3
_FEWEST_TO_JUDGE = 5
_FEWEST_TO_TRUST = 10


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
    telling: Indices | slice = field(default_factory=lambda: slice(None))
    """The rows that are not copies of others."""
    memorised: bool = False

    def leads(self, first: str, second: str) -> bool:
        """By more than chance."""
        actual, one, other = (
            rows[self.telling] for rows in (self.actual, self.predicted[first], self.predicted[second])
        )
        if isinstance(self.code, CategoryCode):
            return more_often_right(one == actual, other == actual)
        with np.errstate(over="ignore", invalid="ignore"):
            return smaller_errors(actual, one, other)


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
    if part != "train" and _FEWEST_TO_JUDGE <= (rows := len(evidence[0].actual)) < _FEWEST_TO_TRUST:
        sentences.append(msg("It was scored on only {n} rows, so take the score as rough.", n=rows))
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
    rows = len(evidence.actual)
    if not evidence.leads("network", "guess"):
        if rows < _FEWEST_TO_JUDGE:
            return "untested", [msg("{score}: too few rows to tell whether it beats the mean (RMSE {guess}).", **facts)]
        if rmse < 0.8 * guess and r2 > 0:
            found = msg("{score}: ahead of the mean (RMSE {guess}), but on so few rows that may be chance.", **facts)
        elif rmse < 0.99 * guess:
            tone, found = (
                "bad",
                msg("{score}: allowing for chance, no better than guessing the mean (RMSE {guess}).", **facts),
            )
        else:
            tone, found = "bad", msg("{score}: no better than guessing the mean (RMSE {guess}).", **facts)
    elif rmse < 0.99 * line and evidence.leads("network", "linear"):
        tone = "good"
        gain = f"{min(99, round(100 * (1 - rmse / line)))}%"
        found = msg(
            "{score}: {gain} less error than a straight line ({line}); the mean gives {guess}.", gain=gain, **facts
        )
    elif abs(rmse - line) <= max(1e-3 * guess, 0.01 * line):
        tone = "good"
        found = msg("{score}: better than the mean (RMSE {guess}), and the same as the best straight line.", **facts)
    elif evidence.leads("linear", "network"):
        found = msg("{score}: better than the mean (RMSE {guess}), but worse than a straight line ({line}).", **facts)
    else:
        found = msg(
            "{score}: better than the mean (RMSE {guess}), but not clearly better than a straight line ({line}).",
            **facts,
        )

    trained = scores["train"]["rmse"]
    # Each part's error counts against its own guess as well, or one wild test row would pass for overfitting.
    unexplained = math.sqrt(1 - scores["train"]["r2"])
    if not evidence.memorised and rmse > max((1.3 + 2 / math.sqrt(rows)) * trained, (unexplained + 0.2) * guess):
        warning = msg(
            "It has overfitted: the training RMSE is only {rmse}. Try a smaller or smoother network, or more rows.",
            rmse=number(trained, 3),
        )
        return "bad" if tone == "bad" else "mixed", [found, warning]
    if tone == "good" and r2 < 0.25:
        return "mixed", [found, msg("Most of the variation is left unexplained.")]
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
        if rows < _FEWEST_TO_JUDGE:
            return "untested", [msg("{score}: too few rows to tell whether it beats guessing ({guess}).", **facts)]
        if guess == right == 1:
            return "untested", [msg("{score}, but all of them are of one class, so guessing does as well.", **facts)]
        tone = "bad"
        if (right > guess + 0.1 and right - guess > 0.5 * (1 - guess)) or guess < right == 1:
            tone = "mixed"
            found = msg(
                "{score}: ahead of the commonest class ({guess}), but on so few rows that may be chance.", **facts
            )
        elif right > guess:
            found = msg("{score}: allowing for chance, no better than guessing the commonest class ({guess}).", **facts)
        else:
            found = msg("{score}: no better than guessing the commonest class ({guess}).", **facts)
    elif evidence.leads("network", "linear"):
        found = msg("{score}: better than a linear model ({line}) and than guessing ({guess}).", **facts)
    elif evidence.leads("linear", "network"):
        tone = "mixed"
        found = msg("{score}: better than guessing ({guess}), but worse than a linear model ({line}).", **facts)
    elif line - right > max(0.05, 1.5 / rows):
        tone = "mixed"
        found = msg("{score}: better than guessing ({guess}), but perhaps worse than a linear model ({line}).", **facts)
    elif right - line > max(0.05, 1.5 / rows):
        found = msg("{score}: better than guessing ({guess}), and perhaps than a linear model ({line}).", **facts)
    else:
        found = msg("{score}: better than guessing ({guess}), and on a par with a linear model ({line}).", **facts)

    trained = scores["train"]["accuracy"]
    chance = max(0.1, 2.33 * math.sqrt(right * (1 - right) / rows))
    if not evidence.memorised and trained > min(guess + 0.1, 0.99) and trained - right > chance:
        warning = msg(
            "It has overfitted: the training accuracy is {share}. Try a smaller or smoother network, or more rows.",
            share=percent(trained),
        )
        return "bad" if tone == "bad" else "mixed", [found, warning]
    if tone != "bad" and (missed := _missed_class(evidence)):
        return "mixed", [found, missed]
    return tone, [found]


def _missed_class(evidence: Evidence) -> Message | None:
    """A high accuracy can hide a rare class that is seldom found."""
    assert isinstance(evidence.code, CategoryCode)
    levels, known = evidence.code.levels, np.isfinite(evidence.actual)
    counts = confusion(
        evidence.actual[known].astype(int), evidence.predicted["network"][known].astype(int), len(levels)
    )
    rows, found = counts.sum(axis=1), counts.diagonal()
    recall = np.where(rows >= _FEWEST_TO_JUDGE, found / np.maximum(rows, 1), 1)
    if recall[worst := int(recall.argmin())] >= 0.5:
        return None
    return msg(
        "It finds only {found} of the {n} rows of “{name}”.",
        found=int(found[worst]),
        n=int(rows[worst]),
        name=levels[worst],
    )


def _r2(value: float) -> str:
    """Never rounded up to a perfect 1."""
    return "> 0.999" if 0.999 < value < 1 else number(round(value, 3), 3)

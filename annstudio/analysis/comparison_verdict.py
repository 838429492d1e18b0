"""Which contender of a comparison is best, and whether its lead is more than chance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.analysis.arena import Arena
from annstudio.core.arrays import Array
from annstudio.core.text import Message, Text, counted, msg, number
from annstudio.training.assessment import Tone, Verdict

_LEVEL = 0.025
"""One-sided, since the leader is only known afterwards."""
_MOST_CHANCES = 10
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Record:
    label: Text
    errors: Mapping[tuple[int, int], float]
    """By fold and seed."""
    failed: frozenset[tuple[int, int]] = frozenset()
    note: Message | None = None


@dataclass(frozen=True, eq=False)
class _Entry:
    label: Text
    samples: Array
    """The mean error on each fold or, without folds, the error of each seed."""

    @property
    def mean(self) -> float:
        return float(self.samples.mean())

    @property
    def told(self) -> Message:
        return msg("{name} ({error})", name=self.label, error=number(self.mean, 3))


def judge(arena: Arena, networks: Sequence[Record], baselines: Mapping[str, Record], stopped: bool) -> Verdict:
    """Networks are ranked on the trials that they have all finished."""
    begun = [one for one in networks if one.errors]
    fewest = min((len(one.failed) for one in begun), default=0)
    sound = [one for one in begun if len(one.failed) == fewest]
    common = sorted(set.intersection(*(set(one.errors) for one in sound))) if sound else []
    if not common:
        if stopped:
            return Verdict("untested", (msg("Stopped before there was anything to compare."),))
        reasons = [one.note for one in networks if one.note][:1]
        return Verdict("bad", (msg("Too many trials failed to rank the networks."), *reasons))

    def entry(one: Record) -> _Entry:
        units = np.array([fold if arena.validation else seed for fold, seed in common])
        errors = np.array([one.errors[key] for key in common])
        return _Entry(one.label, np.array([errors[units == unit].mean() for unit in np.unique(units)]))

    best, *rest = sorted(map(entry, sound), key=lambda one: one.mean)
    if rest:
        sentences = [msg("Lowest {what}: {best}.", what=arena.quantity, best=best.told), _on_lead(arena, best, rest)]
    else:
        facts = {"name": best.label, "what": arena.quantity, "error": number(best.mean, 3)}
        sentences = [msg("{name} scores {error} ({what}).", **facts), *_on_seeds(arena, sound[0])]
    tone: Tone = "untested"
    rivals = {name: entry(one) for name, one in baselines.items() if one.errors.keys() >= set(common)}
    if arena.space:
        sentences.append(msg("A low score means compact, separate clusters. Open the run to see if they are real."))
    elif not arena.validation:
        sentences.append(
            msg("The rows are too few for folds, so these are training errors. They say little about new rows.")
        )
    elif rivals and len(best.samples) > 1:
        tone, sentence = _on_baselines(arena, best, rivals, len(sound))
        sentences.insert(0 if tone == "bad" else len(sentences), sentence)
    if failed := sum(bool(one.failed) for one in networks):
        sentences.append(
            counted(failed, "{n} row has failed trials: see its note.", "{n} rows have failed trials: see their notes.")
        )
    if stopped:
        sentences.append(
            counted(
                len(common),
                "Stopped early: this rests on {n} trial each, for {ranked} of {total}.",
                "Stopped early: this rests on {n} trials each, for {ranked} of {total}.",
                ranked=len(sound),
                total=len(networks),
            )
        )
    return Verdict(tone, tuple(sentences))


def chance_on_folds(ours: Array, theirs: Array) -> float:
    """The p-value of a paired t-test, with Nadeau and Bengio's wider variance: folds share their training rows."""
    # Ratios where they exist, so that one disastrous fold does not hide a lead on all of them.
    gain = np.log(theirs) - np.log(ours) if min(ours.min(), theirs.min()) > 0 else theirs - ours
    folds = len(gain)
    return _tail(gain.mean(), gain.var(ddof=1) * (1 / folds + 1 / (folds - 1)), folds - 1)


def chance_on_seeds(ours: Array, theirs: Array) -> float:
    """The p-value of Mann and Whitney's test, since a start that sticks can be wrong by orders of magnitude."""
    count = len(ours)
    wins = np.sign(theirs[:, None] - ours).sum() / 2
    return math.erfc((wins - 0.5) / math.sqrt(count**2 * (2 * count + 1) / 6)) / 2


def _tail(mean: float, variance: float, freedom: int) -> float:
    from scipy.special import stdtr

    return float(stdtr(freedom, -mean / math.sqrt(variance))) if variance else float(mean <= 0)


def _leads(arena: Arena, ours: _Entry, theirs: _Entry, level: float = _LEVEL) -> bool:
    # In units of the larger error, so that squares cannot overflow and rounding is no lead.
    unit = max(ours.mean, theirs.mean) or 1.0
    test = chance_on_folds if arena.validation else chance_on_seeds
    return theirs.mean - ours.mean > 1e-9 * unit and test(ours.samples / unit, theirs.samples / unit) < level


def _on_lead(arena: Arena, best: _Entry, rest: Sequence[_Entry]) -> Message:
    if len(best.samples) < (2 if arena.validation else 4):
        return msg("Next is {second}. The trials are too few to tell that lead from chance.", second=rest[0].told)
    if not (level := [one for one in rest if not _leads(arena, best, one)]):
        return msg("Its lead over {second} is more than chance.", second=rest[0].told)
    named = [one.told for one in level[:_MOST_NAMED]]
    if more := len(level) - len(named):
        return msg("Its lead over {others} and {n} more could be chance.", others=named, n=more)
    return msg("Its lead over {others} could be chance.", others=named)


def _on_seeds(arena: Arena, one: Record) -> list[Message]:
    keys = [[(fold, seed) for fold in range(arena.fold_count)] for seed in range(arena.seeds)]
    means = [float(np.mean([one.errors[key] for key in own])) for own in keys if one.errors.keys() >= set(own)]
    if len(means) < 2:
        return []
    low, high = number(min(means), 3), number(max(means), 3)
    if low == high:
        return [msg("The seed makes no difference.")]
    return [msg("The seed alone moves it from {low} to {high}.", low=low, high=high)]


def _on_baselines(arena: Arena, best: _Entry, rivals: Mapping[str, _Entry], tried: int) -> tuple[Tone, Message]:
    # The best of many has had many chances to be lucky.
    level = 2 * _LEVEL / min(tried + 1, _MOST_CHANCES)
    naive = sorted((one for name, one in rivals.items() if name != "linear"), key=lambda one: one.mean)
    if unbeaten := [one for one in naive if not _leads(arena, best, one, level)]:
        if best.mean < 0.8 * unbeaten[0].mean:
            return "mixed", msg(
                "It is ahead of {rule}, but the folds disagree too much to be sure.", rule=unbeaten[0].told
            )
        return "bad", msg("Nothing here clearly beats {rule}.", rule=unbeaten[0].told)
    facts = {"rule": naive[0].told, "linear": rivals["linear"].told}
    if _leads(arena, best, rivals["linear"]):
        return "good", msg("It beats {rule} and {linear}.", **facts)
    if best.mean > rivals["linear"].mean * 1.01:
        return "mixed", msg("It beats {rule}, but {linear} does better.", **facts)
    return "mixed", msg("It beats {rule}, but is not clearly better than {linear}.", **facts)

"""Candidates race through the same folds. Those that fall behind are dropped, and the leaders' neighbours join."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from annstudio.analysis.search_recipes import Recipe
from annstudio.analysis.search_trials import Folds, Trial
from annstudio.analysis.workers import Failure
from annstudio.core.arrays import Array
from annstudio.networks.base import Network
from annstudio.networks.multilayer.committee_members import Member

_LUCK = 1.6
"""How many standard errors a candidate may be behind and still hope."""
_NORMAL = math.sqrt(2)
"""The deviation of squared errors over their mean, where the errors are normal."""
_NEWCOMER = 0.12
"""How far behind the leader an untried neighbour is expected to be."""
_CLOSE, _FAR = 0.01, 0.05
"""Errors within the first share are always equal, and beyond the second never."""
_CLEAR = 2.6
"""Standard errors. On noise a candidate is usually behind guessing, which makes up for picking the best of many."""
_MOST_RECIPES = 5
_LEAST_SHARE = 0.06


@dataclass(eq=False)
class Candidate:
    recipe: Recipe
    member: Member
    """As it is tried."""
    variation: bool = False
    """Whether it joined as a leader's neighbour."""
    trials: list[Trial] = field(default_factory=list)
    """One for each fold so far, in their order."""
    sums: list[float] = field(default_factory=list)
    """Each trial's sum of squared misses."""
    failure: Failure | None = None
    busy: bool = False

    @property
    def network(self) -> Network:
        return self.member.learner

    @property
    def depth(self) -> int:
        return len(self.trials)

    @property
    def seconds(self) -> float:
        return float(np.mean([trial.seconds for trial in self.trials])) if self.trials else 0.0

    @property
    def averaged_away(self) -> float:
        """The share of its error that several starts would cancel. A trial is one start, and so undersells it."""
        held = sum(self.sums) / sum(len(trial.misses) for trial in self.trials)
        own = sum(trial.training_error for trial in self.trials) / self.depth
        return self.recipe.fickleness * (1 - own / held) ** 3 if own < held else 0.0

    def record(self, trial: Trial | Failure) -> None:
        self.busy = False
        if isinstance(trial, Failure):
            self.failure = trial
        else:
            self.trials.append(trial)
            self.sums.append(float(np.square(trial.misses).sum()))

    def misses(self, depth: int) -> Array:
        return np.concatenate([trial.misses for trial in self.trials[:depth]])


@dataclass(frozen=True, eq=False)
class Decision:
    single: Candidate
    """The smallest of those that equal the best."""
    shares: dict[Candidate, float]
    """The best mix, or the single alone where mixing does not help."""
    error: float
    """The single's, as a share of the error of guessing."""
    beats_guessing: bool


class Race:
    def __init__(self, folds: Folds) -> None:
        self.folds = folds
        self.candidates: dict[Recipe, Candidate] = {}
        self._rows = np.cumsum(np.bincount(folds.fold_of))
        # Among errors that are all but zero, a lead that is large in proportion is still worth nothing.
        self._nothing = 2e-3 if folds.problem.classifies else 1e-10
        self._unevenness = _NORMAL

    def _error(self, candidate: Candidate, depth: int) -> float:
        error = sum(candidate.sums[:depth]) / int(self._rows[depth - 1])
        return error * (1 - candidate.averaged_away) + self._nothing

    def _margin(self, depth: int) -> float:
        """How far the logarithm of an error may be off by chance. A few hard rows make that much more."""
        return _LUCK * self._unevenness / math.sqrt(self._rows[depth - 1])

    def gaps(self) -> dict[Candidate, float]:
        """Best first: the logarithm of each one's error over that of the leader, on the folds that both have run."""
        running = [one for one in self.candidates.values() if one.trials and not one.failure]
        if not running:
            return {}
        deepest = max(one.depth for one in running)
        leader = min((one for one in running if one.depth == deepest), key=lambda one: self._error(one, deepest))
        losses = np.square(leader.misses(deepest)).sum(axis=1) + self._nothing
        self._unevenness = max(_NORMAL, float(losses.std() / losses.mean()))
        gaps = {one: math.log(self._error(one, one.depth) / self._error(leader, one.depth)) for one in running}
        return dict(sorted(gaps.items(), key=lambda item: item[1]))

    def dropped(self, candidate: Candidate, gap: float) -> bool:
        return candidate.depth < self.folds.count and gap > self._margin(candidate.depth) + _FAR

    def most_promising(self, newcomers: bool) -> Candidate | None:
        """The one that could be best if it has had bad luck so far. Untried ones only count with `newcomers`."""
        hopes = {
            one: gap - self._margin(one.depth)
            for one, gap in self.gaps().items()
            if not one.busy and one.depth < self.folds.count and not self.dropped(one, gap)
        }
        if newcomers and (untried := self.untried()):
            hopes[untried] = _NEWCOMER - self._margin(min(2, self.folds.count))
        return min(hopes, key=hopes.__getitem__, default=None)

    def untried(self) -> Candidate | None:
        return next((one for one in self.candidates.values() if not (one.trials or one.busy or one.failure)), None)

    def leaders(self) -> list[Candidate]:
        """Those that have run every fold, best first."""
        return [one for one in self.gaps() if one.depth == self.folds.count]

    def decide(self, among: Sequence[Candidate]) -> Decision:
        """Compare candidates, which all have trials, on as many folds as the three deepest have in common."""
        depths = sorted(one.depth for one in among)
        depth = min(depth for depth in depths[-3:] if 2 * depth > depths[-1])
        misses = {one: one.misses(depth) for one in among if one.depth >= depth}
        losses = {one: np.square(own).sum(axis=1) for one, own in misses.items()}
        best = min(losses.values(), key=np.mean)
        single = min(
            (one for one in losses if self._equals(losses[one], best)),
            key=lambda one: (one.trials[0].size, losses[one].mean()),
        )
        guessed = np.concatenate([np.square(self.folds.guessed(fold)).sum(axis=1) for fold in range(depth)])
        learnt = _leads(best, guessed)
        shares = {single: 1.0}
        # One member without probabilities would leave the whole committee without them.
        able = [one for one in misses if one.network.gives_probabilities() or not self.folds.problem.classifies]
        if learnt and len(able) > 1:
            stacked = np.array([misses[one] for one in able])
            cancelled = np.array([one.averaged_away for one in able])
            # Among many variations some lead by luck, so they start one standard error behind.
            handicaps = np.sqrt([1 + one.variation * self._margin(depth) / _LUCK for one in able])
            mix = best_mix(stacked * handicaps[:, None, None], cancelled)
            mixed = np.square(np.tensordot(mix, stacked, 1)).sum(axis=1)
            mixed -= (mix**2 * cancelled) @ np.array([losses[one] for one in able])
            if not self._equals(losses[single], mixed):
                shares = {able[at]: float(mix[at]) for at in np.argsort(-mix) if mix[at]}
        return Decision(single, shares, float(losses[single].mean()), learnt)

    def _equals(self, losses: Array, best: Array) -> bool:
        excess = losses - best
        luck = excess.std() / math.sqrt(len(excess))
        return bool(excess.mean() <= self._nothing + np.clip(luck, _CLOSE * best.mean(), _FAR * best.mean()))


def _leads(losses: Array, guessed: Array) -> bool:
    """By more than chance. On a handful of rows that test misses even a close fit, so such a fit counts too."""
    lead = guessed - losses
    # The mean of the other folds is itself a little off, by about one row's worth of error.
    clear = lead.sum() > max(_CLEAR * lead.std() * math.sqrt(len(lead)), 4 * guessed.mean())
    return bool(clear or (len(lead) >= 15 and losses.mean() < 0.4 * guessed.mean()))


def best_mix(misses: Array, cancelled: Array) -> Array:
    """Shares for candidates x rows x outputs of misses, by Caruana's greedy selection with replacement.

    It is repeated on reweighted rows and averaged, so that a few lucky rows do not decide.
    `cancelled` is the share of each candidate's error that its own starts will average away.
    """
    count, rows, _ = misses.shape
    rng, votes, flat = np.random.default_rng(0), np.zeros(count), misses.reshape(count, -1)
    for _ in range(max(3, min(40, 5_000_000 // misses.size))):
        products = (misses * rng.exponential(size=(rows, 1))).reshape(count, -1) @ flat.T
        products.flat[:: count + 1] *= 1 - cancelled
        chosen = np.zeros(count)
        for _ in range(10):
            chosen[np.argmin(2 * products @ chosen + products.diagonal())] += 1
        votes += chosen
    votes[np.argsort(-votes)[_MOST_RECIPES:]] = 0
    votes[votes < _LEAST_SHARE * votes.sum()] = 0
    return votes / votes.sum()

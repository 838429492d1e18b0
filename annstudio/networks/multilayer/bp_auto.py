"""Settles the automatic settings of a BP network, from the training rows alone and never from the clock."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from annstudio.core.errors import AnnError, SettingError, TooLargeError
from annstudio.core.text import msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Planning
from annstudio.networks.multilayer.bp_effort import affordable, allowance, epoch_effort
from annstudio.networks.multilayer.bp_trials import Trials
from annstudio.networks.multilayer.bp_weights import hidden_sizes
from annstudio.numerics.trainers import Adam, Br, Lbfgs, Trainer

if TYPE_CHECKING:
    from annstudio.networks.multilayer.bp import Bp

B = TypeVar("B", bound="Bp")

WORST_AVERAGED = 3.0
"""A start whose error is more than this times the best one's is left out of the average."""

_MANY_ROWS = 10_000
_FEW_ROWS = 30
_FEWEST_FOR_BR = 6
_MOST_WEIGHTS_FOR_BR = 330
_USUAL_STRENGTH = 0.5
_EXACT = 2e-5
"""A trial error, as a share of the targets' variance, that a larger network need not try to beat."""
_QUIET = 0.02
_BR = Br(min_gradient=1e-10, warm_up=10, mu_decrease=0.5, mu_increase=2, by_evidence=True)
"""Tenfold changes of mu overshoot in a narrow valley, and the usual least gradient ends a fit to exact data early."""


def uses_validation(rows: int) -> bool:
    return rows >= _MANY_ROWS


def fade_over(epochs: int) -> float:
    """The fading that leaves a fiftieth of the rate after these epochs."""
    return round(0.02 ** (1 / epochs), 6)


def settle(network: B, problem: Problem, planning: Planning) -> B:
    if planning.start is not None:
        network = _continued(network, problem, planning)
    if isinstance(network.trainer, Trainer):
        return _sized(network, problem, 10)
    return _Chooser(_unless_set(network, balance=True), problem, planning).choose()


@dataclass(frozen=True)
class _Chooser(Generic[B]):
    asked: B
    problem: Problem
    planning: Planning

    def choose(self) -> B:
        rows = self.problem.rows
        # A table that only just earned validation rows is left with fewer to train on.
        many = rows >= (_MANY_ROWS if self.problem.validation is None else 0.7 * _MANY_ROWS)
        if self._suits_br() and (self.asked.hidden or not many):
            return self._by_br()
        if many:
            return self._by_adam()
        return self._by_heart() if rows < _FEW_ROWS else self._by_lbfgs()

    def _suits_br(self) -> bool:
        asked, problem = self.asked, self.problem
        if problem.classifies or asked.output == "softmax" or asked.loss == "absolute" or asked.decay is not None:
            return False
        return problem.rows >= _FEWEST_FOR_BR and not _is_truth_table(problem) and self._affords_br(self._br(8))

    def _affords_br(self, network: B) -> bool:
        weights = network.layers(self.problem.inputs, self.problem.heads).count
        return weights <= _MOST_WEIGHTS_FOR_BR and 100 * self._epoch(network) <= allowance(self.problem.rows)

    def _br(self, units: int) -> B:
        return _unless_set(replace(self.asked, trainer=_BR), hidden=(units,), tolerance=1e-3)

    def _by_br(self) -> B:
        """Numbers: `br` finds the decay, and trials find the size and whether each input needs its own decay."""
        if self.asked.hidden:
            # A network with no units to spare often ends in a poor minimum, so it gets many starts of both sorts.
            return self._finished(_unless_set(self._br(0), initialise="varied"), 400, average=False, most_starts=12)
        units = next(units for units in range(20, 7, -1) if self._affords_br(self._br(units)))
        small, medium, wide = self._br(2), self._br(5), self._br(min(units, max(8, self.problem.rows // 8)))
        trials = self._trials(wide, 50, 0.15)
        for network in (small, medium):
            if trials.error(network) < _EXACT:
                return self._finished(network, 1000, average=False)
        # Averaging and longer training help a wide network most, so the others have to beat it clearly.
        rivals = [medium]
        if self.problem.inputs > 1:
            rivals += [replace(network, trainer=replace(_BR, relevance=True)) for network in (medium, wide)]
        best = min((rival for rival in rivals if trials.beats(rival, wide, 2)), key=trials.error, default=wide)
        # One wild answer can spoil a wide network's trial, so any sign of more to learn rules out the smallest.
        if not any(trials.beats(network, small) for network in (wide, *rivals)):
            return self._finished(small, 300, average=False)
        if self.problem.rows < _FEW_ROWS:
            return self._finished(best, 1000, average=False)
        # With little noise there is little to average away, and longer training gains more than further starts.
        return self._finished(best, 400, average=True, most_starts=2 if trials.error(best) < _QUIET else 4)

    def _lbfgs(self, strength: float, *hidden: int) -> B:
        """`strength` is the decay against the summed error, which suits any number of rows."""
        problem = self.problem
        # Numbers that vary little have small errors, and need a decay to match.
        scale = 1.0 if problem.classifies else 4 * float(problem.train.t.var(axis=0).mean()) or 1.0
        decay = float(f"{strength * scale / (problem.rows * len(problem.heads)):.2g}")
        # Nguyen-Widrow tiles a space of few dimensions well, but saturates the units in one of many.
        start = "glorot" if problem.inputs > 3 else None
        network = _unless_set(replace(self.asked, trainer=Lbfgs()), decay=decay, tolerance=1e-3, initialise=start)
        return _sized(network, problem, *hidden)

    def _by_heart(self) -> B:
        """Too few rows to hold any out, as in a truth table: one small network that fits them."""
        network = self._lbfgs(1e-3 if self.problem.classifies else 1e-4, max(4, min(8, self.problem.rows // 2)))
        return self._finished(network, 500, average=False)

    def _by_lbfgs(self) -> B:
        """Classes, and whatever is too large for `br`: trials find the decay, and then the shape."""
        problem = self.problem
        wide = max(affordable(8000, problem.inputs, 8, 32), min(3 * problem.outputs, 64))
        each = self._epoch(self._lbfgs(1, wide))
        if each > 0.05 * allowance(problem.rows):
            return self._finished(self._lbfgs(_USUAL_STRENGTH, wide), 500, average=False)
        trials = self._trials(self._lbfgs(1, wide), affordable(0.03, each, 60, 300), 0.08)
        strength = self._best_strength(trials, wide)
        best, narrow = self._lbfgs(strength, wide), max(4, problem.outputs)
        # Where classes are told apart almost perfectly, a lead that is large in proportion is still worth nothing.
        enough = 1.01 * trials.error(best) + (0.005 if problem.classifies else 0)
        if narrow <= 8 and trials.error(small := self._lbfgs(strength, narrow)) <= enough:
            return self._finished(small, 500, average=False)
        intricate = strength <= 0.1 or problem.rows >= 100 * problem.inputs
        if intricate and trials.beats(deep := self._lbfgs(strength, wide, wide // 2), best):
            best = deep
        return self._finished(best, 1000, average=True)

    def _best_strength(self, trials: Trials, units: int) -> float:
        """Of the decays that do about as well as the best, the most ordinary."""
        # The whole range first: a bent border only shows once the decay is weak enough to allow it.
        tried = {strength: self._lbfgs(strength, units) for strength in (10, 1, 0.1, 0.01)}
        rough = min(tried, key=lambda strength: trials.error(tried[strength]))
        tried |= {strength: self._lbfgs(strength, units) for strength in (rough * 3, rough / 3)}
        best = min(tried.values(), key=trials.error)
        tied = [strength for strength, network in tried.items() if not trials.beats(best, network)]
        return min(tied, key=lambda strength: abs(math.log(strength / _USUAL_STRENGTH)))

    def _by_adam(self) -> B:
        """Many rows: two layers by mini-batches, with a rate that fades, and validation rows against overfitting."""
        problem = self.problem
        trainer = Adam(rate=0.005, batch=128 if problem.rows < 50_000 else 512)
        decay = float(f"{0.1 / (problem.rows * len(problem.heads)):.2g}")
        network = _unless_set(replace(self.asked, trainer=trainer), initialise="glorot", decay=decay, restarts=1)
        network = _sized(network, problem, 64, max(32, min(128, problem.outputs)))
        epochs = network.epochs or affordable(0.6 * allowance(problem.rows), self._epoch(network), 10, 200)
        trainer = replace(trainer, fade=fade_over(epochs))
        return _unless_set(replace(network, trainer=trainer), epochs=epochs, keep=self._keep(average=True))

    def _finished(self, network: B, most_epochs: int, average: bool, most_starts: int = 4) -> B:
        """Share the effort between epochs and starts."""
        each, effort = self._epoch(network), allowance(self.problem.rows) * (1 if self.asked.hidden else 0.7)
        epochs = affordable(effort / min(most_starts, 4), each, 80 if network.rule.matrices else 150, most_epochs)
        starts = affordable(effort, each * (network.epochs or epochs), 1, most_starts)
        return _unless_set(network, epochs=epochs, restarts=starts, keep=self._keep(average))

    def _keep(self, average: bool) -> str:
        return "average" if average and not self.asked.hidden and self.asked.transfer != "softmax" else "best"

    def _trials(self, dearest: B, epochs: int, effort: float) -> Trials:
        share = effort * allowance(self.problem.rows) / (epochs * self._epoch(dearest))
        return Trials(self.problem, self.planning, epochs, share)

    def _epoch(self, network: B) -> float:
        return _epoch_effort(network, self.problem)


def _is_truth_table(problem: Problem) -> bool:
    """Its rows say nothing about each other, so trials and `br` would take it for noise."""
    rows = problem.train
    return problem.rows < _FEW_ROWS and all(len(set(column)) <= 2 for column in (*rows.x.T, *rows.t.T))


def _continued(network: B, problem: Problem, planning: Planning) -> B:
    """Training further: the shape of the given weights, and whatever else was settled for them."""
    sizes, previous = hidden_sizes(planning.start or {}), planning.previous
    network = _unless_set(replace(network, restarts=1), hidden=sizes or None)
    if not isinstance(previous, type(network)):
        return network
    if network.transfer != previous.transfer:
        raise SettingError(
            msg(
                "These weights were learnt with transfer={name}. Set that to train them further.",
                name=previous.transfer,
            )
        )
    if "average" in (network.keep, previous.keep) and _side_by_side(sizes, network.hidden or ()):
        network = replace(network, hidden=sizes)
    network = _unless_set(network, output=previous.output, loss=previous.loss)
    if isinstance(network.trainer, Trainer):
        return network
    network = _unless_set(network, decay=previous.decay, balance=previous.balance, tolerance=previous.tolerance)
    resumed = replace(network, trainer=previous.trainer)
    try:
        resumed.check(problem)
    except AnnError:
        # The average has outgrown that trainer's memory, or the new settings rule it out.
        return network
    epochs = affordable(allowance(problem.rows), _epoch_effort(resumed, problem), 10, 1000)
    return _unless_set(resumed, epochs=min(epochs, previous.epochs or 1000))


def _side_by_side(sizes: tuple[int, ...], member: tuple[int, ...]) -> bool:
    return bool(sizes and member) and sizes == tuple(units * (sizes[0] // member[0]) for units in member)


def _sized(network: B, problem: Problem, *hidden: int) -> B:
    """With these hidden layers unless the user set some, halved until they fit in memory."""
    sized = _unless_set(network, hidden=hidden)
    if network.hidden is None and max(hidden) > 1:
        try:
            sized.check(problem)
        except TooLargeError:
            return _sized(network, problem, *(max(1, units // 2) for units in hidden))
    return sized


def _epoch_effort(network: "Bp", problem: Problem) -> float:
    return epoch_effort(network.layers(problem.inputs, problem.heads), network.rule, problem.rows)


def _unless_set(network: B, **values: Any) -> B:
    return replace(network, **{name: value for name, value in values.items() if getattr(network, name) is None})

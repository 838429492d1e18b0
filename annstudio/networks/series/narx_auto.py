"""Settles the automatic settings of a NARX network from the training rows: lags, logarithms, trend, then the core."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.series.dataset import SeriesProblem
from annstudio.networks.base import Planning
from annstudio.networks.series.base import windows
from annstudio.networks.series.narx_lags import Logarithms, Taps, as_delays, positive, shortcut
from annstudio.numerics.linear_algebra import least_squares

if TYPE_CHECKING:
    from annstudio.networks.series.narx import Narx

N = TypeVar("N", bound="Narx")

_RUNS = (1, 2, 3, 4, 6, 9, 13, 18, 25)
_INPUT_RUNS = (1, 2, 3, 5, 8, 12)
_MOST_SEASONS_BACK = 4
_MOST_WIDTH = 150
_SEARCH_ROWS = 3000
_LATEST_ROWS = 30_000
_FEWEST_FOR_TRIALS = 24
_FEWEST_FOR_BP = 50
_NARROW, _WIDE = 4, 10
_TRIAL_EPOCHS = 40
_CLEARLY = 0.85
_MOST_ORIGINS = 300
_FARTHEST_TRIED = 48
_EXACT = 1e-7
"""An error this small, as a share of the targets' range, is rounding."""


def settle(network: N, problem: SeriesProblem, planning: Planning) -> N:
    """All but the core's own settings. What is settled already costs nothing."""
    free_delays, network = network.delays is None, _with_delays(network, problem)
    if not network.taps.own.size:
        network = replace(network, trend="none")
    trials = _Trials(problem, planning, network.taps)
    if network.logarithms is None:
        network = replace(network, logarithms=_wants_logs(network, problem, trials))
    if network.trend is None:
        network = replace(network, trend=_trend(network, problem, trials))
    return _with_core(network, problem, trials, free_delays)


class _Trials:
    """Candidates learn from the earlier training rows, and forecast the last third in closed loop."""

    def __init__(self, problem: SeriesProblem, planning: Planning, taps: Taps) -> None:
        self._series, self._fit = problem.train, planning.fit
        begin = max(0, problem.rows - max(_LATEST_ROWS, 5 * taps.memory))
        steps = self._series.scored[self._series.scored >= begin + taps.memory]
        learnt, held = np.split(steps, [len(steps) - len(steps) // 3])
        self.possible = len(steps) >= _FEWEST_FOR_TRIALS and len(learnt) > taps.width(problem.inputs, problem.outputs)
        if self.possible:
            self._early = replace(problem, train=self._series.cut(int(learnt[-1]) + 1, begin, begin), validation=None)
            self._origins = np.sort(np.random.default_rng(0).permutation(held)[:_MOST_ORIGINS])
            self._steps = min(problem.horizon, _FARTHEST_TRIED, len(held) // 2)
        self._known: dict[Narx, Array] = {}

    def error(self, candidate: "Narx") -> float:
        """The RMSE over all steps ahead."""
        return math.sqrt(self._squares(candidate).mean())

    def first_error(self, candidate: "Narx") -> float:
        return math.sqrt(self._squares(candidate)[0])

    def _squares(self, candidate: "Narx") -> Array:
        if candidate not in self._known:
            checkpoint(msg("Trying settings on the training rows…"))
            weights, series = self._fit(candidate, self._early), self._series
            memory = candidate.memory(weights)
            origins = self._origins[thinned(len(self._origins), max(20, 2**22 // memory // (1 + series.x.shape[1])))]
            paths = candidate.forecast(
                weights, windows(series.x, origins, memory, self._steps), windows(series.t, origins, memory)
            )
            counts = windows(np.append(series.known, False), origins, 0, self._steps)
            squares = np.square(paths - windows(series.t, origins, 0, self._steps)).mean(axis=2)
            self._known[candidate] = (squares * counts).sum(axis=0) / counts.sum(axis=0).clip(min=1)
        return self._known[candidate]


def _with_delays(network: N, problem: SeriesProblem) -> N:
    given, reach, logs = network.taps, problem.rows // 3, Logarithms.of(problem, bool(network.logarithms))
    owns = _own_lags(problem) if network.delays is None else [given.own]
    outsides = [given.outside]
    if network.input_delays is None and problem.inputs:
        runs = (np.arange(first, last + 1) for last in _INPUT_RUNS if last <= reach for first in (1, 0))
        outsides = [np.zeros(1, np.intp), *runs]
    # In turn, since the targets' own past can stand in for an input's, and the other way round.
    best = _best_taps([Taps(own, outsides[0]) for own in owns], problem, logs)
    if len(outsides) > 1:
        best = _best_taps([Taps(best.own, outside) for outside in outsides], problem, logs)
        best = _best_taps([Taps(own, best.outside) for own in owns], problem, logs)
        network = replace(network, input_delays=as_delays(best.outside))
    return network if network.delays is not None else replace(network, delays=as_delays(best.own))


def _own_lags(problem: SeriesProblem) -> list[Indices]:
    """Runs from 1 on, each with and without the lags around the seasons and their multiples. Smallest first."""
    rows, seasons = problem.rows, problem.seasons
    around = [season + shift for season in seasons for shift in (0, 1) if season + shift <= rows // 2]
    wider = [*around, *(lag - 1 for lag in around if lag > 1)]
    extras = [[], around, wider]
    for back in range(2, _MOST_SEASONS_BACK + 1):
        multiples = [back * season + shift for season in seasons if back * season < rows // 6 for shift in (0, 1)]
        extras.append([*extras[-1], *multiples])
    # A linear fit cannot see what a second lag adds through a curve, so it is kept wherever the rows allow.
    runs = [run for run in _RUNS if (run > 1 or rows < _FEWEST_FOR_BP) and run <= max(1, rows // 4)]
    sets = {tuple(sorted({*range(1, run + 1), *extra})) for run in runs for extra in extras}
    return [np.array(lags) for lags in sorted(sets, key=lambda lags: (len(lags), lags))]


def _best_taps(candidates: Sequence[Taps], problem: SeriesProblem, logs: Logarithms) -> Taps:
    """By Akaike's criterion for a linear fit, corrected for few rows, on the steps that all of them can answer."""
    series = problem.train

    def width(taps: Taps) -> int:
        return taps.width(problem.inputs, problem.outputs)

    def usable(taps: Taps) -> bool:
        return width(taps) <= _MOST_WIDTH and 2 * (width(taps) + 2) <= int(np.sum(series.scored >= taps.memory))

    if len(candidates := list(filter(usable, candidates)) or candidates[:1]) == 1:
        return candidates[0]
    steps = max(candidates, key=lambda taps: taps.memory).steps(series, _SEARCH_ROWS)
    t, rows = logs.taken(series.t[steps]), len(steps)
    rounding = np.square(_EXACT * np.ptp(t, axis=0)) + 1e-300

    def criterion(taps: Taps) -> float:
        checkpoint(msg("Choosing the delays…"))
        x, count = taps.at(series, steps, logs).levels, width(taps) + 2
        w, b = least_squares(x, t)
        misfit = np.log(np.square(x @ w.T + b - t).mean(axis=0) + rounding).mean()
        return float(misfit + 2 * count / (rows - count - 1)) if rows > count + 1 else math.inf

    return min(candidates, key=criterion)


def _wants_logs(network: "Narx", problem: SeriesProblem, trials: _Trials) -> bool:
    sizes = problem.train.t[problem.train.scored] - problem.zero
    least = sizes.min(axis=0)
    if not np.all(positive(least, problem.zero) & (sizes.max(axis=0) > 1.5 * least)):
        return False
    if not trials.possible:
        return _logs_fit_better(network, problem)
    plain, logged = (_linear(network, logarithms=wanted, trend=network.trend or "both") for wanted in (False, True))
    allowed = 1.25 if _swings_grow(sizes, problem.seasons) else 1.05 if _logs_fit_better(network, problem) else 0.9
    return trials.error(logged) < allowed * trials.error(plain) - _EXACT


def _swings_grow(sizes: Array, seasons: Sequence[int]) -> bool:
    """Whether, from one season to the next, the size of the changes keeps roughly in proportion to the level."""
    length = max(seasons[0] if seasons else 8, len(sizes) // 1000)
    if (count := len(sizes) // length) < 5:
        return False
    blocks = sizes[: count * length].reshape(count, length, -1)
    levels, swings = np.log(blocks.mean(axis=1)), np.log(np.diff(blocks, axis=1).std(axis=1) + _EXACT * sizes.min())
    together = ((levels - levels.mean(axis=0)) * swings).mean(axis=0)
    return bool(np.all(together > np.maximum(0.7 * levels.var(axis=0), 0.85 * levels.std(axis=0) * swings.std(axis=0))))


def _logs_fit_better(network: "Narx", problem: SeriesProblem) -> bool:
    """Box and Cox's test: whether a linear fit to the logarithms makes the values clearly more likely."""
    trend = "differences" if network.taps.own.size else "none"
    plain, logged = (_misfit(network.taps, problem, wanted, trend) for wanted in (False, True))
    spare = problem.rows - network.taps.memory - network.taps.width(problem.inputs, problem.outputs)
    return plain - logged > max(0.02, 4 / max(spare, 1))


def _misfit(taps: Taps, problem: SeriesProblem, logarithms: bool, trend: str) -> float:
    """The logarithm of the shortcut's error on the training rows, in like units with and without logarithms."""
    steps, logs = taps.steps(problem.train, _SEARCH_ROWS), Logarithms.of(problem, logarithms)
    rows, z = taps.at(problem.train, steps, logs), logs.taken(problem.train.t[steps])
    w, b = shortcut(rows, z, taps.own, trend)
    errors = (rows.levels @ w.T + b - z).std(axis=0) * np.where(logs.least > 0, np.exp(z.mean(axis=0)), 1)
    return float(np.log(errors + _EXACT * np.ptp(problem.train.t, axis=0) + 1e-300).mean())


def _trend(network: "Narx", problem: SeriesProblem, trials: _Trials) -> str:
    """Levels suit a series that keeps to its range, and differences one that leaves it. In doubt, both."""
    series = problem.train
    z = Logarithms.of(problem, bool(network.logarithms)).taken(series.t[series.scored])
    first, last = z[: max(1, len(z) // 3)], z[-max(1, len(z) // 3) :]
    moved = np.max(abs(last.mean(axis=0) - first.mean(axis=0)) / (first.std(axis=0) + last.std(axis=0) + 1e-300))
    expected = "differences" if moved > 1.5 else "both" if moved > 0.5 else "none"
    if not trials.possible:
        # Half a cycle can look like a trend, but levels then fit far better.
        level, other = (_misfit(network.taps, problem, bool(network.logarithms), one) for one in ("none", expected))
        return "none" if level < other - 1 else expected
    errors = {trend: trials.error(_linear(network, trend=trend)) for trend in ("none", "both", "differences")}
    best = min(errors, key=errors.__getitem__)
    if errors[best] > 0.9 * errors[expected] - _EXACT:
        return expected
    return best if errors[best] < 0.7 * errors[expected] else "both"


def _linear(network: N, **values: object) -> N:
    return network.changed({"core": "linear", "shortcut": True, "goal": 0, "epochs": None, **values})


def _with_core(network: N, problem: SeriesProblem, trials: _Trials, free_delays: bool) -> N:
    """A BP network must forecast better than the shortcut alone, and a wider one better than a narrow one."""
    if network.core is None and network.spread:
        network = replace(network, core="rbf")
    if network.core is None and (network.hidden or network.epochs or network.goal or not network.shortcut):
        network = replace(network, core="bp")
    if network.core not in (None, "bp") or network.hidden:
        return network
    linear, best = _linear(network), replace(network, core="bp", hidden=(_NARROW,))
    if not trials.possible or len(problem.train.scored) < _FEWEST_FOR_BP or trials.error(linear) < _EXACT:
        return best if network.core else linear

    def share(candidate: N) -> float:
        """Of the shortcut's error. Far ahead, chaos defeats any network, so the first step counts too."""
        quick = replace(candidate, restarts=1, epochs=_TRIAL_EPOCHS, goal=0)
        first = trials.first_error(quick) / max(trials.first_error(linear), _EXACT)
        return math.sqrt(first * trials.error(quick) / trials.error(linear))

    # The lags were chosen for a linear fit, which needs distant ones to imitate what a curve does with near ones.
    lags = network.taps.own
    run = int(np.sum(lags == np.arange(1, len(lags) + 1)))
    nearer = [replace(best, delays=(count,)) for count in (max(1, run // 2), run) if free_delays]
    if not _CLEARLY < min(map(share, [best, *nearer[:1]])) < 1 / _CLEARLY:
        best = min([best, *nearer], key=share)
        best = min(best, replace(best, hidden=(_WIDE,)), key=share)
    return best if network.core or share(best) < 0.99 else linear

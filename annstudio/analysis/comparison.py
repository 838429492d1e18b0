"""Networks and settings side by side, on identical folds and beside the baselines."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from annstudio.analysis.arena import Arena, arena_for, leader_of
from annstudio.analysis.comparison_verdict import Record, judge
from annstudio.analysis.design import Design
from annstudio.analysis.labels import labels_of
from annstudio.analysis.standings import Contender, Report, Standings
from annstudio.analysis.sweep import MOST_TRIALS, contenders_of, sweep_values, sweepable
from annstudio.analysis.trials import Trial, baseline_trials, network_trial
from annstudio.analysis.workers import Failure, Workers
from annstudio.core.errors import SettingError, TooLargeError
from annstudio.core.progress import Cancelled, checkpoint
from annstudio.core.settings import spelled
from annstudio.core.table import Table
from annstudio.core.text import Message, Text, counted, msg
from annstudio.data.convert import as_table
from annstudio.data.setup import Setup
from annstudio.networks.base import Network
from annstudio.training.arguments import network_given, setup_given
from annstudio.training.assessment import Verdict

__all__ = ["Comparison", "Design", "compare", "run_comparison", "sweep_values", "sweepable"]

_REPORT_SECONDS = 0.25
_BASELINES = {
    "guess": msg("the mean"),
    "last": msg("the last value"),
    "season": msg("the last season"),
    "mean": msg("the mean"),
    "linear": msg("a linear model"),
}

_Results = dict[tuple[int, int], Trial | Failure]
"""By fold and seed."""


@dataclass(frozen=True)
class Comparison:
    networks: tuple[Network, ...]
    sweep: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Up to two settings, of the networks or of Setup, with their values as text."""
    design: Design = field(default_factory=Design)

    def contenders(self) -> list[Contender]:
        """Raises an AnnError for anything that is wrong with it whatever the table."""
        if not self.networks:
            raise SettingError(msg("Choose at least one network to compare."))
        if len(self.sweep) > 2:
            raise SettingError(msg("At most two settings can be swept at once."))
        for name, values in self.sweep.items():
            if not values:
                raise SettingError(msg("Give the values of “{name}” to try, such as 2, 4, 8 or 2:11.", name=name))
        _require_few(len(self.networks) * math.prod(map(len, self.sweep.values())))
        return contenders_of(self.networks, self.sweep)


def run_comparison(
    comparison: Comparison,
    table: Table,
    setup: Setup,
    report: Report | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Standings:
    """The networks in their order, then the baselines. If it is cancelled, it gives the standings so far."""
    contenders, tally = comparison.contenders(), None
    try:
        checkpoint(msg("Drawing the folds…"))
        leader = leader_of([one.network for one in contenders if one.network], table, setup)
        arena = arena_for(leader, contenders, table, setup, comparison.design)
        _require_few(len(contenders) * arena.fold_count * arena.seeds)
        tally = _Tally(arena, contenders, tuple(comparison.sweep))
        with Workers(scheduler, workers) as pool:
            _submit(pool, arena, leader, contenders)
            _gather(pool, tally, report)
    except Cancelled:
        if tally is None:
            verdict = Verdict("untested", (msg("Stopped before there was anything to compare."),))
            return Standings(msg("Error"), contenders, tuple(comparison.sweep), verdict)
        return tally.final(stopped=True)
    return tally.final(stopped=False)


def compare(
    networks: Any,
    table: Any,
    *,
    sweep: Mapping[str, Any] | None = None,
    targets: Iterable[str] | str | None = None,
    inputs: Iterable[str] | str | None = None,
    task: str | None = None,
    test: Any = None,
    validation: str | None = None,
    folds: int = 5,
    seeds: int | None = None,
    scaling: str | None = None,
    seed: int | None = 0,
    split: str = "random",
    split_by: str | None = None,
    fill: str = "median",
    scheduler: str | None = None,
    workers: int | None = None,
) -> Standings:
    """Compare one network or several on the rows outside the test part.

    `sweep` gives the values of one or two settings, as a list or as text: {"hidden": "2:11"}.
    `validation` is "k-fold", "stratified" or "time-ordered". The rest is as for `train`.
    """
    several = networks if isinstance(networks, list | tuple) else [networks]
    if not isinstance(sweep := sweep or {}, Mapping):
        raise SettingError(msg('sweep maps settings to their values, as in sweep={"hidden": [2, 4, 8]}.'))
    comparison = Comparison(
        tuple(map(network_given, several)),
        {name: _as_text(name, values) for name, values in sweep.items()},
        Design(validation=validation, folds=folds, seeds=seeds),
    )
    setup = setup_given(
        targets, inputs, seed, test, task=task, scaling=scaling, split=split, split_by=split_by, fill=fill
    )
    return run_comparison(comparison, as_table(table), setup, None, scheduler, workers)


def _as_text(name: str, values: Any) -> tuple[str, ...]:
    if isinstance(values, str):
        return sweep_values(name, values)
    plain = (
        one.tolist() if isinstance(one, np.generic | np.ndarray) else one
        for one in (values if isinstance(values, Iterable) else [values])
    )
    return tuple(spelled(tuple(one) if isinstance(one, list) else one) for one in plain)


def _require_few(trials: int) -> None:
    if trials > MOST_TRIALS:
        raise TooLargeError(
            msg(
                "That is at least {n} trials, and the limit is {most}. Use fewer values, folds or seeds.",
                n=trials,
                most=MOST_TRIALS,
            )
        )


class _Tally:
    def __init__(self, arena: Arena, contenders: Sequence[Contender], swept: tuple[str, ...]) -> None:
        self._arena, self._contenders, self._swept = arena, contenders, swept
        self._results: list[_Results] = [{} for _ in contenders]
        self._baselines: dict[str, _Results] = {}

    def add(self, who: int | None, key: tuple[int, int], result: Any) -> None:
        """`who` is None for the baselines, which come together."""
        if who is not None:
            self._results[who][key] = result
            return
        for name, trial in ({"linear": result} if isinstance(result, Failure) else result).items():
            self._baselines.setdefault(name, {})[key] = trial

    def standings(self) -> Standings:
        rows = [*map(_summed_up, self._contenders, self._results)]
        rows += [_summed_up(Contender(title), self._baselines[name]) for name, title in self._titles().items()]
        return Standings(self._arena.measure, rows, self._swept)

    def final(self, stopped: bool) -> Standings:
        networks = [*map(_record, labels_of(self._contenders), self._results)]
        baselines = {}
        for name, title in self._titles().items():
            # A baseline has no seed, so it meets every seed with the same error.
            own = product(self._baselines[name].items(), range(self._arena.seeds))
            baselines[name] = _record(title, {(fold, seed): trial for ((fold, _), trial), seed in own})
        return replace(self.standings(), verdict=judge(self._arena, networks, baselines, stopped))

    def _titles(self) -> dict[str, Message]:
        titles = _BASELINES | ({"guess": msg("the commonest class")} if self._arena.setup.task == "classify" else {})
        return {name: title for name, title in titles.items() if name in self._baselines}


def _submit(pool: Workers, arena: Arena, leader: Network, contenders: Sequence[Contender]) -> None:
    """Fold by fold, so that a comparison that is stopped has a little on every contender."""
    shared = pool.share(arena)
    for key in ((fold, repeat) for repeat in range(arena.seeds) for fold in range(arena.fold_count)):
        if not key[1] and arena.space is None:
            pool.submit((None, key), baseline_trials, shared, leader, key[0])
        for who, one in enumerate(contenders):
            pool.submit((who, key), network_trial, shared, one.network, one.data, *key)


def _gather(pool: Workers, tally: _Tally, report: Report | None) -> None:
    total, due, news = pool.pending, 0.0, True
    while pool.pending:
        done = total - pool.pending
        checkpoint(msg("Comparing: {done} of {total} trials", done=done, total=total), done / total)
        if report and news and time.monotonic() >= due:
            report(tally.standings())
            due, news = time.monotonic() + _REPORT_SECONDS, False
        if finished := pool.next(_REPORT_SECONDS):
            (who, key), result = finished
            tally.add(who, key, result)
            news = True


def _summed_up(contender: Contender, results: _Results) -> Contender:
    """In the order of folds and seeds, which does not depend on who finished first."""
    trials = [one for _, one in sorted(results.items()) if isinstance(one, Trial)]
    if not trials:
        return replace(contender, note=_note(results))
    return replace(
        contender,
        errors=np.array([one.error for one in trials]),
        seconds=float(np.mean([one.seconds for one in trials])),
        epochs=float(np.mean([one.epochs for one in trials])),
        curve=sorted(trials, key=lambda one: one.error)[(len(trials) - 1) // 2].curve,
        note=_note(results),
    )


def _note(results: _Results) -> Message | None:
    ordered = [one for _, one in sorted(results.items())]
    if not (failures := [one.message for one in ordered if isinstance(one, Failure)]):
        return next((one.note for one in ordered if isinstance(one, Trial) and one.note), None)
    if len(failures) == len(ordered):
        return failures[0]
    return counted(len(failures), "{n} trial failed. {reason}", "{n} trials failed. {reason}", reason=failures[0])


def _record(label: Text, results: _Results) -> Record:
    errors = {key: one.error for key, one in results.items() if isinstance(one, Trial)}
    return Record(label, errors, frozenset(results.keys() - errors.keys()), _note(results))

"""Find best: race candidates on folds of the training rows, then train the winners on all of them, within a budget."""

import math
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from annstudio.analysis import search_outcome
from annstudio.analysis.search_outcome import Fit, Found
from annstudio.analysis.search_race import Candidate, Decision, Race
from annstudio.analysis.search_recipes import Designed, Layered, Recipe, is_skewed, opening, turned
from annstudio.analysis.search_trials import Folds, fit, try_out
from annstudio.analysis.standings import Report
from annstudio.analysis.workers import Failure, Workers
from annstudio.core.errors import DataError, SettingError
from annstudio.core.progress import Cancelled, checkpoint, watched_by
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.convert import as_table
from annstudio.data.dataset import Samples
from annstudio.data.setup import Setup
from annstudio.networks.multilayer.bp import Bp
from annstudio.networks.multilayer.committee_members import Member
from annstudio.training.arguments import setup_given
from annstudio.training.experiment import Experiment
from annstudio.training.run import Run

_FEWEST_ROWS = 10
_TRIALS_PER_WORKER = 35
"""The budget over this is the effort of one trial."""
_ROWS_PER_EFFORT = 25_000
_RACING, _RACING_ON_A_SAMPLE = 0.55, 0.4
"""The share of the time that goes to trials."""
_GRACE = 1.06
"""Fits that are under way may finish until this share of the budget."""
_MOST_MEMBERS = 24
_FIRST_INTERIM = 1.2
"""Seconds until the leader is first trained on all rows. After that, the wait doubles."""
_HASTY_EFFORT, _HASTY_SECONDS = 0.3, 1.5
_TICK, _REPORT_EVERY = 0.1, 0.3
_FALLBACK = Designed("linear")


def search(
    table: Any,
    *,
    targets: Iterable[str] | str | None = None,
    inputs: Iterable[str] | str | None = None,
    task: str | None = None,
    seconds: float = 10,
    test: Any = None,
    seed: int | None = 0,
    scheduler: str | None = None,
    scaling: str | None = None,
    split: str = "random",
    split_by: str | None = None,
    fill: str = "median",
) -> Found:
    """Find the best network for a table in about this many seconds. The data choices are those of `train`.

    `train(found.best.requested, table)`, with the same data choices and seed, trains the winner again.
    """
    setup = setup_given(
        targets, inputs, seed, test, task=task, scaling=scaling, split=split, split_by=split_by, fill=fill
    )
    return run_search(as_table(table), setup, seconds, scheduler=scheduler)


def run_search(
    table: Table, setup: Setup, seconds: float, report: Report | None = None, scheduler: str | None = None
) -> Found:
    """If it is cancelled, it gives the best so far, or raises Cancelled where nothing is trained yet."""
    began = time.monotonic()
    if not isinstance(seconds, Real) or not 0 < seconds < math.inf:
        raise SettingError(msg("The time to search must be a number of seconds above 0, not “{n}”.", n=seconds))
    checkpoint(msg("Preparing the table…"), 0)
    # Like every candidate, this network sets no validation rows aside, so all of them get the same dataset.
    experiment = Experiment(Bp(patience=0), table, setup)
    if (rows := experiment.dataset.problem.rows) < _FEWEST_ROWS:
        raise DataError(
            msg(
                "Comparing networks needs {least} training rows, and there are {n}. Train a BP network instead.",
                least=_FEWEST_ROWS,
                n=rows,
            )
        )
    with Workers(scheduler) as workers:
        work = _Search(experiment, workers, began, float(seconds), report)
        stopped = work.run()
    # A watcher that has cancelled would cancel the summing up as well.
    with watched_by(lambda *_: None):
        if stopped:
            work.train_leader_in_haste()
        found = work.conclude(stopped)
    if report:
        report(found.standings)
    return found


@dataclass(frozen=True)
class _Job:
    candidate: Candidate
    member: Member | None = None
    """For a fit on all the training rows. Without it, this is a trial on the candidate's next fold."""
    stopgap: bool = False
    """A hasty fit, which only serves if no proper one finishes."""


class _Search:
    def __init__(
        self, experiment: Experiment, workers: Workers, began: float, budget: float, report: Report | None
    ) -> None:
        self._experiment, self._workers, self._report = experiment, workers, report
        self._began, self._budget, self._reported = began, budget, 0.0
        self._effort = budget / _TRIALS_PER_WORKER * (1 if workers.count > 1 else 0.6)
        whole = experiment.dataset.problem
        # Plain samples, which leave the user's table behind.
        validation = whole.validation and Samples(whole.validation.x, whole.validation.t)
        self._problem = replace(whole, train=Samples(whole.train.x, whole.train.t), validation=validation)
        most_rows = _ROWS_PER_EFFORT * self._effort / (1 + whole.inputs / 200)
        self._race = Race(folds := Folds.of(experiment.dataset, experiment.setup, max(500, int(most_rows))))
        self._tried_on, self._skewed = folds.split(0), is_skewed(folds.problem)
        self._growth = whole.rows / self._tried_on.rows
        self._sampled = self._growth > 2
        self._shared_folds, self._shared_problem = workers.share(folds), workers.share(self._problem)
        self._fits: dict[Candidate, list[Fit]] = {}
        self._stopgaps: dict[Candidate, list[Fit]] = {}
        self._started: Counter[Candidate] = Counter()
        self._decision: Decision | None = None
        self._enter([_FALLBACK, *opening(folds.problem, self._sampled)])

    def run(self) -> bool:
        """Whether it was stopped."""
        try:
            self._try_candidates()
            self._train_winners()
            if not self._fits:
                self._train_fallback()
        except Cancelled:
            if not (self._fits or self._stopgaps):
                raise
            return True
        return False

    def train_leader_in_haste(self) -> None:
        """Stop may come before the leader is trained on all rows. A moment's wait is better than a poor network."""
        leader = next(iter(self._race.gaps()), None)
        if leader is None or leader in self._fits or leader in self._stopgaps:
            return
        recipe = leader.recipe
        if isinstance(recipe, Layered) and recipe.least_effort(self._problem) > 2 * _HASTY_EFFORT:
            return
        member = recipe.member(self._problem, _HASTY_EFFORT)
        if not isinstance(outcome := fit(member, self._problem, self._experiment.setup.seed, _HASTY_SECONDS), Failure):
            self._stopgaps[leader] = [Fit(member, outcome)]

    def conclude(self, stopped: bool) -> Found:
        race, decision, fits = self._race, self._decision, self._fits
        if decision is None or decision.single not in fits:
            fits = self._stopgaps | fits
            decision = race.decide(ready) if (ready := [one for one in fits if one.trials]) else None
            if decision and (raced := list(race.gaps())):
                decision = replace(decision, beats_guessing=race.decide(raced).beats_guessing)
        return search_outcome.conclude(self._experiment, race, decision, fits, stopped)

    def _used(self) -> float:
        """The share of the budget that is spent."""
        return (time.monotonic() - self._began) / self._budget

    def _left(self, until: float = 1.0) -> float:
        return (until - self._used()) * self._budget

    def _enter(self, recipes: Iterable[Recipe], variations: bool = False) -> None:
        """Those that are new, and that can be trained in time, both in a trial and on all rows."""
        for recipe in recipes:
            if recipe in self._race.candidates:
                continue
            if isinstance(recipe, Layered) and (
                recipe.too_large(self._problem)
                or recipe.too_flexible(self._tried_on)
                or recipe.least_effort(self._tried_on) > max(1.2 * self._effort, 0.03)
                or recipe.least_effort(self._problem) > 0.3 * self._budget
            ):
                continue
            self._race.candidates[recipe] = Candidate(recipe, recipe.member(self._tried_on, self._effort), variations)

    def _try_candidates(self) -> None:
        race, first = self._race, self._used()
        span = (_RACING_ON_A_SAMPLE if self._sampled else _RACING) * (1 - first)
        self._start_fit(race.candidates[_FALLBACK], self._effort)
        next_interim = _FIRST_INTERIM
        # While the workers are still starting there is nothing to decide on, so the race runs over.
        while (done := (self._used() - first) / span) < 1 or (len(race.gaps()) < 3 and self._used() < 0.8):
            while self._workers.pending < self._workers.count:
                if (spent := done * span * self._budget) > next_interim and (gaps := race.gaps()):
                    next_interim = 2 * spent
                    self._start_interim(next(iter(gaps)))
                elif (untried := race.untried()) and not untried.variation and (done < 0.65 or len(race.gaps()) < 3):
                    self._start_trial(untried)
                elif candidate := race.most_promising(newcomers=done < 0.75):
                    self._start_trial(candidate)
                else:
                    break
            if not self._workers.pending or self._used() > 1:
                return
            if self._collect(msg("Trying networks…")):
                for leader in race.leaders()[:2]:
                    other = [turned(leader.recipe)] if self._skewed else []
                    self._enter([*other, *leader.recipe.neighbours()], variations=True)

    def _start_trial(self, candidate: Candidate) -> None:
        candidate.busy = True
        member = candidate.member
        # A recipe's epochs bound its time. Nothing bounds a design's.
        limit = 0.3 + self._effort * (2 if isinstance(candidate.recipe, Designed) else 10)
        seed = self._experiment.setup.seed
        self._workers.submit(_Job(candidate), try_out, member, self._shared_folds, candidate.depth, seed, limit)

    def _start_interim(self, leader: Candidate) -> None:
        """Have the leader ready in case of Stop. It can sit on the committee later."""
        if self._started[leader] or leader in self._stopgaps:
            return
        if not self._sampled:
            self._start_fit(leader, self._full_effort())
        elif isinstance(leader.recipe, Layered) and leader.recipe.least_effort(self._problem) < 0.1 * self._budget:
            self._submit_fit(_Job(leader, leader.recipe.member(self._problem, self._effort), stopgap=True))

    def _full_effort(self) -> float:
        return 2 * self._effort * self._growth

    def _start_fit(self, candidate: Candidate, effort: float) -> None:
        member = replace(candidate.recipe.member(self._problem, effort), seed=self._started[candidate])
        self._started[candidate] += 1
        self._submit_fit(_Job(candidate, member))

    def _submit_fit(self, job: _Job) -> None:
        seed, limit = self._experiment.setup.seed, self._left(_GRACE)
        self._workers.submit(job, fit, job.member, self._shared_problem, seed, limit)

    def _train_winners(self) -> None:
        while self._left(_GRACE) > 0:
            while self._workers.pending < self._workers.count and self._start_winner():
                pass
            if not self._workers.pending:
                return
            self._collect(msg("Training the best on all rows…"))

    def _start_winner(self) -> bool:
        """Start the fit that is most needed among those that there is time for, if any."""
        if self._decision is None:
            if not (finalists := list(self._race.gaps())):
                return False
            self._decision = self._race.decide(finalists)
        single, shares, started = self._decision.single, self._decision.shares, self._started
        # Seats go by the Sainte-Laguë rule, once the best single network has its own.
        wanted = sorted(shares, key=lambda one: (started[one] + 0.5) / shares[one])
        if sum(started[one] for one in shares) >= _MOST_MEMBERS or not self._decision.beats_guessing:
            wanted = []
        wanted = [one for one in wanted if isinstance(one.recipe, Layered) or not started[one]]
        for candidate in wanted if started[single] else [single]:
            if effort := self._affordable_effort(candidate, needed=not started[single]):
                self._start_fit(candidate, effort)
                return True
        return False

    def _affordable_effort(self, candidate: Candidate, needed: bool) -> float:
        """By how fast its trials really ran. 0 where it would have to be skimped, unless it is needed."""
        recipe, wanted = candidate.recipe, self._full_effort()
        if not isinstance(recipe, Layered):
            return wanted
        assert isinstance(candidate.network, Bp) and candidate.network.epochs
        epochs = max(float(trial.curve[-1, 0]) for trial in candidate.trials)
        slowness = candidate.seconds / (max(epochs, 1) * recipe.epoch_effort(self._tried_on))
        # Rows that do not fit in the cache are slower than a sample's.
        possible = self._left() / slowness * (0.7 if self._sampled else 1)
        if not needed and possible < min(0.7 * wanted, 0.2 * self._budget):
            return 0
        return max(min(wanted, possible), recipe.least_effort(self._problem))

    def _train_fallback(self) -> None:
        candidate = self._race.candidates[_FALLBACK]
        candidate.network.check(self._problem)
        outcome = Run(candidate.network, self._problem, self._experiment.setup.seed).train()
        self._fits[candidate] = [Fit(candidate.member, outcome)]

    def _collect(self, doing: Message) -> bool:
        """Wait a moment for a job. Whether one finished."""
        checkpoint(doing, min(self._used(), 1))
        if (finished := self._workers.next(min(_TICK, max(self._left(_GRACE), 0)))) is None:
            return False
        job, value = finished
        if job.member is None:
            job.candidate.record(value)
        elif not isinstance(value, Failure):
            (self._stopgaps if job.stopgap else self._fits).setdefault(job.candidate, []).append(Fit(job.member, value))
        elif job.candidate not in self._fits and not job.stopgap:
            # The winners are chosen again without it.
            job.candidate.failure, self._decision = value, None
        if self._report and time.monotonic() - self._reported > _REPORT_EVERY:
            self._reported = time.monotonic()
            self._report(search_outcome.standings(self._experiment.dataset, self._race, {}))
        return True

"""What a search hands back: its networks as ordinary results, the standings, and the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annstudio.analysis.search_race import Candidate, Decision, Race
from annstudio.analysis.standings import Contender, Standings
from annstudio.core.arrays import Array, thinned
from annstudio.core.table import Table
from annstudio.core.text import Message, counted, msg
from annstudio.data.coding import NumberCode
from annstudio.data.dataset import Dataset, Problem
from annstudio.networks.multilayer.bp_auto import WORST_AVERAGED
from annstudio.networks.multilayer.committee import COMPLETE, Committee
from annstudio.networks.multilayer.committee_members import Member
from annstudio.numerics.threads import worth_threads
from annstudio.training.assessment import Assessment, Verdict
from annstudio.training.experiment import Experiment
from annstudio.training.history import Epoch, History
from annstudio.training.result import Result
from annstudio.training.run import Outcome
from annstudio.training.tasks.supervised.scoring import score

_WORTH_AVERAGING = 0.005
"""Starts are averaged if they disagree by this share of their error."""
_ROWS_JUDGED = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Found:
    best: Result
    single: Result
    """The best single network. It is `best` itself where no committee helps."""
    standings: Standings

    @property
    def board(self) -> Table:
        """A row for all that was tried, best first."""
        return self.standings.board

    @property
    def verdict(self) -> Verdict:
        assert self.standings.verdict
        return self.standings.verdict

    def __repr__(self) -> str:
        return f"<Found: {self.verdict}>"


@dataclass(frozen=True, eq=False)
class Fit:
    """A member, trained on all the training rows."""

    member: Member
    outcome: Outcome

    @property
    def error(self) -> float:
        return float(self.outcome.history["train"][-1])


Fits = Mapping[Candidate, Sequence[Fit]]


def conclude(experiment: Experiment, race: Race, decision: Decision | None, fits: Fits, stopped: bool) -> Found:
    """`fits` holds the decision's single. Without a decision, it holds only the network to fall back on."""
    single = decision.single if decision else next(iter(fits))
    shares = {one: share for one, share in decision.shares.items() if one in fits} if decision else {}
    sound = {one: _without_bad_starts(own) for one, own in fits.items()}
    seated = [
        Fit(replace(fit.member, share=float(f"{share / sum(shares.values()) / len(sound[one]):.3g}")), fit.outcome)
        for one, share in shares.items()
        for fit in sound[one]
    ]
    best = alone = _result(experiment, [_typical(race, sound[single])])
    notes = {single: msg("The best single network.")}
    if decision and len(seated) > 1 and (list(shares) != [single] or _disagree(race, seated, decision.error)):
        best = _result(experiment, seated)
        for one in shares:
            seats = counted(len(sound[one]), "{n} member of the committee.", "{n} members of the committee.")
            notes[one] = msg("{first} {second}", first=notes[one], second=seats) if one in notes else seats
    tried = sum(bool(one.trials) for one in race.candidates.values())
    opening = [msg("Stopped early.")] if stopped else []
    if decision is None:
        opening.append(msg("No trial had finished, so this is only a linear network. Allow more time."))
    else:
        winner = single.recipe.name if best is alone else msg("a committee of {n}", n=len(seated))
        opening.append(counted(tried, "Tried {n} network: {winner}.", "Best of {n} tried: {winner}.", winner=winner))
    verdict = _verdict(best, opening, decision is not None and not decision.beats_guessing)
    return Found(best, alone, replace(standings(experiment.dataset, race, notes), verdict=verdict))


def _without_bad_starts(fits: Sequence[Fit]) -> list[Fit]:
    """Judged against the middle one: the start with the least training error may be the one that overfits."""
    usual = sorted(fit.error for fit in fits)[(len(fits) - 1) // 2]
    return sorted((fit for fit in fits if fit.error <= WORST_AVERAGED * usual), key=lambda fit: fit.member.seed)


def _typical(race: Race, starts: Sequence[Fit]) -> Fit:
    """The first start that agrees with the others between the training rows, where a wild one gives itself away."""
    problem = race.folds.problem
    x = starts[0].member.view(problem).train.x
    between = x[np.random.default_rng(0).integers(len(x), size=(2, 500))].mean(axis=0)
    outputs = np.array([fit.outcome.network.respond(fit.outcome.weights, problem.heads, between) for fit in starts])
    distances = np.square(outputs - outputs.mean(axis=0)).sum(axis=(1, 2))
    return starts[int(np.argmax(distances <= 1.3 * distances.min()))]


def _disagree(race: Race, starts: Sequence[Fit], error: float) -> bool:
    """The squared error of an average is that of its members, less their variance about it."""
    problem = race.folds.problem
    rows = starts[0].member.view(problem).train.take(thinned(problem.rows, 1000))
    outputs = [fit.outcome.network.respond(fit.outcome.weights, problem.heads, rows.x) for fit in starts]
    misses = [race.folds.misses(own, rows.t) for own in outputs]
    return bool(np.var(misses, axis=0).sum(axis=1).mean() > _WORTH_AVERAGING * error)


def _result(experiment: Experiment, fits: Sequence[Fit]) -> Result:
    """The result that training these members again would give."""
    member, outcome = fits[0].member, fits[0].outcome
    threaded = worth_threads(outcome.network.work(outcome.weights, experiment.dataset.problem))
    if len(fits) == 1 and not (member.seed or member.reshaping or threaded):
        return replace(experiment.result(outcome), requested=member.learner, cautions=())
    outcome = _gathered(experiment.dataset.problem, fits)
    return replace(experiment.result(outcome), requested=Committee.of(fit.member for fit in fits), cautions=())


def _gathered(problem: Problem, fits: Sequence[Fit]) -> Outcome:
    committee = Committee.of(replace(fit.member, network=fit.outcome.network) for fit in fits)
    weights, history = committee.initial(problem, np.random.default_rng(0)), History()
    for number, step in enumerate(committee.gather(weights, problem, (fit.outcome.weights for fit in fits))):
        history.append(Epoch(1, number, step.error, np.nan, {}))
    seconds = sum(fit.outcome.seconds for fit in fits)
    return Outcome(committee, weights, history.table(), COMPLETE, 1, len(fits), len(fits), seconds)


def _verdict(best: Result, opening: Sequence[Message], nothing_learnt: bool) -> Verdict:
    dataset, train = best.dataset, best.dataset.parts["train"]
    if len(train.rows) > _ROWS_JUDGED:
        # The verdict rests on the held-out rows, so it need not wait for the answers to a million others.
        parts = {**dataset.parts, "train": train.take(thinned(len(train.rows), _ROWS_JUDGED))}
        assessment: Assessment = score(best.scored, replace(dataset, parts=parts, notes=()))
    else:
        assessment = best.assessment
    sentences = [*opening, *assessment.verdict.sentences]
    if "test" in dataset.parts:
        sentences.append(msg("The search never saw the test rows."))
    else:
        sentences.append(msg("The errors of the trials chose the winner, so they flatter it."))
    if not nothing_learnt or assessment.beats_baseline:
        return Verdict(assessment.verdict.tone, tuple(sentences))
    if all(head.classes for head in dataset.targets.heads):
        nothing = msg("Nothing beats guessing the commonest class by more than chance.")
    else:
        nothing = msg("Nothing beats the mean by more than chance.")
    return Verdict("bad", (nothing, *sentences))


def standings(dataset: Dataset, race: Race, notes: Mapping[Candidate, Message]) -> Standings:
    """Those that ran the most folds come first, since errors on different folds do not compare."""
    folds, gaps, [code, *others] = race.folds, race.gaps(), dataset.targets.codes
    one_number = isinstance(code, NumberCode) and not others

    def errors(misses: Sequence[Array]) -> Array:
        shares = np.array([np.square(own).sum(axis=1).mean() for own in misses])
        if isinstance(code, NumberCode) and one_number:
            return np.sqrt(shares * folds.problem.train.t.var()) * code.spread
        return shares

    def note(one: Candidate) -> Message | None:
        if one in notes or one.failure:
            return one.failure.message if one.failure else notes[one]
        if race.dropped(one, gaps[one]):
            return counted(one.depth, "Dropped after {n} fold.", "Dropped after {n} folds.")
        return None

    failed = [one for one in race.candidates.values() if one.failure]
    contenders = [
        Contender(
            one.recipe.name,
            Committee.of([one.member]) if one.member.reshaping else one.network,
            errors=errors([trial.misses for trial in one.trials]),
            seconds=one.seconds,
            curve=one.trials[0].curve if one.trials else np.empty((0, 2)),
            note=note(one),
        )
        for one in (*sorted(gaps, key=lambda one: -one.depth), *failed)
    ]
    guess = msg("Guessing the classes' shares") if folds.problem.classifies else msg("Guessing the mean")
    contenders.append(Contender(guess, errors=errors([folds.guessed(fold) for fold in range(folds.count)])))
    if one_number:
        return Standings(msg("RMSE on up to {n} folds", n=folds.count), contenders)
    return Standings(msg("Squared error on up to {n} folds (guessing = 1)", n=folds.count), contenders)

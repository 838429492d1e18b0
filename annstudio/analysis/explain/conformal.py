"""Conformal prediction intervals, from the errors that refits of a network make on rows that they did not see."""

import math
from dataclasses import replace
from numbers import Real
from weakref import WeakKeyDictionary

import numpy as np

from annstudio.analysis.explain.scope import against_intervals, model_of, require
from annstudio.analysis.explain.target import Target, targets_of
from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.errors import AnnError, DataError, SettingError
from annstudio.core.progress import checkpoint
from annstudio.core.text import Message, msg, percent
from annstudio.data.dataset import Problem
from annstudio.data.partition import grouping_column
from annstudio.data.setup import Setup
from annstudio.data.split import distinct, fingerprints, mixed
from annstudio.training.intervals import Intervals
from annstudio.training.result import Result
from annstudio.training.run import Outcome, Run

USUAL_LEVEL = 0.9
NO_TRAINING_ROWS = msg(
    "Intervals are worked out from the training rows, which a network file does not hold. Train it on its table."
)

_FEW_ROWS = 300
"""Up to here, a fifth of the rows is too much for a refit to go without, and ten folds are quick."""
_AMPLE_ERRORS = 10_000
_ROWS_JUDGED = 500

_errors: WeakKeyDictionary[Outcome, Array] = WeakKeyDictionary()
"""Kept, so that another level needs no more training."""


def with_intervals(result: Result, level: float = USUAL_LEVEL) -> Result:
    """The same result, with a model whose `predict` also gives `<target> low` and `<target> high`."""
    require(against_intervals(model_of(result)))
    if not isinstance(result, Result):
        raise DataError(NO_TRAINING_ROWS)
    require(against_refits(result))
    require_level(level)
    level, rows = float(level), result.dataset.problem.rows
    if _rank(rows, level) > rows:
        needed = math.ceil(level / (1 - level) - 1e-9)
        raise DataError(
            msg(
                "{level} intervals need at least {needed} training rows, and there are {n}. Lower the level.",
                level=percent(level),
                needed=needed,
                n=rows,
            )
        )
    if (errors := _errors.get(result.outcome)) is None:
        errors = _errors[result.outcome] = _out_of_fold(result)
    halves = np.sort(errors, axis=0)[_rank(len(errors), level) - 1]
    if not np.isfinite(halves).all():
        raise DataError(
            msg("The refitted networks' answers were too large to use. Lower the rate, or turn scaling on.")
        )
    targets = numeric_targets(result)
    half_widths = {target.code.name: float(half) for target, half in zip(targets, halves, strict=True)}
    test, coverage = result.dataset.parts.get("test"), {}
    if test is not None:
        outputs = result.scored.outputs(test.x)
        for target, half in zip(targets, halves, strict=True):
            held = abs(target.decode(outputs) - test.actual[target.position]) <= half
            coverage[target.code.name] = float(held.mean())
    return replace(
        result, intervals=Intervals(level, half_widths, len(errors), coverage, len(test.rows) if test else 0)
    )


def against_refits(result: Result) -> Message | None:
    """A refit repeats every run. Starting it from trained weights would show it the rows that it is judged on."""
    lineage = result.model.lineage
    if not lineage.known:
        return msg(
            "Intervals repeat all of a network's training, and this one went on from a network file, "
            "which does not say how it was trained. Train it from the start."
        )
    if len({lesson.rows for lesson in lineage.lessons}) > 1:
        return msg(
            "Intervals repeat all of a network's training, and this one began on other training rows. "
            "Train it from the start on these rows."
        )
    if lineage.start is not None and _start_fits(result):
        return msg(
            "The starting weights already fit these rows, so intervals would come out too narrow. "
            "Train from random weights, or train the earlier network further."
        )
    return None


@np.errstate(over="ignore", invalid="ignore")
def _start_fits(result: Result) -> bool:
    """Given weights that beat the mean may have been learnt from the very rows that the refits leave out."""
    lineage, whole = result.model.lineage, result.dataset.problem
    rows, network = whole.train.take(thinned(whole.rows, _ROWS_JUDGED)), lineage.lessons[0].network
    first = Run(network.changed({"epochs": 0}), Problem(rows, None, whole.heads), 0, lineage.start).train()
    misses = first.network.respond(first.weights, whole.heads, rows.x) - rows.t
    return bool(np.square(misses).mean() < rows.t.var(axis=0).mean())


def require_level(level: object) -> None:
    if not isinstance(level, Real) or not 0.5 <= float(level) <= 0.999:
        raise SettingError(msg("The level must be a share from 0.5 to 0.999, such as 0.9 for 90%."))


def numeric_targets(result: Result) -> list[Target]:
    return [target for target in targets_of(result.scored) if not target.levels]


def in_words(intervals: Intervals, name: str) -> list[Message]:
    """One target's interval, and how it did on the test rows."""
    level, count = intervals.level, intervals.test_rows
    facts = {"level": percent(level), "name": name, "half": intervals.half_widths[name]}
    said = [msg("The {level} interval of {name} is the answer ± {half}.", **facts)]
    if not count:
        return [*said, msg("No rows were held out to test that on.")]
    said.append(msg("It holds {share} of the {n} test rows.", share=percent(intervals.coverage[name]), n=count))
    # Both the half-width and its test are drawn from a limited number of rows.
    if level - intervals.coverage[name] > 2.5 * math.sqrt(level * (1 - level) * (1 / count + 1 / intervals.rows)):
        said.append(msg("That is fewer than chance explains, so expect it to be too narrow for new rows as well."))
    return said


def _rank(count: int, level: float) -> int:
    """Of `count` sorted errors, the one that a new error stays within with at least this probability."""
    return math.ceil((count + 1) * level - 1e-9)


@np.errstate(over="ignore", invalid="ignore")
def _out_of_fold(result: Result) -> Array:
    """Absolute errors in the user's units, rows x numeric targets. Validation rows only say when a refit stops."""
    setup, problem, train = Setup().changed(result.split), result.dataset.problem, result.dataset.parts["train"]
    folds, targets = _folds(result, setup), numeric_targets(result)
    errors = []
    for number, fold in enumerate(folds):
        checkpoint(msg("Refitting on fold {n} of {all}…", n=number + 1, all=len(folds)), number / len(folds))
        others = np.delete(np.arange(problem.rows), fold)
        try:
            refit = result.model.lineage.repeat(replace(problem, train=train.take(others)), setup.seed)
        except AnnError as error:
            raise DataError(
                msg("The network cannot be refitted on part of its rows: {error}", error=error.message)
            ) from error
        outputs = refit.network.respond(refit.weights, problem.heads, train.x[fold])
        errors.append(np.column_stack([abs(one.decode(outputs) - train.actual[one.position][fold]) for one in targets]))
    return np.vstack(errors)


def _folds(result: Result, setup: Setup) -> list[Indices]:
    """Dealt as the test rows were: copies and groups stay together, and rows split in order stay in order."""
    train = result.dataset.parts["train"]
    if column := grouping_column(train.table, setup):
        prints = fingerprints(train.table, [column], train.rows)
    else:
        prints = mixed([*train.x.T, *train.t.T], np.arange(len(train.rows)))
    if (groups := distinct(prints)) < 2:
        raise DataError(msg("The training rows are all of one group, so they cannot be dealt into folds."))
    _, first, member = np.unique(prints, return_index=True, return_inverse=True)
    places = (
        first.argsort().argsort() if setup.split == "order" else np.random.default_rng(setup.seed).permutation(groups)
    )
    count = min(groups, 10 if len(prints) <= _FEW_ROWS else 5)
    folds = [np.flatnonzero(places[member] * count // groups == number) for number in range(count)]
    return folds[: 1 + np.searchsorted(np.cumsum([*map(len, folds)]), _AMPLE_ERRORS)]

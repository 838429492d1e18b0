"""The inputs that serve a goal best, and how far to trust them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annstudio.analysis.explain.optimiser import POPULATION, Candidates, Cost, Space, climbed, evolved, polished
from annstudio.analysis.explain.scope import against_best_inputs, model_of, require
from annstudio.analysis.explain.support import Support, support_in, support_of
from annstudio.analysis.explain.target import Target, target_named
from annstudio.analysis.explain.variants import Rows
from annstudio.analysis.explain.what_if import coded, dataset_of, given_values, table_of, value_of
from annstudio.core.arrays import Array, thinned
from annstudio.core.errors import SettingError
from annstudio.core.figures import Sheet
from annstudio.core.table import Table, texts
from annstudio.core.text import Message, msg
from annstudio.data.coding import CategoryCode, Coding
from annstudio.data.convert import as_table
from annstudio.data.reading import parse_number
from annstudio.numerics.threads import threads_for
from annstudio.training.model import Model
from annstudio.training.result import Result

Goal = str | float
"""For a number "max", "min" or the value to hit; for classes, the position of one."""

_PULL = 1e-3
"""Where many points are equally good, this much of a pull towards typical inputs picks one."""
_HIT, _NEGLIGIBLE = 1e-3, 1e-2
"""As shares of the target's range."""
_EDGE = 1e-4
_LEASHES = (1 / 2, 1 / 4, 1 / 8, 1 / 16)
"""As shares of the usual gap between training rows."""
_BELIEVABLE = 0.05
"""How far past the target's range an answer may lie, as a share of it, before the search is held closer."""


@dataclass(frozen=True, eq=False)
class Optimum:
    point: Array
    held: Collection[int]
    idle: Collection[int]
    """The inputs that hardly change the answer there."""
    edge: Collection[int]
    cautions: tuple[Message, ...]
    guess: Message | None
    """Why the answer there cannot be trusted."""
    notes: tuple[Message, ...]

    def sheet(self, inputs: Coding) -> Sheet:
        marks = ((self.held, msg("held")), (self.edge, msg("on the edge")), (self.idle, msg("hardly matters")))
        values, ranges, remarks = [], [], []
        for at, code in enumerate(inputs.codes):
            values.append(code.shown(self.point[at]))
            ends = msg("{first} to {last}", first=code.shown(code.low), last=code.shown(code.high))
            ranges.append("" if isinstance(code, CategoryCode) else ends)
            remarks.append(next((mark for positions, mark in marks if at in positions), ""))
        headers = [msg("Input"), msg("Best value"), msg("Training range"), msg("Note")]
        columns = [texts(cells) for cells in (inputs.names, values, ranges, remarks)]
        shown = len(columns) - (not any(remarks))
        return Sheet(headers[:shown], columns[:shown])


def best_inputs(
    model: Model | Result,
    goal: Any = "max",
    *,
    target: str | None = None,
    fixed: Mapping[str, Any] | None = None,
    near: bool = True,
    table: Any = None,
) -> Table:
    """One row: the best inputs within the training range, then the answers there. Its `notes` hold any cautions.

    `goal` is "max", "min" or a value to hit; or for classes, the class to make most likely. `fixed` holds inputs at
    given values. Given a result, or the training `table`, the search stays `near` the training rows; and if that is
    turned off, a note says when no real row is like the one found.
    """
    model, dataset = model_of(model), dataset_of(model)
    require(against_best_inputs(model))
    about, rows = target_named(model, target), None if table is None else as_table(table)
    if rows is not None and rows.rows:
        support: Support | None = support_in(rows, model.inputs)
    else:
        support = support_of(dataset) if dataset else None
    best = optimum(about, goal_of(about, goal), given_values(model.inputs, fixed), support, near)
    model = replace(model, intervals=None) if best.guess else model
    answered = model.annotate(table_of(model.inputs, list(best.point[:, None])))
    return Table(answered, messages=filter(None, [*best.cautions, best.guess, *best.notes]))


def goal_of(target: Target, given: Any) -> Goal:
    if target.levels:
        if given in ("max", "min") and given not in target.levels:
            raise SettingError(msg("Give the class to aim for as the goal: {names}.", names=target.levels))
        return value_of(target.code, given)
    if (text := str(given).strip()) in ("max", "min"):
        return text
    if (value := parse_number(text)) is None or not np.isfinite(value):
        raise SettingError(msg("The goal must be max, min or a number, but it is “{text}”.", text=text))
    return value


@np.errstate(over="ignore", invalid="ignore")
def optimum(target: Target, goal: Goal, held: Mapping[int, float], support: Support | None, near: bool) -> Optimum:
    inputs = target.trained.inputs
    space, hits = Space(inputs, held), not isinstance(goal, str) and not target.levels
    with threads_for(POPULATION * sum(array.size for array in target.trained.weights.values())):
        # A search seeks out the places where a network is most wrong, and a record answer is the sign of one.
        # A value that real rows span tempts it less, so there the leash is let out until the value is hit.
        spanned = hits and target.code.low <= float(goal) <= target.code.high
        for leash in _leashes(space, support, spanned) if support and near else [0.0]:
            best = _search(space, target, goal, support, leash)
            row = space.coded(best[None])
            if _miss(target, goal, row)[0] <= _HIT if spanned else _is_believable(target, row):
                break
        # Where a class is all but certain, every input would seem idle.
        idle = np.zeros(len(best), bool) if target.levels else _idle(space, target, best)
    point, at_edge = space.point(best), ~space.stepped & ~idle & (abs(best - 0.5) > 0.5 - _EDGE)
    edge, unused, row = space.free[at_edge].tolist(), space.free[idle].tolist(), coded(inputs, point)
    slack = 0 if target.levels else _HIT * (target.code.high - target.code.low)
    reached = isinstance(goal, str) or abs(target.values(row)[0] - goal) <= slack
    cautions = [] if reached else [_out_of_reach(target, float(goal))]
    # A value that is hit cannot be bettered beyond the edge.
    if edge and not (hits and reached):
        cautions.append(_on_the_edge([inputs.names[at] for at in edge]))
    notes = []
    if near and not support:
        notes.append(
            msg("Without the training table, the search cannot stay near its rows. This mix may be unlike any of them.")
        )
    if support and leash and support.distance(row)[0] > 0.98 * leash and not (hits and reached):
        notes.append(msg("The search stayed near the training rows. Farther from them, the network may promise more."))
    if unused:
        notes.append(msg("The answer there hardly depends on {names}.", names=[inputs.names[at] for at in unused]))
    if reached and len(space.free) > 1 and (hits or (target.levels and not target.has_probabilities)):
        notes.append(msg("Other inputs may give the same answer."))
    return Optimum(point, frozenset(held), unused, edge, tuple(cautions), _guess(target, row, support), tuple(notes))


def _search(space: Space, target: Target, goal: Goal, support: Support | None, leash: float) -> Array:
    def miss(tried: Candidates) -> Array:
        x = tried.x
        return _miss(target, goal, x) + (np.maximum(support.distance(x) / leash - 1, 0) if support and leash else 0)

    def pulled(tried: Candidates) -> Array:
        return miss(tried) + (0 if isinstance(goal, str) else _PULL * tried.strangeness)

    best = evolved(space, pulled, support.rows if support else None)
    if isinstance(goal, str) or target.levels:
        return climbed(space, pulled, best, 0 if leash else 4)
    return _hitting(space, miss, best)


def _leashes(space: Space, support: Support, lengthening: bool) -> list[float]:
    """How far from the training rows to go, in turn. Held values may leave nothing as near as is usual."""
    rows = support.rows[thinned(len(support.rows), 500)]
    nearest = float(support.distance(space.coded(space.among(rows))).min())
    lengths = [share * support.gap for share in _LEASHES]
    lengths = [lengths[0], support.gap, support.far / 2] if lengthening else lengths
    return list(dict.fromkeys(max(length, 1.2 * nearest) for length in lengths))


def _is_believable(target: Target, row: Array) -> bool:
    return bool(target.levels) or -_BELIEVABLE <= _share(target, row)[0] <= 1 + _BELIEVABLE


def _share(target: Target, x: Rows) -> Array:
    """The answers, where the target's range is 0 to 1."""
    return (target.values(x) - target.code.low) / (target.code.high - target.code.low or 1)


def _miss(target: Target, goal: Goal, x: Rows) -> Array:
    """How badly coded rows serve the goal, on a scale where the target's range is 1."""
    if target.levels:
        shares = target.shares(x)
        rivals = 0 if target.has_probabilities else np.delete(shares, int(goal), axis=1).max(axis=1)
        misses = rivals - shares[:, int(goal)]
    else:
        low, scale = target.code.low, target.code.high - target.code.low or 1
        shares = _share(target, x)
        if isinstance(goal, str):
            misses = -shares if goal == "max" else shares
        else:
            # A goal farther off is out of reach anyway, and would only swamp the differences between answers.
            misses = abs(shares - np.clip((goal - low) / scale, -1e3, 1e3))
    return np.nan_to_num(misses, nan=1e100).clip(-1e100, 1e100)


def _hitting(space: Space, miss: Cost, start: Array) -> Array:
    """A whole surface of inputs hits a value. This slides along it towards the typical ones, unless that loses it."""

    def squared(tried: Candidates) -> Array:
        return np.square(miss(tried))

    drawn_in = polished(space, lambda tried: squared(tried) + 10 * _PULL * tried.strangeness, start)
    found = [polished(space, squared, places) for places in (drawn_in, start)]
    return min(found, key=lambda places: max(miss(space.at(places[None]))[0], _HIT / 100))


def _idle(space: Space, target: Target, best: Array) -> Array:
    swings = space.swings(best, target.values)
    return swings < _NEGLIGIBLE * min(target.code.high - target.code.low, swings.max())


def _out_of_reach(target: Target, goal: float) -> Message:
    return msg(
        "No inputs were found that give {name} = {goal}. These come closest.",
        name=target.code.name,
        goal=target.code.shown(goal),
    )


def _on_the_edge(names: list[str]) -> Message:
    return msg("It lies on the edge of the training range in {names}, so better values may lie beyond.", names=names)


def _guess(target: Target, row: Array, support: Support | None) -> Message | None:
    if support and support.unlike(row)[0]:
        return msg(
            "No training row is like this mix of inputs, so the network is guessing. Test it before relying on it."
        )
    if target.code.far_out(target.values(row))[0]:
        return msg(
            "The answer is far beyond any {name} in training. Test it before relying on it.", name=target.code.name
        )
    return None

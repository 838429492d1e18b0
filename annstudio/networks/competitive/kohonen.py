"""Kohonen's winner-takes-all rule, and the settings that go with it."""

from typing import Any

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.errors import DataError
from annstudio.core.limits import require_memory
from annstudio.core.settings import setting
from annstudio.core.steps import Stop
from annstudio.core.text import msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Planning
from annstudio.numerics.compiled import compiled, fetch_ahead
from annstudio.numerics.distances import spread_out_rows

PLANNED = Stop("epochs", msg("its planned epochs are done"))
_LARGEST_INPUT = 1e100


@compiled
def kohonen_pass(w: Array, x: Array, order: Indices, rate: float, shares: Array, conscience: float) -> Indices:
    """For each row, the unit with the least ‖p − w‖ − b moves by Δw = α(p − w). Gives the winners.

    b = conscience / (S·c), where c ← (1 − r)c + r·a is the unit's share of recent wins, so an idle unit gains reach.
    """
    units, inputs = w.shape
    forgetting = 0.1 / units
    winners = np.empty(len(order), np.intp)
    for at, row in enumerate(order):
        fetch_ahead(x, order, at)
        winner, least = 0, np.inf
        for unit in range(units):
            square = 0.0
            for i in range(inputs):
                square += (x[row, i] - w[unit, i]) ** 2
            claim = np.sqrt(square) - conscience / (units * shares[unit]) if conscience else square
            if claim < least:
                winner, least = unit, claim
        for i in range(inputs):
            w[winner, i] += rate * (x[row, i] - w[winner, i])
        if conscience:
            for unit in range(units):
                shares[unit] += forgetting * ((unit == winner) - shares[unit])
        winners[at] = winner
    return winners


def rate_setting(matlab: str) -> Any:
    return setting(
        None,
        msg("Learning rate"),
        msg("How far a winner moves towards a row at first. Automatic: smaller as each unit has more rows."),
        low=1e-9,
        high=1,
        matlab=matlab,
        advanced=True,
    )


def cooling_setting() -> Any:
    return setting(
        0.02,
        msg("Last rate"),
        msg("The rate in the last epoch, as a share of the first. With 1 it never falls."),
        low=1e-9,
        high=1,
        advanced=True,
    )


def restarts_setting() -> Any:
    return setting(
        None,
        msg("Starts"),
        msg("How many times to train afresh; the best start is kept. Automatic: more on small tables."),
        low=1,
        high=1000,
    )


def given_units(planning: Planning, name: str = "W") -> int | None:
    """How many units the starting weights have, if there are any."""
    return len(np.atleast_2d(planning.start[name])) if planning.start and name in planning.start else None


def cooled(rate: float, last_share: float, epochs: int) -> list[float]:
    """The rate of each epoch, falling by equal ratios."""
    return np.geomspace(rate, rate * last_share, epochs).tolist()


def suitable_rate(rows: int, units: int, most: float = 0.5) -> float:
    """Such that a unit can cross its rows in one epoch, and is not thrown about by each."""
    return float(f"{min(most, 10 * units / rows):.1g}")


def suitable_epochs(rows: int, most: int, fewest: int = 5) -> int:
    return int(np.clip(10_000 * most // rows, fewest, most))


def seed_rows(x: Array, units: int, rng: np.random.Generator) -> Array:
    return spread_out_rows(x[thinned(len(x), max(5000, units))], units, rng)


def mid_range(x: Array, units: int) -> Array:
    return np.tile((x.min(axis=0) + x.max(axis=0)) / 2, (units, 1))


def require_measurable(problem: Problem, units: int) -> None:
    """Refuse what distances cannot be worked out for."""
    x = problem.train.x
    if max(x.max(), -x.min()) > _LARGEST_INPUT:
        raise DataError(msg("The inputs are too large to measure distances between. Turn scaling on."))
    require_memory(
        x.size + 12 * units * problem.inputs,
        msg("{units} units on {inputs} inputs", units=units, inputs=problem.inputs),
        msg("Use fewer units or fewer inputs."),
    )


def require_a_row_each(problem: Problem, units: int) -> None:
    if units > problem.rows:
        raise DataError(
            msg("{units} units are more than the {rows} training rows. Use fewer.", units=units, rows=problem.rows)
        )

"""The search for the best inputs: differential evolution over the training ranges, then a local polish."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from annstudio.analysis.explain.variants import Rows, Variants
from annstudio.analysis.explain.what_if import coded, point_with
from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.errors import SettingError
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.coding import CategoryCode, Coding

POPULATION = 100
_GENERATIONS = 200
_NUDGE = 1e-8
_STEPS = 9


class Candidates(NamedTuple):
    x: Rows
    strangeness: Array
    """From 0 for the typical inputs to 1."""


Cost = Callable[[Candidates], Array]


class Space:
    """The free inputs as places, a row for each candidate: 0 to 1 for a number, and a position for a category."""

    def __init__(self, inputs: Coding, held: Mapping[int, float]) -> None:
        self._inputs, self._base = inputs, point_with(inputs, held)
        self._row = coded(inputs, self._base)
        self.free = np.array([at for at, code in enumerate(inputs.codes) if at not in held and code.low < code.high])
        if not self.free.size:
            raise SettingError(msg("Every input is held fixed. Leave at least one free to change."))
        codes = [inputs.codes[at] for at in self.free]
        self._numbers = np.array([not isinstance(code, CategoryCode) for code in codes])
        self._low, self._high = np.array([(code.low, code.high) for code in codes]).T
        self._units = np.array([inputs.heads[at].start for at in self.free])
        self.top = np.where(self._numbers, 1, self._high)
        self.whole = np.array([not isinstance(code, CategoryCode) and code.whole for code in codes])
        # Two neighbouring whole numbers mean no or yes, and have nothing in between.
        self.stepped = ~self._numbers | (self.whole & (self._high - self._low == 1))
        self.typical = self._places(self._base[self.free])

    def snapped(self, places: Array) -> Array:
        """The nearest places at which whole numbers are whole."""
        steps = self._high - self._low
        return np.where(self.whole, np.rint(places * steps) / steps, places)

    def among(self, rows: Array) -> Array:
        return self._places(np.column_stack(self._inputs.decode(rows))[:, self.free])

    def point(self, places: Array) -> Array:
        point = self._base.copy()
        values = self._values(places)
        point[self.free] = np.where(self.whole, np.rint(values) + 0.0, values)
        return point

    def coded(self, places: Array) -> Array:
        x, values = np.tile(self._row, (len(places), 1)), self._values(places)
        # All numbers in one go: a call for each would cost more than the network does.
        units, (centres, spreads) = self._units[self._numbers], self._inputs.scaling
        x[:, units] = (values[:, self._numbers] - centres[units]) / spreads[units]
        for at, column in zip(self.free[~self._numbers], values.T[~self._numbers], strict=True):
            self._inputs.codes[at].code(column, x[:, self._inputs.heads[at].units])
        return x

    def at(self, places: Array) -> Candidates:
        return Candidates(self.coded(places), _strangeness(places - self.typical).mean(axis=1))

    def around(self, places: Array, which: Indices, moved: Array) -> Candidates:
        """Copies of one candidate, each with one number moved to another place."""
        units, (centres, spreads) = self._units[which], self._inputs.scaling
        values = (self._low[which] * (1 - moved) + self._high[which] * moved - centres[units]) / spreads[units]
        own = _strangeness(places - self.typical)
        strangeness = own.mean() + (_strangeness(moved - self.typical[which]) - own[which]) / len(own)
        return Candidates(Variants(self.coded(places[None]), units[:, None], values[:, None, None]), strangeness)

    def swings(self, places: Array, answer: Callable[[Rows], Array]) -> Array:
        """How far the answer moves as each input of one candidate goes through its range."""
        swings, smooth = np.zeros(len(places)), np.flatnonzero(~self.stepped)
        if smooth.size:
            lines = self.around(places, np.repeat(smooth, _STEPS), np.tile(np.linspace(0, 1, _STEPS), len(smooth)))
            swings[smooth] = np.ptp(answer(lines.x).reshape(-1, _STEPS), axis=1)
        for at in np.flatnonzero(self.stepped):
            checkpoint()
            copies = np.tile(places, (int(self.top[at]) + 1, 1))
            copies[:, at] = np.arange(len(copies))
            swings[at] = np.ptp(answer(self.coded(copies)))
        return swings

    def _places(self, values: Array) -> Array:
        places = ((values - self._low) / (self._high - self._low) * self.top).clip(0, self.top)
        return self.snapped(np.where(self.stepped, np.rint(places), places))

    def _values(self, places: Array) -> Array:
        return np.where(self._numbers, self._low * (1 - places) + self._high * places, places)


def evolved(space: Space, cost: Cost, rows: Array | None) -> Array:
    from scipy.optimize import differential_evolution

    generations = iter(range(_GENERATIONS))

    def of_columns(columns: Array) -> Array:
        checkpoint(msg("Looking for the best inputs…"), next(generations, _GENERATIONS) / _GENERATIONS)
        return cost(space.at(space.snapped(columns.T)))

    drawn = np.random.default_rng(0).random((POPULATION, len(space.free)))
    first = np.where(space.stepped, np.floor(drawn * (space.top + 1)), drawn)
    first[0] = space.typical
    if rows is not None:
        # The best real rows join in, since among many inputs no random point is anything like one.
        real = space.among(rows[thinned(len(rows), 5 * POPULATION)])
        real = real[np.argsort(cost(space.at(real)))[: POPULATION // 5]]
        first[1 : 1 + len(real)] = real
    found = differential_evolution(
        of_columns, [(0, top) for top in space.top], strategy="rand1bin", maxiter=_GENERATIONS, tol=0, atol=1e-7,
        recombination=0.9, seed=0, polish=False, init=first, updating="deferred", integrality=space.stepped,
        vectorized=True,
    )  # fmt: skip
    return space.snapped(found.x)


def climbed(space: Space, cost: Cost, best: Array, spare_starts: int) -> Array:
    """Among hundreds of inputs evolution barely gets going, so the polish also starts from other places."""
    others = [space.typical, *np.random.default_rng(1).random((spare_starts, len(best)))]
    ends = [polished(space, cost, np.where(space.stepped, best, start)) for start in (best, *others)]
    return ends[int(np.argmin(cost(space.at(np.array(ends)))))]


def polished(space: Space, cost: Cost, start: Array) -> Array:
    """Whole numbers slide with the rest and are then rounded, which the rest make up for."""
    ends = [_slid(space, cost, start, ~space.stepped)]
    if (space.whole & ~space.stepped).any():
        ends = [_slid(space, cost, space.snapped(places), ~space.stepped & ~space.whole) for places in (*ends, start)]
    return min(ends, key=lambda places: cost(space.at(places[None]))[0])


def _slid(space: Space, cost: Cost, start: Array, sliding: Array) -> Array:
    """scipy's own polish asks for one row at a time, which is too slow for hundreds of inputs."""
    from scipy.optimize import minimize

    if not (smooth := np.flatnonzero(sliding)).size:
        return start

    def cost_and_slope(own: Array) -> tuple[float, Array]:
        checkpoint()
        places = start.copy()
        places[smooth] = own
        # The first copy is not moved at all.
        costs = cost(space.around(places, np.append(smooth[0], smooth), np.append(own[0], own + _NUDGE)))
        return costs[0], (costs[1:] - costs[0]) / _NUDGE

    best, limits = start.copy(), {"maxfun": 60, "ftol": 1e-14, "gtol": 1e-9}
    best[smooth] = minimize(
        cost_and_slope, start[smooth], jac=True, method="L-BFGS-B", bounds=[(0, 1)] * len(smooth), options=limits
    ).x
    return min(best, start, key=lambda places: cost(space.at(places[None]))[0])


def _strangeness(gaps: Array) -> Array:
    return np.minimum(np.square(gaps), 1)

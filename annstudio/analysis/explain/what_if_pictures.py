"""Response curves and the map, around the point that a run's options hold."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from annstudio.analysis.explain.support import support_of
from annstudio.analysis.explain.target import Target, targets_of
from annstudio.analysis.explain.variants import Rows
from annstudio.analysis.explain.what_if import coded, line, point_with, swept
from annstudio.core.arrays import Array, thinned
from annstudio.core.figures import Axis, Band, Choice, Curve, Image, Layer, Notice, Options, Page, Picture, Plot, Points
from annstudio.core.text import msg
from annstudio.data.coding import CategoryCode, Code, NumberCode
from annstudio.data.dataset import Dataset
from annstudio.training.model import Model

POINT = "point"
"""The option that holds the inputs which the user has set, by position."""

_NOTCHES = 200
_CURVES = 6
_CURVE_STEPS = 80
_MOST_CLASSES = 10
_MAP_NUMBERS = 2e7


def target_choice(model: Model, options: Options) -> Choice:
    return Choice.of(options, "target", msg("Target"), [target.code.name for target in targets_of(model)])


def point_in(model: Model, dataset: Dataset | None, options: Options) -> Array:
    return point_with(model.inputs, options.get(POINT, {}), dataset)


def moved(model: Model, options: Options, position: int, value: float) -> Options:
    """The options that set one input, and bring its curve into view."""
    group = options.get("curves", 0)
    in_view = position in _groups(len(model.inputs.codes))[group]
    return {POINT: {**options.get(POINT, {}), position: value}, "curves": group if in_view else position // _CURVES}


def notches(code: NumberCode) -> int:
    """The steps of its slider."""
    return int(min(code.high - code.low, _NOTCHES)) if code.whole else _NOTCHES


def rounded(code: Code, value: float) -> float:
    """Within the training range, and with no more digits than a slider can tell apart."""
    if isinstance(code, CategoryCode) or code.whole:
        value = round(value)
    elif code.low < value < code.high:
        value = round(value, -int(np.floor(np.log10(code.high / _NOTCHES - code.low / _NOTCHES))))
    return float(min(max(value, code.low), code.high))


def what_if_pages(model: Model, dataset: Dataset | None, options: Options) -> list[Page]:
    names, target = model.inputs.names, target_choice(model, options)
    view = _View(model, targets_of(model)[target.value], dataset, options)
    groups = _groups(len(names))
    spans = [msg("{first} to {last}", first=group[0] + 1, last=group[-1] + 1) for group in groups]
    group = Choice.of(options, "curves", msg("Inputs"), spans)
    curves = [Picture(names[position], partial(view.curve, position)) for position in groups[group.value]]
    pages = [Page(msg("Curves"), curves, [target, group])]
    if len(names) > 1:
        across, up = _map_choices(model, options)
        picture = Picture(view.target.code.name, partial(view.map, across.value, up.value))
        pages.append(Page(msg("Map##of the answer"), [picture], [target, across, up]))
    return pages


def _groups(count: int) -> list[range]:
    """The last overlaps the one before, so that the page keeps its layout."""
    firsts = (max(min(first, count - _CURVES), 0) for first in range(0, count, _CURVES))
    return [range(first, min(first + _CURVES, count)) for first in firsts]


def _map_choices(model: Model, options: Options) -> tuple[Choice, Choice]:
    codes, names = model.inputs.codes, model.inputs.names
    first, second, *_ = sorted(
        range(len(codes)), key=lambda at: (codes[at].low == codes[at].high, isinstance(codes[at], CategoryCode))
    )
    across = Choice.of(options, "map across", msg("Across"), names, first)
    up = Choice.of(options, "map up", msg("Up"), names, second)
    if up.value == across.value:
        up = Choice(up.name, up.label, names, first if across.value == second else second)
    return across, up


@dataclass(frozen=True, eq=False)
class _View:
    model: Model
    target: Target
    dataset: Dataset | None
    options: Options

    @cached_property
    def point(self) -> Array:
        return point_in(self.model, self.dataset, self.options)

    @cached_property
    def row(self) -> Array:
        return coded(self.model.inputs, self.point)

    def curve(self, position: int) -> Plot | Notice:
        code, target = self.model.inputs.codes[position], self.target
        if code.low == code.high:
            return _constant(code)
        values = line(code, _CURVE_STEPS)
        # The point itself comes last.
        rows = swept(self.model.inputs, self.row, {position: np.append(values, self.point[position])})
        x, here = values * _unit(code), self.point[[position]] * _unit(code)
        trace = Points if isinstance(code, CategoryCode) else Curve
        layers: list[Layer] = []
        if target.has_probabilities and len(target.levels) <= _MOST_CLASSES:
            shares = target.shares(rows)
            layers += [trace(x, shares[:-1, at], at, level) for at, level in enumerate(target.levels)]
            now, axis = shares[-1:].max(axis=1), Axis(msg("Probability"), limits=(-0.05, 1.05))
        else:
            answers, name = target.values(rows), target.code.name
            y, now = answers[:-1], answers[-1:]
            half = self.model.intervals.half_widths.get(name, 0.0) if self.model.intervals else 0.0
            if half and trace is Curve:
                layers += [Band(x[at], y[at] - half, y[at] + half, 0) for at in self._trusted(rows, answers)]
            layers.append(Points(x, y, 0, size=5) if target.levels else trace(x, y, 0))
            axis = Axis(name, names=target.levels, limits=None if target.levels else _reach(target.code, answers, half))
        layers.append(Points(here, now, "ink", symbol="diamond", size=11))

        def pick(across: float, _: float) -> Options:
            return {POINT: self._picked({position: across})}

        return Plot(layers, _axis(code), axis, on_click=pick, on_drag=pick)

    def _trusted(self, rows: Rows, answers: Array) -> list[slice]:
        """The stretches of a curve where an interval means something."""
        doubted = self.target.code.far_out(answers) | (support_of(self.dataset).unlike(rows) if self.dataset else False)
        ends = np.flatnonzero(np.diff(doubted[:-1], prepend=True, append=True)).reshape(-1, 2)
        return [slice(first, last) for first, last in ends if last - first > 1]

    def map(self, across: int, up: int) -> Plot | Notice:
        inputs, target = self.model.inputs, self.target
        first, second = inputs.codes[across], inputs.codes[up]
        if constant := next((code for code in (first, second) if code.low == code.high), None):
            return _constant(constant)
        size = sum(array.size for array in self.model.weights.values())
        steps = int(np.clip(np.sqrt(_MAP_NUMBERS / size), 24, 120 if target.levels else 80))
        lines = {across: line(first, steps), up: line(second, steps)}
        answers = target.values(swept(inputs, self.row, lines)).reshape(len(lines[up]), -1)
        extent = (*_edges(first, lines[across]), *_edges(second, lines[up]))
        layers: list[Layer] = [Image(answers, extent, label=target.code.name)]
        if target.levels:
            nowhere, found = np.empty(0), np.unique(answers[np.isfinite(answers)]).astype(int).tolist()
            layers = [
                Image(answers, extent, "classes"),
                *(Points(nowhere, nowhere, at, target.levels[at]) for at in found),
            ]
        if self.dataset:
            x = self.dataset.drawn["train"].x
            seen = x[thinned(len(x), 400)]
            places = (
                inputs.codes[at].decode(seen[:, inputs.heads[at].units]) * _unit(inputs.codes[at]) for at in lines
            )
            layers.append(Points(next(places), next(places), "faint", msg("Training rows"), size=3))
        here = self.point[[across]] * _unit(first), self.point[[up]] * _unit(second)
        layers.append(Points(*here, "bad", msg("Your inputs"), "diamond", 14))

        def pick(x: float, y: float) -> Options:
            return {POINT: self._picked({across: x, up: y})}

        return Plot(layers, _axis(first, extent[:2]), _axis(second, extent[2:]), on_click=pick, on_drag=pick)

    def _picked(self, places: dict[int, float]) -> dict[int, float]:
        codes = self.model.inputs.codes
        picked = {at: rounded(codes[at], place / _unit(codes[at])) for at, place in places.items()}
        return {**self.options.get(POINT, {}), **picked}


def _constant(code: Code) -> Notice:
    return Notice(msg("{name} never changed in training, so the network learnt nothing about it.", name=code.name))


def _unit(code: Code) -> int:
    """A code counts days, and an axis seconds."""
    return 86400 if code.date else 1


def _axis(code: Code, limits: tuple[float, float] | None = None) -> Axis:
    names = code.levels if isinstance(code, CategoryCode) else ()
    return Axis(code.name, limits=limits, names=names, dates=code.date)


def _edges(code: Code, centres: Array) -> tuple[float, float]:
    half = (centres[1] - centres[0]) / 2
    return (centres[0] - half) * _unit(code), (centres[-1] + half) * _unit(code)


def _reach(code: Code, answers: Array, half: float) -> tuple[float, float]:
    """At least the target's training range, so that curves share a scale and a flat one looks flat."""
    finite = answers[np.isfinite(answers)]
    low, high = np.min(finite - half, initial=code.low), np.max(finite + half, initial=code.high)
    margin = 0.05 * high - 0.05 * low or 0.5
    return float(low - margin), float(high + margin)

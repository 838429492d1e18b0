"""Prototypes among the rows: over the inputs themselves, or over principal components where there are more than two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.figures import Axis, Colour, Labels, Layer, Options, Page, Picture, Plot, Points, Sheet
from annstudio.core.text import Text, msg, percent
from annstudio.data.coding import CategoryCode, Coding, NumberCode
from annstudio.data.dataset import Dataset
from annstudio.networks.base import Scene
from annstudio.networks.pictures.fit import fit_plot, target_choice
from annstudio.networks.pictures.plane import Plane
from annstudio.numerics.clustering import principal_axes

_MOST_COLOURS = 30
_MOST_IN_KEY = 10
_MOST_NUMBERED = 20

_projections: WeakKeyDictionary[Dataset, "Projection"] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Projection:
    """place = coded row · matrix + offset"""

    matrix: Array
    offset: Array
    points: Array
    """The training rows that are drawn, in their places."""
    titles: tuple[Text, Text]

    @staticmethod
    def of(scene: Scene) -> "Projection":
        if scene.dataset not in _projections:
            _projections[scene.dataset] = _projection(scene.dataset)
        return _projections[scene.dataset]

    def place(self, x: Array) -> Array:
        return x @ self.matrix + self.offset

    def rows(self, classes: Indices | None = None, names: Sequence[Text] = ()) -> list[Layer]:
        """The rows in the colours of their classes. Those without one (−1) are faint."""
        classes = np.full(len(self.points), -1) if classes is None else classes
        size = 9 if len(classes) <= 25 else 5.5 if len(classes) <= 400 else 4
        # Colours repeat long before this, and every layer costs time.
        shades = np.where(classes < 0, -1, classes % _MOST_COLOURS)
        return [
            _points(self.points[shades == -1], "faint", size=size),
            *(_points(self.points[shades == at], at, name, size=size) for at, name in enumerate(names[:_MOST_COLOURS])),
        ]

    def plot(self, layers: Sequence[Layer]) -> Plot:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.where(high > low, 0.08 * (high - low), 1)
        x, y = (
            Axis(title, limits=(low[at] - margin[at], high[at] + margin[at]), hidden=not title)
            for at, title in enumerate(self.titles)
        )
        return Plot(layers, x, y)


def _projection(dataset: Dataset) -> Projection:
    inputs, x = dataset.inputs, dataset.drawn["train"].x
    width = x.shape[1]
    titles: list[Text]
    if width == 1 or (width == 2 and all(isinstance(code, NumberCode) for code in inputs.codes)):
        centres, spreads = inputs.scaling
        matrix, offset, titles = np.diag(spreads), centres, list(inputs.units)
    else:
        mean, directions, deviations = principal_axes(x)
        matrix = directions[:2].T
        offset, shares = -mean @ matrix, deviations**2 / max(np.sum(deviations**2), 1e-300)
        titles = [msg("PC {n} ({share})", n=n + 1, share=percent(share)) for n, share in enumerate(shares[:2])]
    points = x @ matrix + offset
    if len(titles) == 1:
        # With nothing to put upwards, the rows are spread out at random so that they do not hide each other.
        points = np.column_stack([points, np.random.default_rng(0).uniform(-1, 1, len(x))])
        return Projection(np.pad(matrix, ((0, 0), (0, 1))), np.append(offset, 0), points, (titles[0], ""))
    return Projection(matrix, offset, points, (titles[0], titles[1]))


def _points(
    places: Array,
    colour: Colour,
    label: Text = "",
    symbol: Literal["dot", "ring", "diamond"] = "dot",
    size: float | None = None,
) -> Points:
    return Points(places[:, 0], places[:, 1], colour, label, symbol, size)


def diamonds(places: Array, classes: Indices | None = None) -> list[Layer]:
    """Prototypes, with an edge that sets them off from rows of the same colour."""
    size = 13 if len(places) <= 30 else 8
    edges = _points(places, "ink", msg("prototype"), "diamond", size + 8 * (classes is not None))
    shades = np.empty(0, np.intp) if classes is None else classes % _MOST_COLOURS
    return [edges, *(_points(places[shades == at], int(at), "", "diamond", size) for at in np.unique(shades))]


def cluster_scatter(scene: Scene, clusters: Indices, centres: Array, chosen: int | None) -> Plot:
    """`clusters` are those of the drawn rows. With one `chosen`, it is ringed and a click chooses another."""
    projection = Projection.of(scene)
    places, numbers = projection.place(centres), np.arange(len(centres))
    layers = projection.rows(clusters, [str(at + 1) if len(centres) <= _MOST_IN_KEY else "" for at in numbers])
    layers += diamonds(places, numbers)
    if chosen is not None:
        layers.append(_points(places[chosen : chosen + 1], "ink", msg("chosen"), "ring", 28))
    plot = projection.plot(layers)
    extent = np.ptp([plot.x.limits or (0, 1), plot.y.limits or (0, 1)], axis=1)
    if _MOST_IN_KEY < len(centres) <= _MOST_NUMBERED:
        across, up = (places + 0.025 * extent).T
        plot = replace(plot, layers=[*plot.layers, Labels(across, up, [str(at + 1) for at in numbers])])

    def choose(x: float, y: float) -> Options:
        marks, owners = np.vstack([places, projection.points[clusters >= 0]]), np.r_[numbers, clusters[clusters >= 0]]
        return {"cluster": int(owners[np.square((marks - (x, y)) / extent).sum(axis=1).argmin()])}

    return plot if chosen is None else replace(plot, on_click=choose)


def answering_prototypes(scene: Scene, prototypes: Array, answers: Array) -> Picture:
    """Prototypes that each stand for an answer (coded, units x outputs), over the fit where that can be drawn whole."""

    def draw() -> Plot:
        target = target_choice(scene).value
        code, own = scene.targets.codes[target], scene.targets.decode(answers)[target]
        classes = own.astype(np.intp) if isinstance(code, CategoryCode) else None
        if len(scene.inputs.codes) <= 2:
            plot = fit_plot(scene)
            places = np.column_stack([*Plane.of(scene).place(prototypes), own])[:, :2]
            return replace(plot, layers=[*plot.layers, *diamonds(places, classes)])
        projection, actual = Projection.of(scene), scene.dataset.drawn["train"].actual[target]
        rows = projection.rows(actual.astype(np.intp), code.levels) if isinstance(code, CategoryCode) else None
        return projection.plot([*(rows or projection.rows()), *diamonds(projection.place(prototypes), classes)])

    return Picture(msg("Prototypes"), draw)


def prototypes_page(scene: Scene, prototypes: Array, answers: Array) -> Page:
    def listed() -> Sheet:
        return Sheet(
            [*scene.targets.names, *scene.inputs.names],
            [*in_user_terms(scene.targets, answers), *in_user_terms(scene.inputs, prototypes)],
            caption=msg("In the table's own units. A row gets the answer of the prototype nearest to it when scaled."),
        )

    pictures = [answering_prototypes(scene, prototypes, answers), Picture(msg("What each stands for"), listed)]
    return Page(msg("Prototypes"), pictures, [target_choice(scene)])


def in_user_terms(coding: Coding, coded: Array) -> list[Array]:
    """Coded points as the user's columns, with each category's strongest level."""
    return [
        code.column(values) if isinstance(code, CategoryCode) else values
        for code, values in zip(coding.codes, coding.decode(coded), strict=True)
    ]

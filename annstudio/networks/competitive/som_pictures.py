"""The pictures of a self-organising map."""

from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.figures import (
    Axis,
    Choice,
    Curve,
    Labels,
    Layer,
    Options,
    Page,
    Picture,
    Plot,
    Points,
    Sheet,
    Tiles,
)
from annstudio.core.text import Text, msg
from annstudio.data.coding import CategoryCode
from annstudio.data.dataset import Dataset, Part
from annstudio.networks.base import Scene
from annstudio.networks.pictures.members import Labelling, legend, rows_sheet
from annstudio.networks.pictures.prototypes import Projection
from annstudio.numerics.distances import nearest
from annstudio.numerics.lattice import Lattice, segments

_PLANES_SHOWN = 6
_MOST_COUNTED = 150
_HITS, _U_MATRIX = msg("Hits"), msg("U-matrix")

_matched: WeakKeyDictionary[Dataset, tuple[Array, Indices]] = WeakKeyDictionary()


@dataclass(frozen=True)
class MapView:
    scene: Scene
    lattice: Lattice
    groups: Indices

    @property
    def w(self) -> Array:
        return self.scene.weights["W"]

    def live_pages(self) -> list[Page]:
        drawn = self.scene.dataset.drawn["train"]
        pictures = [
            Picture(_U_MATRIX, self.u_matrix),
            Picture(_HITS, lambda: self.hits(drawn, nearest(drawn.x, self.w)[0])),
        ]
        return [Page(msg("Net"), [Picture(msg("The net"), self.net)]), Page(msg("Map"), pictures)]

    def result_pages(self) -> list[Page]:
        options, train, names = self.scene.options, self.scene.dataset.parts["train"], self.scene.inputs.units
        winners = self._winners()
        places = [f"{row + 1}, {column + 1}" for row, column in np.ndindex(self.lattice.rows, self.lattice.columns)]
        cell = Choice.of(options, "cell", msg("Row, column"), places, int(np.bincount(winners).argmax()))
        show = Choice.of(options, "show", msg("Show"), [_HITS, _U_MATRIX])

        def picked() -> Plot:
            plot = self.u_matrix() if show.value else self.hits(train, winners)
            layers = [*plot.layers, self._outline(cell.value)]
            return replace(plot, layers=layers, controls=[show], on_click=lambda x, y: {"cell": self._cell_at(x, y)})

        def listed() -> Sheet:
            sheet = rows_sheet(self.scene, train.rows[winners == cell.value], msg("Click a cell to list its rows."))
            return replace(sheet, controls=[cell])

        pictures = [
            Picture(show.items[show.value], picked),
            Picture(msg("A cell of cluster {n}", n=int(self.groups[cell.value]) + 1), listed),
        ]
        sets = [range(first, min(first + _PLANES_SHOWN, len(names))) for first in range(0, len(names), _PLANES_SHOWN)]
        titles = [msg("{first} to {last}", first=own[0] + 1, last=own[-1] + 1) for own in sets]
        shown = Choice.of(options, "planes", msg("Inputs"), titles)
        planes = [Picture(names[unit], partial(self.plane, unit)) for unit in sets[shown.value]]
        return [Page(msg("Map"), pictures), Page(msg("Planes"), planes, [shown])]

    def net(self) -> Plot:
        projection = Projection.of(self.scene)
        knots = projection.place(self.w)
        mesh = Curve(*segments(*knots[self.lattice.links.T]))
        labelling, drawn = Labelling.of(self.scene.dataset), self.scene.dataset.drawn["train"]
        rows = projection.rows(labelling.codes[drawn.rows], labelling.names) if labelling else projection.rows()
        return projection.plot([mesh, Points(knots[:, 0], knots[:, 1], size=4), *rows] if labelling else [*rows, mesh])

    def u_matrix(self) -> Plot:
        links = self.lattice.links
        gaps = np.linalg.norm(self.w[links[:, 0]] - self.w[links[:, 1]], axis=1)
        means = np.bincount(links.ravel(), gaps.repeat(2)) / np.bincount(links.ravel())
        tiles = self._tiles(means, label=msg("distance to neighbours"))
        return self._plot([tiles, self._borders()], msg("Bright ridges part the clusters."))

    def hits(self, part: Part, winners: Indices) -> Plot:
        cells, labelling = self.lattice.cells, Labelling.of(self.scene.dataset)
        counts = np.bincount(winners, minlength=cells)
        hit = counts > 0
        sizes = hit * (0.55 + 0.45 * np.sqrt(counts / counts.max()))
        layers: list[Layer] = [self._tiles(np.full(cells, np.nan))]
        if labelling:
            votes = labelling.counts(part.rows, winners, cells)
            layers += [self._tiles(np.where(votes.any(axis=1), votes.argmax(axis=1), np.nan), sizes=sizes)]
            layers += legend(labelling.names)
            caption = msg("Colour: the commonest {label}. Size: the number of rows.", label=labelling.column)
        else:
            layers += [self._tiles(self.groups, sizes=sizes)]
            caption = msg("Colour: the cluster. Size: the number of rows.")
        if cells <= _MOST_COUNTED and counts.max() < 1000:
            x, y = self.lattice.positions[hit].T
            layers.append(Labels(x, y, [str(count) for count in counts[hit]], "surface"))
        if len(winners) < len(self.scene.dataset.parts["train"].rows):
            caption = msg("{caption} From a sample of {n} rows.", caption=caption, n=len(winners))
        return self._plot([*layers, self._borders()], caption)

    def clusters(self, chosen: int | None) -> Plot:
        sizes = None if chosen is None else np.where(self.groups == chosen, 1, 0.7)
        used, firsts = np.unique(self.groups, return_index=True)
        typical = nearest(self.scene.weights["centres"][used], self.w)[0]
        # Each number stands on its cluster's most typical cell, if that is its own, and otherwise on its first.
        cells = np.where(self.groups[typical] == used, typical, firsts)
        across, down = self.lattice.positions[cells].T
        numbers = Labels(across, down, [str(at + 1) for at in used], "surface")
        plot = self._plot([self._tiles(self.groups, sizes=sizes), self._borders(), numbers])

        def choose(x: float, y: float) -> Options:
            return {"cluster": int(self.groups[self._cell_at(x, y)])}

        return plot if chosen is None else replace(plot, on_click=choose)

    def plane(self, unit: int) -> Plot:
        inputs = self.scene.inputs
        code = next(code for code, head in zip(inputs.codes, inputs.heads, strict=True) if unit < head.units.stop)
        centres, spreads = inputs.scaling
        tiles = self._tiles(centres[unit] + spreads[unit] * self.w[:, unit], label=msg("value"))
        if isinstance(code, CategoryCode):
            tiles = replace(tiles, label=msg("share of rows"), limits=(0, 1))
        return self._plot([tiles, self._borders()])

    def _winners(self) -> Indices:
        """Of all training rows. Kept, since every click asks again."""
        dataset = self.scene.dataset
        known = _matched.get(dataset)
        if known is None or known[0] is not self.w:
            known = _matched[dataset] = self.w, nearest(dataset.parts["train"].x, self.w)[0]
        return known[1]

    def _cell_at(self, x: float, y: float) -> int:
        return int(np.square(self.lattice.positions - (x, y)).sum(axis=1).argmin())

    def _tiles(self, values: Array, label: Text = "", sizes: Array | None = None) -> Tiles:
        """With a label the values are amounts; without one they are classes."""
        x, y = self.lattice.positions.T
        return Tiles(
            x,
            y,
            values.astype(float),
            "hexagon" if self.lattice.hexagonal else "square",
            "sequential" if label else "classes",
            label=label,
            sizes=sizes,
        )

    def _borders(self) -> Curve:
        return Curve(*self.lattice.borders(self.groups))

    def _outline(self, cell: int) -> Curve:
        x, y = self.lattice.positions[cell]
        ring = 0.62 * np.exp(np.linspace(0, 2j * np.pi, 25))
        return Curve(x + ring.real, y + ring.imag, "bad", msg("chosen cell"))

    def _plot(self, layers: list[Layer], caption: Text = "") -> Plot:
        right, bottom = self.lattice.positions.max(axis=0) + 0.7
        x, y = Axis(hidden=True, limits=(-0.7, right)), Axis(hidden=True, inverted=True, limits=(-0.7, bottom))
        return Plot(layers, x, y, equal=True, caption=caption)

"""Kohonen's self-organising map: a row draws its nearest cell, and that cell's neighbours on the grid, towards it.

The weights are W, a prototype for each cell, and `centres`, one for each cluster. A cell belongs to the nearest centre.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights, thinned
from annstudio.core.errors import SettingError
from annstudio.core.figures import Page, Picture, Plot
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg, number, percent
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Planning, Scene, Schedule, epochs_setting, goal_setting
from annstudio.networks.competitive import kohonen
from annstudio.networks.competitive.clusterer import Clusterer
from annstudio.networks.competitive.som_pictures import MapView
from annstudio.networks.competitive.som_rules import Matcher, batch_step, map_errors, online_pass
from annstudio.networks.single_layer.row_order import one_pass, order_setting
from annstudio.numerics.blocks import row_major
from annstudio.numerics.clustering import likely_count, principal_axes, ward_centres
from annstudio.numerics.distances import nearest, sums_by
from annstudio.numerics.heads import Heads
from annstudio.numerics.lattice import Lattice
from annstudio.numerics.stages import Activate, Affine, Distance, Stage

_SMALL_TABLE = 2000
_GAUGED_ROWS = 500
_ORDERED_RADIUS = 0.8
_SHAKE = 0.6
_GROUPING_PASSES = 20


@dataclass(frozen=True, kw_only=True)
class Som(Clusterer):
    key = "som"
    title = msg("Self-organising map")
    summary = msg("Lays the rows out on a grid, with similar rows in nearby cells, and groups the cells into clusters.")
    aliases = ("newsom", "selforgmap")
    rank = 1
    gauges: ClassVar = {"radius": msg("radius"), "topographic": msg("topographic error")}
    score_names: ClassVar = {
        "quantisation_error": msg("Quantisation error"),
        "topographic_error": msg("Topographic error"),
    }

    rows: int | None = setting(
        None,
        msg("Rows of cells"),
        msg("Automatic: about 5√n cells for n rows, and 400 at most, in the shape of the data."),
        low=1,
        high=100,
        matlab="dimensions",
    )
    columns: int | None = setting(
        None, msg("Columns of cells"), msg("With one row or one column, the map is a chain."), low=1, high=100
    )
    clusters: int | None = setting(
        None,
        msg("Clusters##how many"),
        msg("How many groups the cells form. Automatic: the number from 2 to 10 that separates the rows best."),
        low=1,
        high=100,
    )
    topology: str = setting(
        "hexagonal",
        msg("Grid"),
        msg("An inner cell has six neighbours on a hexagonal grid, and four on a square one."),
        choices={"hexagonal": msg("hexagonal"), "square": msg("square")},
        matlab="hextop, gridtop",
    )
    mode: str = setting(
        "batch",
        msg("Learning##batch or online"),
        msg("Batch moves the cells once an epoch, and is faster. Online moves them after every row."),
        choices={"batch": msg("batch"), "online": msg("online")},
        matlab="learnsomb, learnsom",
    )
    start: str = setting(
        "plane",
        msg("Start from"),
        msg("A flat sheet along the principal components is ordered already. A random knot shows the net unfolding."),
        choices={"plane": msg("a flat sheet"), "random": msg("a random knot")},
        matlab="initsompc",
    )
    epochs: int | None = epochs_setting(None)
    restarts: int | None = kohonen.restarts_setting()
    goal: float = goal_setting()
    radius: float | None = setting(
        None,
        msg("First radius"),
        msg("The width of the neighbourhood at first, in cells. With 0, only the winner ever moves."),
        low=0,
        high=100,
        matlab="initNeighbor",
        advanced=True,
    )
    last_radius: float = setting(
        0.3,
        msg("Last radius"),
        msg("A larger one gives a smoother map, which fits the rows less closely."),
        low=0.01,
        high=100,
        advanced=True,
    )
    rate: float | None = kohonen.rate_setting("order_lr")
    cooling: float = kohonen.cooling_setting()
    order: str | None = order_setting()

    @cached_property
    def lattice(self) -> Lattice:
        assert self.rows and self.columns
        return Lattice(self.rows, self.columns, self.topology == "hexagonal")

    def check(self, problem: Problem) -> list[Message]:
        cells = (self.rows or 20) * (self.columns or 20)
        if cells < max(self.clusters or 2, 2):
            raise SettingError(msg("A map needs at least two cells, and one for each cluster. Make it larger."))
        kohonen.require_measurable(problem, cells)
        return super().check(problem)

    def plan(self, problem: Problem, planning: Planning) -> Self:
        x, before = problem.train.x, planning.previous if isinstance(planning.previous, Som) else self
        rows, columns = _shape(x, self.rows or before.rows, self.columns or before.columns, self.clusters or 2)
        radius = max(rows, columns) / 2 if self.start == "random" else max(1, max(rows, columns) / 5)
        radius = self.last_radius if planning.start else max(radius, self.last_radius)
        rate = kohonen.suitable_rate(len(x), rows * columns, 0.05 if planning.start else 0.5)
        tries = 1 if planning.start or self.start == "random" else int(np.clip(_SMALL_TABLE // len(x), 1, 10))
        return replace(
            self,
            rows=rows,
            columns=columns,
            clusters=self.clusters or before.clusters or min(likely_count(x), rows * columns),
            epochs=kohonen.suitable_epochs(len(x), 80, 20) if self.epochs is None else self.epochs,
            restarts=self.restarts or tries,
            radius=radius if self.radius is None else self.radius,
            rate=self.rate or (rate if self.mode == "online" else None),
        )

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal or -np.inf, starts=self.restarts or 1)

    def work(self, weights: Weights, problem: Problem) -> float:
        return 300 * weights["W"].size

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        assert self.clusters
        x, places = problem.train.x, self.lattice.positions
        mean, directions, deviations = principal_axes(x)
        if self.start == "random":
            places = 0.2 * rng.standard_normal(places.shape)
        else:
            # The longer side lies along the first component.
            places = (places - places.mean(axis=0)) / np.maximum(places.std(axis=0), 0.1)
            places = places[:, np.argsort(-np.ptp(self.lattice.positions, axis=0))]
        spans = (directions * deviations[:, None])[:2]
        return {"W": mean + places[:, : len(spans)] @ spans, "centres": ward_centres(x, self.clusters)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.epochs is not None
        w, x, lattice = weights["W"], problem.train.x, self.lattice
        if self.mode == "online":
            x = row_major(x)
        matcher, seeds = Matcher(x, len(w)), weights["centres"]
        gauged = thinned(len(x), _SMALL_TABLE if len(x) <= _SMALL_TABLE else _GAUGED_ROWS)
        radii, rates = self._radii(), kohonen.cooled(self.rate or 1, self.cooling, self.epochs)
        for epoch in range(self.epochs + 1):
            winners, distances, second = matcher.match(w, gauged)
            sums, wins = sums_by(winners, x, len(w))
            weights["centres"] = _regrouped(seeds, w, sums, wins, _GROUPING_PASSES if epoch == self.epochs else 1)
            error, torn = float(distances.mean()), float(np.mean(~lattice.touching(winners[gauged], second)))
            # Only a finished map competes with those of other starts, and on both of its errors.
            cost = error * (1 + torn) if epoch == self.epochs or error <= self.goal else np.inf
            yield Step(error, cost, {"radius": radii[max(epoch - 1, 0)], "topographic": torn})
            if epoch == self.epochs:
                break
            if self.mode == "online":
                for rows in one_pass(len(x), 2 * w.size, self.order, rng):
                    online_pass(w, x, rows, lattice.positions, rates[epoch], radii[epoch])
                continue
            if len(x) <= _SMALL_TABLE and (shake := np.interp(epoch + 1, self.epochs * np.array([0.7, 0.9]), [1, 0])):
                # A cell with few rows holds them by their own pull, unless they are matched a little loosely.
                noise = _SHAKE * shake * error / np.sqrt(x.shape[1]) * rng.standard_normal(x.shape)
                sums, wins = sums_by(nearest(x + noise, w)[0], x, len(w))
            batch_step(w, sums, wins, lattice, radii[epoch])
        return kohonen.PLANNED

    def _radii(self) -> list[float]:
        """Quickly down to where the map is ordered, then slowly to the last radius, where it settles."""
        first, epochs = self.radius or 0.0, max(self.epochs or 0, 1)
        last = min(first, self.last_radius)
        corners = [first, min(first, max(_ORDERED_RADIUS, last)), last]
        return np.interp(np.linspace(0, 1, epochs), [0, 0.35, 0.85], corners).tolist()

    def groups(self, weights: Weights) -> Indices:
        """The cluster of each cell."""
        return nearest(weights["W"], weights["centres"])[0]

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        count = len(weights["centres"])
        membership = np.eye(count)[:, self.groups(weights)]
        return [Distance(weights["W"]), Activate("compet"), Affine(membership, np.zeros(count))]

    def centres(self, weights: Weights) -> Array:
        return weights["centres"]

    def clusters_of(self, weights: Weights, x: Array) -> Indices:
        return self.groups(weights)[nearest(x, weights["W"])[0]]

    def details(self, weights: Weights, x: Array) -> list[tuple[str, Array]]:
        row, column = np.divmod(nearest(x, weights["W"])[0], self.lattice.columns)
        return [("map row", row + 1.0), ("map column", column + 1.0)]

    def own_scores(self, weights: Weights, x: Array) -> dict[str, float]:
        return dict(zip(self.score_names, map_errors(weights["W"], x, self.lattice), strict=True))

    def error_name(self, problem: Problem) -> Message:
        return msg("Quantisation error")

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        return lambda weights: float(np.sqrt(nearest(samples.x, weights["W"])[1]).mean())

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        error, torn = map_errors(weights["W"], problem.train.x, self.lattice)
        errors = msg("Quantisation error {error}, topographic {torn}.", error=number(error, 3), torn=percent(torn))
        folded = msg("The map is folded, so similar rows may lie far apart. A larger last radius smooths it.")
        return [errors, folded] if torn > 0.25 else [errors]

    def _view(self, scene: Scene) -> MapView:
        return MapView(scene, self.lattice, self.groups(scene.weights))

    def portrait(self, scene: Scene) -> Picture:
        return Picture(msg("The net"), lambda: self._view(scene).net())

    def cluster_plot(self, scene: Scene, chosen: int | None = None) -> Plot:
        return self._view(scene).clusters(chosen)

    def live_pages(self, scene: Scene) -> list[Page]:
        return self._view(scene).live_pages()

    def result_pages(self, scene: Scene) -> list[Page]:
        return self._view(scene).result_pages()


def _shape(x: Array, rows: int | None, columns: int | None, fewest: int) -> tuple[int, int]:
    """Vesanto's 5√n cells, with sides in the ratio of the first two principal components, up to 2 to 1."""
    if rows and columns:
        return rows, columns
    cells = max(min(5 * np.sqrt(len(x)), 400), fewest)
    if not rows and not columns:
        first, second = (*principal_axes(x)[2], 0)[:2]
        rows = 1 if second <= 1e-9 * first else round(np.sqrt(cells * max(second / first, 0.5)))
    other = int(np.clip(np.ceil(cells / (rows or columns or 1)), 2, 100))
    return rows or other, columns or other


def _regrouped(centres: Array, w: Array, sums: Array, wins: Array, passes: int) -> Array:
    """k-means of the cells, in which each counts for the rows that it won."""
    for _ in range(passes):
        members = np.eye(len(centres))[:, nearest(w, centres)[0]]
        sizes = (members @ wins)[:, None]
        moved = np.divide(members @ sums, sizes, out=centres.copy(), where=sizes > 0)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres

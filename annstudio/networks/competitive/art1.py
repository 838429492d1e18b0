"""Carpenter and Grossberg's ART1, with fast learning.

Units are tried in the order of b·p, where b = ζz / (ζ − 1 + Σz) and z is a unit's template. The first for which
Σ(p AND z) / Σp reaches the vigilance takes the row, and z ← p AND z. An unused unit's template is all ones.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.errors import DataError
from annstudio.core.figures import Page, Picture
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.table import is_number
from annstudio.core.text import Message, counted, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Planning, Scene, Schedule, epochs_setting
from annstudio.networks.competitive import kohonen
from annstudio.networks.competitive.art1_pictures import search_page, templates_picture
from annstudio.networks.competitive.clusterer import Clusterer
from annstudio.networks.single_layer.row_order import one_pass
from annstudio.numerics.blocks import row_blocks, row_major
from annstudio.numerics.compiled import compiled
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Affine, Stage

_SLACK = 1e-9
"""Keeps rounding from deciding a tie between units, or a match that is exactly the vigilance."""


@compiled
def art_pass(z: Array, used: Array, x: Array, order: Indices, vigilance: float, zeta: float) -> int:
    """Present the rows, and count those that changed something. With every unit in use, a misfit is passed over."""
    (units, inputs), changes, count = z.shape, 0, int(used[0])
    # By input, so that each of a row's ones is compared with all templates at once.
    cells, sizes, shared = np.empty((inputs, units), np.float32), np.zeros(units), np.empty(units, np.float32)
    for unit in range(units):
        for i in range(inputs):
            cells[i, unit] = z[unit, i]
            sizes[unit] += z[unit, i]
    for row in order:
        tried, ones, winner, strongest = min(count + 1, units), 0, -1, -1.0
        for unit in range(tried):
            shared[unit] = 0
        for i in range(inputs):
            if x[row, i]:
                ones += 1
                for unit in range(tried):
                    shared[unit] += cells[i, unit]
        for unit in range(tried if ones else 0):
            if shared[unit] >= vigilance * ones - _SLACK:
                strength = zeta * shared[unit] / (zeta - 1 + sizes[unit])
                if strength > strongest + _SLACK:
                    winner, strongest = unit, strength
        if winner == count or (winner >= 0 and shared[winner] < sizes[winner]):
            for i in range(inputs):
                cells[i, winner] = z[winner, i] = z[winner, i] * x[row, i]
            sizes[winner], count, changes = shared[winner], max(count, winner + 1), changes + 1
    used[0] = count
    return changes


@dataclass(frozen=True, kw_only=True)
class Art1(Clusterer):
    key = "art1"
    title = msg("ART1")
    summary = msg("Sorts rows of 0 and 1 into clusters, and opens a new one whenever none matches well enough.")
    aliases = ("art",)
    rank = 3
    scaling = "none"

    vigilance: float = setting(
        0.6,
        msg("Vigilance"),
        msg("The share of a row's ones that a cluster's template must have too. Higher gives more, tighter clusters."),
        low=0,
        high=1,
        matlab="rho",
    )
    units: int | None = setting(
        None,
        msg("Most clusters"),
        msg("When all are in use, a row that fits none teaches nothing. Automatic: one for each row, and 200 at most."),
        low=1,
        high=1000,
        advanced=True,
    )
    epochs: int = epochs_setting(100)
    zeta: float = setting(
        2.0,
        msg("Choice parameter ζ"),
        msg("Near 1, small templates that lie within the row are tried first; when large, those that share most."),
        low=1.001,
        high=1000,
        advanced=True,
    )

    def check(self, problem: Problem) -> list[Message]:
        x = problem.train.x
        for rows in row_blocks(len(x), x.shape[1]):
            # A blank between as many zeros as ones is filled in with their median.
            if not np.isin(x[rows], (-1, 0, 0.5, 1)).all():
                raise DataError(
                    msg(
                        "ART1 needs inputs that are 0 or 1, −1 or 1, or categories. "
                        "Any other two values need the scaling “−1 to 1”. "
                        "For measurements, use a competitive layer or a self-organising map."
                    )
                )
        if x.max() <= 0:
            raise DataError(msg("ART1 compares the ones in the rows, and no row has any. Choose other inputs."))
        kohonen.require_measurable(problem, self.units or 200)
        return super().check(problem)

    def plan(self, problem: Problem, planning: Planning) -> Self:
        return replace(self, units=self.units or kohonen.given_units(planning, "templates") or min(problem.rows, 200))

    def schedule(self) -> Schedule:
        return Schedule(self.epochs)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        assert self.units
        return {"templates": np.ones((self.units, problem.inputs)), "used": np.zeros(1)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        z, x = weights["templates"], row_major(problem.train.x > 0, bool)
        changed = 1.0
        yield Step(changed)
        while changed:
            passes = one_pass(len(x), z.size, "file", rng)
            changed = sum(art_pass(z, weights["used"], x, rows, self.vigilance, self.zeta) for rows in passes) / len(x)
            yield Step(changed)
        return Stop("converged", msg("a whole pass changed no template"))

    def centres(self, weights: Weights) -> Array:
        return weights["templates"][: max(int(weights["used"][0]), 1)]

    def bottom_up(self, z: Array) -> Array:
        return self.zeta * z / (self.zeta - 1 + z.sum(axis=1, keepdims=True))

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        """The search in one sweep: passing the vigilance test adds more to a unit's b·p than any b·p can be."""
        z = self.centres(weights)
        count, inputs = z.shape
        return [
            Affine(np.eye(inputs), np.full(inputs, -_SLACK)),
            Activate("hardlim"),
            Affine(np.vstack([z - self.vigilance, self.bottom_up(z)]), np.repeat([_SLACK, 0], count)),
            Activate("hardlim", slice(0, count)),
            Affine(np.hstack([self.zeta * np.eye(count), np.eye(count)]), -_SLACK / count * np.arange(count)),
            Activate("compet"),
        ]

    def clusters_of(self, weights: Weights, x: Array) -> Indices:
        return np.where(self.rejects(x), -1, self._searched(weights, x)[0])

    def _searched(self, weights: Weights, x: Array) -> tuple[Indices, Array]:
        """Each row's cluster, and whether it failed the vigilance test."""
        z, found, misfits = self.centres(weights), np.empty(len(x), np.intp), np.empty(len(x), bool)
        tests, strengths = (z - self.vigilance).T, self.bottom_up(z).T
        for rows in row_blocks(len(x), len(z)):
            ones = (x[rows] >= _SLACK).astype(float)
            passes, net = ones @ tests >= -_SLACK, ones @ strengths
            net += self.zeta * passes
            net -= _SLACK / len(z) * np.arange(len(z))
            found[rows], misfits[rows] = net.argmax(axis=1), ~passes.any(axis=1)
        return found, misfits

    def keeps_constant(self, column: Array) -> bool:
        """A dot that is always on still counts in every match."""
        return is_number(column) and column[0] in (-1, 0, 1) and bool(np.all(column == column[0]))

    def rejects(self, x: Array) -> Array:
        return x.max(axis=1) <= 0

    def doubts(self, weights: Weights, x: Array) -> list[tuple[Array, Message]]:
        odd = np.zeros(len(x), bool)
        for rows in row_blocks(*x.shape):
            odd[rows] = (x[rows] * (abs(x[rows]) - 1)).any(axis=1)
        return [
            (self.rejects(x), msg("no answer: the row has no ones")),
            (self._searched(weights, x)[1], msg("no cluster passes the vigilance test, so the strongest was given")),
            (odd, msg("an input is not 0 or 1; any above 0 counted as 1")),
        ]

    def error_name(self, problem: Problem) -> Message:
        return msg("Share of rows that change a template")

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        x = samples.x
        return lambda weights: float(
            np.mean((self.centres(weights)[self.clusters_of(weights, x)] > (x > 0)).any(axis=1) & ~self.rejects(x))
        )

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        x, found = problem.train.x, []
        if empty := int(self.rejects(x).sum()):
            found.append(
                counted(empty, "{n} row has no ones, and so no cluster.", "{n} rows have no ones, and so no cluster.")
            )
        if weights["used"][0] == self.units and (misfits := int(self._searched(weights, x)[1].sum())):
            advice = msg("Lower the vigilance, or allow more clusters.")
            found.append(
                counted(
                    misfits, "{n} row fits no cluster. {advice}", "{n} rows fit no cluster. {advice}", advice=advice
                )
            )
        return found

    def portrait(self, scene: Scene) -> Picture:
        return templates_picture(scene, self.centres(scene.weights))

    def result_pages(self, scene: Scene) -> list[Page]:
        z = self.centres(scene.weights)
        return [search_page(scene, z, self.bottom_up(z), self.vigilance - _SLACK)]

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
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.compiled import compiled
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Affine, Stage

_SLACK = 1e-9
"""Keeps rounding from deciding a tie between units, or a match that is exactly the vigilance."""


@compiled
def art_pass(z: Array, used: Array, x: Array, order: Indices, vigilance: float, zeta: float) -> int:
    """Present the rows, and count those that changed something. With every unit in use, a misfit is passed over."""
    changes, sizes, count = 0, z.sum(axis=1), int(used[0])
    for row in order:
        ones, winner, strongest, kept = x[row].sum(), -1, -1.0, 0.0
        for unit in range(min(count + 1, len(z)) if ones else 0):
            shared = 0.0
            for i in range(z.shape[1]):
                shared += z[unit, i] * x[row, i]
            strength = zeta * shared / (zeta - 1 + sizes[unit])
            if shared >= vigilance * ones - _SLACK and strength > strongest + _SLACK:
                winner, strongest, kept = unit, strength, shared
        if winner == count or (winner >= 0 and kept < sizes[winner]):
            z[winner] *= x[row]
            sizes[winner], count, changes = kept, max(count, winner + 1), changes + 1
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
        if self.rejects(x).all():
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
        z, x = weights["templates"], np.ascontiguousarray(problem.train.x > 0, float)
        changed = 1.0
        yield Step(changed)
        while changed:
            passes = one_pass(len(x), z.size, False, rng)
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

    def keeps_constant(self, column: Array) -> bool:
        """A dot that is always on still counts in every match."""
        return is_number(column) and column[0] in (-1, 0, 1) and bool(np.all(column == column[0]))

    def rejects(self, x: Array) -> Array:
        return x.max(axis=1) <= 0

    def _misfits(self, weights: Weights, x: Array) -> Array:
        z, found = self.centres(weights), np.empty(len(x), bool)
        for rows in row_blocks(len(x), len(z)):
            found[rows] = ((x[rows] > 0) @ (z - self.vigilance).T).max(axis=1) < -_SLACK
        return found

    def doubts(self, weights: Weights, x: Array) -> list[tuple[Array, Message]]:
        return [
            (self.rejects(x), msg("no answer: the row has no ones")),
            (self._misfits(weights, x), msg("no cluster passes the vigilance test, so the strongest was given")),
            (np.count_nonzero(x * (abs(x) - 1), axis=1) > 0, msg("an input is not 0 or 1; any above 0 counted as 1")),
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
        if weights["used"][0] == self.units and (misfits := int(self._misfits(weights, x).sum())):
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

"""Widrow's Madaline: a layer of ±1 Adalines under a fixed vote, taught by the least disturbance that corrects it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.figures import Curve, Picture, Plot
from annstudio.core.limits import require_memory
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Planning, Scene, Schedule, epochs_setting
from annstudio.networks.pictures.fit import fit_picture, fit_plot, target_choice
from annstudio.networks.pictures.plane import Plane
from annstudio.networks.single_layer.mistakes import ALL_RIGHT, MistakeDriven, decisions, share_goal_setting
from annstudio.networks.single_layer.row_order import BY_HAND, one_pass, order_setting
from annstudio.numerics.blocks import row_major
from annstudio.numerics.compiled import compiled, fetch_ahead
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Affine, Stage

_ROWS_SEEN = 400_000
"""What automatic epochs add up to, in each start."""
_ROWS_IN_ALL_STARTS = 1_000_000


@compiled
def madaline_pass(w: Array, b: Array, x: Array, on: Array, order: Indices, rate: float, second: bool) -> None:
    """One output's Adalines learn from each row that it gets wrong.

    MR-I, under OR. Should be on: the unit with net nearest 0 gets Δw = α (1 − net) p. Should be off: every unit
    that is on gets Δw = α (−1 − net) p.
    MR-II, under a majority. The least confident dissenter is flipped, then a pair, a triple, and so on until the
    output is right. Each flip is made real by Δw = α (wanted − net) p / ‖p‖².
    """
    units, inputs = w.shape
    needed = units // 2 + 1 if second else 1
    net = np.empty(units)
    for at, row in enumerate(order):
        fetch_ahead(x, order, at)
        votes = 0
        for unit in range(units):
            total = b[unit]
            for i in range(inputs):
                total += w[unit, i] * x[row, i]
            net[unit] = total
            votes += total >= 0
        if (votes >= needed) == on[row]:
            continue
        power = 1.0
        for i in range(inputs if second else 0):
            power += x[row, i] ** 2
        wanted = 1.0 if on[row] else -1.0
        for _ in range(needed - votes if on[row] else votes - needed + 1):
            unit, least = 0, np.inf
            for other in range(units):
                doubt = abs(net[other]) if (net[other] >= 0) != on[row] else np.inf
                if doubt < least:
                    unit, least = other, doubt
            step = rate / power * (wanted - net[unit])
            for i in range(inputs):
                w[unit, i] += step * x[row, i]
            b[unit] += step
            net[unit] = wanted


@dataclass(frozen=True, kw_only=True)
class Madaline(MistakeDriven):
    key = "madaline"
    title = msg("Madaline")
    summary = msg("Several Adalines vote, so the border between classes is made of straight pieces. It can learn XOR.")
    rank = 2

    rule: str = setting(
        "mr2",
        msg("Rule"),
        msg("With MR-I the output is on if any Adaline is; with MR-II, if most are."),
        choices={"mr1": msg("MR-I"), "mr2": msg("MR-II")},
    )
    hidden: int = setting(
        5, msg("Adalines"), msg("How many vote on each output. A majority suits an odd number."), low=1, high=1000
    )
    rate: float | None = setting(
        None,
        msg("Learning rate"),
        msg("The size of each correction. Automatic: halved from 30 rows on; for MR-I, divided by the largest ‖p‖²."),
        low=1e-300,
        high=2,
        matlab="lr",
    )
    epochs: int | None = epochs_setting(None)
    goal: float = share_goal_setting()
    restarts: int | None = setting(
        None,
        msg("Starts"),
        msg("The rules can stall, so they try again from new random weights. Automatic: 5, or fewer on a long table."),
        low=1,
        high=1000,
    )
    order: str | None = order_setting()

    def check(self, problem: Problem) -> list[Message]:
        units = self.hidden * problem.outputs
        numbers = 4 * units * (problem.inputs + problem.outputs)
        require_memory(numbers, msg("Training {n} Adalines", n=units), msg("Use fewer Adalines."))
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        x, rate = problem.train.x, 1.0 if problem.rows < BY_HAND else 0.5
        if self.rule == "mr1":
            rate = float(f"{rate / (1 + np.einsum('ij,ij->i', x, x).max()):.2g}")
        epochs = int(np.clip(_ROWS_SEEN // problem.rows, 10, 200)) if self.epochs is None else self.epochs
        starts = self.restarts or int(np.clip(_ROWS_IN_ALL_STARTS // problem.rows, 1, 5))
        return replace(self, rate=self.rate or rate, epochs=epochs, restarts=starts)

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal or -np.inf, starts=self.restarts or 1)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        """Each Adaline's line starts through a training row, in a random direction."""
        x, units = problem.train.x, self.hidden * problem.outputs
        w = rng.normal(size=(units, problem.inputs)) / (np.sqrt(sum(column.var() for column in x.T)) or 1)
        through = (x[rng.integers(len(x), size=units)] + x.mean(axis=0)) / 2
        return {"W": w, "b": -np.einsum("ij,ij->i", w, through)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.rate
        w, b = weights["W"].reshape(problem.outputs, self.hidden, -1), weights["b"].reshape(problem.outputs, -1)
        x, on = row_major(problem.train.x), np.ascontiguousarray(problem.train.t.T > 0.5)
        wrong = self.measure(problem.train, problem.heads)
        while error := wrong(weights):
            yield Step(error if np.isfinite(w).all() else np.inf, error)
            for rows in one_pass(problem.rows, w.size, self.order, rng):
                for output in range(problem.outputs):
                    madaline_pass(w[output], b[output], x, on[output], rows, self.rate, self.rule == "mr2")
        yield Step(0.0, 0.0)
        return ALL_RIGHT

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        outputs = heads[-1].units.stop
        needed = self.hidden // 2 + 1 if self.rule == "mr2" else 1
        votes = Affine(np.kron(np.eye(outputs), np.ones(self.hidden)), np.full(outputs, self.hidden - 2 * needed + 1.0))
        return [Affine(weights["W"], weights["b"]), Activate("hardlims"), votes, *decisions(heads)]

    def portrait(self, scene: Scene) -> Picture | None:
        if len(scene.inputs.codes) != 2 or len(scene.inputs.units) != 2:
            return None
        return Picture(fit_picture(scene).title, lambda: self._with_lines(scene))

    def _with_lines(self, scene: Scene) -> Plot:
        """The decision regions, and the line where each Adaline's net input is 0."""
        plot, outputs = fit_plot(scene), scene.targets.heads[target_choice(scene).value].units
        own = slice(outputs.start * self.hidden, outputs.stop * self.hidden)
        centre, spread = scene.inputs.scaling
        left, right, bottom, top = Plane.of(scene).extent
        middle, size = np.array([left + right, bottom + top]) / 2, np.array([right - left, top - bottom])
        slopes = scene.weights["W"][own] / np.where(spread, spread, np.inf)
        # In shares of the picture's size, measured from its middle.
        normals, net = slopes * size @ np.array([1, 1j]), slopes @ (middle - centre) + scene.weights["b"][own]
        normals[normals == 0] = 1e-9
        ends = -(net / normals.conj())[:, None] + np.outer(normals / abs(normals), [-1j, 1j, np.nan])
        x, y = middle[0] + size[0] * ends.real.ravel(), middle[1] + size[1] * ends.imag.ravel()
        return replace(plot, layers=[*plot.layers, Curve(x, y, "ink", msg("each Adaline's line"), "dashed")])

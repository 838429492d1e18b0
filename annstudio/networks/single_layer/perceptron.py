"""Rosenblatt's perceptron."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights, copied
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Planning, Schedule, epochs_setting
from annstudio.networks.single_layer.mistakes import ALL_RIGHT, MistakeDriven, decisions, share_goal_setting
from annstudio.networks.single_layer.row_order import (
    affordable_epochs,
    in_chunks,
    is_shuffled,
    order_setting,
    row_order,
)
from annstudio.numerics.blocks import row_major
from annstudio.numerics.compiled import compiled, fetch_ahead
from annstudio.numerics.heads import Head, Heads
from annstudio.numerics.stages import Affine, Stage

_PROVABLE_NUMBERS = 30_000
_LOOKS = 4
_CHEAP_TO_LOOK = 100_000


@compiled
def perceptron_pass(w: Array, b: Array, x: Array, t: Array, order: Indices, normalised: bool) -> None:
    """For each row: e = t − a, W += e pᵀ, b += e. One unit answers by hardlim, several by the largest net input."""
    units, inputs = w.shape
    net = np.empty(units)
    for at, row in enumerate(order):
        fetch_ahead(x, order, at)
        fetch_ahead(t, order, at)
        winner = 0
        for unit in range(units):
            total = b[unit]
            for i in range(inputs):
                total += w[unit, i] * x[row, i]
            net[unit] = total
            if total > net[winner]:
                winner = unit
        for unit in range(units):
            error = t[row, unit] - (net[0] >= 0 if units == 1 else unit == winner)
            if error:
                power = 1.0
                for i in range(inputs if normalised else 0):
                    power += x[row, i] ** 2
                step = error / np.sqrt(power)
                for i in range(inputs):
                    w[unit, i] += step * x[row, i]
                b[unit] += error / np.sqrt(2) if normalised else error


@dataclass(frozen=True, kw_only=True)
class Perceptron(MistakeDriven):
    key = "perceptron"
    title = msg("Perceptron")
    summary = msg("Separates classes with straight lines, correcting itself after each mistake.")
    aliases = ("newp",)

    rule: str = setting(
        "plain",
        msg("Rule"),
        msg("The normalised rule gives long and short input vectors the same say."),
        choices={"plain": msg("plain"), "normalised": msg("normalised")},
        matlab="learnp, learnpn",
    )
    epochs: int | None = epochs_setting(None)
    goal: float = share_goal_setting()
    order: str | None = order_setting()

    def plan(self, problem: Problem, planning: Planning) -> Self:
        return replace(self, epochs=affordable_epochs(problem.rows, 200)) if self.epochs is None else self

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal or -np.inf)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        return {"W": np.zeros((problem.outputs, problem.inputs)), "b": np.zeros(problem.outputs)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        now = copied(weights)
        w, b = now["W"], now["b"]
        x = row_major(problem.train.x)
        targets = [row_major(problem.train.t[:, head.units]) for head in problem.heads]
        wrong = self.measure(problem.train, problem.heads)
        shuffled = is_shuffled(problem.rows, self.order)
        visited = set()
        error = wrong(weights)
        while error:
            yield Step(error, error)
            if self.order is None and not shuffled:
                # Back at earlier weights, the file's order would only go round again and miss better lines.
                state = (*w.round(9).flat, *b.round(9))
                shuffled = state in visited
                visited.add(state)
            # The pocket: a shuffled epoch stands for the best line that it was seen to pass, while learning goes on.
            looks = min(_LOOKS, problem.rows) if shuffled and problem.rows * w.size < _CHEAP_TO_LOOK else 1
            error = np.inf
            for stretch in np.array_split(row_order(problem.rows, shuffled, rng), looks):
                for rows in in_chunks(stretch, w.size):
                    for head, t in zip(problem.heads, targets, strict=True):
                        perceptron_pass(w[head.units], b[head.units], x, t, rows, self.rule == "normalised")
                if (seen := wrong(now)) <= error:
                    error = seen
                    weights.update(copied(now))
        yield Step(0.0, 0.0)
        return ALL_RIGHT

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        return [Affine(weights["W"], weights["b"]), *decisions(heads)]

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        if not self.measure(problem.train, problem.heads)(weights):
            return []
        if problem.train.x.size * problem.outputs**2 > _PROVABLE_NUMBERS:
            return [msg("It found no line that separates these classes, and kept its best one.")]
        if all(_separable(problem.train, head) for head in problem.heads):
            return [msg("A line that separates the training rows exists: more epochs will find it.")]
        return [msg("No line separates these classes, so it kept its best one. A BP network can bend the border.")]


def _separable(samples: Samples, head: Head) -> bool:
    """Whether some weights put every row's own class ahead of each other class: a linear programme."""
    from scipy.optimize import linprog

    own = head.winners(samples.t)
    row, other = np.nonzero(np.arange(head.classes) != own[:, None])
    signs = np.eye(head.classes)[other] - np.eye(head.classes)[own[row]]
    points = np.column_stack([samples.x, np.ones(len(own))])[row]
    leads = (signs[:, :, None] * points[:, None, :]).reshape(len(row), -1)
    return linprog(np.zeros(leads.shape[1]), leads, -np.ones(len(row)), bounds=(None, None)).status == 0

"""The linear network (Adaline): least squares, solved directly or approached by the Widrow-Hoff rule."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.figures import Page, Picture, Sheet
from annstudio.core.limits import require_memory
from annstudio.core.settings import Option, setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import (
    SOLVED,
    Family,
    Network,
    Planning,
    Scene,
    Schedule,
    Trained,
    epochs_setting,
    goal_setting,
)
from annstudio.networks.single_layer.row_order import affordable_epochs, one_pass, order_setting
from annstudio.numerics.blocks import row_blocks, row_major
from annstudio.numerics.compiled import compiled, prefetch
from annstudio.numerics.heads import Heads
from annstudio.numerics.linear_algebra import least_squares
from annstudio.numerics.stages import Affine, Stage

_WORTH_SINGLE_PRECISION = 10**6
_LARGEST_IN_SINGLE = 100


@compiled
def lms_pass(w: Array, b: Array, x: Array, t: Array, order: Indices, rate: float, normalised: bool) -> None:
    """For each row: e = t − (W p + b), W += lr·e pᵀ, b += lr·e. Normalised, lr is divided by 1 + |p|²."""
    units, inputs = w.shape
    for at, row in enumerate(order):
        # As `fetch_ahead` does, but from further off, since this rule is done with a row so soon.
        coming = order[min(at + 16, len(order) - 1)]
        prefetch(t, coming, 0)
        prefetch(x, coming, 0)
        prefetch(x, coming, inputs // 2)
        prefetch(x, coming, inputs - 1)
        p, lr = x[row], rate
        if normalised:
            power = 1.0
            for i in range(inputs):
                power += p[i] * p[i]
            lr /= power
        for unit in range(units):
            weighted = 0.0
            for i in range(inputs):
                weighted += w[unit, i] * p[i]
            step = lr * (t[row, unit] - b[unit] - weighted)
            b[unit] += step
            for i in range(inputs):
                w[unit, i] += step * p[i]


def largest_batch_rate(x: Array) -> float:
    """MATLAB's maxlinlr: 0.9999 / λmax(PPᵀ), with a row of ones for the bias."""
    blocks = (np.pad(x[rows], ((0, 0), (0, 1)), constant_values=1) for rows in row_blocks(len(x), x.shape[1], 2**20))
    squares = reduce(np.add, (p.T @ p for p in blocks)) if len(x) > x.shape[1] else x @ x.T + 1
    return 0.9999 / float(np.linalg.eigvalsh(squares)[-1])


def _rate_setting() -> Any:
    return setting(
        None,
        msg("Learning rate"),
        msg("The size of each step. Automatic: one that is sure to be stable on this table."),
        low=1e-300,
        matlab="lr",
    )


@dataclass(frozen=True, kw_only=True)
class Direct(Option):
    key = "direct"
    title = msg("Direct solution")
    summary = msg("The exact least-squares weights in one step.")
    aliases = ("newlind",)


@dataclass(frozen=True, kw_only=True)
class Lms(Option):
    key = "lms"
    title = msg("LMS, row by row")
    summary = msg("The Widrow-Hoff rule, applied after each row.")
    aliases = ("learnwh", "adapt")

    rate: float | None = _rate_setting()
    order: str | None = order_setting()


@dataclass(frozen=True, kw_only=True)
class Batch(Option):
    key = "batch"
    title = msg("Batch Widrow-Hoff")
    summary = msg("The Widrow-Hoff changes of all rows, summed and applied once per epoch.")
    aliases = ("trainb", "maxlinlr")

    rate: float | None = _rate_setting()


@dataclass(frozen=True, kw_only=True)
class Linear(Network):
    key = "linear"
    title = msg("Linear")
    summary = msg("A weighted sum of the inputs, as in ordinary regression. The baseline to beat.")
    aliases = ("newlin", "linearlayer", "adaline")
    family = Family.SINGLE_LAYER
    rank = 1

    trainer: Direct | Lms | Batch = setting(Direct(), msg("Trainer"), msg("How the weights are found."))
    epochs: int | None = epochs_setting(None)
    goal: float = goal_setting()

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal) if self.can_continue() else Schedule()

    def can_continue(self) -> bool:
        return not isinstance(self.trainer, Direct)

    def check(self, problem: Problem) -> list[Message]:
        if not isinstance(self.trainer, Lms):
            job = msg("Solving for {n} inputs", n=problem.inputs)
            require_memory(4 * problem.inputs * min(problem.rows, problem.inputs), job, msg("Use the trainer lms."))
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        x = problem.train.x
        if self.epochs is None and self.can_continue():
            # A batch epoch is one step however long the table is.
            epochs = affordable_epochs(problem.rows, 1000) if isinstance(self.trainer, Lms) else 1000
            return replace(self, epochs=epochs).plan(problem, planning)
        if isinstance(self.trainer, Direct) or self.trainer.rate:
            return self
        if isinstance(self.trainer, Batch):
            return replace(self, trainer=Batch(rate=largest_batch_rate(x)))
        # MATLAB's 0.01, lowered for stability, and on long tables so that the weights end with little jitter.
        rate = min(0.01, 0.5 / (1 + float(np.einsum("ij,ij->i", x, x).max())), 10 / problem.rows)
        return replace(self, trainer=replace(self.trainer, rate=rate))

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        return {"W": np.zeros((problem.outputs, problem.inputs)), "b": np.zeros(problem.outputs)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        w, b, trainer = weights["W"], weights["b"], self.trainer
        x, t = problem.train.x, problem.train.t
        if isinstance(trainer, Lms):
            # On a long table, fetching the rows is most of the work, and LMS jitters far more than they are rounded.
            single = x.size > _WORTH_SINGLE_PRECISION and max(x.max(), -x.min()) < _LARGEST_IN_SINGLE
            x, t = row_major(x, np.float32 if single else np.float64), row_major(t)
        while True:
            errors = x @ w.T.astype(x.dtype) + b
            np.subtract(t, errors, out=errors)
            mse = float(np.vdot(errors, errors)) / errors.size
            yield Step(mse, mse)
            if isinstance(trainer, Direct):
                w[:], b[:] = least_squares(x, t)
                yield Step(self.measure(problem.train, problem.heads)(weights))
                return SOLVED
            assert trainer.rate
            if isinstance(trainer, Batch):
                w += trainer.rate * errors.T @ x
                b += trainer.rate * errors.sum(axis=0)
            else:
                for rows in one_pass(problem.rows, w.size, trainer.order, rng):
                    lms_pass(w, b, x, t, rows, trainer.rate, False)

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        return [Affine(weights["W"], weights["b"])]

    def result_pages(self, scene: Scene) -> list[Page]:
        def draw() -> Sheet:
            slopes, intercepts = coefficients(scene)
            return Sheet(
                scene.targets.units,
                list(np.column_stack([slopes, intercepts])),
                [*scene.inputs.units, msg("constant")],
                digits=10,
                caption=msg(
                    "In the table's own units: the answer is the constant plus each input times its coefficient."
                ),
            )

        return [Page(msg("Coefficients"), [Picture(msg("Coefficients"), draw)])]


def coefficients(trained: Trained) -> tuple[Array, Array]:
    """A linear network's W and b with the scaling undone."""
    (x_centre, x_spread), (t_centre, t_spread) = trained.inputs.scaling, trained.targets.scaling
    slopes = t_spread[:, None] * trained.weights["W"] / np.where(x_spread, x_spread, np.inf)
    return slopes, t_centre + t_spread * trained.weights["b"] - slopes @ x_centre

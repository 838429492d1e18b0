"""The BP network: a multilayer perceptron trained by backpropagation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from annstudio.core.arrays import Weights
from annstudio.core.errors import SettingError
from annstudio.core.limits import require_memory
from annstudio.core.settings import Option, setting
from annstudio.core.steps import Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Family, Network, Planning, Schedule, epochs_setting, goal_setting
from annstudio.networks.multilayer import bp_auto
from annstudio.networks.multilayer.bp_inputs import Balance
from annstudio.networks.multilayer.bp_weights import averaged
from annstudio.numerics import initial, losses
from annstudio.numerics.heads import Head, Heads
from annstudio.numerics.layer_objective import LayerObjective
from annstudio.numerics.layers import Layers
from annstudio.numerics.objective import flattened, share_memory
from annstudio.numerics.stages import Activate, Affine, Stage
from annstudio.numerics.trainers import GAUGES, AnyTrainer, Local, Trainer
from annstudio.numerics.transfer import TRAINABLE, TRANSFERS


@dataclass(frozen=True, kw_only=True)
class Auto(Option):
    key = "auto"
    title = msg("automatic")
    summary = msg("Picks the trainer from the table's size and kind, and says which.")


@dataclass(frozen=True, kw_only=True)
class Bp(Network):
    key = "bp"
    title = msg("BP network")
    summary = msg("The multilayer perceptron: learns any smooth relation, for numbers or classes. Start here.")
    aliases = ("newff", "feedforwardnet", "fitnet", "patternnet", "mlp", "backpropagation")
    family = Family.MULTILAYER
    gauges = GAUGES

    hidden: tuple[int, ...] | None = setting(
        None,
        msg("Hidden units"),
        msg("Units in each hidden layer: 10 is one layer, and 64,32 is two. Automatic: tried on the training rows."),
        low=1,
        high=100_000,
        matlab="hiddenSizes",
    )
    transfer: str = setting(
        "tansig", msg("Transfer function"), msg("What the hidden units apply."), choices=TRAINABLE, matlab="transferFcn"
    )
    trainer: Auto | AnyTrainer | Local = setting(
        Auto(), msg("Trainer"), msg("The rule that changes the weights."), matlab="trainFcn"
    )
    epochs: int | None = epochs_setting(None)
    goal: float = goal_setting()
    restarts: int | None = setting(
        None,
        msg("Starts"),
        msg("How many times to train from new random weights. Automatic: once with a named trainer, else a few times."),
        low=1,
        high=1000,
        advanced=True,
        telling=True,
    )
    keep: str | None = setting(
        None,
        msg("Starts kept"),
        msg("Their average is one wider network, and usually more accurate. Automatic: the best, if you set the size."),
        choices={"best": msg("the best"), "average": msg("the average")},
        advanced=True,
        telling=True,
    )
    output: str | None = setting(
        None,
        msg("Output function"),
        msg("Automatic: linear for numbers, logsig for two classes and softmax for more."),
        choices=TRAINABLE,
        advanced=True,
    )
    loss: str | None = setting(
        None,
        msg("Error measure"),
        msg("Automatic: cross-entropy for classes where the trainer allows it, and otherwise squared error."),
        choices={"squared": msg("squared error"), "absolute": msg("absolute error")},
        matlab="performFcn",
        advanced=True,
    )
    decay: float | None = setting(
        None,
        msg("Weight decay"),
        msg("Adds this times the squared weights to the error, for a smoother fit. Automatic: 0 with a named trainer."),
        low=0,
        matlab="regularization",
        advanced=True,
        telling=True,
    )
    initialise: str | None = setting(
        None,
        msg("Starting weights"),
        msg("Automatic: Nguyen-Widrow, or Glorot for unbounded functions, for local BP, and where auto prefers it."),
        choices={
            "nguyen-widrow": msg("Nguyen-Widrow"),
            "uniform": msg("uniform ±1"),
            "small": msg("uniform ±2.4/inputs"),
            "glorot": msg("Glorot"),
            "varied": msg("Nguyen-Widrow or Glorot, by chance"),
        },
        matlab="initFcn",
        advanced=True,
    )
    balance: bool | None = setting(
        None,
        msg("Balance the inputs"),
        msg("Train as if all inputs had mean 0 and equal spread, which helps with outliers. Automatic: with auto."),
        advanced=True,
    )
    patience: int | None = setting(
        None,
        msg("Validation patience"),
        msg("Stop after this many epochs with no new best validation error; 0 never does. Automatic: the trainer's."),
        low=0,
        matlab="max_fail",
        advanced=True,
    )
    tolerance: float | None = setting(
        None,
        msg("Least progress"),
        msg("Stop when twenty epochs change the error by less than this share. Automatic: 0 with a named trainer."),
        low=0,
        high=1,
        advanced=True,
    )
    seconds: float | None = setting(
        None,
        msg("Time limit (s)"),
        msg("Stop each start after this many seconds. Automatic: no limit."),
        low=0,
        matlab="time",
        advanced=True,
    )

    @property
    def rule(self) -> Trainer:
        assert isinstance(self.trainer, Trainer), "plan() settles the trainer"
        return self.trainer

    def uses_validation(self, rows: int) -> bool:
        if self.patience is not None:
            return self.patience > 0
        return self.trainer.patience > 0 if isinstance(self.trainer, Trainer) else bp_auto.uses_validation(rows)

    def reach(self) -> tuple[float, float]:
        return (0, 1) if self.output and TRANSFERS[self.output].reach[0] == 0 else (-1, 1)

    def check(self, problem: Problem) -> list[Message]:
        if self.hidden == ():
            raise SettingError(msg("A BP network needs a hidden layer. Without one, use the linear network."))
        if self.output == "softmax" and problem.outputs == 1:
            raise SettingError(msg("Softmax on a single output is always 1. Choose logsig, or leave it automatic."))
        count = self.layers(problem.inputs, problem.heads).count
        numbers, job = 30 * count, msg("Training {n} weights", n=count)
        if isinstance(self.trainer, Trainer):
            numbers += self.trainer.matrices * count**2
            job = msg("Training {n} weights by {trainer}", n=count, trainer=self.trainer.key)
            if self.trainer.squares_only and self.loss == "absolute":
                raise SettingError(
                    msg(
                        "The trainer {trainer} needs squared error. For absolute error, use scg or adam.",
                        trainer=self.trainer.key,
                    )
                )
            if self.trainer.key == "br" and self.decay:
                raise SettingError(msg("The trainer br finds its own weight decay. Set decay to 0, or use lm."))
        require_memory(numbers, job, msg("Use fewer hidden units, or the trainer scg or adam."))
        low, high = TRANSFERS[self.output or "purelin"].reach
        if problem.train.t.min() < low - 1e-9 or problem.train.t.max() > high + 1e-9:
            return [
                msg(
                    "The output function {name} cannot reach the targets, which it sees as {low} to {high}. "
                    "Use purelin, or scale from −1 to 1.",
                    name=self.output,
                    low=problem.train.t.min(),
                    high=problem.train.t.max(),
                )
            ]
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        return bp_auto.settle(self, problem, planning)

    def schedule(self) -> Schedule:
        return Schedule(
            1000 if self.epochs is None else self.epochs,
            self.goal,
            self.rule.patience if self.patience is None else self.patience,
            self.tolerance or 0.0,
            self.seconds,
            self.restarts or 1,
        )

    def layers(self, inputs: int, heads: Heads) -> Layers:
        outputs = [(head.units, TRANSFERS[self._output_of(head)]) for head in self._groups(heads)]
        return Layers((inputs, *(self.hidden or (1,)), heads[-1].units.stop), TRANSFERS[self.transfer], outputs)

    def _groups(self, heads: Heads) -> Heads:
        """Targets that are all numbers share one output function, which lets a softmax span them."""
        return heads if any(head.classes for head in heads) else [_Numbers(0, count=len(heads))]

    def _output_of(self, head: Head) -> str:
        natural = "purelin" if not head.classes else "logsig" if head.classes == 2 else "softmax"
        return natural if self.output is None or (self.output == "softmax" and head.width == 1) else self.output

    def _loss_of(self, head: Head) -> losses.Loss:
        if self.loss == "absolute":
            return losses.absolute
        output = self._output_of(head)
        probable = output == "softmax" or (output == "logsig" and head.classes > 0)
        return losses.cross_entropy if probable and not (self.loss or self.rule.squares_only) else losses.squared

    def objective(self, samples: Samples, heads: Heads) -> LayerObjective:
        measures = [self._loss_of(head) for head in self._groups(heads)]
        return LayerObjective(self.layers(samples.x.shape[1], heads), measures, samples.x, samples.t, self.decay or 0.0)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        layers = self.layers(problem.inputs, problem.heads)
        # Local BP compares weights with inputs. Among Nguyen-Widrow's long vectors, the same few would always win.
        tiled = layers.hidden.active and not isinstance(self.trainer, Local)
        method = self.initialise or ("nguyen-widrow" if tiled else "glorot")
        if method == "varied":
            method = "nguyen-widrow" if tiled and rng.random() < 0.5 else "glorot"
        balance = Balance.of(problem.train.x) if self.balance else None
        weights = {}
        for number, (before, units) in enumerate(pairwise(layers.sizes), 1):
            if method == "glorot":
                layer = initial.glorot(units, before, rng)
            elif method == "nguyen-widrow":
                transfer = layers.outputs[0][1] if number == len(layers.sizes) - 1 else layers.hidden
                low, high = (np.full(before, end) for end in layers.hidden.reach)
                if number == 1:
                    low, high = problem.train.x.min(axis=0), problem.train.x.max(axis=0)
                    if balance:
                        # The bulk of the rows, wherever the outliers lie.
                        low, high = balance.rows(low).clip(min=-1), balance.rows(high).clip(max=1)
                layer = initial.nguyen_widrow(units, low, high, transfer, rng)
            else:
                layer = initial.uniform(units, before, 1 if method == "uniform" else 2.4 / before, rng)
            weights[f"W{number}"], weights[f"b{number}"] = layer
        return balance.outer(weights) if balance else weights

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        if not self.balance:
            return self.rule.minimise(share_memory(weights), self.objective(problem.train, problem.heads), rng)
        balance = Balance.of(problem.train.x)
        inner = balance.inner(weights)
        objective = self.objective(Samples(balance.rows(problem.train.x), problem.train.t), problem.heads)
        return balance.follow(self.rule.minimise(share_memory(inner), objective, rng), inner, weights)

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        objective = self.objective(samples, heads)
        return lambda weights: objective.error(flattened(weights))

    def error_name(self, problem: Problem) -> Message:
        used = {self._loss_of(head) for head in self._groups(problem.heads)}
        if losses.cross_entropy in used:
            return msg("Cross-entropy")
        return msg("Mean absolute error") if losses.absolute in used else msg("Mean squared error")

    def combine(self, ranked: Sequence[tuple[float, Weights]]) -> Weights:
        # Softmax ties a layer's units together, so such layers cannot be laid side by side.
        if self.keep != "average" or self.transfer == "softmax":
            return ranked[0][1]
        return averaged([weights for error, weights in ranked if error <= bp_auto.WORST_AVERAGED * ranked[0][0]])

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        stages: list[Stage] = []
        for number in range(1, len(weights) // 2 + 1):
            stages += [Affine(weights[f"W{number}"], weights[f"b{number}"]), Activate(self.transfer)]
        return [*stages[:-1], *(Activate(self._output_of(head), head.units) for head in self._groups(heads))]

    def gives_probabilities(self) -> bool:
        return self.output in (None, "softmax")


@dataclass(frozen=True)
class _Numbers(Head):
    count: int = 1

    @property
    def width(self) -> int:
        return self.count

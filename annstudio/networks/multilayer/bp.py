"""The BP network: a multilayer perceptron trained by backpropagation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from annstudio.core.arrays import Weights
from annstudio.core.errors import SettingError
from annstudio.core.figures import Page
from annstudio.core.limits import require_memory
from annstudio.core.steps import Steps
from annstudio.core.text import Message, counted, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Family, Network, Planning, Scene, Schedule
from annstudio.networks.multilayer import bp_auto, bp_pictures, bp_remedies
from annstudio.networks.multilayer.bp_inputs import Balance, InputView
from annstudio.networks.multilayer.bp_reduce import Reduction
from annstudio.networks.multilayer.bp_resize import FixedSize, Resizing
from annstudio.networks.multilayer.bp_settings import BpSettings
from annstudio.networks.multilayer.bp_start import SEARCHES, starting_weights
from annstudio.networks.multilayer.bp_weights import averaged, hidden_sizes
from annstudio.numerics import losses
from annstudio.numerics.heads import Head, Heads
from annstudio.numerics.layer_objective import LayerObjective
from annstudio.numerics.layers import Layers
from annstudio.numerics.objective import flattened, share_memory
from annstudio.numerics.stages import Activate, Affine, Stage
from annstudio.numerics.trainers import GAUGES, Trainer
from annstudio.numerics.trainers.minibatch import MiniBatch
from annstudio.numerics.transfer import TRANSFERS


@dataclass(frozen=True, kw_only=True)
class Bp(BpSettings, Network):
    key = "bp"
    title = msg("BP network")
    summary = msg("The multilayer perceptron: learns any smooth relation, for numbers or classes. Start here.")
    aliases = ("newff", "feedforwardnet", "fitnet", "patternnet", "mlp", "backpropagation")
    family = Family.MULTILAYER
    gauges = GAUGES | {"units": msg("Hidden units")}

    @property
    def rule(self) -> Trainer:
        assert isinstance(self.trainer, Trainer), "plan() settles the trainer"
        return self.trainer

    @property
    def sizes(self) -> tuple[int, ...]:
        """The hidden layers that training starts with. One unit stands in for a size that is not yet settled."""
        return self.hidden or (self.resize.usual_start if isinstance(self.resize, Resizing) else 1,)

    def with_units(self, units: int) -> Self:
        return replace(self, hidden=(units,), resize=FixedSize())

    def uses_validation(self, rows: int) -> bool:
        if isinstance(self.resize, Resizing):
            return True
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
        cautions = bp_remedies.check(self, problem)
        largest = self.with_units(self.resize.largest(self.sizes[0])) if isinstance(self.resize, Resizing) else self
        inputs = (self.reduce.components or 1) if isinstance(self.reduce, Reduction) else problem.inputs
        count = largest.layers(inputs, problem.heads).count
        if self.initialise in SEARCHES:
            job = msg("Searching among {size} sets of {n} weights", size=self.population, n=count)
            require_memory(10 * self.population * count, job, msg("Use a smaller population, or fewer hidden units."))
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
            cautions.append(
                msg(
                    "The output function {name} cannot reach the targets, which it sees as {low} to {high}. "
                    "Use purelin, or scale from −1 to 1.",
                    name=self.output,
                    low=problem.train.t.min(),
                    high=problem.train.t.max(),
                )
            )
        return cautions

    def plan(self, problem: Problem, planning: Planning) -> Self:
        return bp_remedies.settle(self, problem, planning)

    def schedule(self) -> Schedule:
        if isinstance(self.resize, Resizing):
            # The search ends by itself, and patience applies to each size.
            return Schedule(self.epochs, self.goal, 0, self.tolerance or 0.0, self.seconds, self.restarts or 1)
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
        return Layers((inputs, *self.sizes, heads[-1].units.stop), TRANSFERS[self.transfer], outputs)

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

    def unit_losses(self, heads: Heads) -> list[losses.Loss]:
        return [self._loss_of(head) for head in self._groups(heads) for _ in range(head.width)]

    def objective(self, samples: Samples, heads: Heads) -> LayerObjective:
        measures = [self._loss_of(head) for head in self._groups(heads)]
        return LayerObjective(self.layers(samples.x.shape[1], heads), measures, samples.x, samples.t, self.decay or 0.0)

    def _view(self, problem: Problem) -> InputView | None:
        if isinstance(self.reduce, Reduction):
            return self.reduce.scores(problem.train.x)
        return Balance.of(problem.train.x) if self.balance else None

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        return starting_weights(self, problem, self._view(problem), rng)

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        if (view := self._view(problem)) is None:
            return self._steps(weights, problem, rng)
        inner = view.inner(weights)
        return view.follow(self._steps(inner, view.problem(problem), rng), inner, weights)

    def _steps(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        if isinstance(self.resize, Resizing):
            return self.resize.search(self, weights, problem, rng)
        return self.rule.minimise(share_memory(weights), self.objective(problem.train, problem.heads), rng)

    def work(self, weights: Weights, problem: Problem) -> float:
        # Batches follow one another so closely that the threads stay awake, and so pay off on smaller products.
        rows = 5 * self.trainer.batch if isinstance(self.trainer, MiniBatch) else problem.rows
        return super().work(weights, problem) * min(1, rows / min(problem.rows, 1000))

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        if isinstance(self.resize, Resizing):
            of_size = cache(lambda units: self.with_units(units).measure(samples, heads))
            return lambda weights: of_size(weights["b1"].size)(weights)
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

    def outcome_in_words(self, weights: Weights) -> Message | None:
        sizes = hidden_sizes(weights)
        if self.keep != "average" or not self.hidden or sizes[0] <= self.hidden[0]:
            return None
        return msg(
            "The average of {n} starts is one network of {units} hidden units.",
            n=sizes[0] // self.hidden[0],
            units=sizes,
        )

    def gives_probabilities(self) -> bool:
        return self.output in (None, "softmax")

    def result_pages(self, scene: Scene) -> list[Page]:
        return bp_pictures.hidden_pages(scene)

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        if not isinstance(self.resize, Resizing):
            return []
        units = weights["b1"].size
        return [counted(units, "The network kept has {n} hidden unit.", "The network kept has {n} hidden units.")]


@dataclass(frozen=True)
class _Numbers(Head):
    count: int = 1

    @property
    def width(self) -> int:
        return self.count

"""The perceptron rule and the Widrow-Hoff rule, written out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from annstudio.core.figures import Light
from annstudio.core.text import Message, msg
from annstudio.networks.base import Network
from annstudio.networks.single_layer.linear import Batch, Direct, Linear, Lms
from annstudio.networks.single_layer.perceptron import Perceptron
from annstudio.training.arithmetic.forward import activation, net_input
from annstudio.training.arithmetic.method import Method, N, WeightTable
from annstudio.training.arithmetic.steps import Step
from annstudio.training.arithmetic.writing import short, times


class _SingleLayer(Method[N]):
    def forwards(self) -> list[Step]:
        return [self.given(), net_input(self.layers[0]), activation(self.layers[0])]

    def tables(self) -> list[WeightTable]:
        return [self.sums_table(msg("Weights"), "W", "b", self.trained.inputs.units, self.trained.targets.units)]

    def changes(self, formulas: Sequence[str], w: Callable[[int, int], str], b: Callable[[int], str]) -> list[Step]:
        light = Light(1, weights="incoming")
        notes = [] if self.errors.any() else [msg("The answer is right, so nothing changes.")]
        return [
            Step(msg("Weight changes"), formulas, [self.change("W", w), self.change("b", b)], light, notes),
            Step(msg("New weights"), ["w ← w + Δw", "b ← b + Δb"], [self.renewed("W"), self.renewed("b")], light),
        ]


class PerceptronMethod(_SingleLayer[Perceptron]):
    has_rate = False

    @classmethod
    def textbook(cls, network: Perceptron) -> Perceptron:
        return replace(network, rule="plain")

    def stepper(self) -> Network:
        return self.network

    def backwards(self) -> list[Step]:
        e, p = self.errors, self.p
        if self.network.rule == "plain":
            changes = self.changes(["Δwᵢⱼ = eᵢ·pⱼ", "Δbᵢ = eᵢ"], lambda i, j: times(e[i], p[j]), lambda i: "")
        else:
            changes = self.changes(
                ["Δwᵢⱼ = eᵢ·pⱼ / √(1 + ‖p‖²)", "Δbᵢ = eᵢ / √(2)"],
                lambda i, j: f"{times(e[i], p[j])} / √(1 + {short(p @ p)})",
                lambda i: f"{short(e[i])} / √(2)",
            )
        return [self.error(), *changes]


class LinearMethod(_SingleLayer[Linear]):
    @classmethod
    def textbook(cls, network: Linear) -> Linear:
        return network if type(network.trainer) is Lms else replace(network, trainer=Lms())

    @classmethod
    def continuing(cls, network: Linear, rate: float | None) -> Linear:
        return network if network.can_continue() else replace(network, trainer=Lms(rate=rate))

    def own_rate(self) -> float | None:
        return None if isinstance(trainer := self.network.trainer, Direct) else trainer.rate

    def stepper(self) -> Network:
        return replace(self.network, trainer=Lms(rate=self.rate))

    def backwards(self) -> list[Step]:
        e, p, rate = self.errors, self.p, self.rate
        mean_square = self.network.measure(self.samples, self.trained.targets.heads)(self.weights)
        changes = self.changes(
            ["Δwᵢⱼ = η·eᵢ·pⱼ", "Δbᵢ = η·eᵢ"], lambda i, j: times(rate, e[i], p[j]), lambda i: times(rate, e[i])
        )
        return [self.error(self.half_squares(mean_square)), *changes]

    def remarks(self) -> list[Message]:
        if isinstance(self.asked.trainer, Direct):
            return [msg("This is the LMS rule. The direct solution takes no steps: it solves for all rows at once.")]
        if isinstance(self.asked.trainer, Batch):
            return [msg("This is the LMS rule. The batch trainer adds up all rows' changes before it applies them.")]
        return []

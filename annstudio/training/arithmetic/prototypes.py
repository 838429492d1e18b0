"""Kohonen's rule and LVQ1, written out: the nearest unit wins, and moves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annstudio.core.arrays import Weights
from annstudio.core.figures import Light
from annstudio.core.text import Message, Text, msg
from annstudio.networks.base import Network
from annstudio.networks.competitive.competitive import Competitive
from annstudio.networks.competitive.lvq import Lvq
from annstudio.training.arithmetic.forward import distances
from annstudio.training.arithmetic.method import Method, N, WeightTable, unit_names
from annstudio.training.arithmetic.steps import Quantity, Step
from annstudio.training.arithmetic.writing import short, term

_COOLING = msg("Training lowers the rate from epoch to epoch.")


class _Prototypes(Method[N]):
    @property
    def winner(self) -> int:
        return int(self.layers[0].outputs.argmax())

    def labels(self) -> Sequence[Text]:
        return ()

    def tables(self) -> list[WeightTable]:
        return [WeightTable(msg("Prototypes"), ("W",), self.trained.inputs.units, unit_names(len(self.weights["W"])))]

    def forwards(self) -> list[Step]:
        layer = self.layers[0]
        winning = Step(
            msg("Winner"),
            ["aᵢ = compet(−dᵢ)"],
            [Quantity("a1", "a", layer.outputs, lambda i: f"compet(−{short(layer.distances[i])})", self.labels())],
            Light(1, [self.winner], values=layer.outputs),
            [msg("Unit {n} is the nearest, so it wins. Of equally near units, the first would.", n=self.winner + 1)],
        )
        return [self.given(), distances(layer, "w", self.labels()), winning]

    def moves(self, sign: str, note: Message) -> list[Step]:
        w, light = self.weights["W"], Light(1, [self.winner], "incoming")
        change = self.change(
            "W", lambda i, j: f"{sign}{short(self.rate)} × ({short(self.p[j])} − {term(w[i, j])})", self.winner
        )
        return [
            Step(msg("Weight changes"), [f"Δwᵢⱼ = {sign}η·(pⱼ − wᵢⱼ)"], [change], light, [note], "W"),
            Step(msg("New weights"), ["w ← w + Δw"], [self.renewed("W", self.winner)], light, weights="W"),
        ]


class CompetitiveMethod(_Prototypes[Competitive]):
    @classmethod
    def textbook(cls, network: Competitive) -> Competitive:
        return replace(network, conscience=False, cooling=1.0)

    def own_rate(self) -> float | None:
        return self.network.rate

    def stepper(self) -> Network:
        return replace(self.network, rate=self.rate, epochs=1, conscience=False)

    def backwards(self) -> list[Step]:
        return self.moves("", msg("Only the winner moves, towards the row."))

    def remarks(self) -> list[Message]:
        conscience = msg("Its conscience, which favours units that seldom win, is left out.")
        return [_COOLING] * (self.network.cooling < 1) + [conscience] * self.network.conscience


class LvqMethod(_Prototypes[Lvq]):
    @classmethod
    def textbook(cls, network: Lvq) -> Lvq:
        return replace(network, rule="1", cooling=1.0)

    def own_rate(self) -> float | None:
        return self.network.rate

    def stepper(self) -> Network:
        return replace(self.network, rate=self.rate, epochs=1, rule="1")

    def labels(self) -> Sequence[Text]:
        targets = self.trained.targets
        columns = zip(targets.codes, targets.decode(self.weights["classes"]), strict=True)
        return [", ".join(own) for own in zip(*(map(code.shown, column) for code, column in columns), strict=True)]

    def tables(self) -> list[WeightTable]:
        [prototypes] = super().tables()
        names = [f"{number} ({label})" for number, label in enumerate(self.labels(), 1)]
        classes = WeightTable(msg("Classes"), ("classes",), self.trained.targets.units, prototypes.names)
        return [replace(prototypes, names=names), classes]

    def accepted(self, arrays: Weights, typed: Weights) -> Weights:
        """A prototype has one class of each target, and a newly typed 1 takes the place of the old one."""
        claims = arrays["classes"] * (1 + 0.5 * typed["classes"])
        return arrays | {"classes": np.hstack([head.code(head.winners(claims)) for head in self.trained.targets.heads])}

    def backwards(self) -> list[Step]:
        answer = Quantity("a2", "a⁽²⁾", self.layers[-1].outputs, lambda i: "", self.trained.targets.units)
        error = self.error(notes=[msg("The network answers with the class of the winner.")])
        error = replace(error, quantities=[answer, *error.quantities], weights="classes")
        if self.errors.any():
            return [error, *self.moves("−", msg("The winner has the wrong class, so it moves away from the row."))]
        return [error, *self.moves("", msg("The winner has the right class, so it moves towards the row."))]

    def remarks(self) -> list[Message]:
        later = msg("This is LVQ1, the rule of the first half of the epochs. LVQ2.1 then moves two prototypes at once.")
        return [_COOLING] * (self.network.cooling < 1) + [later] * (self.network.rule != "1")

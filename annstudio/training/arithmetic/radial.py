"""Gradient descent on an RBF network's centres, spreads and output weights, written out."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from annstudio.core.arrays import Weights
from annstudio.core.errors import SettingError
from annstudio.core.figures import Light
from annstudio.core.settings import Option
from annstudio.core.text import Message, Text, msg
from annstudio.networks.base import Network
from annstudio.networks.radial.designs import Exact
from annstudio.networks.radial.gradient import Gradient
from annstudio.networks.radial.objectives import BellObjective
from annstudio.networks.radial.rbf import Rbf
from annstudio.networks.radial.spread import HALF_HEIGHT
from annstudio.training.arithmetic.descent import SIGN_NOTE, Descent, plain_descent
from annstudio.training.arithmetic.forward import activation, distances, net_input, titled
from annstudio.training.arithmetic.method import WeightTable, unit_names
from annstudio.training.arithmetic.steps import Quantity, Step
from annstudio.training.arithmetic.writing import dot, short, term, times


class RbfMethod(Descent[Rbf]):
    symbols: ClassVar = {"centres": "c", "spreads": "s", "W": "w⁽²⁾", "b": "b⁽²⁾"}

    @classmethod
    def textbook(cls, network: Rbf) -> Rbf:
        design = network.design
        if not isinstance(design, Gradient):
            design = Gradient(units=None if isinstance(design, Exact) else design.units)
        return replace(network, design=replace(design, trainer=plain_descent(design.trainer)))

    @classmethod
    def continuing(cls, network: Rbf, rate: float | None) -> Rbf:
        return network if network.can_continue() else replace(network, design=Gradient(), epochs=None)

    @classmethod
    def starts_designed(cls, network: Rbf) -> bool:
        return not network.can_continue()

    @property
    def trainer(self) -> Option:
        design = self.network.design
        return design.trainer if isinstance(design, Gradient) else design

    @property
    def factor(self) -> float:
        return len(self.t) / 2

    @cached_property
    def measured(self) -> tuple[float, Weights]:
        objective = BellObjective(self.samples, len(self.weights["centres"]))
        error, gradient = objective.error_gradient(objective.packed(self.weights))
        return error, objective.named(gradient)

    def stepper(self) -> Network:
        return replace(self.network, design=Gradient(trainer=self.plain_trainer))

    def tables(self) -> list[WeightTable]:
        headers: list[Text] = [*self.trained.inputs.units, msg("spread")]
        units = unit_names(len(self.weights["centres"]))
        return [
            WeightTable(msg("Centres"), ("centres", "spreads"), headers, units),
            self.sums_table(msg("Output layer"), "W", "b", (), self.trained.targets.units),
        ]

    def accepted(self, arrays: Weights, typed: Weights) -> Weights:
        if not np.all(arrays["spreads"] > 0):
            raise SettingError(msg("A spread must be above zero."))
        return arrays

    def remarks(self) -> list[Message]:
        if isinstance(self.asked.design, Gradient):
            return self.trainer_remarks()
        return [
            msg(
                "This is a step of the gradient-trained design. The design “{design}” places its units and solves for "
                "the output weights, without steps.",
                design=self.asked.design.title,
            )
        ]

    def forwards(self) -> list[Step]:
        if len(self.layers) == 1:
            raise SettingError(msg("This network has no radial units. Lower its error goal, and train it again."))
        hidden, last = self.layers
        d, s = hidden.distances, self.weights["spreads"]
        bells = Step(
            titled(hidden, msg("Activation")),
            ["a⁽¹⁾ᵢ = exp(−ln(2)·(dᵢ / sᵢ)²)"],
            [Quantity("a1", "a⁽¹⁾", hidden.outputs, lambda i: f"exp(−ln(2) × ({short(d[i])} / {short(s[i])})²)")],
            Light(1, values=hidden.outputs),
            [
                msg(
                    "s is the spread, at which a unit gives one half. For exp(−d²) use s = {plain}, and for "
                    "exp(−d² / 2σ²) use s = {gauss} σ.",
                    plain=short(HALF_HEIGHT),
                    gauss=short(HALF_HEIGHT * np.sqrt(2)),
                )
            ],
            "centres",
        )
        near = replace(distances(hidden, "c"), weights="centres")
        return [self.given(), near, bells, replace(net_input(last), weights="W"), activation(last)]

    def backwards(self) -> list[Step]:
        hidden, last = self.layers
        p, a, d, e = self.p, hidden.outputs, hidden.distances, self.errors
        w, c, s = (self.weights[key] for key in ("W", "centres", "spreads"))
        outer = self.factor * self.measured[1]["b"]
        inner = a * (outer @ w)
        spreads = self.slope("spreads", lambda i: f"{times(inner[i], 2)} × ln(2) × ({short(d[i])} / {short(s[i])})²")
        logs = np.log(self.after["spreads"] / s)
        centres = self.slope(
            "centres", lambda i, j: f"{times(inner[i], 2)} × ln(2) × ({short(p[j])} − {term(c[i, j])}) / {short(s[i])}²"
        )
        widened = replace(self.renewed("spreads"), numbers=lambda i: f"{short(s[i])} × exp({short(logs[i])})")
        return [
            self.error(self.half_squares(self.measured[0])),
            Step(
                msg("Deltas"),
                ["δ⁽²⁾ᵢ = −eᵢ", "δ⁽¹⁾ᵢ = a⁽¹⁾ᵢ·Σₘ w⁽²⁾ₘᵢ·δ⁽²⁾ₘ"],
                [
                    Quantity("delta2", "δ⁽²⁾", outer, lambda i: f"−{term(e[i])}", last.names),
                    Quantity("delta1", "δ⁽¹⁾", inner, lambda i: f"{short(a[i])} × ({dot(w[:, i], outer)})"),
                ],
                Light(1, weights="outgoing", values=inner),
                [SIGN_NOTE],
                "W",
            ),
            Step(
                titled(last, msg("Gradients")),
                ["∂E/∂w⁽²⁾ᵢⱼ = δ⁽²⁾ᵢ·a⁽¹⁾ⱼ", "∂E/∂b⁽²⁾ᵢ = δ⁽²⁾ᵢ"],
                [self.slope("W", lambda i, j: times(outer[i], a[j])), self.slope("b", lambda i: "")],
                Light(2, weights="incoming"),
                weights="W",
            ),
            Step(
                titled(hidden, msg("Gradients")),
                ["∂E/∂cᵢⱼ = δ⁽¹⁾ᵢ·2 ln(2)·(pⱼ − cᵢⱼ) / sᵢ²", "∂E/∂ln sᵢ = δ⁽¹⁾ᵢ·2 ln(2)·(dᵢ / sᵢ)²"],
                [centres, replace(spreads, symbol="∂E/∂ln s")],
                Light(1, weights="incoming"),
                [msg("The logarithm of a spread is what is trained, so that the spread stays above zero.")],
                "centres",
            ),
            Step(
                msg("Weight changes"),
                ["Δw = −η·∂E/∂w", "Δb = −η·∂E/∂b", "Δc = −η·∂E/∂c", "Δln s = −η·∂E/∂ln s"],
                [
                    *map(self.downhill, ("W", "b", "centres")),
                    replace(self.downhill("spreads"), key="change ln spreads", symbol="Δln s", values=logs),
                ],
                Light(None, weights="incoming"),
            ),
            Step(
                msg("New weights"),
                ["w ← w + Δw", "b ← b + Δb", "c ← c + Δc", "s ← s·exp(Δln s)"],
                [*map(self.renewed, ("W", "b", "centres")), widened],
                Light(None, weights="incoming"),
            ),
        ]

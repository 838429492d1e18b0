"""A Hopfield network's recall, update by update, and Hebb's rule, written out."""

from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.errors import SettingError
from annstudio.core.figures import Diagram, Light, Units
from annstudio.core.text import Message, msg
from annstudio.networks.base import Network
from annstudio.networks.memory.hopfield import Hopfield, hebb
from annstudio.networks.pictures.responses import response
from annstudio.numerics.stages import Affine
from annstudio.training.arithmetic.forward import scaled
from annstudio.training.arithmetic.method import PROBE, Method, WeightTable
from annstudio.training.arithmetic.steps import Quantity, Step
from annstudio.training.arithmetic.writing import dot, short, term, times

MOST_UPDATES = 60
_NET = "nᵢ = Σⱼ wᵢⱼ·aⱼ + bᵢ"


class HopfieldMethod(Method[Hopfield]):
    has_rate = False

    @classmethod
    def textbook(cls, network: Hopfield) -> Hopfield:
        return replace(network, rule="hebb")

    @classmethod
    def starts_designed(cls, network: Hopfield) -> bool:
        return network.rule != "hebb"

    def stepper(self) -> Network:
        return self.network

    @cached_property
    def after(self) -> Weights:
        if self.starts_designed(self.network):
            return self.weights
        return self.weights | {"W": self.weights["W"] + hebb(self.p[None])["W"]}

    @property
    def _sums(self) -> Affine:
        return Affine(self.weights["W"], self.weights["b"])

    def diagram(self) -> Diagram:
        names = self.trained.inputs.units
        return Diagram(
            [
                Units(msg("neurons"), len(names), names=names),
                Units(msg("updated"), len(names), self.weights["W"], names),
            ],
            response=lambda column, unit: response(self.trained.inputs, [self._sums][:column], unit, names[unit]),
        )

    def tables(self) -> list[WeightTable]:
        names = self.trained.inputs.units
        return [
            self.sums_table(msg("Weights"), "W", "b", names, names),
            WeightTable(msg("Starting state"), (PROBE,), ["p"], names),
        ]

    def accepted(self, arrays: Weights, typed: Weights) -> Weights:
        w = np.where(typed["W"].T & ~typed["W"], arrays["W"].T, arrays["W"])
        if not np.allclose(w, w.T, rtol=0, atol=1e-9):
            raise SettingError(msg("A Hopfield network's weights must be symmetric: wᵢⱼ = wⱼᵢ."))
        if abs(arrays[PROBE]).max() > 1:
            raise SettingError(msg("A state lies between −1 and 1, and 0 means unknown."))
        return arrays | {"W": w}

    def remarks(self) -> list[Message]:
        if self.starts_designed(self.network):
            return [
                msg(
                    "This rule finds all weights at once, so no row changes them. Hebb's rule stores one row at a time."
                )
            ]
        return [msg("Applying the changes adds this row to what is stored.")]

    def forwards(self) -> list[Step]:
        p = self.p
        given = Step(
            msg("Starting state"),
            ["a = p"],
            [scaled("p", self.trained.inputs, p)],
            Light(0, values=p),
            [msg("Off counts as −1 and on as 1. To recall from a damaged pattern, change it under Starting state.")],
            PROBE,
        )
        nets = Step(
            msg("Net input and energy"),
            [_NET, self._energy_formula],
            [self._net("n1", p), self._energy("E", p)],
            Light(1, weights="incoming", values=self._sums(p)),
            weights="W",
        )
        states = list(islice(self.network.settle(self.weights, p, singly=True), MOST_UPDATES + 2))
        updates = [self._update(number, *pair) for number, pair in enumerate(pairwise(states), 1)]
        return [given, nets, *updates[:MOST_UPDATES], self._end(len(updates))]

    def _net(self, key: str, state: Array, unit: int | None = None) -> Quantity:
        w, b = self.weights["W"], self.weights["b"]
        return Quantity(
            key, "n", self._sums(state), lambda i: f"{dot(w[i], state)} + {term(b[i])}", self.trained.inputs.units, unit
        )

    @property
    def _energy_formula(self) -> str:
        return "E = −½ aᵀWa − bᵀa" + " + ½ aᵀa" * self.network.graded

    def _energy(self, key: str, a: Array) -> Quantity:
        w, b, graded = self.weights["W"], self.weights["b"], self.network.graded
        return Quantity(
            key,
            "E",
            np.array(self.network.energy(self.weights, a[None])[0]),
            lambda: f"−{times(0.5, a @ w @ a)} − {term(b @ a)}" + f" + {times(0.5, a @ a)}" * graded,
        )

    def _update(self, number: int, before: Array, state: Array) -> Step:
        network = self.network
        changed = np.flatnonzero(state != before).tolist()
        unit = changed[0] if network.update == "asynchronous" else None
        net, transfer = self._net(f"n update {number}", before, unit), "satlins" if network.graded else "sign"
        a = Quantity(f"a update {number}", "a", state, lambda i: f"{transfer}({short(net.values[i])})", net.names, unit)
        notes = [] if network.graded else [msg("With a net input of 0, a neuron keeps its state.")]
        if unit is not None:
            notes.append(msg("Unknown neurons go first, then those that the others contradict most."))
        return Step(
            msg("Update {n}", n=number),
            [_NET, f"aᵢ = {transfer}(nᵢ)", self._energy_formula],
            [net, a, self._energy(f"E update {number}", state)],
            Light(1, changed, "incoming", state),
            notes,
        )

    def _end(self, updates: int) -> Step:
        states, at_rest = self.network.trace(self.weights, self.p)
        note = msg("No neuron changes any more.") if at_rest else msg("The state does not come to rest.")
        notes = [msg("Only the first {n} updates are shown.", n=MOST_UPDATES)] * (updates > MOST_UPDATES)
        end = Quantity("recalled", "a", states[-1], lambda i: "", self.trained.inputs.units)
        return Step(msg("Recalled state"), [], [end], Light(1, values=states[-1]), [*notes, note])

    def backwards(self) -> list[Step]:
        if self.starts_designed(self.network):
            return []
        p, light = self.p, Light(1, weights="incoming")
        change = self.change("W", lambda i, j: "" if i == j else f"{times(p[i], p[j])} / {len(p)}")
        note = msg("S is the number of neurons. Some books do not divide by it, which changes no sign.")
        return [
            Step(msg("Weight changes"), ["Δwᵢⱼ = pᵢ·pⱼ / S", "Δwᵢᵢ = 0"], [change], light, [note], "W"),
            Step(msg("New weights"), ["w ← w + Δw"], [self.renewed("W")], light, weights="W"),
        ]

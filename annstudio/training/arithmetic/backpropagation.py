"""Backpropagation, written out. On one row, a unit's δ is the engine's gradient for its bias."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.figures import Light
from annstudio.core.settings import Option
from annstudio.core.text import Message, msg
from annstudio.networks.base import Network
from annstudio.networks.multilayer.bp import Bp
from annstudio.networks.multilayer.bp_reduce import AllInputs, Reduction
from annstudio.networks.multilayer.bp_resize import FixedSize
from annstudio.networks.multilayer.bp_weights import hidden_sizes
from annstudio.numerics import losses
from annstudio.numerics.layer_objective import LayerObjective
from annstudio.numerics.objective import flattened
from annstudio.training.arithmetic.descent import SIGN_NOTE, Descent, plain_descent
from annstudio.training.arithmetic.forward import Layer, activation, net_input, titled
from annstudio.training.arithmetic.method import WeightTable
from annstudio.training.arithmetic.steps import Quantity, Step
from annstudio.training.arithmetic.writing import above, dot, short, term, times, total

_SLOPES = {
    "tansig": "(1 − {a}²)",
    "logsig": "{a} × (1 − {a})",
    "poslin": "[{n} > 0]",
    "satlin": "[0 ≤ {n} ≤ 1]",
    "satlins": "[−1 ≤ {n} ≤ 1]",
    "radbas": "(−2) × {n} × {a}",
    "tribas": "(−sign({n})) × [{a} > 0]",
}
"""f′(n), from a unit's net input n and its output a."""


class BpMethod(Descent[Bp]):
    @classmethod
    def textbook(cls, network: Bp) -> Bp:
        return replace(
            network,
            hidden=network.hidden or (2,),
            transfer="logsig",
            output="logsig",
            loss="squared",
            trainer=plain_descent(network.trainer),
            decay=None,
            balance=False,
            reduce=AllInputs(),
            resize=FixedSize(),
        )

    @cached_property
    def _plain(self) -> Bp:
        """Without the remedies, and with the error measure that the real trainer would take."""
        network = self.network
        return replace(
            network,
            hidden=hidden_sizes(self.weights),
            loss=network.loss or ("squared" if network.rule.squares_only else None),
            decay=0.0,
            balance=False,
            reduce=AllInputs(),
            resize=FixedSize(),
        )

    @cached_property
    def _objective(self) -> LayerObjective:
        return self._plain.objective(self.samples, self.trained.targets.heads)

    @cached_property
    def _losses(self) -> list[losses.Loss]:
        """Of each output unit."""
        return self._plain.unit_losses(self.trained.targets.heads)

    @property
    def _squares_only(self) -> bool:
        return set(self._losses) == {losses.squared}

    @property
    def trainer(self) -> Option:
        return self.network.rule

    @cached_property
    def factor(self) -> float:
        return self._objective.terms / (2 if self._squares_only else 1)

    @cached_property
    def measured(self) -> tuple[float, Weights]:
        error, gradient = self._objective.error_gradient(flattened(self.weights))
        arrays = (array for layer in self._objective.layers.views(gradient) for array in layer)
        return error, dict(zip(self.weights, arrays, strict=True))

    def stepper(self) -> Network:
        return replace(self._plain, trainer=self.plain_trainer)

    def symbol(self, key: str) -> str:
        return key[0].lower() + above(int(key[1:]))

    def tables(self) -> list[WeightTable]:
        inputs = self.trained.inputs.units
        return [
            self.sums_table(layer.title, f"W{n}", f"b{n}", inputs if n == 1 else (), layer.names)
            for n, layer in enumerate(self.layers, 1)
        ]

    def remarks(self) -> list[Message]:
        network, remarks = self.network, self.trainer_remarks()
        if network.decay or network.rule.key == "br":
            remarks.append(msg("Weight decay is left out."))
        if network.balance or isinstance(network.reduce, Reduction):
            remarks.append(msg("Training also balances or reduces the inputs, which is left out."))
        return [*remarks, *filter(None, [network.outcome_in_words(self.weights)])]

    def forwards(self) -> list[Step]:
        return [self.given(), *(write(layer) for layer in self.layers for write in (net_input, activation))]

    def backwards(self) -> list[Step]:
        last_first = self.layers[::-1]
        renewed = [self.renewed(key) for key in self.weights]
        return [
            self._error(),
            *(write(layer) for layer in last_first for write in (self._deltas, self._gradients)),
            *map(self._changes, last_first),
            Step(msg("New weights"), ["w ← w + Δw", "b ← b + Δb"], renewed, Light(None, weights="incoming")),
        ]

    def _error(self) -> Step:
        if self._squares_only:
            return self.error(self.half_squares(self.measured[0]))
        last = self.layers[-1]

        def part(unit: int, t: str, a: str, e: str) -> str:
            if (loss := self._losses[unit]) is not losses.cross_entropy:
                return f"{e}²" if loss is losses.squared else f"|{e}|"
            other = f" − (1 − {t}) × ln(1 − {a})" if last.transfers[unit][0] == "logsig" else ""
            return f"(−{t} × ln({a}){other})"

        units, e = range(len(self.t)), self.errors
        kinds = dict.fromkeys(part(unit, "tᵢ", f"a{last.mark}ᵢ", "eᵢ") for unit in units)
        numbers = total(len(units), lambda at: part(at, term(self.t[at]), term(last.outputs[at]), term(e[at])))
        return self.error(
            (
                _symbolic("E = " + " + ".join(f"Σᵢ {kind}" for kind in kinds)),
                Quantity("E", "E", np.array(self.factor * self.measured[0]), lambda: numbers),
            ),
            [msg("For the textbook's E = ½ Σ e², set Error measure to squared error, under Advanced.")],
        )

    def _delta(self, number: int) -> Array:
        return self.factor * self.measured[1][f"b{number}"]

    def _deltas(self, layer: Layer) -> Step:
        deltas, mark, is_last = self._delta(layer.number), layer.mark, layer is self.layers[-1]
        spell = self._output_delta if is_last else self._hidden_delta
        formulas = dict.fromkeys(spell(layer, unit, False) for unit in range(len(deltas) if is_last else 1))
        notes = [SIGN_NOTE] if is_last else []
        if any("[" in formula for formula in formulas):
            notes.append(msg("A condition in square brackets counts as 1 where it holds, and otherwise as 0."))
        return Step(
            titled(layer, msg("Deltas")),
            [_symbolic(f"δ{mark}ᵢ = {formula}") for formula in formulas],
            [Quantity(f"delta{layer.number}", f"δ{mark}", deltas, lambda unit: spell(layer, unit, True), layer.names)],
            Light(layer.number, weights=None if is_last else "outgoing", values=deltas),
            notes,
            f"W{layer.number + (not is_last)}",
        )

    def _output_delta(self, layer: Layer, unit: int, numbers: bool) -> str:
        loss, group, mark = self._losses[unit], layer.transfers[unit][1], layer.mark
        if loss is losses.cross_entropy:
            a, t = (term(layer.outputs[unit]), term(self.t[unit])) if numbers else (f"a{mark}ᵢ", "tᵢ")
            # Numeric targets under a softmax need not add up to 1.
            if layer.transfers[unit][0] == "softmax" and (mass := self.t[group].sum()) != 1:
                a += f" × {term(mass) if numbers else 'Σₖ tₖ'}"
            return f"{a} − {t}"
        pull = "−sign({})" if loss is losses.absolute else "−{}" if self._squares_only else "−2 × {}"

        def pulled(at: int | str) -> str:
            return pull.format(f"e{at}" if isinstance(at, str) else term(self.errors[at]))

        return _through(layer, unit, numbers, pulled)

    def _hidden_delta(self, layer: Layer, unit: int, numbers: bool) -> str:
        following = self.layers[layer.number]
        w, deltas, mark = following.stage.weights, self._delta(following.number), following.mark

        def pulled(at: int | str) -> str:
            return f"(Σₘ w{mark}ₘ{at}·δ{mark}ₘ)" if isinstance(at, str) else f"({dot(w[:, at], deltas)})"

        return _through(layer, unit, numbers, pulled)

    def _gradients(self, layer: Layer) -> Step:
        n, mark, deltas = layer.number, layer.mark, self._delta(layer.number)
        return Step(
            titled(layer, msg("Gradients")),
            [f"∂E/∂w{mark}ᵢⱼ = δ{mark}ᵢ·{layer.source}ⱼ", f"∂E/∂b{mark}ᵢ = δ{mark}ᵢ"],
            [self.slope(f"W{n}", lambda i, j: times(deltas[i], layer.inputs[j])), self.slope(f"b{n}", lambda i: "")],
            Light(n, weights="incoming"),
            weights=f"W{n}",
        )

    def _changes(self, layer: Layer) -> Step:
        n, mark = layer.number, layer.mark
        return Step(
            titled(layer, msg("Weight changes")),
            [f"Δw{mark}ᵢⱼ = −η·∂E/∂w{mark}ᵢⱼ", f"Δb{mark}ᵢ = −η·∂E/∂b{mark}ᵢ"],
            [self.downhill(f"W{n}"), self.downhill(f"b{n}")],
            Light(n, weights="incoming"),
            weights=f"W{n}",
        )


def _through(layer: Layer, unit: int, numbers: bool, pulled: Callable[[int | str], str]) -> str:
    """∂E/∂n from ∂E/∂a, which `pulled` spells for a unit or for an index letter."""
    (key, group), mark = layer.transfers[unit], layer.mark
    n, a = (term(layer.net[unit]), term(layer.outputs[unit])) if numbers else (f"n{mark}ᵢ", f"a{mark}ᵢ")
    own = pulled(unit if numbers else "ᵢ")
    if key != "softmax":
        return own if key == "purelin" else f"{own} × {_SLOPES[key].format(n=n, a=a)}"
    if not numbers:
        return f"{a} × ({own} − Σₖ a{mark}ₖ × ({pulled('ₖ')}))"
    units = range(len(layer.net))[group]
    mean = total(len(units), lambda at: f"{short(layer.outputs[units[at]])} × ({pulled(units[at])})")
    return f"{a} × ({own} − ({mean}))"


def _symbolic(formula: str) -> str:
    return formula.replace(" × ", "·")

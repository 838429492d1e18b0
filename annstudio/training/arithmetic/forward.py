"""The way forwards, read from a network's stages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Light
from annstudio.core.text import Message, Text, msg
from annstudio.data.coding import Coding
from annstudio.numerics.stages import Activate, Affine, Distance, Stage
from annstudio.training.arithmetic.steps import Quantity, Step
from annstudio.training.arithmetic.writing import above, dot, short, term, total

_FORMULAS = {
    "tansig": "tanh({n})",
    "logsig": "1 / (1 + exp(−{n}))",
    "purelin": "{n}",
    "poslin": "max({n}, 0)",
    "satlin": "min(max({n}, 0), 1)",
    "satlins": "min(max({n}, −1), 1)",
    "radbas": "exp(−{n}²)",
    "tribas": "max(1 − |{n}|, 0)",
    "softmax": "exp({n}) / {sum}",
    "hardlim": "hardlim({n})",
    "compet": "compet({n})",
}
_NOTES = {
    "hardlim": msg("hardlim gives 1 where the net input is 0 or more, and otherwise 0."),
    "compet": msg("compet gives 1 to the largest net input, or the first of equal ones, and 0 to the others."),
}


@dataclass(frozen=True, eq=False)
class Layer:
    """One row's signals in one layer."""

    number: int
    stage: Affine | Distance
    inputs: Array
    net: Array
    outputs: Array
    transfers: Sequence[tuple[str, slice]]
    """Each unit's function, and the units that share it with that unit."""
    names: Sequence[Text] = ()
    alone: bool = False

    @property
    def mark(self) -> str:
        return "" if self.alone else above(self.number)

    @property
    def source(self) -> str:
        """The symbol of its inputs."""
        return "p" if self.number == 1 else "a" + above(self.number - 1)

    @property
    def title(self) -> Message:
        return msg("Output layer") if self.names else msg("Hidden layer {n}", n=self.number)

    @property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(key for key, _ in self.transfers))

    @property
    def distances(self) -> Array:
        assert isinstance(self.stage, Distance)
        return np.sqrt(abs(self.net)) / self.stage.sharpness


def layers_of(stages: Sequence[Stage], p: Array, output_names: Sequence[Text]) -> list[Layer]:
    layers: list[Layer] = []
    for stage in stages:
        signal = layers[-1].outputs if layers else p
        result = stage(signal[None])[0]
        if isinstance(stage, Affine | Distance):
            linear = [("purelin", slice(None))] * len(result)
            layers.append(Layer(len(layers) + 1, stage, signal, result, result, linear))
        else:
            assert isinstance(stage, Activate)
            transfers, units = list(layers[-1].transfers), stage.units or slice(None)
            transfers[units] = [(stage.transfer, units)] * len(transfers[units])
            layers[-1] = replace(layers[-1], outputs=result, transfers=transfers)
    return [*layers[:-1], replace(layers[-1], names=output_names, alone=len(layers) == 1)]


def scaled(key: str, coding: Coding, coded: Array) -> Quantity:
    centres, spreads = coding.scaling

    def numbers(at: int) -> str:
        if (centres[at], spreads[at]) == (0, 1) or not spreads[at]:
            return ""
        return f"({short(coded[at] * spreads[at] + centres[at])} − {term(centres[at])}) / {term(spreads[at])}"

    return Quantity(key, key, coded, numbers, coding.units)


def is_scaled(coding: Coding) -> bool:
    centres, spreads = coding.scaling
    return bool(centres.any() or (spreads != 1).any())


def net_input(layer: Layer) -> Step:
    stage, mark = layer.stage, layer.mark
    assert isinstance(stage, Affine)

    def numbers(unit: int) -> str:
        return f"{dot(stage.weights[unit], layer.inputs)} + {term(stage.bias[unit])}"

    return Step(
        titled(layer, msg("Net input")),
        [f"n{mark}ᵢ = Σⱼ w{mark}ᵢⱼ·{layer.source}ⱼ + b{mark}ᵢ"],
        [Quantity(f"n{layer.number}", f"n{mark}", layer.net, numbers, layer.names)],
        Light(layer.number, weights="incoming", values=layer.net),
        weights=f"W{layer.number}",
    )


def activation(layer: Layer) -> Step:
    mark = layer.mark

    def numbers(unit: int) -> str:
        key, group = layer.transfers[unit]
        if key == "purelin":
            return ""
        together, formula = layer.net[group], _FORMULAS[key]
        powers = f"({total(len(together), lambda at: f'exp({short(together[at])})')})" if key == "softmax" else ""
        return formula.format(n=(short if "({n})" in formula else term)(layer.net[unit]), sum=powers)

    return Step(
        titled(layer, msg("Activation")),
        [f"a{mark}ᵢ = " + _FORMULAS[key].format(n=f"n{mark}ᵢ", sum=f"Σₖ exp(n{mark}ₖ)") for key in layer.functions],
        [Quantity(f"a{layer.number}", f"a{mark}", layer.outputs, numbers, layer.names)],
        Light(layer.number, values=layer.outputs),
        [_NOTES[key] for key in layer.functions if key in _NOTES],
    )


def distances(layer: Layer, symbol: str, names: Sequence[Text] = ()) -> Step:
    p, centres = layer.inputs, layer.stage.weights

    def numbers(unit: int) -> str:
        return f"√({total(len(p), lambda at: f'({short(p[at])} − {term(centres[unit, at])})²')})"

    return Step(
        msg("Distances"),
        [f"dᵢ = √(Σⱼ (pⱼ − {symbol}ᵢⱼ)²)"],
        [Quantity("d", "d", layer.distances, numbers, names)],
        Light(1, weights="incoming", values=layer.distances),
    )


def titled(layer: Layer, title: Message) -> Message:
    return title if layer.alone else msg("{layer}: {step}", layer=layer.title, step=title)

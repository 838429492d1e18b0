"""One McCulloch-Pitts neuron, a = f(w₁p₁ + w₂p₂ + b), whose weights are set by sliders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import (
    Axis,
    Button,
    Choice,
    Control,
    Curve,
    Image,
    Labels,
    Options,
    Page,
    Picture,
    Plot,
    Points,
    Sheet,
    Slider,
)
from annstudio.core.text import Message, msg
from annstudio.examples.base import Example
from annstudio.numerics.stages import Activate, Affine, forward
from annstudio.numerics.transfer import TRANSFERS

_NOTCH, _NOTCHES = 0.1, 30
_TRANSFERS = ("hardlim", "hardlims", "logsig", "tansig", "purelin", "poslin", "satlin", "satlins", "radbas", "tribas")
_CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
_GATES = {"AND": (0, 0, 0, 1), "OR": (0, 1, 1, 1), "NOT p₁": (1, 1, 0, 0)}
_OTHER_GATES = {"NOT p₂": (1, 0, 1, 0), "NAND": (1, 1, 1, 0), "NOR": (1, 0, 0, 0), "XOR": (0, 1, 1, 0)}
_SOLUTIONS = {"AND": (10, 10, -15), "OR": (10, 10, -5), "NOT p₁": (-10, 0, 5)}
"""w₁, w₂ and b for a step, in notches."""


@dataclass(frozen=True)
class Neuron:
    w1: float
    w2: float
    bias: float
    transfer: str

    def net(self, p: Array) -> Array:
        return Affine(np.array([[self.w1, self.w2]]), np.array([self.bias]))(p).round(9)[:, 0]

    def output(self, net: Array) -> Array:
        return forward([Activate(self.transfer)], net[:, None])[:, 0]

    @property
    def threshold(self) -> float:
        """An output from here up counts as 1."""
        return 0.0 if TRANSFERS[self.transfer].reach[0] == -1 else 0.5

    @property
    def truth(self) -> Array:
        return (self.output(self.net(_CORNERS)) >= self.threshold).astype(int)

    @property
    def gate(self) -> Message:
        own = tuple(self.truth)
        name = next((name for name, truth in (_GATES | _OTHER_GATES).items() if truth == own), None)
        return msg("It now makes the gate {name}", name=name) if name else msg("It now makes none of these gates")


def pages(options: Options) -> list[Page]:
    names = {"w1": msg("Weight w₁"), "w2": msg("Weight w₂"), "bias": msg("Bias b")}
    sliders = [
        replace(Slider.of(options, name, label, -_NOTCHES, _NOTCHES, first), notch=_NOTCH)
        for (name, label), first in zip(names.items(), _SOLUTIONS["AND"], strict=True)
    ]
    transfer = Choice.of(options, "transfer", msg("Transfer function"), [TRANSFERS[key].title for key in _TRANSFERS])
    w1, w2, bias = (slider.value * _NOTCH for slider in sliders)
    neuron = Neuron(w1, w2, bias, _TRANSFERS[transfer.value])
    solutions = [
        Button(gate, msg("Show {gate}", gate=gate), {**dict(zip(names, notches, strict=True)), "transfer": 0})
        for gate, notches in _SOLUTIONS.items()
    ]
    pictures = [
        Picture(msg("Output against net input"), lambda: _curve(neuron)),
        Picture(msg("Output over the two inputs"), lambda: _plane(neuron)),
        Picture(neuron.gate, lambda: _truth_tables(neuron, solutions), width=4),
    ]
    return [Page(msg("Neuron"), pictures, [*sliders, transfer])]


def _curve(neuron: Neuron) -> Plot:
    corners = neuron.net(_CORNERS)
    reach = max(3.0, abs(corners).max() + 0.5)
    net = np.linspace(-reach, reach, 601)
    dots = _dots(neuron, corners, neuron.output(corners))
    return Plot([Curve(net, neuron.output(net), 0), *dots], Axis("n = w₁p₁ + w₂p₂ + b"), Axis("a = f(n)"))


def _plane(neuron: Neuron) -> Plot:
    low, high = -0.5, 1.5
    side = np.linspace(low, high, 161)
    grid = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    outputs = neuron.output(neuron.net(grid)).reshape(len(side), -1)
    field = Image(outputs, (low, high, low, high), "diverging", (-0.5, 1.5) if neuron.threshold else (-2, 2))
    answers = Labels(_CORNERS[:, 0] + 0.12, _CORNERS[:, 1] + 0.12, [str(truth) for truth in neuron.truth])
    across, up = (Axis(name, limits=(low, high), whole=True) for name in ("p₁", "p₂"))
    return Plot([field, *_dots(neuron, *_CORNERS.T), answers], across, up)


def _dots(neuron: Neuron, x: Array, y: Array) -> list[Points]:
    on = neuron.truth == 1
    return [
        Points(x[on], y[on], "ink", msg("counts as 1"), "dot", 11),
        Points(x[~on], y[~on], "ink", msg("counts as 0"), "ring", 11),
    ]


def _truth_tables(neuron: Neuron, controls: Sequence[Control]) -> Sheet:
    net, wanted = neuron.net(_CORNERS), np.array(list(_GATES.values()))
    agrees = wanted == neuron.truth
    marked = [
        [f"{cell} {'✓' if same else '✗'}" for cell, same in zip(*pair, strict=True)]
        for pair in zip(wanted, agrees, strict=True)
    ]
    return Sheet(
        ["p₁", "p₂", "n", "a", msg("counts as"), *_GATES],
        [*_CORNERS.T, net, neuron.output(net), neuron.truth, *marked],
        shading=np.hstack([np.zeros((len(net), 5)), np.where(agrees, agrees.all(axis=1, keepdims=True), -0.5).T]),
        caption=msg(
            "An output of {threshold} or more counts as 1. A tick marks where the neuron agrees with a gate.",
            threshold=neuron.threshold,
        ),
        controls=controls,
    )


EXAMPLES = [
    Example(
        "neuron",
        msg("One neuron: AND, OR and NOT"),
        msg(
            "The weights turn the neuron's border and the bias shifts it. It starts as AND: raise the bias until it is "
            "OR, then find NOT. No step can make XOR."
        ),
        [],
        pages=pages,
    )
]

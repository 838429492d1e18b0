"""A network's stages as vector arithmetic."""

from collections.abc import Callable, Sequence
from functools import reduce as fold

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.text import Message, counted, msg
from annstudio.files.exports.vectors import Vector, apply, by_rows, choose, constant, join, number, reduce
from annstudio.numerics.stages import ALONE, Activate, Affine, Average, Distance, Logarithm, Product, Stage


def _softmax(n: Vector) -> Vector:
    # Measured against the largest, or far from the data every power would vanish.
    powers = apply("exp", n - reduce("largest", n)).called("powers")
    return powers / reduce("sum", powers).called("total")


def _compet(n: Vector) -> Vector:
    return choose("equal", constant("unit", np.arange(n.size) + 1.0), reduce("winner", n))


TRANSFERS: dict[str, Callable[[Vector], Vector]] = {
    "tansig": lambda n: apply("tanh", n),
    "logsig": lambda n: number(0.5) + number(0.5) * apply("tanh", n / 2),
    "purelin": lambda n: n,
    "poslin": lambda n: apply("maximum", n, 0),
    "satlin": lambda n: apply("minimum", apply("maximum", n, 0), 1),
    "satlins": lambda n: apply("minimum", apply("maximum", n, -1), 1),
    "radbas": lambda n: apply("exp", -(n * n)),
    "tribas": lambda n: apply("maximum", 1 - abs(n), 0),
    "softmax": _softmax,
    "hardlim": lambda n: choose("greater_equal", n, 0),
    "hardlims": lambda n: choose("greater_equal", n, 0, 1, -1),
    "exp": lambda n: apply("exp", n),
    "compet": _compet,
}


class Lowering:
    """Numbers the layers as it goes, so that layer 2 has W2, b2, n2 and a2."""

    def __init__(self, member: int = 0) -> None:
        self._member, self._layer = member, 0

    def through(self, stages: Sequence[Stage], signal: Vector) -> Vector:
        transfers: list[str] = []
        for stage, following in zip(stages, [*stages[1:], None], strict=False):
            signal = self._lowered(stage, signal)
            if isinstance(stage, Activate):
                transfers.append(stage.transfer)
                if not isinstance(following, Activate):
                    signal.called(self._name("a"), self._note(signal, list(dict.fromkeys(transfers))))
                    transfers = []
        return signal

    def _lowered(self, stage: Stage, p: Vector) -> Vector:
        self._layer += isinstance(stage, Affine | Distance)
        match stage:
            case Affine() if not p.size:
                return self._weights("b", stage.bias, msg("biases"))
            case Affine():
                n = by_rows("dot", self._matrix("W", stage.weights, msg("weights, a row for each unit"), p), p)
                n = n + self._weights("b", stage.bias, msg("biases")) if stage.bias.any() else n
                return n.called(self._name("n"), self._note(n, msg("weighted sums")))
            case Distance():
                n = self._nearness(stage, p)
                return n.called(self._name("n"), self._note(n, msg("nearness to each centre")))
            case Product():
                right = join([p, number(1)])[np.where(stage.right == ALONE, p.size, stage.right)]
                return (p[stage.left] * right).called(self._name("terms"), msg("The terms of the next polynomials"))
            case Activate(transfer, None):
                return TRANSFERS[transfer](p)
            case Activate(transfer, slice() as units):
                return join([p[: units.start], TRANSFERS[transfer](p[units]), p[units.stop :]])
            case Logarithm():
                return self._logarithms(stage, p)
            case Average():
                shares = constant("share", stage.shares, msg("Each member's share of the answer"))
                members = [Lowering(at).through(member, p) for at, member in enumerate(stage.members, 1)]
                total = fold(Vector.__add__, (shares[at] * member for at, member in enumerate(members)))
                return total.called("average", msg("The members' weighted average"))
        raise NotImplementedError(stage)

    def _nearness(self, stage: Distance, p: Vector) -> Vector:
        if np.any(stage.stretch != 1):
            p = (p * self._weights("stretch", stage.stretch, msg("the weight of each input"))).called(self._name("p"))
        centres = self._matrix("C", stage.weights * stage.stretch, msg("centres, a row for each unit"), p)
        squares = by_rows("distances", centres, p)
        if np.any(stage.sharpness != 1):
            squares = self._weights("sharp", np.square(stage.sharpness), msg("sharpness")) * squares
        if np.any(stage.lift):
            return self._weights("lift", stage.lift, msg("the logarithm of each unit's count of rows")) - squares
        return -squares

    def _logarithms(self, stage: Logarithm, p: Vector) -> Vector:
        about = msg("the curve that evens out skewed inputs")
        origin, scale, gain = (self._weights(name, getattr(stage, name), about) for name in ("origin", "scale", "gain"))
        bent = origin + gain * apply("arcsinh", (p[stage.columns] - origin) / scale)
        places = np.arange(p.size)
        places[stage.columns] = p.size + np.arange(len(stage.columns))
        both = join([p, bent.called(self._name("bent"), msg("Skewed inputs, evened out by a logarithm"))])
        return both[places].called(self._name("x"))

    def _name(self, letter: str) -> str:
        return (f"m{self._member}_" if self._member else "") + letter + str(self._layer or "")

    def _place(self) -> Message:
        if not self._member:
            return msg("Layer {n}", n=self._layer) if self._layer else msg("Inputs")
        if not self._layer:
            return msg("Member {member}", member=self._member)
        return msg("Member {member}, layer {n}", member=self._member, n=self._layer)

    def _note(self, signal: Vector, what: Message | list[str]) -> Message:
        place = self._place()
        return counted(signal.size, "{place}: {n} unit, {what}", "{place}: {n} units, {what}", place=place, what=what)

    def _weights(self, letter: str, values: Array | float, what: Message) -> Vector:
        if not np.ndim(values):
            return number(float(values))
        note = msg("{place}: {what}", place=self._place(), what=what)
        return constant(self._name(letter), np.asarray(values, float), note)

    def _matrix(self, letter: str, values: Array, what: Message, source: Vector) -> Vector:
        matrix = self._weights(letter, values, what)
        matrix.labels = source.labels
        return matrix

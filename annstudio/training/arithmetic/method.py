"""What a kind needs in order to be worked by hand.

A method only writes the arithmetic down. The changes are those that the kind's own `learn` makes on that one row.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import ClassVar, Generic, TypeVar, cast

import numpy as np

from annstudio.core.arrays import Array, Weights, copied
from annstudio.core.figures import Diagram, Light
from annstudio.core.text import Message, Text, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Network, Trained
from annstudio.networks.pictures.structure import diagram
from annstudio.training.arithmetic.forward import Layer, is_scaled, layers_of, scaled
from annstudio.training.arithmetic.steps import Quantity, Step
from annstudio.training.arithmetic.writing import short, term, total

N = TypeVar("N", bound=Network)

USUAL_RATE = 0.1
PROBE = "p"
"""The name under which a row's own coded values can be typed over, as if they were weights."""


@dataclass(frozen=True)
class WeightTable:
    """Arrays side by side, with a row for each unit."""

    title: Message
    keys: Sequence[str]
    headers: Sequence[Text]
    names: Sequence[Text] = ()


@dataclass(frozen=True, eq=False)
class Method(ABC, Generic[N]):
    trained: Trained
    asked: N
    """The network as the user set it."""
    p: Array
    t: Array
    typed_rate: float | None = None
    has_rate: ClassVar[bool] = True
    symbols: ClassVar[Mapping[str, str]] = {"W": "w", "b": "b"}

    @classmethod
    def continuing(cls, network: N, rate: float | None) -> N:
        """The nearest network to this one that can go on from given weights."""
        return network

    @classmethod
    @abstractmethod
    def textbook(cls, network: N) -> N:
        """The network as exercises set it, at the size that the user gave it."""

    @classmethod
    def starts_designed(cls, network: N) -> bool:
        """Whether there is nothing to work with before the network is complete."""
        return False

    @abstractmethod
    def stepper(self) -> Network:
        """The network whose first epoch on this one row is the step that is written down."""

    @abstractmethod
    def forwards(self) -> list[Step]: ...

    @abstractmethod
    def backwards(self) -> list[Step]:
        """From the error to the changes."""

    @abstractmethod
    def tables(self) -> list[WeightTable]: ...

    def remarks(self) -> list[Message]:
        """How training differs from what is shown."""
        return []

    def own_rate(self) -> float | None:
        return None

    def accepted(self, arrays: Weights, typed: Weights) -> Weights:
        """The arrays as they can be used, or an AnnError. `typed` marks the entries that were just given."""
        return arrays

    def diagram(self) -> Diagram:
        return diagram(self.trained)

    @property
    def network(self) -> N:
        return cast(N, self.trained.network)

    @property
    def weights(self) -> Weights:
        return self.trained.weights

    @property
    def rate(self) -> float:
        return self.typed_rate or self.own_rate() or USUAL_RATE

    @property
    def samples(self) -> Samples:
        return Samples(self.p[None], self.t[None])

    @cached_property
    def layers(self) -> list[Layer]:
        return layers_of(self.trained.stages, self.p, self.trained.targets.units)

    @cached_property
    def after(self) -> Weights:
        weights, problem = copied(self.weights), Problem(self.samples, None, self.trained.targets.heads)
        list(islice(self.stepper().learn(weights, problem, np.random.default_rng(0)), 2))
        return weights

    # Steps that several methods share.

    def given(self) -> Step:
        inputs = self.trained.inputs
        if not is_scaled(inputs):
            return Step(msg("Input"), ["pⱼ = xⱼ"], [scaled("p", inputs, self.p)], Light(0, values=self.p))
        return Step(
            msg("Scaled input"),
            ["pⱼ = (xⱼ − mⱼ) / rⱼ"],
            [scaled("p", inputs, self.p)],
            Light(0, values=self.p),
            [
                msg(
                    "m and r are the centre and the spread of the column's scaling. To work with the numbers as they "
                    "are, set Scaling to none."
                )
            ],
        )

    @property
    def errors(self) -> Array:
        return self.t - self.layers[-1].outputs

    def error(self, measure: tuple[str, Quantity] | None = None, notes: Sequence[Message] = ()) -> Step:
        last, targets = self.layers[-1], self.trained.targets
        misses = Quantity("e", "e", self.errors, lambda at: f"{short(self.t[at])} − {term(last.outputs[at])}")
        formulas, quantities = [f"eᵢ = tᵢ − a{last.mark}ᵢ"], [scaled("t", targets, self.t), misses]
        if measure:
            formulas.append(measure[0])
            quantities.append(measure[1])
        return Step(msg("Error"), formulas, quantities, Light(last.number, values=self.errors), notes)

    def half_squares(self, mean_square: float) -> tuple[str, Quantity]:
        e = self.errors
        numbers = f"0.5 × ({total(len(e), lambda at: term(e[at]) + '²')})"
        return "E = ½ Σᵢ eᵢ²", Quantity("E", "E", np.array(mean_square * len(e) / 2), lambda: numbers)

    def symbol(self, key: str) -> str:
        return self.symbols[key]

    def change(self, key: str, numbers: Callable[..., str], unit: int | None = None) -> Quantity:
        return Quantity(f"change {key}", f"Δ{self.symbol(key)}", self.after[key] - self.weights[key], numbers, (), unit)

    def renewed(self, key: str, unit: int | None = None) -> Quantity:
        old, new = self.weights[key], self.after[key]
        return Quantity(
            f"new {key}", self.symbol(key), new, lambda *at: f"{short(old[at])} + {term(new[at] - old[at])}", (), unit
        )

    def sums_table(self, title: Message, w: str, b: str, inputs: Sequence[Text], own: Sequence[Text]) -> WeightTable:
        sources = inputs or unit_names(self.weights[w].shape[1])
        return WeightTable(title, (w, b), [*sources, msg("bias")], own or unit_names(len(self.weights[w])))


def unit_names(count: int) -> list[Text]:
    return [msg("unit {n}", n=number + 1) for number in range(count)]

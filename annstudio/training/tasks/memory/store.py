"""A trained memory with its patterns' names and grids, and the words for where a recall ended."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.text import Message, Text, counted, msg
from annstudio.data.coding import CategoryCode, Coding
from annstudio.networks.base import Trained
from annstudio.networks.memory.base import Memory, nearest_pattern
from annstudio.networks.memory.grid import Grid


@dataclass(frozen=True)
class Ending:
    nearest: int
    """The stored pattern that the answer is most like."""
    distance: int
    """The cells in which it differs from that pattern."""
    fault: Message | None
    """What the state is, unless it is that pattern."""


@dataclass(frozen=True, eq=False)
class Store:
    memory: Memory
    weights: Weights
    cue: Coding
    answer: Coding
    names: list[Text]

    @classmethod
    def of(cls, trained: Trained) -> "Store":
        assert isinstance(trained.network, Memory)
        codes, positions = trained.targets.codes, trained.weights["names"].astype(int).tolist()
        names: list[Text] = [msg("pattern {n}", n=position + 1) for position in positions]
        if isinstance(label := codes[-1], CategoryCode):
            codes, names = codes[:-1], [label.levels[position] for position in positions]
        return cls(trained.network, trained.weights, trained.inputs, Coding(codes), names)

    @property
    def cues(self) -> Array:
        return self.weights["cues"]

    @property
    def answers(self) -> Array:
        return self.weights["answers"]

    @cached_property
    def cue_grid(self) -> Grid:
        return Grid.of(self.cue.names)

    @cached_property
    def answer_grid(self) -> Grid:
        return Grid.of(self.answer.names)

    def backwards(self) -> "Store | None":
        weights = self.memory.backwards(self.weights)
        if weights is None or self.cue.names == self.answer.names:
            return None
        return Store(self.memory, weights, self.answer, self.cue, self.names)

    def recall(self, probes: Array) -> Array:
        return self.memory.recall(self.weights, probes)

    def ending(self, probe: Array, answer: Array) -> Ending:
        nearest = int(nearest_pattern(self.weights, probe[None], answer[None])[0])
        if not (distance := int(np.sum(answer != self.answers[nearest]))):
            return Ending(nearest, 0, None)
        if (inverted := np.flatnonzero((self.answers == -answer).all(axis=1))).size:
            fault = msg("a spurious state: the negative of “{name}”", name=self.names[inverted[0]])
        elif undecided := int(np.sum(abs(answer) < 1)):
            fault = counted(
                undecided,
                "a spurious state, with {n} cell neither on nor off",
                "a spurious state, with {n} cells neither on nor off",
            )
        else:
            fault = counted(
                distance,
                "a spurious state, {n} cell away from “{name}”",
                "a spurious state, {n} cells away from “{name}”",
                name=self.names[nearest],
            )
        return Ending(nearest, distance, fault)


def flipped(patterns: Array, count: int, rng: np.random.Generator) -> Array:
    """Each pattern with `count` cells flipped. With the same seed, a higher count flips the same cells and more."""
    return np.where(rng.random(patterns.shape).argsort(axis=1).argsort(axis=1) < count, -patterns, patterns)

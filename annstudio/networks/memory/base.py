"""What the memories share. Cells are +1 or −1, and 0 in a probe means unknown.

Beside its connections, a memory keeps its patterns ("cues", "answers" and "names") to say which one was reached.
Recall never looks at them.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.errors import DataError, TooLargeError
from annstudio.core.progress import checkpoint
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Family, Network, Schedule, Task
from annstudio.networks.equal_rows import equal_rows
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.heads import Heads

MOST_PATTERNS = 500
TINY = 1e-9
"""Below this, a net input is a tie and a change is none."""
_MOST_STAGES = 20

Settling = Generator[Array, None, bool]
"""The states of a recall, starting with the probe. It returns whether the last one is at rest."""


class Trace(NamedTuple):
    states: Array
    """Steps x neurons."""
    at_rest: bool


@dataclass(frozen=True, kw_only=True)
class Memory(Network):
    family = Family.MEMORY
    task = Task.MEMORY
    pairs: ClassVar[bool] = False
    """It answers one pattern with another. Its state is then the cue's cells, followed by the answer's."""
    most_cells: ClassVar[int] = 1600

    @abstractmethod
    def connections(self, cells: int, answer_cells: int, rng: np.random.Generator) -> Weights:
        """The weights before anything is stored."""

    @abstractmethod
    def settle(self, weights: Weights, probe: Array) -> Settling:
        """Recall from one probe, the same way on every call. A state is not changed once it has been yielded."""

    @abstractmethod
    def advice(self, weights: Weights) -> Message:
        """What to do when more is stored than can be recalled."""

    def energy(self, weights: Weights, states: Array) -> Array | None:
        """Of each state, for a memory that has one."""
        return None

    def backwards(self, weights: Weights) -> Weights | None:
        """The same memory with cues and answers changing places, if it recalls both ways."""
        return None

    def schedule(self) -> Schedule:
        return Schedule()

    def can_continue(self) -> bool:
        return False

    def error_name(self, problem: Problem) -> Message:
        return msg("Share of cells not held")

    def check(self, problem: Problem) -> list[Message]:
        if (cells := max(problem.inputs, _answer_cells(problem.heads))) > self.most_cells:
            raise TooLargeError(
                msg(
                    "These patterns have {n} cells, and this network takes up to {most}. Use a coarser grid.",
                    n=cells,
                    most=self.most_cells,
                )
            )
        if problem.inputs < 2 and not self.pairs:
            raise DataError(msg("A pattern needs at least two cells. Give the table more columns."))
        if (count := len(_distinct_rows(problem))) > MOST_PATTERNS:
            raise TooLargeError(
                msg(
                    "The table holds {n} different patterns, and a memory takes up to {most}. Leave rows out.",
                    n=count,
                    most=MOST_PATTERNS,
                )
            )
        return []

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        return self.connections(problem.inputs, _answer_cells(problem.heads), rng) | patterns_of(problem)

    def trace(self, weights: Weights, probe: Array) -> Trace:
        states, settling = [], self.settle(weights, probe.clip(-1, 1))
        while True:
            try:
                states.append(next(settling))
            except StopIteration as end:
                return Trace(np.array(states), end.value)

    def last_state(self, weights: Weights, probe: Array) -> Array:
        return last_of(self.settle(weights, probe))

    def answer_in(self, weights: Weights, states: Array) -> Array:
        """The cells of a state, or of several, that are the answer."""
        first = weights["cues"].shape[1] if self.pairs else 0
        return states[..., first : first + weights["answers"].shape[1]].round(6) + 0.0

    def recall(self, weights: Weights, probes: Array) -> Array:
        # One at a time: the rounding of a batched product could tip a probe that lies between two patterns.
        firsts, sets = equal_rows(probes)
        found = np.empty((len(firsts), weights["answers"].shape[1]))
        for at, row in enumerate(firsts.tolist()):
            checkpoint()
            found[at] = self.answer_in(weights, self.last_state(weights, probes[row].clip(-1, 1)))
        answers = np.empty((len(probes), found.shape[1]), order="F")
        for rows in row_blocks(*answers.shape):
            answers[rows] = found[sets[rows]]
        return answers

    def respond(self, weights: Weights, heads: Heads, x: Array) -> Array:
        """The recalled cells, then the name of the nearest pattern where the patterns are named."""
        answers = self.recall(weights, x)
        if not heads[-1].classes:
            return answers
        return np.hstack([answers, heads[-1].code(weights["names"][nearest_pattern(weights, x, answers)])])


def last_of(settling: Settling) -> Array:
    return deque(settling, maxlen=1)[0]


def patterns_of(problem: Problem) -> Weights:
    """Each different row once. A name is a position among the labels, or without labels the pattern's row."""
    rows, last = _distinct_rows(problem), problem.heads[-1]
    t = problem.train.t[rows]
    names = last.winners(t) if last.classes else rows
    return {"cues": problem.train.x[rows], "answers": t[:, : _answer_cells(problem.heads)], "names": names * 1.0}


def nearest_pattern(weights: Weights, probes: Array, answers: Array) -> Indices:
    """The stored pattern that each answer is most like. Among pairs with equal answers, the cue decides."""
    nearest = np.empty(len(probes), np.intp)
    for rows in row_blocks(len(probes), max(weights["cues"].shape)):
        likeness = (answers[rows] @ weights["answers"].T).round(6)
        cue_likeness = (probes[rows].clip(-1, 1) @ weights["cues"].T).round(6)
        nearest[rows] = np.where(likeness == likeness.max(axis=1, keepdims=True), cue_likeness, -np.inf).argmax(axis=1)
    return nearest


def store_in_turn(weights: Weights, design: Callable[[Array, Array], Weights], error: Callable[[], float]) -> Steps:
    """For rules that need no repetition: each epoch adds a pattern, or several where there are many."""
    cues, answers = weights["cues"], weights["answers"]
    checkpoint()
    yield Step(error())
    for count in np.linspace(0, len(cues), min(len(cues), _MOST_STAGES) + 1).round().astype(int)[1:]:
        weights.update(design(cues[:count], answers[:count]))
        checkpoint()
        yield Step(error())
    return Stop("stored", msg("every pattern has been presented"))


def not_held(net: Array, patterns: Array) -> float:
    """The share of cells whose net input does not back their value."""
    return float(np.mean(net * patterns <= TINY))


def threshold(net: Array, state: Array | float) -> Array:
    """The sign of the net input. On a tie a neuron keeps its state."""
    return np.where(abs(net) > TINY, np.sign(net), state)


def iterate(update: Callable[[Array], Array], state: Array, most_steps: int) -> Settling:
    """Update all neurons at once, until nothing changes or the state of two steps ago comes back."""
    yield state
    before = state
    for _ in range(most_steps):
        following = update(state)
        if abs(following - state).max() <= TINY:
            return True
        yield following
        if np.array_equal(following, before):
            break
        before, state = state, following
    return False


def quadratic_energy(w: Array, b: Array | float, states: Array) -> Array:
    """E = −½ aᵀWa − bᵀa"""
    return -np.sum((states @ w / 2 + b) * states, axis=1)


def _answer_cells(heads: Heads) -> int:
    return sum(not head.classes for head in heads)


def _distinct_rows(problem: Problem) -> Indices:
    return equal_rows(problem.train.x, problem.train.t[:, : _answer_cells(problem.heads)])[0]

"""Kosko's bidirectional associative memory: M = Σ x yᵀ. Recall goes to and fro: y = sign(Mᵀx), x = sign(M y)."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.progress import checkpoint
from annstudio.core.steps import Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.memory.base import Memory, Settling, not_held, store_in_turn, threshold


@dataclass(frozen=True, kw_only=True)
class Bam(Memory):
    key = "bam"
    title = msg("Bidirectional memory (BAM)")
    summary = msg("Stores pairs of patterns, and recalls either one from the other.")
    rank = 1
    pairs = True

    def connections(self, cells: int, answer_cells: int, rng: np.random.Generator) -> Weights:
        """W is Mᵀ: a row for each answering neuron, as in the other networks."""
        return {"W": np.zeros((answer_cells, cells))}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        x, y = weights["cues"], weights["answers"]

        def error() -> float:
            back = not_held(y @ weights["W"], x)
            checkpoint()
            return (back * x.size + not_held(x @ weights["W"].T, y) * y.size) / (x.size + y.size)

        return store_in_turn(weights, lambda cues, answers: {"W": answers.T @ cues}, error)

    def settle(self, weights: Weights, probe: Array) -> Settling:
        w = weights["W"]
        x, y = probe, np.zeros(len(w))
        yield np.append(x, y)
        # Every change lowers the energy, so this ends.
        while not np.array_equal(answer := threshold(w @ x, y), y):
            y = answer
            yield np.append(x, y)
            if not np.array_equal(echo := threshold(y @ w, x), x):
                x = echo
                yield np.append(x, y)
        return True

    def energy(self, weights: Weights, states: Array) -> Array:
        """E = −xᵀM y"""
        x, y = np.hsplit(states, [weights["W"].shape[1]])
        return -np.sum(y @ weights["W"] * x, axis=1)

    def backwards(self, weights: Weights) -> Weights:
        return weights | {"W": weights["W"].T, "cues": weights["answers"], "answers": weights["cues"]}

    def advice(self, weights: Weights) -> Message:
        return msg(
            "A BAM holds far fewer pairs than its smaller layer has cells ({n}), and they must be unlike each other. "
            "The associator's pseudo-inverse rule holds more.",
            n=min(weights["W"].shape),
        )

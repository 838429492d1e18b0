"""Anderson's brain-state-in-a-box: a ← clip(γ a + β W a, −1, 1). Feedback drives the state into a corner."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Schedule, epochs_setting
from annstudio.networks.memory.base import Memory, Settling, iterate, patterns_of, quadratic_energy, store_in_turn
from annstudio.numerics.blocks import row_blocks

_MOST_STEPS = 1000


@dataclass(frozen=True, kw_only=True)
class Bsb(Memory):
    key = "bsb"
    title = msg("Brain-state-in-a-box")
    summary = msg("Amplifies whatever in a probe resembles the stored patterns, until every cell is fully on or off.")
    rank = 2
    most_cells = 1024

    rule: str = setting(
        "delta",
        msg("Rule"),
        msg("The delta rule corrects the weights until each pattern reproduces itself. Hebb's rule adds each once."),
        choices={"delta": msg("delta"), "hebb": msg("Hebb")},
    )
    feedback: float = setting(
        0.3, msg("Feedback"), msg("β: how strongly the weights push the state at each step."), low=0.001, high=10
    )
    persistence: float = setting(
        0.9,
        msg("Persistence"),
        msg("γ: how much of the state is kept at each step. Below 1, noise fades; γ + β must reach 1."),
        low=0,
        high=1,
    )
    epochs: int = epochs_setting(200)
    goal: float = setting(
        1e-5, msg("Error goal"), msg("Stop when W t differs from t by this mean squared error."), low=0, matlab="goal"
    )

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal, tolerance=1e-6) if self.rule == "delta" else Schedule()

    def can_continue(self) -> bool:
        return self.rule == "delta"

    def error_name(self, problem: Problem) -> Message:
        return msg("Mean squared error")

    def check(self, problem: Problem) -> list[Message]:
        cautions = super().check(problem)
        if self.persistence + self.feedback < 1:
            cautions.append(msg("Persistence and feedback add up to less than 1, so states may fade away. Raise one."))
        return cautions

    def connections(self, cells: int, answer_cells: int, rng: np.random.Generator) -> Weights:
        return {"W": np.zeros((cells, cells))}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        """Hebb: W = Σ t tᵀ / S. Delta: ΔW = (t − W t) tᵀ / S for each pattern in turn."""
        # Training further may bring other patterns.
        weights.update(patterns_of(problem))
        patterns, cells = weights["cues"], problem.inputs

        def error() -> float:
            return float(np.mean(np.square(patterns - patterns @ weights["W"])))

        if self.rule == "hebb":
            return (yield from store_in_turn(weights, lambda stored, _: {"W": stored.T @ stored / cells}, error))
        while True:
            yield Step(error())
            w = weights["W"].copy()
            for block in row_blocks(*patterns.shape):
                # Each pattern meets the changes that those before it made, which is a triangular system.
                t = patterns[block]
                w += np.linalg.solve(np.tril(t @ t.T, -1) + cells * np.eye(len(t)), t - t @ w.T).T @ t
            # Only symmetric weights have an energy.
            weights["W"] = (w + w.T) / 2

    def settle(self, weights: Weights, probe: Array) -> Settling:
        w = weights["W"]
        return iterate(lambda a: (self.persistence * a + self.feedback * (w @ a)).clip(-1, 1), probe, _MOST_STEPS)

    def energy(self, weights: Weights, states: Array) -> Array:
        """E = −½ β aᵀWa + ½ (1 − γ) aᵀa"""
        leak = (1 - self.persistence) * np.square(states).sum(axis=1) / 2
        return self.feedback * quadratic_energy(weights["W"], 0, states) + leak

    def advice(self, weights: Weights) -> Message:
        if self.rule == "hebb":
            return msg("Hebb's rule needs few and unlike patterns. Try the delta rule.")
        return msg("Store fewer patterns, make them less alike, or use a finer grid.")

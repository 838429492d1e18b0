"""The associator: one layer that answers a cue in one step, a = sign(W p + b), with four ways to set W."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.progress import checkpoint
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Schedule, epochs_setting
from annstudio.networks.memory.base import Memory, Settling, patterns_of, store_in_turn, threshold


def hebb(cues: Array, answers: Array) -> Weights:
    """W = Σ t pᵀ"""
    return {"W": answers.T @ cues}


def pseudoinverse(cues: Array, answers: Array) -> Weights:
    """W = T P⁺"""
    return {"W": answers.T @ np.linalg.pinv(cues.T, rcond=1e-10)}


def instar(w: Array, p: Array, a: Array, rate: float) -> None:
    """Δwᵢⱼ = rate aᵢ (pⱼ − wᵢⱼ), with aᵢ as 0 or 1: a neuron that is on learns to recognise the cue."""
    w[a > 0] += rate * (p - w[a > 0])


def outstar(w: Array, p: Array, a: Array, rate: float) -> None:
    """Δwᵢⱼ = rate pⱼ (aᵢ − wᵢⱼ), with pⱼ as 0 or 1: a cue cell that is on learns to call up the answer."""
    w[:, p > 0] += rate * (a[:, None] - w[:, p > 0])


@dataclass(frozen=True, kw_only=True)
class Associator(Memory):
    key = "associator"
    title = msg("Associator")
    summary = msg("Answers one pattern with another in a single step, by Hebb's rule or one of its relatives.")
    aliases = ("learnh", "learnis", "learnos")
    rank = 3
    pairs = True

    rule: str = setting(
        "pseudoinverse",
        msg("Rule"),
        msg(
            "Hebb needs unlike cues; the pseudo-inverse does not. "
            "Instar suits answers with one cell on, and outstar cues with one cell on."
        ),
        choices={
            "hebb": msg("Hebb"),
            "pseudoinverse": msg("pseudo-inverse"),
            "instar": msg("instar"),
            "outstar": msg("outstar"),
        },
        matlab="learnh, learnis, learnos",
    )
    rate: float = setting(
        0.5,
        msg("Learning rate"),
        msg("For instar and outstar: how far the weights move towards a pattern each time."),
        low=1e-6,
        high=1,
        matlab="lr",
    )
    epochs: int = epochs_setting(20)

    @property
    def repeats(self) -> bool:
        return self.rule in ("instar", "outstar")

    def schedule(self) -> Schedule:
        return Schedule(self.epochs if self.repeats else None)

    def can_continue(self) -> bool:
        return self.repeats

    def error_name(self, problem: Problem) -> Message:
        return msg("Mean squared error")

    def connections(self, cells: int, answer_cells: int, rng: np.random.Generator) -> Weights:
        return {"W": np.zeros((answer_cells, cells)), "b": np.zeros(answer_cells)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        # Training further may bring other patterns.
        weights.update(patterns_of(problem))
        cues, answers = weights["cues"], weights["answers"]

        def error() -> float:
            return float(np.mean(np.square(answers - self._net(weights, cues).clip(-1, 1))).round(12))

        if not self.repeats:
            return (yield from store_in_turn(weights, hebb if self.rule == "hebb" else pseudoinverse, error))
        while True:
            yield Step(error())
            for p, a in zip(cues, answers, strict=True):
                checkpoint()
                (instar if self.rule == "instar" else outstar)(weights["W"], p, a, self.rate)
            if self.rule == "instar":
                weights["b"] = _parting_bias(cues @ weights["W"].T, answers > 0)

    def _net(self, weights: Weights, cues: Array) -> Array:
        # An outstar's cue cell acts only while it is on.
        return (cues.clip(0) if self.rule == "outstar" else cues) @ weights["W"].T + weights["b"]

    def settle(self, weights: Weights, probe: Array) -> Settling:
        yield np.append(probe, np.zeros(len(weights["W"])))
        yield np.append(probe, threshold(self._net(weights, probe), 0))
        return True

    def advice(self, weights: Weights) -> Message:
        if self.rule == "pseudoinverse":
            return msg("It holds as many pairs as the cue has cells at most, and the fewer, the more noise it bears.")
        return msg("This rule mixes up patterns that share cells. Try the pseudo-inverse rule.")


def _parting_bias(net: Array, on: Array) -> Array:
    """Midway between each neuron's weakest response where it should be on and its strongest where it should be off."""
    reach = abs(net).max(axis=0) + 1
    return -(np.where(on, net, reach).min(axis=0) + np.where(on, -reach, net).max(axis=0)) / 2

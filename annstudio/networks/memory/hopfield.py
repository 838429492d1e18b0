"""The Hopfield network: every neuron feeds every other, and the stored patterns are valleys of an energy."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.settings import setting
from annstudio.core.steps import Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Planning
from annstudio.networks.memory.base import (
    TINY,
    Memory,
    Settling,
    iterate,
    last_of,
    not_held,
    quadratic_energy,
    store_in_turn,
    threshold,
)
from annstudio.numerics.compiled import compiled

_MOST_SWEEPS = 500
_STEPS_PER_SWEEP = 128
_FEW_NEURONS = 3
_HEBB_CAPACITY = 0.138
_TAU, _H = 10, 0.15


def hebb(patterns: Array) -> Weights:
    """W = Σ t tᵀ / S, with a zero diagonal."""
    return _without_self_feedback(patterns.T @ patterns / patterns.shape[1])


def projection(patterns: Array) -> Weights:
    """W = T T⁺. Zeroing the diagonal keeps every pattern stable, and widens its valley."""
    return _without_self_feedback(_projector(patterns))


def newhop(patterns: Array) -> Weights:
    """Li, Michel and Porod. Π projects onto the differences from the last pattern t, and N = I − Π:

    W = exp(h) Π + exp(−τh) N,  b = (1 + τ)(1 − exp(−τh)) / τ · N t
    """
    along = _projector(patterns - patterns[-1])
    across = np.eye(len(along)) - along
    fading = np.exp(-_TAU * _H)
    return {"W": np.exp(_H) * along + fading * across, "b": (1 + _TAU) * (1 - fading) / _TAU * across @ patterns[-1]}


@compiled
def update_in_turn(w: Array, net: Array, state: Array, order: Indices, graded: bool) -> bool:
    """aᵢ ← sign(netᵢ), or satlins(netᵢ), one neuron after another. Says whether any changed."""
    changed = False
    for i in order:
        wanted = min(max(net[i], -1.0), 1.0) if graded else np.sign(net[i]) if abs(net[i]) > TINY else state[i]
        change = wanted - state[i]
        if abs(change) > TINY:
            state[i], changed = wanted, True
            for j in range(len(net)):
                net[j] += change * w[i, j]
    return changed


@dataclass(frozen=True, kw_only=True)
class Hopfield(Memory):
    key = "hopfield"
    title = msg("Hopfield")
    summary = msg("Stores patterns as valleys of an energy, and rolls a damaged pattern back into its valley.")
    aliases = ("newhop",)

    rule: str = setting(
        "projection",
        msg("Rule"),
        msg("Hebb's rule needs few and unlike patterns. Projection holds alike ones too. newhop has graded neurons."),
        choices={"hebb": msg("Hebb"), "projection": msg("projection"), "newhop": "newhop"},
    )
    update: str | None = setting(
        None,
        msg("Update"),
        msg("One neuron at a time never raises the energy. Automatic: all at once for newhop, else one at a time."),
        choices={"asynchronous": msg("one at a time"), "synchronous": msg("all at once")},
    )

    @property
    def graded(self) -> bool:
        return self.rule == "newhop"

    def plan(self, problem: Problem, planning: Planning) -> Self:
        return replace(self, update=self.update or ("synchronous" if self.graded else "asynchronous"))

    def connections(self, cells: int, answer_cells: int, rng: np.random.Generator) -> Weights:
        return {"W": np.zeros((cells, cells)), "b": np.zeros(cells)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        design, patterns = {"hebb": hebb, "projection": projection, "newhop": newhop}[self.rule], weights["cues"]
        # A graded neuron stays at ±1 only if its net input reaches that far.
        needed = (1 - 1e-6) * patterns if self.graded else 0
        return store_in_turn(
            weights,
            lambda stored, _: design(stored),
            lambda: not_held(patterns @ weights["W"] + weights["b"] - needed, patterns),
        )

    def settle(self, weights: Weights, probe: Array, singly: bool = False) -> Settling:
        """`singly` gives every neuron's update its own state, however many that makes."""
        w, b = weights["W"], weights["b"]
        if self.update == "asynchronous":
            # Graded neurons creep for many sweeps, so only whole sweeps of theirs are shown.
            stride = len(w) if self.graded and len(w) > _FEW_NEURONS else 1 + len(w) // _STEPS_PER_SWEEP
            return self._settle_in_turn(w, b, probe, 1 if singly else stride)
        if self.graded:
            return iterate(lambda a: (w @ a + b).clip(-1, 1), probe, _MOST_SWEEPS)
        return iterate(lambda a: threshold(w @ a + b, a), probe, _MOST_SWEEPS)

    def last_state(self, weights: Weights, probe: Array) -> Array:
        if self.update != "asynchronous":
            return super().last_state(weights, probe)
        return last_of(self._settle_in_turn(weights["W"], weights["b"], probe, len(probe)))

    def _settle_in_turn(self, w: Array, b: Array, probe: Array, stride: int) -> Settling:
        yield probe
        state, net = probe.copy(), w @ probe + b
        for _ in range(_MOST_SWEEPS):
            # Unknown cells go first, then those that the others contradict most. No dice, so no two calls differ.
            order = np.lexsort(((net * state).round(9), state != 0))
            at_rest = True
            for first in range(0, len(order), stride):
                if update_in_turn(w, net, state, order[first : first + stride], self.graded):
                    at_rest = False
                    yield state.copy()
            if at_rest:
                return True
        return False

    def energy(self, weights: Weights, states: Array) -> Array:
        """E = −½ aᵀWa − bᵀa. Graded neurons add ½ aᵀa, the integral of their transfer function's inverse."""
        return quadratic_energy(weights["W"], weights["b"], states) + self.graded * np.square(states).sum(axis=1) / 2

    def advice(self, weights: Weights) -> Message:
        cells = len(weights["W"])
        if self.rule == "hebb":
            return msg(
                "With {cells} neurons Hebb's rule holds about {n} random patterns, and fewer that look alike. "
                "Try the projection rule.",
                cells=cells,
                n=max(1, round(_HEBB_CAPACITY * cells)),
            )
        return msg("Store fewer patterns, make them less alike, or use a finer grid.")


def _projector(rows: Array) -> Array:
    _, lengths, directions = np.linalg.svd(rows, full_matrices=False)
    basis = directions[lengths > 1e-8]
    return basis.T @ basis


def _without_self_feedback(w: Array) -> Weights:
    np.fill_diagonal(w, 0)
    return {"W": w, "b": np.zeros(len(w))}

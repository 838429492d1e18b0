"""The Boltzmann machine: visible and hidden ±1 units, all joined to each other, that turn on by chance.

E = −½ sᵀW s − bᵀs.  A unit turns on with probability logsig(2 net / T).  Δwᵢⱼ = rate (⟨sᵢsⱼ⟩ clamped − ⟨sᵢsⱼ⟩ free)
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.progress import checkpoint
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Family, Planning, Schedule, epochs_setting
from annstudio.networks.memory.base import TINY, Memory, Settling, patterns_of, quadratic_energy
from annstudio.numerics.compiled import compiled

_CHAINS = 24
_LEARNING_HEAT = np.array([4, 2.8, 2, 1.4, 1, 1, 1, 1])
_RECALL_SWEEPS = 40
_FIRST_HEAT, _LAST_HEAT = 3.0, 0.2


@compiled
def sweep(w: Array, b: Array, states: Array, free: Indices, jolts: Array) -> None:
    """For each chain and sweep, each free unit in turn: s = sign(net + jolt), which is how it turns on by chance."""
    for chain in range(len(states)):
        s = states[chain]
        net = w @ s + b
        for jolt in jolts[chain]:
            for at, unit in enumerate(free):
                push = net[unit] + jolt[at]
                change = np.sign(push) - s[unit]
                if abs(push) > TINY and change != 0:
                    s[unit] += change
                    for other in range(len(s)):
                        net[other] += change * w[unit, other]


def jolts(cauchy: bool, heat: Array, chains: int, units: int, rng: np.random.Generator) -> Array:
    """Noise that gives P(on) = logsig(2 net / T), or for the Cauchy machine ½ + arctan(net / T) / π."""
    shape = (chains, len(heat), units)
    return heat[:, None] * (rng.standard_cauchy(shape) if cauchy else rng.logistic(0, 0.5, shape))


@dataclass(frozen=True, kw_only=True)
class Boltzmann(Memory):
    key = "boltzmann"
    title = msg("Boltzmann machine")
    summary = msg("Learns patterns with the help of hidden units, and completes them by annealing.")
    family = Family.STOCHASTIC
    rank = 1
    most_cells = 400

    hidden: int | None = setting(
        None,
        msg("Hidden units"),
        msg("They hold what pairs of cells cannot, such as parity. Automatic: one per pattern, from 4 to 24."),
        low=0,
        high=200,
    )
    cooling: str = setting(
        "boltzmann",
        msg("Annealing"),
        msg("For recall. Boltzmann cools by a fixed factor. Cauchy cools as T₀ / (1 + k), and makes rare long jumps."),
        choices={"boltzmann": msg("Boltzmann"), "cauchy": msg("Cauchy")},
    )
    epochs: int = epochs_setting(400)
    rate: float | None = setting(
        None,
        msg("Learning rate"),
        msg("The size of each change of weights. Automatic: smaller as the units grow many."),
        low=1e-6,
        high=10,
    )

    def plan(self, problem: Problem, planning: Planning) -> Self:
        patterns = len(patterns_of(problem)["cues"])
        hidden = min(max(patterns, 4), 24) if self.hidden is None else self.hidden
        return replace(self, hidden=hidden, rate=self.rate or float(f"{1 / (problem.inputs + hidden):.2g}"))

    def schedule(self) -> Schedule:
        return Schedule(self.epochs)

    def can_continue(self) -> bool:
        return True

    def error_name(self, problem: Problem) -> Message:
        return msg("Chance that a cell flips")

    def connections(self, cells: int, answer_cells: int, rng: np.random.Generator) -> Weights:
        units = cells + (self.hidden or 0)
        # Hidden units that started alike would stay alike.
        w = np.triu(rng.normal(0, 1 / np.sqrt(units), (units, units)), 1)
        w[:cells, :cells] = 0
        return {"W": w + w.T, "b": np.zeros(units)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        # Training further may bring other patterns.
        weights.update(patterns_of(problem))
        w, b, cells = weights["W"], weights["b"], problem.inputs
        units, rate = np.arange(len(w)), self.rate or 0.0

        def annealed(states: Array, free: Indices, heat: Array = _LEARNING_HEAT) -> Array:
            checkpoint()
            sweep(w, b, states, free, jolts(False, heat, len(states), len(free), rng))
            return states

        while True:
            # Whole rounds of a small table, so that no pattern is favoured by luck. Repeated rows count each time.
            rounds = max(1, round(_CHAINS / problem.rows))
            rows = np.tile(rng.permutation(problem.rows)[: 2 * _CHAINS], rounds)
            clamped = np.hstack([problem.train.x[rows], np.zeros((len(rows), len(w) - cells))])
            clamped = annealed(np.ascontiguousarray(clamped), units[cells:])
            support = (clamped @ w + b)[:, :cells] * clamped[:, :cells]
            yield Step(float(np.mean(np.exp(-np.logaddexp(0, 2 * support)))))
            # Half of the free chains start hot, to find false valleys; half start at the patterns, to test their own.
            far = annealed(rng.choice([-1.0, 1.0], clamped.shape), units)
            near = annealed(clamped.copy(), units)
            free = np.vstack([far, near])
            w += rate * (clamped.T @ clamped / len(clamped) - free.T @ free / len(free))
            b += rate * (clamped.mean(axis=0) - free.mean(axis=0))
            np.fill_diagonal(w, 0)

    def settle(self, weights: Weights, probe: Array) -> Settling:
        """Anneal with the known cells held. Then go back to the best state, and let all go at zero temperature."""
        w, b = weights["W"], weights["b"]
        state = np.append(probe, np.zeros(len(w) - len(probe)))
        yield state.copy()
        free, cauchy = np.flatnonzero(state == 0), self.cooling == "cauchy"
        heat = (
            _FIRST_HEAT / (1 + np.arange(_RECALL_SWEEPS))
            if cauchy
            else np.geomspace(_FIRST_HEAT, _LAST_HEAT, _RECALL_SWEEPS)
        )
        # The same dice for every probe, so that an answer does not depend on the call or on other rows.
        noise = jolts(cauchy, heat, 1, len(free), np.random.default_rng(0))
        visited: list[Array] = []
        for level in range(_RECALL_SWEEPS if free.size else 0):
            sweep(w, b, state[None], free, noise[:, level : level + 1])
            if not (visited and np.array_equal(state, visited[-1])):
                visited.append(state.copy())
                yield visited[-1]
        if visited:
            state = visited[self.energy(weights, np.array(visited)).round(9).argmin()].copy()
            yield state.copy()
        for released in (free, np.arange(len(w))):
            while True:
                before = state.copy()
                sweep(w, b, state[None], released, np.zeros((1, 1, len(released))))
                if np.array_equal(state, before):
                    break
                yield state.copy()
        return True

    def energy(self, weights: Weights, states: Array) -> Array:
        return quadratic_energy(weights["W"], weights["b"], states)

    def advice(self, weights: Weights) -> Message:
        return msg("Give it more epochs or more hidden units, or store fewer patterns.")

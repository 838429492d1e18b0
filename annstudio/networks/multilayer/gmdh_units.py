"""GMDH's quadratic units: fitting one to every pair of signals, and laying the survivors out as layers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.numerics.blocks import row_blocks

POWERS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2))
"""Of u and v in a + b·u + c·v + d·uv + e·u² + f·v²."""
PASSING = np.array([0.0, 1, 0, 0, 0, 0])

_RIDGE = 1e-11


@dataclass(frozen=True, eq=False)
class Unit:
    u: "Signal"
    v: "Signal"
    terms: Array
    depth: int


Signal = Unit | int
"""A unit's output, or the position of an input."""


def quadratic(terms: Array, u: Array, v: Array) -> Array:
    a, b, c, d, e, f = terms
    return a + u * (b + d * v + e * u) + v * (c + f * v)


def unscaled(terms: Array, centres: Array, spreads: Array) -> Array:
    """The same quadratic in U and V, where u = (U − centre) / spread and likewise v. A spread of 0 makes u 0."""
    a, b, c, d, e, f = terms
    p, q = 1 / np.where(spreads, spreads, np.inf)
    u, v = -centres[0] * p, -centres[1] * q
    constant = a + b * u + c * v + d * u * v + e * u * u + f * v * v
    return np.array(
        [constant, p * (b + d * v + 2 * e * u), q * (c + d * u + 2 * f * v), d * p * q, e * p * p, f * q * q]
    )


class _Sums:
    """Σ uⁱvʲ and Σ uⁱvʲt for all pairs of signals at once, from which each pair's normal equations are read."""

    def __init__(self, signals: Array, t: Array) -> None:
        count = signals.shape[1]
        self._plain = {(i, j): np.zeros((count, count)) for i in range(5) for j in range(5 - i)}
        self._with_t = {powers: np.zeros((count, count)) for powers in POWERS}
        self.squares, self.rows = float(t @ t), len(t)
        for rows in row_blocks(len(t), count):
            z = signals[rows]
            raised = [np.ones_like(z), z, z * z, z * z * z, np.square(z * z)]
            for (i, j), total in self._plain.items():
                total += raised[i].T @ raised[j]
            for (i, j), total in self._with_t.items():
                total += raised[i].T @ (raised[j] * t[rows, None])

    def normal_equations(self, u: Indices, v: Indices) -> tuple[Array, Array]:
        gram = np.array([[self._plain[i + k, j + m][u, v] for k, m in POWERS] for i, j in POWERS])
        return gram.transpose(2, 0, 1), np.array([self._with_t[powers][u, v] for powers in POWERS]).T


def best_pairs(signals: Array, t: Array, fitting: int, fresh: int, keep: int) -> list[tuple[int, int, Array]]:
    """Fit each pair on the first `fitting` rows, and give the `keep` with the least error on the rest, best first.

    One of each pair is among the first `fresh` signals. With no other rows, the fitting rows judge.
    """
    centres, spreads = signals[:fitting].mean(axis=0), signals[:fitting].std(axis=0)
    spreads[spreads <= 1e-12 * abs(centres)] = 0
    z, level = (signals - centres) / np.where(spreads, spreads, np.inf), t[:fitting].mean()
    fitted = _Sums(z[:fitting], t[:fitting] - level)
    held = _Sums(z[fitting:], t[fitting:] - level) if fitting < len(t) else fitted
    # A lone signal pairs with itself.
    u, v = np.triu_indices(fresh, int(signals.shape[1] > 1), signals.shape[1])
    terms, errors = np.empty((len(u), 6)), np.empty(len(u))
    for pairs in row_blocks(len(u), 8):
        gram, reach = fitted.normal_equations(u[pairs], v[pairs])
        gram += _RIDGE * fitting * np.eye(6)
        terms[pairs] = own = np.linalg.solve(gram, reach[:, :, None])[:, :, 0]
        gram, reach = held.normal_equations(u[pairs], v[pairs])
        errors[pairs] = np.einsum("pi,pij,pj->p", own, gram, own) - 2 * np.einsum("pi,pi->p", own, reach)
    terms[:, 0] += level
    return [
        (int(u[at]), int(v[at]), unscaled(terms[at], centres[[u[at], v[at]]], spreads[[u[at], v[at]]]))
        for at in np.argsort(errors, kind="stable")[:keep]
    ]


def laid_out(outputs: Sequence[Unit]) -> Weights:
    """These units and their ancestors, layer by layer. A signal that skips a layer gets a unit that passes it on."""
    weights: Weights = {}
    wanted: list[Signal] = list(outputs)
    for depth in range(max(unit.depth for unit in outputs), 0, -1):
        layer = [
            one if isinstance(one, Unit) and one.depth == depth else Unit(one, one, PASSING, depth) for one in wanted
        ]
        sources = [source for unit in layer for source in (unit.u, unit.v)]
        wanted = list(dict.fromkeys(sources))
        places = [wanted.index(source) for source in sources] if depth > 1 else sources
        weights[f"pairs{depth}"] = np.array(places, float).reshape(-1, 2)
        weights[f"terms{depth}"] = np.array([unit.terms for unit in layer])
    return weights


def layers_of(weights: Weights) -> list[tuple[Indices, Array]]:
    """For each layer: which two signals of the layer before each unit takes, and its six coefficients."""
    depths = range(1, len(weights) // 2 + 1)
    return [(weights[f"pairs{depth}"].astype(np.intp), weights[f"terms{depth}"]) for depth in depths]

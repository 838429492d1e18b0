"""A few scores in place of many columns: principal components, and factor analysis by maximum likelihood."""

from typing import Self

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint

_NO_VARIANCE = 1e-12
_LEAST_UNIQUENESS = 0.005
"""As a share of a column's variance. Without it, a column that others determine would be trusted without limit."""
_MOST_PASSES = 1000
_SETTLED = 1e-6


def singular_axes(centred: Array) -> tuple[Array, Array]:
    """The singular values, largest first, and their directions as rows."""
    _, lengths, directions = np.linalg.svd(centred, full_matrices=False)
    # The sign of a direction is arbitrary, and differs between machines unless it is fixed.
    return lengths, directions * np.sign(directions[np.arange(len(directions)), abs(directions).argmax(axis=1)])[
        :, None
    ]


class Components:
    """The directions in which rows vary (as rows, largest first), and the variance along each."""

    def __init__(self, directions: Array, variances: Array) -> None:
        self.directions, self.variances = directions, variances

    @classmethod
    def of(cls, x: Array) -> Self:
        """Directions without variance are left out."""
        lengths, directions = singular_axes(x - x.mean(axis=0))
        variances = lengths**2 / len(x)
        real = variances > _NO_VARIANCE * max(variances[0], 1)
        return cls(directions[real], variances[real])

    def holding(self, share: float) -> int:
        """The fewest components that hold this share of the variance."""
        return 1 + int(np.sum(np.cumsum(self.variances) < share * self.variances.sum()))

    def factors(self, count: int) -> tuple[Array, Array]:
        """Loadings L (factors x columns) and uniquenesses ψ, for which LᵀL + diag ψ is the likeliest covariance.

        By expectation-maximisation from the first components. Each pass costs the same however many rows there were.
        """
        root = self.directions * np.sqrt(self.variances)[:, None]
        variances = np.square(root).sum(axis=0)
        least = np.maximum(_LEAST_UNIQUENESS * variances, _NO_VARIANCE)
        loadings, unique = root[:count], np.maximum(variances / 2, least)
        previous = np.inf
        for _ in range(_MOST_PASSES):
            checkpoint()
            scoring, doubt = factor_scoring(loadings, unique)
            scores = root @ scoring.T
            shared = scores.T @ root
            explained = np.sum(loadings * shared, axis=0)
            misfit = np.sum(np.log(unique) + (variances - explained) / unique) - np.linalg.slogdet(doubt)[1]
            if previous - misfit < _SETTLED * len(unique):
                break
            previous = misfit
            # Rescaling the factors to unit covariance in each pass (parameter expansion) saves most of the passes.
            loadings = np.linalg.solve(np.linalg.cholesky(doubt + scores.T @ scores), shared)
            unique = np.maximum(variances - np.square(loadings).sum(axis=0), least)
        # Any rotation fits equally well. This one makes the scores uncorrelated, with the best determined first.
        turn = np.linalg.eigh((loadings / unique) @ loadings.T)[1]
        return turn.T[::-1] @ loadings, unique


def factor_scoring(loadings: Array, unique: Array) -> tuple[Array, Array]:
    """The matrix that gives a centred row's expected factors, (I + Lψ⁻¹Lᵀ)⁻¹Lψ⁻¹, and their covariance about that."""
    trusted = loadings / unique
    doubt = np.linalg.inv(np.eye(len(loadings)) + trusted @ loadings.T)
    return doubt @ trusted, doubt

"""Training on a few scores in place of the inputs. They are linear in the inputs, so the first layer absorbs them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.settings import Option, setting
from annstudio.core.text import msg
from annstudio.networks.multilayer.bp_inputs import DEVIATIONS, ROWS_LOOKED_AT, InputView
from annstudio.numerics.factors import Components, factor_scoring

_VARIANCE_KEPT = 0.95
_NEGLIGIBLE = 1e-6
_NUMBERS_LOOKED_AT = 2**20


@dataclass(frozen=True, eq=False)
class Scores(InputView):
    """scores = (x − centre) Pᵀ"""

    centre: Array
    projection: Array

    def rows(self, x: Array) -> Array:
        return x @ self.projection.T - self.projection @ self.centre

    def span(self, x: Array) -> tuple[Array, Array]:
        return -np.ones(len(self.projection)), np.ones(len(self.projection))

    def inner(self, weights: Weights) -> Weights:
        first = weights["W1"]
        return {**weights, "W1": first @ np.linalg.pinv(self.projection), "b1": weights["b1"] + first @ self.centre}

    def outer(self, inner: Weights) -> Weights:
        first = inner["W1"] @ self.projection
        return {**inner, "W1": first, "b1": inner["b1"] - first @ self.centre}


@dataclass(frozen=True, kw_only=True)
class AllInputs(Option):
    key = "no"
    title = msg("no")
    summary = msg("The network learns from the inputs themselves.")


@dataclass(frozen=True, kw_only=True)
class Reduction(Option, ABC):
    components: int | None = setting(
        None,
        msg("Components"),
        msg("How many scores replace the inputs. Automatic: 95% of the variance for PCA, Kaiser's rule for factors."),
        low=1,
        high=100_000,
        advanced=True,
        telling=True,
    )

    @abstractmethod
    def usual_count(self, found: Components) -> int: ...

    @abstractmethod
    def scoring(self, found: Components, count: int) -> Array:
        """The matrix that turns standardised inputs into scores."""

    def scores(self, x: Array) -> Scores:
        """Fitted to the correlations of these rows, with equal spread. Scores that the rows lack are always 0."""
        rows = x[thinned(len(x), min(ROWS_LOOKED_AT, max(500, _NUMBERS_LOOKED_AT // x.shape[1])))]
        centre, spread = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), np.inf)
        standard = (rows - centre) / spread
        found = Components.of(standard)
        count = self.components or self.usual_count(found)
        projection = np.zeros((count, x.shape[1]))
        if found.variances.size:
            scoring = self.scoring(found, count)
            sizes = (standard @ scoring.T).std(axis=0)
            sizes[sizes < _NEGLIGIBLE] = np.inf
            projection[: len(scoring)] = scoring / (DEVIATIONS * sizes[:, None] * spread)
        return Scores(centre, projection)


@dataclass(frozen=True, kw_only=True)
class Pca(Reduction):
    key = "pca"
    title = msg("principal components")
    summary = msg("The network learns from the directions in which the standardised inputs vary most.")
    aliases = ("processpca",)

    def usual_count(self, found: Components) -> int:
        return found.holding(_VARIANCE_KEPT)

    def scoring(self, found: Components, count: int) -> Array:
        return found.directions[:count]


@dataclass(frozen=True, kw_only=True)
class Factors(Reduction):
    key = "factors"
    title = msg("factor analysis")
    summary = msg("The network learns from what the inputs have in common, without each one's own noise.")
    aliases = ("factoran",)

    def usual_count(self, found: Components) -> int:
        return max(1, int(np.sum(found.variances > 1)))

    def scoring(self, found: Components, count: int) -> Array:
        return factor_scoring(*found.factors(count))[0]

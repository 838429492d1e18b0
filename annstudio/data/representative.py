"""Clusters of rows with like inputs, so that a split can draw the same share from each."""

from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Indices, thinned
from annstudio.core.table import Table, blanks, is_text
from annstudio.data.coding import CategoryCode, Coding, NumberCode
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.distances import k_means, nearest
from annstudio.numerics.factors import Components

_ROWS_LOOKED_AT = 4000
_NUMBERS_LOOKED_AT = 2**19
_ROWS_PER_CLUSTER = 20
_MOST_CLUSTERS = 64
_VARIANCE_KEPT = 0.9
_FARTHEST = 1e6


def input_clusters(table: Table, inputs: Sequence[str], rows: Indices, seed: int) -> Indices:
    """The cluster of each of `rows`, by k-means on the principal components of a sample's inputs."""
    sample = rows[thinned(len(rows), _ROWS_LOOKED_AT)]
    coding = Coding(tuple(_code(table, name, sample) for name in inputs if not blanks(table[name][sample]).all()))
    clusters = np.zeros(len(rows), np.intp)
    if not coding.codes:
        return clusters
    values, width = coding.read(table), len(coding.units)
    x = coding.code(values, sample[thinned(len(sample), max(500, _NUMBERS_LOOKED_AT // width))])
    components = Components.of(x)
    if not components.variances.size:
        return clusters
    axes = components.directions[: components.holding(_VARIANCE_KEPT)].T
    count = min(max(2, len(rows) // _ROWS_PER_CLUSTER), _MOST_CLUSTERS)
    centres = k_means(x @ axes, count, np.random.default_rng([seed, 1]), passes=20)
    for block in row_blocks(len(rows), width, _NUMBERS_LOOKED_AT):
        # A wild value that the sample missed must not overflow.
        scores = coding.code(values, rows[block]).clip(-_FARTHEST, _FARTHEST) @ axes
        clusters[block] = nearest(scores, centres)[0]
    return clusters


def _code(table: Table, name: str, rows: Indices) -> NumberCode | CategoryCode:
    if is_text(table[name]):
        return CategoryCode.fit(table, name, rows)
    return NumberCode.fit(name, table[name][rows], "standard", "median", (-1, 1))

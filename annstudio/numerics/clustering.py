"""Finding and judging clusters: how many there are, how tight, how far apart, and how like a given label."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.progress import checkpoint
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.distances import Centres, k_means, nearest, sums_by
from annstudio.numerics.factors import singular_axes

_MOST_TRIED = 10
_TREE_ROWS = 300
_JUDGED_ROWS = 1500
_CHANCE_TABLES = 8


def principal_axes(x: Array) -> tuple[Array, Array, Array]:
    """The mean, the directions of most variance (as rows, largest first), and the deviation along each."""
    x = x[thinned(len(x), 1000)]
    mean = x.mean(axis=0)
    lengths, directions = singular_axes(x - mean)
    return mean, directions, lengths / np.sqrt(len(x))


def _squares(x: Array) -> Array:
    return Centres(x).squared_distances(x)


def _ward_means(x: Array, distances: Array, counts: range) -> Iterator[Array]:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    tree = linkage(squareform(distances, checks=False), "ward")
    merged = tree[:, :2].astype(np.intp).tolist()
    members = [[row] for row in range(len(x))]
    for first, second in merged:
        members.append(members[first] + members[second])
    # From the root down, the latest merger is undone each time.
    tops = [len(members) - 1]
    for count in range(1, counts.stop):
        if count in counts:
            yield np.array([x[members[top]].mean(axis=0) for top in tops])
        if (latest := max(tops)) >= len(x):
            tops[tops.index(latest)], other = merged[latest - len(x)]
            tops.append(other)


def likely_count(x: Array) -> int:
    """The number of clusters, from 2 to 10, at which Ward's tree of a sample has the best silhouette."""
    x = x[thinned(len(x), _TREE_ROWS)]
    distances = np.sqrt(_squares(x))
    counts = range(2, max(2, min(_MOST_TRIED, len(x) // 3)) + 1)
    # Ward's cuts leave rows on the wrong side, which would count against the finer ones.
    widths = [_silhouette(distances, nearest(x, centres)[0]) for centres in _ward_means(x, distances, counts)]
    best = int(np.argmax(np.nan_to_num(widths, nan=-1)))
    # The silhouette leans towards too few, so one more is taken if it is nearly as good.
    return counts[best] + any(width >= 0.97 * widths[best] for width in widths[best + 1 : best + 2])


def ward_centres(x: Array, count: int) -> Array:
    """The means of Ward's clusters in a sample. Some repeat if it has too few different rows."""
    x = x[thinned(len(x), _TREE_ROWS)]
    (means,) = _ward_means(x, np.sqrt(_squares(x)), range(count, count + 1))
    return np.resize(means, (count, x.shape[1]))


def silhouette(x: Array, clusters: Indices) -> float:
    """Rousseeuw's mean silhouette, on a sample where the rows are many. NaN for a single cluster."""
    few = thinned(len(x), _JUDGED_ROWS)
    return _silhouette(np.sqrt(_squares(x[few])), clusters[few])


def _silhouette(distances: Array, clusters: Indices) -> float:
    _, own, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return math.nan
    rows = np.arange(len(own))
    means = distances @ np.eye(len(sizes))[own] / sizes
    inside = means[rows, own] * sizes[own] / np.maximum(sizes[own] - 1, 1)
    means[rows, own] = np.inf
    outside = means.min(axis=1)
    return float(np.mean((sizes[own] > 1) * (outside - inside) / np.maximum(np.maximum(outside, inside), 1e-300)))


def explained(x: Array, clusters: Indices) -> float:
    """The share of the variance that lies between the clusters' means."""
    mean, count, total = x.mean(axis=0), int(clusters.max()) + 1, 0.0
    sums, sizes = np.zeros((count, x.shape[1])), np.bincount(clusters)
    for rows in row_blocks(len(x), x.shape[1], 2**20):
        centred = x[rows] - mean
        sums += sums_by(clusters[rows], centred, count)[0]
        total += float(np.einsum("ij,ij->", centred, centred))
    return min(float(np.sum(np.square(sums).sum(axis=1) / np.maximum(sizes, 1))) / total, 1) if total else math.nan


def adjusted_rand(counts: Array) -> float:
    """Hubert and Arabie's index from a table of counts: 1 for the same grouping, and 0 for chance."""
    both, first, second, every = (
        float(np.sum(n * (n - 1.0))) for n in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    chance = first * second / max(every, 1)
    room = (first + second) / 2 - chance
    return (both - chance) / room if room else math.nan


def tighter_than_chance(x: Array, count: int) -> bool:
    """Whether k-means leaves clearly less variance here than in one cloud, normal or even, of the same shape."""
    x, rng = x[thinned(len(x), 600)], np.random.default_rng(0)
    mean, directions, deviations = principal_axes(x)
    x, deviations = (x - mean) @ directions[:20].T, deviations[:20]

    def left(rows: Array, units: int) -> float:
        squares = min(nearest(rows, k_means(rows, units, rng, 15))[1].mean() for _ in range(2))
        return math.log(max(squares / rows.var(axis=0).sum(), 1e-12))

    def clearly(units: int) -> bool:
        own = left(x, units)
        for draw in (rng.standard_normal, rng.random):
            clouds = (draw(x.shape) for _ in range(_CHANCE_TABLES))
            chance = [left(cloud * deviations / cloud.std(axis=0), units) for cloud in clouds]
            if own > np.mean(chance) - max(3 * float(np.std(chance, ddof=1)), 1 / math.sqrt(len(x))):
                return False
        return True

    return any(map(clearly, sorted({3, likely_count(x), min(count, _MOST_TRIED)})))


def islands(x: Array, clusters: Indices) -> list[list[int]]:
    """Clusters of five rows or more, gathered into sets that run into each other. Between sets, the rows thin out."""
    few = thinned(len(x), 4 * _JUDGED_ROWS)
    x, clusters = x[few], clusters[few]
    members = {at: x[clusters == at] for at in np.flatnonzero(np.bincount(clusters) >= 5).tolist()}
    island = {at: at for at in members}
    for first, second in combinations(members, 2):
        checkpoint()
        if island[first] != island[second] and _run_together(members[first], members[second]):
            island = {at: island[first] if own == island[second] else own for at, own in island.items()}
    return [[at for at in island if island[at] == own] for own in dict.fromkeys(island.values())]


def _run_together(first: Array, second: Array) -> bool:
    """Along the line between two means, are rows half as dense midway as around the thinner of the ends?"""
    origin = first.mean(axis=0)
    line = second.mean(axis=0) - origin
    along = (np.vstack([first, second]) - origin) @ line / max(line @ line, 1e-300)
    start, middle, end = (int(np.sum(abs(along - place) < 0.2)) for place in (0, 0.5, 1))
    return 2 * middle >= min(start, end)

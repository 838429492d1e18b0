"""The figures of a clustering: scores, what each cluster is like, its rows, and the table with its new column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annstudio.core.arrays import Indices
from annstudio.core.figures import Choice, Page, Picture, Sheet
from annstudio.core.text import Text, msg, number, percent
from annstudio.data.split import PART_NAMES
from annstudio.networks.base import Scene
from annstudio.networks.pictures.members import Labelling, rows_sheet
from annstudio.networks.pictures.prototypes import in_user_terms
from annstudio.networks.pictures.structure import weights_page
from annstudio.numerics.distances import sums_by
from annstudio.training.tasks.cluster.scoring import COLUMN, Clustered, clusterer

_METRICS = {
    "clusters": msg("Clusters##how many"),
    "explained": msg("Variance explained"),
    "silhouette": msg("Silhouette"),
    "purity": msg("Purity"),
    "rand": msg("Adjusted Rand"),
}
_SHARES = ("explained", "purity", "topographic_error")


def result_pages(scene: Scene, clustered: Clustered) -> list[Page]:
    network, train, clusters = clusterer(scene.network), scene.dataset.parts["train"], clustered.clusters["train"]
    names = [msg("cluster {n}", n=at + 1) for at in range(len(network.centres(scene.weights)))]
    chosen = Choice.of(scene.options, "cluster", msg("Show"), names)

    def listed() -> Sheet:
        sheet = rows_sheet(scene, train.rows[clusters == chosen.value], msg("Click a cluster to list its rows."))
        return replace(sheet, controls=[chosen])

    overview = [
        Picture(msg("Scores"), lambda: _scores(scene, clustered)),
        Picture(msg("Average row of each cluster"), lambda: _profiles(scene, clusters, names)),
        Picture(msg("Clusters"), lambda: network.cluster_plot(scene)),
    ]
    if labelling := Labelling.of(scene.dataset):
        title = msg("Clusters against {label}", label=labelling.column)
        overview.append(Picture(title, lambda: _against(labelling, train.rows, clusters, names)))
    members = [
        Picture(msg("Clusters"), lambda: network.cluster_plot(scene, chosen.value)),
        Picture(msg("Rows of cluster {n}", n=chosen.value + 1), listed),
    ]
    return [
        Page(msg("Scores"), overview),
        Page(msg("Clusters"), members, printed=False),
        Page(msg("Table"), [Picture(msg("Table with clusters"), lambda: _table(scene, clustered))], printed=False),
        weights_page(scene, scene.options),
    ]


def _scores(scene: Scene, clustered: Clustered) -> Sheet:
    titles = _METRICS | clusterer(scene.network).score_names
    shown = list(clustered.scores["train"][COLUMN])
    columns = [
        [(percent if name in _SHARES else number)(scores[COLUMN].get(name, np.nan)) for name in shown]
        for scores in clustered.scores.values()
    ]
    return Sheet([PART_NAMES[part] for part in clustered.scores], columns, [titles[name] for name in shown])


def _profiles(scene: Scene, clusters: Indices, names: Sequence[Text]) -> Sheet:
    x = scene.dataset.parts["train"].x
    # Rows without a cluster are summed in a first place of their own, and dropped.
    sums, sizes = (values[1:] for values in sums_by(clusters + 1, x, len(names) + 1))
    filled = np.flatnonzero(sizes)
    means = sums[filled] / sizes[filled, None]
    leanings = (means - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-300)
    shading = [0 * leanings[:, 0] if head.classes else leanings[:, head.start] for head in scene.inputs.heads]
    return Sheet(
        [msg("rows"), *scene.inputs.names],
        [sizes[filled], *in_user_terms(scene.inputs, means)],
        [names[at] for at in filled.tolist()],
        np.clip(np.column_stack([np.zeros(len(filled)), *shading]) / 2, -1, 1),
        digits=3,
        caption=msg("Blue is above the table's average, and orange below it."),
        caption_printed=False,
    )


def _against(labelling: Labelling, rows: Indices, clusters: Indices, names: Sequence[Text]) -> Sheet:
    counts = labelling.counts(rows, clusters, len(names))
    return Sheet(labelling.names, list(counts.T), names, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def _table(scene: Scene, clustered: Clustered) -> Sheet:
    table, network = scene.dataset.parts["train"].table, clusterer(scene.network)
    added = {COLUMN: np.full(table.rows, np.nan)}
    for name, part in scene.dataset.parts.items():
        if part.table is table:
            clusters = clustered.clusters[name]
            added[COLUMN][part.rows] = np.where(clusters >= 0, clusters + 1, np.nan)
            for title, values in network.details(scene.weights, part.x):
                added.setdefault(title, np.full(table.rows, np.nan))[part.rows] = values
    return Sheet(
        [*added, *table],
        [*added.values(), *table.values()],
        digits=7,
        caption=msg("To keep the table with its cluster column, choose “Save as CSV” in this card's menu."),
    )

"""Scores of a clustering, and the verdict: how much it explains, whether it is real, and whether it fits the label."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.text import Message, counted, msg, percent
from annstudio.data.dataset import Dataset
from annstudio.data.split import FEWEST_TO_SPLIT
from annstudio.networks.base import Network, Trained
from annstudio.networks.competitive.clusterer import Clusterer
from annstudio.networks.pictures.members import Labelling
from annstudio.numerics import clustering
from annstudio.training.assessment import Assessment, Tone, Verdict

COLUMN = "cluster"
_MOST_COMPARED = 30
_MOST_NAMED = 6


@dataclass(frozen=True, eq=False)
class Clustered(Assessment):
    clusters: Mapping[str, Indices]
    """For each part, its rows' clusters from 0, or −1 for none."""


def clusterer(network: Network) -> Clusterer:
    assert isinstance(network, Clusterer)
    return network


def score(trained: Trained, dataset: Dataset) -> Clustered:
    network, train, labelling = clusterer(trained.network), dataset.parts["train"], Labelling.of(dataset)
    clusters = {name: network.clusters_of(trained.weights, part.x) for name, part in dataset.parts.items()}
    scores = {}
    for name, part in dataset.parts.items():
        own = _shape_scores(*_sorted_rows(part.x, clusters[name]))
        if labelling and part.table is train.table:
            own |= _label_scores(labelling.counts(part.rows, clusters[name], len(network.centres(trained.weights))))
        scores[name] = {COLUMN: own | network.own_scores(trained.weights, part.x)}

    own = scores["train"][COLUMN]
    count, share = int(own["clusters"]), percent(own["explained"])
    headline = counted(count, "{n} cluster", "{n} clusters, {share} explained", share=share)
    if count < 2:
        sentence = msg("Every row fell into one cluster, which tells nothing. Train for longer, or with more clusters.")
        return Clustered(scores, Verdict("bad", (sentence,)), None, headline, clusters)
    tone, finding = _structure(*_sorted_rows(train.x, clusters["train"]), count)
    sentences = [msg("{n} clusters explain {share} of the variance.", n=count, share=share), finding]
    if labelling and not math.isnan(own.get("rand", math.nan)):
        sentences.append(_likeness(labelling.column, own["rand"], own["purity"]))
    return Clustered(scores, Verdict(tone, tuple(sentences)), None, headline, clusters)


def _sorted_rows(x: Array, clusters: Indices) -> tuple[Array, Indices]:
    kept = clusters >= 0
    return (x, clusters) if kept.all() else (x[kept], clusters[kept])


def _shape_scores(x: Array, clusters: Indices) -> dict[str, float]:
    return {
        "clusters": float(len(np.unique(clusters))),
        "explained": clustering.explained(x, clusters) if len(x) else math.nan,
        "silhouette": clustering.silhouette(x, clusters) if len(x) else math.nan,
    }


def _label_scores(counts: Array) -> dict[str, float]:
    # A label that names each row, or all rows alike, has no classes to agree with.
    if np.count_nonzero(sizes := counts.sum(axis=0)) < 2 or sizes.max() < 2:
        return {}
    return {"purity": float(counts.max(axis=1).sum() / counts.sum()), "rand": clustering.adjusted_rand(counts)}


def _structure(x: Array, clusters: Indices, count: int) -> tuple[Tone, Message]:
    if len(x) < FEWEST_TO_SPLIT:
        return "untested", msg("Under {n} rows are too few to tell real groups from chance.", n=FEWEST_TO_SPLIT)
    if 5 * count > len(x):
        return "mixed", msg("With so few rows in each, they say little about real groups. Try fewer clusters.")
    if not clustering.tighter_than_chance(x, count):
        return "bad", msg("There is no sign of compact groups: one shapeless cloud could be sliced as well.")
    if count > _MOST_COMPARED:
        return "mixed", msg("The rows bunch more than by chance, but these clusters are too many to check for gaps.")
    islands = clustering.islands(x, clusters)
    if len(islands) < 2:
        return "mixed", msg("The rows bunch more than by chance, but no gap parts these clusters: they overlap.")
    if not (joined := [island for island in islands if len(island) > 1]):
        return "good", msg("The groups are real: tighter than by chance, with gaps between them.")
    if sum(map(len, joined)) > _MOST_NAMED:
        return "good", msg("The rows form {n} separate groups, which the clusters divide further.", n=len(islands))
    return "good", msg(
        "The rows form {n} separate groups, tighter than by chance; clusters {joined} run into each other.",
        n=len(islands),
        joined=[" + ".join(str(at + 1) for at in island) for island in joined],
    )


def _likeness(label: str, rand: float, purity: float) -> Message:
    facts = {
        "label": label,
        "figures": msg("{purity} pure, adjusted Rand {rand}", purity=percent(purity), rand=round(rand, 2)),
    }
    if rand >= 0.8:
        return msg("They match “{label}” closely ({figures}).", **facts)
    if rand >= 0.15:
        return msg("They match “{label}” in part ({figures}).", **facts)
    return msg("They hardly match “{label}” ({figures}).", **facts)

"""What the kinds that sort rows into clusters have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.errors import DataError
from annstudio.core.figures import Picture, Plot
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Family, Network, Scene, Task
from annstudio.networks.pictures.prototypes import cluster_scatter
from annstudio.numerics.distances import nearest


@dataclass(frozen=True, kw_only=True)
class Clusterer(Network):
    """Its stages end in one unit for each cluster, of which one is on."""

    family = Family.COMPETITIVE
    task = Task.CLUSTER
    scaling: ClassVar[str] = "minmax"
    score_names: ClassVar[dict[str, Message]] = {}
    """Labels for its `own_scores`."""

    @abstractmethod
    def centres(self, weights: Weights) -> Array:
        """The point that stands for each cluster, clusters x inputs."""

    def clusters_of(self, weights: Weights, x: Array) -> Indices:
        """Each row's cluster from 0, or −1 where it has none. Its stages say the same, in a unit for each cluster."""
        return nearest(x, self.centres(weights))[0]

    def keeps_constant(self, column: Array) -> bool:
        """Whether a column should be an input although it never changes."""
        return False

    def rejects(self, x: Array) -> Array:
        """The rows that can belong to no cluster."""
        return np.zeros(len(x), bool)

    def details(self, weights: Weights, x: Array) -> list[tuple[str, Array]]:
        """Columns of numbers that it gives beside the cluster."""
        return []

    def doubts(self, weights: Weights, x: Array) -> list[tuple[Array, Message]]:
        return []

    def own_scores(self, weights: Weights, x: Array) -> dict[str, float]:
        return {}

    def check(self, problem: Problem) -> list[Message]:
        if not any(np.ptp(column) for column in problem.train.x.T):
            raise DataError(msg("All rows have the same inputs, so there is nothing to sort. Choose other inputs."))
        return []

    def cluster_plot(self, scene: Scene, chosen: int | None = None) -> Plot:
        """The clusters in their colours. A click on one sets the option `cluster`."""
        clusters = self.clusters_of(scene.weights, scene.dataset.drawn["train"].x)
        return cluster_scatter(scene, clusters, self.centres(scene.weights), chosen)

    def portrait(self, scene: Scene) -> Picture:
        return Picture(msg("Prototypes"), lambda: self.cluster_plot(scene))

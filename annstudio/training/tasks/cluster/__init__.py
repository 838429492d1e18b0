"""Sorting rows into clusters. There is no target: a label column only colours the pictures and checks the result."""

from collections.abc import Hashable

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.figures import Page, Picture
from annstudio.core.table import Table, is_text
from annstudio.core.text import msg
from annstudio.data.dataset import Dataset
from annstudio.data.partition import open_rows
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles, named, useful_inputs, uselessness
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Scene, Task, Trained
from annstudio.networks.pictures.members import MOST_LABELS
from annstudio.training.assessment import Assessment
from annstudio.training.tasks.base import Answers, Handler
from annstudio.training.tasks.cluster import pages
from annstudio.training.tasks.cluster.scoring import COLUMN, Clustered, clusterer, score


class Cluster(Handler):
    task = Task.CLUSTER
    target_role = msg("Label")
    unused = frozenset({"task"})

    def view(self, network: Network) -> Hashable:
        return self.task, clusterer(network).scaling

    def roles(self, network: Network, table: Table, setup: Setup) -> Roles:
        rows = open_rows(table, setup)
        inputs = None if setup.inputs is None else named(table, setup.inputs)
        free = [name for name in table if not setup.split_by or name != table.require(setup.split_by)]
        if setup.targets is None:
            labels = _likely_label(table, rows, [name for name in free if name not in (inputs or ())], inputs is None)
            notes = [msg("“{name}” is not an input: it labels the pictures.", name=name) for name in labels]
        else:
            labels = named(table, setup.targets)
            notes = [msg("“{name}” is left out: only one column is the label.", name=name) for name in labels[1:]]
        if inputs is None:
            free = [name for name in free if name not in labels]
            kept = {name for name in free if clusterer(network).keeps_constant(table[name])}
            useful, left_out = useful_inputs(table, rows, [name for name in free if name not in kept])
            inputs = tuple(name for name in free if name in kept or name in useful)
            notes += left_out
        return Roles(inputs, (), labels[0] if labels else None, tuple(notes))

    def plan(self, network: Network, table: Table, setup: Setup, roles: Roles) -> Plan:
        if not roles.inputs:
            raise DataError(msg("Choose at least one input: a column to sort the rows by."))
        return Plan(scaling=clusterer(network).scaling)

    def outputs(self, trained: Trained, x: Array) -> Array:
        """Just the cluster's number, since a unit for each cluster would fill the memory."""
        with np.errstate(over="ignore", invalid="ignore"):
            return clusterer(trained.network).clusters_of(trained.weights, x)[:, None] + 1.0

    def answers(self, trained: Trained, x: Array, outputs: Array) -> Answers:
        network, weights = clusterer(trained.network), trained.weights
        blank = ~(outputs[:, 0] > 0)
        with np.errstate(over="ignore", invalid="ignore"):
            columns = [(COLUMN, outputs[:, 0]), *network.details(weights, x)]
        main, *further = ((name, np.where(blank, np.nan, values)) for name, values in columns)
        return Answers([main], further, network.doubts(weights, x), prefix="")

    def assess(self, trained: Trained, dataset: Dataset) -> Assessment:
        return score(trained, dataset)

    def live_pictures(self, scene: Scene, portrait: Picture | None) -> list[Picture]:
        return [portrait] if portrait else []

    def result_pages(self, scene: Scene, assessment: Assessment) -> list[Page]:
        assert isinstance(assessment, Clustered)
        return pages.result_pages(scene, assessment)


def _likely_label(table: Table, rows: Indices, among: list[str], leave_an_input: bool) -> tuple[str, ...]:
    """A text column of classes: the table's last column if it is one, and otherwise the first."""
    useful = [name for name in among if uselessness(table, name, rows) is None]
    classes = [name for name in useful if is_text(table[name]) and len(table.labels(name)[1]) <= MOST_LABELS]
    if not classes or (leave_an_input and len(useful) == 1):
        return ()
    return (classes[-1] if classes[-1] == among[-1] else classes[0],)

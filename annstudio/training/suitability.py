"""Which kinds cannot work on a table, and why."""

from annstudio.core.arrays import thinned
from annstudio.core.errors import AnnError
from annstudio.core.table import Table
from annstudio.core.text import Message
from annstudio.data.dataset import Problem
from annstudio.data.setup import Setup
from annstudio.networks import kinds
from annstudio.networks.base import Task
from annstudio.training.experiment import Experiment

_MOST_CELLS = 2_000_000


def objections(table: Table, setup: Setup) -> dict[str, Message]:
    """By key, the reason for each kind that its default settings would refuse."""
    if setup.test_rows is None and setup.validation_rows is None and table.rows * len(table) > _MOST_CELLS:
        table = table.take(thinned(table.rows, max(1000, _MOST_CELLS // len(table))))
    problems: dict[Task, Problem] = {}
    found = {}
    for key, kind in kinds().items():
        try:
            if kind.task in problems:
                kind().check(problems[kind.task])
            else:
                problems[kind.task] = Experiment(kind(), table, setup).dataset.problem
        except AnnError as error:
            found[key] = error.message
    return found

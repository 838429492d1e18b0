"""Which kinds cannot work on a table, and why."""

from contextlib import suppress

from annstudio.core.arrays import thinned
from annstudio.core.errors import AnnError, DataError, SettingError
from annstudio.core.table import Table
from annstudio.core.text import Message
from annstudio.data.dataset import Problem
from annstudio.data.setup import Setup
from annstudio.networks import kinds
from annstudio.networks.base import Network
from annstudio.training.experiment import is_long, outline
from annstudio.training.tasks import handler_of

_MOST_CELLS = 2_000_000


def objections(table: Table, setup: Setup) -> dict[str, Message]:
    """By key, the reason for each kind that its default settings would refuse."""
    problems: dict[object, list[Problem]] = {}
    refused: dict[object, Message] = {}
    found = {}
    for key, kind in kinds().items():
        view = handler_of(kind()).view(kind())
        if view not in problems and view not in refused:
            try:
                problems[view] = _problems(kind(), table, setup)
            except AnnError as error:
                refused[view] = error.message
        if view in refused:
            found[key] = refused[view]
            continue
        try:
            rows, *outlines = problems[view]
            for size in outlines:
                with suppress(DataError, SettingError):
                    kind().check(size)
            kind().check(rows)
        except AnnError as error:
            found[key] = error.message
    return found


def _problems(network: Network, table: Table, setup: Setup) -> list[Problem]:
    """The problem itself. For a long table, a sample of it and then an outline of its full size."""
    handler = handler_of(network)
    roles = handler.roles(network, table, setup)
    plan = handler.plan(network, table, setup, roles)
    outlines = []
    if is_long(table):
        # A sample may lack a rare class, which is no objection to the table.
        with suppress(DataError):
            outlines.append(outline(table, setup, roles, plan))
    if outlines and setup.test_rows is None and setup.validation_rows is None:
        most = max(1000, _MOST_CELLS // len(table))
        table = table.take(thinned(table.rows, most) if handler.by_row else slice(most))
    return [handler.dataset(network, table, setup, roles, plan).problem, *outlines]

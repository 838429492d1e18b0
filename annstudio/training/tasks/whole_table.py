"""What the tasks share that take a table as it is: every row, and nothing scaled."""

from annstudio.core.table import Table
from annstudio.data.dataset import Dataset, prepare
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.networks.base import Network
from annstudio.training.tasks.base import Handler


class WholeTable(Handler):
    unused = frozenset({"task", "test", "validation", "split", "split_by", "scaling", "fill"})

    def dataset(self, network: Network, table: Table, setup: Setup, roles: Roles, plan: Plan) -> Dataset:
        # A test share that was set for another network must not cost a pattern or a city.
        return prepare(table, Setup(fill=setup.fill), roles, plan)

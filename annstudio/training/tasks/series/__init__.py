"""Learning from rows in time order: forecasting them, or mapping one sequence to another."""

from collections.abc import Callable, Hashable

from annstudio.core.errors import DataError
from annstudio.core.figures import Control, Page, Picture
from annstudio.core.table import Table, is_number
from annstudio.core.text import msg
from annstudio.data.dataset import Dataset
from annstudio.data.partition import open_rows
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles, named, uselessness
from annstudio.data.series.clock import time_columns
from annstudio.data.series.dataset import SeriesDataset, prepare_series
from annstudio.data.series.subject import guessed_subject
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Scene, Task, Trained
from annstudio.networks.pictures.fit import target_choice
from annstudio.networks.series.base import SeriesNetwork
from annstudio.training.assessment import Assessment
from annstudio.training.run import Outcome
from annstudio.training.tasks.base import Answers, Handler
from annstudio.training.tasks.series import answering, pages
from annstudio.training.tasks.series.delivery import delivered
from annstudio.training.tasks.series.scoring import assessed


class Series(Handler):
    task = Task.SERIES
    dataset_type = SeriesDataset
    by_row = False
    unused = frozenset({"task", "split", "fill"})

    def roles(self, network: Network, table: Table, setup: Setup) -> Roles:
        assert isinstance(network, SeriesNetwork)
        rows = open_rows(table, setup)
        inputs, targets = (None if names is None else named(table, names) for names in (setup.inputs, setup.targets))
        time = _time(network, table, [*(inputs or ()), *(targets or ())])
        numbers = [name for name in table if is_number(table[name]) and name not in time and name != setup.split_by]
        if targets is None:
            targets = guessed_subject(table, [name for name in numbers if name not in (inputs or ())])
        if inputs is None:
            others = (name for name in numbers if network.takes_other_columns and name not in targets)
            inputs = tuple(name for name in others if not uselessness(table, name, rows))
        return Roles(inputs, targets)

    def plan(self, network: Network, table: Table, setup: Setup, roles: Roles) -> Plan:
        if not roles.targets:
            raise DataError(msg("Choose a target: the column of numbers to follow over time."))
        if setup.task == "classify" or not all(is_number(table[name]) for name in roles.targets):
            raise DataError(msg("A time series network predicts numbers. Choose a column of numbers as the target."))
        if both := [name for name in roles.inputs if name in roles.targets]:
            raise DataError(
                msg("“{name}” cannot be an input as well as the target. Its past is used anyway.", name=both[0])
            )
        return Plan(tests=True, validates=network.uses_validation(table.rows))

    def view(self, network: Network) -> Hashable:
        assert isinstance(network, SeriesNetwork)
        return self.task, network.takes_other_columns

    def dataset(self, network: Network, table: Table, setup: Setup, roles: Roles, plan: Plan) -> Dataset:
        assert isinstance(network, SeriesNetwork)
        time = _time(network, table, [*roles.inputs, *roles.targets])
        return prepare_series(table, setup, roles, plan, time, network.season, network.horizon)

    def deliver(
        self, trained: Trained, dataset: Dataset, outcome: Outcome, assessment: Callable[[], Assessment]
    ) -> Trained:
        assert isinstance(dataset, SeriesDataset)
        return delivered(trained, dataset, outcome, assessment())

    def answer(self, trained: Trained, table: Table) -> Answers:
        return answering.followed(trained, table)

    def assess(self, trained: Trained, dataset: Dataset) -> Assessment:
        assert isinstance(dataset, SeriesDataset)
        return assessed(trained, dataset)

    def live_pictures(self, scene: Scene, portrait: Picture | None) -> list[Picture]:
        return [*([portrait] if portrait else []), pages.live_fit(scene)]

    def live_controls(self, scene: Scene) -> list[Control]:
        return [target_choice(scene)]

    def result_pages(self, scene: Scene, assessment: Assessment) -> list[Page]:
        return pages.result_pages(scene, assessment)


def _time(network: SeriesNetwork, table: Table, taken: list[str]) -> tuple[str, ...]:
    """A table's only column of numbers is its series, even if it counts 1, 2, 3."""
    numbers = [name for name in table if is_number(table[name])]
    return time_columns(table, network.time, taken or numbers[-1:] * (len(numbers) == 1))

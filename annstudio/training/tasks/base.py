"""What a task has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Control, Options, Page, Picture
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Dataset, prepare
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Scene, Task, Trained
from annstudio.networks.pictures.structure import diagram_picture, weights_page
from annstudio.training.assessment import Assessment
from annstudio.training.run import Outcome


@dataclass(frozen=True)
class Answers:
    main: Sequence[tuple[str, Array]]
    further: Sequence[tuple[str, Array]] = ()
    doubts: Sequence[tuple[Array, Message]] = ()
    """Rows, as a mask or as positions, each with their warning."""
    prefix: str = "predicted "
    """Goes before the main columns' names when they stand beside the given ones."""


class Handler(ABC):
    task: ClassVar[Task]
    predicts = True
    """False where the run itself is the answer, and there is nothing to save or to ask."""
    dataset_type: type[Dataset] = Dataset
    by_row = True
    """False where a row's answer depends on the rows before it."""
    completes_blanks = False
    """True where a blank is a cell to work out and not one to fill in, so that the task words those warnings itself."""
    target_role: Message = msg("Target")
    """What the window calls the columns that `Setup.targets` names."""
    unused: frozenset[str] = frozenset()
    """The settings of Setup that mean nothing to this task."""

    @abstractmethod
    def roles(self, network: Network, table: Table, setup: Setup) -> Roles: ...

    @abstractmethod
    def plan(self, network: Network, table: Table, setup: Setup, roles: Roles) -> Plan: ...

    def view(self, network: Network) -> Hashable:
        """Equal for kinds that give the table's columns the same roles."""
        return self.task

    def dataset(self, network: Network, table: Table, setup: Setup, roles: Roles, plan: Plan) -> Dataset:
        return prepare(table, setup, roles, plan)

    def deliver(
        self, trained: Trained, dataset: Dataset, outcome: Outcome, assessment: Callable[[], Assessment]
    ) -> Trained:
        """The network to hand to the user, given the one that is scored."""
        return trained

    def answer(self, trained: Trained, table: Table) -> Answers:
        values = trained.inputs.read(table)
        x = trained.inputs.code(values)
        outputs = self.outputs(trained, x)
        for column in values:
            outputs[np.isinf(column)] = np.nan
        checkpoint()
        answers = self.answers(trained, x, outputs)
        checkpoint()
        doubts = () if self.completes_blanks else trained.inputs.doubts(values)
        return replace(answers, doubts=[*trained.inputs.refusals(table, values), *doubts, *answers.doubts])

    def outputs(self, trained: Trained, x: Array) -> Array:
        return trained.outputs(x)

    def answers(self, trained: Trained, x: Array, outputs: Array) -> Answers:
        """The outputs in the user's terms. A row of NaN outputs could not be answered, and stays blank."""
        return Answers(list(zip(trained.targets.names, trained.targets.decode(outputs), strict=True)))

    @abstractmethod
    def assess(self, trained: Trained, dataset: Dataset) -> Assessment: ...

    @abstractmethod
    def live_pictures(self, scene: Scene, portrait: Picture | None) -> list[Picture]:
        """What follows the error curve and the diagram. `portrait` is the kind's own picture, if it has one."""

    def model_pages(self, trained: Trained, options: Options) -> list[Page]:
        """What can be shown of a network from a file, without its table."""
        return (
            [Page(msg("Network"), [diagram_picture(trained)]), weights_page(trained, options)] if trained.stages else []
        )

    def live_controls(self, scene: Scene) -> list[Control]:
        return []

    @abstractmethod
    def result_pages(self, scene: Scene, assessment: Assessment) -> list[Page]: ...

"""What a task has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from annstudio.core.arrays import Array
from annstudio.core.figures import Control, Page, Picture
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Dataset, Plan
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Scene, Task, Trained
from annstudio.training.assessment import Assessment


@dataclass(frozen=True)
class Answers:
    main: Sequence[tuple[str, Array]]
    further: Sequence[tuple[str, Array]] = ()
    doubts: Sequence[tuple[Array, Message]] = ()
    """Row masks, each with its warning."""
    prefix: str = "predicted "
    """Goes before the main columns' names when they stand beside the given ones."""


class Handler(ABC):
    task: ClassVar[Task]
    predicts = True
    """False where the run itself is the answer, and there is nothing to save or to ask."""
    target_role: Message = msg("Target")
    """What the window calls the columns that `Setup.targets` names."""
    unused: frozenset[str] = frozenset()
    """The settings of Setup that mean nothing to this task."""

    @abstractmethod
    def roles(self, network: Network, table: Table, setup: Setup) -> Roles: ...

    @abstractmethod
    def plan(self, network: Network, table: Table, setup: Setup, roles: Roles) -> Plan: ...

    @abstractmethod
    def answers(self, trained: Trained, x: Array, outputs: Array) -> Answers:
        """The outputs in the user's terms. A row of NaN outputs could not be answered, and stays blank."""

    @abstractmethod
    def assess(self, trained: Trained, dataset: Dataset) -> Assessment: ...

    @abstractmethod
    def live_pictures(self, scene: Scene, portrait: Picture | None) -> list[Picture]:
        """What follows the error curve and the diagram. `portrait` is the kind's own picture, if it has one."""

    def live_controls(self, scene: Scene) -> list[Control]:
        return []

    @abstractmethod
    def result_pages(self, scene: Scene, assessment: Assessment) -> list[Page]: ...

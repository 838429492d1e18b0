"""Everything that the window shows, and the signals that say what has changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, Signal

from annstudio.core.table import Table
from annstudio.core.text import Message
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.data.summary import Summary
from annstudio.gui.record import Record
from annstudio.networks import kind_of
from annstudio.networks.base import Network
from annstudio.training.model import Model


class Phase(Enum):
    EMPTY = auto()
    READY = auto()
    RUNNING = auto()
    PAUSED = auto()
    FINISHED = auto()
    FAILED = auto()


class Tab(Enum):
    DATA = auto()
    TRAINING = auto()
    RESULTS = auto()
    PREDICT = auto()


@dataclass(frozen=True)
class Check:
    """What training would make of the table and the settings as they stand."""

    roles: Roles = field(default_factory=lambda: Roles(()))
    rows: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[Message, ...] = ()
    cautions: tuple[Message, ...] = ()
    error: Message | None = None


@dataclass(frozen=True)
class Activity:
    """Work in the background that the user is waiting for, and may cancel."""

    doing: Message
    done: float | None = None


class State(QObject):
    table_changed = Signal()
    settings_changed = Signal()
    checked = Signal()
    runs_changed = Signal()
    """A run was added, ended or chosen, or the phase changed."""
    framed = Signal()
    options_changed = Signal()
    answers_changed = Signal()
    status_changed = Signal()
    tab_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.summaries: Mapping[str, Summary] = {}
        self.table_options: dict[str, Any] = {}
        self.setup = Setup()
        self.network: Network = kind_of("bp")()
        self.mistyped: dict[str, Message] = {}
        """Settings whose editors hold text that is no value. Training waits until they are put right."""
        self.check = Check()
        self.objections: Mapping[str, Message] = {}

        self.runs: list[Record] = []
        self.shown: Record | None = None
        self.learning: Record | None = None
        self.paused = False
        self.pace: int | None = None
        self.doing: Message | None = None
        """What the learning run is busy with between epochs."""

        self.questions: Table | None = None
        self.answers: Table | None = None
        self.answers_error: Message | None = None

        self.tab = Tab.DATA
        self.activity: Activity | None = None
        self.problem: Message | None = None
        self.confirmation: Message | None = None

    @property
    def model(self) -> Model | None:
        """The shown network, if it can be saved and asked."""
        return self.shown.model if self.shown and self.shown.model and self.shown.model.predicts else None

    @property
    def phase(self) -> Phase:
        if self.learning:
            return Phase.PAUSED if self.paused else Phase.RUNNING
        if self.shown and self.shown.error:
            return Phase.FAILED
        if self.shown and self.shown.model:
            return Phase.FINISHED
        return Phase.EMPTY if self.table is None else Phase.READY

    @property
    def roles(self) -> Roles:
        """The user's choices, which count at once, over the last guesses."""
        setup, guessed = self.setup, self.check.roles
        targets = (
            (guessed.targets or ((guessed.label,) if guessed.label else ())) if setup.targets is None else setup.targets
        )
        inputs = tuple(name for name in guessed.inputs if name not in targets) if setup.inputs is None else setup.inputs
        return Roles(inputs, targets)

    def show_tab(self, tab: Tab) -> None:
        self.tab = tab
        self.tab_changed.emit()

    def report(self, problem: Message | None = None, confirmation: Message | None = None) -> None:
        self.problem, self.confirmation = problem, confirmation
        self.status_changed.emit()

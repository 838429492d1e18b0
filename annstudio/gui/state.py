"""Everything that the window shows, and the signals that say what has changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from PySide6.QtCore import QObject, Signal

from annstudio.analysis.comparison import Comparison
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.reading import Reading, ReadOptions
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.data.summary import Summary
from annstudio.files.project_file import Entry, Project, Study
from annstudio.gui.record import Record
from annstudio.networks import kind_of
from annstudio.networks.base import Network
from annstudio.training.model import Model


class Phase(Enum):
    EMPTY = auto()
    READY = auto()
    RUNNING = auto()
    PAUSED = auto()
    STUDYING = auto()
    FINISHED = auto()
    FAILED = auto()


class Tab(Enum):
    DATA = msg("Data")
    TRAINING = msg("Training")
    RESULTS = msg("Results")
    EXPLAIN = msg("Explain")
    PREDICT = msg("Predict")
    FORECAST = msg("Forecast")
    COMPARE = msg("Compare")
    BY_HAND = msg("By hand")


@dataclass(frozen=True)
class Check:
    """What training would make of the table and the settings as they stand."""

    roles: Roles = field(default_factory=lambda: Roles(()))
    rows: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[Message, ...] = ()
    cautions: tuple[Message, ...] = ()
    error: Message | None = None
    pending: bool = False
    """The columns of a new table have not been looked at yet."""


@dataclass(frozen=True)
class Activity:
    """Work in the background that the user is waiting for, and may cancel."""

    doing: Message
    done: float | None = None


@dataclass(frozen=True)
class Source:
    """Where a table came from: a file, or pasted text."""

    origin: Path | str
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class ReadRequest:
    """A reading that waits for the user's word, with what the first try gave."""

    source: Source
    then: Callable[[Table], None]
    reading: Reading | None = None
    error: Message | None = None


@dataclass(frozen=True)
class Version:
    table: Table
    setup: Setup


@dataclass(frozen=True)
class Outlook:
    """A question about the future, and what came of it."""

    model: Model | None = None
    steps: int = 1
    future: Table | None = None
    history: Table | None = None
    grid: Table | None = None
    """The future inputs that are needed, as far as they are known."""
    forecast: Table | None = None
    error: Message | None = None
    refusal: Message | None = None
    """Why what was last typed or pasted as a future input was not taken."""


class State(QObject):
    leaving_table = Signal()
    """The open table is about to give way to one that is no edit of it."""
    table_changed = Signal()
    settings_changed = Signal()
    checked = Signal()
    runs_changed = Signal()
    """A run was added, ended or chosen, or the phase changed."""
    framed = Signal()
    options_changed = Signal()
    answers_changed = Signal()
    outlook_changed = Signal()
    study_changed = Signal()
    project_replaced = Signal()
    status_changed = Signal()
    tab_changed = Signal()
    file_expected = Signal()
    preview_wanted = Signal(object)
    project_wanted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.summaries: Mapping[str, Summary] = {}
        self.table_options: dict[str, Any] = {}
        self.setup = Setup()
        self.network: Network = self.default_network()
        self.mistyped: dict[str, Message] = {}
        """Settings whose editors hold text that is no value. Training waits until they are put right."""
        self.check = Check()
        self.objections: Mapping[str, Message] = {}

        self.sources: WeakKeyDictionary[Table, Source] = WeakKeyDictionary()
        self.done: list[Version] = []
        self.undone: list[Version] = []

        self.unstored: WeakSet[Table] = WeakSet()
        """Tables that were edited, pasted or painted, and so are in no file."""
        self.unsaved: WeakSet[Entry | Study] = WeakSet()
        """The user's own runs and comparisons that are in no file."""
        self.stored: Project | None = None
        self.project_path: Path | None = None

        self.runs: list[Record] = []
        self.removed: list[Record] = []
        self.shown: Record | None = None
        self.learning: Record | None = None
        self.paused = False
        self.pace: int | None = None
        self.doing: Message | None = None
        """What the learning run is busy with between epochs."""

        self.questions: Table | None = None
        self.answers: Table | None = None
        self.answers_error: Message | None = None

        self.outlook = Outlook()
        self.steps_ahead: int | None = None
        """How far the user has asked to see past the open table."""

        self.comparison: Comparison | None = None
        self.search_seconds = 10
        self.study: Study | None = None
        self.studying: Activity | None = None
        self.study_error: Message | None = None
        self.study_options: dict[str, Any] = {}

        self.tab = Tab.DATA
        self.activity: Activity | None = None
        self.problem: Message | None = None
        self.confirmation: Message | None = None

    @staticmethod
    def default_network() -> Network:
        return kind_of("bp")()

    @property
    def source(self) -> Source | None:
        return None if self.table is None else self.sources.get(self.table)

    def source_like(self, path: Path) -> Source:
        """A second file is likely to mark its blanks as the open one does."""
        options = self.source.options if self.source else ReadOptions()
        return Source(path, ReadOptions(missing=options.missing, keep=options.keep))

    def project(self) -> Project:
        runs = [record for record in self.runs if record is not self.learning]
        shown = runs.index(self.shown) if self.shown and self.shown in runs else None
        return Project(self.table, self.network, self.setup, runs, shown, None if self.studying else self.study)

    @property
    def has_unsaved_work(self) -> bool:
        if self.stored:
            return not self.project().same_as(self.stored)
        return self.table in self.unstored or any(work in self.unsaved for work in (*self.runs, self.study))

    @property
    def model(self) -> Model | None:
        """The shown network, if it can be saved and asked."""
        return self.shown.model if self.shown and self.shown.model and self.shown.model.predicts else None

    @property
    def phase(self) -> Phase:
        if self.learning:
            return Phase.PAUSED if self.paused else Phase.RUNNING
        if self.studying:
            return Phase.STUDYING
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

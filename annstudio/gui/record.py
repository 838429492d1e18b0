"""An entry in the list of runs."""

from dataclasses import dataclass, field
from typing import Any

from annstudio.core.figures import Options, Page
from annstudio.core.table import Table
from annstudio.files.project_file import Entry
from annstudio.gui.training_worker import Frame
from annstudio.networks.base import Scene
from annstudio.training.experiment import Start
from annstudio.training.history import Epoch, History
from annstudio.training.lineage import FRESH
from annstudio.training.live import live_pages, replayed_pages
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.tasks import handler_of


@dataclass(eq=False)
class Record(Entry):
    """It may also be waiting or learning."""

    start: Start = None
    history: History = field(default_factory=History)
    epoch: Epoch | None = None
    frame: Frame | None = None
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def reopened(cls, entry: Entry) -> "Record":
        """Starting weights that the user gave are in the result's lineage."""
        before = entry.result.before if entry.result else FRESH
        return cls(**vars(entry), start=None if before.lessons else before.start)

    @property
    def knows_start(self) -> bool:
        """A project does not keep the network that a run went on from."""
        return self.result is not None and (
            self.start is not None or (self.result.before.known and not self.result.before.lessons)
        )

    @property
    def replayable(self) -> list[int]:
        """The epochs that can be shown again."""
        epochs = list(self.result.outcome.replay) if self.result else []
        return epochs if len(epochs) > 2 else []

    def choose(self, options: Options) -> None:
        """An option that is None goes back to its default."""
        self.options = {name: value for name, value in {**self.options, **options}.items() if value is not None}

    def note(self, epoch: Epoch) -> None:
        """Called on the worker's thread."""
        self.history.append(epoch)
        self.epoch = epoch

    def end_live_view(self) -> None:
        """The result has its own history and weights."""
        self.history, self.frame = History(), None

    def snapshot(self) -> "Snapshot":
        return Snapshot(self.result, self.model, self.frame, self.history.table(), dict(self.options))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A record at one moment, safe to draw on another thread while the run goes on."""

    result: Result | None
    model: Model | None
    frame: Frame | None
    history: Table
    options: Options

    def live_pages(self) -> list[Page]:
        if self.result:
            return replayed_pages(self.result.scene(self.options), self.result.outcome)
        if (frame := self.frame) is None:
            return []
        data = frame.dataset
        scene = Scene(frame.network, frame.weights, data.inputs, data.targets, data, self.history, self.options)
        return live_pages(scene, trail=frame.trail)

    def result_pages(self) -> list[Page]:
        if self.result:
            return self.result.pages(self.options)
        return handler_of(self.model.network).model_pages(self.model, self.options) if self.model else []

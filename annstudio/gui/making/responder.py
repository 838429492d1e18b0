"""Trains a network on a sketch again and again, as the sketch changes."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from annstudio.core.figures import Layer
from annstudio.core.text import Message
from annstudio.data.making.sketch import Sketch
from annstudio.gui.threads import Lane
from annstudio.gui.training_worker import Frame, TrainingWorker
from annstudio.networks.base import Network, Scene
from annstudio.training.assessment import Verdict
from annstudio.training.result import Result
from annstudio.training.sketching import experiment_on, held_out, response

_PATIENCE_SECONDS = 0.2
"""A run that is still going shows its progress this often, and then gives way to a newer sketch."""
_GIVING_UP_MS = 600
_PAINT_MS = 8


class Responder(QObject):
    answered = Signal(object, object)
    """With the layers to draw, and the verdict once training has ended."""
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: tuple[Sketch, Network, bool] | None = None
        self._sketch, self._shown = Sketch(), 0.0
        self._worker: TrainingWorker | None = None
        self._last: Result | None = None
        self._in_full: tuple[Sketch, Network, bool] | None = None
        """What follows the run under way, if that is a quick one with the automatic settings of the last."""
        self._refining = False
        self._drawing = Lane(self)
        self._giving_up = QTimer(self, singleShot=True, interval=_GIVING_UP_MS)
        self._giving_up.timeout.connect(self._start)

    def ask(self, sketch: Sketch, network: Network, tested: bool) -> None:
        """A run under way gets a moment to finish. Otherwise nothing would be shown until a drag had ended."""
        self._wanted = (sketch, network, tested)
        if self._refining or not (self._worker or self._drawing.job):
            self._start()
        elif not self._giving_up.isActive():
            self._giving_up.start()

    def stop(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._drawing.cancel()
        self._giving_up.stop()
        self._wanted = self._in_full = self._worker = None
        self._refining = False

    def _start(self) -> None:
        if not (wanted := self._wanted or self._in_full):
            return
        refining, (sketch, network, tested), last = not self._wanted, wanted, self._last
        self.stop()
        self._refining = refining
        if not refining and last and last.requested == network and last.chosen and sketch.mode is self._sketch.mode:
            self._in_full, network = wanted, last.scored.network
        self._sketch, self._shown = sketch, time.monotonic()
        self._worker = TrainingWorker(lambda: experiment_on(sketch, network, tested), self._ended, self._fail)
        self._worker.frame.connect(self._on_frame)
        self._worker.begin()

    def _on_frame(self, frame: Frame) -> None:
        if not self._worker or self.sender() is not self._worker:
            return
        QTimer.singleShot(_PAINT_MS, self, self._worker.painted.set)
        if not (self._drawing.job or self._refining) and time.monotonic() - self._shown > _PATIENCE_SECONDS:
            data = frame.dataset
            self._draw(lambda: Scene(frame.network, frame.weights, data.inputs, data.targets, data, {}, {}), None)

    def _ended(self, result: Result | None) -> None:
        self._worker = None
        if result:
            self._last = self._last if self._in_full else result
            self._draw(lambda: result.scene({}), result.verdict)

    def _draw(self, scene: Callable[[], Scene], verdict: Verdict | None) -> None:
        sketch = self._sketch

        def show(layers: list[Layer]) -> None:
            self._shown = time.monotonic()
            self.answered.emit(layers, None if self._wanted or self._in_full else verdict)
            if self._wanted or not self._worker:
                self._start()

        self._drawing.start(lambda: [*response(sketch, scene()), *held_out(scene())], show, self._fail)

    def _fail(self, error: Message) -> None:
        if self._wanted or self._in_full:
            self._start()
        else:
            self.stop()
            self.failed.emit(error)

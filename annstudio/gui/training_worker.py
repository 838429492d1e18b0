"""The job that trains, at the pace asked for, and lets the window watch."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Signal

from annstudio.core.arrays import Weights, copied
from annstudio.core.progress import Cancelled, watched_by
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Dataset
from annstudio.gui.threads import Job
from annstudio.networks.base import Network
from annstudio.training.experiment import Experiment
from annstudio.training.history import Epoch
from annstudio.training.result import Result

_FRAME_SECONDS = 0.046
_LEAST_WORK_SECONDS = 0.025
_PAINT_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Frame:
    network: Network
    dataset: Dataset
    weights: Weights
    trail: list[Weights]


class TrainingWorker(Job):
    """Emits every epoch's numbers, and a frame just over twenty times a second.

    After a frame it waits a moment for `painted`. Otherwise a small network would never let go of the GIL long enough
    for the window to paint. Queued signals arrive even after it is cancelled, so slots must check their sender.
    """

    epoch = Signal(object)
    frame = Signal(object)

    def __init__(
        self,
        experiment: Callable[[], Experiment],
        done: Callable[[Result | None], None],
        failed: Callable[[Message], None],
    ) -> None:
        super().__init__(self._train, done, failed)
        self._make_experiment = experiment
        self.painted = threading.Event()
        self._orders = threading.Condition()
        self._paused = self._stopping = False
        self._steps = 0
        self._pace: int | None = None
        self._frame_due, self._epoch_began = 0.0, time.perf_counter()

    def direct(self, *, paused: bool, pace: int | None, steps: int = 0) -> None:
        """While paused, `steps` more epochs are let through. `pace` is epochs a second, or None for full speed."""
        with self._orders:
            self._paused, self._pace, self._steps = paused, pace, self._steps + steps if paused else 0
            self._orders.notify()

    def stop(self) -> None:
        """End early, but keep and score what was learnt."""
        self._stopping = True
        self.direct(paused=False, pace=None)
        self.painted.set()

    def cancel(self) -> None:
        super().cancel()
        self.stop()

    def checkpoint(self, doing: Message | None, done: float | None) -> None:
        if self._stopping:
            raise Cancelled
        super().checkpoint(doing, done)

    def _train(self) -> Result | None:
        try:
            self._experiment = self._make_experiment()
            self._run = self._experiment.run(replays=True)
        except Cancelled:
            return None
        try:
            self._run.train(self._after_epoch)
        except Cancelled:
            if not self._run.begun:
                return None
        with watched_by(super().checkpoint):
            self.progressed.emit(msg("Scoring…"), None)
            result = self._experiment.result(self._run.outcome())
            result.verdict  # noqa: B018  (worked out here, so that the window finds it ready)
        return result

    def _after_epoch(self, epoch: Epoch) -> None:
        self.epoch.emit(epoch)
        framed = time.perf_counter() >= self._frame_due
        if framed:
            self._send_frame()
        if self._paused or self._pace:
            self._hold(framed)

    def _send_frame(self) -> None:
        self.painted.clear()
        sent = time.perf_counter()
        run = self._run
        self.frame.emit(Frame(run.network, self._experiment.dataset, copied(run.weights), run.trail))
        if not self._stopping:
            self.painted.wait(_PAINT_SECONDS)
        self._frame_due = max(sent + _FRAME_SECONDS, time.perf_counter() + _LEAST_WORK_SECONDS)

    def _hold(self, framed: bool) -> None:
        """Wait out a pause, or the rest of this epoch's share of a second."""
        while not self._stopping:
            if not framed and (self._paused or 0 < (self._pace or 0) * _FRAME_SECONDS < 1):
                self._send_frame()
                framed = True
            with self._orders:
                if self._steps:
                    self._steps -= 1
                    break
                if not self._paused:
                    left = self._epoch_began + 1 / self._pace - time.perf_counter() if self._pace else 0
                    if left <= 0:
                        break
                    self._orders.wait(left)
                elif framed:
                    self._orders.wait()
        # Time lost to painting is made up over the next few epochs, so that the pace holds on average.
        now = time.perf_counter()
        self._epoch_began = min(now, max(self._epoch_began + 1 / (self._pace or 1), now - _PAINT_SECONDS))

"""All of the window's thread code: short jobs, and the workers that train and compare."""

import gc
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, QThread, QTimer, Signal

from annstudio.analysis.standings import Report
from annstudio.core.arrays import Weights, copied
from annstudio.core.errors import AnnError
from annstudio.core.progress import Cancelled, watched_by
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Dataset
from annstudio.networks.base import Network
from annstudio.training.experiment import Experiment
from annstudio.training.history import Epoch
from annstudio.training.result import Result

T = TypeVar("T")

_FRAME_SECONDS = 0.046
_LEAST_WORK_SECONDS = 0.025
_PAINT_SECONDS = 0.05

_alive: set["Job"] = set()
_running: ContextVar["Job | None"] = ContextVar("job", default=None)


def busy() -> bool:
    return bool(_alive)


def stop_all() -> None:
    """End every thread and drop its result. Qt aborts the process if one outlives its object."""
    for job in list(_alive):
        job.cancel()
    for job in list(_alive):
        job.wait()


def on_window_thread(work: Callable[[], T]) -> T:
    """Have the window's thread do a moment's work with widgets. A job that waits for it can still be cancelled."""
    if (job := _running.get()) is None:
        return work()
    answer: Future[T] = Future()
    job.asked.emit(work, answer)
    while not wait([answer], _FRAME_SECONDS).done:
        job.checkpoint(None, None)
    return answer.result()


def collect_on_window_thread(owner: QObject) -> QTimer:
    """Left to itself, Python may collect Qt objects on a worker's thread, which crashes."""

    def collect() -> None:
        for generation, (count, threshold) in enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True)):
            if count <= threshold:
                return
            gc.collect(generation)

    gc.disable()
    timer = QTimer(owner, interval=1000)
    timer.timeout.connect(collect)
    timer.start()
    return timer


class Job(QThread):
    """Runs `work` off the window's thread, then calls `done` or `failed` back on it, unless cancelled."""

    progressed = Signal(object, object)
    asked = Signal(object, object)

    def __init__(self, work: Callable[[], T], done: Callable[[T], None], failed: Callable[[Message], None]) -> None:
        super().__init__()
        # OpenBLAS keeps large buffers on the stack, and macOS gives a thread only half a megabyte.
        self.setStackSize(16 * 2**20)
        self._work: Callable[[], Any] = work
        self._done: Callable[[Any], None] = done
        self._failed = failed
        self._value: Any = None
        self._error: BaseException | None = None
        self._dropped = False
        self._told: tuple[Message | None, float | None] = None, None
        self.finished.connect(self._deliver)
        self.asked.connect(self._serve)

    def begin(self) -> None:
        _alive.add(self)
        self.start()

    def cancel(self) -> None:
        self._dropped = True
        self.requestInterruption()

    def run(self) -> None:
        _running.set(self)
        try:
            with watched_by(self.checkpoint):
                self._value = self._work()
        except (Cancelled, Exception) as error:
            self._error = error

    def checkpoint(self, doing: Message | None, done: float | None) -> None:
        if self._dropped:
            raise Cancelled
        # Nobody can see less than a hundredth.
        told = doing, None if done is None else round(done, 2)
        if told != (None, None) and (done is None or told != self._told):
            self._told = told
            self.progressed.emit(doing, done)

    def _serve(self, work: Callable[[], T], answer: Future[T]) -> None:
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)

    def _deliver(self) -> None:
        self.wait()
        _alive.discard(self)
        self.deleteLater()
        if self._dropped:
            return
        if self._error is None:
            self._done(self._value)
        elif isinstance(self._error, AnnError):
            self._failed(self._error.message)
        elif isinstance(self._error, MemoryError):
            self._failed(msg("The computer ran out of memory. Use fewer rows or a smaller network."))
        else:
            self._failed(msg("Something went wrong inside the program: {error}", error=repr(self._error)))
            raise self._error


class Lane:
    """Runs one job at a time for its owner. A new job replaces the old, and none outlives the owner."""

    def __init__(self, owner: QObject) -> None:
        self._owner = owner
        self.job: Job | None = None

    def start(self, work: Callable[[], T], done: Callable[[T], None], failed: Callable[[Message], None]) -> Job:
        def ending(callback: Callable[[Any], None]) -> Callable[[Any], None]:
            def end(value: Any) -> None:
                self.job = None
                if shiboken6.isValid(self._owner):
                    callback(value)

            return end

        self.cancel()
        self.job = job = Job(work, ending(done), ending(failed))
        job.begin()
        return job

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()
            self.job = None


class StudyWorker(Job):
    """Runs a comparison or a search, which reports its standings as it goes."""

    reported = Signal(object)

    def __init__(
        self, work: Callable[[Report], T], done: Callable[[T], None], failed: Callable[[Message], None]
    ) -> None:
        super().__init__(lambda: self._study(work), done, failed)
        self._stopping = False

    def stop(self) -> None:
        """End early, and keep the best so far."""
        self._stopping = True

    def checkpoint(self, doing: Message | None, done: float | None) -> None:
        # Only once, since putting together what was found has checkpoints too.
        if self._stopping:
            self._stopping = False
            raise Cancelled
        super().checkpoint(doing, done)

    def _study(self, work: Callable[[Report], T]) -> T:
        try:
            return work(self.reported.emit)
        except Cancelled as stopped:
            raise AnnError(msg("It was stopped before any trial had ended.")) from stopped


@dataclass(frozen=True, eq=False)
class Frame:
    network: Network
    dataset: Dataset
    weights: Weights
    trail: list[Weights]


class TrainingWorker(Job):
    """Emits every epoch's numbers, and a frame just over twenty times a second.

    After a frame it waits a moment for `painted`. Otherwise a small network would never let go of the GIL long enough
    for the window to paint. Frames carry the run's number, since queued ones arrive even after a disconnect.
    """

    epoch = Signal(object)
    frame = Signal(int, object)

    def __init__(
        self,
        number: int,
        experiment: Callable[[], Experiment],
        done: Callable[[Result | None], None],
        failed: Callable[[Message], None],
    ) -> None:
        super().__init__(self._train, done, failed)
        self._number, self._make_experiment = number, experiment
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
        self.requestInterruption()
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
        self.frame.emit(self._number, Frame(run.network, self._experiment.dataset, copied(run.weights), run.trail))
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

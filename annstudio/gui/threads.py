"""Work off the window's thread."""

import gc
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, QThread, QTimer, Signal

from annstudio.analysis.standings import Report
from annstudio.core.errors import AnnError
from annstudio.core.progress import Cancelled, watched_by
from annstudio.core.text import Message, msg

T = TypeVar("T")

_CANCEL_CHECK_SECONDS = 0.05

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
    while not wait([answer], _CANCEL_CHECK_SECONDS).done:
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

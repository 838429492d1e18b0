"""The worker processes of this computer. Each has an executor of its own, since one death breaks a whole executor."""

import atexit
import pickle
import signal
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from annstudio.analysis.jobs import KILLED, ONE_THREAD, Shared, attempt, failure_of
from annstudio.core.errors import FileError
from annstudio.core.text import msg

_IDLE_SECONDS = 600

_lock = threading.Lock()
_idle: list[Any] = []
_busy: set[Any] = set()
_received: dict[Path, Any] = {}
"""In a worker, the shared values that it has read."""


class Processes:
    def __init__(self, count: int | None) -> None:
        from loky import cpu_count

        self.count: int = count or cpu_count()
        self._running: dict[Future[Any], Any] = {}
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def share(self, value: Any) -> Shared:
        try:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="annstudio-", ignore_cleanup_errors=True)
            with tempfile.NamedTemporaryFile(dir=self._folder.name, delete=False) as file:
                pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            raise FileError(
                msg("The table cannot be written to the temporary folder: {reason}.", reason=error.strerror)
            ) from error
        return Shared(file.name)

    def start(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Future[Any]:
        while True:
            executor = _borrow()
            try:
                job = executor.submit(_work, function, arguments)
            except BrokenExecutor:
                # It died while it was idle.
                _end(executor)
            else:
                self._running[job] = executor
                return job

    def collect(self, job: Future[Any]) -> Any:
        executor, error = self._running.pop(job), job.exception()
        if isinstance(error, BrokenExecutor):
            _end(executor)
            return KILLED
        _give_back(executor)
        return job.result() if error is None else failure_of(error)

    def attend(self) -> None:
        """A process that dies fails its own job, so there is nothing to look out for."""

    def close(self) -> None:
        for job, executor in self._running.items():
            (_give_back if job.done() else _end)(executor)
        self._running.clear()
        if self._folder:
            self._folder.cleanup()


# An executor that is still held while Python takes its modules apart prints a traceback.
@atexit.register
def shutdown() -> None:
    """End every worker process. The next job starts new ones."""
    with _lock:
        executors = [*_idle, *_busy]
        _idle.clear()
    for executor in executors:
        _end(executor)


def _borrow() -> Any:
    from loky import ProcessPoolExecutor

    with _lock:
        if not _idle:
            # Ctrl+C reaches every process of a terminal, and is the parent's to deal with.
            deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
            _idle.append(ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=ONE_THREAD, **deaf))
        _busy.add(executor := _idle.pop())
    return executor


def _give_back(executor: Any) -> None:
    with _lock, suppress(KeyError):
        _busy.remove(executor)
        _idle.append(executor)


def _end(executor: Any) -> None:
    with _lock:
        _busy.discard(executor)
    executor.shutdown(kill_workers=True)


def _work(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    for path in [path for path in _received if not path.exists()]:
        del _received[path]
    return attempt(function, *(_read(Path(one.key)) if isinstance(one, Shared) else one for one in arguments))


def _read(path: Path) -> Any:
    if path not in _received:
        with path.open("rb") as file:
            _received[path] = pickle.load(file)
    return _received[path]

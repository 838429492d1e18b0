"""Jobs on all the cores of this computer, or on a Dask scheduler, behind one interface."""

import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Self

from annstudio.analysis.cluster import Cluster
from annstudio.analysis.jobs import Backend, Failure, Shared
from annstudio.analysis.processes import Processes, shutdown
from annstudio.core.errors import SettingError
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg

__all__ = ["Failure", "Shared", "Workers", "shutdown"]

_TICK = 0.03


class Workers:
    """Runs jobs in the order given, `count` at a time. Leaving the `with` block drops those that are unfinished."""

    def __init__(self, scheduler: str | None = None, count: int | None = None) -> None:
        if count is not None and count < 1:
            raise SettingError(msg("The number of workers must be at least 1, not {n}.", n=count))
        address = (scheduler or "").strip()
        self._backend: Backend = Cluster(address, count) if address else Processes(count)
        self.count = self._backend.count
        self._waiting: deque[tuple[Any, Callable[..., Any], tuple[Any, ...]]] = deque()
        self._running: dict[Future[Any], Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.clear()
        self._running.clear()
        self._backend.close()

    @property
    def pending(self) -> int:
        """How many jobs `next` has yet to give."""
        return len(self._waiting) + len(self._running)

    def share(self, value: Any) -> Shared:
        """A handle for big data. Given to `submit` as an argument, it reaches the function as the value."""
        return self._backend.share(value)

    def submit(self, tag: Any, function: Callable[..., Any], *arguments: Any) -> None:
        self._waiting.append((tag, function, arguments))
        self._start_more()

    def next(self, timeout: float | None = None) -> tuple[Any, Any] | None:
        """The tag and the value or Failure of a finished job. None if no job is pending or the time is up."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while self._running:
            checkpoint()
            self._backend.attend()
            left = deadline - time.monotonic()
            if done := wait(self._running, min(max(left, 0), _TICK), FIRST_COMPLETED).done:
                job = next(job for job in self._running if job in done)
                finished = self._running.pop(job), self._backend.collect(job)
                self._start_more()
                return finished
            if left <= _TICK:
                break
        return None

    def _start_more(self) -> None:
        while self._waiting and len(self._running) < self.count:
            tag, function, arguments = self._waiting.popleft()
            self._running[self._backend.start(function, arguments)] = tag

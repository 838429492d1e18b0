"""How long work reports on itself and gets cancelled, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from annstudio.core.text import Message

Watcher = Callable[[Message | None, float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """Raised by a watcher to end the work. Like KeyboardInterrupt, it passes through `except Exception`."""


def checkpoint(doing: Message | None = None, done: float | None = None) -> None:
    """Call this every few tens of milliseconds of work, with what is being done and the share that is finished."""
    if (watcher := _watcher.get()) is not None:
        watcher(doing, done)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)

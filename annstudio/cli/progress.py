"""Progress on standard error."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from annstudio.core.progress import Cancelled, watched_by
from annstudio.core.text import Message, Text, percent


class ProgressLine:
    """One line that rewrites itself on a terminal; elsewhere, a line every few seconds."""

    def __enter__(self) -> "ProgressLine":
        self._live, self._width = sys.stderr.isatty(), 0
        self._interval = 0.1 if self._live else 5.0
        self._due = time.monotonic() + self._interval
        return self

    def show(self, *parts: Text) -> None:
        if (now := time.monotonic()) >= self._due:
            line = " ".join(map(str, parts))
            self._due, self._width = now + self._interval, max(self._width, len(line))
            print(line.ljust(self._width), end="\r" if self._live else "\n", file=sys.stderr)

    def __exit__(self, *_: object) -> None:
        if self._live:
            print(" " * self._width, end="\r", file=sys.stderr)


@contextmanager
def showing_trials() -> Iterator[None]:
    """Ctrl+C ends the trials, and keeps what they have found so far."""
    interrupted = threading.Event()

    def watch(doing: Message | None, done: float | None) -> None:
        if interrupted.is_set():
            interrupted.clear()
            raise Cancelled
        if doing:
            line.show(doing, *([] if done is None else [percent(round(done, 2))]))

    before = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        with ProgressLine() as line, watched_by(watch):
            yield
    except Cancelled:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, before)

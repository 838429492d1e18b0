"""Keeps a copy of unsaved work, so that the next start can offer it back after a crash."""

import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile, QObject, QTimer

from annstudio.core.text import Message, msg
from annstudio.files.project_file import Project, save_project
from annstudio.gui.intents import Session
from annstudio.gui.threads import Lane

_QUIET_MILLISECONDS = 1500


def folder() -> Path:
    return platformdirs.user_state_path("annstudio", appauthor=False) / "recovery"


class Copy:
    """A recovery file. Its lock is held while a window owns it, and goes stale when that window's process dies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self.lock.unlock()


def abandoned() -> Copy | None:
    """The newest copy that no running window owns."""
    paths = sorted(folder().glob("*.annproj"), key=lambda path: path.stat().st_mtime, reverse=True)
    return next((copy for copy in map(Copy, paths) if copy.lock.tryLock(0)), None)


class Recovery(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._lane = session, Lane(self)
        self._copy: Copy | None = None
        self._written: Project | None = None
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._timer.timeout.connect(self.update)
        for signal in (session.runs_changed, session.settings_changed, session.status_changed):
            signal.connect(self._soon)

    def take_over(self, copy: Copy) -> None:
        """Recovered work stays protected by the same file."""
        self.end()
        self._copy = copy

    def update(self) -> None:
        project = self._session.project()
        if self._lane.job:
            self._soon()
        elif not self._session.has_unsaved_work:
            self.end()
        elif not project.same_as(self._written):
            copy = self._copy = self._copy or Copy(folder() / f"{secrets.token_hex(8)}.annproj")
            self._written = project
            self._lane.start(lambda: _write(project, copy), lambda _: None, self._failed)

    def end(self) -> None:
        self._timer.stop()
        if job := self._lane.job:
            self._lane.cancel()
            job.wait()
        if self._copy:
            self._copy.delete()
        self._copy = self._written = None

    def _soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _failed(self, error: Message) -> None:
        self._session.report(msg("No recovery copy could be kept, so save your project. {error}", error=error))


def _write(project: Project, copy: Copy) -> None:
    # If the folder cannot be made, saving says so in the user's terms.
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    if not copy.lock.isLocked():
        copy.lock.tryLock(0)
    save_project(project, copy.path)

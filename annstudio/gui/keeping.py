"""The questions that keep work from being lost: before closing or replacing it, and after a crash."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from annstudio.core.text import tr
from annstudio.gui import file_dialogs, recovery
from annstudio.gui.intents import Session

Action = Callable[[], object]
Role = QMessageBox.ButtonRole


class Keeper(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.recovery = recovery.Recovery(session)
        session.project_wanted.connect(self._open)

    def save(self, rename: bool = False, then: Action = lambda: None) -> None:
        session = self._session
        path = None if rename else session.project_path
        stem = "" if session.table is None else Path(session.table.name).stem
        if path := path or file_dialogs.ask_save(self._window, stem or tr("project"), file_dialogs.PROJECT):
            session.projects.save(path, then)

    def new(self) -> None:
        self.once_safe(self._session.projects.new)

    @property
    def would_lose_work(self) -> bool:
        return self._session.has_unsaved_work or self._session.running.has_run_long

    def once_safe(self, then: Action) -> None:
        """Do something that drops the present work, once the user has saved that work or let it go."""
        session = self._session
        if not self.would_lose_work:
            then()
            return
        self._ask(
            tr("Save your work as a project?"),
            tr("A project keeps the table, the settings and every run. What is not saved will be lost."),
            (tr("Save"), Role.AcceptRole, lambda: session.running.stop(then=lambda: self.save(then=then))),
            (tr("Don't save"), Role.DestructiveRole, then),
            (tr("Cancel"), Role.RejectRole, lambda: None),
        )

    def offer_recovery(self) -> None:
        if not (copy := recovery.abandoned()):
            return
        when = datetime.fromtimestamp(copy.path.stat().st_mtime).strftime("%Y-%m-%d %H:%M")
        self._ask(
            tr("ANN Studio did not close properly last time."),
            tr("Unsaved work from {when} can be brought back.", when=when),
            (
                tr("Bring it back"),
                Role.AcceptRole,
                lambda: self._session.projects.recover(copy.path, lambda: self.recovery.take_over(copy)),
            ),
            (tr("Delete it"), Role.DestructiveRole, copy.delete),
            (tr("Ask next time"), Role.RejectRole, copy.lock.unlock),
        )

    def _open(self, path: Path) -> None:
        self.once_safe(lambda: self._session.projects.open(path))

    def _ask(self, question: str, detail: str, *answers: tuple[str, Role, Action]) -> None:
        box = QMessageBox(QMessageBox.Icon.Question, "ANN Studio", question, parent=self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setInformativeText(detail)
        buttons = [box.addButton(text, role) for text, role, _ in answers]
        buttons[0].setProperty("role", "primary")
        buttons[0].style().polish(buttons[0])
        box.setDefaultButton(buttons[0])
        actions = {button: action for button, (_, _, action) in zip(buttons, answers, strict=True)}
        box.finished.connect(lambda: actions.get(box.clickedButton(), answers[-1][2])())  # type: ignore[call-overload]
        box.open()

"""The main window. It is built from the session's state, and built again when the colours or the language change."""

import gc
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QPushButton, QStackedWidget, QToolButton

from annstudio.analysis import workers
from annstudio.core.language import current as current_language
from annstudio.examples.base import Example
from annstudio.gui import language, preferences, theme, threads
from annstudio.gui.commands import Commands
from annstudio.gui.focus import move_focus
from annstudio.gui.intents import Session
from annstudio.gui.intents.files import NETWORK_SUFFIX, PROJECT_SUFFIX
from annstudio.gui.keeping import Keeper
from annstudio.gui.state import ReadRequest, Tab
from annstudio.gui.status import ProblemBanner, StatusBar
from annstudio.gui.welcome import Welcome
from annstudio.gui.widgets import column, finish_typing, panel

if TYPE_CHECKING:
    from annstudio.gui.workbench import Workbench

_ONCE_THE_DIALOG_SHOWS = 300


@cache
def _loaded_workbench() -> type["Workbench"]:
    from annstudio.gui.workbench import Workbench

    # The modules stay for good, and a full collection that went through them would stall the window.
    gc.freeze()
    return Workbench


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._collector = threads.collect_on_window_thread(self)
        self.session = Session(self)
        self.keeper = Keeper(self, self.session)
        self._may_close = False
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.logo())
        self.resize(1280, 720)
        self._build()
        for signal in (self.session.table_changed, self.session.runs_changed, self.session.status_changed):
            signal.connect(self._follow)
        self.session.file_expected.connect(lambda: QTimer.singleShot(_ONCE_THE_DIALOG_SHOWS, self, lambda: self.bench))
        self.session.preview_wanted.connect(self._preview)
        self.session.comparing.view_wanted.connect(self._show_example)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._rebuild)

    def _build(self) -> None:
        language.apply()
        theme.apply(preferences.theme_choice(), language.file_dialog_labels())
        self._bench: Workbench | None = None
        self.commands = Commands(self, self.session, self.keeper, lambda: self.bench)
        self.commands.look_chosen.connect(self._rebuild, Qt.ConnectionType.QueuedConnection)
        self.setMenuBar(self.commands.menus)
        self.addToolBar(self.commands.toolbar)
        self.status = StatusBar(self.session)
        self.setStatusBar(self.status)
        self.banner = ProblemBanner(self.session)
        self.welcome = Welcome(self.session, self.commands.dialogs)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(panel(column(self.banner, self._pages, gap=0)))
        self.banner.redraw()
        self._follow()

    @property
    def bench(self) -> "Workbench":
        """Built when it is first needed. With the plotting library, it takes as long as the rest of the start."""
        if self._bench is None:
            self._bench = _loaded_workbench()(self.session)
            self._pages.addWidget(self._bench)
        return self._bench

    def _rebuild(self) -> None:
        self.session.mistyped.clear()
        self.removeToolBar(self.commands.toolbar)
        central = self.takeCentralWidget()
        assert central
        # Deleted at once, or Qt would spend most of the time giving the new colours to the old widgets.
        for old in (self.commands, self.commands.toolbar, self.commands.menus, central):
            old.deleteLater()
            QCoreApplication.sendPostedEvents(old, QEvent.Type.DeferredDelete)
        before = current_language()
        self._build()
        if current_language() != before:
            # The warnings beside answers are cells of a table, and so are already in words.
            self.session.predicting.ask_again()
            self.session.forecasting.ask_again()

    def _follow(self) -> None:
        table, project = self.session.table, self.session.project_path
        self._pages.setCurrentWidget(self.welcome if table is None and not self.session.runs else self.bench)
        name = project.name if project else "" if table is None else table.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – ANN Studio" if name else "ANN Studio[*]")
        self.setWindowModified(self.session.has_unsaved_work)

    def _preview(self, request: ReadRequest) -> None:
        from annstudio.gui.reading_dialog import ReadingDialog

        ReadingDialog(self, self.session, request).open()

    def _show_example(self, example: Example) -> None:
        from annstudio.gui.example_view import ExampleView

        ExampleView(self, self.session, example).open()

    def focusNextPrevChild(self, next: bool) -> bool:
        return move_focus(self, next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt lets Enter press a button only in a dialog."""
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(focused, QPushButton | QToolButton):
            focused.click()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            self.session.reader.expect_file()
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """On the Predict tab, a table is rows to answer; anywhere else it is opened."""
        session = self.session
        for path in (Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()):
            if (
                session.tab is Tab.PREDICT
                and session.model
                and path.suffix.lower() not in (NETWORK_SUFFIX, PROJECT_SUFFIX)
            ):
                session.predicting.ask_file(path)
            else:
                session.files.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if not self.session.background.finish() and not self._may_close:
            event.ignore()
        elif self.keeper.would_lose_work and not self._may_close:
            event.ignore()
            self.keeper.once_safe(self.close_regardless)
        else:
            threads.stop_all()
            workers.shutdown()
            self.keeper.recovery.end()
            self._collector.stop()

    def close_regardless(self) -> None:
        self._may_close = True
        self.close()

"""What happens on an error that nobody foresaw: a log entry and a dialog, and the window lives on."""

import faulthandler
import logging
import platform
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

import platformdirs
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from annstudio.core.text import tr


def log_path() -> Path:
    return platformdirs.user_log_path("annstudio", appauthor=False) / "annstudio.log"


class FailureReporter(QObject):
    _failed = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._log = logging.Logger("annstudio")
        self._seen: set[str] = set()
        self.box = QMessageBox(QMessageBox.Icon.Critical, "ANN Studio", "", QMessageBox.StandardButton.Ok, window)
        self.box.setTextFormat(Qt.TextFormat.PlainText)
        # Queued, since the error may come from another thread, or from the middle of painting.
        self._failed.connect(self._show, Qt.ConnectionType.QueuedConnection)
        with suppress(OSError):
            log_path().parent.mkdir(parents=True, exist_ok=True)
            handler = RotatingFileHandler(log_path(), maxBytes=10**6, backupCount=1, encoding="utf-8")
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            self._log.addHandler(handler)

    def install(self) -> None:
        sys.excepthook = self.report
        if sys.stderr:
            faulthandler.enable()

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = "".join(traceback.format_exception(kind, error, trace))
        self._log.error("Python %s on %s\n%s", platform.python_version(), platform.platform(), details)
        self._failed.emit(details)

    def _show(self, details: str) -> None:
        # An error in drawing comes again with every frame, and must not bring the dialog back each time.
        if details in self._seen:
            return
        self._seen.add(details)
        self.box.setText(
            tr(
                "Something went wrong inside ANN Studio. Your work is still here, and it is wise to save it now.\n\n"
                "The details are in {path}",
                path=str(log_path()),
            )
        )
        self.box.setDetailedText(details)
        self.box.open()

"""Starts the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from annstudio.gui.failures import FailureReporter
from annstudio.gui.window import MainWindow


def open_window(path: str | None) -> int:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("ANN Studio")
    # Qt's loop would otherwise swallow Ctrl+C in the terminal.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow()
    room = window.screen().availableSize()
    if room.width() > window.width() and room.height() > window.height():
        window.show()
    else:
        window.showMaximized()
    FailureReporter(window).install()
    if path:
        window.session.files.open(Path(path))
    window.keeper.offer_recovery()
    return app.exec()

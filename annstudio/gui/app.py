"""Starts the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication


def open_window(path: str | None) -> int:
    # The window turns the collector off anyway, and loading its modules is a tenth quicker without it.
    gc.disable()
    from annstudio.gui.failures import FailureReporter
    from annstudio.gui.window import MainWindow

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

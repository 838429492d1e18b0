"""Shows the manual's pages."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from annstudio.core.resources import resource
from annstudio.core.text import tr
from annstudio.gui.widgets import STRETCH, button, column, row


class ManualViewer(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Manual"))
        self.resize(860, 640)
        self.browser = QTextBrowser()
        self.browser.setAccessibleName(tr("Manual"))
        self.browser.document().setDocumentMargin(16)
        self.browser.setSource(QUrl.fromLocalFile(str(resource("manual", "README.md"))))
        back = button(tr("Back"), tr("The page before"), self.browser.backward, "arrow-left")
        contents = button(tr("Contents"), tr("The list of pages"), self.browser.home, "format-list-bulleted")
        self.setLayout(column(row(back, contents, STRETCH), self.browser, margin=8))

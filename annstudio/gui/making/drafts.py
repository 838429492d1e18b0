"""A dialog that makes a table, and does not let what was made be closed away by accident."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QPushButton, QWidget

from annstudio.core.table import Table
from annstudio.core.text import tr
from annstudio.data.setup import Setup
from annstudio.gui.intents import Session
from annstudio.gui.widgets import Dialog, button
from annstudio.networks.base import Network


class Draft(Dialog):
    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent, title)
        self._session = session
        self.ok = button(tr("Use this table"), tr("Open it as the table to train on"), self._confirm, role="primary")
        self.cancel = button(tr("Cancel"), tr("Leave the open table as it is"), self.reject)

    @property
    def has_handiwork(self) -> bool:
        return False

    def _confirm(self) -> None:
        raise NotImplementedError

    def _use(self, table: Table, setup: Setup, network: Network) -> None:
        self._session.files.adopt(table, setup=setup, network=network)
        self.accept()

    def open(self) -> None:
        # Enter belongs to the canvas and the fields, and must not press whichever button came first.
        for one in self.findChildren(QPushButton):
            one.setAutoDefault(one.isDefault())
        super().open()

    def reject(self) -> None:
        if not self.has_handiwork:
            super().reject()
            return
        box = QMessageBox(QMessageBox.Icon.Question, self.windowTitle(), tr("Throw this drawing away?"), parent=self)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDefaultButton(box.addButton(tr("Keep drawing"), QMessageBox.ButtonRole.RejectRole))
        away = box.addButton(tr("Throw it away"), QMessageBox.ButtonRole.DestructiveRole)
        away.clicked.connect(self._throw_away, Qt.ConnectionType.QueuedConnection)
        box.open()

    def _throw_away(self) -> None:
        self.done(QDialog.DialogCode.Rejected)

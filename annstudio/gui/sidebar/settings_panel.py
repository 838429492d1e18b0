"""The settings of the network, and those for splitting and scaling the table."""

from PySide6.QtWidgets import QWidget

from annstudio.core.text import tr
from annstudio.gui.intents import Session
from annstudio.gui.settings_form import Fold, SettingsForm
from annstudio.gui.widgets import STRETCH, button, column, label, panel, row, scrolling, show_text
from annstudio.training.tasks import handler_of


class SettingsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.network, self.data = SettingsForm(session.mistyped), SettingsForm(session.mistyped)
        self.data_fold = Fold(tr("Split and scaling"), self.data)
        self.error, self.cautions = label(role="error", wrap=True), label(role="caution", wrap=True)
        self.reset = button(
            tr("Defaults"), tr("Put this network's settings back"), session.preparing.reset_network, role="link"
        )
        forms = column(self.network, self.data_fold, STRETCH, gap=4)
        forms.setContentsMargins(0, 0, 2, 0)
        heading = row(label(tr("Settings"), "heading"), STRETCH, self.reset)
        self.setLayout(column(heading, self.error, self.cautions, scrolling(panel(forms)), gap=4))
        self.network.changed.connect(session.preparing.set_network)
        self.data.changed.connect(session.preparing.set_setup)
        session.settings_changed.connect(self._redraw)
        session.checked.connect(self._show_check)
        self._redraw()
        self._show_check()

    def _redraw(self) -> None:
        session = self._session
        columns = list(session.table or ())
        self.network.draw(session.network, columns)
        self.data.draw(session.setup, columns, without=handler_of(session.network).unused)

    def _show_check(self) -> None:
        session = self._session
        # The picker already tells why a kind does not suit the table.
        show_text(self.error, [None if session.network.key in session.objections else session.check.error])
        show_text(self.cautions, session.check.cautions)

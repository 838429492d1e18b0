"""The settings of the network, and those for splitting and scaling the table."""

from PySide6.QtWidgets import QWidget

from annstudio.core.table import Table
from annstudio.core.text import tr
from annstudio.gui import file_dialogs
from annstudio.gui.intents import Session
from annstudio.gui.settings_form import Fold, SettingsForm
from annstudio.gui.widgets import STRETCH, button, column, label, panel, row, scrolling, show_text
from annstudio.networks.series.base import SeriesNetwork
from annstudio.training.tasks import handler_of

_FORECASTERS_ONLY = ("horizon", "retrain_every", "retrain_error")


class SettingsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.network, self.data = SettingsForm(session.mistyped), SettingsForm(session.mistyped)
        self.test_file = button(
            "", tr("Test on a second file, in place of a share of this one"), self._toggle_test_file
        )
        self.data_fold = Fold(tr("Split and scaling"), panel(column(self.data, self.test_file, gap=4)))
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
        session.runs_changed.connect(self._redraw)
        session.checked.connect(self._redraw)
        session.checked.connect(self._show_check)
        self._redraw()
        self._show_check()

    def _redraw(self) -> None:
        session = self._session
        columns = list(session.table or ())
        unused, test = handler_of(session.network).unused, session.setup.test_rows
        result = session.shown.result if session.shown and session.shown.table is session.table else None
        network = session.network
        maps = isinstance(network, SeriesNetwork) and not network.forecasts(len(session.roles.inputs))
        self.network.draw(
            network,
            columns,
            without=_FORECASTERS_ONLY if maps else (),
            guesses=result.chosen if result and result.requested == network else {},
        )
        self.data.draw(session.setup, columns, without=unused if test is None else {*unused, "test"})
        self.test_file.setVisible("test" not in unused and session.table is not None)
        name = test.name[:22].replace("&", "&&") if isinstance(test, Table) else tr("chosen rows")
        self.test_file.setText(tr("Test on another file…") if test is None else tr("Testing on {name}  ✕", name=name))

    def _toggle_test_file(self) -> None:
        if self._session.setup.test_rows is not None:
            self._session.files.open_test_table(None)
        elif path := file_dialogs.ask_open(self, file_dialogs.TABLES):
            self._session.files.open_test_table(path)

    def _show_check(self) -> None:
        session = self._session
        # The picker already tells why a kind does not suit the table.
        show_text(self.error, [None if session.network.key in session.objections else session.check.error])
        show_text(self.cautions, session.check.cautions)

"""The open table in three lines: its name, its rows, and what is predicted from what."""

from PySide6.QtWidgets import QWidget

from annstudio.core.text import counted, msg, tr
from annstudio.gui.intents import Session
from annstudio.gui.widgets import ElidedLabel, column, label


class TableBrief(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name, self.rows, self.roles = ElidedLabel("heading"), label(role="muted", wrap=True), ElidedLabel("muted")
        self.setLayout(column(self.name, self.rows, self.roles, gap=2))
        for signal in (session.table_changed, session.settings_changed, session.checked):
            signal.connect(self._redraw)
        self._redraw()

    def _redraw(self) -> None:
        table, check = self._session.table, self._session.check
        if table is None:
            self.name.set(msg("No table is open"))
            self.rows.setText(tr("Open one to train a network."))
            self.roles.set("")
            return
        self.name.set(table.name or msg("Pasted table"))
        rows = counted(table.rows, "{n} row", "{n} rows")
        held = [msg("{n} to validate", n=check.rows["validation"])] if "validation" in check.rows else []
        held += [msg("{n} to test", n=check.rows["test"])] if "test" in check.rows else []
        self.rows.setText(tr("{rows}, {held}", rows=rows, held=held) if held else str(rows))
        inputs = counted(len(check.roles.inputs), "{n} input", "{n} inputs")
        targets = check.roles.targets
        if check.pending:
            inputs = msg("Looking at the columns…")
        elif targets and not check.roles.inputs and not check.error:
            inputs = msg("its own past")
        self.roles.set(msg("{inputs} → {targets}", inputs=inputs, targets=targets) if targets else inputs)

"""Every run so far. Clicking one brings back its table, settings and results."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QMenu, QTableWidget, QTableWidgetItem

from annstudio.core.text import Text, counted, msg, tr
from annstudio.gui.intents import Session
from annstudio.gui.record import Record
from annstudio.gui.widgets import fitted, tip

_NAME_PIXELS = 150
_MOST_NAMED = 3


class RunsList(QTableWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(0, 7)
        self._session = session
        self.setAccessibleName(tr("Runs"))
        self.setHorizontalHeaderLabels(
            [
                tr("Run"),
                tr("Network"),
                tr("Table"),
                tr("Settings that differ"),
                tr("Epochs"),
                tr("Time"),
                tr("Score"),
            ]
        )
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(3, QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 0 8px 0 1px }")
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setMinimumHeight(2 * self.fontMetrics().height() + 26)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer)
        self.cellClicked.connect(self._choose)
        session.runs_changed.connect(self._redraw)
        self._redraw()

    def _redraw(self) -> None:
        session = self._session
        self.setRowCount(len(session.runs))
        for at, record in enumerate(session.runs):
            for column, text in enumerate(map(str, self._cells(record))):
                if (item := self.item(at, column)) is None or item.text() != text:
                    self.setItem(at, column, item := QTableWidgetItem(text))
                    item.setToolTip(tip(text))
        if session.shown:
            self.setCurrentCell(session.runs.index(session.shown), 0)
        else:
            self.clearSelection()

    def _cells(self, record: Record) -> list[Text]:
        table, targets = record.table, record.setup.targets
        name: Text = (
            "" if table is None else fitted(table.name or msg("Pasted table"), self.fontMetrics(), _NAME_PIXELS)
        )
        if targets:
            shown = [fitted(target, self.fontMetrics(), _NAME_PIXELS) for target in targets[:2]]
            name = msg("{table} → {targets}", table=name, targets=shown)
        differences = tr(", ").join(map(str, _differences(record))) or msg("defaults")
        cells: list[Text] = [str(record.number), record.network.title, name, differences]
        if result := record.result:
            return [
                *cells,
                f"{result.epochs:,}",
                msg("{n} s", n=f"{result.outcome.seconds:.2f}"),
                result.assessment.headline,
            ]
        return [
            *cells,
            "",
            "",
            msg("failed") if record.error else msg("learning…") if record is self._session.learning else "",
        ]

    def _choose(self, at: int) -> None:
        if at >= 0:
            self._session.running.show(self._session.runs[at])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentRow()
        if event.matches(QKeySequence.StandardKey.Delete) and self._session.shown:
            self._session.running.remove(self._session.shown)
            return
        super().keyPressEvent(event)
        if self.currentRow() != before:
            self._choose(self.currentRow())

    def _offer(self, where: QPoint) -> None:
        if (at := self.rowAt(where.y())) >= 0:
            record, menu = self._session.runs[at], QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            remove = menu.addAction(tr("Remove this run"), lambda: self._session.running.remove(record))
            remove.setEnabled(record is not self._session.learning)
            menu.popup(self.viewport().mapToGlobal(where))


def _differences(record: Record) -> Iterator[Text]:
    if record.origin:
        yield record.origin
    if record.table is None:
        return
    if inputs := record.setup.inputs:
        named = len(inputs) <= _MOST_NAMED
        yield msg("from {inputs}", inputs=inputs) if named else counted(len(inputs), "{n} input", "{n} inputs")
    for group in (record.network, record.setup):
        unusual = group.unusual()
        for name, about, value in group.walk():
            if name in unusual:
                yield msg("{setting} = {value}", setting=about.label, value=about.in_brief(value))

"""A line for each column: its type, its role and a summary. One click changes the role."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from annstudio.core.text import tr
from annstudio.data.summary import TYPE_NAMES
from annstudio.gui import theme
from annstudio.gui.figures.sheet_view import ROOT, Index, Role
from annstudio.gui.intents import Session, editing
from annstudio.gui.widgets import tip
from annstudio.training.tasks import handler_of

ROLE_AT: dict[int, editing.Role] = {2: "input", 3: "target", 4: "ignore"}
_HELD = Role.UserRole


class ColumnsModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.names: list[str] = []
        self._holders: dict[str, set[str]] = {}

    def refresh(self) -> None:
        names, roles = list(self._session.table or ()), self._session.roles
        ignored = set() if self._session.check.pending else set(names) - {*roles.inputs, *roles.targets}
        self._holders = {"input": set(roles.inputs), "target": set(roles.targets), "ignore": ignored}
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()
        elif names:
            self.dataChanged.emit(self.index(0, 0), self.index(len(names) - 1, 5))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, 5)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 6

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name, at = self.names[index.row()], index.column()
        if at in ROLE_AT:
            held = name in self._holders[ROLE_AT[at]]
            if role == Role.AccessibleTextRole:
                return f"{name}: {self.headerData(at, Qt.Orientation.Horizontal)}: {tr('yes') if held else tr('no')}"
            return held if role == _HELD else None
        if role == Role.ForegroundRole and (at or name in self._holders["ignore"]):
            return QColor(theme.current().muted)
        summary = self._session.summaries.get(name)
        text = (
            name
            if at == 0
            else ""
            if summary is None
            else str(TYPE_NAMES[summary.type] if at == 1 else summary.contents)
        )
        return text if role == Role.DisplayRole else tip(text) if role == Role.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.TextAlignmentRole and section not in ROLE_AT:
            return Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ToolTipRole and ROLE_AT.get(section) == "target":
            return tip(tr("Your first choice replaces the guess. Further ones are added to it."))
        target = str(handler_of(self._session.network).target_role)
        titles = (tr("Column"), tr("Type"), tr("Input"), target, tr("Ignore"), tr("Summary"))
        return titles[section] if role == Role.DisplayRole else None


class RoleDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        current, centre, held = theme.current(), QPointF(option.rect.center()) + QPointF(0.5, 0.5), index.data(_HELD)
        colours = {"input": current.accent, "target": current.classes[1], "ignore": current.muted}
        colour = QColor(colours[ROLE_AT[index.column()]] if held else current.faint)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1.2))
        painter.drawEllipse(centre, 6, 6)
        if held:
            painter.setBrush(colour)
            painter.drawEllipse(centre, 3, 3)
        painter.restore()


class ColumnsView(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self._session = session
        self.columns = ColumnsModel(session)
        self.columns.setParent(self)
        self.setModel(self.columns)
        self.setAccessibleName(tr("Columns and their roles"))
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for at in ROLE_AT:
            self.setItemDelegateForColumn(at, RoleDelegate(self))
        self._anchor = 0
        self.clicked.connect(self._choose)
        for signal in (session.table_changed, session.settings_changed, session.checked):
            signal.connect(self.columns.refresh)
        session.table_changed.connect(self._fit)
        self.columns.headerDataChanged.connect(self._fit_roles)
        self.columns.refresh()
        self._fit()

    def _fit(self) -> None:
        advance = self.fontMetrics().horizontalAdvance
        longest = max((advance(name) for name in self.columns.names[:200]), default=0)
        self.setColumnWidth(0, min(max(longest + 16, 70), 150))
        self.setColumnWidth(1, advance(str(TYPE_NAMES["number"])) + 12)
        self._fit_roles()
        self._anchor = 0

    def _fit_roles(self) -> None:
        advance = self.fontMetrics().horizontalAdvance
        for at in ROLE_AT:
            self.setColumnWidth(at, advance(self.columns.headerData(at, Qt.Orientation.Horizontal)) + 12)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: Index) -> None:
        """With Shift, every column from the last one clicked gets the role."""
        if index.column() in ROLE_AT:
            if QApplication.keyboardModifiers() != Qt.KeyboardModifier.ShiftModifier:
                self._anchor = index.row()
            first, last = sorted((self._anchor, index.row()))
            self._session.editing.set_role(self.columns.names[first : last + 1], ROLE_AT[index.column()])

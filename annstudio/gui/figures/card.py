"""One picture: its title, its controls, the figure and its key."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QSizePolicy, QToolButton

from annstudio.core.figures import Diagram, Figure, Notice, Plot, Sheet
from annstudio.core.table import Table
from annstudio.core.text import Text, tr
from annstudio.files.figure_numbers import numbers_of
from annstudio.gui import file_dialogs, theme
from annstudio.gui.figures.controls import ControlBar
from annstudio.gui.figures.diagram_view import DiagramView
from annstudio.gui.figures.key import key_html
from annstudio.gui.figures.plot_view import PlotView
from annstudio.gui.figures.printing import Shot, image_of, png_of, svg_of
from annstudio.gui.figures.sheet_view import SheetView, table_of
from annstudio.gui.intents import Session
from annstudio.gui.widgets import STRETCH, ElidedLabel, column, describe, discard, label, row, smaller

_SMALLEST_SAVED = QSize(560, 320)

_KEY_SECONDS = 0.4


class NoticeView(QLabel):
    def __init__(self) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", "muted")

    def draw(self, notice: Notice, polished: bool) -> None:
        self.setText(str(notice.message))


View = PlotView | DiagramView | SheetView | NoticeView
_VIEWS: dict[type, type[View]] = {Plot: PlotView, Diagram: DiagramView, Sheet: SheetView, Notice: NoticeView}


class Card(QFrame):
    chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.title = ElidedLabel("heading")
        self.controls = ControlBar()
        self.controls.chosen.connect(self.chosen)
        self._more = QToolButton()
        self._more.setIcon(theme.icon("dots-horizontal"))
        self._more.setStyleSheet("padding: 0")
        describe(self._more, tr("Copy or save"))
        self._more.clicked.connect(lambda: self._offer(self._more.geometry().bottomLeft()))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer)
        self.view: View = NoticeView()
        self.figure: Figure | None = None
        self._key_due = 0.0
        self._keyed: Text = ""
        self._key = label(role="muted", wrap=True)
        self._key.setTextFormat(Qt.TextFormat.RichText)
        self._key.setFont(smaller(self.font()))
        self._column = column(row(self.title, STRETCH, self.controls, self._more, gap=4), self.view, self._key, gap=2)
        self._column.setStretchFactor(self.view, 1)
        self._column.setContentsMargins(10, 6, 8, 6)
        self.setLayout(self._column)

    def draw(self, title: Text, figure: Figure, polished: bool = True) -> None:
        self.figure = figure
        self.title.set(title)
        if not isinstance(self.view, renderer := _VIEWS[type(figure)]):
            old = self.view
            self.view = SheetView(background=self._session.background) if renderer is SheetView else renderer()
            self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._column.replaceWidget(old, self.view)
            discard(old)
            if isinstance(self.view, PlotView):
                self.view.chosen.connect(self.chosen)
        self.view.setAccessibleName(str(title))
        self.view.draw(figure, polished)  # type: ignore[arg-type]
        self.controls.draw(figure.controls)
        self._more.setVisible(not isinstance(figure, Notice))
        # A colour bar's ends change with every frame, and each change lays the whole window out again.
        if polished or time.monotonic() > self._key_due or title != self._keyed:
            self._key_due, self._keyed = time.monotonic() + _KEY_SECONDS, title
            self._key.setText(key := key_html(figure))
            self._key.setVisible(bool(key))

    def menu(self) -> QMenu:
        menu, view, figure, exporting = QMenu(self), self.view, self.figure, self._session.exporting
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if isinstance(view, SheetView):
            menu.addAction(tr("Copy table"), view.copy).setEnabled(view.can_copy)
            menu.addAction(tr("Save as CSV…"), lambda: self._save_table(partial(table_of, view.cells.sheet)))
        elif isinstance(figure, Plot | Diagram):
            # Taken now, since a run that is learning draws on while the user picks a file.
            size = view.size().expandedTo(_SMALLEST_SAVED)
            ranges = view.zoom if isinstance(view, PlotView) else None
            shot = Shot(figure, self.title.text(), size.width(), size.height(), ranges)
            menu.addAction(tr("Copy image"), lambda: exporting.copy_picture(lambda: image_of(shot)))
            menu.addAction(tr("Save as PNG…"), lambda: self._save_picture(shot, file_dialogs.PNG))
            menu.addAction(tr("Save as SVG…"), lambda: self._save_picture(shot, file_dialogs.SVG))
            menu.addSeparator()
            menu.addAction(tr("Copy numbers"), lambda: exporting.copy_numbers(figure))
            menu.addAction(tr("Save numbers as CSV…"), lambda: self._save_table(partial(numbers_of, figure)))
        if isinstance(view, PlotView):
            menu.addSeparator()
            menu.addAction(tr("Undo zoom"), view.show_all)
        return menu

    def _offer(self, where: QPoint) -> None:
        self.menu().popup(self.mapToGlobal(where))

    def _save_table(self, table: Callable[[], Table]) -> None:
        if path := file_dialogs.ask_save(self, self.title.text(), file_dialogs.CSV):
            self._session.files.save_table(table, path)

    def _save_picture(self, shot: Shot, kind: file_dialogs.FileType) -> None:
        if path := file_dialogs.ask_save(self, shot.title, kind):
            render = svg_of if kind is file_dialogs.SVG else png_of
            self._session.exporting.save_picture(lambda: render(shot), path)

"""One picture: its title, its controls, the figure and its key."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QMenu, QSizePolicy, QToolButton

from annstudio.core.figures import Diagram, Figure, Notice, Plot, Sheet
from annstudio.core.text import Text, tr
from annstudio.gui import file_dialogs, theme
from annstudio.gui.figures.controls import ControlBar
from annstudio.gui.figures.diagram_view import DiagramView
from annstudio.gui.figures.key import key_html
from annstudio.gui.figures.plot_view import PlotView
from annstudio.gui.figures.sheet_view import SheetView, table_of
from annstudio.gui.intents import Session
from annstudio.gui.widgets import STRETCH, ElidedLabel, column, describe, discard, label, row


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
        self._key = label(role="muted", wrap=True)
        self._key.setTextFormat(Qt.TextFormat.RichText)
        self._key.setFont(DiagramView().font())
        self._column = column(row(self.title, STRETCH, self.controls, self._more, gap=4), self.view, self._key, gap=2)
        self._column.setContentsMargins(10, 6, 8, 6)
        self.setLayout(self._column)

    def draw(self, title: Text, figure: Figure, polished: bool = True) -> None:
        self.figure = figure
        self.title.set(title)
        if not isinstance(self.view, renderer := _VIEWS[type(figure)]):
            old, self.view = self.view, renderer()
            self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._column.replaceWidget(old, self.view)
            discard(old)
            if isinstance(self.view, PlotView):
                self.view.chosen.connect(self.chosen)
        self._column.setStretchFactor(self.view, 1)
        self.view.setAccessibleName(str(title))
        self.view.draw(figure, polished)  # type: ignore[arg-type]
        self.controls.draw(figure.controls)
        self._key.setText(key := key_html(figure))
        self._key.setVisible(bool(key))

    def menu(self) -> QMenu:
        menu, view = QMenu(self), self.view
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if isinstance(view, SheetView):
            menu.addAction(tr("Copy table"), view.copy).setEnabled(view.can_copy)
            menu.addAction(tr("Save as CSV…"), lambda: self._save_table(view.cells.sheet))
            return menu
        menu.addAction(tr("Copy image"), lambda: QApplication.clipboard().setPixmap(self.grab()))
        menu.addAction(tr("Save as PNG…"), self._save_image)
        if isinstance(view, PlotView):
            menu.addAction(tr("Undo zoom"), view.show_all)
        return menu

    def _offer(self, where: QPoint) -> None:
        self.menu().popup(self.mapToGlobal(where))

    def _save_table(self, sheet: Sheet) -> None:
        if path := file_dialogs.ask_save(self, self.title.text(), file_dialogs.CSV):
            self._session.files.save_table(lambda: table_of(sheet), path)

    def _save_image(self) -> None:
        image = self.grab().toImage()
        if path := file_dialogs.ask_save(self, self.title.text(), file_dialogs.PNG):
            self._session.files.save_image(image, path)

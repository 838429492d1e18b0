"""The small picture of what a unit responds to, shown beside that unit."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from annstudio.core.figures import Figure, Notice, Picture, Plot, Sheet
from annstudio.gui import theme
from annstudio.gui.figures.key import key_html
from annstudio.gui.figures.plot_view import PlotView
from annstudio.gui.figures.sheet_view import SheetView
from annstudio.gui.threads import Lane
from annstudio.gui.widgets import ElidedLabel, column, label

_WIDTH, _PLOT_HEIGHT, _CLEARANCE = 280, 190, 18


class ResponsePopup(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.ToolTip | Qt.WindowType.WindowTransparentForInput)
        colours = theme.current()
        self.setObjectName("response")
        self.setStyleSheet(f"#response {{ background: {colours.surface}; border: 1px solid {colours.faint}; }}")
        self.figure: Figure | None = None
        self.title, self._plot, self._sheet = ElidedLabel("heading"), PlotView(), SheetView()
        self._words = label(role="muted", wrap=True)
        self._words.setTextFormat(Qt.TextFormat.RichText)
        self._plot.setFixedHeight(_PLOT_HEIGHT)
        for view in (self._plot, self._sheet):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self.title, self._plot, self._sheet, self._words, margin=8, gap=2))
        self.setFixedWidth(_WIDTH)
        self._lane = Lane(self)

    @property
    def working(self) -> bool:
        return self._lane.job is not None

    def offer(self, picture: Picture, beside: QPoint) -> None:
        """It appears once the picture has been worked out."""

        def done(figure: Figure) -> None:
            self.title.set(picture.title)
            self._draw(figure)
            self._place(beside)

        self._lane.start(picture.draw, done, lambda problem: done(Notice(problem)))

    def withdraw(self) -> None:
        self._lane.cancel()
        self.hide()

    def _draw(self, figure: Figure) -> None:
        self.figure = figure
        self._plot.setVisible(isinstance(figure, Plot))
        self._sheet.setVisible(isinstance(figure, Sheet))
        if isinstance(figure, Plot):
            self._plot.draw(figure, True)
        elif isinstance(figure, Sheet):
            self._sheet.setFixedHeight((len(figure.row_names) + 1) * (self.fontMetrics().height() + 6) + 6)
            self._sheet.draw(figure)
        self._words.setText(key_html(Figure(caption=figure.message) if isinstance(figure, Notice) else figure))
        self._words.setVisible(bool(self._words.text()))

    def _place(self, beside: QPoint) -> None:
        layout = self.layout()
        assert layout
        layout.activate()
        self.setFixedHeight(max(layout.totalHeightForWidth(_WIDTH), layout.totalMinimumSize().height()))
        room = self.screen().availableGeometry()
        fits = beside.x() + _CLEARANCE + _WIDTH <= room.right()
        x = beside.x() + (_CLEARANCE if fits else -_CLEARANCE - _WIDTH)
        self.move(x, max(room.top(), min(beside.y() - self.height() // 2, room.bottom() - self.height())))
        self.show()

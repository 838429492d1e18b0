"""Pages of pictures. Only the visible page is worked out, and that off the window's thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from annstudio.core.errors import AnnError
from annstudio.core.figures import Figure, Notice, Page, Picture
from annstudio.core.text import Message, tr
from annstudio.gui.figures.card import Card
from annstudio.gui.figures.controls import ControlBar
from annstudio.gui.intents import Session
from annstudio.gui.threads import Lane
from annstudio.gui.widgets import STRETCH, column, discard, notice, panel, pills, row


@dataclass(frozen=True)
class Content:
    subject: object
    """What the pages are of. When it changes, work on the old subject's figures is dropped."""
    pages: Callable[[], Sequence[Page]]
    empty: Message
    """What to say when there are no pages."""
    at_rest: bool = True


class Board(QWidget):
    chosen = Signal(object)
    painted = Signal()

    def __init__(self, session: Session, content: Callable[[], Content]) -> None:
        super().__init__()
        self._session, self._content = session, content
        self._lane = Lane(self)
        self._subject: object = None
        self._stale = False
        self._wanted = ""
        self._widths: list[int] = []
        self.cards: list[Card] = []
        self.pills = pills(tr("Pages"))
        self.pills.currentChanged.connect(self._turn_to)
        self.controls = ControlBar()
        self.controls.chosen.connect(self.chosen)
        self._header = panel(row(self.pills, STRETCH, self.controls))
        self._header.hide()
        self.empty = notice()
        self._rows = [row(), row()]
        self._stack = column(*self._rows)
        self._area = row(self._stack)
        self._area.setStretch(0, 1)
        self._column = column(self._header, self.empty, self._area)
        self._column.setStretch(1, 1)
        self.setLayout(self._column)

    @property
    def working(self) -> bool:
        return self._lane.job is not None

    def refresh(self) -> None:
        if not self.isVisible():
            self.painted.emit()
            return
        content = self._content()
        # Frames that come while one is being worked out are merged, so a slow figure never builds a backlog.
        self._stale = self.working and content.subject is self._subject
        if self._stale:
            return
        self._subject, wanted = content.subject, self._wanted

        def work() -> tuple[Sequence[Page], int, list[Figure]]:
            pages = content.pages()
            at = next((at for at, page in enumerate(pages) if str(page.title) == wanted), 0)
            return pages, at, [_drawn(picture) for picture in pages[at].pictures] if pages else []

        self._lane.start(
            work,
            lambda done: self._show(content, *done),
            lambda error: self._show(replace(content, empty=error), [], 0, []),
        )

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _turn_to(self, at: int) -> None:
        self._wanted = self.pills.tabText(at)
        self._lane.cancel()
        self.refresh()

    def _show(self, content: Content, pages: Sequence[Page], at: int, figures: list[Figure]) -> None:
        if pages:
            self._show_header(pages, at)
            self._arrange([picture.width for picture in pages[at].pictures])
            for card, picture, figure in zip(self.cards, pages[at].pictures, figures, strict=True):
                card.draw(picture.title, figure, content.at_rest)
        else:
            self._show_message(content.empty)
        # A zero timer fires once the updates that were just asked for have been painted.
        QTimer.singleShot(0, self, self._after_paint)

    def _after_paint(self) -> None:
        self.painted.emit()
        if self._stale:
            self.refresh()

    def _show_message(self, message: Message) -> None:
        self._header.hide()
        self._arrange([])
        self.empty.setText(str(message))

    def _show_header(self, pages: Sequence[Page], at: int) -> None:
        titles = [str(page.title) for page in pages]
        self.pills.blockSignals(True)
        if titles != [self.pills.tabText(tab) for tab in range(self.pills.count())]:
            while self.pills.count():
                self.pills.removeTab(0)
            for title in titles:
                self.pills.addTab(title)
        self.pills.setCurrentIndex(at)
        self.pills.blockSignals(False)
        self.pills.setVisible(len(pages) > 1)
        self.controls.draw(pages[at].controls)
        self._header.setVisible(len(pages) > 1 or bool(self.controls.editors))

    def _arrange(self, widths: list[int]) -> None:
        """Up to two stand side by side, and more fill two rows. Of three, the last stands tall unless it is wide."""
        self.empty.setVisible(not widths)
        if widths == self._widths:
            return
        self._widths, count = widths, len(widths)
        for card in self.cards:
            for line in (*self._rows, self._area):
                line.removeWidget(card)
        while len(self.cards) > count:
            discard(self.cards.pop())
        while len(self.cards) < count:
            self.cards.append(card := Card(self._session))
            card.chosen.connect(self.chosen)
        tall = count == 3 and widths[2] <= widths[0]
        on_top = 1 if tall else count if count <= 2 else (count + 1) // 2
        for at, card in enumerate(self.cards):
            if tall and at == 2:
                self._area.addWidget(card, 1)
            else:
                self._rows[at >= on_top].addWidget(card, widths[at])
        for line in self._rows:
            self._stack.setStretchFactor(line, min(line.count(), 1))
        self._column.setStretchFactor(self._area, min(count, 1))


def _drawn(picture: Picture) -> Figure:
    try:
        return picture.draw()
    except AnnError as error:
        return Notice(error.message)

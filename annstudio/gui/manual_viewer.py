"""Shows the manual: its contents on the left, and a page on the right."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextCursor, QTextTable
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from annstudio.core.language import ENGLISH, current
from annstudio.core.resources import resource
from annstudio.core.text import tr
from annstudio.gui import theme
from annstudio.gui.widgets import Dialog, button, column, describe, label, panel, row

_PAGE = Qt.ItemDataRole.UserRole


def pages() -> dict[Path, str]:
    """Each page with its title, in the order of the contents."""
    contents = resource("manual", "README.md")
    links = re.findall(r"^\| \[(.+?)\]\((\S+\.md)\)", contents.read_text(encoding="utf-8"), re.MULTILINE)
    return {contents.with_name(name): title for title, name in links}


def section_on(key: str) -> tuple[Path, str]:
    """The page, and the heading on it, that name this kind."""
    for page in pages():
        if found := re.search(rf"^#+ (.*`{key}`.*)$", page.read_text(encoding="utf-8"), re.MULTILINE):
            return page, found[1].replace("`", "")
    return resource("manual", "which-network.md"), ""


class ManualViewer(Dialog):
    def __init__(self, parent: QWidget, page: Path, heading: str = "") -> None:
        super().__init__(parent, tr("Manual"))
        self.resize(1080, 640)
        self.page = Path()
        self.search = QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True)
        describe(self.search, tr("Search"), tr("List only the pages that hold these words"))
        self.contents = QListWidget()
        self.contents.setSpacing(3)
        describe(self.contents, tr("The list of pages"))
        for path, title in pages().items():
            QListWidgetItem(title, self.contents).setData(_PAGE, path)
        self.browser = QTextBrowser()
        self.browser.setAccessibleName(tr("Manual"))
        self.browser.document().setDocumentMargin(20)
        back = button("", tr("The page before"), self.browser.backward, "arrow-left")
        back.setAutoDefault(False)
        side = panel(column(row(back, self.search), self.contents))
        side.setFixedWidth(250)
        self.notice = label(tr("Only the quick start is in Chinese. The other pages are in English."), "muted")
        self.setLayout(row(side, column(self.notice, self.browser), margin=8))
        self.notice.setVisible(current() != ENGLISH)

        self.browser.sourceChanged.connect(self._dress_page)
        self.contents.currentItemChanged.connect(lambda item: self._turn_to(item.data(_PAGE)) if item else None)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self._turn_to(page)
        self.show()
        self._scroll_to(heading)

    def _items(self) -> list[QListWidgetItem]:
        return [self.contents.item(at) for at in range(self.contents.count())]

    def _turn_to(self, page: Path) -> None:
        if page != self.page:
            self.browser.setSource(QUrl.fromLocalFile(str(page)))
            self._find_next()

    def _dress_page(self, source: QUrl) -> None:
        """Qt's Markdown has cramped tables and headings."""
        self.page = Path(source.toLocalFile())
        document = self.browser.document()
        editing = QTextCursor(document)
        editing.beginEditBlock()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderCollapse(False)
                look.setCellSpacing(0)
                look.setBorder(0.5)
                look.setTopMargin(8)
                look.setBottomMargin(8)
                look.setBorderBrush(theme.current().colour("border"))
                table.setFormat(look)
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            if (shape := block.blockFormat()).headingLevel():
                shape.setTopMargin(18)
                heading = QTextCursor(block)
                heading.setBlockFormat(shape)
                # Qt forgets a heading's size from its first piece of code onwards.
                lettering = heading.charFormat()
                heading.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                heading.setCharFormat(lettering)
        editing.endEditBlock()
        for item in self._items():
            if item.data(_PAGE) == self.page:
                self.contents.setCurrentItem(item)

    def _scroll_to(self, heading: str) -> None:
        document = self.browser.document()
        for block in map(document.findBlockByNumber, range(1, document.blockCount())):
            if block.blockFormat().headingLevel() and block.text() == heading:
                self.browser.setTextCursor(QTextCursor(block))
                top = document.documentLayout().blockBoundingRect(block).top()
                self.browser.verticalScrollBar().setValue(int(top) - 10)

    def _filter(self, words: str) -> None:
        for item in self._items():
            item.setHidden(words.casefold() not in item.data(_PAGE).read_text(encoding="utf-8").casefold())
        if (
            shown := [item for item in self._items() if not item.isHidden()]
        ) and self.contents.currentItem() not in shown:
            self.contents.setCurrentItem(shown[0])
        self.browser.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        if self.search.text() and not self.browser.find(self.search.text()):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(self.search.text())

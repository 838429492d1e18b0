"""The preview of a file, in which every guess of the reader can be changed."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from annstudio.core.figures import Sheet
from annstudio.core.table import texts, type_of
from annstudio.core.text import Message, msg, tr
from annstudio.data.reading import Reading, ReadOptions, first_lines, read
from annstudio.data.summary import TYPE_NAMES
from annstudio.gui.figures.sheet_view import SheetView, sheet_of
from annstudio.gui.intents import Session
from annstudio.gui.notes import Notes
from annstudio.gui.settings_form import SettingsForm
from annstudio.gui.state import ReadRequest
from annstudio.gui.threads import Lane
from annstudio.gui.widgets import STRETCH, Dialog, button, column, label, panel, row, show_text, splitter

_TYPE_OPTIONS = {"number": "numbers", "text": "text", "date": "dates"}
_ENCODINGS = ("utf-8", "gb18030", "big5", "utf-16", "cp1252", "cp1251", "shift_jis", "euc_kr")


class ReadingDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, request: ReadRequest) -> None:
        origin = request.source.origin
        super().__init__(
            parent, tr("How to read {name}", name=origin.name if isinstance(origin, Path) else tr("the pasted cells"))
        )
        self._session, self._request, self._lane = session, request, Lane(self)
        self._options, self._reading = request.source.options, request.reading
        self._mistyped: dict[str, Message] = {}
        self._sheets: tuple[str, ...] = ()
        self.resize(1040, 620)

        self.form = SettingsForm(self._mistyped)
        self.form.changed.connect(self._change)
        self.form.setFixedWidth(290)
        self.raw, self.cells = SheetView(), SheetView()
        self.raw.setAccessibleName(tr("The file"))
        self.cells.setAccessibleName(tr("The table"))
        self.cells.horizontalHeader().sectionClicked.connect(lambda at: self.type_menu(at).popup(QCursor.pos()))
        self.error, self.notes = label(role="error", wrap=True), Notes(opened=True)
        self.accept_button = button(tr("Open"), tr("Read the whole file this way"), self._confirm, role="primary")
        self.accept_button.setDefault(True)
        cards = [
            panel(column(row(label(title, "heading"), label(hint, "muted"), STRETCH), view, margin=8, gap=2), "card")
            for title, hint, view in (
                (tr("The file"), tr("Its first lines, with their numbers."), self.raw),
                (tr("The table"), tr("Click a column's name to change its type."), self.cells),
            )
        ]
        views = splitter(Qt.Orientation.Vertical, (cards[0], 2), (cards[1], 3))
        left = column(self.form, STRETCH)
        buttons = row(STRETCH, button(tr("Cancel"), tr("Leave everything as it is"), self.reject), self.accept_button)
        self.setLayout(column(row(left, column(self.error, self.notes, views), gap=12), buttons, margin=12))

        self._typing = QTimer(self, singleShot=True, interval=150)
        self._typing.timeout.connect(self._preview)
        self._draw_form()
        if request.reading:
            self._show(request.reading)
        else:
            self._refuse(request.error)
            self._preview()

    def type_menu(self, at: int) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        name = list(self._reading.table)[at] if self._reading else ""
        for kind, title in (*TYPE_NAMES.items(), ("", msg("automatic"))):
            menu.addAction(str(title), partial(self._set_type, name, kind))
        return menu

    def _set_type(self, name: str, kind: str) -> None:
        lists = {
            option: (*(other for other in getattr(self._options, option) if other != name), *([name] * (own == kind)))
            for own, option in _TYPE_OPTIONS.items()
        }
        self._change(self._options.changed(lists))

    def _change(self, options: ReadOptions) -> None:
        self._options = options
        self._draw_form()
        self._typing.start()

    def _preview(self) -> None:
        origin, options = self._request.source.origin, self._options
        self._lane.start(lambda: read(origin, options, preview=True), self._show, self._fall_short)

    def _show(self, reading: Reading) -> None:
        self._reading, table = reading, reading.table
        # A fault far down the file does not show in a preview, so its message stays until something is changed.
        self._refuse(self._request.error if self._options == self._request.source.options else None)
        self.notes.draw(table.messages)
        headers = [f"{name} ({TYPE_NAMES[type_of(cells)]} ▾)" for name, cells in table.items()]
        self.cells.draw(replace(sheet_of(table), headers=headers))
        self._show_lines((reading.raw, reading.sheets))

    def _fall_short(self, error: Message) -> None:
        """No table can be made this way, but the lines themselves help the user to see why."""
        self._reading = None
        self._refuse(error)
        self.notes.draw(())
        self.cells.draw(Sheet([], []))
        origin, options = self._request.source.origin, self._options
        self._lane.start(lambda: first_lines(origin, options), self._show_lines, lambda _: self.raw.draw(Sheet([], [])))

    def _show_lines(self, found: tuple[list[list[str]], tuple[str, ...]]) -> None:
        lines, self._sheets = found
        columns = [texts(cells) for cells in zip(*lines, strict=True)]
        self.raw.draw(Sheet([str(at + 1) for at in range(len(columns))], columns))
        self._draw_form()

    def _refuse(self, error: Message | None) -> None:
        show_text(self.error, [error])
        self.accept_button.setEnabled(error is None)

    def _draw_form(self) -> None:
        """A workbook has sheets; only text has an encoding and a separator."""
        unused = {"encoding", "separator"} if self._sheets else {"sheet"}
        if isinstance(self._request.source.origin, str):
            unused.add("encoding")
        self.form.draw(
            self._options,
            offers={"sheet": self._sheets, "encoding": _ENCODINGS},
            without=unused | set(_TYPE_OPTIONS.values()),
            guesses=self._reading.guessed.as_text() if self._reading else {},
        )

    def _confirm(self) -> None:
        if not self._mistyped:
            self.accept()
            self._session.reader.confirm(self._request, self._options)

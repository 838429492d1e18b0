"""The window's pictures as a report's figures and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annstudio.core.errors import AnnError
from annstudio.core.figures import Choice, Control, Diagram, Figure, Page, Picture, Plot, Sheet
from annstudio.core.progress import checkpoint
from annstudio.core.table import cell_text
from annstudio.core.text import Message, Text, msg, number
from annstudio.files.report.paper import Paper
from annstudio.files.report.subject import Draw

_WIDTH = 600
_MOST_ROWS = 60
_MOST_COLUMNS = 13
_FOR_THE_POINTER = ("click", "drag", "paint")


class Exhibits:
    """Each picture goes in once, under its title and the choices that it was drawn with."""

    def __init__(self, paper: Paper, draw: Draw | None) -> None:
        self._paper, self._draw = paper, draw
        self._shown: set[str] = set()
        self._heading: Text = ""

    def section(self, title: Text) -> None:
        """A heading that is written only if something follows it."""
        self._heading = title

    def add_page(self, page: Page, without: Iterable[str] = ()) -> None:
        for picture in page.pictures:
            if not (isinstance(picture.title, Message) and picture.title.id in without):
                self.add(picture, page.controls)

    def add(self, picture: Picture, controls: Sequence[Control] = ()) -> None:
        checkpoint()
        if picture.title == msg("Scores"):
            # That table has all the parts, whichever one its page shows.
            controls = [one for one in controls if one.name != "part"]
        if (key := str(_titled(picture.title, controls))) in self._shown:
            return
        self._shown.add(key)
        try:
            figure = picture.draw()
        except AnnError:
            return
        title = _titled(picture.title, [*controls, *(figure.controls if isinstance(figure, Sheet) else ())])
        if isinstance(figure, Sheet) and _fits(figure):
            self._begin()
            self._paper.table(*_spelt(figure), title, _note(figure))
        elif isinstance(figure, Sheet) and len(figure.columns) and len(figure.columns[0]):
            self._begin()
            self._paper.paragraph(msg("“{title}” is too large to print. The Results tab saves it as CSV.", title=title))
        elif isinstance(figure, Plot | Diagram) and self._draw:
            self._begin()
            png = self._draw(replace(figure, caption=""), _WIDTH, _height(figure))
            self._paper.figure(png, title, _note(figure))

    def _begin(self) -> None:
        if self._heading:
            self._paper.heading(self._heading, 2)
        self._heading = ""


def _titled(title: Text, controls: Sequence[Control]) -> Text:
    choices = [
        msg("{label}: {value}", label=one.label, value=one.items[one.value])
        for one in controls
        if isinstance(one, Choice) and len(one.items) > 1
    ]
    return msg("{title} ({choices})", title=title, choices=choices) if choices else title


def _note(figure: Figure) -> Text:
    """Its caption, unless that is about the pointer or about shading, which paper does not have."""
    words = _own_words(figure.caption).lower()
    shaded = isinstance(figure, Sheet) and "blue" in words
    return "" if shaded or any(word in words for word in _FOR_THE_POINTER) else figure.caption


def _own_words(text: object) -> str:
    return " ".join([text.id, *map(_own_words, text.arguments.values())]) if isinstance(text, Message) else ""


def _height(figure: Plot | Diagram) -> int:
    if isinstance(figure, Diagram):
        return int(np.clip(40 + 22 * max((units.count for units in figure.columns), default=0), 140, 300))
    return int(np.clip(40 + 18 * len(figure.y.names), 280 if figure.equal else 230, 480))


def _fits(sheet: Sheet) -> bool:
    return 0 < len(sheet.columns) <= _MOST_COLUMNS and 0 < len(sheet.columns[0]) <= _MOST_ROWS


def _spelt(sheet: Sheet) -> tuple[list[Text], list[list[Text]]]:
    digits = min(sheet.digits, 5)
    columns: list[Sequence[Text]] = [[_cell(cell, digits) for cell in column] for column in sheet.columns]
    headers = ["", *sheet.headers] if sheet.row_names else list(sheet.headers)
    return headers, [list(row) for row in zip(*([sheet.row_names] if sheet.row_names else []), *columns, strict=True)]


def _cell(cell: Any, digits: int) -> Text:
    if isinstance(cell, str | Message):
        return cell
    if isinstance(cell, np.datetime64) or np.isnan(cell) or (float(cell).is_integer() and abs(cell) < 1e15):
        return cell_text(cell)
    return number(cell, digits)

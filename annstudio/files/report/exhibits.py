"""The window's pictures as a report's figures and tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from rich.cells import cell_len

from annstudio.core.errors import AnnError
from annstudio.core.figures import Choice, Control, Diagram, Page, Picture, Plot, Sheet
from annstudio.core.progress import checkpoint
from annstudio.core.table import cell_text
from annstudio.core.text import Message, Text, msg, number
from annstudio.files.report.paper import Paper
from annstudio.files.report.subject import Draw

MOST_TARGETS = 6
_WIDTH = 600
_WIDEST = 850
"""A figure is scaled to the page, so a wider one has smaller words."""
_MOST_ROWS = 60
_MOST_COLUMNS = 13
_LONGEST_HEADERS = 130
"""In all. Longer ones would be broken in mid-word."""
_COLUMNS_A_TABLE = 5


class Exhibits:
    """Each picture goes in once, under its title and the choices that it was drawn with."""

    def __init__(self, paper: Paper, draw: Draw | None) -> None:
        self._paper, self._draw = paper, draw
        self._shown: set[str] = set()
        self._heading: Text = ""

    def section(self, title: Text) -> None:
        """A heading that is written only if something follows it."""
        self._heading = title

    def add_page(self, page: Page) -> None:
        for picture in page.pictures:
            self.add(picture, page.controls)

    def add(self, picture: Picture, controls: Sequence[Control] = ()) -> None:
        checkpoint()
        if not picture.printed:
            return
        try:
            figure = picture.draw()
        except AnnError:
            return
        if isinstance(figure, Diagram):
            # It is of the whole network, whichever target is chosen.
            controls = ()
        title = _titled(picture.title, [*controls, *(figure.controls if isinstance(figure, Sheet) else ())])
        if str(title) in self._shown:
            return
        self._shown.add(str(title))
        note = figure.caption if figure.caption_printed else ""
        if isinstance(figure, Sheet) and _fits(figure):
            self._begin()
            crowded = sum(cell_len(str(name)) for name in figure.headers) > _LONGEST_HEADERS
            write_sheet(self._paper, figure, title, note, crowded)
        elif isinstance(figure, Sheet) and len(figure.columns) and len(figure.columns[0]):
            self._begin()
            self._paper.paragraph(msg("“{title}” is too large to print. The Results tab saves it as CSV.", title=title))
        elif isinstance(figure, Plot | Diagram) and self._draw:
            self._begin()
            png = self._draw(replace(figure, caption=""), _width(figure), _height(figure))
            self._paper.figure(png, title, note)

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


def _width(figure: Plot | Diagram) -> int:
    """Long names get more room."""
    names = figure.y.names if isinstance(figure, Plot) else [name for units in figure.columns for name in units.names]
    longest = max((cell_len(str(name)) for name in names), default=0)
    return int(np.clip(longest * (14 if isinstance(figure, Plot) else 20), _WIDTH, _WIDEST))


def _height(figure: Plot | Diagram) -> int:
    if isinstance(figure, Diagram):
        return int(np.clip(40 + 22 * max((units.count for units in figure.columns), default=0), 140, 300))
    return int(np.clip(40 + 18 * len(figure.y.names), 240 if figure.equal else 230, 480))


def _fits(sheet: Sheet) -> bool:
    return 0 < len(sheet.columns) <= _MOST_COLUMNS and 0 < len(sheet.columns[0]) <= _MOST_ROWS


def write_sheet(paper: Paper, sheet: Sheet, title: Text, note: Text, narrow: bool) -> None:
    """If it must be narrow, it comes in several tables, which all begin with its first column."""
    headers, rows = _spelt(sheet)
    step = _COLUMNS_A_TABLE if narrow else len(headers)
    for first in range(1, max(len(headers), 2), step):
        top, *lines = ([line[0], *line[first : first + step]] for line in (headers, *rows))
        paper.table(top, lines, title, note)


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

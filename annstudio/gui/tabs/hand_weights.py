"""The weights of a calculation, a table at a time, to be typed or pasted over."""

import re
from collections.abc import Callable

from annstudio.core.text import tr
from annstudio.gui.figures.editable_sheet import EditableCells, EditableSheet
from annstudio.gui.widgets import describe
from annstudio.training.arithmetic.writing import short

Typed = Callable[[int, int, list[list[str]]], None]
"""Takes the top row, the left column, and the cells from there."""


class _Cells(EditableCells):
    def spelt(self, row: int, column: int, in_full: bool = False) -> str:
        return super().spelt(row, column, True) if in_full else short(self.sheet.columns[column][row])


class WeightsEditor(EditableSheet):
    def __init__(self, typed: Typed) -> None:
        def paste(top: int, left: int, text: str) -> None:
            if lines := pasted_block(text):
                typed(top, left, lines)

        super().__init__(_Cells(lambda row, column, text: typed(row, column, [[text]])), paste)
        describe(self, tr("Weights"), tr("Type over a number, or paste a block of them at the selected cell."))

    @property
    def takes_paste(self) -> bool:
        """With no cell selected, a block goes to the top left."""
        return True


def pasted_block(text: str) -> list[list[str]]:
    """Cells from a spreadsheet, or a matrix as MATLAB or Python write it."""
    if "\t" in text:
        return [line.split("\t") for line in text.splitlines() if line.strip()]
    lines = (re.findall(r"[^\s,\[]+", line) for line in re.split(r"[\n;\]]", text))
    return [line for line in lines if line]

"""Figures and reports without the window, for Python and the command line. Qt is imported when a figure is drawn."""

import sys
from dataclasses import replace
from typing import Any

from annstudio.analysis.search_outcome import Found
from annstudio.core.figures import Diagram, Plot
from annstudio.data.convert import as_table
from annstudio.files.report import subject_given, write_report
from annstudio.files.writing import PathName
from annstudio.training.model import Model
from annstudio.training.result import Result


def report(
    result: Result | Found | Model,
    path: PathName,
    *,
    figures: bool = True,
    steps: int | None = None,
    future: Any = None,
) -> None:
    """Write a Word report on a result, a search or a model. With `figures=False`, Qt is never loaded.

    `steps` and `future` are those of a forecaster's `forecast`.
    """
    subject = replace(subject_given(result), steps=steps, future=None if future is None else as_table(future))
    write_report(subject, path, draw if figures else None)


def draw(figure: Plot | Diagram, width: int, height: int) -> bytes:
    from PySide6.QtWidgets import QApplication

    from annstudio.gui.figures.printing import Shot, png_of

    if not QApplication.instance():
        # Linux may have no display. Elsewhere there always is one, and only its own platform finds the fonts.
        QApplication(["annstudio", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    return png_of(Shot(figure, "", width, height))

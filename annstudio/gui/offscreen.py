"""Figures and reports without the window, for Python and the command line. Qt is imported when a figure is drawn."""

import sys

from annstudio.analysis.search_outcome import Found
from annstudio.core.figures import Diagram, Plot
from annstudio.files.report import subject_given, write_report
from annstudio.files.writing import PathName
from annstudio.training.model import Model
from annstudio.training.result import Result


def report(result: Result | Found | Model, path: PathName, *, figures: bool = True) -> None:
    """Write a Word report on a result, a search or a model. With `figures=False`, Qt is never loaded."""
    write_report(subject_given(result), path, draw if figures else None)


def draw(figure: Plot | Diagram, width: int, height: int) -> bytes:
    from PySide6.QtWidgets import QApplication

    from annstudio.gui.figures.printing import Shot, png_of

    if not QApplication.instance():
        # Linux may have no display. Elsewhere there always is one, and only its own platform finds the fonts.
        QApplication(["annstudio", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    return png_of(Shot(figure, "", width, height))

"""Typing into sheets, and the room that their columns get."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from annstudio.core.figures import Sheet
from annstudio.gui.figures.editable_sheet import EditableCells, EditableSheet
from annstudio.gui.figures.sheet_headings import column_widths, on_two_lines
from annstudio.gui.figures.sheet_view import SheetView

KEYS = {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab}


def type_into(qtbot, view, text):
    for key in text:
        editor = next((one for one in view.findChildren(QLineEdit) if one.isVisible()), view)
        qtbot.keyClick(editor, KEYS.get(key, key))


@pytest.fixture
def typed():
    return []


@pytest.fixture
def view(qtbot, typed):
    qtbot.addWidget(view := EditableSheet(EditableCells(lambda *cell: typed.append(cell), fixed=1), print))
    view.draw(Sheet(["day", "a", "b"], [np.ones(3)] * 3))
    view.show()
    view.setCurrentIndex(view.cells.index(0, 1))
    return view


def test_enter_goes_down(qtbot, view, typed):
    type_into(qtbot, view, "70\n\n75\n")
    assert typed == [(0, 1, "70"), (2, 1, "75")]


def test_tab_passes_over_fixed_columns(qtbot, view, typed):
    type_into(qtbot, view, "2\t3\t4\n")
    assert typed == [(0, 1, "2"), (0, 2, "3"), (1, 1, "4")]


@pytest.mark.parametrize("text", ["7\n8\n9\n", "7\t8\n9\n"])
def test_typing_past_the_last_cell_changes_nothing(qtbot, view, typed, text):
    view.setCurrentIndex(view.cells.index(2, 2))
    type_into(qtbot, view, text)
    assert typed == [(2, 2, "7")]
    qtbot.keyClick(view, Qt.Key.Key_Up)
    type_into(qtbot, view, "5\n")
    assert typed[1:] == [(1, 2, "5")]


def test_a_redraw_leaves_what_is_being_typed(qtbot, view, typed):
    for text in ("0.3\t", "0", ".9\n"):
        type_into(qtbot, view, text)
        view.draw(view.cells.sheet)
    assert typed == [(0, 1, "0.3"), (0, 2, "0.9")]


def test_long_headings_give_way_to_the_cells(qtbot):
    qtbot.addWidget(view := SheetView())
    view.resize(420, 300)
    view.show()
    hours = np.datetime64("2022-07-25T00:00") + 60 * np.arange(50)
    names = ["Date-time CET-CEST (DD/MM/YYYY HH:mm)", *["Concrete compressive strength (MPa)"] * 3]
    view.draw(Sheet(names, [hours, *[np.full(50, 12.25)] * 3]))
    assert view.horizontalHeader().length() <= view.viewport().width()
    assert view.cells.spelt(0, 0) == "2022-07-25 00:00"
    assert names[1] in view.cells.headerData(1, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)


def test_cells_are_never_squeezed():
    assert column_widths(np.array([150, 40, 40]), np.array([300, 300, 30]), 270).tolist() == [150, 80, 40]
    assert column_widths(np.array([150, 40, 40]), np.array([300, 300, 30]), 100).tolist() == [150, 104, 40]


def test_a_heading_wraps_and_then_loses_its_units(view):
    metrics = view.fontMetrics()
    room = metrics.horizontalAdvance("Blast Furnace") + 2
    assert on_two_lines("Blast Furnace Slag (kg in a m^3 mixture)", metrics, room) == "Blast Furnace\nSlag…"
    assert on_two_lines("Slag (kg)", metrics, room) == "Slag (kg)"

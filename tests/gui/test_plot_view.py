"""Date axes, and dragging."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from annstudio.core.figures import Axis, Plot
from annstudio.gui.figures.date_ticks import date_ticks
from annstudio.gui.figures.plot_view import PlotView


@pytest.mark.parametrize(
    ("first", "last", "labels"),
    [
        ("2022-06-27", "2022-07-20", ["2022-06-27", "2022-07-04", "2022-07-11", "2022-07-18"]),
        ("2022-07-25T20", "2022-07-26T15", ["07-26 00:00", "07-26 06:00", "07-26 12:00"]),
        ("2025-11-15", "2026-09-01", ["2026-01", "2026-04", "2026-07"]),
        ("1700-06-01", "2008-01-01", ["1800", "1900", "2000"]),
    ],
)
def test_date_ticks_are_round_and_name_their_month(first, last, labels):
    low, high = np.array([first, last], "M8[s]").astype(float)
    assert list(date_ticks(low, high, (high - low) / 4).values()) == labels


def test_any_zoom_has_few_date_ticks():
    for span in np.logspace(-6, 20, 60):
        assert len(date_ticks(1e9 - span, 1e9 + span, span / 3)) <= 7


def test_a_quick_drag_leaves_no_gap(qtbot):
    qtbot.addWidget(view := PlotView())
    view.resize(400, 300)
    view.show()
    view.draw(Plot([], Axis(limits=(0, 10)), Axis(limits=(0, 1)), on_drag=lambda x, _: {f"{x // 1:.0f}": 1}), True)
    painted = {}
    view.chosen.connect(painted.update)
    qtbot.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(100, 100))
    qtbot.mouseMove(view.viewport(), QPoint(370, 120))
    qtbot.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(370, 120))
    assert set("3456789") <= set(painted)

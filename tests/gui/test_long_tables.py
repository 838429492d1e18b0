"""What must not visit every row of a long table, or hold it twice."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.core.figures import Sheet
from annstudio.gui.figures.sheet_view import SheetModel, SheetView
from annstudio.gui.intents import preparing

ROWS = 30_000


@pytest.fixture
def cells(user):
    x = np.arange(ROWS) % 97 / 4
    user.session.files.adopt(ann.Table({"x": x, "z": x % 3, "y": 2 * x}))
    user.wait()
    return user.bench.data.cells


def test_selecting_everything_asks_only_about_the_cells_in_view(qtbot):
    asked = set()

    class Counting(SheetModel):
        def flags(self, index):
            asked.add(index.row())
            return super().flags(index)

    qtbot.addWidget(view := SheetView(Counting()))
    view.draw(Sheet(["a", "b"], [np.arange(ROWS)] * 2))
    view.show()
    qtbot.keyClick(view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    view.grab()
    assert [span.height() for span in view.spans] == [ROWS] and 0 < len(asked) < 100


def test_a_long_column_is_copied_in_the_background(user, cells):
    header = cells.horizontalHeader()
    user.click(header.viewport(), QPoint(20, 8))
    user.qtbot.keyClick(cells, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert str(user.session.activity.doing) == "Copying…"
    user.wait()
    assert list(map(float, QApplication.clipboard().text().split())) == user.session.table["x"].tolist()


def test_runs_share_the_coded_table(user, cells):
    user.pick("linear")
    assert user.train().dataset is user.train().dataset


def test_an_edit_summarises_only_its_own_column_again(user, cells, monkeypatch):
    seen, summarise = [], preparing.summarise
    monkeypatch.setattr(preparing, "summarise", lambda table, name: seen.append(name) or summarise(table, name))
    user.session.editing.set_cell("z", 0, "99")
    user.wait()
    assert seen == ["z"] and "to 99" in str(user.session.summaries["z"].contents) and len(user.session.summaries) == 3

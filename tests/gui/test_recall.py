"""Painting patterns, and recalling them, by clicks and keys."""

import numpy as np
from PySide6.QtCore import QPointF, Qt

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.memories import LETTERS
from annstudio.examples.tables import IRIS
from annstudio.gui.pattern_painter import PatternPainter, paint_patterns
from annstudio.gui.state import Tab
from annstudio.networks.base import Task
from tests.gui.user import LEFT


def open_painter(user):
    paint_patterns(user.window, user.session)
    return user.window.findChild(PatternPainter)


def use(user, table):
    user.session.preparing.use(table, user.session.setup)
    user.wait()


def drag(user, widget, start, end):
    user.qtbot.mousePress(widget, LEFT, pos=start)
    user.qtbot.mouseMove(widget, end)
    user.qtbot.mouseRelease(widget, LEFT, pos=end)


def recall_board(user, name):
    (run,) = example(name).runs
    user.session.preparing.use(run.table(), run.setup, run.network)
    user.train()
    user.tab(Tab.RESULTS)
    user.wait()
    return user.bench.results


def pixel(card, x, y):
    return card.view.mapFromScene(card.view.plotItem.vb.mapViewToScene(QPointF(x, y)))


def slide(user, editor, key):
    user.qtbot.keyClick(editor.slider, key)
    user.wait()


def play_to_the_end(user, board):
    def ended():
        step = board.cards[1].figure.controls[0]
        return not board.working and step.value == step.high

    user.wait(ended)


def test_painted_patterns_become_the_table_of_a_memory(user):
    use(user, IRIS())
    painter = open_painter(user)
    canvas = painter.canvas
    user.click(painter.ok)
    assert "Nothing is painted" in painter.error.text()
    painter.rows.setValue(3)
    painter.columns.setValue(4)
    drag(user, canvas, *(canvas.cell_box(1, place).center().toPoint() for place in (0, 3)))
    user.click(canvas, canvas.cell_box(1, 2).center().toPoint())
    painter.name.selectAll()
    user.qtbot.keyClicks(painter.name, "dash")
    user.click(painter.copy)
    user.click(painter.remove)
    user.click(painter.add)
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Space):
        user.qtbot.keyClick(canvas, key)
    for _ in range(3):
        user.qtbot.keyClick(canvas, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    user.click(painter.ok)
    user.wait()

    table = user.session.table
    painted = [{name for name in table if table[name][row] == 1} for row in range(2)]
    assert painted == [{"r2c1", "r2c2", "r2c4"}, {"r1c3", "r2c3", "r3c3"}]
    assert table["name"].tolist() == ["dash", "pattern 2"] and len(table) == 13
    assert user.session.network.task is Task.MEMORY
    assert user.train().model.predict(table)["reached"].tolist() == ["dash", "pattern 2"]


def test_the_painter_starts_from_open_patterns_and_resizing_loses_nothing(user):
    use(user, LETTERS())
    user.pick("bsb")
    painter = open_painter(user)
    assert (painter.rows.value(), painter.patterns.count(), painter.name.text()) == (7, 3, "T")
    painter.rows.setValue(2)
    painter.rows.setValue(7)
    user.click(painter.ok)
    user.wait()
    assert user.session.table is not LETTERS() and user.session.network.key == "bsb"
    np.testing.assert_array_equal(list(user.session.table.values()), list(LETTERS().values()))


def test_cancel_leaves_the_table(user):
    use(user, LETTERS())
    painter = open_painter(user)
    user.click(painter.clear)
    user.click(painter.cancel)
    assert user.session.table is LETTERS()


def test_a_probe_is_picked_damaged_painted_and_settles(user):
    board = recall_board(user, "bsb-letters")
    card, editors = board.cards[0], board.controls.editors
    clean = 2 * np.array([column[1] for column in list(LETTERS().values())[1:]]) - 1

    def wrong(layer):
        return np.flatnonzero(card.figure.layers[layer].values != clean).tolist()

    user.enter(editors["probe"].combo, "L")
    user.wait()
    assert len(wrong(0)) == 5 and card.title.text() == "It reaches “L”"
    slide(user, editors["noise"], Qt.Key.Key_Home)
    assert wrong(0) == []
    drag(user, card.view.viewport(), pixel(card, 4.5, 0.5), pixel(card, 5.5, 0.5))
    user.wait()
    assert wrong(0) == [4, 5]
    play_to_the_end(user, board)
    assert wrong(1) == [] and np.diff(board.cards[1].figure.layers[0].y).max() < 0
    user.click(card.controls.editors["again"].button)
    user.wait()
    assert wrong(0) == []
    slide(user, editors["hidden"], Qt.Key.Key_End)
    assert card.title.text() == "It ends in a spurious state"


def test_a_bam_recalls_backwards(user):
    board = recall_board(user, "bam-letters")
    user.enter(board.controls.editors["way"].combo, "answer")
    user.wait()
    probe, _, answer, _ = board.cards[0].figure.layers
    assert (len(probe.values), len(answer.values), board.cards[0].title.text()) == (30, 49, "It reaches “T”")


def test_a_click_on_the_energy_surface_starts_a_path(user):
    card = recall_board(user, "hopfield-two-points").cards[0]
    for x, name in ((-0.8, "pattern 1"), (0.8, "pattern 2")):
        user.click(card.view.viewport(), pixel(card, x, 0.1))
        user.wait()
        assert card.title.text() == f"It reaches “{name}”"


def test_a_saved_memory_can_be_probed_again(user):
    ann.save(example("hopfield-digits").train()[0].model, user.folder / "digits.ann")
    user.open(user.folder / "digits.ann")
    user.tab(Tab.RESULTS)
    user.wait(lambda: bool(user.bench.results.cards))
    assert user.bench.results.cards[0].figure.on_click and user.bench.results.pills.tabText(0) == "Recall"

"""The By-hand tab, the single neuron, and the pop-up over a unit."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.core.figures import Plot, Sheet
from annstudio.examples import example
from annstudio.gui.example_view import ExampleView
from annstudio.gui.figures.diagram_view import DiagramView
from annstudio.gui.state import Tab
from annstudio.gui.tabs.hand_weights import pasted_block

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def hand(user):
    user.press("example bp-by-hand")
    user.wait()
    return user.bench.hand


def weights(user):
    return {name: array.tolist() for name, array in user.session.calculating.calculation.weights.items()}


def type_cell(user, view, row, column, text):
    user.click_cell(view, row, column)
    user.qtbot.keyClick(view, text[0])
    editor = view.indexWidget(view.currentIndex())
    user.qtbot.keyClicks(editor, text[1:])
    user.qtbot.keyClick(editor, Key.Key_Return)
    user.wait()


def hover(user, view, point):
    none = Qt.MouseButton.NoButton
    event = QMouseEvent(
        QEvent.Type.MouseMove, point, view.mapToGlobal(point), none, none, Qt.KeyboardModifier.NoModifier
    )
    QApplication.sendEvent(view, event)
    user.wait()


def test_the_example_opens_on_its_steps_and_each_click_shows_the_next(user, hand):
    assert user.session.tab is Tab.BY_HAND and not user.session.runs and not hand.back.isEnabled()
    for result in ("0.457060", "0.612316", "0.144927", "0.536168", "0.014592", "−0.042484", "−0.026014", "−0.004034"):
        assert result not in hand.lines.toPlainText()
        user.click(hand.next)
        assert result in hand.lines.toPlainText()
    user.qtbot.keyClick(hand.lines, Key.Key_Right)
    assert "−0.003168" in hand.lines.toPlainText()
    user.qtbot.keyClick(hand.lines, Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    user.wait(lambda: "Hidden layer 1: Deltas" in hand.steps.currentText())


def test_the_lit_part_of_the_diagram_moves_with_the_step(user, hand):
    def lit():
        image, centres = hand.picture.view.grab().toImage(), (hand.picture.view.centre_of((at, 0)) for at in range(3))
        return [image.pixelColor(centre.toPoint()).saturation() > 100 for centre in centres]

    seen = []
    for _ in range(4):
        seen.append(lit().index(True))
        user.click(hand.next)
    assert seen == [0, 1, 1, 2]


def test_an_epoch_is_followed_then_reset(user, hand):
    start = weights(user)
    user.click(hand.apply)
    user.wait()
    assert hand.row.value() == 2 and weights(user)["W2"] == [[pytest.approx(0.426014, abs=1e-6)]]
    for _ in range(3):
        user.click(hand.apply)
    user.wait()
    assert hand.row.value() == 1 and "epoch 3" in hand.place.text()
    user.click(hand.reset)
    user.wait()
    assert weights(user) == start and not hand.reset.isEnabled()


def test_weights_are_typed_and_pasted_and_outlive_a_change_of_settings(user, hand):
    user.click(hand.next)
    type_cell(user, hand.weights, 0, 1, "-1")
    assert "−0.842940" in hand.lines.toPlainText()
    type_cell(user, hand.weights, 0, 0, "two")
    assert "“two” is not a number" in hand.problem.text() and weights(user)["W1"] == [[0.2]]
    table = user.session.table
    QApplication.clipboard().setText("[2, 0.5]")
    user.qtbot.keyClick(hand.weights, Key.Key_V, CONTROL)
    user.wait()
    assert user.session.table is table and "2.070600" in hand.lines.toPlainText() and not hand.problem.isVisible()
    user.set("trainer.rate", "0.1")
    user.wait()
    assert weights(user)["W1"] == [[2]] and hand.rate.text() == "0.2"
    user.click(hand.reset)
    user.wait()
    assert weights(user)["W1"] == [[0.2]]


@pytest.mark.parametrize("text", ["1\t-2\n3\t4\n", "[1 -2; 3 4]", "[[1, -2],\n [3, 4]]", "1,-2\r\n3,4"])
def test_a_matrix_is_pasted_in_any_usual_form(text):
    assert pasted_block(text) == [["1", "-2"], ["3", "4"]]


def test_a_typed_rate_and_row_count(user, hand):
    user.enter(hand.rate, "0.25")
    user.qtbot.keyClick(hand.rate, Key.Key_Return)
    user.qtbot.keyClick(hand.row, Key.Key_Up)
    user.wait()
    calculation = user.session.calculating.calculation
    assert "1.570000" in hand.lines.toPlainText()
    assert calculation.values["change b2"] == pytest.approx(-0.25 * calculation.values["gradient b2"])


@pytest.mark.parametrize("key", ["perceptron", "linear", "bp", "rbf", "competitive", "lvq"])
def test_it_works_before_training_and_trains_from_typed_weights(user, birds, key):
    user.open(birds)
    user.give_role("species", "target")
    user.pick(key)
    if key == "bp":
        user.set("hidden", "2")
    user.tab(Tab.BY_HAND)
    user.wait()
    hand = user.bench.hand
    while hand.next.isEnabled():
        user.click(hand.next)
    assert "New weights" in hand.steps.currentText()
    user.enter(hand.tables, hand.tables.itemText(0))
    for typed in ("0.125", "0.25"):
        type_cell(user, hand.weights, 0, 0, typed)
        user.click(hand.train)
        user.wait()
        assert user.session.shown.result and user.session.tab is Tab.TRAINING
        user.tab(Tab.BY_HAND)
        user.wait()
        assert not hand.reset.isEnabled()
        user.enter(hand.source, f"Start of run {user.session.shown.number}")
        user.wait()
        user.enter(hand.tables, hand.tables.itemText(0))
        assert hand.weights.cells.spelt(0, 0) == typed
        user.enter(hand.source, f"End of run {user.session.shown.number}")
        user.wait()


def test_a_saved_network_and_an_average_of_starts_are_worked_and_trained_on(user, mixes):
    user.open(mixes)
    user.session.preparing.set_network(ann.network("bp", hidden=2, restarts=2, keep="average", epochs=10))
    ann.save(user.train().model, user.folder / "mixes.ann")
    for opened in (False, True):
        if opened:
            user.open(user.folder / "mixes.ann")
        user.tab(Tab.BY_HAND)
        user.wait()
        assert weights(user)["W1"] == user.session.model.weights["W1"].tolist() and len(weights(user)["W1"]) == 4
        user.click(user.bench.hand.train)
        user.wait()
        assert user.session.shown.result.model.weights["W1"].shape == (4, 3)


def test_a_damaged_pattern_is_recalled_and_other_kinds_say_so(user):
    [*_, run] = example("hopfield-digits").runs
    user.session.preparing.use(run.table(), run.setup, run.network)
    user.tab(Tab.BY_HAND)
    user.wait()
    hand = user.bench.hand
    assert hand.tables.currentText() == "Starting state" and not hand.train.isVisible()
    type_cell(user, hand.weights, 0, 0, "1")
    user.click(hand.next)
    user.qtbot.keyClick(hand.page, Key.Key_Up)
    assert "n41" in hand.lines.toPlainText()
    user.click(hand.next)
    assert "Update 1" in hand.steps.currentText() and "−1.000000" in hand.lines.toPlainText()
    user.pick("som")
    assert hand.empty.isVisible() and "Perceptron" in hand.empty.text()


def test_a_unit_shows_what_it_responds_to_by_pointer_and_by_keys(user, hand, mixes):
    hover(user, hand.picture.view, hand.picture.view.centre_of((1, 0)))
    popup = hand.picture.view.popup
    assert popup.isVisible() and isinstance(popup.figure, Plot)
    assert popup.figure.layers[0].y[0] == pytest.approx(0.612316, abs=1e-6)
    hover(user, hand.picture.view, QPointF(2, 2))
    assert not popup.isVisible()

    user.open(mixes)
    user.press("defaults")
    user.set("hidden", "20")
    user.set("trainer", "scg")
    user.set("epochs", "5")
    user.train()
    [view] = [card.view for card in user.bench.training.cards if isinstance(card.view, DiagramView)]
    for key in (Key.Key_Right, *[Key.Key_Down] * 17):
        user.qtbot.keyClick(view, key)
    user.wait()
    assert view.popup.title.text() == "Unit 18 (tansig)" and isinstance(view.popup.figure, Sheet)
    assert sorted(view.popup.figure.columns[0]) == sorted(user.session.model.weights["W1"][17])
    user.qtbot.keyClick(view, Key.Key_Escape)
    assert not view.popup.isVisible()


def test_the_neurons_curve_and_truth_tables_follow_the_sliders(user):
    user.press("example neuron")
    user.wait()
    board = user.dialog(ExampleView).board
    curve, _, truth = board.cards

    def slide(name, key, times):
        for _ in range(times):
            user.qtbot.keyClick(board.controls.editors[name].slider, key)
            user.wait()

    def gate():
        return truth.title.text().removeprefix("It now makes the gate "), truth.figure.columns[4].tolist()

    assert gate() == ("AND", [0, 0, 0, 1])
    slide("bias", Key.Key_PageUp, 1)
    assert gate() == ("OR", [0, 1, 1, 1])
    user.click(truth.controls.editors["NOT p₁"].button)
    user.wait()
    assert gate() == ("NOT p₁", [1, 1, 0, 0]) and board.controls.editors["w1"].slider.value() == -10
    slide("w2", Key.Key_Home, 1)
    assert gate() == ("NOR", [1, 0, 0, 0])
    user.enter(board.controls.editors["transfer"].combo, "logsig (sigmoid)")
    user.wait()
    line = curve.figure.layers[0]
    np.testing.assert_allclose(line.y, 1 / (1 + np.exp(-line.x)))


def test_the_example_has_the_textbook_settings_already(hand):
    assert hand.lines.isVisible() and not hand.textbook.isVisible()


@pytest.mark.parametrize("key", ["bp", "perceptron", "linear", "rbf", "competitive", "lvq", "hopfield"])
def test_one_click_gives_the_textbook_form(user, tmp_path, key):
    (path := tmp_path / "xor.csv").write_text("a,b,y\n0,1,1\n0,0,0\n1,0,1\n1,1,0\n")
    user.open(path)
    user.pick(key)
    user.tab(Tab.BY_HAND)
    user.wait()
    user.click(user.bench.hand.textbook)
    user.wait()
    assert user.bench.hand.lines.isVisible() and not user.bench.hand.textbook.isVisible()
    work = user.session.calculating.calculation
    if key != "hopfield":
        assert work.values["p"][:2].tolist() == [0, 1]
    if key == "bp":
        w = work.weights
        hidden = 1 / (1 + np.exp(-w["W1"] @ [0, 1] - w["b1"]))
        [output] = 1 / (1 + np.exp(-w["W2"] @ hidden - w["b2"]))
        assert len(hidden) == 2 and work.values["E"] == pytest.approx((1 - output) ** 2 / 2)
        assert work.values["change W2"][0] == pytest.approx(work.rate * (1 - output) ** 2 * output * hidden)


def test_a_unit_responds_while_the_run_is_paused(user, mixes):
    user.open(mixes)
    user.set("hidden", "2")
    user.set("trainer", "gd")
    user.press("step")

    def diagrams():
        return [card.view for card in user.bench.training.cards if isinstance(card.view, DiagramView)]

    user.wait(lambda: user.session.paused and bool(diagrams()))
    [view] = diagrams()
    point, none = view.centre_of((1, 0)), Qt.MouseButton.NoButton
    QApplication.sendEvent(view, QMouseEvent(QEvent.Type.MouseMove, point, point, none, none, Qt.KeyboardModifier(0)))
    user.wait(lambda: view.popup.isVisible())
    assert isinstance(view.popup.figure, Sheet) and not view.toolTip()

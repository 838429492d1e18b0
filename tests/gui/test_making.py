import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QMessageBox

import annstudio as ann
from annstudio.core.figures import Image
from annstudio.data.convert import as_table
from annstudio.data.making.shapes import SHAPES
from annstudio.data.making.sketch import Mode, Sketch
from annstudio.data.roles import Roles
from annstudio.gui.making.canvas import Tool
from annstudio.gui.making.canvas_dialog import CanvasDialog
from annstudio.gui.making.formula_dialog import FormulaDialog
from annstudio.training.sketching import experiment_on, kinds_for, response

LEFT, RIGHT, Key = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.Key


def empty_canvas(user):
    user.session.preparing.choose_kind("linear")
    user.click(user.window.welcome.draw)
    dialog = user.dialog(CanvasDialog)
    user.click(dialog.clear)
    user.wait()
    return dialog


def stroke(user, dialog, *places, button=LEFT):
    canvas, view = dialog.canvas, dialog.canvas.viewport()
    pixels = [canvas.mapFromScene(canvas.plotItem.vb.mapViewToScene(QPointF(*place))) for place in places]
    user.qtbot.mousePress(view, button, pos=pixels[0])
    for pixel in pixels[1:]:
        user.qtbot.mouseMove(view, pixel)
    user.qtbot.mouseRelease(view, button, pos=pixels[-1])
    user.wait()


def test_points_are_added_moved_removed_and_used(user):
    dialog = empty_canvas(user)
    stroke(user, dialog, (-0.5, 0))
    assert "two classes" in dialog.verdict.text() and not dialog.ok.isEnabled()
    user.enter(dialog.level, "Class C")
    stroke(user, dialog, (0.5, 0))
    assert "100%" in dialog.verdict.text()
    stroke(user, dialog, (0.5, 0), (0.6, 0.2), (0.7, 0.5))
    stroke(user, dialog, (0.7, 0.5), button=RIGHT)
    assert len(dialog.sketch.points) == 1
    user.click(dialog.undo)
    user.click(dialog.ok)
    user.wait()
    table = user.session.table
    np.testing.assert_allclose([table["x"], table["y"]], [[-0.5, 0.7], [0, 0.5]], atol=0.01)
    assert list(table["class"]) == ["A", "C"] and user.session.has_unsaved_work
    assert user.train().scores["train"]["class"]["accuracy"] == 1


def test_a_curve_is_drawn_freehand_and_not_lost_by_escape(user):
    dialog = empty_canvas(user)
    dialog.modes.setCurrentIndex(2)
    user.click(dialog.tools[Tool.PENCIL])
    stroke(user, dialog, (-0.99, 0.9), (0.99, 0.9))
    stroke(user, dialog, (-0.99, -0.495), (0.99, 0.495))
    x, y = dialog.sketch.points.T
    assert len(x) == 100 and abs(y - x / 2).max() < 0.015
    user.qtbot.keyClick(dialog.canvas, Key.Key_Escape)
    user.answer("Keep drawing")
    assert dialog.isVisible()
    user.click(dialog.cancel)
    user.answer("Throw it away")
    assert not user.dialog(CanvasDialog) and not user.dialog(QMessageBox) and user.session.table is None


def test_keys_spray_and_eraser(user):
    dialog = empty_canvas(user)
    for key in (Key.Key_Space, Key.Key_Right, Key.Key_Right, Key.Key_Space, Key.Key_Left, Key.Key_Left, Key.Key_Delete):
        user.qtbot.keyClick(dialog.canvas, key)
    user.qtbot.keyClick(dialog.canvas, Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    assert len(dialog.sketch.points) == 2 and dialog.sketch.points[1, 1] > 0
    user.click(dialog.tools[Tool.ERASER])
    stroke(user, dialog, (0.03, 0))
    user.click(dialog.tools[Tool.SPRAY])
    stroke(user, dialog, (0, 0), (0.1, 0), (0.2, 0))
    assert len(dialog.sketch.points) == 9
    user.click(dialog.undo)
    assert not len(dialog.sketch.points)


def test_the_open_table_comes_onto_the_canvas_unchanged(user):
    table = ann.sample("温度 = 100 + 时间", (0, 50), rows=20, layout="grid")
    user.session.preparing.use(table, ann.Setup(), ann.network("linear"))
    user.wait()
    user.press("draw")
    dialog = user.dialog(CanvasDialog)
    dialog.shapes.actions()[-1].trigger()
    user.wait()
    assert dialog.sketch.mode is Mode.CURVE and "R² 1" in dialog.verdict.text()
    user.click(dialog.ok)
    assert list(user.session.table) == list(table) and (user.session.table["温度"] == table["温度"]).all()


@pytest.mark.parametrize(("mode", "kind"), [(mode, kind.key) for mode in Mode for kind in kinds_for(mode)])
def test_every_offered_kind_answers(mode, kind):
    sketch, quick = SHAPES[mode][0].sketch(mode), {"bp": {"hidden": 3}, "committee": {"members": "linear; grnn"}}
    first = response(sketch, experiment_on(sketch, ann.network(kind, **quick.get(kind, {}))).train().scene({}))[0]
    assert np.ptp(first.values if isinstance(first, Image) else first.y) > 0


def test_regions_keep_the_colours_of_their_classes():
    sketch = Sketch().added(np.array([[-0.5, 0]]), 3).added(np.array([[0.5, 0]]), 1)
    regions = response(sketch, experiment_on(sketch, ann.network("perceptron")).train().scene({}))[0].values
    assert (regions[len(regions) // 2, [0, -1]] == [3, 1]).all()


def test_a_formula_is_mended_given_ranges_and_used(user):
    user.click(user.window.welcome.formula)
    dialog = user.dialog(FormulaDialog)
    user.enter(dialog.text, "面积 = 长 × (宽")
    assert "character 10" in dialog.error.text() and not dialog.ok.isEnabled()
    dialog.text.insert(")")
    user.enter(dialog.ranges["宽"].high, "2pi")
    user.enter(dialog.form.fields["rows"].editor, "50")
    user.wait()
    assert dialog.preview.figure.y.limits == (-1, 2 * np.pi) and not dialog.error.isVisible()
    user.click(dialog.ok)
    table = user.session.table
    assert table.rows == 50 and user.session.setup.targets == ("面积",) and user.session.has_unsaved_work
    np.testing.assert_allclose(table["面积"], table["长"] * table["宽"])


def test_a_committee_has_a_line_for_each_member(user, mixes):
    user.open(mixes)
    user.pick("committee")
    editor = user.bench.settings.network.fields["members"].editor
    assert len(editor.toPlainText().splitlines()) == 3
    editor.setPlainText("linear\ngrnn share=2\n")
    assert user.session.network.members == "linear; grnn share=2" and editor.toPlainText().endswith("\n")


def test_automatic_settings_are_chosen_afresh_once_the_hand_rests(user):
    dialog = empty_canvas(user)
    dialog.modes.setCurrentIndex(1)
    user.wait()
    assert dialog.verdict.text().startswith("3 clusters")
    user.click(dialog.tools[Tool.SPRAY])
    stroke(user, dialog, *[(0.85, 0.85), (0.9, 0.9)] * 4)
    alone = experiment_on(dialog.sketch, dialog.network).train().verdict
    assert dialog.verdict.text().startswith("4 clusters") and dialog.verdict.text() in str(alone)


def test_a_table_of_classes_keeps_its_names_and_counts_its_blanks():
    table = as_table({"a": [1, 2, 3, np.nan], "b": [10, 30, 20, 5], "kind": ["猫", "dog", "dog", "猫"]})
    sketch = Sketch.of(table, Roles(("a", "b"), ("kind",)))
    assert list(sketch.table()["kind"]) == ["猫", "dog", "dog"] and "1 row" in str(sketch.notes[0])
    with pytest.raises(ann.AnnError, match="two inputs of numbers"):
        Sketch.of(table, Roles(("a", "kind"), ("b",)))

"""The Explain tab, by clicks and keys."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.files.exports import formula
from annstudio.gui.state import Tab


def turn_to(user, title):
    tab = user.bench.explain
    at = [tab.pills.tabText(at) for at in range(tab.pills.count())].index(title)
    user.click(tab.pills, tab.pills.tabRect(at).center())
    user.wait()
    return tab


def explain(user, path, key="linear"):
    user.open(path)
    user.pick(key)
    result = user.train()
    user.tab(Tab.EXPLAIN)
    user.wait()
    return result


def test_importance_appears_unasked(user, mixes):
    result = explain(user, mixes, "bp")
    board = user.bench.explain.importance.board
    assert board.cards[0].figure.y.names == list(ann.importance(result)["input"])
    garson, olden = user.page(board, "By the weights").values()
    assert garson.figure.layers[0].height.sum() == pytest.approx(100) and len(olden.figure.y.names) == 3


def test_the_answer_and_the_curves_follow_the_inputs(user, mixes):
    model = explain(user, mixes).model
    page = turn_to(user, "What if").what_if
    cement, water, age = page.inputs.editors.values()
    first = cement.value.text()
    user.enter(water.value, "150")
    user.enter(age.value, "28")
    user.qtbot.keyClick(cement.slider, Qt.Key.Key_End)
    user.wait()
    top = model.inputs.codes[0].high
    [expected] = model.predict({"cement": [top], "water": [150], "age": [28]})["strength"]
    assert page.answer.answer.text() == f"strength = {expected:.5g}" and float(cement.value.text()) == top
    assert page.board.cards[0].figure.layers[0].y[-1] == pytest.approx(expected)

    user.enter(age.value, "old")
    assert "needs a number" in age.complaint.text()
    [plane] = user.page(page.board, "Map").values()
    user.click(plane.view.viewport())
    user.wait()
    assert 200 < float(cement.value.text()) < 400 and 0 < cement.slider.value() < cement.slider.maximum()
    user.click(page.reset)
    assert cement.value.text() == first


def test_best_inputs_are_found_held_and_tried(user, mixes):
    explain(user, mixes)
    tab = turn_to(user, "Best inputs")
    page = tab.best
    user.enter(page.goal, "strength equal to")
    user.enter(page.value, "lots")
    user.click(page.find_best)
    user.wait()
    assert "must be max, min or a number" in page.card.view.text()
    user.enter(page.value, "55")
    user.enter(page.inputs.editors[2].value, "28")
    assert page.inputs.editors[2].tick.isChecked()
    user.click(page.find_best)
    user.wait()
    assert page.answer.answer.text() == "strength = 55" and page.card.figure.columns[3][2] == "held"
    user.click(page.try_out)
    user.wait()
    assert tab.what_if.answer.answer.text() == "strength = 55" and tab.what_if.inputs.editors[2].value.text() == "28"
    turn_to(user, "Best inputs")
    assert page.try_out.isVisible()
    user.enter(page.goal, "Lowest strength")
    assert not page.try_out.isVisible()


def test_intervals_reach_the_predict_tab_and_the_project(user, mixes):
    explain(user, mixes)
    user.will_pick(user.folder / "work.annproj")
    user.press("project")
    user.wait()
    page = turn_to(user, "How sure").sure
    user.click(page.compute)
    user.session.background.cancel()
    user.wait()
    assert user.session.model.intervals is None and not user.session.has_unsaved_work
    user.click(page.compute)
    user.wait()
    narrow = user.session.model.intervals.half_widths["strength"]
    assert "of the 30 test rows" in page.summary.text() and page.board.cards and user.session.has_unsaved_work
    user.enter(page.level, "99%")
    user.wait()
    assert user.session.model.intervals.half_widths["strength"] > narrow and len(user.session.runs) == 1
    user.tab(Tab.PREDICT)
    user.click(user.bench.predict.reuse)
    user.wait()
    assert list(user.session.answers)[-2:] == ["strength low", "strength high"]
    assert user.bench.predict.typed.view.answer.intervals[0].text().startswith("99% interval: ")


def test_a_row_unlike_any_in_training_gets_a_caution_and_no_interval(user):
    n, noise = np.arange(120.0) % 6, np.random.default_rng(0).random(120)
    table = {"n": n, "twice": 2 * n + 0.01 * noise, "y": n + np.roll(noise, 1)}
    ann.save_csv(as_table(table), user.folder / "rows.csv")
    explain(user, user.folder / "rows.csv")
    user.click(turn_to(user, "How sure").sure.compute)
    user.wait()
    page = turn_to(user, "What if").what_if
    editor = page.inputs.editors[0]
    assert page.answer.answer.intervals[0].isVisible() and not page.answer.warning.isVisible()
    first = int(editor.value.text())
    user.qtbot.keyClick(editor.slider, Qt.Key.Key_Right)
    user.wait()
    assert editor.value.text() == str(first + 1)
    assert page.answer.warning.isVisible() and not page.answer.answer.intervals[0].isVisible()

    user.tab(Tab.PREDICT)
    user.wait()
    typed = user.bench.predict.typed
    assert typed.editors["n"].text() == str(first) and not typed.view.warning.isVisible()
    user.enter(typed.editors["twice"], str(2 * first + 0.1))
    user.wait()
    assert "no training row is like" in typed.view.warning.text() and not typed.view.answer.intervals[0].isVisible()


def test_other_headings_are_matched_by_position_on_request(user, mixes):
    model = explain(user, mixes).model
    user.click(turn_to(user, "How sure").sure.compute)
    user.wait()
    user.tab(Tab.PREDICT)
    (user.folder / "new.csv").write_text("c,w,d\n300,150,28\n310,160,7\n")
    tab = user.bench.predict
    for _ in range(2):
        user.will_pick(user.folder / "new.csv")
        user.click(tab.open)
        user.wait()
        assert user.session.answers is None and list(tab.sheet.cells.sheet.columns[1]) == model.inputs.names
        user.click(tab.by_position)
        user.wait()
    [expected] = model.predict({"cement": [300], "water": [150], "age": [28]})["strength"]
    assert user.session.answers["predicted strength"][0] == pytest.approx(expected) and not tab.by_position.isVisible()
    assert "c → cement" in tab.notes.texts[0] and tab.sheet.cells.sheet.headers[-2:] == ["strength high", "warning"]


def test_a_classifier_from_a_file_is_explained_without_its_table(user, birds):
    model = ann.train("bp", ann.read_table(birds), targets="species").model
    ann.save(model, user.folder / "birds.ann")
    user.open(user.folder / "birds.ann")
    user.tab(Tab.EXPLAIN)
    page = turn_to(user, "Best inputs").best
    user.enter(page.goal, "Most likely: skua")
    user.click(page.find_best)
    user.wait()
    user.click(page.try_out)
    page = user.bench.explain.what_if
    user.enter(page.inputs.editors[0].value, "south")
    user.wait()
    assert page.answer.answer.text() == "species = skua" and len(page.board.cards) == 4
    assert "Intervals are for numbers" in turn_to(user, "How sure").empty.text()
    user.click(turn_to(user, "Formula").formula.copy)
    assert QApplication.clipboard().text() == formula(model)
    assert "no rows to shuffle" in turn_to(user, "Which inputs matter").importance.board.cards[0].view.text()

    user.open(birds)
    user.click_cell(user.bench.runs, 0, 1)
    user.tab(Tab.EXPLAIN)
    page = user.bench.explain.importance
    user.click(page.measure)
    user.wait()
    assert set(page.board.cards[0].figure.y.names[:2]) == {"bill", "mass"}


def test_hundreds_of_inputs_are_listed_as_they_are_needed(user):
    x = np.random.default_rng(0).random((300, 40))
    table = as_table({f"pixel {at}": values for at, values in enumerate(x)} | {"y": x[0]})
    ann.save(ann.train("linear", table).model, user.folder / "wide.ann")
    user.open(user.folder / "wide.ann")
    user.tab(Tab.EXPLAIN)
    page = turn_to(user, "What if").what_if
    listed, bar = len(page.inputs.editors), page.inputs.area.verticalScrollBar()
    bar.setValue(bar.maximum())
    assert listed < len(page.inputs.editors) < 150
    user.enter(page.inputs.search, "Pixel 299")
    user.qtbot.keyClick(page.inputs.editors[299].slider, Qt.Key.Key_Home)
    user.wait()
    assert list(page.inputs.editors) == [299] and page.board.cards[-1].title.text() == "pixel 299"


def test_a_memory_says_why_not(user):
    patterns = {"p": [1, -1], "q": [-1, 1], "r": [1, 1], "s": [-1, -1]}
    ann.save(ann.train(ann.network("hopfield", rule="projection"), patterns).model, user.folder / "memory.ann")
    user.open(user.folder / "memory.ann")
    user.tab(Tab.EXPLAIN)
    for title in ("Which inputs matter", "What if", "Best inputs", "How sure"):
        assert "recalls whole patterns" in turn_to(user, title).empty.text()
    assert "no formula" in turn_to(user, "Formula").formula.reason.text()

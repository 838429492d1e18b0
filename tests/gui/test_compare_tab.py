"""Comparisons and Find best, by clicks."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.examples import examples
from annstudio.gui.state import Phase, Tab


def at_compare(user, table, **settings):
    user.open(table)
    for name, text in settings.items():
        user.set(name, text)
    user.tab(Tab.COMPARE)
    user.wait()
    return user.bench.compare


def shown(tab, title):
    sheet = tab.table.cells.sheet
    return next(cells for header, cells in zip(sheet.headers, sheet.columns, strict=True) if header.startswith(title))


def test_a_sweep_fills_a_table_that_sorts_copies_and_opens(user, mixes):
    tab = at_compare(user, mixes, trainer="lm", epochs="20")
    form = tab.form
    for at, (name, values) in enumerate((("hidden", "1, 4"), ("transfer", "tansig, logsig"))):
        user.enter(form.settings[at], name)
        user.enter(form.values[at], values)
    user.set("folds", "3", form.design)
    user.set("seeds", "1", form.design)
    user.click(form.start)
    user.wait()
    sweep = {"hidden": [1, 4], "transfer": ["tansig", "logsig"]}
    expected = ann.compare(user.session.network, ann.read_table(mixes), sweep=sweep, folds=3, seeds=1).board
    np.testing.assert_array_equal(shown(tab, "Error"), np.sort(expected["error"]))
    assert tab.verdict.text() and len(tab.board.cards) == 3

    header = tab.table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 15, 5))
    assert shown(tab, "Hidden units").tolist()[:4] == ["1", "1", "4", "4"]
    user.click(tab.copy)
    assert len(QApplication.clipboard().text().splitlines()) == 1 + expected.rows
    user.click_cell(tab.table, 3, 0)
    user.click(tab.open)
    user.wait()
    assert user.session.tab is Tab.TRAINING and user.session.shown.result.model.network.hidden == (4,)


def test_kinds_stand_side_by_side_and_a_project_keeps_them(user, mixes):
    user.open(mixes)
    user.pick("linear")
    user.tab(Tab.COMPARE)
    user.wait()
    tab = user.bench.compare
    user.enter(tab.form.settings[0], "")
    for key, action in tab.form.kinds.items():
        if action.isChecked() != (key == "grnn"):
            action.trigger()
    user.click(tab.form.start)
    user.wait()
    names, errors = shown(tab, "Network").tolist(), shown(tab, "Error")
    assert "GRNN" in names and len(names) >= 3 and user.window.isWindowModified()
    user.will_pick(user.folder / "work.annproj")
    user.press("project")
    user.wait()
    user.restart()
    user.open(user.folder / "work.annproj")
    user.tab(Tab.COMPARE)
    user.wait()
    np.testing.assert_array_equal(shown(user.bench.compare, "Error"), errors)
    assert user.bench.compare.board.cards and not user.window.isWindowModified()


def test_a_mistyped_sweep_is_pointed_out(user, mixes):
    tab = at_compare(user, mixes)
    user.enter(tab.form.settings[0], "hidden")
    user.enter(tab.form.values[0], "2, many")
    user.click(tab.form.start)
    user.wait()
    assert "many" in tab.form.error.text() + tab.board.empty.text()


def test_a_ready_made_comparison_can_be_stopped_and_keeps_what_it_has(user, mixes):
    tab = at_compare(user, mixes)
    assert tab.form.ready.count() >= 4 and tab.form.settings[0].currentData() == "hidden"
    user.set("seeds", "20", tab.form.design)
    user.click(tab.form.start)
    assert user.session.phase is Phase.STUDYING and user.enabled("train", "find", "stop") == {"stop"}
    user.wait(lambda: tab.table.model().rowCount() > 0 and np.nansum(shown(tab, "Trials")) > 12)
    user.press("stop")
    user.wait()
    assert user.session.study.standings.verdict and np.min(shown(tab, "Trials")) < 100


def test_the_textbook_comparisons_open_from_the_examples_menu(user):
    name = next(name for name, example in examples().items() if example.comparison and "rate" in name)
    user.press(f"example {name}")
    user.wait()
    tab = user.bench.compare
    assert user.session.tab is Tab.COMPARE and tab.watch.text() and tab.board.cards
    assert tab.form.settings[0].currentData() == "trainer.rate" and not user.window.isWindowModified()


def test_find_best_ends_in_an_ordinary_run_that_saves_and_predicts(user, mixes):
    tab = at_compare(user, mixes)
    user.enter(tab.seconds, "5")
    user.press("find")
    user.wait()
    result = user.session.shown.result
    assert result.beats_baseline and tab.table.model().rowCount() > 3 and tab.verdict.text()
    user.will_pick(user.folder / "best.ann")
    user.press("save")
    user.wait()
    table = ann.read_table(mixes)
    np.testing.assert_equal(dict(ann.load(user.folder / "best.ann").predict(table)), dict(result.model.predict(table)))


def test_stopping_find_best_keeps_the_best_so_far(user, mixes):
    tab = at_compare(user, mixes)
    user.enter(tab.seconds, "600")
    user.click(tab.find_best)
    user.wait(lambda: tab.table.model().rowCount() > 0 and np.isfinite(shown(tab, "Error")).sum() > 3)
    user.press("stop")
    user.wait()
    assert user.session.model and user.session.shown.result.beats_baseline

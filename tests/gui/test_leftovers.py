"""What belonged to the last table, run or project must not show up in the next."""

import gc
import threading
import weakref

import numpy as np
from PySide6.QtWidgets import QApplication

from annstudio.core.errors import AnnError
from annstudio.core.text import msg
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.making.formula_dialog import FormulaDialog
from annstudio.gui.state import Tab
from tests.gui.test_forecast_tab import daily


def start_afresh(user):
    user.session.projects.new()
    user.wait()


def test_a_run_dropped_by_a_new_project_leaves_no_progress_bar(user, mixes):
    user.open(mixes)
    user.press("step")
    user.wait(lambda: user.session.learning.frame is not None)
    start_afresh(user)
    assert user.session.doing is None and not user.window.status.cancel.isVisible()


def test_a_made_table_puts_the_last_run_aside_as_an_opened_one_does(user, trained):
    user.press("formula")
    user.wait()
    user.click(user.dialog(FormulaDialog).ok)
    user.wait()
    assert user.session.shown is None and user.session.table in user.session.unstored


def test_a_made_table_is_not_replaced_by_the_next_run_of_an_example(user):
    user.press("example perceptron-separable")
    user.press("pause")
    user.press("formula")
    dialog = user.dialog(FormulaDialog)
    user.wait(dialog.ok.isEnabled)
    user.click(dialog.ok)
    user.qtbot.waitUntil(lambda: user.session.learning is None, timeout=3000)
    assert list(user.session.table) == ["x", "y"]


def add_row(user, cement):
    user.tab(Tab.PREDICT)
    user.wait()
    typed = user.bench.predict.typed
    user.enter(typed.editors["cement"], cement)
    user.click(typed.add)
    user.wait()


def test_typed_rows_end_with_their_project(user, mixes):
    for cement in ("200", "300"):
        start_afresh(user)
        user.open(mixes)
        user.pick("linear")
        user.train()
        add_row(user, cement)
    assert user.session.answers.rows == 1


def test_a_newer_table_ends_with_its_project(user):
    def forecast():
        user.open(daily(user, "gas.csv", 200))
        user.press("forecast")
        user.wait()

    forecast()
    user.will_pick(daily(user, "newer.csv", 230))
    user.click(user.bench.forecast.history)
    user.wait()
    start_afresh(user)
    forecast()
    assert user.session.outlook.history is None


def test_a_reopened_run_that_was_trained_further_keeps_its_settings_for_the_next_table(user, mixes, birds):
    user.open(mixes)
    user.set("hidden", "3")
    user.set("epochs", "5")
    user.train()
    user.press("further")
    user.wait()
    user.will_pick(user.folder / "work.annproj")
    user.press("project")
    user.wait()
    user.open(user.folder / "work.annproj")
    user.tab(Tab.BY_HAND)
    user.wait()
    assert not user.bench.hand.source.isVisible(), "A project does not hold the weights that the run began with."
    user.open(birds)
    assert user.session.network.hidden == (3,)


def test_a_board_that_failed_still_draws_what_was_asked_meanwhile(user):
    asked_again = threading.Event()

    def failing():
        asked_again.wait(5)
        raise AnnError(msg("Getting ready…"))

    contents = [Content(None, failing, msg("Data"))]
    user.qtbot.addWidget(board := Board(user.session, lambda: contents[-1]))
    board.show()
    contents.append(Content(None, list, msg("Results")))
    board.refresh()
    asked_again.set()
    user.wait()
    assert board.empty.text() == "Results"


def test_a_reopened_run_remembers_the_weights_that_were_typed(user):
    user.press("example bp-by-hand")
    user.wait()
    user.click(user.bench.hand.train)
    user.wait()
    typed = user.session.shown.start
    user.will_pick(user.folder / "work.annproj")
    user.press("project")
    user.wait()
    user.open(user.folder / "work.annproj")
    np.testing.assert_equal(user.session.shown.start, typed)
    user.press("copy script")
    user.wait()
    assert "start=" in QApplication.clipboard().text()


def test_a_run_that_can_no_longer_be_brought_back_gives_up_its_memory(user, trained):
    first = weakref.ref(user.session.shown)
    for _ in range(11):
        user.press("remove")
        user.train()
    gc.collect()
    assert first() is None

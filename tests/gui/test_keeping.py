"""Projects, the question before closing, recovery after a crash, and unforeseen errors."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

import annstudio as ann
from annstudio.gui import failures, recovery
from annstudio.gui.reading_dialog import ReadingDialog


def run_list(user):
    runs = user.bench.runs
    return [[runs.item(row, column).text() for column in range(runs.columnCount())] for row in range(runs.rowCount())]


def test_a_project_reopens_with_its_table_settings_and_runs(trained, birds):
    user = trained
    user.open(birds)
    user.give_role("species", "target")
    user.pick("bp")
    user.set("hidden", "3")
    result = user.train()
    user.set("trainer", "scg")
    listed = run_list(user)
    assert user.window.isWindowModified()
    user.will_pick(user.folder / "work")
    user.press("project")
    user.wait()
    assert not user.window.isWindowModified()
    birds.unlink()

    user.restart()
    user.open(user.folder / "work.annproj")
    assert run_list(user) == listed and not user.window.isWindowModified()
    assert user.session.network == ann.network("bp", hidden=3, trainer="scg")
    assert user.session.roles.targets == ("species",) and user.bench.results.cards
    np.testing.assert_equal(user.session.shown.result.scores, result.scores)
    user.press("further")
    user.wait()
    assert user.session.shown.number == 3 and user.window.isWindowModified()
    user.press("project")
    user.wait()
    assert len(ann.load_project(user.folder / "work.annproj").runs) == 3


def test_closing_asks_about_unsaved_work(trained):
    user = trained
    user.window.close()
    user.answer("Cancel")
    assert user.window.isVisible()
    user.window.close()
    user.will_pick("")
    user.answer("Save")
    assert user.window.isVisible()
    user.window.close()
    user.will_pick(user.folder / "no such folder" / "work.annproj")
    user.answer("Save")
    assert user.window.isVisible() and "no such folder" in user.window.banner.text.text()
    user.window.close()
    user.will_pick(user.folder / "work.annproj")
    user.answer("Save")
    assert not user.window.isVisible() and len(ann.load_project(user.folder / "work.annproj").runs) == 1


def test_closing_asks_nothing_when_nothing_would_be_lost(trained):
    trained.will_pick(trained.folder / "net.ann")
    trained.press("save")
    assert trained.window.close() and ann.load(trained.folder / "net.ann")


def test_a_new_project_asks_first(trained):
    trained.press("new")
    trained.answer("Don't save")
    assert trained.window.welcome.isVisible() and not trained.session.runs


@pytest.mark.parametrize("name", ["broken.ann", "broken.annproj"])
def test_a_damaged_file_is_refused_and_the_work_stays(trained, name):
    (trained.folder / name).write_bytes(b"PK\x03\x04 not really")
    trained.open(trained.folder / name)
    if trained.dialog(QMessageBox):
        trained.answer("Don't save")
    assert "damaged" in trained.window.banner.text.text() and len(trained.session.runs) == 1


CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
import annstudio as ann
from annstudio.gui import recovery
from annstudio.gui.window import MainWindow

recovery.folder = lambda: Path(sys.argv[2])
app = QApplication([])
window = MainWindow()
window.session.preparing.use(ann.read_table(sys.argv[1]), ann.Setup(), ann.network("linear"))
window.session.running.train()
timer = QTimer(interval=20, timeout=lambda: any(recovery.folder().glob("*.annproj")) and os._exit(9))
timer.start()
app.exec()
"""


def test_after_a_crash_the_next_start_offers_the_work_back(user, mixes):
    command = [sys.executable, "-c", CRASH, str(mixes), str(recovery.folder())]
    assert subprocess.run(command, env=os.environ | {"XDG_CONFIG_HOME": str(user.folder)}, timeout=60).returncode == 9
    user.window.keeper.offer_recovery()
    user.answer("Ask next time")
    user.restart()
    user.window.keeper.offer_recovery()
    user.answer("Bring it back")
    expected = ann.train("linear", ann.read_table(mixes))
    assert user.bench.verdict.verdict.text() == str(expected.verdict) and user.window.isWindowModified()
    user.window.close()
    user.answer("Don't save")
    assert not any(recovery.folder().iterdir())


def test_the_copy_of_a_living_window_is_not_offered_and_goes_once_saved(trained):
    trained.wait(lambda: any(recovery.folder().glob("*.annproj")))
    assert recovery.abandoned() is None
    trained.will_pick(trained.folder / "work.annproj")
    trained.press("project")
    trained.wait(lambda: not any(recovery.folder().iterdir()))


def test_an_unforeseen_error_gives_a_dialog_and_a_log_and_the_window_lives_on(trained, monkeypatch):
    user, reporter = trained, failures.FailureReporter(trained.window)
    monkeypatch.setattr(sys, "excepthook", reporter.report)
    with monkeypatch.context() as patch:
        patch.setattr(ann.Linear, "initial", lambda *_: 1 / 0)
        user.train()
    assert "ZeroDivisionError" in user.dialog(QMessageBox).detailedText()
    assert "ZeroDivisionError" in failures.log_path().read_text(encoding="utf-8")
    user.answer("OK")
    QTimer.singleShot(0, lambda: [][0])
    user.wait(lambda: user.dialog(QMessageBox) is not None)
    user.answer("OK")
    assert user.train().beats_baseline


def test_pasted_cells_that_are_read_another_way_are_still_unsaved(user):
    user.session.files.open_pasted("a\tb\n1\t2\n3\t5\n4\t9\n")
    user.wait()
    pasted = user.session.table
    user.press("reading")
    user.wait()
    dialog = user.dialog(ReadingDialog)
    dialog.type_menu(0).actions()[1].trigger()
    user.click(dialog.accept_button)
    user.wait()
    assert user.session.table is not pasted and user.session.table in user.session.unstored

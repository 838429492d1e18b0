"""Train, Pause, Step, Stop, train further, and the list of runs."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt, QThread

import annstudio as ann
from annstudio.gui.state import Phase

CONTROLS = ("train", "pause", "step", "stop", "further", "save")
ENDLESS = {"hidden": "3", "trainer": "gd", "epochs": "1e6", "trainer.min_gradient": "0", "patience": "0"}


@pytest.fixture
def endless(user, mixes):
    user.open(mixes)
    for name, text in ENDLESS.items():
        user.set(name, text)
    user.wait()
    return user


def epoch(user):
    record = user.session.learning
    return record.epoch.number if record and record.epoch else -1


def test_each_phase_enables_its_own_buttons(user, mixes):
    assert user.enabled(*CONTROLS) == set()
    user.open(mixes)
    assert user.enabled(*CONTROLS) == {"train", "step"}
    for name, text in ENDLESS.items():
        user.set(name, text)
    user.press("train")
    assert user.enabled(*CONTROLS) == {"pause", "step", "stop"}
    user.wait(lambda: epoch(user) > 0)
    user.press("pause")
    assert user.enabled(*CONTROLS) == {"train", "step", "stop"}
    user.press("stop")
    user.wait()
    assert user.enabled(*CONTROLS) == {"train", "step", "further", "save"}
    assert user.session.shown.result.stop_reason == "stopped"


def test_step_runs_one_epoch_and_pausing_changes_no_weight(endless, mixes):
    user = endless
    user.set("epochs", "50")
    for expected in (1, 2, 3):
        user.press("step")
        user.wait(lambda expected=expected: epoch(user) == expected)
        user.qtbot.wait(30)
        assert epoch(user) == expected and user.session.phase is Phase.PAUSED
        assert f"epoch {expected} of 50" in user.window.status.text.text()
    result = user.train()
    straight = ann.train(ann.network("bp", **{**ENDLESS, "epochs": 50}), ann.read_table(mixes))
    np.testing.assert_equal(result.model.weights, straight.model.weights)


def test_every_epoch_is_signalled_and_the_plots_follow(endless):
    user = endless
    user.press("train")
    lengths = set()

    def drawn_three_times():
        lengths.update(len(card.figure.layers[0].x) for card in user.bench.training.cards[:1])
        return len(lengths) >= 3 and epoch(user) > 2000

    user.wait(drawn_three_times)
    numbers = user.session.learning.history.table()["epoch"]
    np.testing.assert_array_equal(numbers, np.arange(len(numbers)))
    assert user.session.running._worker.isRunning() and isinstance(user.session.running._worker, QThread)


def test_the_pace_holds_a_run_back_until_it_is_lifted(endless):
    user, slider = endless, endless.window.commands.pace.slider
    user.set("epochs", "300")
    user.qtbot.keyClick(slider, Qt.Key.Key_Home)
    user.press("train")
    user.wait(lambda: epoch(user) >= 1)
    assert epoch(user) < 100
    user.qtbot.keyClick(slider, Qt.Key.Key_End)
    user.wait()
    assert user.session.shown.result.epochs == 300


def test_training_further_goes_on_from_the_weights_and_the_split(endless):
    user = endless
    user.set("epochs", "30")
    first = user.train()
    user.set("seed", "9")
    user.press("further")
    user.wait()
    second = user.session.shown.result
    assert second.history["train"][0] == pytest.approx(first.history["train"][-1])
    assert second.history["train"][-1] < first.history["train"][-1]
    np.testing.assert_array_equal(second.dataset.parts["test"].rows, first.dataset.parts["test"].rows)
    assert "further from run 1" in user.bench.runs.item(1, 3).text()


def test_clicking_a_run_brings_back_its_table_settings_and_results(user, mixes, birds):
    user.open(mixes)
    user.set("hidden", "4")
    first = user.train()
    user.open(birds)
    user.give_role("species", "target")
    user.pick("perceptron")
    user.train()
    assert user.bench.runs.item(0, 3).text() == "Hidden units = 4"
    user.click_cell(user.bench.runs, 0, 1)
    user.wait()
    assert user.bench.brief.name.text() == "mixes.csv"
    assert user.bench.settings.network.fields["hidden"].editor.text() == "4"
    assert user.bench.verdict.verdict.text() == str(first.verdict)
    user.qtbot.keyClick(user.bench.runs, Qt.Key.Key_Delete)
    assert [record.number for record in user.session.runs] == [2]
    user.press("bring back")
    assert user.session.shown is user.session.runs[0] and user.session.shown.result is first


def test_a_mistyped_setting_is_pointed_out_and_holds_training_back(user, mixes):
    user.open(mixes)
    user.set("hidden", "ten")
    field = user.bench.settings.network.fields["hidden"]
    assert field.complaint.isVisible() and "whole number" in field.complaint.text()
    user.press("train")
    assert not user.session.runs and "“ten”" in user.window.banner.text.text()
    user.set("hidden", "2")
    assert not field.complaint.isVisible() and user.train()


def test_problems_show_before_training_and_a_refused_run_says_why(user, mixes):
    user.open(mixes)
    user.set("output", "logsig")
    user.set("scaling", "none")
    user.wait()
    assert "cannot reach the targets" in user.bench.settings.cautions.text()
    user.set("trainer", "lm")
    user.set("hidden", "500,500")
    user.wait()
    assert "GB of memory" in user.bench.settings.error.text()
    assert user.train() is None and user.session.phase is Phase.FAILED
    assert "GB of memory" in user.bench.verdict.verdict.text()


def test_a_diverging_run_draws_and_says_so(endless):
    endless.set("trainer.rate", "1e6")
    endless.train()
    assert endless.bench.verdict.verdict.text().startswith("Diverged: lower the rate")
    assert endless.bench.training.cards


def test_opening_another_table_ends_the_run_and_keeps_it(endless, birds):
    endless.press("train")
    endless.wait(lambda: epoch(endless) > 0)
    endless.open(birds)
    assert endless.session.runs[0].result.stop_reason == "stopped"
    assert endless.session.table.name == "birds.csv" and endless.session.phase is Phase.READY


CLOSE_MID_RUN = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
import annstudio as ann
from annstudio.gui.window import MainWindow

app = QApplication([])
window = MainWindow()
window.show()
session = window.session
session.preparing.use(ann.read_table(sys.argv[1]), ann.Setup(), ann.network("bp", **{settings}))
getattr(session.running, sys.argv[2])()
session.framed.connect(lambda: session.learning.frame and QTimer.singleShot(100, window.close))
sys.exit(app.exec())
"""


@pytest.mark.parametrize("button", ["train", "step"])
def test_closing_mid_run_exits_cleanly(mixes, tmp_path, button):
    home = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(tmp_path))
    command = [sys.executable, "-c", CLOSE_MID_RUN.format(settings=ENDLESS), str(mixes), button]
    ended = subprocess.run(command, env=os.environ | home, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 0 and "Traceback" not in ended.stderr and "QThread" not in ended.stderr


def test_find_best_does_not_abandon_a_forecast(user, mixes):
    user.open(mixes)
    user.pick("narx")
    user.press("find")
    assert "not the job of NARX" in user.window.banner.text.text() and user.session.study is None


def test_the_list_names_a_runs_inputs_and_sums_up_a_committee(user, mixes):
    user.open(mixes)
    user.session.preparing.set_network(ann.network("committee", members="linear; grnn; linear logarithms=yes"))
    user.give_role("age", "ignore")
    user.train()
    assert user.bench.runs.item(0, 3).text() == "from cement, water, Members = 2 × linear + 1 × grnn"

"""Open a table, train, save, reopen and predict, by clicks alone."""

import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QScrollBar,
)

import annstudio as ann
from annstudio.gui import theme
from annstudio.gui.state import Tab


def from_launch_to_answers(user, table, target, questions):
    """Gives the clicks that it took to reach a tested network, and the answers saved from the reopened one."""
    user.will_pick(table)
    user.click(user.window.welcome.open)
    user.wait()
    if user.session.roles.targets != (target,):
        user.give_role(target, "target")
    result, clicks = user.train(), user.clicks
    assert result.beats_baseline and user.bench.verdict.verdict.isVisible()
    assert user.bench.verdict.verdict.text().startswith("Test ")
    user.will_pick(user.folder / "net")
    user.press("save")
    user.wait()

    user.restart()
    user.click(user.window.welcome.recent[0])
    user.wait()
    assert user.bench.verdict.verdict.text() == str(result.verdict)
    (user.folder / "new.csv").write_text(questions, encoding="utf-8")
    for path, button in (("new.csv", user.bench.predict.open), ("answers.csv", user.bench.predict.save)):
        user.will_pick(user.folder / path)
        user.click(button)
        user.wait()
    command = [sys.executable, "-m", "annstudio", "predict", "net.ann", "new.csv", "-o", "elsewhere.csv"]
    subprocess.run(command, cwd=user.folder, check=True)
    assert (user.folder / "elsewhere.csv").read_bytes() == (user.folder / "answers.csv").read_bytes()
    return clicks, ann.read_table(user.folder / "answers.csv")


def test_a_number_is_predicted_after_three_clicks(user, mixes):
    clicks, answers = from_launch_to_answers(user, mixes, "strength", "note,AGE ,water,cement\nmine,28,180,300\n")
    assert clicks == 3
    assert list(answers) == ["note", "AGE", "water", "cement", "predicted strength", "warning"]
    assert answers["predicted strength"][0] == pytest.approx(8 * 300 / 180 * np.log(29), rel=0.03)


def test_a_class_is_predicted_after_four_clicks(user, birds):
    questions = "island,bill,mass,year\nnorth,38,37,2008\nsouth,47,51,2009\n"
    clicks, answers = from_launch_to_answers(user, birds, "species", questions)
    assert clicks == 4
    assert answers["predicted species"].tolist() == ["auk", "skua"]
    assert answers["P(species=auk)"][0] > 0.9


@pytest.mark.parametrize(("name", "target"), [("concrete.csv", "strength"), ("penguins.csv", "species")])
def test_real_tables_take_at_most_four_clicks(user, real_data, name, target):
    questions = "".join((real_data / name).read_text().splitlines(keepends=True)[:3])
    clicks, answers = from_launch_to_answers(user, real_data / name, target, questions)
    assert clicks <= 4 and answers.rows == 2


def test_the_window_trains_what_python_trains(user, mixes):
    user.drop(mixes)
    for name, text in {"hidden": "6,3", "trainer": "gdx", "trainer.rate": "1e-3", "epochs": "40", "seed": "5"}.items():
        user.set(name, text)
    network = ann.network("bp", hidden=(6, 3), trainer="gdx", epochs=40, **{"trainer.rate": 0.001})
    np.testing.assert_equal(user.train().model.weights, ann.train(network, ann.read_table(mixes), seed=5).model.weights)


def test_results_show_every_part_in_the_users_units(user, mixes):
    user.open(mixes)
    user.set("trainer", "lm")
    result = user.train()
    user.tab(Tab.RESULTS)
    user.wait()
    board = user.bench.results
    scores = user.page(board, "Scores")["Scores"].figure
    assert list(map(str, scores.headers))[:3] == ["Training", "Validation", "Test"]
    assert float(scores.columns[2][1]) == pytest.approx(result.scores["test"]["strength"]["rmse"], rel=1e-3)
    assert len(user.page(board, "Errors")) == 4
    assert len(user.page(board, "Answers")["Answers"].figure.columns[0]) == 30
    user.enter(board.controls.editors["part"].combo, "Training")
    user.wait()
    assert len(board.cards[0].figure.columns[0]) == 140
    weights = user.page(board, "Weights")["Weights"]
    np.testing.assert_array_equal(np.column_stack(weights.figure.columns[:3]), result.model.weights["W1"])
    weights.menu().actions()[0].trigger()
    assert QApplication.clipboard().text().startswith("\tcement\twater\tage\tbias\nunit 1\t")


def test_a_slice_follows_the_chosen_inputs_and_saves_as_an_image(user, mixes):
    user.open(mixes)
    user.pick("linear")
    user.train()
    fit = next(card for card in user.bench.training.cards if card.title.text() == "Fit")
    user.enter(fit.controls.editors["across"].combo, "water")
    user.wait()
    assert fit.figure.x.label == "water" != fit.figure.y.label
    user.will_pick(user.folder / "fit.png")
    fit.menu().actions()[1].trigger()
    user.wait()
    assert (user.folder / "fit.png").read_bytes().startswith(b"\x89PNG")


def test_typed_and_pasted_rows_are_answered(user, tmp_path):
    (tmp_path / "sums.csv").write_text("a,b,y\n0,0,0\n1,0,10\n0,1,1\n1,1,11\n")
    user.open(tmp_path / "sums.csv")
    user.pick("linear")
    user.set("task", "regress")
    user.train()
    user.tab(Tab.PREDICT)
    tab = user.bench.predict
    for name, text in (("a", "1"), ("b", "0.5")):
        user.enter(tab.typed.editors[name], text)
    user.wait()
    assert tab.typed.view.answer.text() == "y = 10.5"
    user.click(tab.typed.add)
    user.enter(tab.typed.editors["b"], "many")
    user.click(tab.typed.add)
    user.wait()
    assert "“many”, not a number" in tab.typed.view.warning.text() and tab.typed.view.answer.text() == "y = ?"
    np.testing.assert_allclose(user.session.answers["predicted y"], [10.5, np.nan])

    for text, expected in (("b\ta\n1\t0\n", [1]), ("1\t0\n1\t1\n", [10, 11])):
        QApplication.clipboard().setText(text)
        user.click(tab.paste)
        user.wait()
        np.testing.assert_allclose(user.session.answers["predicted y"], expected)
    QApplication.clipboard().setText("a\tc\n1\t0\n")
    user.click(tab.paste)
    user.wait()
    assert "“b”" in tab.error.text() and not tab.save.isEnabled()


def test_answers_follow_the_chosen_run(user, mixes):
    user.open(mixes)
    user.set("hidden", "3")
    first = user.train()
    user.pick("linear")
    second = user.train()
    user.tab(Tab.PREDICT)
    user.drop(mixes)
    for at, result in ((0, first), (1, second)):
        user.click_cell(user.bench.runs, at, 1)
        user.wait()
        expected = result.model.predict(ann.read_table(mixes))["strength"]
        np.testing.assert_array_equal(user.session.answers["predicted strength"], expected)


def test_an_example_starts_from_the_first_screen(user):
    user.click(user.window.welcome.tiles["perceptron-separable"])
    assert user.session.pace == 2 and "mistake" in user.bench.verdict.watch.text()
    user.qtbot.keyClick(user.window.commands.pace.slider, Qt.Key.Key_End)
    user.wait()
    assert user.session.shown.result.scores["train"]["class"]["accuracy"] == 1


def test_the_search_knows_matlab(user, mixes):
    user.open(mixes)
    picker = user.bench.picker
    for words, found in (("newff", {"bp"}), ("TRAINLM", {"bp"}), ("newlind", {"linear"}), ("zzz", set())):
        user.enter(picker.search, words)
        assert found <= set(picker.items) and len(picker.items) <= 3 * len(found)
    user.enter(picker.search, "adaline newlin")
    user.qtbot.keyClick(picker.search, Qt.Key.Key_Return)
    assert user.session.network.key == "linear"


def test_the_picker_says_why_a_kind_does_not_suit(user, mixes):
    user.open(mixes)
    assert "Does not suit" in user.bench.picker.items["perceptron"].toolTip()
    assert "Does not suit" not in user.bench.picker.items["bp"].toolTip()
    user.pick("perceptron")
    assert "too many to be classes" in user.bench.picker.about.text()


def test_a_change_of_colours_keeps_the_work(user, birds):
    user.open(birds)
    user.give_role("species", "target")
    verdict = str(user.train().verdict)
    for choice, expected in (("dark", theme.DARK), ("light", theme.LIGHT)):
        user.press(f"theme {choice}")
        user.wait(lambda expected=expected: theme.current() is expected and bool(user.bench.training.cards))
        assert user.bench.verdict.verdict.text() == verdict


def test_every_control_has_a_name_and_a_tooltip(user, birds):
    user.open(birds)
    user.train()
    for tab in Tab:
        user.tab(tab)
        user.wait()
    controls = [
        one
        for kind in (QAbstractButton, QLineEdit, QComboBox, QAbstractSlider, QAbstractSpinBox)
        for one in user.bench.findChildren(kind)
    ]
    ours = [
        one
        for one in controls
        if not isinstance(one, QScrollBar)
        and not isinstance(one.parent(), QAbstractSpinBox)
        and type(one.parent()).__name__ not in ("QLineEdit", "QTabBar")
    ]
    ours = [one for one in ours if type(one) is not QAbstractButton]
    assert len(ours) > 30
    assert [one for one in ours if not (one.accessibleName() and one.toolTip())] == []

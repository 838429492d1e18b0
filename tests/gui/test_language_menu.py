from dataclasses import replace

import pytest
from PySide6.QtWidgets import QDialog, QDialogButtonBox

from annstudio.examples import examples
from annstudio.gui import language
from annstudio.gui.figures.board import Board
from annstudio.gui.state import Tab
from annstudio.networks.base import Task
from tests.gui.english import english_in

EXAMPLES = (
    "bp-curve", "penguins", "perceptron-separable", "rbf-xor", "competitive-shapes", "adaptive-filter",
    "hopfield-two-points", "hopfield-tsp",
)  # fmt: skip


def switch(user, choice):
    before = user.bench
    user.press(f"language {choice}")
    user.wait(lambda: user.bench is not before)
    user.wait()


def run(user, name):
    example = examples()[name]
    user.session.comparing.run_example(replace(example, pace=None, runs=example.runs[:1]))
    user.wait()


def first_menu(user):
    return user.window.commands.menus.actions()[0].text()


def qts_cancel():
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    return box.buttons()[0].text()


def english_on_any_page(user):
    def here():
        return english_in(user.window, [user.session.table])

    found = set()
    for tab in Tab:
        user.tab(tab)
        user.wait()
        found |= here()
        for board in filter(Board.isVisible, user.window.findChildren(Board)):
            for at in range(1, board.pills.count()):
                board.pills.setCurrentIndex(at)
                user.wait()
                found |= here()
    return found


def test_the_menu_switches_at_once_keeps_the_work_and_is_remembered(user):
    run(user, "bp-curve")
    record, english = user.session.shown, user.bench.verdict.verdict.text()
    switch(user, "zh_CN")
    assert (first_menu(user), qts_cancel()) == ("文件(&F)", "取消")
    assert user.session.shown is record
    assert user.bench.verdict.verdict.text().startswith("训练集均方根误差")
    switch(user, "en")
    assert (first_menu(user), qts_cancel().replace("&", "")) == ("&File", "Cancel")
    assert user.bench.verdict.verdict.text() == english
    switch(user, "zh_CN")
    user.restart()
    assert first_menu(user) == "文件(&F)"
    assert user.window.commands.actions["language zh_CN"].isChecked()


@pytest.mark.parametrize(
    ("spoken", "menu"),
    [(["zh-Hans-CN", "en"], "文件(&F)"), (["de-DE", "zh"], "文件(&F)"), (["en-GB", "zh"], "&File"), (["C"], "&File")],
)
def test_the_window_follows_the_system(user, monkeypatch, spoken, menu):
    monkeypatch.delenv("ANNSTUDIO_LANGUAGE")
    monkeypatch.setattr(language, "_system_languages", lambda: spoken)
    user.restart()
    assert first_menu(user) == menu


def test_the_picker_finds_chinese_and_english_names(user):
    run(user, "bp-curve")
    switch(user, "zh_CN")
    for typed, key in (("感知器", "perceptron"), ("径向基", "grnn"), ("newff", "bp"), ("perceptron", "perceptron")):
        user.enter(user.bench.picker.search, typed)
        assert key in user.bench.picker.items and "som" not in user.bench.picker.items


def test_the_examples_below_cover_every_task():
    assert {examples()[name].runs[0].network.task for name in EXAMPLES} == set(Task)


def test_english_is_noticed(user):
    assert {"Open a table…", "&File"} <= english_in(user.window, [])


@pytest.mark.parametrize("name", [*EXAMPLES, "compare-goals"])
def test_no_english_is_left_after_a_switch(user, name):
    """The work is done in English first, so that words that were kept from then are caught too."""
    run(user, name)
    switch(user, "zh_CN")
    assert english_on_any_page(user) == set()


def test_warnings_beside_answers_follow_a_switch(user):
    run(user, "penguins")
    user.session.predicting.ask_open_table()
    user.wait()
    assert any("is blank" in text for text in user.session.answers["warning"])
    switch(user, "zh_CN")
    assert any("为空" in text for text in user.session.answers["warning"])
    assert user.window.commands.toolbar.widgetForAction(user.window.commands.actions["train"]).text() == "训练"


@pytest.mark.parametrize("entry", ["gallery", "draw", "formula", "paint", "reading", "example neuron"])
def test_no_english_is_left_in_a_dialog(user, mixes, entry):
    switch(user, "zh_CN")
    user.open(mixes)
    user.press(entry)
    user.wait()
    assert user.dialog(QDialog)
    assert english_in(user.window, [user.session.table]) == set()
    user.dialog(QDialog).reject()

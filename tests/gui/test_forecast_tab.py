"""Forecasting by clicks."""

import numpy as np
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.core.figures import Band
from annstudio.data.convert import as_table
from annstudio.data.series.subject import guessed_subject
from annstudio.gui.state import Tab


def daily(user, name, days):
    cold = np.random.default_rng(1).uniform(0, 10, 300)[:days]
    gas = 20 + 3 * cold + 10 * np.sin(np.arange(days) * 2 * np.pi / 7)
    ann.save_csv(
        as_table({"day": np.datetime64("2026-01-01") + np.arange(days), "cold": cold, "gas": gas}), user.folder / name
    )
    return user.folder / name


def test_one_click_forecasts_and_the_forecast_is_saved(user):
    user.open(daily(user, "gas.csv", 200))
    user.press("forecast")
    user.wait()
    tab, model = user.bench.forecast, user.session.model
    assert user.session.tab is Tab.FORECAST and tab.steps.text() == "7" and not tab.future.isVisible()
    assert any(isinstance(layer, Band) for layer in tab.board.cards[0].figure.layers)
    user.enter(tab.steps, "10")
    user.wait()
    user.will_pick(user.folder / "ahead.csv")
    user.click(tab.save)
    user.wait()
    saved = ann.read_table(user.folder / "ahead.csv")
    np.testing.assert_array_equal(saved["gas"], model.forecast(10)["gas"])
    assert saved["day"][0] == np.datetime64("2026-07-20")

    user.will_pick(user.folder / "net.ann")
    user.press("save")
    user.wait()
    user.restart()
    user.open(user.folder / "net.ann")
    assert user.session.tab is Tab.FORECAST and user.bench.forecast.board.cards
    user.will_pick(daily(user, "newer.csv", 230))
    user.click(user.bench.forecast.history)
    user.wait()
    assert user.session.outlook.forecast["day"][0] == np.datetime64("2026-08-19")


def test_future_inputs_are_asked_for_then_typed_or_pasted(user):
    user.open(daily(user, "gas.csv", 200))
    user.pick("narx")
    user.give_role("cold", "input")
    user.press("forecast")
    user.wait()
    tab = user.bench.forecast
    user.enter(tab.steps, "2")
    user.wait()
    assert tab.future.isVisible() and "values of cold" in tab.board.empty.text() and not tab.save.isEnabled()
    for row, text in enumerate(("1", "9")):
        tab.future.cells.setData(tab.future.cells.index(row, 1), text)
    user.wait()
    expected = user.session.model.forecast(2, {"cold": [1, 9]})["gas"]
    np.testing.assert_array_equal(user.session.outlook.forecast["gas"], expected)
    QApplication.clipboard().setText("9\n1\n")
    user.click(tab.paste)
    user.wait()
    assert user.session.outlook.forecast["gas"][0] > expected[0] + 20
    for steps, edits in (("1", ["5"]), ("2", [])):
        user.enter(tab.steps, steps)
        user.wait()
        for text in edits:
            tab.future.cells.setData(tab.future.cells.index(0, 1), text)
    assert user.session.outlook.grid["cold"].tolist() == [5, 1]


def test_future_inputs_outlast_a_refusal_and_a_look_at_another_run(user):
    user.open(daily(user, "gas.csv", 200))
    user.press("forecast")
    user.wait()
    user.tab(Tab.DATA)
    user.give_role("cold", "input")
    user.press("forecast")
    user.wait()
    tab, session = user.bench.forecast, user.session
    for row, text in enumerate(("1", "2", "warm")):
        tab.future.cells.setData(tab.future.cells.index(row, 1), text)
    user.wait()
    assert tab.refusal.isVisible() and "“warm”" in tab.refusal.text()
    for record in session.runs:
        session.running.show(record)
        user.wait()
    assert session.outlook.grid["cold"][:2].tolist() == [1, 2]


def test_the_column_is_chosen_on_the_tab(user):
    user.open(daily(user, "gas.csv", 200))
    user.tab(Tab.FORECAST)
    tab = user.bench.forecast
    user.qtbot.keyClick(tab.column, "c")
    user.wait()
    assert user.session.tab is Tab.FORECAST and tab.column.currentText() == "cold"
    assert list(map(str, tab.board.cards[1].figure.headers)) == ["day", "forecast", "low", "high"]


def test_the_steps_asked_for_are_tested(user):
    user.open(daily(user, "gas.csv", 200))
    user.press("forecast")
    user.wait()
    tab, session = user.bench.forecast, user.session
    user.enter(tab.steps, "14")
    user.wait()
    assert "Only 7 steps" in tab.caution.text()
    user.click(tab.test)
    user.wait()
    assert session.model.horizon == 14 and not tab.caution.isVisible()
    for steps, setting, tested in (("10", None, 10), ("12", "3", 3)):
        user.enter(tab.steps, steps)
        if setting:
            user.set("horizon", setting)
        user.press("forecast")
        user.wait()
        assert (session.model.horizon, session.outlook.steps) == (tested, int(steps))
    user.click(tab.test)
    user.wait()
    user.open(daily(user, "other.csv", 100))
    assert session.network.horizon is None


def test_a_mapping_has_no_horizon(user):
    user.open(daily(user, "gas.csv", 200))
    for key, shown in (("elman", False), ("narx", True)):
        user.pick(key)
        assert ("horizon" in user.bench.settings.network.fields) == shown


def test_a_flag_or_the_calendar_is_not_guessed_to_be_the_subject():
    days = np.arange(20.0)
    table = as_table({"year": days // 9, "demand": days**2, "heat": -days, "Day of week": days % 7, "rest": days % 2})
    assert guessed_subject(table, list(table)) == guessed_subject(table, list(table)[:4]) == ("demand",)
    assert guessed_subject(table, list(table)[:3]) == ("heat",)
    assert guessed_subject(table, ["rest"]) == ("rest",)

"""Forecasting by clicks."""

import numpy as np
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.core.figures import Band
from annstudio.data.convert import as_table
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

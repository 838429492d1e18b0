"""Backtests, refitting and forecasts, whatever the kind."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import annstudio as ann
from annstudio.data.convert import as_table

MONTHS = np.datetime64("2010-01") + np.arange(144)
NARX = ann.network("narx", hidden=2, epochs=20)


def sales(seed=0, count=120):
    steps = np.arange(count)
    noise = np.random.default_rng(seed).normal(0, 2, count)
    return {"month": MONTHS[:count], "sales": 100 + steps / 2 + 20 * np.sin(steps * np.pi / 6) + noise}


def heating(count=200):
    cold = np.random.default_rng(1).uniform(0, 10, count)
    return {"day": np.datetime64("2026-01-01") + np.arange(count), "cold": cold, "gas": 5 + 3 * cold}


@pytest.fixture(scope="module")
def trained():
    return ann.train(NARX, sales())


@pytest.fixture(scope="module")
def driven():
    return ann.train("narx", heating(), inputs=["cold"]).model


def test_the_latest_rows_are_the_test(trained):
    assert trained.dataset.parts["test"].rows.tolist() == list(range(102, 120))
    assert trained.beats_baseline and "refitted on all rows" in str(trained.verdict)


def test_scores_are_those_of_forecasts_made_from_each_origin(trained):
    table = as_table(sales())
    model = replace(trained.model, weights=trained.scored.weights)
    errors, last, season = [], [], []
    for origin in range(102, 120):
        actual = table["sales"][origin : origin + 12]
        errors += list(model.forecast(len(actual), history=table.take(slice(origin)))["sales"] - actual)
        last += list(table["sales"][origin - 1] - actual)
        season += list(table["sales"][origin - 12 : origin][: len(actual)] - actual)
    found = [trained.scores["test"], *(trained.assessment.baselines[name] for name in ("last", "season"))]
    expected = [np.sqrt(np.mean(np.square(own))) for own in (errors, last, season)]
    assert [scores["sales"]["rmse"] for scores in found] == pytest.approx(expected)


@pytest.mark.parametrize("key", ["narx", "elman", "filter", "identifier"])
@pytest.mark.parametrize("with_input", [False, True])
def test_held_out_values_change_no_weight_scaling_or_setting(key, with_input):
    table = {**sales(), "price": np.random.default_rng(2).normal(size=120)}
    table["sales"][[50, 101]] = np.nan
    inputs = ["price"] if with_input or key == "identifier" else []
    wild = {
        name: column if name == "month" else np.where(np.arange(120) >= 102, column[::-1] * -7, column)
        for name, column in table.items()
    }
    first, second = (
        ann.train(ann.network(key, epochs=5), one, targets=["sales"], inputs=inputs, test=np.arange(120) >= 102)
        for one in (table, wild)
    )
    np.testing.assert_equal(first.scored.weights, second.scored.weights)
    assert (first.scored.network, first.scored.inputs, first.scored.targets) == (
        second.scored.network,
        second.scored.inputs,
        second.scored.targets,
    )
    assert first.dataset.context == second.dataset.context and first.scores["test"] != second.scores["test"]


def test_the_order_of_the_file_makes_no_difference(trained):
    rows = np.random.default_rng(0).permutation(120)
    shuffled = {name: column[rows] for name, column in sales().items()}
    model = ann.train(NARX, shuffled).model
    np.testing.assert_equal(dict(model.forecast(6)), dict(trained.model.forecast(6)))
    np.testing.assert_array_equal(model.predict(shuffled)["sales"], trained.model.predict(sales())["sales"][rows])


def test_a_forecast_is_dated_and_its_interval_never_narrows(trained):
    forecast = trained.model.forecast(24)
    assert list(forecast) == ["month", "sales", "sales low", "sales high", "warning"]
    np.testing.assert_array_equal(forecast["month"], MONTHS[120:])
    truth = sales(count=144)["sales"][120:]
    assert np.mean((forecast["sales low"] < truth) & (truth < forecast["sales high"])) >= 0.8
    assert np.all(np.diff(forecast["sales high"] - forecast["sales low"]) > -1e-9)
    assert forecast["warning"][11] == "" and "beyond the 12 steps" in forecast["warning"][12]


def test_a_saved_model_forecasts_in_a_new_process(trained, tmp_path):
    ann.save(trained.model, tmp_path / "net.ann")
    ann.save_csv(as_table(sales(count=130)), tmp_path / "newer.csv")
    for extra, history in (([], None), (["--history", "newer.csv"], sales(count=130))):
        command = [sys.executable, "-m", "annstudio", "forecast", "net.ann", "--steps", "3", "-o", "out.csv", *extra]
        subprocess.run(command, cwd=tmp_path, check=True)
        found, expected = ann.read_table(tmp_path / "out.csv"), trained.model.forecast(3, history=history)
        np.testing.assert_allclose(found["sales"], expected["sales"], rtol=1e-12)
        assert found["month"][0] == MONTHS[130 if history else 120]


def test_a_project_keeps_both_the_scored_and_the_refitted_network(trained, tmp_path):
    table = as_table(sales())
    ann.save_project(ann.Project(table, NARX, runs=[ann.Entry(1, NARX, table, result=trained)]), tmp_path / "p.annproj")
    [entry] = ann.load_project(tmp_path / "p.annproj").runs
    np.testing.assert_equal(entry.result.scores, trained.scores)
    np.testing.assert_equal(dict(entry.model.forecast(3)), dict(trained.model.forecast(3)))
    assert str(entry.result.verdict) == str(trained.verdict)


def test_future_inputs_are_asked_for_and_matched_by_date(driven):
    with pytest.raises(ann.AnnError, match=r"next 2 values of cold.*2026-07-20"):
        driven.forecast(2)
    in_order = driven.forecast(2, {"cold": [1, 9]})["gas"]
    np.testing.assert_allclose(in_order, [8, 32], atol=0.5)
    dated = {"day": np.array(["2026-07-21", "2026-01-01", "2026-07-20"], "M8[D]"), "COLD": [9, 5, 1]}
    np.testing.assert_array_equal(driven.forecast(2, dated)["gas"], in_order)


def test_rows_at_the_end_with_inputs_but_no_target_are_the_future():
    table = heating(203)
    truth, table["gas"][200:] = table["gas"][200:].copy(), np.nan
    np.testing.assert_allclose(ann.train("narx", table, inputs=["cold"]).model.forecast(3)["gas"], truth, atol=0.5)


def test_a_second_table_is_tested_after_the_first(trained):
    whole = as_table(sales())
    result = ann.train(NARX, whole.take(slice(102)), test=whole.take(slice(102, None)))
    assert result.scores["test"] == trained.scores["test"]


@pytest.mark.parametrize("kind", ["walk", "noise"])
def test_nothing_is_learnt_from_chance(kind):
    for seed in range(5):
        steps = np.random.default_rng(seed).normal(size=400)
        result = ann.train("narx", {"y": steps.cumsum() if kind == "walk" else steps})
        assert result.beats_baseline is False and "nothing useful was learnt" in str(result.verdict)
        assert ("last value" if kind == "walk" else "mean") in str(result.verdict)


def test_the_rolling_forecast_retrains_by_count_and_by_error():
    by_count = ann.train(NARX.changed({"retrain_every": 5}), sales()).assessment.rolling
    assert by_count.retrained == [107, 112, 117]
    table = sales()
    table["sales"][106:] *= 1.5
    by_error = ann.train(NARX.changed({"retrain_error": 10}), table).assessment.rolling
    assert by_error.retrained[0] > 106
    np.testing.assert_array_equal(by_error.outputs[:5], by_error.fixed[:5])


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda model: model.forecast(0), "whole number"),
        (lambda model: model.forecast(2.5), "whole number"),
        (lambda model: model.forecast(3, history=sales(count=3)), "too short"),
        (lambda model: model.forecast(3, history={"month": range(50), "sales": range(50)}), "sort of time"),
        (lambda model: model.predict({"month": MONTHS}), "make a forecast"),
        (lambda _: ann.train("linear", heating()).model.forecast(3), "cannot forecast"),
        (lambda _: ann.train(NARX, sales(), test=np.arange(120) < 20), "Hold out the latest"),
        (lambda _: ann.train(NARX, {"y": [1, 2]}), "at least 4"),
        (lambda _: ann.train(NARX, {"y": list("abcdef")}), "column of numbers"),
    ],
)
def test_mistakes_are_named(trained, ask, cause):
    with pytest.raises(ann.AnnError, match=cause):
        ask(trained.model)


def test_no_more_steps_count_as_tested_than_were_held_out():
    model = ann.train(ann.network("narx", horizon=50), {"y": np.sin(np.arange(100.0))}, test=0.2).model
    assert model.horizon == 20 and "beyond the 20 steps" in model.forecast(50)["warning"][20]

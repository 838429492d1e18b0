"""The NARX forecaster: its lags, its choices, its closed loop, and its goals on real series."""

from dataclasses import replace

import numpy as np
import pytest

import annstudio as ann
from annstudio.core.figures import Diagram
from annstudio.examples import examples
from annstudio.networks.base import Planning
from annstudio.numerics.seasons import seasons_of

CORES = ("bp", "rbf", "grnn", "linear")
STEPS = np.arange(100.0)


def trained(y, **settings):
    return ann.train(ann.network("narx", **settings), {"y": np.asarray(y, float)})


def share(result, baseline):
    name = result.model.targets.names[0]
    return result.scores["test"][name]["rmse"] / result.assessment.baselines[baseline][name]["rmse"]


def logistic_map(steps):
    y = [0.3]
    for _ in range(steps):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    return np.array(y)


def plant(steps=300):
    """y(t) = 0.5 y(t − 1) + 2 u(t − 2) + 1"""
    u, y = np.random.default_rng(0).normal(size=steps), np.zeros(steps)
    for now in range(2, steps):
        y[now] = 0.5 * y[now - 1] + 2 * u[now - 2] + 1
    return {"u": u, "y": y}


@pytest.mark.parametrize("core", CORES)
def test_a_straight_line_is_fitted_on_its_own_steps_and_continued(core):
    line = 3 + 2 * STEPS
    model = trained(line, delays=3, core=core).model
    fitted = model.predict({"y": line})["y"]
    assert np.isnan(fitted[:3]).all()
    np.testing.assert_allclose(fitted[3:], line[3:])
    np.testing.assert_allclose(model.forecast(50)["y"], 3 + 2 * np.arange(100, 150))


@pytest.mark.parametrize(
    ("formula", "rows"),
    [
        (lambda t: 1.05**t, 100),
        (lambda t: 2.0**t, 12),
        (lambda t: 20 - 2 * t, 10),
        (lambda t: t**2, 100),
        (lambda t: np.sin(t / 2) - 5, 30),
        (lambda t: t % 4, 20),
        (lambda t: 0 * t, 40),
        (lambda t: 0 * t + 5, 40),
    ],
)
def test_defaults_continue_exact_series(formula, rows):
    y = formula(np.arange(rows + 6.0))
    np.testing.assert_allclose(trained(y[:rows]).model.forecast(6)["y"], y[rows:], rtol=1e-6, atol=1e-6)


def test_one_number_is_a_run_of_lags_and_a_list_is_the_lags():
    assert ann.network("narx", delays=3).taps.own.tolist() == [1, 2, 3]
    assert ann.network("narx", delays="12,1,2").taps.own.tolist() == [1, 2, 12]
    assert ann.network("narx", input_delays=0).taps.outside.tolist() == [0]


def test_the_linear_core_is_least_squares_shrunk_by_its_f_statistic():
    y = np.convolve(np.random.default_rng(0).normal(size=200), [1, 0.7, 0.4])
    network = ann.network("narx", delays="1,3", core="linear", trend="none", logarithms=False)
    lags = np.column_stack([y[2:-1], y[:-3], np.ones(len(y) - 3)])
    fitted = ann.train(network, {"y": y}, test=0).model.predict({"y": y})["y"]
    plain, mean = lags @ np.linalg.lstsq(lags, y[3:])[0], y[3:].mean()
    f = (plain.var() / 2) / ((plain - y[3:]).var() / (len(plain) - 3))
    np.testing.assert_allclose(fitted[3:], mean + (1 - 1 / f) * (plain - mean), atol=1e-9)


def test_input_delays_are_found_and_need_no_future_within_them():
    table = plant()
    model = ann.train("narx", table, inputs="u").model
    assert 2 in model.network.taps.outside and 0 not in model.network.taps.outside
    assert model.forecast(1)["y"][0] == pytest.approx(0.5 * table["y"][-1] + 2 * table["u"][-2] + 1)


def test_without_delays_it_never_looks_at_the_target():
    table = plant()
    model = ann.train(ann.network("timedelaynet", delays=0, input_delays=12), table, inputs="u").model
    answers = model.predict(table)["y"]
    np.testing.assert_array_equal(answers, model.predict({**table, "y": -table["y"]})["y"])
    np.testing.assert_allclose(answers[20:], table["y"][20:], atol=0.01)


def test_several_targets_feed_each_other():
    lead = np.random.default_rng(0).normal(size=301)
    model = ann.train("narx", {"a": lead[1:], "b": 3 * lead[:-1]}, targets=["a", "b"]).model
    assert model.forecast(1)["b"][0] == pytest.approx(3 * lead[-1], abs=0.01)


@pytest.mark.parametrize(("core", "shortcut"), [(None, True), ("bp", False), ("rbf", True), ("grnn", True)])
def test_hidden_units_beat_linear_lags_on_the_logistic_map(core, shortcut):
    assert share(trained(logistic_map(300), core=core, shortcut=shortcut, horizon=2), "linear") < 0.3


def test_the_error_that_is_plotted_is_that_of_the_answers_and_meets_the_goal():
    result = trained(logistic_map(200), delays=1, hidden=4, goal=1e-4, logarithms=True)
    problem, scored = result.dataset.problem, result.scored
    assert result.stop_reason == "goal"
    assert scored.network.measure(problem.train, problem.heads)(scored.weights) == pytest.approx(
        result.history["train"][-1]
    )


def test_a_random_walk_teaches_nothing():
    verdicts = [str(trained(np.random.default_rng(seed).normal(size=200).cumsum()).verdict) for seed in range(30)]
    assert sum("less error" in verdict for verdict in verdicts) <= 1
    assert sum("nothing useful was learnt" in verdict for verdict in verdicts) >= 24


@pytest.mark.parametrize(("rows", "delays"), [(10, 4), (16, 7), (30, None), (400, 170)])
@pytest.mark.parametrize("trend", ["none", "both", "differences"])
def test_an_overfitted_loop_grows_no_faster_than_a_trend(rows, delays, trend):
    for seed in range(4):
        y = np.random.default_rng(seed).normal(size=rows).cumsum()
        path = trained(y, delays=delays, trend=trend, core="linear").model.forecast(500)["y"]
        assert np.all(abs(path - y[-1]) < np.ptp(y) * (5 + np.arange(500) * (trend != "none") / 2))


def test_logarithms_put_up_with_a_zero_that_comes_later():
    y = 1.03**STEPS * np.exp(np.random.default_rng(0).normal(0, 0.02, 100))
    y[90] = 0
    model = trained(y).model
    assert model.network.logarithms and np.all(model.forecast(20)["y"] > 0)
    with pytest.warns(UserWarning, match="No logarithms"):
        trained(np.sin(STEPS), logarithms=True)


def test_a_bridged_step_is_not_learnt_from():
    y = np.sin(STEPS / 2)
    gappy = np.where(np.isin(STEPS, [20, 21, 50]), np.nan, y)
    forecast = trained(gappy, delays="1,2", trend="none", core="linear").model.forecast(3)["y"]
    np.testing.assert_allclose(forecast, np.sin(np.arange(100, 103) / 2), atol=1e-6)


@pytest.mark.parametrize("core", [None, *CORES])
def test_held_out_values_change_nothing_and_settled_choices_stand(core):
    y = logistic_map(199)
    first, second = (trained(one, core=core) for one in (y, np.append(y[:170], -5 * y[170:])))
    assert first.scored.network == second.scored.network
    for name, array in first.scored.weights.items():
        np.testing.assert_array_equal(array, second.scored.weights[name])
    other = replace(second.dataset.problem, train=second.dataset.whole)
    no_trials = Planning(np.random.default_rng(1), lambda *_: pytest.fail("it tried settings again"))
    assert first.scored.network.plan(other, no_trials) == first.scored.network


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"delays": 90}, "shorter delays"), ({"delays": 0}, "nothing to forecast from"), ({"hidden": ()}, "hidden layer")],
)
def test_settings_that_cannot_work_are_refused(settings, reason):
    with pytest.raises(ann.AnnError, match=reason):
        trained(STEPS, **settings)


def test_its_portrait_names_the_lags():
    result = ann.train(ann.network("narx", delays=2, input_delays="0,2", hidden=3, restarts=1), plant(), inputs="u")
    figure = result.scored.network.portrait(result.scene({})).draw()
    assert isinstance(figure, Diagram) and [column.count for column in figure.columns] == [4, 3, 1]
    assert list(figure.columns[0].names) == ["y (t−1)", "y (t−2)", "u (t)", "u (t−2)"]


def test_a_long_smooth_cycle_is_the_calendars_despite_noise():
    for seed in range(10):
        noise = np.random.default_rng(seed).normal(0, 0.1, 1500)
        assert seasons_of(np.sin(np.arange(1500) * 2 * np.pi / 52) + noise.cumsum(), (52,)) == (52,)
        assert seasons_of(noise.cumsum(), (52,)) == ()


def test_the_sunspot_example_beats_linear_lags_a_year_ahead_and_the_last_cycle_further_on():
    near, far = examples()["sunspots"].train()
    assert share(near, "linear") < 0.95 and share(far, "season") < 0.8


def test_the_water_demand_example_beats_yesterday_and_is_retrained_for_both_reasons():
    [result] = examples()["water-demand"].train()
    rolled, t = result.assessment.rolling, result.dataset.whole.t
    errors = [np.mean((one - t[rolled.steps]) ** 2) for one in (rolled.outputs, rolled.fixed, t[rolled.steps - 24])]
    assert errors == sorted(errors) and share(result, "season") < 1
    waits = np.diff([rolled.steps[0], *rolled.retrained])
    assert waits.min() < waits.max() == 72


def test_the_airline_goal(real_data):
    table = ann.read_table(real_data / "airline-passengers.csv")
    name = list(table)[-1]
    assert ann.train("narx", table).model.network.logarithms
    for seed in range(20):
        model = ann.train("narx", table.take(slice(132)), seed=seed).model
        assert model.network.logarithms
        assert np.sqrt(np.mean((model.forecast(12)[name] - table[name][132:]) ** 2)) <= 22


def test_the_fort_collins_goal(real_data):
    table = ann.read_table(real_data / "fort_collins_daily_water_weather.csv")
    assert share(ann.train(ann.network("narx", horizon=7), table, targets="water_demand_mgd"), "season") <= 0.9


def test_the_gas_rate_clearly_lowers_the_furnaces_error(real_data):
    table = ann.read_table(real_data / "gas-furnace.csv")
    alone, helped = (ann.train("narx", table, inputs=inputs).scores["test"]["CO2"] for inputs in (None, "InputGasRate"))
    assert helped["rmse"] < 0.7 * alone["rmse"]

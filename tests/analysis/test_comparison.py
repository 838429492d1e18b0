"""Folds, scores, verdicts and refusals of comparisons."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

import annstudio as ann
from annstudio.analysis.arena import arena_for
from annstudio.analysis.comparison import Comparison, Design, compare, run_comparison, sweep_values
from annstudio.analysis.comparison_verdict import chance_on_folds, chance_on_seeds
from annstudio.analysis.ready_made import hidden_sizes, ready_made
from annstudio.core.progress import Cancelled, watched_by
from annstudio.data.convert import as_table
from annstudio.examples.base import shipped
from annstudio.examples.tables import CURVE, IRIS, PENGUINS
from annstudio.training.experiment import Experiment

LINEAR = ann.network("linear")
SMALL = ann.network("bp", hidden=4, trainer="lm", epochs=30)
SUNSPOTS = shipped("sunspots.csv")


def wave(rows=120, noise=0.05):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, rows)
    return {"x": x, "y": np.sin(2.5 * x) + rng.normal(0, noise, rows)}


def arena(table, network=LINEAR, design=None, **setup):
    return arena_for(network, [], as_table(table), ann.Setup(**setup), design or Design())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2, 4 8,4", ("2", "4", "8")),
        ("2 : 5", ("2", "3", "4", "5")),
        ("0.1:0.1:0.3, 1", ("0.1", "0.2", "0.3", "1")),
        ("9:-4:0", ("9", "5", "1")),
        ("8; 16,8", ("8", "16,8")),
        ("lm，gdx", ("lm", "gdx")),
    ],
)
def test_typed_values(text, values):
    assert sweep_values("hidden", text) == values


@pytest.mark.parametrize("text", ["", "5:2", "1:0:3", "a:b", "1:2:3:4", "1:inf", "1:inf:2", "1:nan", "1:1e99999", "1:"])
def test_values_that_mean_nothing(text):
    with pytest.raises(ann.AnnError):
        sweep_values("hidden", text)


def test_the_test_rows_have_no_say():
    columns = wave()
    tested = ann.train(SMALL, columns).dataset.parts["test"].rows
    before = compare(SMALL, columns)
    columns["y"][tested] += 1000
    for ours, theirs in zip(before.contenders, compare(SMALL, columns).contenders, strict=True):
        assert ours.errors.size == 5 and np.array_equal(ours.errors, theirs.errors)


def test_errors_are_those_of_a_peer_on_the_same_folds():
    own = arena(wave())
    x, y = own.table["x"][:, None], own.table["y"]
    expected = [
        np.sqrt(np.mean((LinearRegression().fit(x[~held], y[~held]).predict(x[held]) - y[held]) ** 2))
        for held in (own.folds == fold for fold in range(5))
    ]
    network, mean, line = compare(LINEAR, wave()).contenders
    np.testing.assert_allclose([network.errors, line.errors], [expected, expected])
    assert mean.errors[0] == pytest.approx(np.sqrt(np.mean((y[own.folds == 0] - y[own.folds != 0].mean()) ** 2)))


def test_copies_and_groups_stay_in_one_fold():
    copies = arena({name: np.tile(values, 3) for name, values in wave(40).items()})
    assert all(len(set(copies.folds[copies.table["x"] == x])) == 1 for x in copies.table["x"])
    grouped = arena({"site": np.arange(120) // 10, **wave()}, split_by="site")
    assert all(len(set(grouped.folds[grouped.table["site"] == site])) == 1 for site in grouped.table["site"])


def test_stratified_folds_share_each_class_evenly():
    own = arena(PENGUINS(), targets=("species",))
    classes = own.table.labels("species")[0]
    counts = np.array([np.bincount(classes[own.folds == fold]) for fold in range(5)])
    assert own.validation == "stratified" and np.ptp(counts, axis=0).max() <= 1


def test_scaling_is_fitted_without_the_fold():
    own = arena(wave())
    data = Experiment(LINEAR, *own.trial(int(own.folds[own.table["x"].argmax()]), {})).dataset
    assert data.parts["train"].x.max() == pytest.approx(1) and data.parts["test"].x.max() > 1


@pytest.mark.parametrize("key", ["linear", "narx"])
def test_time_ordered_folds_learn_only_from_the_past(key):
    network, table, setup = ann.network(key), SUNSPOTS(), ann.Setup(split="order")
    if key == "linear":
        setup = replace(setup, inputs=(next(iter(table)),))
    own = arena_for(network, [], table, setup, Design())
    ends = [own.table.rows // 2]
    for fold in range(5):
        parts = Experiment(network, *own.trial(fold, {})).dataset.parts
        assert parts["train"].rows.max() < parts["test"].rows.min() and parts["test"].rows.min() >= ends[-1]
        ends.append(parts["test"].rows.max() + 1)
    assert ends[-1] == Experiment(network, table, setup).dataset.parts["test"].rows.min()


def test_a_series_meets_the_naive_forecasts():
    steps = np.arange(240)
    standings = compare("narx", {"y": np.sin(steps / 2.9) + steps / 100}, sweep={"hidden": [2]}, folds=3)
    errors = {str(one.name): one.mean for one in standings.contenders}
    assert "time-ordered" in str(standings.measure) and errors["NARX forecaster"] < errors["the last value"] / 5


def test_clusters_are_scored_by_silhouette():
    rng = np.random.default_rng(0)
    x, y = np.repeat([[0, 0], [9, 0], [4, 9]], 30, axis=0).T + rng.normal(0, 0.6, (2, 90))
    standings = compare("competitive", {"x": x, "y": y}, sweep={"units": "2:5"}, seeds=1)
    assert min(standings.contenders, key=lambda one: one.mean).values == ("3",) and len(standings.contenders) == 4


def test_few_rows_give_training_errors_and_say_so():
    standings = compare(SMALL, CURVE())
    assert standings.verdict.tone == "untested" and "training errors" in str(standings.verdict)
    assert standings.contenders[0].errors[3] == ann.train(SMALL, CURVE(), seed=3).scores["train"]["y"]["rmse"]
    assert "The seed alone moves it" in str(standings.verdict)
    assert "5 folds" in str(compare(SMALL, CURVE(), validation="k-fold").measure)


def test_a_clear_lead_and_a_lucky_one():
    clear = compare(SMALL, wave(), sweep={"hidden": [1, 6]}).verdict
    assert clear.tone == "good" and "Hidden units = 6" in str(clear.sentences[0]) and "more than chance" in str(clear)
    assert "could be chance" in str(compare(SMALL, wave(noise=0.3), sweep={"hidden": [5, 6]}).verdict)


def test_nothing_beats_the_mean_of_noise():
    for seed in range(5):
        noise = dict(zip("abcy", np.random.default_rng(seed).normal(size=(4, 100)), strict=True))
        verdict = compare(SMALL, noise, sweep={"hidden": "1:5"}).verdict
        assert verdict.tone == "bad" and str(verdict).startswith("Nothing here clearly beats the mean")


def test_the_tests_of_chance_agree_with_scipy():
    ours, theirs = np.random.default_rng(0).uniform([[1], [1.4]], [[2], [2.4]], (2, 10))
    ranks = stats.mannwhitneyu(ours, theirs, alternative="less", method="asymptotic")
    assert chance_on_seeds(ours, theirs) == pytest.approx(ranks.pvalue)
    plain = stats.ttest_rel(np.log(theirs), np.log(ours)).statistic
    assert chance_on_folds(ours, theirs) == pytest.approx(stats.t.sf(plain / np.sqrt(1 + 10 / 9), 9))


def test_a_failed_network_is_a_row_with_its_reason():
    standings = compare(["pnn", SMALL], wave())
    failed, sound, *_ = standings.contenders
    assert "can only classify" in str(failed.note) and not failed.errors.size and sound.errors.size == 5
    assert "failed trials" in str(standings.verdict)


def test_a_setting_goes_to_the_networks_that_have_it():
    sweep = {"trainer.rate": ("0.1", "0.2"), "trainer": ("gd", "lm")}
    found = Comparison((SMALL, ann.network("grnn")), sweep).contenders()
    assert [one.values for one in found] == [("0.1", "gd"), ("", "lm"), ("0.2", "gd"), ("", "")]


def test_dropping_blank_rows_is_scored_on_the_same_rows_as_filling_them():
    columns = wave()
    columns["x"][::6] = np.nan
    comparison = Comparison((LINEAR,), {"fill": ("median", "drop")})
    own = arena_for(LINEAR, comparison.contenders(), as_table(columns), ann.Setup(), Design())
    filled, dropped = (Experiment(LINEAR, *own.trial(0, one.data)).dataset.parts for one in comparison.contenders())
    assert np.array_equal(filled["test"].rows, dropped["test"].rows)
    assert len(filled["train"].rows) > len(dropped["train"].rows)


def test_several_targets_count_alike():
    columns = wave() | {"big": 1e6 * wave(noise=0.5)["y"]}
    assert compare(LINEAR, columns, targets=["y", "big"]).contenders[1].mean == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("networks", "choices", "reason"),
    [
        ([], {}, "at least one"),
        ("hopfield", {}, "no error on new rows"),
        (["bp", "som"], {}, "different jobs"),
        ("narx", {"validation": "k-fold"}, "learn from its future"),
        ("bp", {"sweep": {"hiden": [1]}}, "Did you mean “hidden”"),
        ("bp", {"sweep": {"trainer.rate": [1]}}, "Set trainer to"),
        ("bp", {"sweep": {"hidden": [0]}}, "whole number"),
        ("bp", {"sweep": {"test": [0.1, 0.2]}}, "changes what is scored"),
        ("bp", {"sweep": {"hidden": [1], "epochs": [1], "goal": [1]}}, "At most two"),
        ("bp", {"sweep": {"hidden": "1:100"}, "seeds": 100}, "the limit is"),
    ],
)
def test_refusals(networks, choices, reason):
    with pytest.raises(ann.AnnError, match=reason):
        compare(networks, wave(), **choices)


def test_stopping_keeps_the_standings_so_far():
    def stop_half_way(_, done):
        if done and done > 0.5:
            raise Cancelled

    reports = []
    with watched_by(stop_half_way):
        comparison = Comparison((SMALL,), {"hidden": ("2", "3")}, Design(folds=10))
        standings = run_comparison(comparison, as_table(wave()), ann.Setup(), reports.append, workers=1)
    assert [one.errors.size for one in standings.contenders[:2]] == [5, 5] and "Stopped early" in str(standings.verdict)
    assert reports and all(report.verdict is None for report in reports)


def test_ready_made_follow_the_settings_and_the_table():
    def offered(key, table):
        return {str(title): one for title, one in ready_made(ann.network(key), table, ann.Setup()).items()}

    assert list(offered("bp", IRIS())) == ["Hidden units", "Trainers", "Ten repeats", "All kinds that suit"]
    assert list(offered("grnn", CURVE())) == ["Spread", "Ten repeats", "All kinds that suit"]
    assert offered("grnn", CURVE())["Spread"].design.validation == "k-fold" and not offered("hopfield", IRIS())
    for table, classifies in ((IRIS(), True), (CURVE(), False)):
        keys = {one.key for one in offered("bp", table)["All kinds that suit"].networks}
        assert keys >= {"bp", "rbf", "grnn"} and ("pnn" in keys) == classifies and "som" not in keys


def test_hidden_sizes_span_the_textbook_rules():
    assert hidden_sizes(4, 3, 100) == list(range(2, 14))
    assert (sizes := hidden_sizes(64, 10, 1500))[0] == 6 and sizes[-1] == 129 and len(sizes) == 12

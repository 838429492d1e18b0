"""Whole searches on short budgets. What they find may vary with the clock; what is checked here may not."""

import json

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import annstudio as ann
from annstudio.analysis.search import run_search, search
from annstudio.analysis.search_outcome import Fit, _result
from annstudio.analysis.search_trials import fit
from annstudio.cli import run as command
from annstudio.core.progress import Cancelled, watched_by
from annstudio.data.convert import as_table
from annstudio.networks.multilayer.committee_members import Member
from annstudio.training.experiment import Experiment


def curved(rows=150):
    rng = np.random.default_rng(0)
    a, b = rng.lognormal(size=rows), rng.uniform(-2, 2, rows)
    return {"a": a, "b": b, "y": np.log(a) + np.sin(2 * b) + rng.normal(0, 0.1, rows)}


@pytest.fixture(scope="module")
def found():
    return search(curved(), seconds=5, seed=3)


def test_it_beats_a_line_and_reports_the_test_score(found):
    assert found.best.scores["test"]["y"]["rmse"] < 0.4 and found.best.beats_baseline
    assert str(found.best.verdict.sentences[0]) in str(found.verdict) and "never saw the test" in str(found.verdict)
    assert found.board["error"][0] < found.board["error"][-1] and found.board["network"][-1] == "Guessing the mean"
    assert any("best single" in note for note in found.board["note"])


def test_the_winners_can_be_trained_again_and_saved(found, tmp_path):
    for result in (found.best, found.single):
        again = ann.train(result.requested, curved(), seed=3).model
        assert again.network == result.model.network and again.weights.keys() == result.model.weights.keys()
        for name, array in again.weights.items():
            np.testing.assert_array_equal(array, result.model.weights[name])
        ann.save(result.model, tmp_path / "net.ann")
        np.testing.assert_array_equal(
            ann.load(tmp_path / "net.ann").predict(curved())["y"], again.predict(curved())["y"]
        )


def test_a_winner_that_is_large_enough_for_threads_can_be_trained_again():
    experiment = Experiment(ann.Bp(patience=0), as_table(curved(900)), ann.Setup())
    member = Member(
        network=ann.network("bp", hidden="128,128", transfer="poslin", trainer="lbfgs", epochs=30, patience=0)
    )
    with threadpool_limits(1):
        winner = _result(experiment, [Fit(member, fit(member, experiment.dataset.problem, 0, 600))])
    with threadpool_limits(2):
        again = ann.train(winner.requested, curved(900))
    np.testing.assert_allclose(again.model.predict(curved())["y"], winner.model.predict(curved())["y"], atol=1e-9)


def test_the_test_rows_do_not_reach_the_trials():
    table, tested = curved(), np.arange(150) < 30
    spoilt = {**table, "y": np.where(tested, 1e6, table["y"])}
    boards = [search(rows, test=tested, seconds=1.5).board for rows in (table, spoilt)]
    assert boards[0]["error"][-1] == boards[1]["error"][-1]
    assert np.nanmax(boards[1]["error"]) < 100


@pytest.mark.parametrize("test", [None, 0])
def test_nothing_beats_the_mean_on_noise(test):
    found = search(dict(zip("abcy", np.random.default_rng(1).normal(size=(4, 200)), strict=True)), seconds=2, test=test)
    assert str(found.verdict).startswith("Nothing beats the mean") and found.verdict.tone == "bad"
    assert found.best is found.single


def test_a_line_is_preferred_where_it_is_enough():
    a, b = np.random.default_rng(0).uniform(size=(2, 20))
    assert search({"a": a, "b": b, "y": 2 * a - b}, seconds=2).best.requested == ann.network("linear")


def test_stop_keeps_the_best_so_far():
    reports = []

    def stop_after_a_few(*_):
        if reports and len(reports[-1].contenders) > 4:
            raise Cancelled

    with watched_by(stop_after_a_few):
        found = run_search(as_table(curved()), ann.Setup(), 600, reports.append)
    assert "Stopped early" in str(found.verdict) and reports[-1] is found.standings
    assert found.best.scores["test"]["y"]["rmse"] < 0.5 * ann.train("linear", curved()).scores["test"]["y"]["rmse"]


def test_stop_before_anything_is_trained_is_passed_on():
    def stop(_, done):
        if done:
            raise Cancelled

    with watched_by(stop), pytest.raises(Cancelled):
        search(curved())


def test_with_no_time_it_still_answers_and_says_so():
    assert "only a linear network" in str(search(curved(), seconds=1e-6).verdict)


@pytest.mark.parametrize(
    ("rows", "seconds", "reason"), [(150, 0, "above 0"), (150, np.nan, "above 0"), (6, 1, "needs 10 training rows")]
)
def test_mistakes_are_explained(rows, seconds, reason):
    with pytest.raises(ann.AnnError, match=reason):
        search(curved(rows), seconds=seconds)


def test_the_command_finds_and_saves_a_classifier(tmp_path, capsys):
    table = curved(300)
    ann.save_csv(as_table({**table, "y": np.where(table["y"] > 0, "up", "down")}), tmp_path / "rows.csv")
    arguments = ["search", str(tmp_path / "rows.csv"), "--seconds"]
    assert command([*arguments, "3", "--json", "-o", str(tmp_path / "net.ann")]) == 0
    content = json.loads(capsys.readouterr().out)
    assert content["scores"]["test"]["y"]["accuracy"] > 0.85 and len(content["board"]["network"]) > 2
    assert ann.load(tmp_path / "net.ann").network.key == content["network"]
    assert command([*arguments, "0.5"]) == 0
    assert "Guessing" in capsys.readouterr().out

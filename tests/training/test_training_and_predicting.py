import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import annstudio as ann
from annstudio.core.errors import TooLargeError
from annstudio.networks.single_layer.linear import coefficients
from annstudio.training import experiment
from annstudio.training.suitability import objections

A, B = np.random.default_rng(0).normal(size=(2, 60))
PLANE = {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "y": [0, 10, 1, 11]}
SAMPLES = Path(__file__).parents[1] / "data" / "reading" / "samples"
KEYS = ["bp", "linear", "perceptron"]


def test_columns_match_by_name_and_others_are_carried_through():
    model = ann.train("linear", PLANE).model
    answers = model.annotate({"note": ["k"], "B ": [0], "a": [1]})
    assert list(answers) == ["note", "B ", "a", "predicted y", "warning"]
    assert (answers["note"][0], answers["predicted y"][0]) == ("k", pytest.approx(10))
    with pytest.raises(ann.AnnError, match="lacks the column “b”"):
        model.predict({"a": [1], "c": [0]})


@pytest.mark.parametrize("key", ["bp", "linear"])
def test_an_unknown_category_gets_a_warning_and_no_number(key):
    model = ann.train(key, {"soil": ["clay", "loam", "sand"] * 5, "y": [1, 2, 3] * 5}).model
    answers = model.predict({"soil": ["sand", "clay", "peat"]})
    assert_allclose(answers["y"], [3, 1, np.nan], atol=0.01)
    assert answers["warning"][:2].tolist() == ["", ""]
    assert "peat" in answers["warning"][2]
    assert model.predict({"soil": "Sand "})["y"][0] == pytest.approx(answers["y"][0], rel=1e-12)


def test_blank_and_far_inputs_get_an_answer_and_a_warning():
    answers = ann.train("linear", PLANE).model.predict({"a": [None, 50, 1, -1e300], "b": [0, 0, 0, 0]})
    assert_allclose(answers["y"][:3], [5, 500, 10])
    assert ["blank" in answers["warning"][0], "far outside" in answers["warning"][1]] == [True, True]
    assert [bool(warning) for warning in answers["warning"]] == [True, True, False, True]


@pytest.mark.parametrize("scaling", ["minmax", "standard"])
def test_constant_tiny_and_huge_columns(scaling):
    table = {"same": np.full(60, 0.1), "tiny": A * 1e-200, "huge": B * 1e200, "y": A + B}
    model = ann.train("linear", table, inputs=["same", "tiny", "huge"], scaling=scaling).model
    assert_allclose(model.predict(table | {"same": np.full(60, 99)})["y"], A + B, atol=1e-9)


def test_values_too_large_without_scaling_are_not_blamed_on_the_rate():
    result = ann.train("linear", {"a": A, "y": B * 1e200}, scaling="none")
    assert "Turn scaling on" in str(result.verdict)


def test_bp_answers_in_the_users_units():
    x = np.arange(1, 21)
    table = {"x": x, "y": 500 + 25 * x}
    assert ann.train("bp", table).model.predict({"x": 10.5})["y"][0] == pytest.approx(762.5, abs=1)
    with pytest.warns(UserWarning, match="cannot reach the targets"):
        ann.train(ann.network("bp", output="logsig", trainer="lm", epochs=1), table, scaling="none")


def test_divergence_is_told_and_leaves_finite_weights():
    result = ann.train(ann.network("bp", trainer="gd", **{"trainer.rate": 1e6}), {"a": A, "y": A**2})
    assert (result.stop_reason, result.verdict.tone) == ("diverged", "bad")
    assert str(result.verdict).startswith("Diverged: lower the rate")
    assert np.isfinite(result.model.predict({"a": A})["y"]).all()


@pytest.mark.parametrize("key", KEYS)
def test_predictions_survive_saving_and_a_new_process(key, tmp_path):
    table = {"a": np.where(B > 1, np.nan, A), "soil": ["clay", "", "loam", "sand"] * 15, "y": np.where(A > 0, "u", "d")}
    model = ann.train(key, table).model
    ann.save(model, tmp_path / "n.ann")
    ann.save_csv(model.annotate(table), tmp_path / "first.csv")
    ann.save_csv(model.annotate(table), tmp_path / "again.csv")
    pd.DataFrame(table).to_csv(tmp_path / "rows.csv", index=False)
    files = [tmp_path / "n.ann", tmp_path / "rows.csv", "-o", tmp_path / "other.csv"]
    subprocess.run([sys.executable, "-m", "annstudio", "predict", *files], check=True, cwd=Path(__file__).parents[2])
    assert len({(tmp_path / f"{name}.csv").read_bytes() for name in ("first", "again", "other")}) == 1


def test_class_probabilities_and_taken_names():
    table = {"a": A, "warning": np.digitize(A, [-0.5, 0.5])}
    answers = ann.train("bp", table, task="classify").model.predict(table)
    assert list(answers) == ["warning", "warning (2)", "P(warning=0)", "P(warning=1)", "P(warning=2)"]
    assert_allclose(sum(answers[name] for name in list(answers)[2:]), 1)
    assert np.mean(answers["warning"] == table["warning"]) > 0.9


def test_no_rows_give_no_answers():
    assert ann.train("linear", PLANE).model.predict({"a": [], "b": []}).rows == 0


@pytest.mark.parametrize("key", KEYS)
def test_one_class_one_row_and_a_class_of_two_rows(key):
    with pytest.raises(ann.AnnError, match="only one class"):
        ann.train(key, {"a": A, "y": ["same"] * 60})
    result = ann.train(key, {"a": A, "y": ["common"] * 58 + ["rare"] * 2})
    assert result.model.targets.codes[0].levels == ("common", "rare")
    assert result.verdict.tone != "good"
    if key != "perceptron":
        assert ann.train(key, {"a": [1], "y": [2.5]}).model.predict({"a": [1]})["y"][0] == 2.5


def test_a_frame_a_dict_and_a_table_train_alike():
    columns = {"a": A.tolist(), "soil": ["clay", "loam"] * 30, "y": (A + B).tolist()}
    frame = pd.DataFrame(columns, index=range(500, 440, -1)).astype({"soil": "category"})
    first = ann.train("linear", columns)
    for network, table in ((ann.Linear, frame), (ann.Linear(), first.dataset.parts["train"].table)):
        assert ann.train(network, table).scores == first.scores


def test_starting_from_named_weights():
    network = ann.network("linear", trainer="lms", epochs=0)
    model = ann.train(network, PLANE, scaling="none", start={"W": [10, 1], "b": 0}).model
    assert_array_equal(model.predict(PLANE)["y"], PLANE["y"])
    with pytest.raises(ann.AnnError, match="W 1×2"):
        ann.train(network, PLANE, start={"W": [1, 2, 3], "b": 0})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"targets": "yy"}, "no column “yy”"),
        ({"targets": 3}, "no column “3”"),
        ({"targets": []}, "Choose a target"),
        ({"inputs": []}, "at least one input"),
        ({"task": "regression"}, "Did you mean “regress”"),
        ({"scaling": "zscore"}, "minmax"),
        ({"seed": -1}, "Seed"),
        ({"start": {"W": [1, 1], "b": 0}}, "in one go"),
        ({"network": PLANE}, "network first"),
        ({"network": "lineal"}, "Did you mean “linear”"),
        ({"table": {}}, "no rows"),
    ],
)
def test_mistakes_name_their_cause(arguments, cause):
    with pytest.raises(ann.AnnError, match=cause):
        ann.train(**{"network": "linear", "table": PLANE} | arguments)


def test_an_oversize_job_is_refused_before_a_long_table_is_prepared(monkeypatch):
    table = ann.Table({f"c{at}": column for at, column in enumerate(np.random.default_rng(0).random((50, 50_000)))})
    prepared, prepare = [], experiment.prepare
    monkeypatch.setattr(experiment, "prepare", lambda rows, *rest: prepared.append(rows.rows) or prepare(rows, *rest))
    with pytest.raises(TooLargeError, match=r"GB of memory.*scg or adam"):
        ann.train(ann.network("bp", trainer="lm", hidden=2000), table)
    assert max(prepared) <= 2000
    found = objections(table, ann.Setup())
    assert "perceptron" in found
    assert not {"bp", "linear"} & found.keys()


def test_na_kept_as_a_level_is_remembered(tmp_path):
    table = ann.read_table(SAMPLES / "missing_marks.csv", keep="NA")
    ann.save(ann.train("linear", table, inputs="zone").model, tmp_path / "n.ann")
    answers = ann.load(tmp_path / "n.ann").predict(ann.read_table(SAMPLES / "missing_marks.csv"))
    assert_allclose(answers["y"], [3, 4.5, 3, 6, 4.5, 6])
    assert not any(answers["warning"])


def test_two_targets_and_collinear_inputs(real_data):
    table = ann.read_table(real_data / "ENB2012_data.xlsx")
    for network, least in (("linear", 0.85), (ann.network("bp", trainer="lm", hidden=8, epochs=40), 0.93)):
        scores = ann.train(network, table, targets=["Y1", "Y2"]).scores["test"]
        assert min(scores["Y1"]["r2"], scores["Y2"]["r2"]) > least


def test_longley_gives_the_certified_coefficients(real_data):
    table = ann.read_table(real_data / "Longley.dat", rows="61-76")
    slopes, constant = coefficients(ann.train("linear", table, targets=next(iter(table))).model)
    certified = [15.0618722713733, -0.358191792925910e-1, -2.02022980381683, -1.03322686717359, -0.511041056535807e-1]
    assert_allclose([*constant, *slopes[0]], [-3482258.63459582, *certified, 1829.15146461355], rtol=1e-9)

import math

import numpy as np
import pytest
from sklearn import metrics

import annstudio as ann

A, B, NOISE = np.random.default_rng(0).normal(size=(3, 400))
LM = ann.network("bp", trainer="lm", hidden=6, epochs=60)


@pytest.mark.parametrize("rows", [40, 200])
@pytest.mark.parametrize("shape", ["normal", "skewed", "classes", "copies"])
def test_noise_is_hardly_ever_called_learnt(rows, shape):
    results = []
    for seed in range(40):
        a, b, y = np.random.default_rng(seed).normal(size=(3, rows))
        table = {"a": a, "b": b, "y": {"skewed": np.exp(2 * y), "classes": y > 0.5}.get(shape, y)}
        copies = 10 if shape == "copies" else 1
        results.append(ann.train("linear", {name: np.tile(table[name], copies) for name in table}, seed=seed))
    assert sum(result.beats_baseline for result in results) <= 1
    assert sum("no better than guessing" in str(result.verdict) for result in results) >= 32
    assert sum("overfitted" in str(result.verdict) for result in results) <= 4


@pytest.mark.parametrize("seed", range(3))
def test_bp_on_noise(seed):
    result = ann.train("bp", {"a": A[:150], "b": B[:150], "y": NOISE[:150]}, seed=seed)
    assert result.beats_baseline is False
    assert "no better than guessing the mean" in str(result.verdict)


@pytest.mark.parametrize(
    ("network", "target", "tone", "words"),
    [
        (LM, A * B, "good", "less error than a straight line"),
        ("linear", A + B + NOISE / 2, "good", "the same as the best straight line"),
        (ann.network("linear", trainer="batch", epochs=6), A + B, "mixed", "worse than a straight line"),
        (LM, A * B > 0, "good", "better than a linear model"),
        ("perceptron", A + B > 0, "good", "on a par with a linear model"),
        ("linear", np.where(NOISE > 1.5, "rare", np.where(A > 0, "up", "down")), "mixed", "It finds only"),
    ],
)
def test_against_the_baselines(network, target, tone, words):
    result = ann.train(network, {"a": A, "b": B, "y": target}, test=0.5)
    assert result.beats_baseline is True
    assert result.verdict.tone == tone
    assert words in str(result.verdict)


@pytest.mark.parametrize("target", [A + NOISE, A + 2 * NOISE > 0])
def test_overfitting(target):
    network = ann.network("bp", trainer="lm", hidden=30, epochs=80)
    verdict = ann.train(network, {"a": A, "b": B, "y": target}, test=0.85, validation=0).verdict
    assert "overfitted" in str(verdict)
    assert verdict.tone != "good"


def test_a_high_accuracy_from_imbalance_is_no_success():
    result = ann.train("linear", {"a": A, "b": B, "y": NOISE > 1.7})
    assert result.scores["test"]["y"]["accuracy"] > 0.9
    assert (result.beats_baseline, result.verdict.tone) == (False, "bad")


@pytest.mark.parametrize("target", [A + NOISE, A > 0])
def test_tiny_test_sets(target):
    table = {"a": A, "y": target}
    assert "too few rows to tell" in str(ann.train("linear", table, test=np.arange(400) < 3).verdict)
    assert "only 7 rows" in str(ann.train("linear", table, test=np.arange(400) < 7).verdict)


@pytest.mark.parametrize("copies", [1, 20])
def test_under_thirty_different_rows_nothing_is_tested(copies):
    result = ann.train("linear", {"a": np.tile(A[:29], copies), "y": np.tile(B[:29], copies)})
    assert (list(result.scores), result.beats_baseline, result.verdict.tone) == (["train"], None, "untested")
    assert "Nothing was tested" in str(result.verdict)
    assert "Under 30 different rows" in str(result.verdict)


def test_validation_rows_alone_are_not_called_a_test():
    assert "There are no test rows" in str(ann.train(LM, {"a": A, "y": A**2}, test=0).verdict)


def test_the_worst_of_several_targets_is_never_hidden():
    targets = {"p": A + B, "q": A - B, "side": A + 2 * B > 0, "r": 2 * A + B, "noise": NOISE}
    result = ann.train("linear", {"a": A, "b": B} | targets, targets=list(targets))
    assert (result.beats_baseline, result.verdict.tone) == (False, "bad")
    assert "noise: Test RMSE" in str(result.verdict)
    assert "2 more targets" in str(result.verdict)
    for at in (0, 1, 3, 4):
        own = result.scores["test"][list(targets)[at]]["rmse"]
        assert result.assessment.baselines[at]["linear"]["rmse"] == pytest.approx(own, abs=1e-9)


@pytest.mark.parametrize("key", ["bp", "linear"])
def test_a_constant_target(key):
    result = ann.train(key, {"a": A[:60], "y": [0.1] * 60})
    assert math.isnan(result.scores["test"]["y"]["r2"])
    assert "R² undefined. The target never changes" in str(result.verdict)
    assert result.beats_baseline is False
    assert result.model.predict({"a": [0]})["y"][0] == 0.1


def test_scores_of_numbers_agree_with_scikit_learn_and_mape_leaves_out_zeros():
    y = np.maximum(A + NOISE, 0)
    result = ann.train("linear", {"a": A, "y": y}, test=0)
    said, scores = result.model.predict({"a": A})["y"], result.scores["train"]["y"]
    assert scores["rmse"] == pytest.approx(metrics.root_mean_squared_error(y, said))
    assert scores["mae"] == pytest.approx(metrics.mean_absolute_error(y, said))
    assert scores["r2"] == pytest.approx(metrics.r2_score(y, said))
    assert scores["r"] == pytest.approx(np.corrcoef(y, said)[0, 1])
    assert scores["mape"] == pytest.approx(100 * metrics.mean_absolute_percentage_error(y[y > 0], said[y > 0]))
    assert result.notes == [f"MAPE leaves out {np.sum(y == 0)} rows where “y” is 0."]


def test_scores_of_classes_agree_with_scikit_learn():
    y = np.digitize(A + NOISE, [-1, 0.5])
    result = ann.train("perceptron", {"a": A, "y": y}, test=0)
    said = result.model.predict({"a": A})["y"]
    theirs = metrics.precision_recall_fscore_support(y, said, average="macro", zero_division=0)[:3]
    assert list(result.scores["train"]["y"].values()) == pytest.approx([metrics.accuracy_score(y, said), *theirs])


def test_a_test_class_that_training_lacks_counts_as_wrong():
    table = {"a": A, "y": np.where(A > 0, "up", "down")}
    result = ann.train("perceptron", table, test={"a": [2, -2, 2, 2], "y": ["up", "down", "up", "sideways"]})
    assert result.scores["test"]["y"]["accuracy"] == 0.75


@pytest.mark.parametrize("target", [A * B, np.digitize(A, [-1, 1]).astype(str), np.zeros(400)])
def test_every_result_page_draws(target):
    result = ann.train(LM, {"a": A, "b": B, "y": target})
    figures = [picture.draw() for page in result.pages({}) for picture in page.pictures]
    assert len(figures) >= 6
    assert None not in figures

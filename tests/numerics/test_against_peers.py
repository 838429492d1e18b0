"""Scores, significance tests, solves and Adam against scikit-learn, scipy and numpy."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics as peer
from sklearn.neural_network import MLPRegressor

import annstudio as ann
from annstudio.numerics import metrics, significance
from annstudio.numerics.linear_algebra import inverse_factor, least_squares


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_regression_scores(rng):
    actual = rng.normal(5, 3, 200)
    predicted = actual + rng.normal(0.3, 1, 200)
    assert metrics.regression_scores(actual, predicted) == pytest.approx(
        {
            "rmse": peer.root_mean_squared_error(actual, predicted),
            "mse": peer.mean_squared_error(actual, predicted),
            "mae": peer.mean_absolute_error(actual, predicted),
            "mape": 100 * peer.mean_absolute_percentage_error(actual, predicted),
            "r": stats.pearsonr(actual, predicted).statistic,
            "r2": peer.r2_score(actual, predicted),
        }
    )


def test_scores_without_meaning():
    assert math.isnan(metrics.regression_scores(np.full(3, 0.1), np.arange(3.0))["r2"])
    assert metrics.regression_scores(np.array([0.0, 10]), np.array([1.0, 11]))["mape"] == pytest.approx(10)


def test_class_scores_with_a_class_that_is_never_predicted(rng):
    actual = rng.integers(4, size=300)
    predicted = np.where(rng.random(300) < 0.7, actual, rng.integers(4, size=300)).clip(max=2)
    precision, recall, f1, _ = peer.precision_recall_fscore_support(actual, predicted, average="macro", zero_division=0)
    assert_array_equal(metrics.confusion(actual, predicted, 4), peer.confusion_matrix(actual, predicted))
    assert metrics.class_scores(actual, predicted, 4) == pytest.approx(
        {"accuracy": peer.accuracy_score(actual, predicted), "precision": precision, "recall": recall, "f1": f1}
    )


def test_roc_with_tied_scores(rng):
    positive = rng.random(200) < 0.4
    score = (positive + rng.normal(size=200)).round(1)
    false_rate, true_rate, area = metrics.roc(positive, score)
    assert_allclose([false_rate, true_rate], peer.roc_curve(positive, score, drop_intermediate=False)[:2])
    assert area == pytest.approx(peer.roc_auc_score(positive, score))


@pytest.mark.parametrize("rows", [10, 40, 400])
def test_smaller_errors_is_a_paired_t_test(rows, rng):
    seen = set()
    for _ in range(200):
        actual, miss = rng.normal(size=(2, rows))
        ours, theirs = actual + 0.85 * miss + rng.normal(size=rows) * rng.uniform(0, 0.6), actual + miss
        own, other = (ours - actual) ** 2, (theirs - actual) ** 2
        chance = stats.ttest_rel(other, own, alternative="greater").pvalue
        if own.sum() > other.sum() / 2 and abs(chance - 0.01) > 2e-4:
            assert significance.smaller_errors(actual, ours, theirs) == (chance < 0.01)
            seen.add(chance < 0.01)
    assert seen == {True, False}


@pytest.mark.parametrize(
    ("wins", "losses"), [(6, 0), (7, 0), (15, 4), (14, 4), (70, 44), (70, 45), (340, 270), (320, 280)]
)
def test_more_often_right_is_a_sign_test(wins, losses):
    ours = np.repeat([True, False, True, False], [wins, losses, 9, 5])
    theirs = np.repeat([False, True, True, False], [wins, losses, 9, 5])
    chance = stats.binomtest(wins, wins + losses, alternative="greater").pvalue
    assert significance.more_often_right(ours, theirs) == (chance < 0.01)


def test_least_squares_over_several_blocks(rng):
    x, t = rng.normal(3, 2, (5000, 4)), rng.normal(size=(5000, 2))
    expected = np.linalg.lstsq(np.column_stack([x, np.ones(5000)]), t)[0]
    assert_allclose(np.column_stack(least_squares(x, t)), expected.T, atol=1e-12)


def test_least_squares_shares_between_equal_inputs_and_ignores_a_constant(rng):
    column = rng.normal(size=50)
    weights, bias = least_squares(np.column_stack([column, column, np.full(50, 0.1)]), 4 * column[:, None] + 1)
    assert_allclose([*weights[0], *bias], [2, 2, 0, 1], atol=1e-10)


@pytest.mark.parametrize("size", [5, 75])
def test_inverse_factor(size, rng):
    matrix = np.cov(rng.normal(size=(size, 200)))
    factor = inverse_factor(matrix)
    assert_allclose(factor.T @ factor, np.linalg.inv(matrix), atol=1e-10)


def test_adam_moves_the_weights_as_scikit_learn_does(rng):
    x = rng.uniform(-1, 1, (40, 2))
    y = np.sin(3 * x[:, 0]) + x[:, 1]
    theirs = MLPRegressor(hidden_layer_sizes=(6,), activation="tanh", alpha=0, learning_rate_init=0.01, random_state=0)

    def their_weights():
        (w1, w2), (b1, b2) = theirs.coefs_, theirs.intercepts_
        return {"W1": w1.T.copy(), "b1": b1.copy(), "W2": w2.T.copy(), "b2": b2.copy()}

    # Its first call only serves to make weights; dropping the optimiser starts Adam afresh from them.
    theirs.partial_fit(x, y)
    del theirs._optimizer
    start = their_weights()
    for _ in range(25):
        theirs.partial_fit(x, y)
    network = ann.network("bp", trainer="adam", epochs=25, **{"trainer.rate": 0.01, "trainer.batch": 40})
    table = {"a": x[:, 0], "b": x[:, 1], "y": y}
    ours = ann.train(network, table, test=0, validation=0, scaling="none", start=start).model.weights
    for name, expected in their_weights().items():
        assert_allclose(ours[name], expected, atol=1e-4)

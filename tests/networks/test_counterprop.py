"""Counter-propagation."""

import numpy as np
from scipy.spatial.distance import cdist

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.tables import WINE


def test_the_winner_moves_and_then_its_outstar_learns_its_rows_mean():
    table, start = {"x": [1, 3, 9], "y": [10, 20, 70]}, {"W": [[0], [10]], "V": [[0], [0]]}
    model = ann.train(ann.network("counterprop", rate=0.5, epochs=2), table, scaling="none", start=start).model
    assert model.weights["W"].ravel().tolist() == [1.75, 9.5]
    assert model.predict({"x": [0, 5.6, 5.7]})["y"].tolist() == [15, 15, 70]


def test_class_probabilities_are_the_shares_among_a_units_rows():
    result = ann.train(ann.network("counterprop", units=4), WINE(), test=0)
    winners = cdist(result.dataset.problem.train.x, result.model.weights["W"]).argmin(axis=1)
    shares = [np.mean(WINE()["cultivar"][winners == winner] == "B") for winner in winners]
    np.testing.assert_allclose(result.model.predict(WINE())["P(cultivar=B)"], shares, atol=1e-12)


def test_trials_give_noise_few_units_and_a_clean_curve_many():
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    few, many = (ann.train("counterprop", {"x": x, "y": y}).model.network.units for y in (noise, np.sin(2 * x)))
    assert few <= 8 and many >= 64


def test_more_units_make_finer_steps():
    coarse, fine = example("counterprop-wave").train()
    assert len(np.unique(coarse.model.predict({"x": np.linspace(0, 6.28, 500)})["y"])) == 10
    assert fine.scores["test"]["y"]["rmse"] < 0.1 < coarse.scores["test"]["y"]["rmse"] < 0.17

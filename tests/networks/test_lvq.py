"""Learning vector quantisation."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.tables import IRIS, SPIRALS
from annstudio.networks.competitive.lvq import lvq_pass


def stepped(w, owners, p, own_class, window=0.0):
    w = np.array(w, float)
    lvq_pass(w, np.array(owners), np.array([p], float), np.array([own_class]), np.arange(1), 0.5, window)
    return w


def test_one_step_of_lvq1():
    w = [[-0.543, 0.84], [-0.969, -0.249], [0.997, 0.094], [0.456, 0.954]]
    np.testing.assert_allclose(stepped(w, [1, 1, 2, 2], [1, -1], 2), [*w[:2], [0.998, -0.453], w[3]], atol=1e-3)
    np.testing.assert_allclose(stepped(w, [1, 1, 2, 2], [1, -1], 1)[2], [0.9955, 0.641])


@pytest.mark.parametrize(
    ("owners", "p", "expected"),
    [
        ([1, 2, 2], 4, [2, 13, 50]),
        ([2, 1, 1], 4, [-2, 7, 50]),
        ([1, 2, 2], 6, [3, 12, 50]),
        ([1, 2, 2], 3.7, [0, 10, 50]),
        ([1, 1, 2], 4, [0, 10, 50]),
        ([2, 2, 1], 4, [0, 10, 50]),
    ],
)
def test_lvq21_moves_a_right_and_a_wrong_prototype_only_inside_the_window(owners, p, expected):
    assert stepped([[0], [10], [50]], owners, [p], 1, 0.25).ravel().tolist() == expected


def test_a_rare_class_gets_a_prototype():
    table = {"x": [*np.linspace(0, 1, 98), 5, 5.1], "class": ["common"] * 98 + ["rare"] * 2}
    model = ann.train(ann.network("lvq", units=4), table, test=0).model
    assert model.weights["classes"].ravel().tolist() == [0, 0, 0, 1]
    assert model.predict({"x": [4.8]})["class"].tolist() == ["rare"]
    with pytest.raises(ann.AnnError, match="Each of the 3 classes needs a prototype"):
        ann.train(ann.network("lvq", units=2), IRIS())


def test_several_targets_are_answered_together():
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 300))
    table = {"x": x, "y": y, "side": np.where(x > 0, "right", "left"), "half": np.where(y > 0, "top", "bottom")}
    scores = ann.train("lvq", table, targets=["side", "half"]).scores["test"]
    assert min(scores["side"]["accuracy"], scores["half"]["accuracy"]) > 0.9


def test_trials_find_enough_prototypes_for_a_winding_border():
    assert ann.train("lvq", SPIRALS()).scores["test"]["class"]["accuracy"] > 0.95


def test_prototypes_that_fly_away_end_the_run_with_finite_weights():
    rng = np.random.default_rng(0)
    table = {"x": rng.normal(size=500), "class": rng.choice(list("abcdefgh"), 500)}
    result = ann.train(ann.network("lvq", units=8, rate=1, cooling=1, epochs=300), table)
    assert result.verdict.tone == "bad" and abs(result.model.weights["W"]).max() < 1e7


def test_both_rules_learn_the_moons():
    assert all(result.scores["test"]["class"]["accuracy"] > 0.95 for result in example("lvq-moons").train())


def test_optdigits(real_data):
    train, test = (ann.read_table(real_data / f"optdigits.{part}") for part in ("tra", "tes"))
    assert ann.train("lvq", train, test=test).scores["test"]["column 65"]["accuracy"] >= 0.96

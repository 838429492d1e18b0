"""The outcomes of the examples for the perceptron, the linear network and BP. Other families test their own."""

import re

import numpy as np
import pytest

import annstudio as ann
from annstudio.cli import run
from annstudio.examples import example
from annstudio.examples.tables import CURVE
from annstudio.networks.single_layer.linear import coefficients


def score(result, metric, part="train"):
    return next(iter(result.scores[part].values()))[metric]


def line(result):
    slopes, constants = coefficients(result.model)
    return slopes.item(), constants.item()


def test_perceptron_separable():
    [result] = example("perceptron-separable").train()
    assert score(result, "accuracy") == 1 and result.epochs > 1


def test_perceptron_inseparable():
    for result in example("perceptron-inseparable").train():
        assert score(result, "accuracy") == 0.75 and "No line separates these classes" in str(result.verdict)


def test_linear_exact():
    assert line(*example("linear-exact").train()) == pytest.approx((-0.7, 5.7))


def test_linear_least_squares():
    direct, lms = example("linear-least-squares").train()
    assert line(direct) == pytest.approx((-0.701351, 5.739189), abs=1e-6)
    assert line(lms) == pytest.approx(line(direct), abs=0.02)


def test_neuron(capsys):
    run(["example", "neuron"])
    assert re.findall(r"makes the gate (\w+)", capsys.readouterr().out) == ["AND", "OR", "NOT"]


def test_bp_by_hand(capsys):
    run(["example", "bp-by-hand"])
    results = re.findall(r"= (−?\d\.\d{6})(?:$|   )", capsys.readouterr().out, re.MULTILINE)
    forwards, gradients = "0.457060 0.612316 0.144927 0.536168 0.014592", "−0.042484 −0.026014 −0.004034 −0.003168"
    assert set(f"{forwards} {gradients}".split()) <= set(results)


def test_bp_curve():
    assert score(*example("bp-curve").train(), "mse") < 1e-5

    def median_error(trainer):
        network = ann.network("bp", hidden=8, trainer=trainer, epochs=300)
        return np.median([score(ann.train(network, CURVE(), seed=seed), "mse") for seed in range(10)])

    assert median_error("lm") < median_error("gdx") < median_error("gd")


def test_bp_paraboloid():
    [result] = example("bp-paraboloid").train()
    assert len(result.dataset.parts["test"].rows) == 100 and score(result, "rmse", "test") <= 0.002


def test_bp_learning_rate():
    slow, good, wild = (result.history["train"] for result in example("bp-learning-rate").train())
    assert good[-1] < slow[-1] / 5 and np.all(np.diff(good) < 0)
    assert np.mean(np.diff(wild) > 0) > 0.3


def test_bp_compression():
    [result] = example("bp-compression").train()
    answers = result.model.predict(example("bp-compression").runs[0].table())
    np.testing.assert_allclose([answers[name] for name in result.model.targets.names], np.eye(8), atol=0.05)
    [page] = [page for page in result.pages({}) if str(page.title) == "Hidden layer"]
    codes = np.transpose(page.pictures[0].draw().columns)
    assert codes.shape == (8, 3) and len(np.unique(codes.round(1), axis=0)) == 8


@pytest.mark.parametrize("name", ["spirals", "moons", "circles", "penguins", "iris", "wine", "digits"])
def test_classes_are_told_apart(name):
    [result] = example(name).train()
    assert result.beats_baseline and score(result, "accuracy", "test") > 0.9

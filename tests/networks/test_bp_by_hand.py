"""The BP network against steps worked on paper, and on awkward tables with a named trainer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import annstudio as ann
from annstudio.networks.multilayer.bp_weights import averaged
from annstudio.numerics.heads import Head

TRAINERS = "lm br scg bfgs lbfgs rprop gd gdm gda gdx sgd adagrad rmsprop adam local"
LINE = {"x": np.arange(1.0, 21), "y": 500 + 25 * np.arange(1.0, 21)}


def descended(inputs, targets, start, rate, epochs=1, **settings):
    """Gradient descent on one row, unscaled."""
    network = ann.network("bp", trainer="gd", transfer="logsig", epochs=epochs, **settings, **{"trainer.rate": rate})
    row = {name: [value] for name, value in {**inputs, **targets}.items()}
    result = ann.train(
        network, row, inputs=list(inputs), targets=list(targets), task="regress", scaling="none", start=start
    )
    return result, row


def signals(result):
    signal = result.dataset.problem.train.x
    return [(signal := stage(signal))[0] for stage in result.model.stages]


def test_the_course_texts_step():
    start = {"W1": [[0.2]], "b1": [0.3], "W2": [[0.4]], "b2": [-0.1]}
    case = {"inputs": {"x": 0.7853}, "targets": {"y": 0.707}, "start": start, "output": "logsig"}
    before, _ = descended(**case, rate=0.5, epochs=0)
    assert_allclose(np.ravel(signals(before)), [0.45706, 0.612316, 0.144927, 0.536168], atol=1e-6)
    assert before.history["train"][0] / 2 == pytest.approx(0.014592, abs=1e-6)
    # The text's error is e²/2 and ours is e², so half the rate steps by exactly the text's gradient.
    after = descended(**case, rate=0.5)[0].model.weights
    gradient = [(start[name] - after[name]).item() for name in ("b2", "W2", "b1", "W1")]
    assert_allclose(gradient, [-0.042484, -0.026014, -0.004034, -0.003168], atol=1e-6)


def test_hagans_1_2_1_step():
    start = {"W1": [-0.27, -0.41], "b1": [-0.48, -0.13], "W2": [0.09, -0.17], "b2": [0.48]}
    case = {"inputs": {"p": 1}, "targets": {"t": 1.7071067811865475}, "start": start, "rate": 0.1}
    _, a1, _, a2 = signals(descended(**case, epochs=0)[0])
    assert_allclose([*a1, *a2], [0.321, 0.368, 0.446], atol=1e-3)
    after = descended(**case)[0].model.weights
    for name, expected in {"W1": [-0.265, -0.42], "b1": [-0.475, -0.14], "W2": [0.171, -0.0772], "b2": [0.732]}.items():
        assert_allclose(after[name].ravel(), expected, atol=1e-3)
    sensitivities = [*(start["b1"] - after["b1"]) / 0.1, *(start["b2"] - after["b2"]) / 0.1]
    assert_allclose(sensitivities, [-0.0495, 0.0997, -2.522], atol=1e-3)


def test_mazurs_step():
    start = {"W1": [[0.15, 0.2], [0.25, 0.3]], "b1": [0.35] * 2, "W2": [[0.4, 0.45], [0.5, 0.55]], "b2": [0.6] * 2}
    case = {"inputs": {"a": 0.05, "b": 0.1}, "targets": {"u": 0.01, "v": 0.99}, "start": start, "output": "logsig"}
    assert_allclose(signals(descended(**case, rate=0.5, epochs=0)[0])[-1], [0.75136507, 0.772928465], atol=1e-8)
    result, _ = descended(**case, rate=0.5)
    assert result.history["train"][0] == pytest.approx(0.298371109, abs=1e-8)
    assert_allclose(result.model.weights["W1"], [[0.149780716, 0.19956143], [0.24975114, 0.29950229]], atol=1e-8)
    assert_allclose(result.model.weights["W2"], [[0.35891648, 0.408666186], [0.51130127, 0.561370121]], atol=1e-8)


@pytest.mark.parametrize("sizes", [(3, 4, 2), (3, 4, 2, 2), (3, 2, 3, 4, 2)])
def test_averaged_starts_answer_with_the_mean_of_the_members(sizes):
    rng = np.random.default_rng(0)
    members = [{}, {}, {}]
    for member in members:
        for layer in range(1, len(sizes)):
            member[f"W{layer}"] = rng.normal(size=(sizes[layer], sizes[layer - 1]))
            member[f"b{layer}"] = rng.normal(size=sizes[layer])
    x, heads, network = rng.normal(size=(7, 3)), [Head(0), Head(1)], ann.network("bp")
    expected = np.mean([network.respond(member, heads, x) for member in members], axis=0)
    assert_allclose(network.respond(averaged(members), heads, x), expected)


@pytest.mark.parametrize("trainer", TRAINERS.split())
def test_every_trainer_learns_a_line(trainer):
    result = ann.train(ann.network("bp", trainer=trainer, hidden=3, epochs=400), LINE)
    assert result.scores["train"]["y"]["r2"] > 0.9


def test_balancing_leaves_the_meaning_of_the_weights_alone():
    rng = np.random.default_rng(0)
    table = {"a": rng.lognormal(0, 2, 50), "b": rng.random(50) < 0.1, "y": rng.random(50)}
    first = ann.train(ann.network("bp", trainer="scg", balance=True, epochs=20), table, test=0, validation=0)
    network, problem = first.model.network, first.dataset.problem
    error = network.measure(problem.train, problem.heads)(first.model.weights)
    again = ann.train(network, table, test=0, validation=0, start=first.model)
    assert error == pytest.approx(first.history["train"][-1]) == again.history["train"][0]


def test_an_output_that_cannot_reach_the_targets_is_pointed_out():
    with pytest.warns(UserWarning, match="cannot reach"):
        ann.train(ann.network("bp", output="tansig", trainer="lm", epochs=1), LINE, scaling="none")


def test_lm_with_more_weights_than_rows_and_contradictory_rows():
    table = {"a": [1, 1, 2, 3], "b": [2, 2, 4, 6], "y": [0, 1, 1, 0]}
    result = ann.train(ann.network("bp", trainer="lm", hidden=20), table, task="regress")
    assert result.stop_reason in ("gradient", "mu")
    assert result.scores["train"]["y"]["mse"] == pytest.approx(0.125)


def test_lm_on_too_many_weights_is_refused_with_a_way_out():
    table = {f"x{number}": column for number, column in enumerate(np.random.default_rng(0).random((501, 20)))}
    with pytest.raises(ann.AnnError, match=r"GB.*scg or adam"):
        ann.train(ann.network("bp", trainer="lm", hidden=200), table)


@pytest.mark.parametrize("trainer", ["gd", "gdm", "sgd", "local"])
def test_divergence_keeps_finite_weights(trainer):
    result = ann.train(ann.network("bp", trainer=trainer, **{"trainer.rate": 1e6}), LINE)
    assert "Diverged: lower the rate" in str(result.verdict)
    assert all(np.isfinite(array).all() for array in result.model.weights.values())

"""The perceptron and the linear network against worked examples from MATLAB's guide and Hagan's textbook."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import annstudio as ann
from annstudio.networks.single_layer.linear import coefficients, largest_batch_rate

FOUR_POINTS = [[2, 2], [1, -2], [-2, 2], [-1, 1]]
GATE = [[0, 0], [1, 0], [0, 1], [1, 1]]
FRUIT = [[1, -1, -1], [1, 1, -1]]
WIDROW = [[1, 2], [2, 1], [2, 3], [3, 1]]


def columns(x):
    return {f"x{number}": column for number, column in enumerate(np.array(x, float).T)}


def trained(key, x, t, start=None, **settings):
    """Unscaled, and with every input kept, as on paper."""
    network = ann.network(key, **{name.replace("rate", "trainer.rate"): value for name, value in settings.items()})
    task = "regress" if key == "linear" else None
    start = start and {"W": [start[:-1]], "b": start[-1:]}
    return ann.train(network, {**columns(x), "t": t}, inputs=list(columns(x)), task=task, scaling="none", start=start)


def w_b(result):
    return [*result.model.weights["W"][0], *result.model.weights["b"]]


def answers(result, x):
    return result.model.predict(columns(x))["t"]


def stepped(key, x, t, start, **settings):
    """The weights and bias after each row, by the kind's own rule, before any best weights are picked."""
    result = trained(key, x, t, **settings)
    network, problem = result.model.network, result.dataset.problem
    weights = {"W": np.array([start[:-1]], float), "b": np.array(start[-1:], float)}
    for row in range(len(x)):
        steps = network.learn(weights, type(problem)(problem.train.take([row]), None, problem.heads), None)
        next(steps)
        next(steps, None)
        yield [*weights["W"][0], *weights["b"]]


def test_newlind():
    x = [[1], [2], [3]]
    assert_allclose(answers(trained("linear", x, [2, 4.1, 5.9]), x), [2.05, 4, 5.95])


def test_newlind_with_taps():
    signal = [1, 3, 1, 2, 1, 3, 3, 2]
    x = np.column_stack([signal[2:], signal[1:-1], signal[:-2]])
    expected = [2.7297, 10.5405, 5.009, 14.955, 10.7838, 5.982]
    assert_allclose(answers(trained("linear", x, [5, 6, 4, 20, 7, 8]), x), expected, atol=5e-5)


def test_batch_training_to_a_goal():
    result = trained("linear", FOUR_POINTS, [0, 1, 0, 1], trainer="batch", rate=0.01, goal=0.1)
    assert (result.epochs, result.stop_reason) == (64, "goal")
    assert_allclose(w_b(result), [-0.0615, -0.2194, 0.5899], atol=5e-5)
    assert_allclose(answers(result, FOUR_POINTS), [0.0282, 0.9672, 0.2741, 0.432], atol=5e-5)


def test_learnwh_online_and_summed():
    t = [4, 5, 7, 7]
    assert_allclose(w_b(trained("linear", WIDROW, t, trainer="lms", rate=0.1, epochs=1)), [1.56, 1.52, 0.92])
    assert_allclose(w_b(trained("linear", WIDROW, t, trainer="batch", rate=0.01, epochs=1)), [0.49, 0.41, 0.23])
    before = [[0, 0, 0], *stepped("linear", WIDROW, t, [0, 0, 0], trainer="lms", rate=0.1, epochs=1)]
    assert_allclose([np.dot(w, [*row, 1]) for w, row in zip(before, WIDROW, strict=False)], [0, 2, 6, 5.8])


def test_maxlinlr():
    x = [[1, 0.1], [2, 3], [-4, 10], [7, 6]]
    rate = trained("linear", x, [1, 2, 3, 5], trainer="batch").model.network.trainer.rate
    assert rate == largest_batch_rate(np.array(x)) == pytest.approx(0.0067, abs=5e-5)


def test_lms_on_fruit():
    # The book has no bias. Its first input is always 1, so here the bias plays that weight's part.
    x, t = [row[1:] for row in FRUIT], [-1, 1]
    steps = list(stepped("linear", x * 2, t * 2, [0, 0, 0], trainer="lms", rate=0.4, epochs=1))
    expected = [[-0.4, 0.4, 0.4], [0.16, 0.96, -0.16], [0.016, 1.104, -0.016]]
    assert_allclose(np.roll(steps[:3], 1, axis=1), expected)
    assert_allclose(w_b(trained("linear", x, t, trainer="lms", rate=0.4)), [1, 0, 0], atol=1e-9)
    assert_allclose(w_b(trained("linear", x, t)), [1, 0, 0], atol=1e-9)


def test_scaling():
    def coded(scaling, values):
        coding = ann.train("linear", {"x": [1, 2, 4], "y": [3, 1, 7]}, scaling=scaling).model.inputs
        return coding.code([np.array(values, float)])[:, 0]

    assert_allclose(coded("minmax", [1, 2, 4, 5, 3]), [-1, -0.3333, 1, 1.6667, 0.3333], atol=5e-5)
    assert_allclose(coded("standard", [1, 2, 4]), [-0.8729, -0.2182, 1.0911], atol=5e-5)


def test_course_lines():
    assert_allclose(w_b(trained("linear", [[1], [8]], [5, 0.1])), [-0.7, 5.7])
    assert_allclose(w_b(trained("linear", [[1], [4], [8]], [5, 3, 0.1])), [-0.701351, 5.739189], atol=1e-6)


def test_perceptron_on_four_points():
    t = [0, 1, 0, 1]
    assert list(stepped("perceptron", FOUR_POINTS, t, [0, 0, 0]))[-1] == [-3, -1, 0]
    assert w_b(trained("perceptron", FOUR_POINTS, t)) == [-2, -3, 1]


def test_perceptron_on_and():
    assert w_b(trained("perceptron", GATE, [0, 0, 0, 1])) == [1, 2, -3]


def test_perceptron_on_fruit():
    start = [0.5, -1, -0.5, 0.5]
    expected = [[-0.5, 0, 0.5, -0.5], [0.5, 1, -0.5, 0.5], [-0.5, 2, 0.5, -0.5]]
    assert list(stepped("perceptron", FRUIT * 2, [0, 1] * 2, start))[:3] == expected
    assert w_b(trained("perceptron", FRUIT, [0, 1], start)) == expected[-1]


def test_normalised_perceptron_rule():
    first = next(stepped("perceptron", FOUR_POINTS, [0, 1, 0, 1], [0, 0, 0], rule="normalised"))
    assert_allclose(first, [-2 / 3, -2 / 3, -(0.5**0.5)])


def test_perceptron_keeps_its_best_line_on_xor():
    result = trained("perceptron", GATE, [0, 1, 1, 0])
    assert result.scores["train"]["t"]["accuracy"] == 1 - result.history["train"].min() == 0.75
    assert "No line separates" in str(result.verdict)


def test_columns_match_by_name():
    model = ann.train("linear", {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "y": [0, 10, 1, 11]}).model
    answered = model.annotate({"note": ["k"], "B ": [0], "a": [1]})
    assert (answered["note"][0], answered["predicted y"][0]) == ("k", pytest.approx(10))
    with pytest.raises(ann.AnnError, match="“b”"):
        model.predict({"a": [1], "c": [0]})


@pytest.mark.parametrize("key", ["linear", "bp"])
def test_an_unseen_category_gets_a_warning_and_no_number(key):
    model = ann.train(key, {"soil": ["clay", "loam", "sand"] * 5, "y": [1, 2, 3] * 5}).model
    answered = model.predict({"soil": ["sand", "clay", "peat"]})
    assert_allclose(answered["y"], [3, 1, np.nan], atol=1e-3)
    assert "peat" in answered["warning"][2]
    assert model.predict({"soil": ["clay"]})["y"][0] == pytest.approx(answered["y"][1], rel=1e-9)


@pytest.mark.parametrize("key", ["linear", "bp"])
def test_constant_tiny_and_huge_columns(key):
    a, b = np.random.default_rng(0).random((2, 25))
    table = {"same": np.full(25, 0.1), "tiny": a * 1e-200, "huge": b * 1e200, "y": a + 2 * b}
    model = ann.train(key, table, inputs=["same", "tiny", "huge"]).model
    answered = model.predict(
        {"same": [0.1, 99, 0.1, 0.1], "tiny": [5e-201] * 2 + [np.nan, 1e-198], "huge": [5e199] * 4}
    )
    assert_allclose(answered["y"][:2], 1.5, atol=1e-3)
    assert np.isfinite(answered["y"]).all()
    assert [bool(warning) for warning in answered["warning"][[0, 2, 3]]] == [False, True, True]


def test_longleys_certified_coefficients(real_data):
    rows = np.loadtxt(real_data / "Longley.dat", skiprows=60, max_rows=16)
    slopes, intercept = coefficients(ann.train("linear", columns(rows), targets="x0").model)
    certified = [
        -3482258.63459582, 15.0618722713733, -0.0358191792925910, -2.02022980381683,
        -1.03322686717359, -0.0511041056535807, 1829.15146461355,
    ]  # fmt: skip
    assert_allclose([*intercept, *slopes[0]], certified, rtol=1e-9)

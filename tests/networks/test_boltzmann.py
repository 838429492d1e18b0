"""The Boltzmann machine's dice against their formulas, and what it learns."""

from itertools import product

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.memories import FONT
from annstudio.examples.stochastic import PARITY
from annstudio.networks.stochastic.boltzmann import jolts, sweep


def test_states_are_visited_by_boltzmanns_law():
    w, b, heat = np.array([[0, 0.8, -0.5], [0.8, 0, 0.3], [-0.5, 0.3, 0]]), np.array([0.2, 0, -0.4]), 1.5
    chains = np.ones((20_000, 3))
    sweep(w, b, chains, np.arange(3), jolts(False, np.full(12, heat), len(chains), 3, np.random.default_rng(0)))
    states = np.array(list(product([-1, 1], repeat=3)))
    odds = np.exp([(s @ w @ s / 2 + b @ s) / heat for s in states])
    np.testing.assert_allclose([(chains == s).all(axis=1).mean() for s in states], odds / odds.sum(), atol=0.01)


def test_the_cauchy_machine_turns_on_by_the_arctangent():
    chains = np.zeros((20_000, 1))
    noise = jolts(True, np.array([2.0]), len(chains), 1, np.random.default_rng(0))
    sweep(np.zeros((1, 1)), np.array([3.0]), chains, np.arange(1), noise)
    assert np.mean(chains > 0) == pytest.approx(0.5 + np.arctan(3 / 2) / np.pi, abs=0.01)


def test_parity_needs_hidden_units():
    without, hidden = example("boltzmann-parity").train()
    assert without.verdict.tone != "good" and without.history["train"][-1] > 0.4
    for name, column in PARITY().items():
        assert hidden.model.predict({**PARITY(), name: [None] * 4})[name].tolist() == column.tolist()


@pytest.mark.parametrize("cooling", ["boltzmann", "cauchy"])
def test_it_completes_digits_from_every_other_cell(cooling):
    model = ann.train(ann.network("boltzmann", cooling=cooling), FONT()).model
    probes = {**FONT(), **{name: [None] * 10 for name in model.inputs.names[::2]}}
    assert model.predict(probes)["reached"].tolist() == FONT()["digit"].tolist()
    np.testing.assert_allclose(model.weights["W"], model.weights["W"].T, atol=1e-12)
    assert not model.weights["W"].diagonal().any()


def test_letters_example():
    (result,) = example("boltzmann-letters").train()
    assert result.verdict.tone == "good"

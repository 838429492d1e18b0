"""GMDH against plain least squares, and its polynomial against its own answers."""

from itertools import combinations

import numpy as np
import pytest

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.tables import CURVE, IRIS, PENGUINS
from annstudio.networks.multilayer.gmdh_polynomial import multiplied_out
from annstudio.networks.multilayer.gmdh_units import best_pairs
from annstudio.networks.pictures.structure import diagram


def sheets(result):
    [page] = [page for page in result.pages({}) if str(page.title) == "Polynomial"]
    return [picture.draw() for picture in page.pictures]


def value_of(term, known):
    """A term as a reader takes it, such as a² · b."""
    total = 1.0
    for factor in term.split(" · ") if term != "constant" else ():
        name = factor.rstrip("²³⁴")
        total = total * known[name] ** {"": 1, "²": 2, "³": 3, "⁴": 4}[factor[len(name) :]]
    return total


def test_pairs_are_fitted_on_one_part_and_ranked_on_the_other():
    rng = np.random.default_rng(0)
    x = rng.normal(3, 2, (60, 4))
    t = np.sin(x[:, 0]) + x[:, 1] * x[:, 3] + rng.normal(size=60)
    expected = []
    for i, j in combinations(range(4), 2):
        u, v = x[:, i], x[:, j]
        design = np.column_stack([np.ones(60), u, v, u * v, u * u, v * v])
        terms = np.linalg.lstsq(design[:40], t[:40])[0]
        expected.append((np.mean((design[40:] @ terms - t[40:]) ** 2), i, j, *terms))
    found = [(i, j, *terms) for i, j, terms in best_pairs(x, t, 40, 4, 3)]
    assert np.array(found) == pytest.approx(np.array(sorted(expected))[:3, 1:], abs=1e-7)


def test_the_example_finds_its_formula():
    close, exact = example("gmdh-formula").train()
    assert multiplied_out(exact.model) == [pytest.approx({(): 5, ("a", "b"): 2, ("b", "b"): -1})]
    assert exact.epochs == 1 < close.epochs and close.scores["test"]["z"]["r2"] > 0.99
    assert len(diagram(close.model).columns) == close.epochs + 1


@pytest.mark.parametrize("scaling", ["minmax", "standard", "none"])
@pytest.mark.parametrize("layers", [2, 6])
def test_the_polynomial_as_shown_gives_the_networks_answers(scaling, layers):
    rng = np.random.default_rng(0)
    a, z1, c = rng.uniform((100, -3, 0), (300, 1, 0.01), (200, 3)).T
    kind = rng.choice(["p", "q"], 200)
    table = {"a": a, "z1": z1, "c": c, "kind": kind, "y": a * z1 * c + (kind == "q"), "w": np.exp(z1) + 50}
    result = ann.train(ann.network("gmdh", epochs=layers), table, targets=["y", "w"], scaling=scaling)
    answers, (by_unit, whole) = result.model.predict(table), sheets(result)
    known = {"a": a, "z1": z1, "c": c, "kind=q": kind == "q"}
    for name, term, coefficient in zip(*by_unit.columns, strict=True):
        known[name] = known.get(name, 0) + float(f"{coefficient:.{by_unit.digits}g}") * value_of(term, known)
    for at, target in enumerate("yw", 1):
        assert known[target] == pytest.approx(answers[target], abs=1e-6)
        if layers == 2:
            terms = zip(whole.columns[0], whole.columns[at], strict=True)
            assert sum(value_of(term, known) * value for term, value in terms) == pytest.approx(
                answers[target], abs=1e-6
            )


def test_without_the_inputs_again_every_unit_takes_two_units():
    result = ann.train(ann.network("gmdh", reuse=False), PENGUINS(), targets=["body_mass_g"])
    assert result.epochs > 1
    assert all((pairs[:, 0] != pairs[:, 1]).all() for name, pairs in result.model.weights.items() if "pairs" in name)


def test_it_stops_early_on_noise():
    result = ann.train("gmdh", dict(zip("abcy", np.random.default_rng(0).normal(size=(4, 600)), strict=True)))
    assert result.epochs <= 2 and result.beats_baseline is False


def test_classes():
    assert next(iter(ann.train("gmdh", IRIS()).scores["test"].values()))["accuracy"] > 0.9


@pytest.mark.parametrize(
    "table",
    [
        CURVE(),
        {"x": [1.5], "y": [2.5]},
        {"x": [0.1] * 40, "y": np.linspace(0, 1, 40)},
        {"x": np.linspace(0, 1, 40), "y": [2.5] * 40},
        {"a": [1, 1, 2, 3], "b": [2, 2, 4, 6], "y": [0.5, 1, 1, 0]},
    ],
    ids=["one input", "one row", "constant input", "constant target", "clashing rows"],
)
def test_awkward_tables_give_finite_answers_and_pictures(table):
    result = ann.train("gmdh", table, targets=["y"])
    assert np.isfinite(result.model.predict(table)["y"]).all()
    assert all(picture.draw() for page in result.pages({}) for picture in page.pictures)

"""Correcting a first layer for a few changed inputs must give what passing whole rows gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import annstudio as ann
from annstudio.analysis.explain.support import Support
from annstudio.analysis.explain.target import targets_of
from annstudio.analysis.explain.variants import Variants
from annstudio.analysis.explain.what_if import answer_at, table_of
from annstudio.numerics.stages import Activate, Affine, Average, forward


def written_out(rows, units, values):
    copies = []
    for own, new in zip(units, values, strict=True):
        copies.append(rows.copy())
        copies[-1][:, own] = new
    return np.vstack(copies)


def table():
    rng = np.random.default_rng(0)
    a, b, soil = *rng.uniform(0, 5, (2, 80)), rng.integers(3, size=80)
    return {"a": a, "soil": np.array(["clay", "loam", "sand"])[soil], "b": b, "y": a * b + soil}


@pytest.mark.parametrize("units", [[[0], [4], [2]], [[1, 2], [0, 4], [3, 1]]])
@pytest.mark.parametrize("key", ["bp", "linear", "grnn", "gmdh", "competitive"])
def test_variants_are_answered_as_their_rows_are(key, units):
    result, units = ann.train(key, table(), inputs=["a", "soil", "b"]), np.array(units)
    [target], rows = targets_of(result.model), result.dataset.parts["train"].x[:7]
    values = np.random.default_rng(1).uniform(-1, 1, (3, 7, units.shape[1]))
    assert_allclose(target.values(Variants(rows, units, values)), target.values(written_out(rows, units, values)))


def test_each_member_of_a_committee_has_its_own_first_layer():
    rng = np.random.default_rng(0)
    members = [[Affine(rng.normal(size=(2, 4)), rng.normal(size=2)), Activate("tansig")] for _ in range(3)]
    stages, rows, nets = [Average(members, np.array([0.5, 0.3, 0.2]))], rng.normal(size=(5, 4)), {}
    for unit in range(2):
        changes = np.array([[unit], [3]]), rng.normal(size=(2, 5, 1))
        assert_allclose(forward(stages, Variants(rows, *changes, nets)), forward(stages, written_out(rows, *changes)))


@pytest.mark.parametrize("move", [1e-6, 2])
def test_the_distance_of_variants_from_the_training_rows(move):
    rng = np.random.default_rng(0)
    support, row, units = Support(rng.normal(size=(300, 4)) * [1, 9, 3, 0]), rng.normal(size=(1, 4)), np.c_[0:4]
    values = (row[0] + move)[:, None, None]
    assert_allclose(support.distance(Variants(row, units, values)), support.distance(written_out(row, units, values)))


@pytest.mark.parametrize("point", [[1, 2, 3], [-40, 0, 90]])
def test_a_point_is_answered_as_its_row_is(point):
    model, point = ann.with_intervals(ann.train("linear", table())).model, np.array(point, float)
    (own, warned), (usual, warnings) = (
        answer_at(model, point),
        model.answer(table_of(model.inputs, list(point[:, None]))),
    )
    assert list(warned) == list(warnings) and bool(warned[0]) == (point[0] < 0)
    assert dict([*own.main, *own.further]) == dict([*usual.main, *usual.further])

"""The self-organising map and its grid."""

import numpy as np
import pytest
from minisom import MiniSom
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

import annstudio as ann
from annstudio.core.figures import Labels, Tiles
from annstudio.examples import example
from annstudio.examples.tables import IRIS
from annstudio.networks.competitive.som_rules import Matcher, batch_step, map_errors, online_pass
from annstudio.numerics.lattice import Lattice


def figures(result, title, **options):
    (page,) = (page for page in result.pages(options) if str(page.title) == title)
    return [picture.draw() for picture in page.pictures]


def test_gridtop_hextop_and_linkdist():
    square, hexagonal = Lattice(3, 2, False), Lattice(3, 2, True)
    assert square.positions.tolist() == [[0, 0], [1, 0], [0, 1], [1, 1], [0, 2], [1, 2]]
    expected = [[0, 0], [1, 0], [0.5, 0.866], [1.5, 0.866], [0, 1.7321], [1, 1.7321]]
    np.testing.assert_allclose(hexagonal.positions, expected, atol=5e-5)
    linked = np.zeros((6, 6))
    linked[*square.links.T] = 1
    assert shortest_path(linked, directed=False)[0].tolist() == [0, 1, 1, 2, 2, 3]


@pytest.mark.parametrize("hexagonal", [True, False])
@pytest.mark.parametrize(("rows", "columns"), [(3, 5), (5, 3), (1, 4), (4, 1), (2, 2)])
def test_cells_one_unit_apart_are_linked_once(rows, columns, hexagonal):
    lattice = Lattice(rows, columns, hexagonal)
    near = np.isclose(cdist(lattice.positions, lattice.positions), 1)
    assert sorted(lattice.links.tolist()) == np.argwhere(np.triu(near)).tolist()
    assert (near.sum(axis=1).reshape(rows, columns)[1:-1, 1:-1] == (6 if hexagonal else 4)).all()


@pytest.mark.parametrize(("rows", "columns"), [(3, 5), (5, 3)])
def test_a_perfectly_ordered_map_has_no_topographic_error(rows, columns):
    lattice, rng = Lattice(rows, columns, True), np.random.default_rng(0)
    x = lattice.positions.repeat(40, axis=0) + rng.uniform(-0.2, 0.2, (600, 2))
    assert map_errors(lattice.positions, x, lattice)[1] == 0
    assert map_errors(rng.permutation(lattice.positions), x, lattice)[1] > 0.4


@pytest.mark.parametrize("hexagonal", [True, False])
def test_a_batch_step_gives_each_cell_the_weighted_mean_of_the_rows(hexagonal):
    lattice, rng = Lattice(4, 5, hexagonal), np.random.default_rng(0)
    x, w = rng.normal(size=(50, 3)), rng.normal(size=(20, 3))
    winners = cdist(x, w).argmin(axis=1)
    h = np.exp(-cdist(lattice.positions, lattice.positions[winners], "sqeuclidean") / (2 * 1.3**2))
    won = np.eye(20)[:, winners]
    batch_step(w, won @ x, won.sum(axis=1), lattice, 1.3)
    np.testing.assert_allclose(w, h @ x / h.sum(axis=1, keepdims=True))


def test_online_steps_and_both_errors_agree_with_minisom():
    x, peer = np.random.default_rng(0).normal(size=(30, 3)), MiniSom(4, 5, 3, 1.2, 0.4, random_seed=0)
    w, lattice = peer.get_weights().reshape(20, 3).copy(), Lattice(4, 5, False)
    online_pass(w, x[:4], np.arange(4), lattice.positions, 0.4, 1.2)
    for row in x[:4]:
        peer.update(row, peer.winner(row), 0, 1)
    np.testing.assert_allclose(w, peer.get_weights().reshape(20, 3))
    assert map_errors(w, x, lattice) == pytest.approx((peer.quantization_error(x), peer.topographic_error(x)))


def test_one_online_epoch_at_radius_0():
    table = dict(zip("abcd", np.transpose([[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]]), strict=True))
    w = [[0.2, 0.6, 0.5, 0.9], [0.8, 0.4, 0.7, 0.3]]
    network = ann.network("som", rows=1, columns=2, clusters=2, mode="online", radius=0, rate=0.6, epochs=1)
    weights = ann.train(network, table, scaling="none", start={"W": w, "centres": w}).model.weights
    np.testing.assert_allclose(weights["W"], [[0.032, 0.096, 0.68, 0.984], [0.968, 0.304, 0.112, 0.048]], atol=1e-9)


def test_single_precision_finds_the_nearest_cells_despite_a_large_offset():
    rng = np.random.default_rng(0)
    x, w = 1e7 + rng.normal(size=(4000, 5)), 1e7 + rng.normal(size=(400, 5))
    np.testing.assert_allclose(Matcher(x, len(w)).match(w, np.arange(0))[1], cdist(x, w).min(axis=1), atol=1e-4)


@pytest.mark.parametrize(("side", "topology"), [(4, "hexagonal"), (8, "hexagonal"), (6, "square"), (10, "square")])
def test_on_iris_both_errors_are_no_worse_than_minisoms(side, topology):
    ours, theirs = [], []
    for seed in range(3):
        result = ann.train(ann.network("som", rows=side, columns=side, topology=topology), IRIS(), seed=seed)
        x, scores = result.dataset.problem.train.x, result.scores["train"]["cluster"]
        peer = MiniSom(side, side, 4, topology=topology.replace("square", "rectangular"), random_seed=seed)
        peer.train(x, result.epochs * len(x), random_order=True)
        ours.append((scores["quantisation_error"], scores["topographic_error"]))
        theirs.append((peer.quantization_error(x), peer.topographic_error(x)))
    assert (np.mean(ours, axis=0) <= np.mean(theirs, axis=0)).all(), (ours, theirs)


def test_the_iris_example_and_its_maps():
    (result,) = example("som-iris").train()
    assert result.scores["train"]["cluster"]["purity"] > 0.85 and result.verdict.tone == "good"
    answers, w = result.model.predict(IRIS()), result.model.weights["W"]

    hits, _ = figures(result, "Map")
    assert sum(int(text) for layer in hits.layers if isinstance(layer, Labels) for text in layer.texts) == 150
    row, column = answers["map row"][0], answers["map column"][0]
    clicked = hits.on_click(column - 1 + 0.5 * (row % 2 == 0), (row - 1) * 0.866)
    u_matrix, listed = figures(result, "Map", show=1, **clicked)
    in_cell = (answers["map row"] == row) & (answers["map column"] == column)
    assert listed.columns[0].tolist() == (np.flatnonzero(in_cell) + 1).tolist()
    assert listed.controls[0].items[listed.controls[0].value] == f"{row:.0f}, {column:.0f}"
    assert u_matrix.layers[0].values[0] == pytest.approx(cdist(w[:1], w[[1, 10]]).mean())

    for plot, name in zip(figures(result, "Planes"), result.model.inputs.names, strict=True):
        (tiles,) = (layer for layer in plot.layers if isinstance(layer, Tiles))
        assert IRIS()[name].min() <= tiles.values.min() < IRIS()[name].mean() < tiles.values.max() <= IRIS()[name].max()


def test_a_knot_unfolds_over_a_square():
    net, chain = (result.scores["train"]["cluster"] for result in example("som-unfolding").train())
    assert net["topographic_error"] < 0.05 and net["quantisation_error"] < 0.08 and chain["quantisation_error"] < 0.11


def test_training_further_keeps_the_map_and_its_order():
    first = ann.train(ann.network("som", rows=4, columns=7, clusters=3), IRIS())
    further = ann.train("som", IRIS(), start=first.model)
    assert further.model.network.lattice == first.model.network.lattice
    assert further.history["train"].max() < 1.1 * first.scores["train"]["cluster"]["quantisation_error"]


@pytest.mark.parametrize("settings", [{"rows": 1, "columns": 1}, {"rows": 2, "columns": 2, "clusters": 5}])
def test_too_small_a_map_is_refused(settings):
    with pytest.raises(ann.AnnError, match="Make it larger"):
        ann.train(ann.network("som", **settings), IRIS())

"""What the kinds do differently on a long table gives the answers of the plain way."""

import numpy as np
import pytest
from scipy.linalg import qr

import annstudio as ann
from annstudio.core.progress import Cancelled, watched_by
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.competitive.som_rules import map_errors
from annstudio.networks.equal_rows import equal_rows
from annstudio.networks.radial.repeats import Distinct
from annstudio.numerics import compiled, recurrence
from annstudio.numerics.heads import Head
from annstudio.numerics.pivoted_qr import basic_solution
from annstudio.numerics.seasons import autocorrelation


def solved(matrix, t):
    return basic_solution(np.hstack([matrix, t]).T.copy(), matrix.shape[1])


@pytest.mark.parametrize(("rows", "columns", "rank"), [(1, 2, 1), (90, 91, 90), (120, 70, 70), (100, 101, 45)])
def test_the_basic_solution_uses_the_columns_that_lapack_picks(rows, columns, rank):
    rng = np.random.default_rng(rank)
    matrix = rng.normal(size=(rows, rank)) * np.geomspace(1, 1e-5, rank) @ rng.normal(size=(rank, columns))
    t, picked = rng.normal(size=(rows, 2)), qr(matrix, pivoting=True)[2][:rank]
    expected = np.zeros((columns, 2))
    expected[picked] = np.linalg.lstsq(matrix[:, picked], t)[0]
    assert solved(matrix, t) == pytest.approx(expected, rel=1e-5)


def test_the_exact_design_can_be_stopped_while_it_solves():
    def stop_halfway(doing, done):
        if str(doing) == "Solving for the weights…" and done > 0.5:
            raise Cancelled

    x = np.arange(100.0)
    with watched_by(stop_halfway), pytest.raises(Cancelled):
        ann.train(ann.network("rbf", design="exact", spread=0.01), {"x": x * 2, "y": np.sin(x)})


@pytest.mark.parametrize("rows", [0, 1, 300, 70_000])
def test_equal_rows(rows):
    x = np.random.default_rng(0).choice([-1, -0.0, 0.0, 1], (rows, 9))
    seen = {}
    sets = [seen.setdefault(tuple(row), len(seen)) for row in x.tolist()]
    firsts, found = equal_rows(x[:, :4], x[:, 4:])
    assert found.tolist() == sets
    assert firsts.tolist() == np.unique(sets, return_index=True)[1].tolist()


def test_copies_are_one_witness_unless_their_inputs_have_another_target_too():
    rows = Distinct.of(Samples(np.array([[1.0, 1, 2, 2, 2, 3]]).T, np.array([[5.0, 5, 6, 7, 6, 5]]).T))
    assert (rows.counts.tolist(), rows.witnesses.tolist()) == ([2, 2, 1, 1], [1, 2, 1, 1])


def test_tanh():
    n = np.append(np.linspace(-25, 25, 2001), [1e-300, np.inf, -np.inf, np.nan])
    assert [compiled.tanh(one) for one in n] == pytest.approx(np.tanh(n), abs=5e-16, nan_ok=True)


@pytest.mark.parametrize("steps_in_a_tile", [1, 7, 45])
def test_a_recurrent_layer_is_the_same_in_tiles(monkeypatch, steps_in_a_tile):
    rng = np.random.default_rng(0)
    steps = np.array([2, 3, 6, 7, 19])
    objective = recurrence.RecurrentObjective(3, rng.normal(size=(5, 20, 2)), steps, rng.normal(size=(5, 5, 2)))
    x = rng.normal(0, 0.5, 26)

    def figures():
        return np.hstack([objective.error(x), *objective.error_gradient(x), objective.normal_equations(x)[1]])

    whole = figures()
    monkeypatch.setattr(recurrence, "CHUNK_NUMBERS", steps_in_a_tile * 3 * (3 + recurrence._TANH_WORK))
    assert figures() == pytest.approx(whole, rel=1e-10)


@pytest.mark.parametrize("length", [5, 60, 64, 100])
def test_autocorrelation_does_not_wrap_round(length):
    series = np.random.default_rng(0).normal(size=length)
    sums = np.correlate(series - series.mean(), series - series.mean(), "full")[length - 1 :]
    assert autocorrelation(series, 30) == pytest.approx(sums[:31] / sums[0])


@pytest.mark.parametrize("key", ["competitive", "som", "art1"])
def test_a_clusterers_stages_give_its_clusters(key):
    rng = np.random.default_rng(0)
    cells = rng.integers(2, size=(400, 10)) | np.eye(10, dtype=int)[0] if key == "art1" else rng.normal(size=(400, 10))
    table = {f"x{at}": column for at, column in enumerate(cells.T)}
    model = ann.train(key, {name: column[:60] for name, column in table.items()}).model
    x = model.inputs.code([np.asarray(table[name], float) for name in model.inputs.names])
    assert model.predict(table)["cluster"].tolist() == (model.outputs(x).argmax(axis=1) + 1).tolist()


def test_a_memory_answers_a_long_table_as_it_does_each_row():
    rng = np.random.default_rng(0)
    model = ann.train("hopfield", {f"c{at}": rng.integers(2, size=3) for at in range(9)}).model
    probes = {f"c{at}": rng.choice([0, 1, np.nan, 2], 40, p=[0.45, 0.45, 0.07, 0.03]) for at in range(9)}
    order = rng.integers(40, size=5000)
    together = model.predict({name: column[order] for name, column in probes.items()})
    for row in range(40):
        alone = model.predict({name: column[[row]] for name, column in probes.items()})
        assert {name: set(together[name][order == row]) for name in together} == {n: set(alone[n]) for n in alone}


@pytest.mark.parametrize(
    ("key", "settings", "setting", "short", "long"),
    [
        ("perceptron", {}, "epochs", 200, 20),
        ("linear", {"trainer": "lms"}, "epochs", 1000, 66),
        ("madaline", {}, "restarts", 5, 3),
    ],
)
def test_a_long_table_gets_fewer_passes(key, settings, setting, short, long):
    x = np.random.default_rng(0).normal(size=300_000)
    for rows, expected in ((1000, short), (300_000, long)):
        table = {"x": x[:rows], "y": x[:rows] > 0}
        result = ann.train(ann.network(key, **settings), table, test=0, stop_at=(1, 0))
        assert getattr(result.model.network, setting) == expected


@pytest.mark.parametrize("key", ["filter", "identifier"])
def test_the_rate_for_a_long_series_is_tried_on_its_latest_steps(monkeypatch, key):
    monkeypatch.setattr(f"annstudio.networks.series.{key}._ROWS_FOR_RATES", 300)
    u = np.random.default_rng(0).uniform(-1, 1, 2000)
    y = np.convolve(u, 0.5 ** np.arange(12))[:2000]
    y[1500:1600] = np.nan
    assert ann.train(key, {"u": u, "y": y}).scores["test"]["y"]["r2"] > 0.99


def test_the_delta_rule_in_blocks_is_the_delta_rule():
    patterns, w = np.random.default_rng(0).choice([-1.0, 1.0], (150, 300)), np.zeros((300, 300))
    for t in patterns:
        w += np.outer(t - w @ t, t) / 300
    model = ann.train(ann.network("bsb", epochs=1), {f"c{at}": cell for at, cell in enumerate(patterns.T)}).model
    np.testing.assert_allclose(model.weights["W"], (w + w.T) / 2, atol=1e-12)


def test_gmdh_ranks_its_units_on_validation_rows_from_the_whole_table(monkeypatch):
    monkeypatch.setattr("annstudio.networks.multilayer.gmdh._MOST_ROWS", 300)
    x = np.linspace(-1, 1, 3000)[:, None]
    rows, rng = Samples(x, x**3), np.random.default_rng(0)
    network, problem = ann.network("gmdh"), Problem(rows, rows, (Head(0),))
    first = next(network.learn(network.initial(problem, rng), problem, rng))
    assert first.gauges["held"] == pytest.approx(rows.t.var(), rel=0.2)


def test_a_map_gauges_its_folds_on_rows_from_the_whole_table():
    # A chain that doubles back is folded only where the later rows lie.
    along = np.linspace(0, 8, 4000)
    x, rng = np.column_stack([along, np.full(4000, 0.04)]), np.random.default_rng(0)
    w = np.array([*((at, 0.0) for at in range(9)), *((at, 0.1) for at in range(8, 4, -1))])
    network = ann.network("som", rows=1, columns=len(w), clusters=2, epochs=0)
    first = next(network.learn({"W": w, "centres": w[:2]}, Problem(Samples(x, x[:, :0]), None, ()), rng))
    assert first.gauges["topographic"] == pytest.approx(map_errors(w, x, network.lattice)[1], abs=0.06)


def test_fingerprints_tell_all_patterns_of_signs_apart():
    signs = 1.0 - 2 * (np.arange(2**16)[:, None] >> np.arange(16) & 1)
    assert len(equal_rows(signs)[0]) == len(equal_rows(signs.clip(0))[0]) == len(signs)

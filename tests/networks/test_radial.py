"""The radial basis networks against worked examples, peers and finite differences, and on awkward tables."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

import annstudio as ann
from annstudio.core.figures import Curve, Image
from annstudio.data.dataset import Samples
from annstudio.examples import example
from annstudio.examples.tables import CURVE, IRIS, PENGUINS, XOR
from annstudio.networks.radial import output_layer
from annstudio.networks.radial.growing import grown
from annstudio.networks.radial.objectives import BellObjective, LeaveOneOut
from annstudio.networks.radial.repeats import Distinct
from annstudio.networks.radial.spread import HALF_HEIGHT
from annstudio.numerics.trainers import AnyTrainer

DESIGNS = ["grow", "exact", "kmeans", "gradient"]
VARIANTS = [ann.network("grnn"), *(ann.network("rbf", design=design) for design in DESIGNS)]
every_variant = pytest.mark.parametrize("network", VARIANTS, ids=["grnn", *DESIGNS])
THREE = {"x": [1, 2, 3], "y": [2, 4.1, 5.9]}


def raw(key, table, **settings):
    settings = {name.replace("__", "."): value for name, value in settings.items()}
    return ann.train(ann.network(key, **settings), table, scaling="none", test=0)


def wave(rows, noise=0.1, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-3, 3, rows)
    return {"x": x, "y": np.sin(2 * x) + rng.normal(0, noise, rows)}


def random_rows(rows=25):
    rng = np.random.default_rng(0)
    return Samples(rng.uniform(-1, 1, (rows, 3)), rng.normal(size=(rows, 2)))


def gaussians(x, centres, spread):
    return 0.5 ** (np.square(x[:, None] - centres).sum(axis=2) / spread**2)


def figures(result, title, **options):
    [page] = [page for page in result.pages(options) if str(page.title) == title]
    return [picture.draw() for picture in page.pictures]


def test_newrbe_gives_the_basic_solution():
    model = raw("rbf", THREE, design="exact", spread=1).model
    assert model.predict({"x": [1.5]})["y"] == pytest.approx([2.8054], abs=5e-5)
    assert model.weights["W"][0, 0] == 0


def test_newgrnn():
    assert raw("grnn", THREE, spread=1).model.predict({"x": [1.5]})["y"] == pytest.approx([3.3667], abs=5e-5)


def test_newrb():
    result = raw("rbf", CURVE(), spread=1, goal=0.02 / 21)
    errors = result.history["train"]
    assert [errors[0], 21 * errors[1], errors[2]] == pytest.approx([0.176192, 3.69051, 0.160368], abs=5e-6)
    assert result.model.weights["centres"].ravel().tolist() == [-1, -0.9, -0.8, -0.7, 1, -0.6]
    assert 21 * result.scores["train"]["y"]["rmse"] ** 2 == pytest.approx(0.0096995, abs=5e-7)


def test_newpnn():
    table = {"a": [0, 1, 0, 1, 3, 4, 4], "b": [0, 1, 3, 4, 1, 1, 3], "class": [1, 1, 2, 2, 3, 3, 3]}
    model = raw("pnn", table, spread=0.1).model
    assert model.predict(table)["class"].tolist() == table["class"]
    assert model.predict({"a": [1, 0, 5], "b": [4, 1, 2]})["class"].tolist() == [2, 1, 3]


def test_least_squares_on_given_centres():
    p = np.array([-2, -1.2, -0.4, 0.4, 1.2, 2])
    start = {"centres": [-2, 0, 2], "spreads": [HALF_HEIGHT / 0.5] * 3, "W": [0, 0, 0], "b": [0]}
    network = ann.network("rbf", design="kmeans", epochs=1)
    weights = ann.train(network, {"p": p, "t": 1 + np.sin(np.pi * p / 4)}, scaling="none", start=start).model.weights
    assert [*weights["W"][0], *weights["b"]] == pytest.approx([-1.03, 0, 1.03, 1], abs=0.005)


def test_the_regularised_exact_design_is_kernel_ridge_regression():
    table, asked = wave(40), np.linspace(-3, 3, 7)
    peer = KernelRidge(alpha=0.1, kernel="rbf", gamma=np.log(2) / 0.7**2).fit(table["x"][:, None], table["y"])
    model = raw("rbf", table, design="exact", spread=0.7, design__ridge=0.1).model
    assert model.predict({"x": asked})["y"] == pytest.approx(peer.predict(asked[:, None]))


def test_growing_with_a_ridge_ends_at_ridge_regression_on_the_chosen_units():
    rows = random_rows()
    answers = gaussians(rows.x, rows.x, 0.8)
    *_, (chosen, w, b, error) = grown(answers, rows.t, 9, 0.05)
    peer = Ridge(alpha=0.05).fit(answers[:, chosen], rows.t)
    assert w == pytest.approx(peer.coef_) and b == pytest.approx(peer.intercept_)
    assert error == pytest.approx(np.mean((peer.predict(answers[:, chosen]) - rows.t) ** 2))
    assert output_layer.fitted(rows, rows.x[chosen], np.full(9, 0.8), 0.05)["W"] == pytest.approx(peer.coef_)


@pytest.mark.parametrize("exact", [False, True])
def test_leave_one_out_formulas_equal_leaving_each_row_out(exact):
    rows = random_rows()
    answers, misses = gaussians(rows.x, rows.x if exact else rows.x[:6] + 0.1, 0.8), []
    for row, others in enumerate(~np.eye(25, dtype=bool)):
        seen = answers[:, others] if exact else answers
        peer = KernelRidge(alpha=0.1, kernel="precomputed") if exact else Ridge(alpha=0.1)
        misses.append(peer.fit(seen[others], rows.t[others]).predict(seen[[row]]) - rows.t[row])
    formula = output_layer.left_out_exact_errors if exact else output_layer.left_out_errors
    assert formula(answers, rows.t, np.array([0.1])) == pytest.approx([np.mean(np.square(misses))])


def test_grnn_reports_its_leave_one_out_error():
    rows = random_rows()
    shares = gaussians(rows.x, rows.x, 0.6) * (1 - np.eye(25))
    expected = np.mean((shares @ rows.t / shares.sum(axis=1, keepdims=True) - rows.t) ** 2)
    assert LeaveOneOut(Distinct.of(rows), 0.6).error(np.zeros(3)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("objective", "size"), [(BellObjective(random_rows(), 4), 26), (LeaveOneOut(Distinct.of(random_rows()), 0.6), 3)]
)
def test_derivatives_agree_with_finite_differences(objective, size):
    rng, rows = np.random.default_rng(1), np.arange(25)
    x = rng.normal(0, 0.4, size)
    misses = objective.misses(x, rows).ravel()
    steps = 1e-6 * np.eye(size)
    jacobian = np.array([(objective.misses(x + h, rows) - objective.misses(x - h, rows)).ravel() for h in steps]) / 2e-6
    curvature, slope = objective.normal_equations(x)
    assert curvature == pytest.approx(jacobian @ jacobian.T, abs=1e-6)
    assert slope == pytest.approx(jacobian @ misses, abs=1e-6)
    assert objective.error_gradient(x)[1] == pytest.approx(2 * slope / 50)
    batch = np.empty(size)
    assert sum(objective.batches(x, batch, 25, rng)) == pytest.approx(objective.error(x))
    assert batch == pytest.approx(2 * slope / 50)


@pytest.mark.parametrize("trainer", [trainer.key for trainer in AnyTrainer.__args__])
def test_every_trainer_improves_on_the_k_means_start(trainer):
    result = raw("rbf", wave(200), design="gradient", design__units=3, design__trainer=trainer, design__patience=0)
    assert result.scores["train"]["y"]["rmse"] ** 2 < result.history["train"][0]


def test_a_gradient_design_trains_further():
    network = ann.network("rbf", design="gradient", epochs=3, **{"design.patience": 0})
    first = ann.train(network, wave(200))
    second = ann.train(network, wave(200), start=first.model)
    assert second.history["train"][0] == pytest.approx(first.history["train"][-1])


def test_far_from_the_data_the_nearest_row_answers():
    table, asked = {"x": [0, 1, 2], "y": [10, 20, 30]}, {"x": [0.5, 50, -1e9]}
    assert raw("grnn", table, spread=0.1).model.predict(asked)["y"] == pytest.approx([15, 30, 10])
    answers = raw("pnn", table, spread=0.1).model.predict(asked)
    chances = np.array([answers[f"P(y={level})"] for level in (10, 20, 30)]).T
    assert chances == pytest.approx(np.array([[0.5, 0.5, 0], [0, 0, 1], [1, 0, 0]]))


def test_repeated_rows_vote_once_each_and_the_stages_agree_one_by_one():
    model = raw("pnn", {"x": [0, 0, 0, 2], "y": ["a", "a", "a", "b"]}, spread=1).model
    assert model.predict({"x": [1]})["P(y=a)"] == pytest.approx([0.75])
    signal = x = np.array([[0.3], [1.7]])
    for stage in model.stages:
        signal = stage(signal)
    assert signal == pytest.approx(model.outputs(x))


def test_exact_design_on_many_rows_is_refused_at_once():
    with pytest.raises(ann.AnnError, match=r"GB of memory.*grow or kmeans"):
        ann.train(ann.network("rbf", design="exact"), wave(100_000))


@pytest.mark.parametrize("key", ["grnn", "rbf"])
def test_copies_of_rows_do_not_narrow_the_spread(key):
    table = wave(80, noise=0.3)
    once = raw(key, table).model.network
    thrice = raw(key, {name: np.tile(column, 3) for name, column in table.items()}).model.network
    assert thrice.spread == once.spread


def test_repeated_measurements_of_categories_keep_their_shares():
    table = {"deck": np.repeat(["a", "b", "c"], 50), "lived": np.concatenate([np.arange(50) < n for n in (45, 25, 5)])}
    answers = ann.train("pnn", table, test=0).model.predict({"deck": ["a", "b", "c"]})
    assert list(answers.values())[-1] == pytest.approx([0.9, 0.5, 0.1], abs=0.05)


def test_a_sample_of_a_long_table_keeps_its_rare_class_and_says_so():
    x = np.append(np.random.default_rng(0).normal(size=5000), [8, 8.1])
    result = raw("pnn", {"x": x, "y": np.where(x > 7, "rare", "common")}, stored=400)
    assert len(result.model.weights["centres"]) == 400 and "sample of 400" in str(result.verdict)
    assert result.model.predict({"x": [8.05, 0]})["y"].tolist() == ["rare", "common"]


@pytest.mark.parametrize("design", ["grow", "kmeans"])
def test_on_a_long_table_the_output_layer_is_solved_on_every_row(design):
    result = raw("rbf", wave(9000), design=design, design__units=10, spread=0.6)
    assert result.history["train"][-1] == pytest.approx(result.scores["train"]["y"]["rmse"] ** 2)
    assert result.scores["train"]["y"]["rmse"] < 0.11


def test_widths_by_neighbours_are_wider_where_centres_are_sparse():
    table = {"x": [0, 1, 2, 10], "y": [1, 5, 2, 4]}
    weights = raw("rbf", table, design="kmeans", design__widths="neighbours", spread=2).model.weights
    gaps = np.sqrt([2.5, 1, 2.5, 72.5])
    assert weights["spreads"][weights["centres"][:, 0].argsort()] == pytest.approx(2 * gaps / gaps.mean())


@every_variant
def test_truth_tables_and_categories_are_reproduced(network):
    assert ann.train(network, XOR()).scores["train"]["class"]["accuracy"] == 1
    model = ann.train(network, {"soil": ["clay", "loam", "sand"] * 5, "y": [1, 2, 3] * 5}).model
    assert model.predict({"soil": ["sand", "clay"]})["y"] == pytest.approx([3, 1], abs=0.01)


@every_variant
@pytest.mark.parametrize(
    "table",
    [
        {"x": [1.5], "y": [2.5]},
        {"x": [0.1] * 40, "y": np.linspace(0, 1, 40)},
        {"x": np.linspace(0, 1, 40), "y": [2.5] * 40},
        {"a": [1, 1, 2, 3], "b": [2, 2, 4, 6], "y": [0.5, 1, 1, 0]},
        PENGUINS().take(slice(0, None, 4)),
    ],
    ids=["one row", "constant input", "constant target", "clashing rows", "blanks and categories"],
)
def test_awkward_tables_give_finite_answers_and_pictures(network, table):
    result = ann.train(network, table, targets=["y" if "y" in table else "body_mass_g"])
    assert result.stop_reason != "diverged" and np.isfinite(next(iter(result.model.predict(table).values()))).all()
    assert all(picture.draw() for page in result.pages({}) for picture in page.pictures)


@pytest.mark.parametrize("key", ["grnn", "rbf"])
def test_noise_is_not_mistaken_for_a_relation(key):
    table = dict(zip("abcy", np.random.default_rng(0).normal(size=(4, 300)), strict=True))
    result = ann.train(key, table)
    guess = result.assessment.baselines[0]["guess"]["rmse"]
    assert result.beats_baseline is False and result.scores["test"]["y"]["rmse"] < 1.05 * guess


@every_variant
def test_the_bumps_add_up_to_the_answer_and_the_curve_marks_the_spread(network):
    result = ann.train(network, CURVE())
    *bumps, base, total = [layer for layer in figures(result, "Units")[1].layers if isinstance(layer, Curve)]
    assert total.y == pytest.approx(result.model.predict({"x": total.x})["y"], abs=1e-6)
    assert sum(bump.y - base.y[0] for bump in bumps) + base.y[0] == pytest.approx(total.y, abs=1e-6)
    curve, _, chosen = figures(result, "Spread")[0].layers
    assert chosen.x.tolist() == [result.model.network.spread] and chosen.y[0] == curve.y.min()


def test_the_reach_is_drawn_in_the_tables_units():
    result = ann.train(ann.network("grnn", spread=0.1), {"x": [100, 200, 500], "y": [1, 4, 2]})
    assert figures(result, "Units")[0].layers[-2].x[:2] == pytest.approx([80, 120])


def test_the_weight_tables_show_centres_and_output_weights():
    result = ann.train(ann.network("rbf", **{"design.units": 5}), IRIS())
    centres, outputs = (figures(result, "Weights", layer=layer)[0] for layer in (0, 1))
    assert pytest.approx(result.model.weights["centres"]) == np.array(centres.columns[:4]).T
    assert pytest.approx(result.model.weights["W"]) == np.array(outputs.columns[:5]).T


def test_rbf_parabola():
    worst = []
    for result in example("rbf-parabola").train():
        between = np.linspace(-1, 1, 401)
        worst.append(abs(result.model.predict({"x": between})["y"] - between**2).max())
    assert worst[0] > worst[1] > 0.01 and max(worst[2:]) < 1e-6


def test_rbf_xor():
    [result] = example("rbf-xor").train()
    assert result.model.weights["centres"].tolist() == [[1, 1], [0, 0]]
    activations = figures(result, "Hidden layer")[1].columns
    assert np.array(activations) == pytest.approx(
        np.array([[1, 0.3679, 0.1353, 0.3679], [0.1353, 0.3679, 1, 0.3679]]), abs=5e-5
    )
    assert result.scores["train"]["bits"]["accuracy"] == 1


def test_rbf_regression():
    radial, line = example("rbf-regression").train()
    assert [len(part.rows) for part in radial.dataset.parts.values()] == [9, 3]
    assert radial.scores["test"]["power"]["rmse"] < line.scores["test"]["power"]["rmse"] / 3


def test_rbf_rastrigin():
    [result] = example("rbf-rastrigin").train()
    assert result.scores["test"]["y"]["rmse"] < 0.1
    assert [isinstance(plot.layers[0], Image) for plot in figures(result, "Maps")[:3]] == [True] * 3


def test_rbf_curve_and_moons():
    assert example("rbf-curve").train()[0].stop_reason == "goal"
    assert all(result.scores["test"]["class"]["accuracy"] > 0.9 for result in example("rbf-moons").train())


def test_a_spread_per_input_fades_the_idle_one():
    common, each = example("grnn-wave").train()
    useful, idle = each.model.weights["spreads"]
    assert idle > 5 * useful and each.scores["test"]["y"]["rmse"] < 0.9 * common.scores["test"]["y"]["rmse"]


def test_pnn_spirals():
    assert example("pnn-spirals").train()[0].scores["test"]["class"]["accuracy"] > 0.98


def test_pnn_on_optdigits(real_data):
    train, test = (ann.read_table(real_data / f"optdigits.{part}") for part in ("tra", "tes"))
    assert ann.train("pnn", train, test=test).scores["test"]["column 65"]["accuracy"] >= 0.975


@pytest.mark.parametrize("key", ["rbf", "grnn"])
def test_concrete_beats_the_linear_baseline(key, real_data):
    table = ann.read_table(real_data / "concrete.csv")
    ours, line = (ann.train(kind, table).scores["test"]["strength"]["rmse"] for kind in (key, "linear"))
    assert ours < 0.8 * line

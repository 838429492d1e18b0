import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import annstudio as ann
from annstudio.core.progress import Cancelled, watched_by
from annstudio.data.convert import as_table
from annstudio.training.experiment import Experiment
from annstudio.training.live import live_pages

QUICK_SEARCH = {"population": 8, "generations": 4}
REMEDIES = {
    "grow": {"resize": "grow", "resize.most": 5},
    "prune": {"resize": "prune", "hidden": 5},
    "ga": {"initialise": "ga", "hidden": 3, **QUICK_SEARCH},
    "pso": {"initialise": "pso", "hidden": 3, **QUICK_SEARCH},
    "pca": {"reduce": "pca", "hidden": 3},
    "factors": {"reduce": "factors", "reduce.components": 2, "hidden": 3},
    "all": {"resize": "grow", "resize.most": 4, "initialise": "ga", "reduce": "pca", **QUICK_SEARCH},
}
every_remedy = pytest.mark.parametrize("remedy", REMEDIES.values(), ids=REMEDIES)


def bp(**settings):
    return ann.network("bp", **{"trainer": "lm", **settings})


def sensors(rows=160, classes=False):
    """Six noisy readings of two causes."""
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(2, rows))
    y = np.tanh(causes[0]) + causes[1] / 2
    table = {f"x{at}": causes[at % 2] + rng.normal(size=rows) / 10 for at in range(6)}
    return table | {"y": np.array(["low", "middle", "high"])[np.digitize(y, [-0.5, 0.5])] if classes else y}


def three_steps():
    """What three tansig units give, and fewer cannot."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 400)
    return {"x": x, "y": np.tanh(8 * x + 4) - np.tanh(8 * x) + np.tanh(8 * x - 4) + rng.normal(size=400) / 50}


@every_remedy
@pytest.mark.parametrize("trainer", ["auto", "lm", "scg", "adam"])
@pytest.mark.parametrize("classes", [False, True])
def test_it_learns(remedy, trainer, classes):
    rate = {"trainer.rate": 0.03} if trainer == "adam" else {}
    result = ann.train(bp(trainer=trainer, restarts=1, epochs=150, **rate, **remedy), sensors(classes=classes))
    assert result.scores["test"]["y"]["accuracy" if classes else "r2"] > (0.75 if classes else 0.9)


@every_remedy
def test_it_is_blind_to_the_test_rows_and_saves_as_plain_layers(remedy, tmp_path):
    table, tested = sensors(), np.arange(160) < 30
    spoilt = {name: np.where(tested, 3 - column, column) for name, column in table.items()}
    model, other = (ann.train(bp(**remedy), rows, test=tested).model for rows in (table, spoilt))
    assert list(model.weights) == ["W1", "b1", "W2", "b2"] and model.weights["W1"].shape[1] == 6
    assert_array_equal(model.weights["W1"], other.weights["W1"])
    ann.save(model, tmp_path / "net.ann")
    loaded = ann.load(tmp_path / "net.ann")
    assert loaded.network == model.network
    assert_array_equal(loaded.predict(table)["y"], model.predict(table)["y"])


@every_remedy
@pytest.mark.parametrize("trainer", ["auto", "lm"])
def test_training_further_starts_where_it_ended(remedy, trainer):
    network = bp(trainer=trainer, epochs=60, restarts=2, keep="average", **remedy)
    first = ann.train(network, sensors()).model
    further = ann.train(network.changed({"epochs": 0}), sensors(), start=first).model
    assert_allclose(further.predict(sensors())["y"], first.predict(sensors())["y"], atol=1e-9)


@pytest.mark.parametrize(("resize", "start"), [("grow", 1), ("prune", 16)])
def test_resizing_always_finds_a_size_that_fits_and_usually_a_small_one(resize, start):
    kept = []
    for seed in range(11):
        result = ann.train(bp(resize=resize, hidden=start), three_steps(), seed=seed)
        units = result.history["units"]
        kept.append(result.model.weights["b1"].size)
        assert units[0] == start and np.all(np.diff(units) * (1 if resize == "grow" else -1) >= 0)
        assert result.scores["test"]["y"]["rmse"] < 0.03
        assert result.stop_reason == "size" and f"has {kept[-1]} hidden units" in str(result.verdict)
    assert min(kept) == 3 and np.median(kept) <= 4


def test_growing_loses_nothing_that_was_learnt():
    history = ann.train(bp(resize="grow"), three_steps()).history
    for first in np.flatnonzero(np.diff(history["units"])) + 1:
        before = history["units"] == history["units"][first - 1]
        assert history["validation"][first] == pytest.approx(history["validation"][before].min())


def test_patience_ends_a_size_and_not_the_search():
    patient, hasty = (ann.train(bp(resize="prune", patience=epochs), three_steps()) for epochs in (0, 2))
    assert hasty.stop_reason == "size" and hasty.epochs < patient.epochs / 2


def test_stopping_keeps_the_best_size_so_far_and_its_pictures_draw():
    def stop(epoch):
        if epoch.gauges["units"] == 5:
            raise Cancelled

    experiment = Experiment(bp(resize="grow"), as_table(three_steps()), ann.Setup())
    run = experiment.run()
    with pytest.raises(Cancelled):
        run.train(stop)
    result = experiment.result(run.outcome())
    assert result.stop_reason == "stopped" and result.model.weights["b1"].size in (3, 4)
    pictures = {str(picture.title): picture.draw() for picture in live_pages(result.scene({}))[0].pictures}
    assert set(pictures["Hidden units"].layers[0].y) == {2, 3, 4, 5}


@pytest.mark.parametrize("search", ["ga", "pso"])
def test_a_searched_start_beats_the_best_of_its_first_population(search):
    def start(**settings):
        return ann.train(bp(epochs=0, **settings), sensors()).history["train"][0]

    assert 3 * start(initialise=search) < start(initialise=search, generations=0) <= start()


def test_the_search_for_a_start_can_be_stopped():
    def stop(doing, _):
        if doing and "Searching" in str(doing):
            raise Cancelled

    with watched_by(stop), pytest.raises(Cancelled):
        ann.train(bp(initialise="ga", generations=10**6), sensors())


@pytest.mark.parametrize("reduce", ["pca", "factors"])
def test_two_causes_give_two_components_and_a_first_layer_of_rank_two(reduce):
    result = ann.train(bp(reduce=reduce), sensors())
    assert result.chosen["reduce.components"] == "2"
    assert np.linalg.matrix_rank(result.model.weights["W1"]) == 2


@pytest.mark.parametrize(
    ("settings", "choices", "reason"),
    [
        ({"resize": "grow", "hidden": "4,3"}, {}, "one hidden layer"),
        ({"resize": "prune", "transfer": "softmax"}, {}, "another transfer"),
        ({"resize": "prune"}, {"validation": 0}, "validation share"),
        ({"resize": "grow", "resize.most": 100_000}, {}, "fewer hidden units"),
        ({"reduce": "pca", "reduce.components": 7}, {}, "6 or fewer"),
        ({"initialise": "pso", "population": 10_000, "hidden": 50_000}, {}, "smaller population"),
    ],
)
def test_what_cannot_work_is_refused(settings, choices, reason):
    with pytest.raises(ann.AnnError, match=reason):
        ann.train(bp(**settings), sensors(), **choices)


def test_weights_learnt_from_all_inputs_are_not_trained_further_on_components():
    with pytest.raises(ann.AnnError, match="not learnt from these components"):
        ann.train(bp(reduce="pca"), sensors(), start=ann.train(bp(), sensors()).model)

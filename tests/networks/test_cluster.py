"""The cluster task: roles, answers, scores, verdicts and pages."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from sklearn import metrics

import annstudio as ann
from annstudio.examples import example
from annstudio.examples.tables import IRIS, PENGUINS
from annstudio.gui.state import Tab
from annstudio.training.live import live_pages

THREE = ann.network("competitive", units=3)
RANDOM = np.random.default_rng(0)
AWKWARD = {
    "two rows": {"x": [1, 5], "y": ["a", "b"]},
    "one input": {"x": RANDOM.normal(size=40), "y": ["a", "b"] * 20},
    "duplicates": {"x": [1, 2] * 20, "z": [3, 4] * 20, "same": [7] * 40, "y": ["a", "b"] * 20},
    "categories": {"x": list("pqr") * 12, "z": list("uv") * 18, "y": list("abb") * 12},
    "blanks": {"x": [1, np.nan, 3, 4, 9, 2], "z": ["p", "", "q", "r", "p", "q"], "y": ["a", "b", "", "a", "b", "a"]},
    "extreme": {"x": RANDOM.normal(size=40) * 1e200, "z": RANDOM.normal(size=40) * 1e-200, "y": ["a", "b"] * 20},
    "wide": {**{f"x{at}": RANDOM.normal(size=6) for at in range(40)}, "y": ["a", "b"] * 3},
}


def table_of(x):
    return {f"x{at}": column for at, column in enumerate(x.T)}


def test_a_text_column_labels_and_nothing_is_held_out():
    result = ann.train(THREE, IRIS())
    assert (result.dataset.roles.label, len(result.model.inputs.names), result.model.targets.names) == (
        "species",
        4,
        [],
    )
    assert list(result.scores) == ["train"] and result.beats_baseline is None
    assert list(result.model.annotate(IRIS())) == [*IRIS(), "cluster", "warning"]
    assert set(result.model.predict(IRIS())["cluster"]) == {1, 2, 3}


@pytest.mark.parametrize(
    ("choices", "label", "inputs"),
    [
        ({}, "species", 7),
        ({"targets": "sex"}, "sex", 7),
        ({"targets": []}, None, 8),
        ({"targets": ["body_mass_g", "sex"]}, "body_mass_g", 6),
        ({"inputs": ["species", "year"]}, "sex", 2),
    ],
)
def test_the_user_can_choose_the_label(choices, label, inputs):
    result = ann.train(THREE, PENGUINS(), **choices)
    assert (result.dataset.roles.label, len(result.model.inputs.names)) == (label, inputs)
    assert len(result.dataset.parts["train"].rows) == PENGUINS().rows
    assert ("rand" in result.scores["train"]["cluster"]) == bool(label)


def test_the_scores_agree_with_scikit_learn():
    result = ann.train(THREE, IRIS())
    x, clusters = result.dataset.problem.train.x, result.model.predict(IRIS())["cluster"]
    ratio = metrics.calinski_harabasz_score(x, clusters) * 2 / 147
    assert result.scores["train"]["cluster"] == pytest.approx(
        {
            "clusters": 3,
            "explained": ratio / (1 + ratio),
            "silhouette": metrics.silhouette_score(x, clusters),
            "purity": metrics.cluster.contingency_matrix(IRIS()["species"], clusters).max(axis=0).sum() / 150,
            "rand": metrics.adjusted_rand_score(IRIS()["species"], clusters),
        }
    )


@pytest.mark.parametrize("key", ["competitive", "som"])
@pytest.mark.parametrize("inputs", [1, 2, 8])
@pytest.mark.parametrize("shape", ["normal", "uniform", "lognormal"])
def test_one_cloud_is_never_called_real_groups(key, inputs, shape):
    x = getattr(np.random.default_rng(inputs), shape)(size=(300, inputs))
    verdict = ann.train(ann.network(key, restarts=1), table_of(x)).verdict
    assert verdict.tone == "bad" or (shape == "lognormal" and "they overlap" in str(verdict)), verdict


@pytest.mark.parametrize("key", ["competitive", "som"])
@pytest.mark.parametrize("count", [2, 4, 7])
def test_separate_groups_are_counted_and_called_real(key, count):
    rng, group = np.random.default_rng(count), np.arange(280) % count
    table = table_of(rng.normal(8 * np.eye(7)[group][:, :count])) | {"group": [f"g{own}" for own in group]}
    result = ann.train(ann.network(key, restarts=2), table)
    assert result.scores["train"]["cluster"]["clusters"] == count
    assert "The groups are real" in str(result.verdict) and "match “group” closely" in str(result.verdict)


def test_the_verdict_names_clusters_that_run_together_and_a_label_that_does_not_match():
    table = {**IRIS(), "coin": np.random.default_rng(0).choice(["heads", "tails"], 150)}
    result = ann.train(THREE, table, inputs=list(IRIS())[:4])
    first, second = sorted(set(result.model.predict(table)["cluster"][50:]))
    assert f"2 separate groups, tighter than by chance; clusters {first:.0f} + {second:.0f}" in str(result.verdict)
    assert "hardly match “coin”" in str(result.verdict)


@pytest.mark.parametrize("key", ["competitive", "som", "lvq", "counterprop", "art1"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_train_predict_and_draw(key, name):
    table = AWKWARD[name]
    if key == "art1" and name != "categories":
        with pytest.raises(ann.AnnError, match="0 or 1"):
            ann.train(key, table)
        return
    result = ann.train(ann.network(key, epochs=10), table)
    assert str(result.verdict) and all(np.isfinite(array).all() for array in result.model.weights.values())
    assert result.model.predict(table).rows == len(table["y"])
    assert all(one.draw() for page in (*result.pages({}), *live_pages(result.scene({}))) for one in page.pictures)


@pytest.mark.parametrize("key", ["competitive", "som"])
def test_what_cannot_be_sorted_is_refused(key):
    with pytest.raises(ann.AnnError, match="nothing to sort"):
        ann.train(key, {"x": [2, 2, 2]})
    with pytest.raises(ann.AnnError, match="Turn scaling on"):
        ann.train(key, AWKWARD["extreme"], scaling="none")


def test_a_row_that_cannot_be_read_gets_no_cluster_and_no_cell():
    model = ann.train("som", AWKWARD["categories"]).model
    answers = model.predict({"x": ["p", "peat"], "z": ["u", "u"]})
    assert all(np.isnan(answers[name]).tolist() == [False, True] for name in ("cluster", "map row", "map column"))
    assert "peat" in answers["warning"][1]


def test_the_table_page_lines_up_with_predict_when_rows_are_held_or_left_out():
    result = ann.train(THREE, PENGUINS(), test=0.2, fill="drop")
    (page,) = (page for page in result.pages({}) if str(page.title) == "Table")
    sheet, answers = page.pictures[0].draw(), result.model.predict(PENGUINS())
    assert list(sheet.headers) == ["cluster", *PENGUINS()] and list(result.scores) == ["train", "test"]
    np.testing.assert_array_equal(sheet.columns[0], np.where(answers["warning"] == "", answers["cluster"], np.nan))


@pytest.mark.parametrize("name", ["competitive-conscience", "som-iris"])
def test_a_click_lists_a_clusters_rows_and_the_table_can_be_saved(name, user, tmp_path):
    run, board = example(name).runs[0], user.bench.results
    user.session.preparing.use(run.table(), run.setup, run.network)
    user.wait()
    user.train()
    user.tab(Tab.RESULTS)
    user.wait()
    user.page(board, "Clusters")
    model, table = user.session.shown.result.model, run.table()
    clusters = model.predict(table)["cluster"]
    if name == "som-iris":
        x, y = model.network.lattice.positions[model.network.groups(model.weights) == 1][0]
    else:
        x, y = (table[column][clusters == 2].mean() for column in "xy")
    view = board.cards[0].view
    user.click(view.viewport(), view.mapFromScene(view.plotItem.vb.mapViewToScene(QPointF(x, y))))
    user.wait(lambda: board.cards[1].title.text() == "Rows of cluster 2")
    assert board.cards[1].figure.columns[0].tolist() == (np.flatnonzero(clusters == 2) + 1).tolist()

    user.page(board, "Table")
    user.will_pick(tmp_path / "sorted.csv")
    next(action for action in board.cards[0].menu().actions() if "CSV" in action.text()).trigger()
    user.wait((tmp_path / "sorted.csv").exists)
    np.testing.assert_array_equal(ann.read_table(tmp_path / "sorted.csv")["cluster"], clusters)

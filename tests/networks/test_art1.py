"""ART1."""

import numpy as np
import pytest

import annstudio as ann
from annstudio.data.setup import Setup
from annstudio.examples import example
from annstudio.examples.tables import IRIS
from annstudio.training.suitability import objections


def table_of(rows):
    return {f"p{at}": column for at, column in enumerate(np.transpose(rows))}


def textbook(rows, vigilance):
    """The search as it is printed, unit by unit. Gives the templates and each row's unit in the last pass."""
    z, before = np.ones((1, rows.shape[1])), None
    while not np.array_equal(z, before):
        before, winners = z.copy(), []
        for p in rows:
            order = np.argsort(-(2 * z @ p / (1 + z.sum(axis=1))), kind="stable")
            winners.append(unit := next(unit for unit in order if z[unit] @ p / p.sum() >= vigilance))
            z[unit] *= p
            if unit == len(z) - 1:
                z = np.vstack([z, np.ones(len(p))])
    return z[:-1], winners


@pytest.mark.parametrize(
    ("vigilance", "categories", "bottom_up"),
    [
        (0.4, [1, 2, 1], [[0, 1, 0], [1, 0, 0], [0.5, 0.5, 0.5]]),
        (0.6, [1, 2, 3], [[0, 1, 0], [1, 0, 0], [0.6667, 0.6667, 0]]),
    ],
)
def test_the_worked_example(vigilance, categories, bottom_up):
    table = table_of([[0, 1, 0], [1, 0, 0], [1, 1, 0]])
    model = ann.train(ann.network("art1", vigilance=vigilance, units=3, epochs=1), table).model
    assert model.predict(table)["cluster"].tolist() == categories
    np.testing.assert_allclose(model.network.bottom_up(model.weights["templates"]), bottom_up, atol=5e-5)


@pytest.mark.parametrize("vigilance", [0.3, 0.5, 0.8])
@pytest.mark.parametrize("off", [0, -1])
def test_learning_and_the_stages_follow_the_printed_search(vigilance, off):
    rows = np.random.default_rng(0).random((60, 12)) < 0.4
    rows[:, 0] = True
    z, winners = textbook(rows.astype(float), vigilance)
    result = ann.train(ann.network("art1", vigilance=vigilance), table := table_of(np.where(rows, 1, off)))
    assert result.stop_reason == "converged"
    np.testing.assert_array_equal(result.model.network.centres(result.model.weights), z)
    np.testing.assert_array_equal(result.model.predict(table)["cluster"], np.add(winners, 1))


def test_rows_that_it_cannot_place_say_so():
    result = ann.train("art1", table_of([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]))
    assert "1 row has no ones" in str(result.verdict)
    answers = result.model.predict(table_of([[0, 0, 0, 0], [0, 1, 1, 1], [0.7, 0, 0, 0], [0, 1, 0, 0]]))
    np.testing.assert_array_equal(answers["cluster"], [np.nan, 2, 1, 2])
    for warning, words in zip(answers["warning"], ("no ones", "vigilance", "not 0 or 1"), strict=False):
        assert words in warning
    assert answers["warning"][3] == ""


def test_running_out_of_units_is_told():
    assert "2 rows fit no cluster" in str(ann.train(ann.network("art1", units=2), table_of(np.eye(4))).verdict)


def test_measurements_are_refused_in_the_picker():
    assert "0 or 1" in str(objections(IRIS(), Setup())["art1"])


def test_the_letters_wear_down_to_their_clean_shapes_and_vigilance_splits_them():
    low, high = example("art1-letters").train()
    assert low.scores["train"]["cluster"]["rand"] == 1
    assert low.model.network.centres(low.model.weights).sum(axis=1).tolist() == [13, 17, 11, 13]
    assert high.scores["train"]["cluster"]["clusters"] > 8

    table = example("art1-letters").runs[1].table()
    for row, cluster in enumerate(high.model.predict(table)["cluster"], 1):
        search = high.pages({"row": row})[-1].pictures[1].draw()
        assert (search.columns[0][-1], str(search.columns[-1][-1])) == (cluster, "resonates")

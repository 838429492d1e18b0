import numpy as np
import pytest
from numpy.testing import assert_array_equal

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.data.representative import input_clusters
from annstudio.training.experiment import Experiment

LM = ann.network("bp", trainer="lm", hidden=3, epochs=5)


def parts(table, **choices):
    setup = ann.Setup(**{"targets": ("y",), "split": "representative", **choices})
    return {name: part.rows for name, part in Experiment(LM, as_table(table), setup).dataset.parts.items()}


def islands(sizes=(200, 120, 40, 40)):
    rng = np.random.default_rng(0)
    island = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    a, b, y = rng.normal(size=(3, len(island)))
    return {"a": a + 50 * (island % 2), "b": 1000 * (b + 50 * (island // 2)), "y": y}, island


def test_every_island_gives_its_share_more_exactly_than_at_random():
    table, island = islands()

    def miss(split):
        tested = (parts(table, split=split, test=0.25, validation=0, seed=seed)["test"] for seed in range(8))
        return np.mean([abs(np.bincount(island[rows], minlength=4) - [50, 30, 10, 10]) for rows in tested])

    assert miss("representative") < 0.8 < 2 < miss("random")


def test_the_seed_and_the_inputs_decide_and_the_target_does_not():
    table, _ = islands()
    first = parts(table)
    assert [len(rows) for rows in first.values()] == [280, 60, 60]
    assert sorted(np.concatenate(list(first.values()))) == list(range(400))
    for other in (table["y"][::-1], np.where(table["y"] > 0, "up", "down")):
        assert_array_equal(parts(table | {"y": other})["test"], first["test"])
    assert set(parts(table, seed=1)["test"]) != set(first["test"])


def test_identical_rows_stay_together():
    found = parts({name: np.tile(column[:100], 3) for name, column in islands()[0].items()})
    assert sum(len(set(rows % 100)) for rows in found.values()) == 100


def test_categories_and_blanks():
    rng = np.random.default_rng(1)
    soil = rng.permutation(np.repeat(["clay", "loam", "sand"], [200, 60, 40])).astype(object)
    depth = np.where(rng.random(300) < 0.2, np.nan, 1.0)
    table = {"soil": soil, "depth": depth, "y": rng.normal(size=300)}
    tested = parts(table, inputs=("soil", "depth"), test=0.2)["test"]
    assert np.unique(soil[tested], return_counts=True)[1].tolist() == [40, 12, 8]


@pytest.mark.parametrize("column", [np.ones(50), np.full(50, np.nan)])
def test_inputs_that_say_nothing_make_one_cluster(column):
    assert not input_clusters(as_table({"a": column}), ["a"], np.arange(50), 0).any()


def test_rows_beyond_the_sample_join_their_own_islands():
    table, island = islands((150_000, 30_000, 15_000, 5000))
    clusters = input_clusters(as_table(table), ["a", "b"], np.arange(len(island)), 0)
    assert len(np.unique(4 * clusters + island)) == len(np.unique(clusters))


def test_training_further_keeps_the_split():
    table, _ = islands()
    first = ann.train(LM, table, split="representative")
    further = ann.train(LM, table, start=first.model)
    assert_array_equal(further.dataset.parts["test"].rows, first.dataset.parts["test"].rows)

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.training.experiment import Experiment

LM = ann.network("bp", trainer="lm", hidden=3, epochs=8)


def sample(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, rows))
    return {"a": a, "b": b, "soil": rng.choice(["clay", "loam", "sand"], rows).astype(object), "y": a * b + noise / 9}


def parts(table, network=LM, **choices):
    dataset = Experiment(network, as_table(table), ann.Setup(**choices)).dataset
    return {name: part.rows for name, part in dataset.parts.items()}


def sizes(table, network=LM, **choices):
    return [len(rows) for rows in parts(table, network, **choices).values()]


def test_shares():
    assert sizes(sample()) == [140, 30, 30]
    assert sizes(sample(), ann.network("linear")) == [170, 30]
    assert sizes(sample(), test=0.25, validation=0.1) == [130, 20, 50]
    assert sizes(sample(), test=0, validation=0) == [200]
    assert sizes(sample(), test=0.9) == [13, 7, 180]
    assert sizes(sample(29)) == [29]
    assert sizes(sample(30)) == [20, 5, 5]
    assert sizes(sample(20), test=0.2) == [16, 4]


def test_the_seed_decides_and_every_row_is_in_one_part():
    first = parts(sample(), seed=1)
    assert sorted(np.concatenate(list(first.values()))) == list(range(200))
    assert_array_equal(first["test"], parts(sample(), ann.network("linear"), seed=1)["test"])
    assert set(first["test"]) != set(parts(sample(), seed=2)["test"])


def test_in_order():
    assert [(rows[0], rows[-1]) for rows in parts(sample(), split="order").values()] == [
        (0, 139),
        (140, 169),
        (170, 199),
    ]


def test_a_column_may_state_the_parts():
    table = sample() | {"set": ["Train"] * 100 + ["test"] * 60 + ["val"] * 40}
    assert sizes(table, split_by="SET") == [100, 40, 60]
    model = ann.train("linear", table, split_by="set").model
    assert (model.inputs.names, model.targets.names) == (["a", "b", "soil"], ["y"])


def test_a_column_may_keep_rows_together():
    site = np.arange(200) % 20
    found = parts({"site": site} | sample(), split_by="site")
    assert [len(set(site[rows])) for rows in found.values()] == [14, 3, 3]


@pytest.mark.parametrize("wrap", [np.array, list, pd.Series])
def test_masks(wrap):
    row = np.arange(200)
    result = ann.train(LM, sample(), test=wrap(row < 10), validation=wrap(row >= 180))
    assert_array_equal(result.dataset.parts["test"].rows, row[:10])
    assert_array_equal(result.dataset.parts["validation"].rows, row[180:])


def test_a_second_table_matches_by_name():
    other = sample(50, seed=1)
    result = ann.train("linear", sample(), test=pd.DataFrame({name.upper(): other[name] for name in reversed(other)}))
    errors = result.model.predict(other)["y"] - other["y"]
    assert len(result.dataset.parts["train"].rows) == 200
    assert result.scores["test"]["y"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"test": [1, 2, 3]}, "one True or False"),
        ({"test": [[True], [True, False]]}, "one True or False"),
        ({"test": np.ones(200, bool)}, "No rows are left"),
        ({"test": np.arange(200) < 9, "validation": np.arange(200) < 5}, "both"),
        ({"test": 0.6, "validation": 0.4}, "no rows for training"),
        ({"test": 15}, "from 0 to 0.95"),
        ({"test": {"a": []}}, "no rows"),
        ({"test": {"a": [1], "b": [1], "y": [1]}}, "Test rows.*“soil”"),
        ({"split_by": "soli"}, "Did you mean “soil”"),
    ],
)
def test_refusals(choices, cause):
    with pytest.raises(ann.AnnError, match=cause):
        ann.train("linear", sample(), **choices)


@pytest.mark.parametrize("seed", range(5))
def test_classes_are_stratified_and_each_keeps_a_training_row(seed):
    labels = np.array(["common"] * 157 + ["rare"] * 40 + ["pair"] * 2 + ["single"])
    found = parts(sample() | {"y": labels}, seed=seed)
    assert set(labels[found["train"]]) == set(labels)
    assert abs(np.sum(labels[found["test"]] == "rare") - 6) <= 1


@pytest.mark.parametrize("split", ["random", "order"])
@pytest.mark.parametrize("classify", [False, True])
def test_identical_rows_never_straddle(split, classify):
    source = np.random.default_rng(1).integers(0, 60, 300)
    table = {name: column[source] for name, column in sample(60).items()}
    table["a"] = np.where(source < 20, np.copysign(np.nan, np.arange(300) % 2 - 0.5), table["a"])
    table["y"] = table["y"] > 0 if classify else table["y"]
    found = parts({"id": np.arange(300)} | table, split=split)
    assert len(found) == 3
    assert sum(len(set(source[rows])) for rows in found.values()) == len(set(source))


def test_equal_inputs_stay_together_whatever_their_class():
    pattern = np.arange(640) % 64
    table = {f"bit {at}": pattern >> at & 1 for at in range(6)} | {"y": np.random.default_rng(0).random(640) < 0.5}
    assert sum(len(set(pattern[rows])) for rows in parts(table).values()) == 64


@pytest.mark.parametrize("key", ["bp", "linear", "perceptron"])
@pytest.mark.parametrize("how", ["random", "order", "mask"])
def test_test_rows_steer_nothing(key, how):
    table = sample(60) | {"still": np.zeros(60)}
    table["a"][::7] = np.nan
    table["y"] = (table["y"] > 0) * 1.0 if key == "perceptron" else table["y"]
    choices = {"targets": "y", **({"test": np.arange(60) % 5 == 0} if how == "mask" else {"split": how})}
    first = ann.train(key, table, **choices)
    held = first.dataset.parts["test"].rows
    table["a"][held], table["soil"][held], table["still"][held] = 1e6 + held, "peat", held
    if key != "perceptron":
        table["y"][held] *= -1000
    second = ann.train(key, table, **choices)
    assert first.scores["test"] != second.scores["test"] or key == "perceptron"
    assert (first.model.inputs, first.model.targets) == (second.model.inputs, second.model.targets)
    assert first.model.network == second.model.network
    for name, array in first.model.weights.items():
        assert_array_equal(array, second.model.weights[name])


@pytest.mark.filterwarnings("error")
def test_training_further_keeps_the_test_rows_unseen(tmp_path):
    first = ann.train(LM, sample(), seed=5)
    ann.save(first.model, tmp_path / "first.ann")
    second = ann.train(LM, sample(), start=ann.load(tmp_path / "first.ann"), seed=9)
    third = ann.train(LM, sample(), start=second.model)
    assert_array_equal(first.dataset.parts["test"].rows, third.dataset.parts["test"].rows)
    assert second.history["train"][0] == pytest.approx(first.history["train"][first.outcome.kept_epoch])


@pytest.mark.parametrize("earlier", [{"test": 0.3}, {"split": "order"}])
def test_training_further_keeps_the_earlier_way_of_splitting(earlier, tmp_path):
    first = ann.train(LM, sample(), **earlier)
    ann.save(first.model, tmp_path / "net.ann")
    further = ann.train(LM, sample(), start=ann.load(tmp_path / "net.ann"))
    assert further.dataset.parts["test"].rows.tolist() == first.dataset.parts["test"].rows.tolist()


@pytest.mark.parametrize(("earlier", "later"), [({"test": 0}, {"test": 0.15}), ({}, {"split": "order"})])
def test_training_further_on_another_split_is_pointed_out(earlier, later):
    first = ann.train(LM, sample(), **earlier)
    with pytest.warns(UserWarning, match="may have seen"):
        assert "may have seen some test rows" in str(ann.train(LM, sample(), start=first.model, **later).verdict)


def test_a_declared_mark_of_a_blank_is_remembered(tmp_path):
    (path := tmp_path / "table.csv").write_text("x,y\n1,2\n2,4\n-200,5\n4,8\n9,18\n")
    ann.save(ann.train("linear", ann.read_table(path, missing="-200")).model, tmp_path / "net.ann")
    answers = ann.load(tmp_path / "net.ann").predict(ann.read_table(path))
    assert answers["warning"][2] == "x is blank, so 3 was used"


def test_a_mark_that_is_only_passed_through_stays_as_written(tmp_path):
    (path := tmp_path / "new.csv").write_text("x,zone\n1,NA\n2,EU\n")
    model = ann.train("linear", {"x": [1, 2, 4], "y": [2, 4.5, 8]}).model
    assert model.annotate(ann.read_table(path))["zone"].tolist() == ["NA", "EU"]


@pytest.mark.parametrize(("fill", "value"), [("median", 2), ("mean", 4), ("zero", 0)])
def test_blanks_are_filled_from_the_training_rows(fill, value):
    table = {"x": [1, 2, 9, None, 500], "y": [1, 2, 9, 5, 3]}
    model = ann.train("linear", table, fill=fill, test=[False] * 4 + [True]).model
    answers = model.predict({"x": [None, value]})
    assert answers["y"][0] == answers["y"][1]
    assert answers["warning"][0] == f"x is blank, so {value} was used"


def test_rows_with_blanks_can_be_left_out_and_those_without_a_target_always_are():
    table = {"x": [1, 2, 9, None, 5], "y": [1, 2, 9, 5, None]}
    assert parts(table)["train"].tolist() == [0, 1, 2, 3]
    assert parts(table, fill="drop")["train"].tolist() == [0, 1, 2]
    assert "2 rows are left out" in ann.train("linear", table, fill="drop").notes[0]

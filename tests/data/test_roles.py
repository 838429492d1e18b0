import numpy as np
import pytest

import annstudio as ann

X, Z = np.random.default_rng(0).normal(size=(2, 120))


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", np.arange(120), "numbers the rows"),
        ("n", np.arange(1, 121), "numbers the rows"),
        ("Sample No.", np.arange(120) * 7 + 1000, "identifies the rows"),
        ("customerId", np.arange(120) * 7 + 1000, "identifies the rows"),
        ("who", [f"p{row}" for row in range(120)], "identifies the rows"),
        ("Comments", ["cracked", "", "wet"] * 40, "free text"),
        ("ticked", ["x", ""] * 60, "one value, and blanks"),
        ("story", [f"a long account of what happened on day {row}" for row in range(120)], "free text"),
        ("same", [0.1] * 120, "never changes"),
        ("nothing", [None] * 120, "empty"),
        ("when", np.datetime64("2026-01-01") + np.arange(120), "dates"),
    ],
)
def test_misleading_columns_stay_out_with_a_note(name, cells, reason):
    result = ann.train("linear", {name: cells, "x": X, "y": X + Z})
    assert result.model.inputs.names == ["x"]
    assert any(f"“{name}”" in note and reason in note for note in result.notes)


@pytest.mark.parametrize(
    ("name", "cells"),
    [("acid", np.arange(120) * 7), ("year", np.arange(1900, 2020)), ("late", [0] * 60 + list(Z[:60]))],
)
def test_columns_that_only_look_like_them_stay_in(name, cells):
    assert ann.train("linear", {name: cells, "x": X, "y": X + Z}).model.inputs.names == [name, "x"]


def test_row_numbers_are_an_input_when_named_or_alone():
    table = {"n": np.arange(120), "x": X, "y": Z}
    assert ann.train("linear", table, inputs=["N ", "x"]).model.inputs.names == ["n", "x"]
    assert ann.train("linear", {"n": table["n"], "y": Z}).model.inputs.names == ["n"]


@pytest.mark.parametrize(
    ("cells", "task", "metric"),
    [
        (["a", "b", "c"], None, "accuracy"),
        ([3, 7, 7], None, "accuracy"),
        ([True, False, True], None, "accuracy"),
        ([0.5, 1.5, 1.5], None, "rmse"),
        ([1, 2, 3], None, "rmse"),
        ([1, 2, 3], "classify", "accuracy"),
        ([0, 1, 1], "regress", "rmse"),
    ],
)
def test_the_task_follows_the_target(cells, task, metric):
    assert metric in ann.train("linear", {"x": X, "y": cells * 40}, task=task).scores["test"]["y"]


def test_a_classify_only_kind_always_classifies():
    assert "accuracy" in ann.train("perceptron", {"x": X, "y": [1, 2, 3] * 40}).scores["test"]["y"]
    with pytest.raises(ann.AnnError, match="too many to be classes"):
        ann.train("perceptron", {"x": X, "y": Z})


def test_one_pattern_for_each_class_keeps_its_labels_as_the_target():
    table = {f"dot {at}": column for at, column in enumerate(np.eye(6))} | {"letter": list("ABCDEF")}
    assert ann.train("perceptron", table).model.predict(table)["letter"].tolist() == list("ABCDEF")


def test_a_last_column_of_names_is_passed_over():
    result = ann.train("linear", {"x": X, "y": Z, "name": [f"car {row}" for row in range(120)]})
    assert result.model.targets.names == ["y"]
    assert "“name” is not the target" in result.notes[0]


def test_penguins_raw(real_data):
    result = ann.train("linear", ann.read_table(real_data / "penguins_raw.csv"), targets="Species")
    inputs = set(result.model.inputs.names)
    assert not inputs & {"Sample Number", "Individual ID", "Region", "Stage", "Comments"}
    assert {"Island", "Culmen Length (mm)", "Sex"} <= inputs
    assert result.beats_baseline


def test_watermelon(real_data):
    model = ann.train("perceptron", ann.read_table(real_data / "watermelon_3_utf8.csv")).model
    assert model.targets.names == ["好瓜"]
    assert len(model.inputs.names) == 8
    assert "编号" not in model.inputs.names

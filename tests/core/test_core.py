import math

import numpy as np
import pytest

import annstudio as ann
from annstudio.core.table import Table, texts, uniquely_named
from annstudio.core.text import counted, msg, number, percent


def test_a_table_is_read_only_and_keeps_its_order():
    table = Table({"b": np.zeros(2), "a": np.ones(2)})
    assert (list(table), table.rows) == (["b", "a"], 2)
    with pytest.raises(ValueError, match="read-only"):
        table["a"][0] = 5


def test_names_match_exactly_first_and_a_doubtful_match_is_refused():
    table = Table(dict.fromkeys(["Flow rate", "T", "t "], np.zeros(1)))
    assert [table.find(name) for name in ("flowrate", "T", "head")] == ["Flow rate", "T", None]
    with pytest.raises(ann.AnnError, match="could mean any of"):
        table.find("t")


def test_labels_ignore_case_and_spaces():
    codes, labels = Table({"x": texts(["Sand", "clay", "", " sand"])}).labels("x")
    assert (codes.tolist(), labels) == ([1, 0, -1, 1], ["clay", "Sand"])


def test_taken_names_are_numbered():
    assert list(uniquely_named((name, 0) for name in ["a", "a (2)", "a", "a"])) == ["a", "a (2)", "a (3)", "a (4)"]


def test_messages_never_expand_the_users_text():
    assert str(msg("{a} and {b}", a="{b}", b=[1200, 0.12345])) == "{b} and 1,200, 0.1235"
    assert [str(counted(n, "{n} row", "{n} rows")) for n in (1, 2)] == ["1 row", "2 rows"]
    assert [number(math.nan), number(12345.6), number(-0.0), percent(0.5)] == ["undefined", "12,346", "0", "50%"]


def test_settings_are_the_same_as_values_and_as_text():
    typed = ann.network("bp", hidden="64,32", trainer="adam", **{"trainer.rate": "1e-3"})
    assert typed == ann.network("bp", hidden=(64, 32), trainer="adam", **{"trainer.rate": 0.001})
    assert ann.Bp().changed(typed.as_text()) == typed


@pytest.mark.parametrize(
    ("settings", "way_out"),
    [
        ({"hiden": 3}, "Did you mean “hidden”"),
        ({"hidden": 2.5}, "whole number"),
        ({"goal": "nan"}, "a number of at least 0"),
        ({"trainer": "lm", "trainer.batch": 8}, "Set trainer to one of"),
    ],
)
def test_a_wrong_setting_names_the_way_out(settings, way_out):
    with pytest.raises(ann.AnnError, match=way_out):
        ann.network("bp", **settings)

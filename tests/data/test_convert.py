import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.data.summary import summarise


@pytest.mark.parametrize(
    "cells",
    [
        [1.5, None, 3],
        (1.5, float("inf"), 3),
        ["1.5", " ", "3"],
        [1.5, "", "3"],
        [Decimal("1.5"), Decimal("NaN"), Decimal(3)],
        iter([1.5, None, 3]),
        np.ma.array([1.5, 2, 3], mask=[False, True, False]),
        np.array([1.5, np.nan, 3], np.float32),
        pd.array([1.5, None, 3], "Float64"),
        pd.Series([1.5, pd.NA, 3], index=[7, 8, 9]),
        pd.to_timedelta([1.5, None, 3], "s"),
        [datetime.timedelta(seconds=1.5), None, datetime.timedelta(seconds=3)],
    ],
)
def test_numbers_come_in_many_wrappings(cells):
    column = as_table({"x": cells})["x"]
    assert column.dtype == np.float64
    assert_array_equal(column, [1.5, np.nan, 3])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a ", None, float("nan")], ["a", "", ""]),
        (pd.Categorical(["a", None, "b"]), ["a", "", "b"]),
        (np.array([b"a", b"b"]), ["a", "b"]),
        (["1", "2", "1"], ["1", "2", "1"]),
        ([f"{code:03}" for code in range(30)], [f"{code:03}" for code in range(30)]),
        ([2, "more", "many"], ["2", "more", "many"]),
    ],
)
def test_labels_and_codes_stay_text(cells, expected):
    assert as_table({"x": cells})["x"].tolist() == expected


def test_times_with_a_zone_become_utc():
    times = pd.Series(pd.to_datetime(["2026-01-01 08:00+08:00", None]))
    assert_array_equal(as_table({"t": times})["t"], np.array(["2026-01-01T00:00", "NaT"], "M8[ms]"))


def test_a_frame_with_repeated_and_numeric_names():
    assert list(as_table(pd.DataFrame([[1, 2, 3]], columns=["a", "a", 0]))) == ["a", "a (2)", "0"]


def test_the_callers_array_is_neither_changed_nor_shared():
    own = np.array([1, np.inf])
    table = as_table({"x": own})
    own[0] = 5
    assert own[1] == np.inf
    assert table["x"][0] == 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("data.csv", "read_table"),
        (np.ones((2, 2)), "map column names"),
        ({"x": [1, 2], "y": [1]}, "equally long"),
        ({"x": [[1, 2], [3, 4]]}, "single column"),
        ({"x": [[1, 2], [3]]}, "single column"),
        ({"x": np.array([1j])}, "single column"),
        ({"x": [10**400]}, "too large"),
        ({"x": [1, 2, "about 3", 4]}, "row 3 has “about 3”"),
    ],
)
def test_refusals_name_the_cause(source, cause):
    with pytest.raises(ann.AnnError, match=cause):
        as_table(source)


def test_summaries():
    days = [datetime.date(2026, 1, day) for day in (2, 1, 3)]
    table = as_table({"n": [1, None, 3], "t": ["b", "a", "b"], "d": days, "e": [None] * 3})
    assert [str(summarise(table, name).contents) for name in table] == [
        "1 to 3, mean 2; 1 blank",
        "2 values: a, b",
        "2026-01-01 to 2026-01-03",
        "empty; 3 blank",
    ]

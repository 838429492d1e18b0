"""Finding the time, putting rows in order, and bridging gaps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.data.series.clock import time_columns
from annstudio.data.series.regular import regular
from annstudio.numerics.seasons import autocorrelation, bridged

DAY = np.datetime64("2026-01-01")
SPELLINGS = {
    "days": (DAY + np.arange(40), "2026-02-10", (7,)),
    "hours": (DAY + np.arange(40) * np.timedelta64(1, "h"), "2026-01-02T16", (24, 168)),
    "weeks": (DAY + 7 * np.arange(40), "2026-10-08", (52,)),
    "weekdays": (np.busday_offset(DAY, np.arange(42)), "2026-03-02", (5,)),
    "months": ((DAY.astype("M8[M]") + np.arange(40)).astype("M8[D]") + 14, "2029-05-15", (12,)),
    "month ends": ((DAY.astype("M8[M]") + np.arange(1, 38)).astype("M8[D]") - 1, "2029-02-28", (12,)),
    "quarters": (DAY.astype("M8[M]") + 3 * np.arange(40), "2036-01-01", (4,)),
    "years": (DAY.astype("M8[Y]") + np.arange(40), "2066-01-01", ()),
}


def arranged(columns, taken=("y",)):
    table = as_table(columns)
    return regular(table, ["y"], time_columns(table, None, taken))


@pytest.mark.parametrize("name", SPELLINGS)
def test_the_step_is_found_and_continued(name):
    times, following, seasons = SPELLINGS[name]
    clock = arranged({"when": times, "y": np.arange(len(times))}).clock
    assert clock.times(clock.ticks(times[-1:]) + clock.step)[0] == np.datetime64(following)
    assert clock.calendar_seasons == seasons


@given(st.sampled_from(list(SPELLINGS)), st.randoms(use_true_random=False))
def test_any_order_and_a_few_absent_rows_give_the_same_series(name, random):
    times = SPELLINGS[name][0]
    absent = random.sample(range(1, len(times) - 1), 3)
    rows = [row for row in range(len(times)) if row not in absent]
    random.shuffle(rows)
    series = arranged({"when": times[rows], "y": np.array(rows, float)})
    np.testing.assert_array_equal(series.table["when"], times)
    np.testing.assert_array_equal(series.table["y"], [np.nan if row in absent else row for row in range(len(times))])
    assert series.places.tolist() == rows and "3 steps are absent" in " ".join(map(str, series.notes))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"rain": [3, 1, 2], "Year": [2003, 2002, 2001]}, ("Year",)),
        ({"时间(s)": [0.1, 0.2, 0.3], "rain": [3, 1, 2]}, ("时间(s)",)),
        ({"no": [1, 2, 3], "rain": [3, 1, 2]}, ("no",)),
        ({"year": [2001, 2001, 2002], "month": [11, 12, 1]}, ("year", "month")),
        ({"date": DAY + np.array([0, 0, 1]), "time": ["22:00", "23:00", "0:00"]}, ("date", "time")),
        ({"rain": [3, 1, 2], "temperature": [1, 5, 3]}, ()),
    ],
)
def test_the_time_column_is_recognised(columns, expected):
    assert time_columns(as_table({**columns, "y": [1, 2, 3]}), None, ["y"]) == expected


def test_a_repeated_time_is_averaged_and_noted():
    series = arranged({"day": DAY + np.array([0, 1, 1, *range(2, 12)]), "y": [0, 10, 20, *range(10)]})
    assert series.table["y"][1] == 15 and "2026-01-02" in str(series.notes[-1])


def test_several_series_in_one_table_are_refused():
    with pytest.raises(ann.AnnError, match="several series"):
        arranged({"day": np.repeat(DAY + np.arange(10), 3), "y": np.arange(30)})


def test_uneven_times_only_set_the_order():
    times = np.random.default_rng(0).exponential(size=50).cumsum()
    series = arranged({"time": times[::-1], "y": np.arange(50)})
    assert series.table["y"].tolist() == list(range(49, -1, -1)) and "not evenly spaced" in str(series.notes[-1])


def test_jitter_in_the_times_opens_no_gap():
    times = 60 * np.arange(500) + np.random.default_rng(0).uniform(-3, 3, 500)
    assert arranged({"time": times, "y": np.arange(500)}).table.rows == 500


def test_gaps_are_bridged_from_the_past_alone():
    series = np.tile([1.0, 5, 9, 5], 5)
    known = ~np.isin(np.arange(20), [9, 10, 11])
    np.testing.assert_array_equal(bridged(np.where(known, series, np.nan), known, 4), series)
    assert bridged(np.where(np.arange(20) > 11, 99, series), known)[9:12].tolist() == [1, 1, 1]


def test_autocorrelation_is_the_plain_sum():
    series = np.random.default_rng(0).normal(size=60).cumsum()
    centred = series - series.mean()
    expected = [centred[lag:] @ centred[: 60 - lag] / (centred @ centred) for lag in range(11)]
    np.testing.assert_allclose(autocorrelation(series, 10), expected)

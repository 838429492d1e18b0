"""The ways of reading many cells at once must agree with reading each on its own."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

import annstudio as ann
from annstudio.data.reading import text
from annstudio.data.reading.cells import all_tidy, number, numbers, tidy
from annstudio.data.reading.dates import ORDERS, written_date, written_dates
from annstudio.data.reading.workbook_size import _farthest_filled
from annstudio.data.summary import summarise

DAYS = [
    "##/##/20##",
    "#.#.##",
    "20##-0#-1#",
    "20##/#/#",
    "20##年#月#日",
    "Mon, 1# Jan 20##",
    "May #, 20##",
    "#/19##",
    "x#",
]
GAPS = [" ", "T", ", ", "  ", "", " 星期一 "]
TIMES = [
    "",
    "1#:##",
    "#:2#:0#",
    "#:3# PM",
    "下午#点",
    "0#:1#:2#.###Z",
    "1#:00+0#:30",
    "１#：０#",
    "#时#分#秒",
    "2#.1# 周二",
]
STARTS = ["", "", "-", "+", "$", "(", "−", "'", "¥ ", "<"]
BODIES = [
    "#",
    "###.##",
    "#,###",
    "#.###,##",
    "# ###",
    ".#",
    "#e-#",
    "#×10^#",
    "#" * 15,
    "#." + "#" * 17,
    "0.00",
    "１#",
    "#²",
]
ENDS = ["", "", "%", " ‰", ")", "-", "元", " €", "kg"]


def made_up(*choices):
    rng = random.Random(0)
    patterns = ("".join(map(rng.choice, choices)).strip() for _ in range(4000))
    return ["".join(rng.choice("0123456789") if sign == "#" else sign for sign in pattern) for pattern in patterns]


def test_many_dates_mean_what_each_does():
    texts = made_up(DAYS, GAPS, TIMES)
    alone, together = [written_date(one) for one in texts], written_dates(texts)
    assert 1000 < sum(map(bool, alone)) < 3500 and together.shifted
    for order in ("", *ORDERS):
        assert together.meanings[order].tolist() == [one.get("") or one.get(order) for one in alone]


def test_a_year_out_of_reach_is_no_date_among_iso_dates():
    assert written_dates(["2026-01-31", "0001-01-01"]).meanings[""].tolist() == [datetime(2026, 1, 31), None]


@pytest.mark.parametrize("decimal", ["point", "comma"])
def test_many_numbers_mean_what_each_does(decimal):
    texts = made_up(STARTS, BODIES, ENDS)
    alone = np.array([number(one, decimal) for one in texts], float)
    assert 1000 < np.isfinite(alone).sum() < 3500
    assert_array_equal(numbers(texts, decimal), alone)


@pytest.mark.parametrize("odd", [" 北京 ", '="007"', "a\u200bb", "e\u0301", "1\u00a0000", "\u3000x", "a\0"])
def test_many_cells_are_tidied_as_each_is(odd):
    assert list(all_tidy([" a ", odd])) == ["a", tidy(odd)]


def test_a_long_log_with_a_code_and_a_time_on_each_line(reading_of, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 300_000)
    times = [datetime(2025, 1, 1) + timedelta(seconds=997 * row) for row in range(30_000)]
    codes = [f"S-{row}" for row in range(30_000)]
    codes[20_000], codes[21_000], codes[22_000] = "s-15000", "NA", "S-9"
    lines = (f"{code};{time:%d/%m/%Y %H:%M:%S};1,5\n" for code, time in zip(codes, times, strict=True))
    table = reading_of("code;when;x\n" + "".join(lines)).table
    codes[20_000], codes[21_000] = "S-15000", ""
    assert table["when"].tolist() == times and table["code"].tolist() == codes
    assert str(summarise(table, "code").contents) == "29,997 values: S-0, S-1, S-2, …; 1 blank"


@pytest.mark.parametrize("odd", [np.nan, np.inf])
def test_a_long_matrix(odd, tmp_path):
    x, labels = np.random.default_rng(0).normal(size=(20_000, 2)), np.arange(20_000, dtype=np.int16) % 3
    x[15_000, 1] = odd
    savemat(tmp_path / "long.mat", {"x": x, "label": labels})
    table = ann.read_table(tmp_path / "long.mat")
    x[15_000, 1] = np.nan
    assert_array_equal(np.column_stack(list(table.values())), np.column_stack([x, labels]))


def test_only_filled_cells_count_towards_a_sheets_size():
    row = b"""<row r="900"><c r="AB12" t="s"><v>1</v></c><c s='1' r='C70'><v>2</v></c><c r="XFD1048576" s="1"/></row>"""
    assert _farthest_filled(row) == (70, 28)
    assert _farthest_filled(b"") == (0, 0)

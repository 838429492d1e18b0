"""Numbers, dates and labels."""

import math

import numpy as np
import pytest

from annstudio.core.errors import DataError
from annstudio.data.reading import parse_date, parse_number, read_pasted


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            (text, -12.5)
            for text in ("−12.5", "–12.5", "－１２．５", "(12.5)", "12.5-", "-12,5", "-$12.50", "-1.25D+1")
        ],
        *[(text, 1234.5) for text in ("1,234.5", "1.234,5", "1\u00a0234,5", "1'234.5", "1.2345×10³", "1.2345x10^3")],
        ("1.234", 1.234),
        ("1.1%", 0.011),
        ("5‰", 0.005),
        ("1e-300", 1e-300),
        *[(text, None) for text in ("about 14", "1,234", "1_000", "0x1F", "5²", "1.2.3", "1e999", "--5", "3-5", "$")],
    ],
)
def test_parse_number(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", " ", "NA", "n/a", "#DIV/0!", "-", "inf", "None"])
def test_marks_parse_as_blank(text):
    assert math.isnan(parse_number(text))
    assert np.isnat(parse_date(text))


@pytest.mark.parametrize(
    ("text", "date"),
    [
        *[(text, "2026-01-31") for text in ("2026/1/31", "31.01.2026", "1/31/2026", "2026年1月31日", "31-Jan-26")],
        *[
            (text, "2026-01-31")
            for text in ("January 31st, 2026", "Sat, 31 Jan 2026", "2026年1月31日 星期六", "2026.1.31")
        ],
        *[(text, "2026-01-01") for text in ("2026-01", "Jan 2026", "2026年1月", "01/01/2026")],
        *[(f"2026-01-31{clock}", "2026-01-31T14:30") for clock in ("T14:30:00Z", " 2:30 PM", "T22:30+08:00")],
        ("2026年1月31日下午2点30分", "2026-01-31T14:30"),
        ("2026-01-31 00:00:01.25", "2026-01-31T00:00:01.25"),
        ("2026-01-31 24:00", "2026-02-01"),
    ],
)
def test_parse_date(text, date):
    assert parse_date(text) == np.datetime64(date)


@pytest.mark.parametrize("text", ["01/02/2026", "2026-02-30", "2026", "12:30", "1.2.10", "soon"])
def test_not_one_date(text):
    assert parse_date(text) is None


@pytest.mark.parametrize(
    ("text", "overrides", "column"),
    [
        ("x,y\n1.234,1\n2.345,2\n", {}, [1.234, 2.345]),
        ("x\ty\n1.234\t1\n2.345\t2\n", {}, [1.234, 2.345]),
        ("x;y\n1.234;1,5\n950;2\n", {}, [1234, 950]),
        ("x;y\n1,234;1.5\n950;2\n", {}, [1234, 950]),
        ("x;y\n1.234;1\n", {"decimal": ","}, [1234]),
        ('x,y\n"1,5",1\n"2,25",2\n', {}, [1.5, 2.25]),
        ("x;y\n1,5;1\n2.5;2\n3,5;3\n", {}, [1.5, None, 3.5]),
        ("x,y\n5%,1\n12.5%,2\n", {}, [0.05, 0.125]),
        ("x,y\n5 kg,1\n12.5 kg,2\n", {}, [5, 12.5]),
        ("x,y\n1A,1\n2A,2\n", {}, ["1A", "2A"]),
        ("x,y\n-200,1\n-200.0,2\n5,3\n", {"missing": "-200"}, [None, None, 5]),
        ("x,y\nlost,1\nclay,2\n", {"missing": "lost"}, ["", "clay"]),
        ("x,y\n007,1\n010,2\n", {"text": "X"}, ["007", "010"]),
        ("x,y\nlow,1\nlow,2\n3,3\n", {"numbers": "x"}, [None, None, 3]),
        ("x,y\n" + "2,1\n4,1\nmore,1\n" * 3, {}, ["2", "4", "more"] * 3),
        ("x,y\n110101199003071234,1\n110101199003071235,2\n", {}, ["110101199003071234", "110101199003071235"]),
        ("x,y\nClay,1\nclay ,2\n-,3\ne\u0301,4\n", {}, ["Clay", "Clay", "-", "é"]),
        ("x,y\nZINC,1\nZinc,2\nZinc.,3\nＺｉｎｃ,4\nZinc,5\n", {}, ["Zinc"] * 5),
        ("x,y\n01/02/2026,1\n", {"date_order": "mdy"}, ["2026-01-02"]),
        ("x,y\n01/02/2026,13/02/2026\n", {}, ["2026-02-01"]),
        ("x,y\n01.02.2026,1\n", {}, ["2026-02-01"]),
        ("x (MM/DD/YYYY),y\n01/02/2026,1\n", {}, ["2026-01-02"]),
        ("x,y\n26/01/13,1\n26/01/14,1\n", {}, ["2026-01-13", "2026-01-14"]),
        ("x,y\n13/01/26,1\n14/01/26,1\n", {}, ["2026-01-13", "2026-01-14"]),
        ("x,y\n2026-01-13,1\n2026-02-30,1\nNA,1\n2026-03-01,1\n", {}, ["2026-01-13", "", "", "2026-03-01"]),
        ("x,y\n20260131,1\n46053.5,2\n", {"dates": "x"}, ["2026-01-31", "2026-01-31 12:00"]),
    ],
)
def test_first_column(plain, text, overrides, column):
    assert next(iter(plain(read_pasted(text, **overrides)).values())) == column


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("x;y\n5;1\n1.234;2\n", "Line 3: “1.234”.*decimal="),
        ("x\ty\n1,234\t1\n", "Line 2: “1,234”.*decimal="),
        ("x,y\n01/01/2026,1\n01/02/2026,2\n", "Line 3.*“01/02/2026”.*date_order="),
        ("x,y\n13/01/2026,1\n01/13/2026,2\n", "date_order="),
    ],
)
def test_ambiguity_is_asked_about(text, question):
    with pytest.raises(DataError, match=question):
        read_pasted(text)


def test_a_wholly_blank_column_remembers_its_marks():
    table = read_pasted("zone,x\nNA,1\n")
    assert math.isnan(table["zone"][0])
    assert table.blanked["zone"]["NA"].tolist() == [0]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_encoding_is_judged_where_the_text_stops_being_ascii(reading_of, encoding):
    table = reading_of(("x,site\n" + "1,north\n" * 40_000 + "2,北京市朝阳区\n" * 40_000).encode(encoding)).table
    assert table.labels("site")[1] == ["north", "北京市朝阳区"]

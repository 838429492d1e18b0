"""Separators, headers, titles and footers."""

import pytest

from annstudio.core.errors import AnnError, DataError, FileError, SettingError
from annstudio.data.reading import read_pasted, read_table

XY = {"x": [1, 3, 6], "y": [2.5, 4, 7]}
BODY = "1,2.5\n3,4\n6,7\n"
SOIL = {"soil": ["clay", "loam", "sand"], "y": [1, 2, 4]}
SOILS = "soil,y\nclay,1\nloam,2\nsand,4\n"


def unnamed(*columns):
    return {f"column {place}": list(column) for place, column in enumerate(columns, 1)}


@pytest.mark.parametrize(
    "text",
    [
        "Trial 4, second run\n\nx,y\n" + BODY,
        "Trial 4\nx,y\n" + BODY,
        "Operator,Li\nRate,10\n\nx,y\n" + BODY,
        "Operator:,Li\nRate:,10\nx,y\n" + BODY,
        "# made by a logger, v2\n# x,y\n" + BODY,
        "x,y\n(m),(s)\n" + BODY,
        "x,y\nm,s\n" + BODY,
        "x,y\nmetres,seconds\n" + BODY,
        "Details,Values\nx,y\n" + BODY,
        "x,y\n\nkg,kg/h\n" + BODY,
        "x,y\n-,℃\n" + BODY,
        "x,y\n" + BODY + "合计,13.5\n\n注：数据来自实验\n",
        "x,y\n" + BODY + "Mean,4.5\nSource: our own work, 2024\n",
        "x,y\n" + BODY + "\nMeasured on the old rig\n",
        "x,y\n1,2.5\nx,y\n3,4\n# the pump was changed\n6,7\n",
        "x,y,,\n1,2.5,,\n,,,\n3,4,,\n6,7,,\n,,,\n",
        "x,y\n1,2.5,\n3,4,\n6,7,\n",
        ",x,y\n,1,2.5\n,3,4\n,6,7\n",
        "sep=;\nx;y\n1;2,5\n3;4\n6;7\n",
        "x，y\n1，2.5\n3，4\n6，7\n",
        "```csv\nx,y\n" + BODY + "```\n",
        "| x | y |\n|---|---|\n| 1 | 2.5 |\n| 3 | 4 |\n| 6 | 7 |\n",
        "# x y\n1 2.5\n3 4\n6 7\n",
        "Results of the run\n\n x    y\n--- ----\n 1  2.5\n 3    4\n 6    7\n\nEnd of the report\n",
        "x y\n1 2,5\n3 4\n6 7\n",
        "x\t\ty\n1\t\t2.5\n3\t4\n6\t\t\t7\n",
        "x,y\r\r\n1,2.5\r\r\n3,4\r\r\n6,7\r\r\n",
        "x,y\n" + BODY + "\x1a",
        "x,y\n" + BODY + "合计,13.5\n制表：张三,审核：李四\n",
        'x,y\n="1",2.5\n="3",4\n="6",7\n',
    ],
)
def test_same_table(reading_of, plain, text):
    assert plain(reading_of(text).table) == XY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("note,B ,a\nk,0,1\n", {"note": ["k"], "B": [0], "a": [1]}),
        ("soil\nsand\nsandy loam\npeat\n", {"soil": ["sand", "sandy loam", "peat"]}),
        ("soil\nclay\n", {"soil": ["clay"]}),
        ("a,b\nclay,\n", {"a": ["clay"], "b": [None]}),
        ("a,b\nNA,NA\n", {"a": [None], "b": [None]}),
        ("coating,x\nNone,1\n", {"coating": ["None"], "x": [1]}),
        ("a,b,y\n,,1\n2,3,4\n", {"a": [None, 2], "b": [None, 3], "y": [1, 4]}),
        ("x,y\n1,about 2\n2,4\n3,6\n", {"x": [1, 2, 3], "y": [None, 4, 6]}),
        ("soil,y\nclay,lost\nloam,2\nsand,4\n", {"soil": SOIL["soil"], "y": [None, 2, 4]}),
        ("soil,y\nclay,\nloam,2\nsand,\n", {"soil": SOIL["soil"], "y": [None, 2, None]}),
        ("clay,\nloam,2\nsand,4\n", unnamed(SOIL["soil"], [None, 2, 4])),
        ("clay,NA\nloam,2\nsand,4\n", unnamed(SOIL["soil"], [None, 2, 4])),
        ("about 1,2\n3,4\n5,7\n", unnamed([None, 3, 5], [2, 4, 7])),
        ("1,2,3\n4,6,5\n9,8,7\n", unnamed([1, 4, 9], [2, 6, 8], [3, 5, 7])),
        ("hot,yes\ncold,no\nhot,no\n", unnamed(["hot", "cold", "hot"], ["yes", "no", "no"])),
        ("sky,play\nhot,yes\ncold,no\n", {"sky": ["hot", "cold"], "play": ["yes", "no"]}),
        ("grade\nA\nB\nC\nD\n5\nA\nB\n", {"grade": list("ABCD5AB")}),
        ("# of rooms,y\n1,2\n3,4\nlost,\n", {"# of rooms": [1, 3, None], "y": [2, 4, None]}),
        ("Kiln trial 4\nload\theat rate\n0\t1\n", {"load": [0], "heat rate": [1]}),
        ('x\n1\n  \n3\n""\n', {"x": [1, 3, None]}),
        ("Details,Values\nday,use\n1,2\n", {"day": [1], "use": [2]}),
        ("t,V\n1,2\n", {"t": [1], "V": [2]}),
        ("Log,\nt,V\n1,2\n", {"t": [1], "V": [2]}),
        ("#,Na,NA\n1,2,3\n", {"#": [1], "Na": [2], "NA": [3]}),
        ("a,a,\n1,2,3\n", {"a": [1], "a (2)": [2], "column 3": [3]}),
        (",y\n0,5\n1,7\n", {"column 1": [0, 1], "y": [5, 7]}),
        ("a b\nr1 1 2\nr2 3 4\n", {"column 1": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}),
        ("city,2019,2020\nA,5,3\nB,7,9\n", {"city": ["A", "B"], "2019": [5, 7], "2020": [3, 9]}),
        ("0,1,2\n0.5,0.2,0.7\n0.1,0.9,0.3\n", {"0": [0.5, 0.1], "1": [0.2, 0.9], "2": [0.7, 0.3]}),
        ("id,in,,out\n,a,b,a\n1,2,3,4\n", {"id": [1], "in a": [2], "b": [3], "out a": [4]}),
        ("inputs,,target\na,b,y\n1,2,3\n", {"a": [1], "b": [2], "y": [3]}),
        ("x\n1,5\n2\n3,25\n", {"x": [1.5, 2, 3.25]}),
        ('x\n1\n""\n3\n', {"x": [1, None, 3]}),
        ("when\n2026-01-11 10:00\n2026-01-11 11:30\n", {"when": ["2026-01-11 10:00", "2026-01-11 11:30"]}),
        ("name\nSample 1\nSample 2\n", {"name": ["Sample 1", "Sample 2"]}),
        ("x (m) y (s)\n1 2\n3 4\n", {"x (m)": [1, 3], "y (s)": [2, 4]}),
        ("site         x\nNorth field  1\nSouth        2\n", {"site": ["North field", "South"], "x": [1, 2]}),
        ("a   b   c\n1   2   3\n4       6\n7   8   9\n", {"a": [1, 4, 7], "b": [2, None, 8], "c": [3, 6, 9]}),
        ('a,b\n"one\ntwo",1\n5" pipe,2\n', {"a": ["one\ntwo", '5" pipe'], "b": [1, 2]}),
        ("id,x\n#1,5\n#2,6\n# 3,7\n", {"id": ["#1", "#2", "# 3"], "x": [5, 6, 7]}),
        ("x,y\n1,2\n---,---\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        (SOILS + "Total,7\n", SOIL),
        (SOILS + "Average,2.33\nMax,4\n", SOIL),
        (SOILS + "Source: the field book,\n", SOIL),
        (SOILS + "Max,3\n", {"soil": [*SOIL["soil"], "Max"], "y": [1, 2, 4, 3]}),
        (SOILS + "\npeat,\n", {"soil": [*SOIL["soil"], "peat"], "y": [1, 2, 4, None]}),
    ],
)
def test_layout(reading_of, plain, text, expected):
    assert plain(reading_of(text).table) == expected


@pytest.mark.parametrize(
    ("text", "rows", "said"),
    [
        (SOILS + "Total,5\n", 4, "Line 5 is labelled “Total”"),
        (SOILS + "peat\n", 4, "Line 5 has too few cells"),
        ("x,y\n" + BODY + "10,13.5\n", 4, "Line 5 is the sum"),
        ("x\n1\n\n3\n4\n", 3, "empty line 3"),
        ('a,b\n",1\n",2\nc,3\n', 2, "join line 2"),
    ],
)
def test_weak_evidence_is_pointed_out(reading_of, text, rows, said):
    reading = reading_of(text)
    assert (reading.table.rows, reading.doubtful) == (rows, True)
    assert said in " ".join(reading.table.notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\t2.5\tclay", unnamed([1], [2.5], ["clay"])),
        ("\t2\t\r\n", unnamed([None], [2], [None])),
        ("1, 2, 3", unnamed([1], [2], [3])),
        ("1,2", unnamed([1], [2])),
        ("100 200 300", unnamed([100], [200], [300])),
        ("5", unnamed([5])),
        ("clay", unnamed(["clay"])),
        ("sandy loam\twet", unnamed(["sandy loam"], ["wet"])),
        ("sandy loam\t3", unnamed(["sandy loam"], [3])),
        ("clay\tNA\t3", unnamed(["clay"], [None], [3])),
        ("a\tb\n1\t2\n", {"a": [1], "b": [2]}),
        ("1\n2\n3\n", unnamed([1, 2, 3])),
        ("1,5\t2\n", unnamed([1.5], [2])),
        ("Li, Wei\t2\nWu, Di\t3\n", unnamed(["Li, Wei", "Wu, Di"], [2, 3])),
    ],
)
def test_pasted(plain, text, expected):
    assert plain(read_pasted(text)) == expected


@pytest.mark.parametrize(
    ("text", "overrides", "expected"),
    [
        ("1,2\n3,4\n", {"header": 1}, {"1": [3], "2": [4]}),
        ("a,b\nc,d\n", {"header": 0}, unnamed("ac", "bd")),
        ("x,y\n" + BODY, {"rows": "3-"}, {"x": [3, 6], "y": [4, 7]}),
        ("x,y\n" + BODY, {"rows": "1-2,4"}, {"x": [1, 6], "y": [2.5, 7]}),
        (SOILS + "Total,7\n", {"rows": "4-5"}, {"soil": ["sand", "Total"], "y": [4, 7]}),
        ("Trial\nx,1,3,6\ny,2.5,4,7\n", {"transpose": True}, XY),
        ("1,5\n2,5\n", {"separator": "none"}, unnamed([1.5, 2.5])),
        ("a b\tc d\n1\t2\n", {"separator": "\t"}, {"a b": [1], "c d": [2]}),
    ],
)
def test_overrides(plain, text, overrides, expected):
    assert plain(read_pasted(text, **overrides)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n ,\n", "empty lines"),
        ("x,y\n", "no rows of data"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "Line 2 has 4 cells"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "Line 3 has 2 cells"),
        ('a,b\n1,2\n"open,3\n4,5\n', "Line 3 opens a quotation mark"),
        ("<html><table><tr><td>1</td></tr></table>", "web page"),
        (bytes(range(256)) * 4, "not text"),
        (bytes(2000), "not text"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_refusals_name_the_cause(reading_of, content, cause):
    with pytest.raises(DataError, match=cause):
        reading_of(content)


def test_a_truth_table_raises_no_doubt(reading_of):
    reading = reading_of("a,b,y\n0,0,0\n1,0,10\n0,1,1\n1,1,11\n")
    assert (reading.table.rows, reading.table.notes, reading.doubtful) == (4, [], False)


def test_paths_that_are_no_files(tmp_path):
    with pytest.raises(FileError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(FileError, match="not a file"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    "overrides", [{"rows": "9-3"}, {"encoding": "klingon"}, {"encoding": "hex"}, {"numbers": "x", "text": "X"}]
)
def test_impossible_overrides(reading_of, overrides):
    with pytest.raises(SettingError):
        reading_of("x,y\n" + BODY, **overrides)


@pytest.mark.parametrize("overrides", [{"rows": "50-60"}, {"header": 9}, {"text": "z"}, {"encoding": "ascii"}])
def test_overrides_that_do_not_suit_the_file(reading_of, overrides):
    with pytest.raises(AnnError):
        reading_of("é,y\n" + BODY, **overrides)

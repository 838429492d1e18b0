"""The small awkward files, and other people's real ones."""

import numpy as np
import pytest

from annstudio.core.errors import DataError
from annstudio.data.reading import ReadOptions, read, read_table

CHINESE = {"温度": [20, 25, 30], "产量": [5, 7, 9]}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("decimal_comma.csv", {"flow": [0.25, 1.125, 3.5], "head": [1.5, 2.375, 4]}),
        ("chinese_gbk.csv", CHINESE),
        ("chinese_utf8_bom.csv", CHINESE),
        ("chinese_utf16.csv", CHINESE),
        ("western_cp1252.csv", {"Température": [20.5, 25.5], "Qualité": [5, 7]}),
        ("report_layout.csv", {"load": [1200, 950, 2400], "heat": [850, -20, 910], "output": [31.5, 12, -3.5]}),
        ("no_header_spaces.txt", {"column 1": [0.5, 1.5, 10], "column 2": [12, 7.25, 0.5], "column 3": list("ABA")}),
        ("dates_day_first.csv", {"day": [f"2026-01-{day}" for day in range(11, 15)], "use": [5, 6, 7, 6]}),
        (
            "hostile_names.csv",
            {"=1+1": [1, 2, 3, 4], "<b>x</b>": [2, 1, 4, 3], 'a"; */ b': [3, 5, 4, 9], "label": ["=2+2", "@home"] * 2},
        ),
    ],
)
def test_sample(samples, plain, name, expected):
    reading = read(samples / name, ReadOptions())
    assert plain(reading.table) == expected
    assert reading.table.name == name
    assert not reading.doubtful
    assert plain(read(samples / name, reading.guessed).table) == expected


def test_missing_marks(samples):
    reading = read(samples / "missing_marks.csv", ReadOptions())
    table = reading.table
    assert np.isnan(table["x"]).sum() == 3
    assert table.labels("coating")[1] == ["None", "Zinc"]
    assert table.blanked["zone"]["NA"].tolist() == [0, 2]
    assert any("“zone”, 2 cells of NA" in note for note in table.notes)
    assert not reading.doubtful
    kept = read_table(samples / "missing_marks.csv", keep="NA")
    assert kept.labels("zone")[1] == ["AS", "EU", "NA"]
    assert np.isnan(kept["x"]).sum() == 3


def test_notes_name_what_was_skipped(samples):
    reading = read(samples / "report_layout.csv", ReadOptions())
    notes = " ".join(reading.table.notes)
    assert all(part in notes for part in ("title on lines 1, 2", "units on line 5", "total on line 10"))
    assert (reading.guessed.header, reading.guessed.rows, reading.guessed.separator) == (4, "6-9", "comma")
    assert reading.raw[3] == ["load", "heat", "output"]


def test_dirty_cell(samples):
    reading = read(samples / "dirty_cell.csv", ReadOptions())
    assert np.nansum(reading.table["y"]) == 420 - 14
    assert "“about 14” on line 8" in reading.table.notes[0]
    assert reading.doubtful


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("AirQualityUCI.csv", 9357, 15),
        ("auto-mpg.data", 398, 9),
        ("ENB2012_data.xlsx", 768, 10),
        ("Concrete_Data.xls", 1030, 9),
        ("bwdf_InflowData_1.xlsx", 13679, 11),
        ("gas-furnace.csv", 296, 2),
        ("gbk_penguins-chinese.csv", 344, 8),
        ("penguins_raw.csv", 344, 17),
        ("watermelon_3_utf8.csv", 17, 10),
        ("paraboloid.mat", 2000, 3),
    ],
)
def test_real_size(real_data, name, rows, columns):
    table = read_table(real_data / name)
    assert (table.rows, len(table)) == (rows, columns)


def test_air_quality(real_data):
    table = read_table(real_data / "AirQualityUCI.csv")
    assert table["CO(GT)"][0] == 2.6
    assert any("missing=-200" in note for note in table.notes)
    declared = read_table(real_data / "AirQualityUCI.csv", missing=-200)
    assert np.array_equal(np.isnan(declared["CO(GT)"]), table["CO(GT)"] == -200)


def test_auto_mpg(real_data):
    table = read_table(real_data / "auto-mpg.data")
    assert np.isnan(table["column 4"]).sum() == 6
    assert table["column 9"][0] == "chevrolet chevelle malibu"


def test_inflow_keeps_its_clock_changes(real_data):
    times, first, *_ = read_table(real_data / "bwdf_InflowData_1.xlsx").values()
    hours = np.diff(times) / np.timedelta64(1, "h")
    assert ((hours == 0).sum(), (hours == 2).sum(), (hours == 1).sum()) == (1, 2, len(hours) - 3)
    assert np.isnan(first[0])


def test_paraboloid_rows_line_up(real_data):
    x, y, z = read_table(real_data / "paraboloid.mat").values()
    assert np.abs(x**2 + y**2 - z).max() < 1


def test_longley(real_data):
    with pytest.raises(DataError, match="rows="):
        read_table(real_data / "Longley.dat")
    table = read_table(real_data / "Longley.dat", rows="61-76")
    y, *inputs = table.values()
    assert (table.rows, len(table)) == (16, 7)
    centred = np.column_stack([x - x.mean() for x in inputs])
    assert np.linalg.lstsq(centred, y - y.mean())[0][0] == pytest.approx(15.0618722713733, rel=1e-9)

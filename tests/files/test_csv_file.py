import csv
import io
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import annstudio as ann
from annstudio.data.convert import as_table
from annstudio.files.csv_file import write_csv

SAMPLES = Path(__file__).parents[1] / "data" / "reading" / "samples"


def written(columns):
    text = io.StringIO(newline="")
    write_csv(as_table(columns), text)
    return list(csv.reader(io.StringIO(text.getvalue(), newline="")))


def test_excel_is_told_the_encoding(tmp_path):
    ann.save_csv(as_table({"温度": [1, -2.5, None], "等级": ["好", "", "差"]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == "\ufeff温度,等级\r\n1,好\r\n-2.5,\r\n,差\r\n".encode()


@pytest.mark.parametrize("rows", [50, 120_000])
def test_numbers_read_back_exactly(rows):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2, rows)) * 10.0 ** rng.integers(-300, 300, (2, rows))
    values[0, ::7], values[1, ::5] = np.nan, 3
    lines = written({"a": values[0], "t": ["x"] * rows, "b": values[1]})[1:]
    assert lines[0] == ["", "x", "3"]
    assert_array_equal([[float(a or "nan"), float(b)] for a, _, b in lines], values.T)


def test_awkward_text_reads_back():
    cells = ["a,b", 'say "so"', "two\nlines", "a\rb", "a;=1+1", "", "-"]
    assert written({"x": cells}) == [["x"], *([cell] for cell in cells)]


def test_a_column_of_dates_has_one_layout():
    days = np.array(["2026-01-31", "NaT"], "M8[ms]")
    times = np.array(["2026-01-31T00:00", "2026-01-31T08:30"], "M8[ns]")
    assert written({"d": days, "t": times})[1:] == [["2026-01-31", "2026-01-31 00:00"], ["", "2026-01-31 08:30"]]


def test_hostile_names_and_labels_stay_text():
    table = ann.read_table(SAMPLES / "hostile_names.csv")
    header, *lines = written(ann.train("perceptron", table).model.annotate(table))
    assert header == ["'=1+1", "<b>x</b>", 'a"; */ b', "label", "predicted label", "warning"]
    assert [line[3:5] for line in lines] == [["'=2+2"] * 2, ["'@home"] * 2] * 2


@pytest.mark.parametrize("rows", [3, 90_000])
def test_blanks_among_neighbouring_numbers_keep_their_places(rows):
    columns = {"a": [np.nan, 1.5, np.nan], "b": [2, np.nan, np.nan], "c": [np.nan, -3, np.nan], "t": ["nan", " =1", ""]}
    table = ann.Table(
        {name: np.resize(np.array(cells, object if name == "t" else float), rows) for name, cells in columns.items()}
    )
    assert written(table)[-3:] == [["", "2", "", "nan"], ["1.5", "", "-3", "' =1"], ["", "", "", ""]]


def test_microseconds_read_back(tmp_path):
    times = np.array(["2026-01-31T08:30:00.000125", "2026-01-31T08:30:00.000250"], "M8[us]")
    ann.save_csv(as_table({"time": times, "x": [1, 2]}), tmp_path / "log.csv")
    assert_array_equal(ann.read_table(tmp_path / "log.csv")["time"], times)

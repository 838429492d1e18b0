import numpy as np
import pytest

import annstudio as ann
from annstudio.data.reading import read_pasted

TABLE = read_pasted("day,zone,x\n2026-01-01,NA,1\n2026-01-02,EU,2\n2026-01-03,NA,3\n2026-01-04,AS,4\n")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("x", " −2.5 ", -2.5),
        ("x", "", np.nan),
        ("zone", " AF ", "AF"),
        ("day", "2026-02-03 04:05", np.datetime64("2026-02-03T04:05")),
    ],
)
def test_a_cell_is_read_as_its_column_is(name, text, expected):
    before = TABLE[name].copy()
    np.testing.assert_equal(ann.with_cell(TABLE, name, 1, text)[name][1], expected)
    np.testing.assert_array_equal(TABLE[name], before)


@pytest.mark.parametrize(("name", "text"), [("x", "two"), ("x", "1,234"), ("day", "01/02/2026")])
def test_a_cell_that_is_unclear_is_refused(name, text):
    with pytest.raises(ann.AnnError, match=text):
        ann.with_cell(TABLE, name, 1, text)


def test_marks_that_were_read_as_blank_follow_their_rows():
    assert ann.without_rows(TABLE, [0, 1]).blanked["zone"]["NA"].tolist() == [0]
    assert ann.with_cell(TABLE, "zone", 0, "EU").blanked["zone"]["NA"].tolist() == [2]


def test_something_must_be_left():
    assert list(ann.without_columns(TABLE, ["DAY"])) == ["zone", "x"]
    for emptying in (lambda: ann.without_rows(TABLE, range(4)), lambda: ann.without_columns(TABLE, list(TABLE))):
        with pytest.raises(ann.AnnError, match="would leave no"):
            emptying()

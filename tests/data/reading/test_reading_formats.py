"""Workbooks and MATLAB files."""

import io
import zipfile
from contextlib import suppress
from datetime import datetime

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from annstudio.core.errors import AnnError, DataError, TooLargeError
from annstudio.data.reading import limits

ROWS = [["x", "y"], [1, 2.5], [3, 4]]
XY = {"x": [1, 3], "y": [2.5, 4]}


def xlsx(finish=None, **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
        if finish:
            finish(sheet)
    return file.getvalue()


def ods(rows):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="S">{rows}</table:table></office:document-content>',
        )
    return file.getvalue()


def ods_row(value, down=1, across=1):
    return (
        f'<table:table-row table:number-rows-repeated="{down}"><table:table-cell office:value-type="float" '
        f'table:number-columns-repeated="{across}" office:value="{value}"/></table:table-row>'
    )


def mat(**variables):
    file = io.BytesIO()
    savemat(file, variables, do_compression=True)
    return file.getvalue()


def test_a_report_on_a_later_sheet(reading_of, plain):
    report = [[], [None, "Trial"], *([None, *row] for row in [*ROWS, ["Total", 6.5]])]
    book = xlsx(Notes=[["Read me"], ["Made in", 2026]], Data=report)
    reading = reading_of(book)
    assert plain(reading.table) == XY
    assert (reading.sheets, reading.guessed.sheet, reading.guessed.header) == (("Notes", "Data"), "Data", 3)
    assert not reading.doubtful


def test_choice_of_sheet(reading_of, plain):
    book = xlsx(First=[["a"], [1], [2]], Second=ROWS)
    assert reading_of(book).doubtful
    assert plain(reading_of(book, sheet="second").table) == plain(reading_of(book, sheet=2).table) == XY
    with pytest.raises(DataError, match="Second"):
        reading_of(book, sheet="Secnod")


def test_cell_types(reading_of, plain):
    def finish(sheet):
        sheet.merge_range(1, 4, 2, 4, "north")
        sheet.write_formula(2, 5, "=1/0", None, "#DIV/0!")

    rows = [
        ["day", "ok", "x", "code", "site", "ratio"],
        [datetime(2026, 1, 2), True, 1.234, "A", None, 1],
        [datetime(2026, 1, 3, 12), False, "2,5", 7],
    ]
    assert plain(reading_of(xlsx(finish, Data=rows)).table) == {
        "day": ["2026-01-02", "2026-01-03 12:00"],
        "ok": ["TRUE", "FALSE"],
        "x": [1.234, 2.5],
        "code": ["A", "7"],
        "site": ["north", "north"],
        "ratio": [1, None],
    }


def test_ods(reading_of, plain):
    assert plain(reading_of(ods(ods_row(1.5, down=2) + ods_row(4))).table) == {"column 1": [1.5, 1.5, 4]}


def test_matlab_variables_line_up(reading_of, plain):
    file = mat(P=np.arange(8).reshape(2, 4), T=np.array([[5.0], [6], [np.nan], [9]]), rate=0.1)
    reading = reading_of(file)
    assert plain(reading.table) == {"P 1": [0, 1, 2, 3], "P 2": [4, 5, 6, 7], "T": [5, 6, None, 9]}
    assert "Left out rate" in reading.table.notes[0]
    assert reading_of(file, sheet="P", transpose=True).table.rows == 2


def test_matlab_structures_and_cells(reading_of, plain):
    file = mat(s={"x": [1.0, 2.0], "kind": np.array(["clay", "sand"], object)})
    assert plain(reading_of(file).table) == {"s.x": [1, 2], "s.kind": ["clay", "sand"]}


def test_far_or_repeated_cells_are_refused_before_they_are_laid_out(reading_of):
    with pytest.raises(TooLargeError):
        reading_of(xlsx(lambda sheet: sheet.write(1_000_000, 16_000, 1), Data=ROWS))
    with pytest.raises(TooLargeError):
        reading_of(ods(ods_row(1, down=1_000_000, across=90)))


def test_unpacking_is_bounded(reading_of, monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 5000)
    for file in (xlsx(Data=ROWS), mat(s={"x": np.zeros(10_000)})):
        with pytest.raises(TooLargeError, match="unpack"):
            reading_of(file)


@pytest.mark.parametrize("whole", [xlsx(Data=ROWS), mat(x=[1, 3], y=[2.5, 4])], ids=["xlsx", "mat"])
@given(share=st.floats(0.15, 0.999), cut=st.booleans())
def test_damage_gives_an_error_or_the_right_values(reading_of, plain, whole, share, cut):
    at = int(share * len(whole))
    with suppress(AnnError):
        table = reading_of(whole[:at] if cut else whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]).table
        assert all(XY[name] == column for name, column in plain(table).items())

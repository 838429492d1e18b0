"""Any table, written in any supported style, reads back."""

import csv
import io
from contextlib import suppress
from datetime import date

import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from annstudio.core.errors import AnnError, DataError

NAMES = ["load", "heat rate", "温度", "产量", "x1", "flow (L/s)", "a,b", 'size "L"', "Qualité", "y"]
LABELS = ["clay", "sandy loam", "None", "黏土", "a;b", "x, y", 'the "best"', "=1+1", "B2"]
DATE_STYLES = ["{0:%Y-%m-%d}", "{0.year}/{0.month}/{0.day}", "{0:%d/%m/%Y}", "{0:%m/%d/%Y}", "{0:%d.%m.%Y}"]
DATE_STYLES += ["{0.year}年{0.month}月{0.day}日"]
CELLS = [
    st.integers(-(10**7), 10**7).map(float),
    st.integers(-(10**8), 10**8).map(lambda n: n / 1000),
    st.floats(allow_nan=False, allow_infinity=False),
    st.dates(date(1950, 1, 1), date(2090, 1, 1)),
    st.sampled_from(LABELS),
]


@st.composite
def tables(draw):
    """The first column is whole, so that no row is empty; the others have blanks below their first cell."""
    rows = draw(st.integers(1, 8))
    table = {}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True)):
        cells = draw(st.sampled_from(CELLS if table else CELLS[:2]))
        later = st.one_of(cells, cells, st.none()) if table else cells
        table[name] = [draw(cells), *draw(st.lists(later, min_size=rows - 1, max_size=rows - 1))]
    return table


def as_read(table):
    def column(cells):
        return cells if isinstance(cells[0], float) else [str(cell or "") for cell in cells]

    return {name: column(cells) for name, cells in table.items()}


def dressed(draw, table, spell):
    width = len(table)
    title = draw(st.sampled_from([[], [["Kiln trial 4"], []], [["实验记录"]]]))
    units = [["kg/h"] * width] * draw(st.booleans())
    end = draw(
        st.sampled_from([[], [["Total", *[""] * (width - 1)]], [[], ["Source: the field book"]], [[""] * width]])
    )
    return [*title, list(table), *units, *([spell(x) for x in row] for row in zip(*table.values(), strict=True)), *end]


@settings(max_examples=250)
@given(tables(), st.data())
def test_text_round_trip(reading_of, plain, table, data):
    draw = data.draw
    separator = draw(st.sampled_from(",;\t|"))
    comma = separator != "," and draw(st.booleans())
    grouped, minus, blank = draw(st.booleans()), draw(st.sampled_from("-−")), draw(st.sampled_from(["", "NA", "#N/A"]))
    date_style = draw(st.sampled_from(DATE_STYLES))

    def spell(cell):
        if isinstance(cell, float):
            digits = (f"{cell:,}" if grouped else repr(cell)).removesuffix(".0").replace("-", minus)
            return digits.translate(str.maketrans(",.", ".,")) if comma else digits
        return date_style.format(cell) if isinstance(cell, date) else cell or blank

    text = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer = csv.writer(
        text, delimiter=separator, quoting=quoting, lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"]))
    )
    trailing = [""] * draw(st.integers(0, 1))
    writer.writerows(row + trailing for row in dressed(draw, table, spell))
    content = text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))
    # Outside semicolon files, a bare 1.234 is a decimal unless the user says otherwise.
    told = {"decimal": "comma"} if comma and grouped and separator != ";" else {}
    try:
        reading = reading_of(content, **told)
    except DataError as question:
        assert "decimal=" in str(question) or "date_order=" in str(question)
        order = "mdy" if date_style.startswith("{0:%m") else "dmy"
        reading = reading_of(content, decimal="comma" if comma else "point", date_order=order)
    assert plain(reading.table) == as_read(table)


@given(tables(), st.data())
def test_workbook_round_trip(reading_of, plain, table, data):
    # A workbook keeps 15 digits or so.
    table = {
        name: [float(f"{x / 2:.14g}") if isinstance(x, float) else x for x in cells] for name, cells in table.items()
    }
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd", "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        margin = data.draw(st.integers(0, 2))
        for line, row in enumerate(dressed(data.draw, table, lambda cell: cell)):
            sheet.write_row(line + margin, margin, row)
    assert plain(reading_of(file.getvalue()).table) == as_read(table)


PIECES = [
    *',,;\t  \n\n\n"#-|%:\0',
    "1",
    "2.5",
    "1,234",
    "a",
    "b c",
    "NA",
    "Total",
    "kg",
    "01/02/03",
    "2026-01-31",
    "温",
    "```",
]
OVERRIDES = [{}, {}, {"header": 0}, {"header": 2}, {"rows": "2-3"}, {"transpose": True}, {"separator": "space"}]
OVERRIDES += [{"dates": "a"}, {"numbers": "a"}, {"text": "column 1"}]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(), st.sampled_from(OVERRIDES))
def test_anything_gives_a_table_or_a_plain_error(reading_of, content, overrides):
    with suppress(AnnError):
        table = reading_of(content, **overrides).table
        assert {len(column) for column in table.values()} == {table.rows} != {0}

"""Finds the totals and footnotes below a table. On weak evidence a row stays."""

import math
import re
from collections.abc import Callable
from statistics import fmean, median, pstdev, stdev

from annstudio.core.text import msg
from annstudio.data.reading.cells import Kind, number
from annstudio.data.reading.grid import Row
from annstudio.data.reading.layout import REMARK, Shape
from annstudio.data.reading.notes import Notes

TOTAL = re.compile(
    r"((grand|sub)[- ]?)?totals?|sum(me)?|gesamt|[合总小共總] *[计計]|总和|汇总|累计|求和", re.IGNORECASE
).fullmatch
_STATISTICS: dict[str, tuple[Callable[[list[float]], float], ...]] = {
    r"mean|average|avg\.?|平均[值数]?|均值": (fmean,),
    r"median|中位数": (median,),
    r"min(imum|\.)?|最小值?": (min,),
    r"max(imum|\.)?|最大值?": (max,),
    r"count|计数": (len,),
    r"sd|std\.? ?(dev\.?)?|standard deviation|标准差": (stdev, pstdev),
}
_FOOTNOTE = re.compile(
    r"(notes?|sources?|remarks?|备?注|说明|(数据|资料)?来源)\s*\d?\s*[:：]|[*†‡※©]+\s*\w", re.IGNORECASE
)


def without_footer(last: list[Row], earlier: list[Row] | None, shape: Shape, notes: Notes) -> list[Row]:
    """`earlier` holds the rows of data before `last`, or is None if they were too many to keep."""
    rows = (earlier or []) + last
    skipped = []
    while len(rows) > max(1, len(earlier or [])):
        row = rows[-1]
        if _is_summary(row, rows[:-1], earlier is not None, shape):
            skipped.append(msg("Skipped the total on line {line}: “{text}”.", line=row.line, text=row.quoted))
        elif _is_footnote(rows, shape):
            skipped.append(msg("Skipped the footnote on line {line}: “{text}”.", line=row.line, text=row.quoted))
        else:
            break
        rows.pop()
    for message in reversed(skipped):
        notes.tell(message)
    if earlier is not None and len(rows) > 3 and _matches(rows[-1], rows[:-1], shape, sums_only=True):
        notes.doubt(msg("Line {line} is the sum of the others. If it is a total, leave it out.", line=rows[-1].line))
    return rows[len(earlier or []) :]


def _summary_label(row: Row) -> str:
    label = re.sub(r"\s*([(（].*[)）]|[:：])$", "", row.label)
    return label if TOTAL(label) or _formulas(label) else ""


def _formulas(label: str) -> tuple[Callable[[list[float]], float], ...]:
    return next((found for words, found in _STATISTICS.items() if re.fullmatch(words, label, re.IGNORECASE)), ())


def _is_summary(row: Row, above: list[Row], complete: bool, shape: Shape) -> bool:
    if not (label := _summary_label(row)):
        return False
    place = row.filled[0]
    if place in shape.values:
        return True
    if any(other.texts[place : place + 1] == [row.label] for other in above):
        return False
    if not complete:
        return bool(TOTAL(label)) or row.line > above[-1].line + 1
    data = [other for other in above if not _summary_label(other)]
    return len(data) > 1 and _matches(row, data, shape, sums_only=False)


def _matches(row: Row, data: list[Row], shape: Shape, sums_only: bool) -> bool:
    """Whether the numbers of the row follow from those above it, to the digits that it shows."""
    places = [place for place in shape.values if row.kind(place) is Kind.NUMBER]
    formulas = (sum,) if sums_only else _formulas(_summary_label(row)) or (sum,)
    for decimal in ("point", "comma"):
        agreeing = 0
        for place in places:
            shown = number(row.texts[place], decimal)
            found = [number(other.texts[place], decimal) for other in data if other.kind(place) is Kind.NUMBER]
            column = [value for value in found if value is not None]
            # With no label to go by, two terms are too few: 0, 0, 1, 1 is a truth table.
            if shown is not None and (sum(map(bool, column)) > 2 if sums_only else len(column) > 1):
                digits = len(row.texts[place].partition("." if decimal == "point" else ",")[2])
                results = [formula(column) for formula in formulas if max(map(abs, column)) < 1e100]
                rounding = 0 if sums_only else 0.51 * 10.0**-digits
                agreeing += any(math.isclose(shown, x, rel_tol=1e-9, abs_tol=rounding) for x in results if x)
            if sums_only and not agreeing:
                break
        if agreeing >= (max(2, len(places)) if sums_only else max(1, len(places) / 2)):
            return True
    return False


def _is_footnote(rows: list[Row], shape: Shape) -> bool:
    row = rows[-1]
    if Kind.TEXT not in row.kinds:
        return False
    place = row.filled[0]
    ragged = len(row.cells) != shape.width
    out_of_place = place in shape.values and row.kinds[place] is Kind.TEXT
    alone = len(row.filled) == 1 and len(shape.used) > 1
    if _FOOTNOTE.match(" ".join(row.texts).strip()) or REMARK.match(row.label) or row.label.endswith((":", "：")):
        return ragged or out_of_place or alone
    if shape.fits(row) and not (ragged and out_of_place):
        return False
    # Notes come as a group, after an empty line.
    top = len(rows) - 1
    while top > 1 and rows[top].line == rows[top - 1].line + 1 and not shape.spans(rows[top - 1]):
        top -= 1
    apart = rows[top].line > rows[top - 1].line + 1
    if out_of_place:
        sentence = len(row.label) > 12
        return ragged or bool(re.search(r"\D[:：]", row.label)) or alone + apart + sentence > 1
    longest = max(len("".join(other.texts[place : place + 1])) for other in rows[:top])
    return alone and ((apart and ragged) or ((apart or ragged) and len(row.label) > max(12, 1.5 * longest)))

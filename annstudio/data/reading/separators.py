"""Finds what separates the cells of a text, and cuts lines that are aligned with spaces."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

from annstudio.core.text import msg
from annstudio.data.reading.cells import VALUES, Kind, any_number, is_mark, kind_of
from annstudio.data.reading.notes import Notes

_SYMBOLS = "\t;,|，；"
_SYMBOL = re.compile("[\t;,|]")
_BETWEEN_SPACES = re.compile(r'"(?:[^"]|"")*"(?!\S)|\S+')
_BETWEEN_GAPS = re.compile(r'"(?:[^"]|"")*"(?!\S)|\S+(?: \S+)*')
_NUMBERS_SIDE_BY_SIDE = re.compile(r"\d\.?\s+[-+.]?\d")
_REMARKS = ("#", "//", "```")
_CELLS_JUDGED = 12


def guess_separator(lines: Sequence[str], notes: Notes) -> str:
    """The separator that gives even rows of sensible cells, or "" for a single column.

    Evenness alone cannot tell: decimal commas and the spaces inside labels are just as regular.
    """
    lines = [line for line in lines if not line.lstrip().startswith(_REMARKS)] or lines
    text = "".join(lines)
    scores = {symbol: _score(_cut(lines, symbol)) for symbol in _SYMBOLS if symbol in text}
    if scores.get("\t") == max(scores.values(), default=0) > 0 and _tabs_are_enough(lines):
        return "\t"
    # Spaces also occur inside cells, so they have to do clearly better.
    scores[" "] = 0.75 * _score(list(map(space_cutter(lines), lines)))
    if not (best := max(scores.values())):
        return ""
    tied = [symbol for symbol, score in scores.items() if score == best]
    separator = tied[0] if len(tied) == 1 else _by_pattern(text, tied)
    if separator == " " and _spaces_lie_inside_cells(lines):
        return ""
    if separator == "," and _commas_lie_inside_numbers(lines, notes):
        return ""
    return separator


def space_cutter(lines: Sequence[str]) -> Callable[[str], list[str]]:
    """Cuts at any space, or only at wider gaps if that is more even. In aligned text, a gap can be an empty cell."""
    pattern = max((_BETWEEN_SPACES, _BETWEEN_GAPS), key=lambda way: _commonest([way.findall(x) for x in lines])[1])
    found = [list(pattern.finditer(line.expandtabs())) for line in lines]
    spans = _aligned_spans(found)

    def cut(line: str) -> list[str]:
        cells = pattern.findall(line)
        if spans and len(cells) != len(spans):
            cells = _placed(line.expandtabs(), spans) or cells
        return [
            cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells
        ]

    return cut


def _cut(lines: Sequence[str], symbol: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=symbol, skipinitialspace=True))
    except csv.Error:
        return []


def _commonest(rows: Sequence[Sequence[object]]) -> tuple[int, int]:
    """The usual number of cells in the rows that have several, and how many rows have it."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    return max(counts.items(), key=lambda item: item[::-1], default=(0, 0))


def _score(rows: list[list[str]]) -> float:
    width, even = _commonest(rows)
    cut = [row for row in rows if len(row) > 1]
    if not cut:
        return 0.0
    judged = [row[:_CELLS_JUDGED] + row[_CELLS_JUDGED:][-1:] for row in rows if len(row) == width][-30:]
    sense = fmean(_sense(cell) for row in judged for cell in row)
    # A stray comma or two in a single column of text.
    if (even < 2 and 2 * len(cut) <= len(rows)) or (sense < 0.7 and 3 * len(cut) < len(rows)):
        return 0.0
    return sense * (even + len(cut)) / (2 * len(rows))


def _sense(cell: str) -> float:
    if kind_of(cell) is not Kind.TEXT:
        return 1.0
    return 0.1 if _SYMBOL.search(cell) or _NUMBERS_SIDE_BY_SIDE.search(cell) else 0.6


def _tabs_are_enough(lines: Sequence[str]) -> bool:
    """Tabs also pad aligned text, but then they come unevenly or leave several numbers in one cell."""
    rows = [row for row in _cut(lines, "\t") if sum(map(bool, row)) > 1]
    cells = (cell for row in rows[-10:] for cell in row[:_CELLS_JUDGED])
    return len(set(map(len, rows))) == 1 and not any(map(_NUMBERS_SIDE_BY_SIDE.search, cells))


def _by_pattern(text: str, tied: list[str]) -> str:
    from clevercsv import Detector

    dialect = Detector().detect(text[:65536].replace("\0", ""), delimiters=tied)
    return dialect.delimiter if dialect and dialect.delimiter in tied else tied[0]


def _spaces_lie_inside_cells(lines: Sequence[str]) -> bool:
    rows = [_BETWEEN_SPACES.findall(line) for line in lines]
    width, even = _commonest(rows)
    whole = [kind_of(line) for line, row in zip(lines, rows, strict=True) if len(row) > 1]
    values = [[kind_of(cell) in VALUES for cell in row[:_CELLS_JUDGED]] for row in rows if len(row) == width]
    if 2 * whole.count(Kind.DATE) > len(whole):
        return len(rows[0]) != width or any(values[0])
    if whole.count(Kind.NUMBER) == len(whole) and any(len(row) == 1 and kind_of(row[0]) in VALUES for row in rows):
        return True
    if not any(map(any, values)):
        return even < len(rows) or (width < 3 and even < 4)
    # One name over cells such as "Sample 1" or "12 kg".
    return len(rows[0]) == 1 and width == 2 and all(sum(row) == 1 for row in values)


def _commas_lie_inside_numbers(lines: Sequence[str], notes: Notes) -> bool:
    if any(any_number(line) is None for line in lines if "," in line):
        return False
    bare = [line for line in lines if "," not in line and not is_mark(line.strip())]
    if bare and any(kind_of(line) is Kind.NUMBER for line in bare):
        return True
    if bare:
        notes.doubt(msg("Read as one column with commas inside its numbers. If there are more, set separator=comma."))
    elif len(lines) > 1 and any(re.search(r",0\d", line) for line in lines):
        notes.doubt(msg("The commas were taken to separate cells. If they are part of numbers, set separator=none."))
    return bool(bare)


def _aligned_spans(found: list[list[re.Match[str]]]) -> list[tuple[int, int]]:
    """From where to where each column runs, if the full lines keep their cells under one another."""
    usual, _ = _commonest(found)
    numeric = Counter(len(row) for row in found if len(row) >= usual and all(any_number(x[0]) is not None for x in row))
    width = max(numeric, default=usual)
    full = [row for row in found if len(row) == width]
    full = [row for row in full if any(kind_of(cell[0]) in VALUES for cell in row)] or full
    spans = [(min(x.start() for x in column), max(x.end() for x in column)) for column in zip(*full, strict=True)]
    padded = any("  " in row[0].string for row in full if row)
    return spans if padded and all(spans[at][1] < spans[at + 1][0] for at in range(len(spans) - 1)) else []


def _placed(line: str, spans: list[tuple[int, int]]) -> list[str] | None:
    """The cells of a line by where they stand, unless one straddles columns or two numbers share one."""
    cells = [""] * len(spans)
    for word in _BETWEEN_GAPS.finditer(line):
        under = [at for at, (start, end) in enumerate(spans) if word.start() < end and word.end() > start]
        if len(under) != 1 or cells[under[0]] or _NUMBERS_SIDE_BY_SIDE.search(word[0]):
            return None
        cells[under[0]] = word[0]
    return cells

"""Finds the table among the lines above it: titles, the header and rows of units."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from annstudio.core.errors import DataError
from annstudio.core.table import folded
from annstudio.core.text import counted, msg
from annstudio.data.reading.cells import VALUES, Kind, any_number, is_unit
from annstudio.data.reading.grid import Row
from annstudio.data.reading.notes import Notes
from annstudio.data.reading.options import ReadOptions

REMARK = re.compile(r"#(?![\w/]+[!?]?$)|//|```|%\s|~~~")
_RULE = re.compile(r"[-=_+:*─━ ]*[-=_─━]{3}[-=_+:*─━ ]*")
_LONE_NUMBER = re.compile(r"(?:^|[\s<>~≈约])[-+]?\d[\d.,]*$")
_ROWS_JUDGED = 150


@dataclass(frozen=True)
class Shape:
    """What the rows of data have in common."""

    width: int
    used: frozenset[int]
    values: dict[int, Kind]
    """The columns that hold numbers or dates."""

    def misfits(self, row: Row) -> list[int]:
        """Where the row has words, though the column has values."""
        return [place for place, kind in self.values.items() if row.kind(place) in (Kind.TEXT, _OTHER[kind])]

    def fits(self, row: Row) -> int:
        return sum(row.kind(place) is kind for place, kind in self.values.items())

    def cover(self, row: Row) -> int:
        return len(self.used.intersection(row.filled))

    def spans(self, row: Row) -> bool:
        unnamed_index = self.cover(row) == 1 and len(self.used) == 2 and min(self.used) not in row.filled
        return 2 * self.cover(row) > len(self.used) or unnamed_index


_OTHER = {Kind.NUMBER: Kind.DATE, Kind.DATE: Kind.TEXT}


@dataclass(frozen=True)
class Layout:
    shape: Shape
    header: Row | None
    names: list[str]
    """One for each place in a row; "" where there is none."""
    first_line: int


def is_decoration(row: Row, width: int) -> bool:
    """A ruled line, a code fence, or a comment that does not have the shape of a row."""
    label = row.label
    if all(_RULE.fullmatch(row.texts[place]) for place in row.filled):
        return width > 1 or len(label) > 3
    if label.startswith(("```", "~~~")):
        return True
    return bool(REMARK.match(label)) and (label in ("#", "//") or " " in label) and len(row.cells) != width


def find_layout(head: list[Row], options: ReadOptions, separator: str | None, pasted: bool, notes: Notes) -> Layout:
    """`head` holds the first rows that are not empty."""
    stretches = options.stretches()
    chosen = [row for row in head if any(first <= row.line <= last for first, last in stretches or [(1, row.line)])]
    below = [row for row in chosen if row.line > (options.header or 0)]
    if not below:
        raise DataError(msg("There are no rows of data on the chosen lines. Check header= and rows=."))
    shape = _shape(below[:_ROWS_JUDGED])
    if separator == " ":
        head = [_without_lead_in(row, shape) for row in head]
    rows = [row for row in head if not is_decoration(row, shape.width)] or head
    start = below[0].line
    if options.header:
        header = next((row for row in head if row.line == options.header), None)
        if header is None:
            raise DataError(msg("Line {line} is empty, so it cannot be the header.", line=options.header))
    elif options.header == 0:
        header = None
    else:
        header = _header(rows, shape, start, separator == " ", pasted, notes)
    if header is not None:
        start = max(start, header.line + 1)
    body = [row for row in rows if row.line >= start]
    if not body:
        raise no_data()
    if header is None and not stretches:
        body = body[_titles(body, shape, options.header == 0) :]
    names, group_line = _names(header, rows, body, shape, notes)
    if not stretches:
        top = (header or body[0]).line
        _tell_skipped([row for row in head if row.line < top and row.line != group_line], shape, notes)
        body = body[_under_header(body, header, shape, notes) :] if header else body
    notes.guesses["header"] = header.line if header else 0
    return Layout(shape, header, names, body[0].line)


def no_data() -> DataError:
    return DataError(msg("There is a header, but no rows of data below it. If that line is data, set header=0."))


def _shape(rows: list[Row]) -> Shape:
    rows = [row for row in rows if not REMARK.match(row.label)] or rows
    valued = [row for row in rows if row.has_values]
    fullest = Counter(len(row.filled) for row in rows[len(rows) // 2 :]).most_common(1)[0][0]
    full = [row for row in rows[len(rows) // 2 :] if len(row.filled) >= fullest]
    # A stray number among rows of labels makes no column of values.
    if 3 * sum(row.has_values for row in full) < len(full) and len(valued) < 0.3 * len(rows):
        valued = []
    typical = valued or rows
    widths = Counter(len(row.cells) for row in typical)
    width = max(widths, key=lambda count: (widths[count] * min(count, 3), count))
    typical = [row for row in typical if len(row.cells) == width]
    used, values = set(), {}
    for place, column in enumerate(zip(*(row.kinds for row in typical), strict=True)):
        if 4 * column.count(Kind.EMPTY) <= 3 * len(column):
            used.add(place)
        kind = max(VALUES, key=column.count)
        if valued and column.count(kind) >= max(1, column.count(Kind.TEXT)):
            values[place] = kind
    return Shape(width, frozenset(used), values)


def _without_lead_in(row: Row, shape: Shape) -> Row:
    """Between spaces, "# x y", "Data: x y" and "x (m) y (s)" each name two columns."""
    if len(row.cells) <= shape.width or row.has_values:
        return row
    words = row.texts[1:] if row.label in ("#", "%", "//") or row.label.endswith(":") else row.texts
    if len(words) > shape.width:
        words = re.sub(r"\n(?=[(\[（])", " ", "\n".join(words)).split("\n")
    return Row(row.line, words) if len(words) == shape.width else row


def _is_data(row: Row, shape: Shape) -> bool:
    if row.label.endswith((":", "：")) or (REMARK.match(row.label) and " " in row.label):
        return False
    misfits, fits = shape.misfits(row), shape.fits(row)
    dirty = sum(bool(_LONE_NUMBER.search(row.texts[place])) for place in misfits)
    whole = shape.spans(row) or not misfits
    return whole and fits > len(misfits) - dirty and (len(row.cells) >= shape.width or shape.spans(row))


def _is_heading(row: Row, shape: Shape, spaced: bool) -> bool:
    if spaced and len(row.cells) not in (shape.width, shape.width - 1):
        return False
    if row.label.endswith((":", "：")) and not all(row.texts[place].endswith((":", "：")) for place in row.filled):
        return False
    if REMARK.match(row.label) and shape.cover(row) < len(shape.used):
        return False
    return shape.spans(row) and (Kind.TEXT in row.kinds or bool(shape.misfits(row)))


def _header(rows: list[Row], shape: Shape, start: int, spaced: bool, pasted: bool, notes: Notes) -> Row | None:
    if not shape.values:
        return _header_over_labels(rows, shape, start, spaced, pasted, notes)
    end = next((at for at, row in enumerate(rows) if row.line >= start and _is_data(row, shape)), len(rows))
    end = _past_details(rows, end, shape, spaced) if start <= rows[0].line else end
    first_data = end
    while end and _is_data(rows[end - 1], shape):
        end -= 1
    headings = [row for row in rows[:end] if shape.misfits(row) and _is_heading(row, shape, spaced)]
    headings = [row for row in headings if not _is_data(row, shape)]
    # Names such as t and V are also units, so units only count under another heading.
    headings = [row for at, row in enumerate(headings) if not (at and _are_units(row, headings[at - 1], shape))]
    together = headings[-1:]
    for row in reversed(headings[:-1]):
        if together[0].line - row.line > 1:
            break
        together.insert(0, row)
    if together:
        whole = [row for row in together if not REMARK.match(row.label) and _names_all(row, shape)]
        # Of two full headings the lower has the names, unless it may be units, or data with one slip.
        if len(whole) > 1 and len(shape.misfits(whole[1])) > 1 and not any(map(_is_plainly_unit, whole[1].texts)):
            return whole[1]
        return whole[0] if whole else max(reversed(together), key=shape.cover)
    if end and not spaced and _is_short_header(rows[end - 1], shape):
        return rows[end - 1]
    if end == first_data < len(rows) - 1 and _are_numbered_names(rows[end], rows[end + 1 : end + 6], shape):
        return _doubted(rows[end], notes)
    return None


def _doubted(header: Row, notes: Notes) -> Row:
    notes.doubt(
        msg("Line {line} was read as the column names. If it is data, set the header line to 0.", line=header.line)
    )
    return header


def _is_plainly_unit(text: str) -> bool:
    return is_unit(text) and not text.isalpha()


def _names_all(row: Row, shape: Shape) -> bool:
    return len({row.texts[place] for place in shape.used.intersection(row.filled)}) == len(shape.used)


def _is_short_header(row: Row, shape: Shape) -> bool:
    """Too few names, as when decimal commas were saved between commas. Taken as a header, it gets the rows refused."""
    words = all(kind is Kind.TEXT and " " not in text for kind, text in zip(row.kinds, row.texts, strict=True))
    return words and 1 < len(row.cells) < shape.width and not row.label.endswith((":", "："))


def _past_details(rows: list[Row], first_data: int, shape: Shape, spaced: bool) -> int:
    """Lines such as "Rate,10" look like data. A header after them shows that they are not."""
    for at in range(first_data + 1, min(len(rows) // 2 + 1, len(rows) - 1, 60)):
        row = rows[at]
        if shape.fits(row) or not shape.misfits(row) or not _is_heading(row, shape, spaced):
            continue
        apart = row.line > rows[at - 1].line + 1
        narrower = all(shape.cover(above) < shape.cover(row) for above in rows[:at])
        keyed = all(above.kinds[0] is Kind.TEXT and above.texts != row.texts for above in rows[:at])
        if keyed and (apart or narrower):
            return next((later for later in range(at, len(rows)) if _is_data(rows[later], shape)), first_data)
    return first_data


def _header_over_labels(
    rows: list[Row], shape: Shape, start: int, spaced: bool, pasted: bool, notes: Notes
) -> Row | None:
    """With no numbers to go by, the first full row is the header unless its cells come again below."""
    full = [row for row in rows[:_ROWS_JUDGED] if _is_heading(row, shape, spaced)]
    if not full or (pasted and len(rows) == 1):
        return None
    first = next((row for row in full[:2] if shape.cover(row) == len(shape.used)), full[0])
    if len(full) > 2 and len(shape.used) == 1 and full[1].line > first.line + 1 and full[2].line == full[1].line + 1:
        first = full[1]
    if _repeats_labels(first, [row for row in rows if row.line > first.line], shape):
        return None
    return _doubted(first, notes) if pasted else first


def _repeats_labels(row: Row, others: list[Row], shape: Shape) -> bool:
    places = [place for place in row.filled if place not in shape.values]
    if len(places) > 1:
        others = [other for other in others if other.texts != row.texts] or others
    again = sum(any(other.texts[place : place + 1] == [row.texts[place]] for other in others) for place in places)
    return 2 * again >= len(places) > 0


def _are_numbered_names(row: Row, following: list[Row], shape: Shape) -> bool:
    """Years, wavelengths or 0, 1, 2 as names: they climb evenly, and the rows below do not."""

    def steps(of: Row) -> list[float]:
        numbers = [any_number(cell) or 0 for cell, kind in zip(of.cells, of.kinds, strict=True) if kind is Kind.NUMBER]
        return [round(after - before, 9) for before, after in pairwise(numbers)]

    def climbs(of: Row) -> bool:
        return len(found := steps(of)) > 0 and min(found) > 0 and max(found) <= 1.1 * min(found)

    if not climbs(row) or all(map(climbs, following)):
        return False
    numbers = [text for text, kind in zip(row.texts, row.kinds, strict=True) if kind is Kind.NUMBER]
    if any(not _LONE_NUMBER.search(row.texts[place]) for place in shape.misfits(row)) or len(numbers) >= 8:
        return True
    if all(re.fullmatch(r"(19|20)\d\d", text) for text in numbers):
        return not any(re.fullmatch(r"(19|20)\d\d", text) for text in following[0].texts)
    fractions = all(any("." in text for text in other.texts) for other in following)
    return numbers[:2] == ["0", "1"] and (not row.texts[0] or (len(numbers) > 2 and fractions))


def _are_units(row: Row, header: Row, shape: Shape) -> bool:
    over_values = [row.texts[place] for place in row.filled if place in shape.values and row.texts[place] != "1"]
    # Half of them is enough only if one could be no name: "day" and "use" are names.
    evidence = 2 * sum(map(is_unit, over_values)) + any(map(_is_plainly_unit, over_values))
    if evidence <= len(over_values) or row.line > header.line + 2:
        return False
    if any(row.kind(place) in VALUES and row.texts[place] != "1" for place in row.filled):
        return False
    if not shape.misfits(row):  # dashes alone: blanks, if the row has a label or a mark
        return all(is_unit(row.texts[place]) and row.texts[place].lower() != "n/a" for place in row.filled)
    return _names_all(header, shape) or not all(text.isalpha() for text in over_values)


def _under_header(body: list[Row], header: Row, shape: Shape, notes: Notes) -> int:
    """How many rows below the header are units or further headings."""
    for at, row in enumerate(body[:-1][:3]):
        if _are_units(row, header, shape):
            notes.tell(msg("Skipped the units on line {line}: “{text}”.", line=row.line, text=row.quoted))
        elif len(shape.misfits(row)) > 1 and not shape.fits(row):
            notes.doubt(msg("Skipped line {line} as a second header: “{text}”.", line=row.line, text=row.quoted))
        else:
            return at
    return len(body[:-1][:3])


def _titles(rows: list[Row], shape: Shape, told_no_header: bool) -> int:
    """How many rows above a table with no header are not part of it."""
    for at, row in enumerate(rows):
        ragged = len(row.cells) != shape.width
        apart = at + 1 < len(rows) and rows[at + 1].line > row.line + 1
        wordy = Kind.TEXT in row.kinds and (ragged or apart or bool(shape.misfits(row)) or row.label.endswith(":"))
        if (_is_data(row, shape) and not ragged) or not wordy or (told_no_header and shape.spans(row) and not ragged):
            return at
        if not ragged and shape.spans(row) and not row.label.endswith((":", "：")) and not REMARK.match(row.label):
            return at
    return 0


def _tell_skipped(rows: list[Row], shape: Shape, notes: Notes) -> None:
    if rows:
        notes.doubtful |= any((shape.fits(row) or len(row.filled) > 1) and not REMARK.match(row.label) for row in rows)
        notes.tell(
            counted(
                len(rows),
                "Skipped the title on line {lines}: {texts}.",
                "Skipped the title on lines {lines}: {texts}.",
                lines=[row.line for row in rows],
                texts=[f"“{row.quoted}”" for row in rows[:3]],
            )
        )


def _names(header: Row | None, rows: list[Row], body: list[Row], shape: Shape, notes: Notes) -> tuple[list[str], int]:
    """The names, and the line of the group names above them if those were needed."""
    if header is None:
        return [""] * shape.width, 0
    names = [" ".join(text.split()) if "\n" in text else text for text in header.texts]
    names[0] = re.sub(r"^#\s+(?!of\b)(?=\S)", "", names[0])
    if len(names) == shape.width - 1 and _has_row_names(body[:_ROWS_JUDGED], shape):
        notes.doubt(msg("The header is one name short, so the first column was taken for the names of the rows."))
        return ["", *names], 0
    above = next((row for row in rows if row.line == header.line - 1 and len(row.filled) > 1), None)
    counts = Counter(map(folded, names))
    if above is None or all(
        names[place] and counts[folded(names[place])] == 1 for place in shape.used if place < len(names)
    ):
        return names, 0
    group = ""
    for place, name in enumerate(names):
        own = above.texts[place] if place < len(above.cells) else ""
        group = own or group
        if not name or counts[folded(name)] > 1:
            names[place] = f"{group} {name}".strip() if name else own
    notes.tell(msg("The names on lines {first} and {second} were joined.", first=above.line, second=header.line))
    return names, above.line


def _has_row_names(body: list[Row], shape: Shape) -> bool:
    """As R writes them: every row starts with a label of its own, or with its number."""
    firsts = [row.texts[0] for row in body]
    if any(len(row.cells) != shape.width or not row.texts[-1] for row in body):
        return False
    numbered = len(body) > 2 and firsts in ([str(n + base) for n in range(len(body))] for base in (0, 1))
    return numbered or (0 not in shape.values and len(set(firsts)) == len(firsts) > 1)

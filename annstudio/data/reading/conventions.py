"""Settles the decimal mark and the order of dates from the file as a whole, or asks."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.text import msg
from annstudio.data.reading.cells import number
from annstudio.data.reading.columns import Column
from annstudio.data.reading.dates import ORDERS, WrittenDates
from annstudio.data.reading.notes import Notes

_HAS_MARK = re.compile("[.,．，]").search
_ENOUGH_VOTES = 200


def decimal_shown_by(words: Iterable[str], separator: str | None) -> str | None:
    """The mark that the numbers themselves show, as 0.5 and 1.234,5 do and 1,234 does not."""
    votes: Counter[str] = Counter()
    for word in filter(_HAS_MARK, words):
        fitting = [mark for mark in ("point", "comma") if number(word, mark) is not None]
        if len(fitting) == 1:
            votes[fitting[0]] += 1
            if votes[fitting[0]] >= _ENOUGH_VOTES:
                break
    if votes["point"] and (separator == "," or votes["point"] >= votes["comma"]):
        return "point"
    return "comma" if votes else None


def settle_decimal(columns: Sequence[Column], separator: str | None, partial: bool, notes: Notes) -> str | None:
    """None if the rows that may tell were not read."""
    if shown := decimal_shown_by((column.bare(word) for column in columns for word in column.words), separator):
        return shown
    for column in columns:
        for code, word in enumerate(column.words):
            if not _HAS_MARK(word) or number(column.bare(word), "point") == number(column.bare(word), "comma"):
                continue
            # Where commas separate cells they are not decimal marks, and only semicolons hint at a thousands point.
            if separator == "," or ("," not in word and "，" not in word and separator != ";"):
                continue
            question = msg(
                "Line {line}: “{text}” in “{column}” may have a decimal mark or a thousands mark, and nothing in the "
                "file tells which. Set decimal=point or decimal=comma.",
                line=column.first_line(code),
                text=word,
                column=column.name,
            )
            if not partial:
                raise DataError(question)
            notes.doubt(question)
            return None
    return "point"


def fitting_orders(dates: WrittenDates) -> list[str]:
    """The orders that read the most of these dates, less those that would only repeat another's reading."""
    if not (unsettled := _unsettled(dates)).any():
        return []
    readings = {order: dates.meanings[order][unsettled] for order in ORDERS}
    misses = {order: np.isnat(found).sum() for order, found in readings.items()}
    orders = [order for order in ORDERS if misses[order] == min(misses.values())]
    if "ymd" in orders and len(orders) > 1:
        # 26/01/13, 26/01/14 are neighbouring days, not years apart.
        spans = {order: _days_spanned(readings[order]) for order in orders}
        others = min(spans[order] for order in orders[:-1])
        orders = ["ymd"] if 10 * spans["ymd"] < others else orders[:-1] if others < spans["ymd"] else orders
    return orders


def settle_order(column: Column, dates: WrittenDates, elsewhere: set[str], partial: bool, notes: Notes) -> str:
    """`elsewhere` holds the orders that the file's columns prove."""
    if column.options.date_order or not (orders := fitting_orders(dates)):
        return column.options.date_order or ""
    hints = [{order for order in ORDERS if re.search(r"+\W".join(order), column.name.lower())}, elsewhere]
    for hint in hints:
        orders = narrowed if len(narrowed := [order for order in orders if order in hint]) == 1 else orders
    first, *others = (dates.meanings[order].view(np.int64) for order in orders)
    differing = np.flatnonzero(np.any([first != other for other in others], axis=0))
    code = int(differing[0]) if len(differing) else None
    # Dates with points are written day first everywhere.
    if code is not None and not re.match(r"\d+\.\d+\.\d{4}", column.words[code]):
        question = msg(
            "Line {line}: in “{text}” of “{column}”, the day cannot be told from the month. Choose the date order: "
            "day first (date_order=dmy), month first (mdy) or year first (ymd). Or read the column as text.",
            line=column.first_line(code),
            text=column.words[code],
            column=column.name,
        )
        if not partial:
            raise DataError(question)
        notes.doubt(question)
        return orders[0]
    notes.guesses.setdefault("date_order", orders[0])
    short_year = not np.isnat(dates.meanings["ymd"][_unsettled(dates)]).all()
    (notes.doubt if short_year else notes.tell)(
        {
            "dmy": msg("The dates in “{column}” were read day first.", column=column.name),
            "mdy": msg("The dates in “{column}” were read month first.", column=column.name),
            "ymd": msg("The dates in “{column}” were read year first.", column=column.name),
        }[orders[0]]
    )
    return orders[0]


def _unsettled(dates: WrittenDates) -> Array:
    """Which are dates whose reading depends on the order."""
    unread = np.all([np.isnat(dates.meanings[order]) for order in ORDERS], axis=0)
    return np.isnat(dates.meanings[""]) & ~unread


def _days_spanned(dates: Array) -> int:
    return int(np.ptp(dates[~np.isnat(dates)]) // np.timedelta64(1, "D"))

"""Dates as people write them. Whether the day or the month comes first is settled per column, never per cell."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

import numpy as np

from annstudio.core.arrays import Array
from annstudio.data.reading.pieces import each, pieces, shapes_of

ORDERS = ("dmy", "mdy", "ymd")

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": 9} | {
    spelling: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?(?:星期|周)[一二三四五六日天]")
_TIME = re.compile(
    r"(?P<early>上午|下午)? ?(?P<hour>\d\d?)"
    r"(?:[时点]|[:.时点](?P<minute>\d\d?)(?:分|[:.分](?P<second>\d\d?(?:[.,]\d+)?)秒?)?)"
    r" ?(?P<late>am|pm)? ?(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?"
)
_CLOCK = re.compile(rf"(?:,? |t|(?<=[日号]))(?P<time>{_TIME.pattern})$")
_YEAR_FIRST = re.compile(r"(\d{4})(?:([-/.])(\d\d?)\2(\d\d?)|[-/](\d\d?))")
_CHINESE = re.compile(r"(\d{4}|\d\d) ?年 ?(\d\d?) ?月(?: ?(\d\d?) ?[日号]?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_NAMED = (
    re.compile(r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]{3,9})\.?,?[-/ ]?(?P<year>\d{4}|\d\d)"),
    re.compile(r"(?P<month>[a-z]{3,9})\.?[-/ ](?:(?P<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ])?(?P<year>\d{4})"),
    re.compile(r"(?P<year>\d{4})[-/ ](?P<month>[a-z]{3,9})(?:[-/ ](?P<day>\d\d?))?"),
    re.compile(r"(?P<month>\d\d?)/(?P<year>(?:19|20)\d\d)(?P<day>)"),
)
_ISO = re.compile(r"[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?", re.ASCII).fullmatch
_YEARS = range(1000, 3000)
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
_NEVER = np.datetime64("NaT", "us")
_LENGTHS = range(6, 61)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class WrittenDates:
    """What `written_date` makes of each of many texts."""

    meanings: dict[str, Array]
    """By order, with NaT for no date. Under "", only those whose spelling leaves no choice."""
    shifted: bool = False
    """Some named a time zone, and were moved to UTC."""


def written_date(text: str) -> dict[str, datetime]:
    """Its meanings by order, or under "" alone where the spelling leaves no choice. None at all if it is no date."""
    if len(text) not in _LENGTHS:
        return {}
    day, clock = _halves(_plain(text))
    time = _time_of_day(clock)
    return {} if time is None else {order: date + time for order, date in _days(day).items()}


def written_dates(texts: Sequence[str]) -> WrittenDates:
    """A long log has a new stamp on each line but few days and times of day, so each of those is read once."""
    if (quick := _iso_dates(texts)) is not None:
        return WrittenDates(dict.fromkeys(("", *ORDERS), quick))
    days, clocks = _Numbering(), _Numbering()
    day_of: list[int] = []
    clock_of: list[int] = []
    cuts_of = cache(_cuts)
    for piece in pieces(texts):
        for text, cuts in zip(piece, map(cuts_of, shapes_of(piece)), strict=True):
            day, clock = (text[: cuts[0]], text[cuts[1] :]) if cuts else _halves(_plain(text))
            day_of.append(days[day])
            clock_of.append(clocks[clock])
    found, lowered = each(lambda day: _days(_plain(day)), list(days)), each(str.lower, list(clocks))
    day_at, clock_at = np.array(day_of, np.intp), np.array(clock_of, np.intp)
    times = np.array(each(lambda clock: _microseconds(_time_of_day(clock)), lowered), "m8[us]")[clock_at]

    def meant(order: str) -> Array:
        dates = each(lambda own: np.datetime64(own.get("") or own.get(order), "us"), found)
        return np.array(dates, _NEVER.dtype)[day_at] + times

    meanings = {order: meant(order) for order in ("", *ORDERS)}
    read = np.array(list(map(bool, found)))[day_at] & ~np.isnat(times)
    return WrittenDates(meanings, bool(np.array(each(_names_zone, lowered))[clock_at[read]].any()))


class _Numbering(dict[str, int]):
    def __missing__(self, text: str) -> int:
        self[text] = position = len(self)
        return position


def _iso_dates(texts: Sequence[str]) -> Array | None:
    """All at once, if all are written as 2026-01-31 12:00 or are empty: long logs mostly are."""
    found = [np.empty(0, _NEVER.dtype)]
    for piece in pieces(texts):
        if not all(map(_ISO, set(shapes_of(piece)) - {""})):
            return None
        try:
            found.append(np.array(piece, _NEVER.dtype))
        except ValueError:
            return None
    dates = np.concatenate(found)
    first, last = (np.datetime64(str(year), "us") for year in (_YEARS.start, _YEARS.stop))
    return None if np.any((dates < first) | (dates >= last)) else dates


def _cuts(shape: str) -> tuple[int, int] | None:
    """Where the day ends and the time begins in texts of this shape. None if they must be made plain first."""
    if len(shape) not in _LENGTHS:
        return 0, len(shape)
    if not (clock := _CLOCK.search(_plain(shape))):
        return len(shape), len(shape)
    return (-len(clock[0]), -len(clock["time"])) if shape.lower().endswith(clock[0]) else None


def _plain(text: str) -> str:
    return _WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", text).lower().split()))


def _halves(plain: str) -> tuple[str, str]:
    """The day, and the time of day if there is one."""
    clock = _CLOCK.search(plain)
    return (plain[: clock.start()], clock["time"]) if clock else (plain, "")


def _days(plain: str) -> dict[str, datetime]:
    return {order: date for order, fields in _fields(plain.strip()).items() if (date := _date(*fields))}


def _names_zone(clock: str) -> bool:
    return "+" in clock or "-" in clock


def _microseconds(time: timedelta | None) -> int | None:
    """Numpy takes whole numbers many times faster than it takes timedeltas."""
    return None if time is None else time // _MICROSECOND


def date_from_number(value: float) -> np.datetime64:
    """A year, digits such as 20260131, or a spreadsheet's count of days. NaT if it is none of them."""
    digits = f"{value:.0f}" if value.is_integer() else ""
    date = None
    if len(digits) in (4, 6, 8) and value > 0:
        date = _date(digits[:4], digits[4:6], digits[6:])
    if date is None and 60 < value < 100_000:
        date = _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(value * 86400))
    return _NEVER if date is None else np.datetime64(date, "us")


def in_seconds_if_whole(dates: Array) -> Array:
    seconds = dates.astype("datetime64[s]")
    return seconds if np.array_equal(seconds, dates, equal_nan=True) else dates


def _fields(text: str) -> dict[str, tuple[str, str, str]]:
    """Year, month and day under each order that the spelling allows."""
    if found := _YEAR_FIRST.fullmatch(text):
        return {"": (found[1], found[3] or found[5], found[4])}
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, last = found.groups()
        if mark == "." and len(text) < 8:  # a version or a section, such as 1.2.10
            return {}
        fields = {"dmy": (last, second, first), "mdy": (last, first, second)}
        return fields | {"ymd": (first, second, last)} if len(first) == len(last) else fields
    if found := _CHINESE.fullmatch(text):
        return {"": (found[1], found[2], found[3])}
    for pattern in _NAMED:
        if (found := pattern.fullmatch(text)) and (found["month"] in _MONTHS or found["month"].isdecimal()):
            return {"": (found["year"], str(_MONTHS.get(found["month"], found["month"])), found["day"])}
    return {}


def _date(year: str, month: str, day: str) -> datetime | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 50 else 1900
    try:
        date = datetime(century + int(year), int(month or 1), int(day or 1))
    except ValueError:
        return None
    return date if date.year in _YEARS else None


def _time_of_day(text: str) -> timedelta | None:
    if not (clock := _TIME.fullmatch(text)):
        return None if text else timedelta()
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    second = float((clock["second"] or "0").replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        return None
    if half := clock["early"] or clock["late"]:
        hour = hour % 12 + (12 if half in ("pm", "下午") else 0)
    zone = 60 * int(clock["hours"] or 0) + int(clock["minutes"] or 0)
    return timedelta(0, 60 * (60 * hour + minute + (zone if clock["side"] == "-" else -zone))) + timedelta(0, second)

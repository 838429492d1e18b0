"""Dates as people write them. Whether the day or the month comes first is settled per column, never per cell."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from annstudio.core.arrays import Array

ORDERS = ("dmy", "mdy", "ymd")

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": 9} | {
    spelling: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? | ?(?:星期|周)[一二三四五六日天]")
_CLOCK = re.compile(
    r"(?:,? |t|(?<=[日号]))(?P<early>上午|下午)? ?(?P<hour>\d\d?)"
    r"(?:[时点]|[:.时点](?P<minute>\d\d?)(?:分|[:.分](?P<second>\d\d?(?:[.,]\d+)?)秒?)?)"
    r" ?(?P<late>am|pm)? ?(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?$"
)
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


class WrittenDate(NamedTuple):
    meanings: dict[str, datetime]
    """By order, or under "" alone where the spelling leaves no choice."""
    shifted: bool = False
    """It named a time zone, and was moved to UTC."""

    def meaning(self, order: str) -> datetime | None:
        return self.meanings.get("") or self.meanings.get(order)


def written_date(text: str) -> WrittenDate | None:
    if not 6 <= len(text) <= 60:
        return None
    text = _WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", text).lower().split()))
    clock = _CLOCK.search(text)
    if (time := _time_of_day(clock) if clock else timedelta()) is None:
        return None
    meanings = {}
    for order, (year, month, day) in _fields(text[: clock.start()].strip() if clock else text).items():
        if (date := _date(year, month, day)) is not None:
            meanings[order] = date + time
    return WrittenDate(meanings, bool(clock and clock["side"])) if meanings else None


def iso_dates(texts: Sequence[str]) -> Array | None:
    """All at once, if all are written as 2026-01-31 12:00 or are empty: long logs mostly are."""
    if not all(map(_ISO, filter(None, texts))):
        return None
    try:
        return np.array(texts, dtype=_NEVER.dtype)
    except ValueError:
        return None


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


def _time_of_day(clock: re.Match[str]) -> timedelta | None:
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    second = float((clock["second"] or "0").replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        return None
    if half := clock["early"] or clock["late"]:
        hour = hour % 12 + (12 if half in ("pm", "下午") else 0)
    zone = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    return timedelta(hours=hour, minutes=minute, seconds=second) + (zone if clock["side"] == "-" else -zone)

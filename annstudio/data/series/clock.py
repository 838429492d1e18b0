"""Finding a table's time, and how far apart its rows are."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.table import Table, is_date, is_number, is_text
from annstudio.core.text import Message, counted, msg
from annstudio.data.split import distinct

_TIME_NAME = re.compile(
    r"(t|k|n|time|timestamp|date|year|yr|month|week|day|hour|minute|second|step|period|sample|index"
    r"|时间|时刻|日期|年|年份|年度|月份|序号)\s*([(（\[/_ ].*)?",
    re.IGNORECASE,
)
_YEAR, _MONTH = re.compile(r"year|yr|年份?|年度", re.IGNORECASE), re.compile(r"month|mon|月份?", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d))?")
_DAY = 86_400


@dataclass(frozen=True)
class Clock:
    """Times as plain numbers, called ticks: months, weekdays or seconds since 1970, or the column's own numbers."""

    columns: tuple[str, ...] = ()
    """One column; a date and a time of day; a year and a month; or none, to count the rows."""
    unit: str = "number"
    step: float = 1.0
    day: int = 1
    """For months: the day of the month, or 0 for its last."""

    @classmethod
    def of(cls, columns: Sequence[str], times: Array) -> "Clock":
        """`times` are sorted and distinct."""
        unit, day = "number", 1
        if is_date(times):
            unit, days = "second", times.astype("M8[D]")
            in_month = (days - days.astype("M8[M]")).astype(int) + 1
            month_ends = (days + 1).astype("M8[M]") != days.astype("M8[M]")
            if np.all(days == times) and (month_ends.all() or np.ptp(in_month) == 0):
                unit, day = "month", 0 if month_ends.all() else int(in_month[0])
            elif np.all(days == times) and np.is_busday(days).all() and np.median(np.diff(days).astype(int)) == 1:
                unit = "weekday" if len(days) > 5 else unit
        gaps = np.sort(np.diff(cls(unit=unit).ticks(times)))
        # The lower quartile, since absent rows only ever lengthen a gap. Its neighbours average out any jitter.
        usual = gaps[len(gaps) // 4] if gaps.size else 1.0
        step = float(np.median(gaps[gaps < 1.5 * usual])) if gaps.size else 1.0
        return cls(tuple(columns), unit, float(f"{step:.10g}"), day)

    @property
    def name(self) -> str:
        return self.columns[0] if self.columns else "step"

    def checked(self, times: Array) -> Array:
        if is_text(times) or is_date(times) == (self.unit == "number"):
            raise DataError(msg("“{name}” does not hold the sort of time that the network knows.", name=self.name))
        return times

    def ticks(self, times: Array) -> Array:
        if self.unit == "month":
            return times.astype("M8[M]").astype(float)
        if self.unit == "weekday":
            return np.busday_count(np.datetime64(0, "D"), times.astype("M8[D]")).astype(float)
        return (times - np.datetime64(0, "s")) / np.timedelta64(1, "s") if self.unit == "second" else times

    def times(self, ticks: Array) -> Array:
        if self.unit == "number":
            return np.round(ticks, 9 - int(np.floor(np.log10(self.step))))
        if self.unit == "second":
            return np.rint(ticks * 1000).astype(np.int64).astype("M8[ms]")
        whole = np.rint(ticks).astype(np.int64)
        if self.unit == "weekday":
            return np.busday_offset(np.datetime64(0, "D"), whole).astype("M8[s]")
        first, after = (months.astype("M8[M]").astype("M8[D]") for months in (whole, whole + 1))
        return (np.minimum(first + self.day - 1, after - 1) if self.day else after - 1).astype("M8[s]")

    @property
    def calendar_seasons(self) -> tuple[int, ...]:
        """How many steps make up the cycles that a calendar suggests."""
        cycles = {"month": (12,), "weekday": (5,), "second": (_DAY, 7 * _DAY, 364 * _DAY * (self.step == 7 * _DAY))}
        counts = (cycle / self.step for cycle in cycles.get(self.unit, ()))
        return tuple(round(count) for count in counts if count >= 2 and abs(count - round(count)) < 0.01)

    @property
    def interval(self) -> Message:
        """The step, in words."""
        whole = round(self.step)
        if self.unit == "month":
            return (
                counted(whole // 12, "a year", "{n} years")
                if whole % 12 == 0
                else counted(whole, "a month", "{n} months")
            )
        if self.unit == "weekday":
            return counted(whole, "a weekday", "{n} weekdays")
        if self.unit == "number":
            return msg("{n}", n=self.step)
        if self.step % _DAY == 0:
            return counted(whole // _DAY, "a day", "{n} days")
        if self.step % 3600 == 0:
            return counted(whole // 3600, "an hour", "{n} hours")
        return counted(whole // 60, "a minute", "{n} minutes") if self.step % 60 == 0 else msg("{n} s", n=self.step)


def time_columns(table: Table, chosen: str | None, taken: Collection[str]) -> tuple[str, ...]:
    """The columns that tell the time: a date, or else a number that is named like a time or counts the rows."""
    free = [name for name in table if name not in taken]
    numbers = [name for name in free if is_number(table[name])]
    year, month = (next(filter(pattern.fullmatch, numbers), None) for pattern in (_YEAR, _MONTH))
    first = table.require(chosen) if chosen else next((name for name in free if is_date(table[name])), None)
    if first and is_text(table[first]):
        raise DataError(msg("The time column “{name}” holds text. Read it as dates, or choose another.", name=first))
    if (
        year
        and month
        and first in (None, year)
        and _repeats(table[year])
        and not _repeats(times_in(table, (year, month)))
    ):
        return year, month
    if first and is_date(table[first]) and _repeats(table[first]):
        clocks = (
            name
            for name in free
            if is_text(table[name]) and all(map(_TIME_OF_DAY.fullmatch, filter(None, map(str.strip, table[name]))))
        )
        return (first, clock) if (clock := next(clocks, None)) else (first,)
    if first:
        return (first,)
    counters = [name for name in numbers[:1] if np.array_equal(table[name] - table[name][0], np.arange(table.rows))]
    named = [name for name in numbers if _TIME_NAME.fullmatch(name.strip()) and not _repeats(table[name])]
    return tuple((named or counters)[:1])


def times_in(table: Table, columns: Sequence[str]) -> Array:
    """Dates or numbers, with a blank where a row has no time."""
    if not columns:
        return np.arange(1.0, table.rows + 1)
    first, *rest = (table.require(name) for name in columns)
    if not rest:
        return table[first]
    if is_number(table[first]):
        months = (table[first] - 1970) * 12 + table[rest[0]] - 1
        return np.where(np.isnan(months), np.datetime64("NaT"), np.nan_to_num(months).astype(np.int64).astype("M8[M]"))
    codes, labels = table.labels(rest[0])
    found = (_TIME_OF_DAY.fullmatch(label) for label in labels)
    seconds = [int(one[1]) * 3600 + int(one[2]) * 60 + int(one[3] or 0) if one else "NaT" for one in found]
    return table[first] + np.array([*seconds, "NaT"], dtype=object).astype("m8[s]")[codes]


def _repeats(times: Array) -> bool:
    return distinct(times[~np.isnan(times)]) + bool(np.isnan(times).any()) < 0.8 * len(times)

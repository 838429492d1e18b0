"""Which column a table of values over time is most likely about."""

import re
from collections.abc import Sequence

import numpy as np

from annstudio.core.table import Table

_UNIT = r"(year|yr|quarter|month|week|day|hour|minute)"
_CALENDAR = re.compile(
    rf"{_UNIT}(of(the)?{_UNIT}|number|num|no)?|weekday|season|dow|doy|年份?|年度|季度|季节|月份?|周次?|星期几?|日|小时"
)


def guessed_subject(table: Table, numbers: Sequence[str]) -> tuple[str, ...]:
    """The last of these columns. A table that ends with flags or the calendar begins with its subject instead."""
    if numbers and not _is_measured(table, numbers[-1]):
        return (next((name for name in numbers if _is_measured(table, name)), numbers[-1]),)
    return tuple(numbers[-1:])


def _is_measured(table: Table, name: str) -> bool:
    values = table[name]
    is_flag = np.all((values == 0) | (values == 1) | np.isnan(values))
    return not (is_flag or _CALENDAR.fullmatch(re.sub(r"[\W_]", "", name.casefold())))

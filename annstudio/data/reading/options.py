"""The guesses of the reader that a user can overrule."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from annstudio.core.errors import SettingError
from annstudio.core.settings import Settings, setting
from annstudio.core.text import msg

SEPARATORS = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "space": " ",
    "bar": "|",
    "chinese-comma": "，",
    "chinese-semicolon": "；",
    "none": "",
}
LAST_LINE = sys.maxsize
_CHOICE_OF_SYMBOL = {symbol: name for name, symbol in SEPARATORS.items() if symbol} | {"\\t": "tab", ".": "point"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Settings):
    """How to read a table. None leaves a choice to the reader."""

    sheet: str | None = setting(
        None, msg("Sheet"), msg("The sheet of a workbook, by name or number, or the variables of a MATLAB file.")
    )
    encoding: str | None = setting(
        None, msg("Encoding"), msg("How the text is stored: utf-8, gb18030, big5, utf-16, cp1252 or another name.")
    )
    separator: str | None = setting(
        None,
        msg("Separator"),
        msg("What stands between the cells of a line."),
        choices={
            "comma": msg("Comma"),
            "semicolon": msg("Semicolon"),
            "tab": msg("Tab"),
            "space": msg("Spaces"),
            "bar": msg("Vertical bar"),
            "chinese-comma": msg("Chinese comma"),
            "chinese-semicolon": msg("Chinese semicolon"),
            "none": msg("None: one column"),
        },
    )
    header: int | None = setting(
        None, msg("Header line"), msg("The line that holds the column names, or 0 if there is none."), low=0
    )
    rows: str | None = setting(
        None, msg("Lines to use"), msg("The lines that hold the data, such as 61-76, or 2-10,15- for two stretches.")
    )
    decimal: str | None = setting(
        None,
        msg("Decimal mark"),
        msg("The mark before the fraction of a number. The other one may group thousands."),
        choices={"point": msg("Point: 1,234.5"), "comma": msg("Comma: 1.234,5")},
    )
    missing: tuple[str, ...] = setting(
        (), msg("Missing marks"), msg("Further values that stand for a blank cell, such as -200.")
    )
    keep: tuple[str, ...] = setting(
        (), msg("Keep as text"), msg("Marks such as NA that are real labels here, and not blank cells.")
    )
    date_order: str | None = setting(
        None,
        msg("Date order"),
        msg("How to read a date such as 01/02/03."),
        choices={"dmy": msg("Day first"), "mdy": msg("Month first"), "ymd": msg("Year first")},
    )
    transpose: bool = setting(
        False, msg("Swap rows and columns"), msg("For a file with one variable per line and one case per column.")
    )
    numbers: tuple[str, ...] = setting(
        (), msg("Number columns"), msg("Columns to read as numbers. Other text in them becomes blank.")
    )
    text: tuple[str, ...] = setting((), msg("Text columns"), msg("Columns to read as text, such as codes like 007."))
    dates: tuple[str, ...] = setting(
        (), msg("Date columns"), msg("Columns to read as dates, such as 20260131 or a spreadsheet's day numbers.")
    )

    def __post_init__(self) -> None:
        for name, value in _with_named_symbols({"separator": self.separator, "decimal": self.decimal}).items():
            object.__setattr__(self, name, value)
        super().__post_init__()
        self.stretches()

    def changed(self, values: Mapping[str, Any]) -> Self:
        return super().changed(_with_named_symbols(values))

    def stretches(self) -> list[tuple[int, int]]:
        """The first and last line of each stretch in `rows`, in order."""
        if self.rows is None:
            return []
        found = []
        for part in re.split("[,，;]", "".join(self.rows.split())):
            ends = re.fullmatch(r"(\d{0,12})(?:([-–:~])(\d{0,12}))?", part)
            first = int(ends[1] or 1) if ends and part else 0
            last = int(ends[3] or LAST_LINE) if ends and ends[2] else first
            if not 1 <= first <= last:
                raise SettingError(msg("Give the lines to use as 61-76 or 2-10,15-, not “{value}”.", value=self.rows))
            found.append((first, last))
        return sorted(found)

    @property
    def last_line(self) -> int:
        """Nothing past this line is wanted."""
        return max((last for _, last in self.stretches()), default=LAST_LINE)


def _with_named_symbols(values: Mapping[str, Any]) -> dict[str, Any]:
    """Lets people write separator=";" and decimal=",". A tab or a space would otherwise be taken for “automatic”."""
    return {
        name: _CHOICE_OF_SYMBOL.get(value, value) if name in ("separator", "decimal") else value
        for name, value in values.items()
    }

"""What the text of one cell means: a blank, a number or a label. Every format goes through here."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache, partial

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.table import cell_text
from annstudio.data.reading.dates import written_date
from annstudio.data.reading.pieces import BETWEEN, pieces, shapes_of

Cell = str | float
"""Text as written, or a number that a workbook stored as one."""

MARKS = frozenset(
    {"NA", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "\\N", "?", "？"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
)
"""Blank in any column."""

_MARKS_AMONG_VALUES = re.compile(
    r"[-–—−－_.…*/／\\]+|#.*[!?]|#{3,}|#?n/[avd]|#n[avd]|(?-i:n[ad]|ND)|n\.[ad]\.?|[-+]?(nan|inf|infinity|∞|1\.#\w+)|err:\d+"
    r"|none|null|nil|missing|unknown|无|空|缺|缺失|缺测|未测|未知|暂无",
    re.IGNORECASE,
)
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_ODD_SPACES = re.compile("[\u00a0\u2007\u2009\u202f]")
_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "‐": "-", "‑": "-", "‒": "-", "’": "'", "。": "."})
_CURRENCY = re.compile(r"^([-+(]?)[$€£¥] ?| ?[$€£¥元](?=\)?$)")
_POWER_OF_TEN = re.compile(r" ?[×x*] ?10(?:\^|(?=[-+⁻⁺⁰¹²³⁴-⁹]))")
_DECIMAL_MARKS = {"point": ".", "comma": ","}


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{grouping} '])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(
        rf"(?P<sign>[-+]?) ?(?=[{mark}]?\d)(?P<whole>{grouped}|\d*)(?:[{mark}](?P<fraction>\d*))?"
        r"(?:(?:[eE]|[dD](?=[-+]))(?P<power>[-+]?\d{1,4}))? ?(?P<share>[%‰]?)",
        re.ASCII,
    )


_NUMBER = {"point": _number_pattern(".", ","), "comma": _number_pattern(",", ".")}
_PLAIN = {
    name: re.compile(rf" *[-+]?(?:\d{{1,99}}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d\d?)? *", re.ASCII).fullmatch
    for name, mark in _DECIMAL_MARKS.items()
}
_WHOLE = re.compile(r" *[-+]?\d{1,15} *", re.ASCII).fullmatch
_LONGEST_NUMBER = 500
_DIGIT = re.compile(r"\d").search
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789" + BETWEEN.encode()))
_ONLY_ORNAMENTS = re.compile(r"[^\w*×]*(?:[01][^\w*×]*){1,15}元?\)?").fullmatch
"""The shape of a number with no exponent, and with digits that a float holds exactly."""


class Kind(Enum):
    EMPTY = auto()
    MARK = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


VALUES = (Kind.NUMBER, Kind.DATE)


def tidy(cell: Cell) -> str:
    """A cell as it looks on the screen: no padding, no invisible characters, and accents in one piece."""
    if not isinstance(cell, str):
        return cell_text(cell)
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:  # how exports keep Excel off a code
        cell = cell[2:-1]
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    return unicodedata.normalize("NFC", _ODD_SPACES.sub(" ", _INVISIBLE.sub("", cell))).strip()


def all_tidy(texts: Sequence[str]) -> Iterator[str]:
    """Most need only their padding taken off, which one look at all of them shows."""
    joined = " ".join(texts)
    plain = joined.isprintable() and '="' not in joined and unicodedata.is_normalized("NFC", joined)
    return map(str.strip if plain else tidy, texts)


def marks_among(texts: Sequence[str]) -> set[str]:
    suspects = texts if any(map(_MARKS_AMONG_VALUES.fullmatch, set(shapes_of(texts)))) else ()
    return {*MARKS.intersection(texts), *filter(_MARKS_AMONG_VALUES.fullmatch, suspects)}


def is_mark(text: str) -> bool:
    """Whether tidy text stands for a blank among numbers or dates. Among labels, "None" or "-" is a label."""
    return text in MARKS or _MARKS_AMONG_VALUES.fullmatch(text) is not None


def plain_number(text: str, decimal: str | None) -> float | None:
    """The value of a number with no ornament. Until the decimal mark is known, only whole numbers are plain."""
    if not (_PLAIN[decimal] if decimal else _WHOLE)(text):
        return None
    return float(text.replace(",", "."))


def number(text: str, decimal: str) -> float | None:
    """The value of tidy text, given the decimal mark, or None if it is no number."""
    if (plain := plain_number(text, decimal)) is not None:
        return plain
    if len(text) > _LONGEST_NUMBER or not _DIGIT(text):
        return None
    text = _POWER_OF_TEN.sub("e", text)
    # Only an exponent may be raised: 5² is not 52.
    if not text.isascii() and any(sign.isdigit() and not sign.isdecimal() for sign in text.partition("e")[0]):
        return None
    text = _CURRENCY.sub(r"\1", unicodedata.normalize("NFKC", text).translate(_SIGNS)).removeprefix("'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    elif text.endswith("-"):
        text = "-" + text[:-1]
    if not (found := _NUMBER[decimal].fullmatch(text)):
        return None
    whole = found["whole"].replace(found["gap"] or " ", "")
    power = int(found["power"] or 0) - {"": 0, "%": 2, "‰": 3}[found["share"]]
    value = float(f"{found['sign']}0{whole}.{found['fraction'] or ''}e{power}")
    return value if math.isfinite(value) else None


def numbers(texts: Sequence[str], decimal: str) -> Array:
    """`number` for each text, with NaN for None. Texts of one shape are their digits over one power of ten."""
    divisor_of = cache(partial(_divisor, decimal=decimal))
    found = [np.empty(0)]
    for piece in pieces(texts):
        digits = ("0" + f"{BETWEEN}0".join(piece)).encode(errors="replace").translate(None, _NOT_DIGITS)
        wholes = np.fromiter(map(float, digits.split(BETWEEN.encode())), float, len(piece))
        values = wholes / np.fromiter(map(divisor_of, shapes_of(piece, b"0111111111")), float, len(piece))
        others = np.flatnonzero(np.isnan(values))
        values[others] = np.array([number(piece[at], decimal) for at in others.tolist()], float)
        found.append(values)
    return np.concatenate(found)


def _divisor(shape: str, decimal: str) -> float:
    """NaN where the shape does not tell."""
    if not _ONLY_ORNAMENTS(shape) or not (value := number(shape, decimal)):
        return math.nan
    whole = int(shape.encode().translate(None, _NOT_DIGITS))
    return math.copysign(10 ** round(math.log10(whole / abs(value))), value)


def any_number(cell: Cell) -> float | None:
    """The value under either decimal mark, the point first. Good enough to tell numbers from words."""
    if not isinstance(cell, str):
        return cell
    text = tidy(cell)
    value = number(text, "point")
    return number(text, "comma") if value is None else value


def kind_of(cell: Cell) -> Kind:
    if any_number(cell) is not None:
        return Kind.NUMBER
    if not (text := tidy(cell)):
        return Kind.EMPTY
    if is_mark(text):
        return Kind.MARK
    return Kind.DATE if written_date(text) else Kind.TEXT


_UNIT = re.compile(
    r"[(\[（【].*[)\]）】]|[-–—/%‰]+|[°º℃℉].{0,3}|deg ?\w{0,4}|[\w°µμ·%$¥€^]{1,6}(/[\w°µμ·^() ]{1,7})+"
    r"|[kMGmµμunchd]?(m|g|s|l|L|Pa|N|J|W|Wh|V|A|Hz|Ω|mol|bar|Nm|cal|S)\^?[23²³]?"
    r"|[tKCFhd]|min|sec|hr|hours?|days?|years?|yr|rpm|pp[mb]|psi|dB|NTU|lbs?|ft|in|mph|pcs|units?|USD|EUR|RMB|CNY|[$¥€£]"
    r"|(kilo|centi|milli)?(met(re|er)|gram|lit(re|er)|second|watt)s?|minutes|degrees|percent|volts|tonnes"
    r"|[千万亿毫厘微公平立方]{0,3}[米克吨升元秒度斤里亩瓦帕人个]|小时|分钟|天|岁|单位"
)


def is_unit(text: str) -> bool:
    return _UNIT.fullmatch(text) is not None

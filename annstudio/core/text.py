"""User-facing text, kept as an id with arguments and put into words only when shown."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from annstudio.core.language import spaced, translate

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_MOST_LISTED = 12


@dataclass(frozen=True)
class Message:
    """An English sentence with {placeholders}. Arguments are text, numbers, messages or lists of those."""

    id: str
    arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return spaced(map(self._filled, translate(self.id).split(" ")))

    def _filled(self, word: str) -> str:
        # Not str.format: ids also come from files, and format strings can reach attributes.
        return (
            _PLACEHOLDER.sub(lambda found: _spell(self.arguments.get(found[1], found[0])), word)
            if "{" in word
            else word
        )


Text = Message | str
"""Our own words are a Message. A plain str is the user's text or a symbol, and is never translated."""


def msg(id: str, /, **arguments: Any) -> Message:
    return Message(id, arguments)


def counted(n: int, one: str, many: str, /, **arguments: Any) -> Message:
    """The singular or the plural sentence, with the count as {n}."""
    return Message(one if n == 1 else many, {"n": int(n), **arguments})


def tr(id: str, /, **arguments: Any) -> str:
    """A message put into words at once, for text that is shown and not stored."""
    return str(Message(id, arguments))


def number(value: float, digits: int = 4) -> str:
    """A number for reading: a few significant digits, and no exponent for everyday sizes."""
    if math.isnan(value):
        return tr("undefined")
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def percent(share: float) -> str:
    return tr("undefined") if math.isnan(share) else f"{100 * share:.1f}".removesuffix(".0") + "%"


def _spell(argument: Any) -> str:
    if isinstance(argument, Integral):
        return f"{int(argument):,}"
    if isinstance(argument, Real):
        return number(float(argument))
    if isinstance(argument, Sequence) and not isinstance(argument, str):
        listed = tr(", ").join(_spell(item) for item in argument[:_MOST_LISTED])
        hidden = len(argument) - _MOST_LISTED
        return tr("{items} and {n} more", items=listed, n=hidden) if hidden > 0 else listed
    return str(argument)

"""The language that messages are put into, and its catalogue."""

import os
import re
from collections.abc import Iterable
from functools import cache

from annstudio.core.resources import resource

VARIABLE = "ANNSTUDIO_LANGUAGE"
ENGLISH, CHINESE = "en", "zh_CN"
LANGUAGES = {ENGLISH: "English", CHINESE: "简体中文"}
"""Each language under its own name, so that a reader finds it whatever is showing."""
_HAN, _WIDE_MARKS = "\u4e00-\u9fff", "\u3000-\u303f\uff01-\uff5e“”"
_CLOSE = re.compile(f"[{_HAN}]{{2}}|[{_WIDE_MARKS}].|.[{_WIDE_MARKS}]")


def nearest(name: str) -> str | None:
    """Our language for a name such as "zh", "zh-Hans" or "en_GB.UTF-8"."""
    spoken = name.lower().replace("-", "_").partition(".")[0].partition("_")[0]
    return {"en": ENGLISH, "zh": CHINESE}.get(spoken)


_current = nearest(os.environ.get(VARIABLE, "")) or ENGLISH


def current() -> str:
    return _current


def set_language(name: str) -> None:
    """Shows every message in "en" or "zh_CN" from now on. Column names, keys and files stay as they are."""
    global _current
    if (language := nearest(name)) is None:
        # Imported here because messages, and so errors, are built on this module.
        from annstudio.core.errors import SettingError
        from annstudio.core.text import msg

        raise SettingError(msg("There is no language “{name}”. Choose from: {names}.", name=name, names=[*LANGUAGES]))
    _current = language


def translate(id: str) -> str:
    """What follows "##" in an id tells two meanings of one English word apart, and is never shown."""
    return (_current != ENGLISH and _catalogue(_current).get(id)) or id.partition("##")[0]


def spaced(pieces: Iterable[str]) -> str:
    """Joined by spaces, except that Chinese has none between its characters or around its punctuation."""
    if _current == ENGLISH:
        return " ".join(pieces)
    joined, *rest = [*pieces] or [""]
    for piece in rest:
        joined += piece if _CLOSE.fullmatch(joined[-1:] + piece[:1]) else f" {piece}"
    return joined


@cache
def _catalogue(language: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    with resource("translations", f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}

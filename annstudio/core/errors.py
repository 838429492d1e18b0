"""The errors that a user can cause."""

from collections.abc import Iterable
from difflib import get_close_matches

from annstudio.core.text import Message, msg


class AnnError(Exception):
    """Something that the user can put right. The message names the cause and the way out."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


class SettingError(AnnError, ValueError):
    """A setting is unknown, or its value is not allowed."""


class DataError(AnnError, ValueError):
    """A table cannot be read, or does not suit what is asked of it."""


class FileError(AnnError):
    """A file cannot be opened or written."""


class TooLargeError(AnnError):
    """The job is past a stated limit, and was not started."""


def way_out(given: str, known: Iterable[str]) -> Message:
    """What to offer after an unknown name: the nearest known one, or else the list."""
    names = list(known)
    if nearest := get_close_matches(given, names, n=1, cutoff=0.7):
        return msg("Did you mean “{name}”?", name=nearest[0])
    return msg("Choose from: {names}.", names=names)

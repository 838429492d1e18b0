"""Which columns are inputs and which are targets, where the user has not said."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, is_date, is_number, is_text
from annstudio.core.text import Message, msg

MOST_CLASSES = 1000
_MOST_CATEGORIES = 500
_TOO_FEW_TO_TELL = 5
_CLASSES_OF_ONE_ROW = 50
_GLANCE = 50
_LONG_GLANCE = 20_000
_IDENTIFIER = re.compile(
    r"(.*[ _.-])?id|(?-i:.*[a-z]I[dD])"
    r"|(sample|serial|row|record|case|patient|student|order)[ _.-]*(id|no\.?|num|number|#)"
    r"|no\.?|#|index|idx|row|unnamed: 0|.*(编号|序号|学号|工号|样本号)",
    re.IGNORECASE,
)
_REMARK = re.compile(r"comments?|notes?|remarks?|description|备注|说明|注释", re.IGNORECASE)
CONSTANT = msg("it never changes")
_EMPTY = msg("it is empty")
_ONE_VALUE = msg("it holds one value, and blanks")
_IDENTIFIES = msg("it identifies the rows")


@dataclass(frozen=True)
class Roles:
    inputs: tuple[str, ...]
    targets: tuple[str, ...] = ()
    label: str | None = None
    """A column that only names or colours the rows in pictures."""
    notes: tuple[Message, ...] = ()


def named(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(table.require(name) for name in names))


def last_usable(table: Table, rows: Indices, among: Sequence[str]) -> tuple[str, list[Message]]:
    """The default target: the last column, passing over those that nobody would want predicted."""
    notes: list[Message] = []
    for name in reversed(among):
        reason = uselessness(table, name, rows, counting=False)
        # A short table of patterns may well have one row for each class.
        labels = reason is _IDENTIFIES and is_text(table[name]) and len(rows) <= _CLASSES_OF_ONE_ROW
        if reason in (None, CONSTANT, _ONE_VALUE) or (labels and not _IDENTIFIER.fullmatch(name.strip())):
            return name, notes
        notes.append(msg("“{name}” is not the target: {reason}.", name=name, reason=reason))
    raise DataError(msg("No column looks like a target. Choose the one to predict."))


def useful_inputs(table: Table, rows: Indices, among: Sequence[str]) -> tuple[tuple[str, ...], list[Message]]:
    """The columns worth learning from, judged on `rows` alone, and a note for each of the others."""
    reasons = {name: uselessness(table, name, rows) for name in among}
    inputs = tuple(name for name in among if reasons[name] is None)
    if not inputs:
        varying = tuple(name for name in among if reasons[name] not in (CONSTANT, _ONE_VALUE, _EMPTY))
        inputs = varying or tuple(among)
    used = set(inputs)
    return inputs, [not_an_input(name, reason) for name, reason in reasons.items() if reason and name not in used]


def not_an_input(name: str, reason: Message) -> Message:
    return msg("“{name}” is not an input: {reason}.", name=name, reason=reason)


def uselessness(table: Table, name: str, rows: Indices, counting: bool = True) -> Message | None:
    """Why a column would only mislead a network, or None. With `counting`, 1, 2, 3, ... is taken for row numbers."""
    checkpoint()
    column, identifier = table[name], _IDENTIFIER.fullmatch(name.strip())
    if is_number(column) and not identifier and len(rows) > _GLANCE:
        # The first rows nearly always show that a column of numbers neither stands still nor counts.
        first = column[rows[:_GLANCE]]
        if first.min() < first.max() and np.any(first - rows[:_GLANCE] != first[0] - rows[0]):
            return None
    if is_text(column) and len(rows) > _LONG_GLANCE:
        # Putting a million codes in order takes seconds, and a sample in which hardly any comes twice says the same.
        sample = column[rows[thinned(len(rows), _LONG_GLANCE)]]
        if len(set(sample.tolist())) > 0.98 * np.count_nonzero(sample != "") > _MOST_CATEGORIES:
            return uselessness(Table({name: sample}), name, np.arange(len(sample)))
    filled = _filled(table, name, rows)
    if not filled.size:
        return _EMPTY
    if filled.min() == filled.max():
        return CONSTANT if len(filled) == len(rows) else _ONE_VALUE
    if is_date(column):
        return msg("it holds dates")
    if len(rows) < _TOO_FEW_TO_TELL:
        return None
    if is_text(column):
        return _useless_text(name, table.labels(name)[1], filled, len(rows))
    if (
        counting
        and len(filled) == len(rows)
        and (start := filled[0] - rows[0]) in (0, 1)
        and np.all(filled - rows == start)
    ):
        return msg("it numbers the rows")
    if identifier and is_whole(filled) and len(np.unique(filled)) > 0.3 * len(filled):
        return _IDENTIFIES
    return None


def is_class(table: Table, name: str, rows: Indices, task: str | None) -> bool:
    """Whether a target is classified. Refuses a task that the column cannot serve."""
    column, filled = table[name], _filled(table, name, rows)
    if not filled.size:
        raise DataError(msg("The target “{name}” is empty. Choose another column.", name=name))
    if task == "regress" and is_text(column):
        raise DataError(msg("“{name}” holds text, so it cannot be predicted as a number. Classify it.", name=name))
    if is_date(column):
        raise DataError(msg("“{name}” holds dates, which cannot be a target. Choose another column.", name=name))
    if task is None and not is_text(column):
        low, high = filled.min(), filled.max()
        return bool(low < high and low % 1 == high % 1 == 0 and np.all((filled == low) | (filled == high)))
    if task == "regress":
        return False
    classes = len(np.unique(filled))
    if classes == 1:
        raise DataError(msg("“{name}” has only one class, so there is nothing to tell apart.", name=name))
    if (
        classes > MOST_CLASSES
        or (classes > 20 and not is_whole(filled))
        or classes > max(_CLASSES_OF_ONE_ROW, len(filled) / 2)
    ):
        raise DataError(
            msg(
                "“{name}” has {n} different values, too many to be classes. "
                "Choose another target, or a network that predicts numbers.",
                name=name,
                n=classes,
            )
        )
    return True


def is_whole(values: Array) -> bool:
    return bool(np.all(values == np.rint(values)))


def _filled(table: Table, name: str, rows: Indices) -> Array:
    """The cells that are not blank, with text as the numbers of its labels."""
    if is_text(table[name]):
        codes = table.labels(name)[0][rows]
        return codes[codes >= 0]
    values = table[name] if len(rows) == table.rows else table[name][rows]
    empty = np.isnan(values)
    return values[~empty] if empty.any() else values


def _useless_text(name: str, labels: list[str], codes: Indices, rows: int) -> Message | None:
    used = np.flatnonzero(np.bincount(codes))
    wordy = np.mean([len(labels[code]) for code in used[:100]]) > 25
    if _REMARK.fullmatch(name.strip()) or (wordy and 2 * len(codes) < rows):
        return msg("it is free text")
    if len(used) == rows or len(used) > max(20, len(codes) / 2):
        return msg("it is free text") if wordy else _IDENTIFIES
    if len(used) > _MOST_CATEGORIES:
        return msg("it has more than {n} different labels", n=_MOST_CATEGORIES)
    return None

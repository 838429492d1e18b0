"""A column's type and contents in a few words."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.table import Table, blanks, cell_text, is_date, is_number
from annstudio.core.text import Message, counted, msg

TYPE_NAMES = {"number": msg("number"), "date": msg("date"), "text": msg("text")}


@dataclass(frozen=True)
class Summary:
    type: str
    blanks: int
    contents: Message


def summarise(table: Table, name: str) -> Summary:
    column = table[name]
    kind = "number" if is_number(column) else "date" if is_date(column) else "text"
    filled = column[~blanks(column)]
    if not len(filled):
        contents = msg("empty")
    elif kind == "number":
        mean = np.sum(filled / len(filled))
        contents = msg("{low} to {high}, mean {mean}", low=filled.min(), high=filled.max(), mean=mean)
    elif kind == "date":
        contents = msg("{low} to {high}", low=cell_text(filled.min()), high=cell_text(filled.max()))
    else:
        labels = table.labels(name)[1]
        contents = counted(len(labels), "always {labels}", "{n} values: {labels}", labels=labels)
        if len(labels) > 12:
            contents = msg("{n} values: {labels}, …", n=len(labels), labels=labels[:3])
    if missing := len(column) - len(filled):
        contents = msg("{contents}; {n} blank", contents=contents, n=missing)
    return Summary(kind, missing, contents)

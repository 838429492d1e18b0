"""A column's type and contents in a few words."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import thinned
from annstudio.core.table import Table, blanks, cell_text, type_of
from annstudio.core.text import Message, counted, msg
from annstudio.data.reading.pieces import label_hashes
from annstudio.data.split import distinct

TYPE_NAMES = {"number": msg("number"), "date": msg("date"), "text": msg("text")}
_GLANCE = 20_000


@dataclass(frozen=True)
class Summary:
    type: str
    blanks: int
    contents: Message


def summarise(table: Table, name: str) -> Summary:
    column = table[name]
    kind = type_of(column)
    filled = column[~blanks(column)]
    if not len(filled):
        contents = msg("empty")
    elif kind == "number":
        mean = np.sum(filled / len(filled))
        contents = msg("{low} to {high}, mean {mean}", low=filled.min(), high=filled.max(), mean=mean)
    elif kind == "date":
        contents = msg("{low} to {high}", low=cell_text(filled.min()), high=cell_text(filled.max()))
    elif len(filled) > _GLANCE and len(set(filled[thinned(len(filled), _GLANCE)].tolist())) > _GLANCE / 2:
        # Codes or remarks, which it would take seconds to put in order.
        first = list(dict.fromkeys(filled[:_GLANCE].tolist()))[:3]
        contents = msg("{n} values: {labels}, …", n=distinct(label_hashes(filled.tolist())), labels=first)
    else:
        labels = table.labels(name)[1]
        contents = counted(len(labels), "always {labels}", "{n} values: {labels}", labels=labels)
        if len(labels) > 12:
            contents = msg("{n} values: {labels}, …", n=len(labels), labels=labels[:3])
    if missing := len(column) - len(filled):
        contents = msg("{contents}; {n} blank", contents=contents, n=missing)
    return Summary(kind, missing, contents)

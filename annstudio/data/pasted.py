"""Rows pasted or typed for a network to answer. People often copy the cells without their header."""

from collections.abc import Mapping, Sequence

from annstudio.core.errors import DataError
from annstudio.core.table import Table, texts
from annstudio.core.text import msg
from annstudio.data.reading import read_pasted


def pasted_rows(text: str, inputs: Sequence[str]) -> Table:
    table = read_pasted(text)
    if any(table.find(name) for name in inputs):
        return table
    bare = read_pasted(text, header=0)
    if len(bare) != len(inputs):
        raise DataError(
            msg(
                "The pasted rows have {n} columns and no header that names the inputs. Copy the header too, "
                "or just these columns in this order: {names}.",
                n=len(bare),
                names=inputs,
            )
        )
    names = dict(zip(bare, inputs, strict=True))
    return Table(
        {names[name]: column for name, column in bare.items()},
        messages=[msg("The rows have no header, so their columns were taken in this order: {names}.", names=inputs)],
        blanked={names[name]: marks for name, marks in bare.blanked.items()},
    )


def typed_table(rows: Sequence[Mapping[str, str]]) -> Table:
    """Cells as they were typed. They stay text, which a model reads by what it knows of each input."""
    return Table({name: texts(row[name].strip() for row in rows) for name in rows[0]})

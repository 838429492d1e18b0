"""Taking a table's columns for a network's inputs by their order, where their names differ."""

from annstudio.core.errors import DataError
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.networks.base import Trained

_SAMPLE_ROWS = 200


def matched(trained: Trained, table: Table) -> dict[str, str]:
    """The input for each column used. Targets are passed over at the end, or at the start if that fits better."""
    columns, codes, sample = list(table), trained.inputs.codes, table.take(slice(_SAMPLE_ROWS))
    if len(columns) - len(codes) not in (0, len(trained.targets.codes)):
        raise DataError(
            msg(
                "The table has {n} columns. To match by position it needs just the inputs, with or without the "
                "targets, in this order: {names}.",
                n=len(columns),
                names=trained.inputs.names,
            )
        )

    def misfits(chosen: list[str]) -> int:
        read = ((code, code.read(sample, name)) for code, name in zip(codes, chosen, strict=True))
        return sum(int(((values < code.low) | (values > code.high)).sum()) for code, values in read)

    chosen = min(columns[: len(codes)], columns[len(columns) - len(codes) :], key=misfits)
    return dict(zip(chosen, trained.inputs.names, strict=True))


def renamed(table: Table, pairs: dict[str, str]) -> Table:
    blanked = {pairs[name]: marks for name, marks in table.blanked.items() if name in pairs}
    return Table({own: table[name] for name, own in pairs.items()}, blanked=blanked)


def in_words(pairs: dict[str, str]) -> Message:
    return msg("Columns were matched by position: {pairs}.", pairs="; ".join(map(" → ".join, pairs.items())))

"""What the exported files say about themselves and their columns."""

from collections.abc import Callable

from annstudio.core.table import cell_text
from annstudio.core.text import Text, msg, tr
from annstudio.data.coding import CategoryCode, Code
from annstudio.files.exports.columns import labels_of
from annstudio.files.exports.program import Program

ABOUT_CHECKS = msg("Made-up rows within the training range, and the answers that ANN Studio gave to them.")


def title(program: Program) -> str:
    return tr("{network}, exported from ANN Studio.", network=program.model.network.title)


def about_column(code: Code) -> str:
    if isinstance(code, CategoryCode):
        return tr("One of {levels}.", levels=tr(", ").join(f"“{level}”" for level in code.levels))
    ends = {"low": code.shown(code.low), "high": code.shown(code.high)}
    if code.date:
        return tr("A date, counted in days since 1970-01-01. Trained on {low} to {high}.", **ends)
    return tr("Trained on {low} to {high}.", **ends)


def about_blanks(code: Code) -> str:
    if isinstance(code, CategoryCode):
        return tr("A blank counts as {fill}.", fill=f"“{code.shown(code.fill)}”")
    if code.missing:
        marks = [cell_text(mark) for mark in code.missing]
        return tr("A blank, or {marks}, counts as {fill}.", marks=marks, fill=cell_text(code.fill))
    return tr("A blank counts as {fill}.", fill=cell_text(code.fill))


def about_steps(program: Program) -> list[Text]:
    """How a step function is used."""
    blanks = [msg("A blank input repeats its last value.")] if program.model.inputs.codes else []
    if not program.model.forecasts:
        return [msg("Each step answers the next row of a sequence. Start anew for each sequence."), *blanks]
    return [
        msg(
            "Each step forecasts the next row, beginning after the last row of the training table. Where the target "
            "has been measured, give it too: the answer is the same, and later steps build on the measurement. "
            "Where it is blank, they build on the forecast."
        ),
        *blanks,
    ]


def column_lines(program: Program, given: Callable[[int], str], answer: Callable[[int], str]) -> list[Text]:
    """A list of what goes in and what comes out, for formats that go by position."""
    lines: list[Text] = [msg("Given:")]
    for at, code in enumerate(program.columns):
        about = _numbered(labels_of(code)) or about_column(code)
        if at >= len(program.model.inputs.codes):
            about = tr("As measured, or blank.")
        lines.append(f"  {given(at)}  “{code.name}”  {about}")
    lines.append(msg("Answers:"))
    return lines + [f"  {answer(at)}  “{own.name}”  {_numbered(own.labels)}" for at, own in enumerate(program.answers)]


def _numbered(labels: tuple[str, ...]) -> str:
    return ", ".join(f"{at} = “{label}”" for at, label in enumerate(labels, 1))

"""The parts of a report, in order."""

from datetime import date
from importlib.metadata import version
from pathlib import Path

from annstudio.core.errors import AnnError
from annstudio.core.text import Text, msg
from annstudio.files.exports import formula
from annstudio.files.report.data import write_data
from annstudio.files.report.exhibits import Exhibits
from annstudio.files.report.method import write_method
from annstudio.files.report.paper import Paper
from annstudio.files.report.results import write_results
from annstudio.files.report.subject import Draw, Subject
from annstudio.training.model import Model

_LONGEST_FORMULA = 4000
"""In characters: about a page."""


def document(subject: Subject, draw: Draw | None) -> bytes:
    paper = Paper(
        _title(subject),
        msg("Written by ANN Studio {version} on {date}", version=version("annstudio"), date=date.today().isoformat()),
    )
    if subject.result:
        paper.heading(msg("Verdict"))
        paper.paragraph(*subject.result.verdict.sentences)
    if draw is None:
        paper.paragraph(msg("This report was written without figures. The window's Export menu writes it with them."))
    write_data(paper, subject)
    write_method(paper, subject)
    write_results(paper, Exhibits(paper, draw), subject)
    _write_formula(paper, subject.model)
    return paper.content()


def _title(subject: Subject) -> Text:
    kind, name = subject.model.network.title, "" if subject.table is None else Path(subject.table.name).stem
    return msg("{network} on {table}", network=kind, table=name) if name else kind


def _write_formula(paper: Paper, model: Model) -> None:
    try:
        text = formula(model)
    except AnnError:
        return
    paper.heading(msg("Formula"))
    if len(text) <= _LONGEST_FORMULA:
        paper.code(text)
    else:
        paper.paragraph(msg("The formula is too long to print here. The Export menu saves it in full."))

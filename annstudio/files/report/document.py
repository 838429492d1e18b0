"""The parts of a report, in order."""

from datetime import date
from importlib.metadata import version
from pathlib import Path

from annstudio.core.errors import AnnError
from annstudio.core.text import Text, msg
from annstudio.files.exports import formula
from annstudio.files.report.data import write_data
from annstudio.files.report.exhibits import Exhibits
from annstudio.files.report.forecast import write_forecast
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
    exhibits, equations = Exhibits(paper, draw), _formula(subject.model)
    if subject.model.forecasts:
        write_forecast(paper, exhibits, subject)
    write_data(paper, subject)
    write_method(paper, subject)
    if len(equations) > _LONGEST_FORMULA:
        paper.paragraph(msg("The formula is too long to print here. The Export menu saves it in full."))
    write_results(paper, exhibits, subject)
    if 0 < len(equations) <= _LONGEST_FORMULA:
        paper.heading(msg("Formula"))
        paper.code(equations)
    return paper.content()


def _title(subject: Subject) -> Text:
    kind, name = subject.model.network.title, "" if subject.table is None else Path(subject.table.name).stem
    return msg("{network} on {table}", network=kind, table=name) if name else kind


def _formula(model: Model) -> str:
    try:
        return formula(model)
    except AnnError:
        return ""

"""A run as an editable Word document: the verdict, the data, the method, the results and the formula."""

from pathlib import Path

from annstudio.analysis.search_outcome import Found
from annstudio.core.errors import FileError
from annstudio.core.text import msg
from annstudio.files.report.subject import Draw, Subject
from annstudio.files.writing import PathName, replacing, require_writable
from annstudio.training.model import Model
from annstudio.training.result import Result

__all__ = ["Draw", "Subject", "require_report_name", "subject_given", "write_report"]


def write_report(subject: Subject, path: PathName, draw: Draw | None) -> None:
    """Without `draw` there are no figures, and the report says so."""
    # python-docx is slow to import.
    from annstudio.files.report.document import document

    require_report_name(path)
    content = document(subject, draw)
    with replacing(path) as file:
        file.write(content)


def require_report_name(path: PathName) -> None:
    if Path(path).suffix.lower() != ".docx":
        raise FileError(msg("A report is a Word document, so its name must end in .docx."))
    require_writable(path)


def subject_given(given: Result | Found | Model) -> Subject:
    if isinstance(given, Model):
        return Subject(given)
    result, standings = (given.best, given.standings) if isinstance(given, Found) else (given, None)
    if not isinstance(result, Result):
        raise FileError(msg("A report is of a result, a search or a model. Give one of those, then the path."))
    return Subject(result.model, result, result.source, standings=standings)

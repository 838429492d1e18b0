"""The scores beside their baselines, and the figures of the run."""

from dataclasses import replace
from itertools import islice

from annstudio.analysis.explain import importance_pictures
from annstudio.analysis.explain.conformal import in_words
from annstudio.analysis.standings import Standings
from annstudio.core.figures import Choice, Options, Page
from annstudio.core.text import Text, msg, number, percent
from annstudio.files.report.exhibits import MOST_TARGETS, Exhibits
from annstudio.files.report.paper import Paper
from annstudio.files.report.subject import Subject
from annstudio.networks.base import Task
from annstudio.training.live import live_pages
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.tasks import handler_of

_MOST_PLANES = 24
_MOST_CONTENDERS = 12
_AT_THE_END = {"step": 10**9}
"""A recall is shown where it comes to rest."""
_SHARES = {
    "accuracy": msg("Stored patterns that are recalled"),
    "damaged_accuracy": msg("Damaged patterns that are recalled"),
    "excess": msg("Longer than a conventional search's tour by"),
}


def write_results(paper: Paper, exhibits: Exhibits, subject: Subject) -> None:
    result, model, options = subject.result, subject.model, {**subject.options, **_AT_THE_END}
    paper.heading(msg("Results"))
    if result is None:
        paper.paragraph(msg("When it was trained, the verdict was as follows."), *model.verdict.sentences)
        pages = handler_of(model.network).model_pages(model, options)
    else:
        if model.network.task in (Task.MEMORY, Task.SOLVE):
            _write_plain_scores(paper, result)
        first, *pages = result.pages(options)
        learning, *live = live_pages(result.scene(options), result.outcome.start)
        # Where both tabs have a page, the Training tab's is the one that does not wait for a click.
        pages = [next((own for own in live if own.title == page.title), page) for page in pages]
        _write_scores(exhibits, result, first, options)
    for page in pages:
        if page.printed:
            exhibits.section(page.title)
            if result and (sets := _choice(page, "planes")):
                _write_planes(paper, exhibits, result, page.title, len(sets.items))
            else:
                exhibits.add_page(page)
    if result:
        _write_importance(exhibits, result)
    _write_intervals(paper, model)
    if result:
        _write_training(exhibits, result, learning)
    if subject.standings:
        _write_standings(paper, subject.standings)


def _choice(page: Page, name: str) -> Choice | None:
    return next((one for one in page.controls if isinstance(one, Choice) and one.name == name), None)


def _write_scores(exhibits: Exhibits, result: Result, page: Page, options: Options) -> None:
    targets = _choice(page, "target")
    for at in range(len(targets.items) if targets else 1):
        own = result.pages({**options, "target": at})[0] if targets else page
        # The first picture is the table of scores. Every target gets one, and it has all the parts.
        exhibits.add(own.pictures[0], [one for one in own.controls if one.name != "part"])
        if at < MOST_TARGETS:
            exhibits.add_page(replace(own, pictures=own.pictures[1:]))


def _write_planes(paper: Paper, exhibits: Exhibits, result: Result, title: Text, sets: int) -> None:
    """The window shows a map's component planes a set at a time."""
    pages = (page for at in range(sets) for page in result.pages({"planes": at}) if page.title == title)
    for picture in islice((picture for page in pages for picture in page.pictures), _MOST_PLANES):
        exhibits.add(picture)
    if (count := len(result.model.inputs.units)) > _MOST_PLANES:
        paper.paragraph(msg("A report prints at most {n} of the {all} component planes.", n=_MOST_PLANES, all=count))


def _write_training(exhibits: Exhibits, result: Result, learning: Page) -> None:
    exhibits.section(msg("Training"))
    errors, *others = learning.pictures
    if result.epochs > 1:
        exhibits.add(errors)
    exhibits.add_page(replace(learning, pictures=others))


def _write_plain_scores(paper: Paper, result: Result) -> None:
    rows: list[list[Text]] = [
        [_SHARES[name], percent(value)] if name in _SHARES else [msg("Length of the tour"), number(value)]
        for scores in result.scores["train"].values()
        for name, value in scores.items()
    ]
    if rows:
        paper.table([msg("Score"), msg("Value")], rows, msg("Scores"))


def _write_importance(exhibits: Exhibits, result: Result) -> None:
    exhibits.section(msg("Which inputs matter"))
    for picture in importance_pictures(result)[:MOST_TARGETS]:
        exhibits.add(picture)


def _write_intervals(paper: Paper, model: Model) -> None:
    if intervals := model.intervals:
        paper.heading(msg("Prediction intervals"), 2)
        for name in intervals.half_widths:
            paper.paragraph(*in_words(intervals, name))


def _write_standings(paper: Paper, standings: Standings) -> None:
    paper.heading(msg("The search"), 2)
    scored = [one for one in standings.contenders if one.errors.size]
    shown = [*scored[:_MOST_CONTENDERS], *(one for one in scored[_MOST_CONTENDERS:] if one.network is None)]
    paper.table(
        [msg("Network"), standings.measure, msg("Folds"), msg("Note")],
        [[one.name, number(one.mean), str(one.errors.size), one.note or ""] for one in shown],
        msg("The leading candidates"),
        msg("{n} were tried in all. Errors over different numbers of folds do not compare.", n=len(scored) - 1),
    )

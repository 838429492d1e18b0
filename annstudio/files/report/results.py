"""The scores beside their baselines, and the figures of the run."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from annstudio.analysis.explain import importance_pictures
from annstudio.analysis.explain.conformal import in_words
from annstudio.analysis.standings import Standings
from annstudio.core.errors import AnnError
from annstudio.core.figures import Choice, Options, Page, Picture, Sheet
from annstudio.core.text import Text, msg, number, percent
from annstudio.files.report.exhibits import Exhibits
from annstudio.files.report.paper import Paper
from annstudio.files.report.subject import Subject
from annstudio.networks.base import Task
from annstudio.training.live import live_pages
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.tasks import handler_of
from annstudio.training.tasks.series.forecast_figure import forecast_plot

_MOST_TARGETS = 6
_MOST_CONTENDERS = 12
_MOST_STEPS = 36
_LEFT_OUT_PAGES = {"Answers", "Clusters", "Table", "Weights", "Members", "Neurons", "Hidden layer", "Polynomial"}
_LEFT_OUT_PICTURES = {"Trainer", "Confusion on training rows", "Error, by row", "Percentage error", "Centres", "Search"}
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
        for page in _for_each_target(result, first, options):
            exhibits.add_page(page, _LEFT_OUT_PICTURES)
    for page in pages:
        if page.title.id not in _LEFT_OUT_PAGES:
            exhibits.section(page.title)
            exhibits.add_page(page, _LEFT_OUT_PICTURES)
    if result:
        _write_importance(exhibits, result)
    _write_intervals(paper, model)
    if model.forecasts:
        _write_forecast(paper, exhibits, subject)
    if result:
        _write_training(exhibits, result, learning)
    if subject.standings:
        _write_standings(paper, subject.standings)


def _for_each_target(result: Result, page: Page, options: Options) -> Iterator[Page]:
    targets = next((one for one in page.controls if isinstance(one, Choice) and one.name == "target"), None)
    if targets is None:
        yield page
        return
    for at in range(len(targets.items)):
        own = result.pages({**options, "target": at})[0]
        # The first picture is the table of scores, which every target gets.
        yield own if at < _MOST_TARGETS else Page(own.title, own.pictures[:1], own.controls)


def _write_training(exhibits: Exhibits, result: Result, learning: Page) -> None:
    exhibits.section(msg("Training"))
    errors, *others = learning.pictures
    if result.epochs > 1:
        exhibits.add(errors)
    # These two are of the whole network, whichever target is chosen.
    for diagram in (one for one in others if one.title == msg("Network")):
        exhibits.add(diagram)
    gauges = [title.id for title in result.scored.network.gauges.values()]
    exhibits.add_page(replace(learning, pictures=others), {*_LEFT_OUT_PICTURES, *gauges, "Network"})


def _write_plain_scores(paper: Paper, result: Result) -> None:
    rows: list[list[Text]] = [
        [_SHARES[name], percent(value)] if name in _SHARES else [msg("Length of the tour"), number(value)]
        for scores in result.scores["train"].values()
        for name, value in scores.items()
    ]
    if rows:
        paper.table([msg("Score"), msg("Value")], rows, msg("Scores"))


def _write_importance(exhibits: Exhibits, result: Result) -> None:
    for picture in importance_pictures(result):
        exhibits.section(msg("Which inputs matter"))
        exhibits.add(picture)


def _write_intervals(paper: Paper, model: Model) -> None:
    if intervals := model.intervals:
        paper.heading(msg("Prediction intervals"), 2)
        for name in intervals.half_widths:
            paper.paragraph(*in_words(intervals, name))


def _write_forecast(paper: Paper, exhibits: Exhibits, subject: Subject) -> None:
    model = subject.model
    exhibits.section("")
    paper.heading(msg("Forecast"), 2)
    try:
        forecast = model.forecast() if subject.forecast is None else subject.forecast
    except AnnError as error:
        paper.paragraph(msg("There is no forecast in this report."), error.message)
        return
    history = subject.table if subject.history is None else subject.history
    for at, name in enumerate(model.targets.names[:_MOST_TARGETS]):
        draw = partial(forecast_plot, model, forecast, at, history)
        exhibits.add(Picture(msg("Forecast of {name}", name=name), draw))
    shown = {name: cells[:_MOST_STEPS] for name, cells in forecast.items() if cells.dtype != object or any(cells)}
    cut = msg("The first {n} of {all} steps.", n=_MOST_STEPS, all=forecast.rows) if forecast.rows > _MOST_STEPS else ""
    exhibits.add(Picture(msg("Forecast values"), lambda: Sheet(list(shown), list(shown.values()), caption=cut)))


def _write_standings(paper: Paper, standings: Standings) -> None:
    paper.heading(msg("The search"), 2)
    scored = [one for one in standings.contenders if one.errors.size]
    shown = [*scored[:_MOST_CONTENDERS], *(one for one in scored[_MOST_CONTENDERS:] if one.network is None)]
    paper.table(
        [msg("Network"), standings.measure, msg("Trials"), msg("Note")],
        [[one.name, number(one.mean), str(one.errors.size), one.note or ""] for one in shown],
        msg("The leading candidates"),
        msg("{n} were tried in all. Errors over different numbers of trials do not compare.", n=len(scored) - 1),
    )

"""The forecast: its plots, its warnings, and its values beside the future inputs that it assumed."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import AnnError
from annstudio.core.figures import Picture, Sheet
from annstudio.core.table import Table, cell_text, is_text
from annstudio.core.text import Message, Text, counted, msg
from annstudio.files.report.data import not_listed
from annstudio.files.report.exhibits import MOST_TARGETS, Exhibits, write_sheet
from annstudio.files.report.paper import Paper, joined
from annstudio.files.report.subject import Subject
from annstudio.training.tasks.series.forecast_figure import forecast_plot
from annstudio.training.tasks.series.forecasting import future_table

_MOST_STEPS = 168
"""A week of hours."""
_MOST_COLUMNS = 25


def write_forecast(paper: Paper, exhibits: Exhibits, subject: Subject) -> None:
    model = subject.model
    question = (model.horizon if subject.steps is None else subject.steps, subject.future, subject.history)
    paper.heading(msg("Forecast"))
    try:
        forecast, assumed = model.forecast(*question), future_table(model, *question)
    except AnnError as error:
        paper.paragraph(msg("There is no forecast in this report."), error.message)
        return
    (clock, times), *answers, (_, warnings) = forecast.items()
    paper.paragraph(
        counted(
            forecast.rows,
            "The forecast is for {first}.",
            "The forecast covers {n} steps, from {first} to {last}.",
            **_ends(times),
        ),
        msg("It rests on the future values of {names} that are assumed below.", names=model.inputs.names)
        if assumed
        else None,
    )
    paper.bullets(_warned(times, warnings))
    history = subject.table if subject.history is None else subject.history
    for at, name in enumerate(model.targets.names[:MOST_TARGETS]):
        draw = partial(forecast_plot, model, forecast, at, history)
        exhibits.add(Picture(msg("Forecast of {name}", name=name), draw))
    _write_values(paper, clock, times, [*answers, *_beside(assumed, forecast.rows)])


def _warned(times: Array, warnings: Array) -> Iterator[Message]:
    for warning in filter(None, dict.fromkeys(warnings)):
        own = times[warnings == warning]
        yield counted(
            len(own),
            "At {first}: {warning}.",
            "At {n} steps from {first} to {last}: {warning}.",
            warning=warning,
            **_ends(own),
        )


def _ends(times: Array) -> dict[str, str]:
    return {"first": cell_text(times[0]), "last": cell_text(times[-1])}


def _beside(assumed: Table | None, steps: int) -> Iterator[tuple[Text, Array]]:
    """Inputs that act after a delay are not needed for the last steps."""
    for name, cells in list((assumed or {}).items())[1:]:
        unneeded = np.full(steps - len(cells), "" if is_text(cells) else np.nan, cells.dtype)
        yield msg("{name} (assumed)", name=name), np.append(cells, unneeded)


def _write_values(paper: Paper, clock: str, times: Array, columns: list[tuple[Text, Array]]) -> None:
    cut = msg("The first {n} of {all} steps.", n=_MOST_STEPS, all=len(times)) if len(times) > _MOST_STEPS else ""
    names, values = zip((clock, times), *columns[:_MOST_COLUMNS], strict=True)
    sheet = Sheet(names, [cells[:_MOST_STEPS] for cells in values], digits=5)
    note = joined([cut, not_listed(max(len(columns) - _MOST_COLUMNS, 0))])
    write_sheet(paper, sheet, msg("Forecast values"), note, narrow=True)

"""Which inputs matter: the measures side by side, as a table and as pictures."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from annstudio.analysis.explain.connections import against_garson, against_olden, garson, olden
from annstudio.analysis.explain.scope import against_importance, model_of, require
from annstudio.analysis.explain.shuffling import Shuffled, shuffled
from annstudio.analysis.explain.target import Target, target_named, targets_of
from annstudio.analysis.explain.what_if_pictures import target_choice
from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.figures import Axis, Bars, Choice, Curve, Layer, Notice, Options, Page, Picture, Plot, Sheet
from annstudio.core.table import Table, texts, uniquely_named
from annstudio.core.text import Message, Text, msg
from annstudio.data.convert import as_table
from annstudio.networks.base import Task
from annstudio.training.model import Model
from annstudio.training.result import Result

NO_ROWS = msg("Shuffling needs rows with their targets, and a network file holds none. Give it a table.")
_MOST_BARS = 15


def importance(source: Result | Model, table: Any = None, *, target: str | None = None) -> Table:
    """A row for each input, the most important first.

    `importance` is how much the error rises when the input is shuffled, and `spread` its standard deviation over the
    shuffles. They need a result, or a model and a table. `garson` and `olden` are there where they apply.
    """
    model = model_of(source)
    require(against_importance(model))
    about, names = target_named(model, target), model.inputs.names
    columns: list[tuple[str, Array]] = []
    notes = [NO_ROWS]
    if isinstance(source, Result) or table is not None:
        found = shuffled(source, None if table is None else as_table(table))
        names, notes = found.names, [found.note]
        columns += [("importance", found.mean(about.position)), ("spread", found.spread(about.position))]
    if not (objection := against_garson(model)):
        columns.append(("garson", garson(about)))
    if not against_olden(model):
        # A category of many levels has a sign for each, and so no one value.
        heads = model.inputs.heads
        signed = np.where([head.width == 1 for head in heads], olden(about)[:, [head.start for head in heads]], np.nan)
        titles = [f"olden({level})" for level in about.levels] if len(signed) > 1 else ["olden"]
        columns += zip(titles, signed, strict=True)
    if not columns:
        raise DataError(NO_ROWS)
    order = _ranked(abs(columns[0][1]) if columns[0][0].startswith("olden") else columns[0][1])
    ranked = uniquely_named((title, values[order]) for title, values in [("input", texts(names)), *columns])
    return Table(ranked, messages=[*notes, *filter(None, [objection])])


def importance_pictures(result: Result) -> list[Picture]:
    """One for each target, or none where there is nothing to rank."""
    model = result.model
    if against_importance(model) or len(model.inputs.codes) + model.forecasts < 2:
        return []
    targets, found = targets_of(model), cache(lambda: shuffled(result))

    def picture(target: Target) -> Picture:
        title = (
            msg("Which inputs matter for {name}", name=target.code.name)
            if len(targets) > 1
            else msg("Which inputs matter")
        )
        return Picture(title, lambda: _shuffle_plot(found(), target))

    return [picture(target) for target in targets]


def importance_pages(model: Model, found: Shuffled | Message, options: Options) -> list[Page]:
    """`found` is the shuffling's outcome, or else why there is none."""
    choice = target_choice(model, options)
    target = targets_of(model)[choice.value]
    if isinstance(found, Message):
        pictures = [Picture(msg("Permutation importance"), lambda: Notice(found))]
    else:
        pictures = [
            Picture(msg("Permutation importance"), lambda: _shuffle_plot(found, target), 3),
            Picture(msg("Values"), lambda: _shuffle_sheet(found, target)),
        ]
    weights = [
        Picture(msg("Garson: share of the weights"), lambda: _garson_plot(target)),
        Picture(msg("Olden: size and direction"), lambda: _olden_plot(target, options)),
    ]
    return [Page(msg("By shuffling"), pictures, [choice]), Page(msg("By the weights"), weights, [choice])]


def _rise(target: Target) -> tuple[Message, int]:
    """What the importance measures, and the factor that it is shown by."""
    if target.trained.network.task is Task.CLUSTER:
        return msg("Rows that change cluster (%)"), 100
    if target.levels:
        return msg("Fall in accuracy (percentage points)"), 100
    return msg("Rise in the RMSE of {name}", name=target.code.name), 1


def _shuffle_plot(found: Shuffled, target: Target) -> Plot:
    label, factor = _rise(target)
    mean, spread = factor * found.mean(target.position), factor * found.spread(target.position)
    order = _ranked(mean)[:_MOST_BARS]
    plot = _bars(found.names, mean, order, label, found.note)
    ends = np.column_stack([mean - spread, mean + spread, np.full(len(mean), np.nan)])[order].ravel()
    whiskers = Curve(ends, np.repeat(np.arange(len(order), dtype=float), 3), "ink", msg("± one standard deviation"))
    return replace(plot, layers=[*plot.layers, whiskers])


def _shuffle_sheet(found: Shuffled, target: Target) -> Sheet:
    factor, order = _rise(target)[1], _ranked(found.mean(target.position))
    columns = [factor * values[order] for values in (found.mean(target.position), found.spread(target.position))]
    caption = msg("Inputs that go together can stand in for each other, which lowers or blurs their importance.")
    return Sheet(
        [msg("Importance"), msg("Spread##of the errors")],
        columns,
        [found.names[at] for at in order],
        digits=3,
        caption=caption,
    )


def _garson_plot(target: Target) -> Plot | Notice:
    if objection := against_garson(target.trained):
        return Notice(objection)
    shares = 100 * garson(target)
    caption = msg("It ignores signs and saturation, so trust shuffling more.")
    return _bars(target.trained.inputs.names, shares, _ranked(shares)[:_MOST_BARS], msg("Share (%)"), caption)


def _olden_plot(target: Target, options: Options) -> Plot | Notice:
    if objection := against_olden(target.trained):
        return Notice(objection)
    products = olden(target)
    names = target.levels[-len(products) :] or (target.code.name,)
    level = Choice.of(options, "olden class", msg("Class"), names)
    caption = msg("Above 0, the input raises {name}; below, it lowers it.", name=names[level.value])
    values = products[level.value]
    order = _ranked(abs(values))[:_MOST_BARS]
    return replace(_bars(target.trained.inputs.units, values, order, msg("Sum of products"), caption), controls=[level])


def _bars(names: list[str], values: Array, order: Indices, label: Text, caption: Message) -> Plot:
    if len(order) < len(names):
        caption = msg("{caption} These are the top {n} of {all}.", caption=caption, n=len(order), all=len(names))
    layers: list[Layer] = [Bars(np.arange(len(order)), values[order], 0.65, 0, sideways=True)]
    # Room for five, or one or two bars would be as thick as they are long.
    rows = Axis(names=[names[at] for at in order], limits=(-0.5, max(len(order), 5) - 0.5), inverted=True)
    return Plot(layers, Axis(label), rows, caption=caption)


def _ranked(values: Array) -> Indices:
    return np.argsort(-values, kind="stable")

"""How the answer moves as one or two inputs do, with the others held at a point.

A *point* holds each input as its code reads it: a number, a count of days, or the position of a category.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from annstudio.analysis.explain.scope import against_what_if, model_of, require
from annstudio.analysis.explain.support import support_of
from annstudio.analysis.explain.target import input_position
from annstudio.analysis.explain.variants import Variants
from annstudio.core.arrays import Array, thinned
from annstudio.core.errors import DataError, SettingError, way_out
from annstudio.core.limits import require_memory
from annstudio.core.table import Table, uniquely_named
from annstudio.core.text import msg
from annstudio.data.coding import CategoryCode, Code, Coding
from annstudio.data.convert import as_table
from annstudio.data.dataset import Dataset
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.tasks import handler_of
from annstudio.training.tasks.base import Answers

MOST_STEPS = 1000
_MOST_CANDIDATE_NUMBERS = 500_000
_UNLIKE = msg("no training row is like this mix of inputs, so the answer is a guess")

_starts: WeakKeyDictionary[Dataset, Array] = WeakKeyDictionary()


def response(
    model: Model | Result, across: str, up: str | None = None, *, at: Mapping[str, Any] | None = None, steps: int = 50
) -> Table:
    """The answers as one input, or a grid of two, goes through its training range or its categories.

    The other inputs are held at the values in `at`, or else at those of a central training row. A model has no rows,
    so there they take the values that stand in for a blank.
    """
    model, dataset = model_of(model), dataset_of(model)
    require(against_what_if(model))
    if not isinstance(steps, Integral) or not 2 <= steps <= MOST_STEPS:
        raise SettingError(msg("steps must be a whole number from 2 to {most}.", most=MOST_STEPS))
    inputs = model.inputs
    varied = [input_position(inputs, str(name)) for name in (across, up) if name is not None]
    if len(set(varied)) < len(varied):
        raise SettingError(msg("A map needs two different inputs."))
    require_memory(steps ** len(varied) * 2 * len(inputs.units), msg("This grid"), msg("Use fewer steps."))
    columns = [np.array([value]) for value in point_with(inputs, given_values(inputs, at), dataset)]
    for position, mesh in zip(varied, _meshes([line(inputs.codes[at], steps) for at in varied]), strict=True):
        columns[position] = mesh
    rows = table_of(inputs, np.broadcast_arrays(*columns))
    shown = [(inputs.codes[position].name, rows[inputs.codes[position].name]) for position in varied]
    return Table(uniquely_named([*shown, *model.predict(rows).items()]))


def dataset_of(source: Model | Result | None) -> Dataset | None:
    """The rows that a typed one can be compared with."""
    return source.dataset if isinstance(source, Result) and not against_what_if(source.model) else None


def point_with(inputs: Coding, given: Mapping[int, float], dataset: Dataset | None = None) -> Array:
    point = _central_row(dataset).copy() if dataset else np.array([code.fill for code in inputs.codes], float)
    point[list(given)] = list(given.values())
    return point


def _central_row(dataset: Dataset) -> Array:
    """A real row, since the middles of inputs that depend on each other may make an impossible one."""
    if (point := _starts.get(dataset)) is None:
        inputs, x = dataset.inputs, dataset.parts["train"].x
        x = x[thinned(len(x), max(_MOST_CANDIDATE_NUMBERS // max(x.shape[1], 100), 20))]
        widths = np.ptp(x, axis=0)
        row = x[[np.square((x - x.mean(axis=0)) / np.where(widths, widths, np.inf)).sum(axis=1).argmin()]]
        point = _starts[dataset] = np.array([*map(_as_read, inputs.codes, np.concatenate(inputs.decode(row)).tolist())])
    return point


def _as_read(code: Code, decoded: float) -> float:
    """Without the last digits, which scaling and its undoing have spoilt."""
    digits = 12 - int(np.log10(max(abs(code.low), abs(code.high)) or 1))
    return min(max(round(decoded, digits), code.low), code.high) + 0.0


def given_values(inputs: Coding, cells: Mapping[str, Any] | None) -> dict[int, float]:
    """The user's values by name, as read values by position."""
    if cells is not None and not hasattr(cells, "items"):
        raise SettingError(msg("Give the inputs' values as a mapping from name to value."))
    placed = ((input_position(inputs, str(name)), cell) for name, cell in (() if cells is None else cells.items()))
    return {position: value_of(inputs.codes[position], cell) for position, cell in placed}


def value_of(code: Code, cell: Any) -> float:
    if np.isfinite(value := float(code.read(as_table({code.name: [cell]}), code.name)[0])):
        return value
    facts = {"name": code.name, "text": str(cell)}
    if isinstance(code, CategoryCode):
        raise DataError(
            msg("“{text}” is not a category of {name}. {hint}", hint=way_out(str(cell), code.levels), **facts)
        )
    if code.date:
        raise DataError(msg("{name} needs a date, such as {example}.", example=code.shown(code.fill), **facts))
    raise DataError(msg("{name} needs a number, such as {example}.", example=code.shown(code.fill), **facts))


def line(code: Code, steps: int) -> Array:
    """Even steps over the training range, or every category."""
    return np.linspace(code.low, code.high, len(code.levels) if isinstance(code, CategoryCode) else steps)


@np.errstate(over="ignore")
def coded(inputs: Coding, point: Array) -> Array:
    """All numbers in one go: among hundreds of inputs, a call for each would cost more than the network does."""
    centres, spreads = inputs.scaling
    row = (np.repeat(point, [head.width for head in inputs.heads]) - centres)[None] / np.where(spreads, spreads, np.inf)
    for code, head, value in zip(inputs.codes, inputs.heads, point.tolist(), strict=True):
        if head.classes:
            code.code(np.array([value]), row[:, head.units])
    return row


def answer_at(model: Model, point: Array, dataset: Dataset | None = None) -> tuple[Answers, Array]:
    """What `answer_to` says of the point's row. Only an input outside its range can deserve a warning of its own."""
    inputs, x = model.inputs, coded(model.inputs, point)
    handler = handler_of(model.network)
    answers = handler.answers(model, x, handler.outputs(model, x))
    outside = [at for at, code in enumerate(inputs.codes) if not code.low <= point[at] <= code.high]
    doubts = Coding(tuple(inputs.codes[at] for at in outside)).doubts(list(point[outside, None]))
    answers = replace(answers, doubts=[*doubts, *answers.doubts])
    return model.finished(_doubted(answers, x, dataset), 1)


def answer_to(model: Model, row: Table, dataset: Dataset | None) -> tuple[Answers, Array]:
    """What `Model.answer` says, and a warning if no training row is like this one."""
    answers, x = handler_of(model.network).answer(model, row), model.inputs.code(model.inputs.read(row))
    return model.finished(_doubted(answers, x, dataset), 1)


def _doubted(answers: Answers, x: Array, dataset: Dataset | None) -> Answers:
    """One row's answers. A warning that it has already says more than this one would."""
    if dataset is None or any(len(x[rows]) for rows, _ in answers.doubts):
        return answers
    return replace(answers, doubts=[(support_of(dataset).unlike(x), _UNLIKE)])


def swept(inputs: Coding, row: Array, lines: Mapping[int, Array]) -> Variants:
    """Copies of a coded row, with some inputs going through every mix of these values, the first fastest."""
    values = Coding(tuple(inputs.codes[at] for at in lines)).code(_meshes(list(lines.values())))
    units = np.concatenate([np.arange(len(inputs.units))[inputs.heads[at].units] for at in lines])
    return Variants(row, np.tile(units, (len(values), 1)), values[:, None])


def table_of(inputs: Coding, columns: Sequence[Array]) -> Table:
    """Read values as the user's own numbers, dates and labels."""
    return Table({code.name: code.column(values) for code, values in zip(inputs.codes, columns, strict=True)})


def _meshes(lines: Sequence[Array]) -> list[Array]:
    return [mesh.ravel() for mesh in np.meshgrid(*lines)]

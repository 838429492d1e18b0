"""A table of a formula's values, over a range for each variable."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError, SettingError, way_out
from annstudio.core.settings import Settings, setting
from annstudio.core.table import Table
from annstudio.core.text import Message, counted, msg, tr
from annstudio.data.making.formula import Formula, read_formula, read_number
from annstudio.data.making.tokens import FormulaError
from annstudio.data.setup import Setup
from annstudio.numerics.blocks import row_blocks

MOST_ROWS = 1_000_000
USUAL_RANGE = (-1.0, 1.0)
_LARGEST = 1e150

Range = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Sampling(Settings):
    rows: int = setting(200, msg("Rows"), msg("How many points to take."), low=2, high=MOST_ROWS)
    layout: str = setting(
        "random",
        msg("Points"),
        msg("A grid takes the same number of even steps along each variable, so it may have fewer rows."),
        choices={"random": msg("at random"), "grid": msg("on a grid")},
    )
    noise: float = setting(
        0.0,
        msg("Noise"),
        msg(
            "The standard deviation of the error that is added to the result, in the result's units. "
            "For a comparison, it is the chance that a row gets the wrong class."
        ),
        low=0,
    )
    seed: int = setting(0, msg("Seed"), msg("The same seed gives the same points and noise."), low=0, high=2**32 - 1)


def sample(
    formula: str,
    ranges: Mapping[str, Sequence[float | str]] | Sequence[float | str] = USUAL_RANGE,
    *,
    rows: int = 200,
    layout: str = "random",
    noise: float = 0.0,
    seed: int = 0,
) -> Table:
    """A table with a column for each variable of a formula such as "z = x^2 + y^2", and last its result.

    `ranges` is one (low, high) for all variables, or one for each by name. `layout` is "random" or "grid".
    """
    read = read_formula(str(formula))
    return sampled(read, ranges_of(read, ranges), Sampling(rows=rows, layout=layout, noise=noise, seed=seed))


def ranges_of(formula: Formula, given: Any) -> dict[str, Range]:
    if not formula.variables:
        raise DataError(msg("The formula needs a variable, as in y = sin(x)."))
    named = given if isinstance(given, Mapping) else dict.fromkeys(formula.variables, given)
    for name in named.keys() - formula.variables:
        hint = way_out(str(name), formula.variables)
        raise SettingError(msg("The formula has no variable “{name}”. {hint}", name=name, hint=hint))
    return {name: _range(name, named.get(name, USUAL_RANGE)) for name in formula.variables}


def _range(name: str, ends: Any) -> Range:
    try:
        low, high = (read_number(str(end)) for end in ([] if isinstance(ends, str) else ends))
    except (FormulaError, TypeError, ValueError) as error:
        raise SettingError(msg("The range of “{name}” needs two numbers, such as 0 and 2pi.", name=name)) from error
    if not -_LARGEST <= low < high <= _LARGEST:
        raise SettingError(
            msg(
                "The range of “{name}” must run from a lower number to a higher one, within ±{most}.",
                name=name,
                most=_LARGEST,
            )
        )
    return low, high


def sampled(formula: Formula, ranges: Mapping[str, Range], how: Sampling) -> Table:
    """Rows where the formula is undefined are left out, and counted in the table's notes."""
    if how.noise > (most := 0.5 if formula.gives_classes else _LARGEST):
        raise SettingError(msg("For this formula the noise can be {most} at most.", most=most))
    rng = np.random.default_rng(how.seed)
    notes: list[Message] = []
    if how.layout == "grid":
        columns = _grid(ranges, how.rows, notes)
    else:
        columns = {name: rng.uniform(low, high, how.rows) for name, (low, high) in ranges.items()}
    result = np.empty_like(columns[formula.variables[0]])
    for rows in row_blocks(len(result), 1):
        result[rows] = formula({name: values[rows] for name, values in columns.items()})
    defined = ~np.isnan(result)
    if not defined.any():
        raise DataError(msg("The formula is undefined at every point. Change the ranges."))
    if how.noise and formula.gives_classes:
        result = np.where(rng.random(len(result)) < how.noise, 1 - result, result)
    elif how.noise:
        result += rng.normal(0, how.noise, len(result))
    columns[formula.target] = result
    if lost := int((~defined).sum()):
        for name in columns:
            columns[name] = columns[name][defined]
        notes.append(
            counted(
                lost,
                "{n} row is left out, because the formula is undefined there.",
                "{n} rows are left out, because the formula is undefined there.",
            )
        )
    if formula.gives_classes and not np.ptp(columns[formula.target]):
        notes.append(msg("Every row has the same class. Change the ranges or the comparison."))
    return Table(columns, name=tr("formula"), messages=notes)


def setup_of(formula: Formula) -> Setup:
    """Spelt out, since a grid of whole numbers or a variable called “id” would be taken for row numbers."""
    task = "classify" if formula.gives_classes else None
    return Setup(inputs=formula.variables, targets=(formula.target,), task=task)


def _grid(ranges: Mapping[str, Range], rows: int, notes: list[Message]) -> dict[str, Array]:
    width = len(ranges)
    steps = math.floor(rows ** (1 / width) + 1e-9)
    if steps < 2:
        raise SettingError(
            msg(
                "A grid over {width} variables needs at least {n} rows. Ask for more, or take points at random.",
                width=width,
                n=2**width,
            )
        )
    if steps**width != rows:
        notes.append(msg("A grid of {steps} steps along each variable has {n} points.", steps=steps, n=steps**width))
    # Weighing the two ends, unlike adding steps, gives 0 and 0.3 exactly, so that 1/x is seen to be undefined.
    lines = [(low * np.arange(steps)[::-1] + high * np.arange(steps)) / (steps - 1) for low, high in ranges.values()]
    return {name: mesh.ravel() for name, mesh in zip(ranges, np.meshgrid(*lines, indexing="ij"), strict=True)}

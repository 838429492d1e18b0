"""A few made-up rows and the model's own answers to them, with which an exported file can check itself."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.table import Table
from annstudio.data.coding import CategoryCode, Code
from annstudio.files.exports.columns import level_numbers
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import evaluate

_ROWS = 4
_TRIED = 12


@dataclass(frozen=True)
class Checks:
    given: Array
    """rows x columns, as the program takes them. For a step function, they follow each other."""
    expected: Array
    """rows x answers"""
    tolerance: str
    """As a share of an answer's size, or of 1 if that is more."""


def checks_of(program: Program, with_blank: bool = True) -> Checks:
    model, rng = program.model, np.random.default_rng(0)
    given = np.full((_TRIED, len(program.columns)), np.nan)
    columns = {}
    for at, code in enumerate(model.inputs.codes):
        read = _drawn(code, rng)
        if with_blank and at == 0 and not program.state:
            read[_ROWS - 1] = np.nan
        columns[code.name], given[:, at] = code.column(read), read
        if isinstance(code, CategoryCode):
            given[~np.isnan(read), at] = np.take(level_numbers(code), read[~np.isnan(read)].astype(int))
    table = model.forecast(_TRIED, Table(columns)) if model.forecasts else model.predict(Table(columns))
    expected = np.column_stack([_as_numbers(table[answer.name], answer.labels) for answer in program.answers])
    answered = np.isfinite(expected).all(axis=1)
    rows = np.flatnonzero(answered.cumprod() if program.state else answered)[:_ROWS]
    return Checks(given[rows], expected[rows], _tolerance(program, given[rows]))


def _tolerance(program: Program, given: Array) -> str:
    """1e-9, unless huge weights cancel each other, so that the network's own answers hang on the last digit."""
    arguments = {program.given: given}
    if program.state:
        arguments[program.state.before] = np.tile(program.state.start, (len(given), 1))
    plain = evaluate(program.results, arguments)
    source = program.state.before if program.state else program.x
    nudged = evaluate([program.out], arguments | {source: plain[source] * (1 + 1e-14)})
    noise = abs(nudged[program.out] - plain[program.out]) / np.maximum(abs(plain[program.out]), 1)
    return f"{np.clip(30 * np.nan_to_num(noise).max(initial=0), 1e-9, 1e-2):.0e}"


def _drawn(code: Code, rng: np.random.Generator) -> Array:
    """Round values within the training range, as a code reads them."""
    shares = rng.uniform(0.15, 0.85, _TRIED)
    if isinstance(code, CategoryCode):
        return rng.integers(len(code.levels), size=_TRIED).astype(float)
    if (code.low in (-1, 0) and code.high == 1) or code.low == code.high:
        return np.where(shares < 0.5, code.low, code.high)
    values = code.low * (1 - shares) + code.high * shares
    digits = 2 - int(np.floor(np.log10(code.high / 2 - code.low / 2)))
    if code.date:
        per_day = 1 if code.high - code.low > 10 else 86400
        return np.round(values * per_day) / per_day
    return np.array([round(value, min(digits, 0) if code.whole else digits) for value in values.tolist()])


def _as_numbers(column: Array, labels: tuple[str, ...]) -> Array:
    return np.array([labels.index(cell) + 1 if cell else np.nan for cell in column], float) if labels else column

"""Blanks, categories and scaling as vector arithmetic, on the way into a network and on the way out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from annstudio.core.text import Message, msg
from annstudio.data.coding import CategoryCode, Code, Coding, NumberCode
from annstudio.data.reading import parse_number
from annstudio.files.exports.vectors import Vector, apply, choose, constant, join, reduce


@dataclass(frozen=True, eq=False)
class Answer:
    """A column of `predict`."""

    name: str
    value: Vector
    labels: tuple[str, ...] = ()
    """For a class in words, whose value counts through these from 1."""
    main: bool = True
    """False for a further column, such as a probability."""


def labels_of(code: Code) -> tuple[str, ...]:
    """The levels of a category in words."""
    return code.levels if isinstance(code, CategoryCode) and not code.numeric else ()


def level_numbers(code: CategoryCode) -> list[float]:
    """What a program is given for each level: the level itself if it is a number, or else its place from 1."""
    return [float(level) if code.numeric else at + 1.0 for at, level in enumerate(code.levels)]


def levels_as_numbers(code: CategoryCode) -> dict[float, int]:
    """The place from 1 of each level, such as 01, that may arrive as a number and can still be told from the rest."""
    numbers = [parse_number(level) for level in code.levels]
    counts = Counter(numbers)
    return {
        value: at
        for at, value in enumerate(numbers, 1)
        if value is not None and np.isfinite(value) and counts[value] == 1
    }


def as_given(code: Code, read: float) -> float:
    return level_numbers(code)[int(read)] if isinstance(code, CategoryCode) else float(read)


def filled(coding: Coding, given: Vector, stand_in: Vector) -> Vector:
    values = apply("where", apply("isnan", given), stand_in, given)
    marks = [code.missing if isinstance(code, NumberCode) else () for code in coding.codes]
    for at in range(max(map(len, marks))):
        about = msg("Values that mean a blank")
        # No measurement is this low, so it pads the columns that have fewer marks.
        mark = constant("mark", [float(own[at]) if at < len(own) else -1e300 for own in marks], about, coding.names)
        values = choose("equal", values, mark, stand_in, values)
    values.labels = coding.names
    return values


def coded(coding: Coding, values: Vector, name: str, note: Message, side: str = "") -> Vector:
    centre, spread = _scaling(coding, side, constant_spread=1)
    parts = []
    for kind, own in groupby(enumerate(coding.codes), lambda pair: _kind(pair[1])):
        places = np.array([at for at, _ in own])
        if kind == "number":
            parts.append((values[places] - centre[places]) / spread[places])
        elif kind == "constant":
            parts.append(values[places] * 0)
        else:
            parts += [choose("equal", values[at], _levels(coding, at)[-coding.heads[at].width :]) for at in places]
    scaled = join(parts).shown_as(name, note)
    scaled.labels = coding.units
    return scaled


def unknown_levels(coding: Coding, values: Vector) -> Iterator[Vector]:
    """For each category, 1 if its value is none of its levels."""
    for at, code in enumerate(coding.codes):
        if isinstance(code, CategoryCode):
            yield 1 - reduce("sum", choose("equal", values[at], _levels(coding, at)).called("matches")).called("known")


def decoded(coding: Coding, outputs: Vector, probabilities: bool = False) -> list[Answer]:
    centre, spread = _scaling(coding, "target_", constant_spread=0)
    answers = []
    for at, (code, head) in enumerate(zip(coding.codes, coding.heads, strict=True)):
        own = outputs[head.units]
        if isinstance(code, NumberCode):
            answers.append(Answer(code.name, centre[at] + spread[at] * own))
            continue
        answers.append(Answer(code.name, _winning_class(code, own), labels_of(code)))
        shares = [1 - own, own] if head.classes == 2 else [own[unit] for unit in range(head.width)]
        for level, share in zip(code.levels, shares, strict=True) if probabilities else ():
            answers.append(Answer(f"P({code.name}={level})", share, main=False))
    return answers


def _winning_class(code: CategoryCode, own: Vector) -> Vector:
    numbers = level_numbers(code)
    if len(numbers) <= 2:
        return choose("greater", own, 0.5, numbers[-1], numbers[0])
    if not code.numeric:
        return reduce("winner", own)
    units, classes = constant("unit", np.arange(len(numbers)) + 1.0), constant("classes", numbers, code.name)
    return reduce("sum", choose("equal", units, reduce("winner", own), classes).called("won")).called("chosen")


def _kind(code: Code) -> str:
    return "category" if isinstance(code, CategoryCode) else "number" if code.spread else "constant"


def _levels(coding: Coding, at: int) -> Vector:
    code = coding.codes[at]
    assert isinstance(code, CategoryCode)
    return constant("levels", level_numbers(code), msg("The levels of “{name}”", name=code.name), code.levels)


def _scaling(coding: Coding, side: str, constant_spread: float) -> tuple[Vector, Vector]:
    centres, spreads = (array[[head.start for head in coding.heads]] for array in coding.scaling)
    about = msg("Scaling: scaled = (value − centre) / spread")
    return (
        constant(f"{side}centre", centres, about, coding.names),
        constant(f"{side}spread", np.where(spreads, spreads, constant_spread), about, coding.names),
    )

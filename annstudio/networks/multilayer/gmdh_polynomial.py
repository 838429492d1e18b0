"""A GMDH network as formulas in the table's own units: unit by unit, and multiplied out."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Figure, Notice, Page, Picture, Sheet
from annstudio.core.table import texts
from annstudio.core.text import Message, msg, tr
from annstudio.data.coding import NumberCode
from annstudio.networks.base import Trained
from annstudio.networks.multilayer.gmdh_units import PASSING, POWERS, layers_of, unscaled

Polynomial = dict[tuple[str, ...], float]
"""The coefficient of each product of inputs."""

_MOST_TERMS = 70
_NEGLIGIBLE = 1e-9
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True, eq=False)
class Formula:
    """name = a + b·u + c·v + d·uv + e·u² + f·v², where u and v name inputs or earlier formulas."""

    name: str
    u: str
    v: str
    terms: Array


def formulas(trained: Trained) -> list[Formula]:
    """In the order in which to work them out. The last ones give the targets."""
    taken = {*trained.inputs.units, *trained.targets.units}
    free_names = (name for number in count(1) if (name := f"z{number}") not in taken)
    # Each signal is a named quantity, with the centre and spread that turn it into what the network sees.
    signals = list(zip(trained.inputs.units, *trained.inputs.scaling, strict=True))
    layers, found = layers_of(trained.weights), []
    for depth, (pairs, terms) in enumerate(layers, 1):
        made = []
        for at, ((u, v), own) in enumerate(zip(pairs, terms, strict=True)):
            if depth < len(layers) and np.array_equal(own, PASSING):
                made.append(signals[u])
                continue
            names, centres, spreads = zip(signals[u], signals[v], strict=True)
            own = unscaled(own, np.array(centres), np.array(spreads))
            if depth == len(layers):
                own *= trained.targets.scaling[1][at]
                own[0] += trained.targets.scaling[0][at]
            found.append(Formula(trained.targets.units[at] if depth == len(layers) else next(free_names), *names, own))
            made.append((found[-1].name, 0.0, 1.0))
        signals = made
    return found


def multiplied_out(trained: Trained) -> list[Polynomial] | None:
    """A polynomial for each output, or None if one has too many terms to read."""
    known: dict[str, Polynomial] = {name: {(name,): 1.0} for name in trained.inputs.units}
    sizes = {
        unit: max(abs(code.low), abs(code.high)) if isinstance(code, NumberCode) else 1.0
        for code in trained.inputs.codes
        for unit in code.units
    }
    results = []
    for formula in formulas(trained):
        total: Polynomial = defaultdict(float)
        for coefficient, (i, j) in zip(formula.terms, POWERS, strict=True):
            part: Polynomial = {(): coefficient}
            for factor in [formula.u] * i + [formula.v] * j:
                part = _times(part, known[factor])
            for term, value in part.items():
                total[term] += value
        reach = {term: abs(value) * np.prod([sizes[name] for name in term]) for term, value in total.items()}
        # Measured against how far the answer varies, since large terms may cancel.
        outputs = trained.targets.units
        varies = trained.targets.scaling[1][outputs.index(formula.name)] if formula.name in outputs else 1.0
        results.append({term: total[term] for term in total if not term or reach[term] > _NEGLIGIBLE * varies})
        if len(results[-1]) > _MOST_TERMS:
            return None
        known.setdefault(formula.name, results[-1])
    return results[-len(trained.targets.units) :]


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    product: Polynomial = defaultdict(float)
    for one, a in first.items():
        for other, b in second.items():
            product[tuple(sorted(one + other))] += a * b
    return product


def polynomial_page(trained: Trained) -> Page:
    pictures = [Picture(msg("Unit by unit"), lambda: _unit_by_unit(trained))]
    return Page(
        msg("Polynomial"), [*pictures, Picture(msg("Multiplied out"), lambda: _in_one_piece(trained))], printed=False
    )


def _caption(trained: Trained, first: Message) -> Message:
    if any(head.classes for head in (*trained.inputs.heads, *trained.targets.heads)):
        first = msg("{first} A category is 1 where it applies, else 0.", first=first)
    if any(head.classes for head in trained.targets.heads):
        first = msg("{first} The class with the highest score wins; a lone score must pass 0.5.", first=first)
    if any(isinstance(code, NumberCode) and code.date for code in (*trained.inputs.codes, *trained.targets.codes)):
        first = msg("{first} Dates count in days since 1970.", first=first)
    return first


def _spelt(term: tuple[str, ...]) -> str:
    powers = {name: str(term.count(name)).translate(_RAISED) for name in term}
    return " · ".join(name + power * (power != "¹") for name, power in powers.items()) or tr("constant")


def _unit_by_unit(trained: Trained) -> Sheet:
    lines: list[tuple[str, str, float]] = []
    for formula in formulas(trained):
        merged: Polynomial = defaultdict(float)
        for coefficient, (i, j) in zip(formula.terms, POWERS, strict=True):
            merged[(formula.u,) * i + (formula.v,) * j] += coefficient
        lines += [(formula.name, _spelt(term), value) for term, value in merged.items() if value or not term]
    names, terms, values = zip(*lines, strict=True)
    how = msg("In the table's own units. From the top, each quantity is the sum of its terms times their coefficients.")
    return Sheet(
        [msg("quantity"), msg("term"), msg("coefficient")],
        [texts(names), texts(terms), np.array(values)],
        digits=12,
        caption=_caption(trained, how),
    )


def _in_one_piece(trained: Trained) -> Figure:
    if (polynomials := multiplied_out(trained)) is None:
        return Notice(
            msg("It has over {n} terms, so work it out unit by unit. Fewer layers give fewer.", n=_MOST_TERMS)
        )
    terms = sorted({term for polynomial in polynomials for term in polynomial}, key=lambda term: (len(term), term))
    return Sheet(
        [msg("term"), *trained.targets.units],
        [texts([*map(_spelt, terms)]), *(np.array([one.get(term, 0.0) for term in terms]) for one in polynomials)],
        digits=12,
        caption=_caption(trained, msg("In the table's own units: the sum of each term times its coefficient.")),
    )

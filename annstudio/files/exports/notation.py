"""Writing a program's arithmetic as expressions. Each language only says how its own differ."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from annstudio.core.text import Text
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import REDUCTIONS, Vector

Place = int | str
"""Of an element, from 0: a number, or an expression in a loop's counter."""

CHOICE, COMPARISON, SUM, PRODUCT, SIGNED, ATOM = range(6)


class Term(NamedTuple):
    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


_BINDINGS = {
    **dict.fromkeys(("equal", "greater", "greater_equal", "less", "less_equal"), COMPARISON),
    **dict.fromkeys(("add", "subtract"), SUM),
    **dict.fromkeys(("multiply", "divide"), PRODUCT),
}

USUAL_FORMS = {
    "add": "{} + {}",
    "subtract": "{} - {}",
    "multiply": "{} * {}",
    "divide": "{} / {}",
    "negative": "-{}",
    "equal": "{} == {}",
    "greater": "{} > {}",
    "greater_equal": "{} >= {}",
    "less": "{} < {}",
    "less_equal": "{} <= {}",
    "absolute": "abs({})",
    "maximum": "max({}, {})",
    "minimum": "min({}, {})",
    "tanh": "tanh({})",
    "exp": "exp({})",
    "log": "log({})",
    "arcsinh": "asinh({})",
    "isnan": "isnan({})",
    "sum": "sum({})",
    "largest": "max({})",
    "winner": "winner({})",
    "dot": "dot({}, {})",
    "distances": "squared_distance({}, {})",
}


class Notation(ABC):
    forms: ClassVar[Mapping[str, str]]
    """A reduction's form takes the array and its size; dot and distances, a row, the array and its size."""
    infinity: ClassVar[str] = "inf"

    def __init__(self, program: Program) -> None:
        self.program, self.names = program, program.names

    @abstractmethod
    def element(self, vector: Vector, at: Place) -> Term:
        """Of an argument, a constant or a step."""

    def array(self, vector: Vector) -> str:
        return self.names[vector]

    def row(self, matrix: Vector, at: Place) -> str:
        return f"{self.names[matrix]}[{at}]"

    def literal(self, value: float) -> Term:
        """In the fewest digits that read back exactly."""
        digits = self.infinity if math.isinf(value) else repr(abs(float(value))).removesuffix(".0")
        return Term(f"-{digits}", SIGNED) if value < 0 else Term(digits)

    def term(self, vector: Vector, at: Place) -> Term:
        at = 0 if vector.size == 1 else at
        return self.element(vector, at) if vector in self.names else self.working(vector, at)

    def piece(self, step: Vector, piece: Vector, at: Place) -> str:
        """The right-hand side for an element of one of a step's pieces."""
        return (self.working(step, at) if piece is step else self.term(piece, at)).text

    def working(self, vector: Vector, at: Place) -> Term:
        """How an element comes from the vector's operands."""
        op, args = vector.op, vector.args
        if op == "number":
            return self.literal(vector.values[0])
        if op == "slice":
            return self.term(args[0], shifted(at, vector.first))
        if op == "pick":
            return self.term(args[0], int(args[1].values[at]) if isinstance(at, int) else self.row(args[1], at))
        if op in ("dot", "distances"):
            return Term(self.forms[op].format(self.row(args[0], at), self.array(args[1]), args[1].size))
        if op in REDUCTIONS:
            return Term(self.forms[op].format(self.array(args[0]), args[0].size))
        return self.applied(op, [self.term(arg, at) for arg in args])

    def applied(self, op: str, terms: list[Term]) -> Term:
        form = self.forms[op]
        if op in _BINDINGS:
            (left, right), binding = terms, _BINDINGS[op]
            if binding == SUM and right.binding == SIGNED:
                form, right = self.forms["subtract" if op == "add" else "add"], Term(right.text[1:])
            return Term(form.format(left.within(binding), right.within(binding + 1)), binding)
        if op == "negative":
            return Term(form.format(terms[0].within(ATOM)), SIGNED)
        if not form.endswith(")"):
            return Term(form.format(*(term.within(COMPARISON) for term in terms)), CHOICE)
        return Term(form.format(*(term.text for term in terms)))


def shifted(at: Place, by: int) -> Place:
    return at + by if isinstance(at, int) else f"{at} + {by}" if by else at


def one_line(text: Text) -> str:
    """Without line breaks, control characters or marks that turn the writing round, so that it stays in a comment."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))

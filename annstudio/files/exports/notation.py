"""Writing a program's arithmetic as expressions. Each language only says how its own differ."""

import math
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, NamedTuple

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint
from annstudio.core.text import Text
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import REDUCTIONS, Vector

Place = int | str
"""Of an element, from 0: a number, or an expression in a loop's counter."""

_WIDTH = 112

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
    blank: ClassVar[str] = "nan"

    def __init__(self, program: Program) -> None:
        self.program, self.names = program, program.names

    @abstractmethod
    def element(self, vector: Vector, at: Place) -> Term:
        """Of an argument, a constant or a step."""

    @abstractmethod
    def span(self, vector: Vector, first: int, end: int) -> str: ...

    def array(self, vector: Vector) -> str:
        if vector.op == "slice":
            return self.span(vector.args[0], vector.first, vector.first + vector.size)
        return self.names[vector]

    def row(self, matrix: Vector, at: Place) -> str:
        return f"{self.names[matrix]}[{at}]"

    def literal(self, value: float) -> Term:
        """In the fewest digits that read back exactly."""
        if math.isnan(value):
            return Term(self.blank)
        digits = self.infinity if math.isinf(value) else repr(abs(float(value))).removesuffix(".0")
        return Term(f"-{digits}", SIGNED) if value < 0 else Term(digits)

    def literals(self, values: Array) -> list[str]:
        return [str(value) if isinstance(value, int) else self.literal(value).text for value in values.tolist()]

    def table(self, start: str, values: Array, brackets: str, end: str = "") -> Iterator[str]:
        """A list of numbers, or of rows of them."""
        left, right = brackets[0], brackets[1]
        checkpoint()
        if values.ndim > 1:
            rows = (listed(self.literals(row), "     ") for row in values)
            lines = [f"    {left}" + "\n".join(row).strip().removesuffix(",") + f"{right}," for row in rows]
        elif len(lines := listed(self.literals(values), "    ")) == 1 and len(start + lines[0]) < _WIDTH:
            yield f"{start}{left}{lines[0].strip().removesuffix(',')}{right}{end}"
            return
        yield from (start + left, *lines, right + end)

    def is_scalar(self, vector: Vector) -> bool:
        return (
            vector.size == 1 and vector.op not in ("argument", "constant", "join") and vector not in self.program.whole
        )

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


def comment(mark: str, *paragraphs: Text) -> list[str]:
    """Each paragraph wrapped, behind a language's comment mark. An empty one leaves a gap."""
    lines = (line for text in paragraphs for line in textwrap.wrap(one_line(text), _WIDTH - len(mark)) or [""])
    return [f"{mark} {line}".rstrip() for line in lines]


def listed(items: Iterable[str], indent: str) -> list[str]:
    """Items with commas between them, in lines of a readable length."""
    lines = [indent]
    for item in items:
        if len(lines[-1]) + len(item) > _WIDTH and lines[-1] != indent:
            lines.append(indent)
        lines[-1] += f"{item}, "
    return [line.rstrip() for line in lines]


def identifier(stem: str) -> str:
    """A name that C and MATLAB both take, as near to a file's name as can be."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", stem).strip("_")[:40]
    return name if name[:1].isalpha() else f"network_{name}".rstrip("_")


def encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")

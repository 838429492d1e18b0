"""The small language that every export prints: arithmetic on the vectors of one row."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.text import Text

ELEMENTWISE: dict[str, Callable[..., Array]] = {
    function.__name__: function
    for function in (
        *(np.add, np.subtract, np.multiply, np.divide, np.negative, np.absolute, np.maximum, np.minimum),
        *(np.tanh, np.exp, np.log, np.arcsinh),
        *(np.equal, np.greater, np.greater_equal, np.less, np.less_equal, np.isnan, np.where),
    )
}
"""An operand of size 1 serves every element. Comparisons and isnan are only ever the condition of a `where`."""

REDUCTIONS: dict[str, Callable[[Array], Array]] = {
    "sum": lambda rows: rows.sum(axis=1),
    "largest": lambda rows: rows.max(axis=1),
    "winner": lambda rows: rows.argmax(axis=1) + 1.0,
}


@dataclass(eq=False, repr=False)
class Vector:
    """The result of `op` on `args`. Beside the above, `op` is one of:

    argument; number and constant (`values`); slice (from `first`) and pick (by a constant of places); join;
    dot and distances (squared), each between a constant's rows and a vector.
    """

    op: str
    size: int
    args: tuple["Vector", ...] = ()
    values: Array = field(default_factory=lambda: np.empty(0))
    first: int = 0
    name: str = ""
    """What to call it if it gets a line of its own."""
    note: Text = ""
    labels: Sequence[str] = ()
    """What its elements stand for, or a matrix's columns."""
    own_line: bool = False

    def called(self, name: str, note: Text = "") -> Self:
        if not self.name:
            self.name, self.note = name, note
        return self

    def shown_as(self, name: str, note: Text) -> Self:
        """On a line of its own, although it could be written out where it is used."""
        self.own_line = True
        return self.called(name, note)

    def __getitem__(self, where: slice | int | Array) -> "Vector":
        places = np.atleast_1d(np.arange(self.size)[where])
        if np.array_equal(places, np.arange(self.size)):
            return self
        if self.op == "slice":
            return self.args[0][places + self.first]
        if self.op == "pick":
            return self.args[0][self.args[1].values[places]]
        if self.op == "join" and not self.name and places.size:
            for start, part in self.pieces():
                if start <= places.min() and places.max() < start + part.size:
                    return part[places - start]
        if np.all(np.diff(places) == 1):
            return Vector("slice", len(places), (self,), first=int(places[0]) if places.size else 0)
        return Vector("pick", len(places), (self, constant("places", places)))

    def pieces(self) -> list[tuple[int, "Vector"]]:
        """What a join is made of, each with its first place. Anything else is its own only piece."""
        parts = self.args if self.op == "join" else (self,)
        return list(zip(np.cumsum([0, *(part.size for part in parts)]).tolist(), parts, strict=False))

    def __add__(self, other: "Operand") -> "Vector":
        return apply("add", self, other)

    def __sub__(self, other: "Operand") -> "Vector":
        return apply("subtract", self, other)

    def __rsub__(self, other: float) -> "Vector":
        return apply("subtract", other, self)

    def __mul__(self, other: "Operand") -> "Vector":
        return apply("multiply", self, other)

    def __truediv__(self, other: "Operand") -> "Vector":
        return apply("divide", self, other)

    def __neg__(self) -> "Vector":
        return apply("negative", self)

    def __abs__(self) -> "Vector":
        return apply("absolute", self)


Operand = Vector | float


def argument(name: str, size: int) -> Vector:
    return Vector("argument", size, name=name)


def number(value: float) -> Vector:
    return Vector("number", 1, values=np.array([value], float))


def constant(name: str, values: Array | Sequence[float], note: Text = "", labels: Sequence[str] = ()) -> Vector:
    """Whole numbers are places, and all others weights."""
    return Vector("constant", len(values), values=np.asarray(values), name=name, note=note, labels=labels)


def apply(op: str, *operands: Operand) -> Vector:
    args = tuple(operand if isinstance(operand, Vector) else number(operand) for operand in operands)
    return Vector(op, max(arg.size for arg in args), args)


def choose(test: str, left: Operand, right: Operand, then: Operand = 1.0, otherwise: Operand = 0.0) -> Vector:
    return apply("where", apply(test, left, right), then, otherwise)


def reduce(op: str, source: Vector) -> Vector:
    return Vector(op, 1, (source,))


def by_rows(op: str, matrix: Vector, source: Vector) -> Vector:
    return Vector(op, matrix.size, (matrix, source))


def join(parts: Iterable[Vector]) -> Vector:
    args = tuple(
        piece for part in parts if part.size for piece in (part.args if part.op == "join" and not part.name else [part])
    )
    return args[0] if len(args) == 1 else Vector("join", sum(arg.size for arg in args), args)


def in_order(results: Sequence[Vector]) -> list[Vector]:
    """All that goes into these, each after its operands. Without recursion, since a recurrent network is deep."""
    done: dict[Vector, None] = {}
    waiting = list(reversed(results))
    while waiting:
        if needed := [arg for arg in waiting[-1].args if arg not in done]:
            waiting += reversed(needed)
        else:
            done[waiting.pop()] = None
    return list(done)


@np.errstate(all="ignore")
def evaluate(results: Sequence[Vector], arguments: Mapping[Vector, Array]) -> dict[Vector, Array]:
    """Every vector's values for a few rows, as rows x size. Any vector may be given among the arguments."""
    found, rows = dict(arguments), len(next(iter(arguments.values())))
    for vector in in_order(results):
        args = [found[arg] for arg in vector.args]
        match vector.op:
            case _ if vector in arguments:
                pass
            case "number" | "constant":
                found[vector] = np.broadcast_to(vector.values, (rows, *vector.values.shape))
            case "slice":
                found[vector] = args[0][:, vector.first : vector.first + vector.size]
            case "pick":
                found[vector] = args[0][:, vector.args[1].values]
            case "join":
                found[vector] = np.hstack(args)
            case "dot":
                found[vector] = args[1] @ vector.args[0].values.T
            case "distances":
                found[vector] = np.square(args[0] - args[1][:, None]).sum(axis=2)
            case op if op in REDUCTIONS:
                found[vector] = REDUCTIONS[op](args[0])[:, None]
            case op:
                found[vector] = ELEMENTWISE[op](*args)
    return found

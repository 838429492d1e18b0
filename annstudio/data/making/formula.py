"""Reads a typed formula into steps for a stack of numbers. The text never reaches Python's own parser."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import way_out
from annstudio.core.text import Message, counted, msg
from annstudio.data.making.operations import COMPARISONS, CONSTANTS, FUNCTIONS, NEGATIVE, NOT, OPERATORS, Operation
from annstudio.data.making.tokens import FormulaError, Token, tokens_of

MOST_DEPTH = 30
MOST_VARIABLES = 20

Step = float | str | Operation
"""Push a number, push a variable, or replace the top of the stack by what the operation makes of it."""


@dataclass(frozen=True)
class Formula:
    target: str
    variables: tuple[str, ...]
    """In the order in which they first occur."""
    steps: tuple[Step, ...]

    @property
    def gives_classes(self) -> bool:
        return isinstance(last := self.steps[-1], Operation) and last.decides

    def __call__(self, values: Mapping[str, Array]) -> Array:
        """NaN where it is undefined, or too large to hold."""
        stack: list[Array] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, Operation):
                    stack[-step.takes :] = [step(*stack[-step.takes :])]
                else:
                    stack.append(np.asarray(values[step] if isinstance(step, str) else step, float))
        return np.where(np.isfinite(stack[0]), stack[0], np.nan)


def read_formula(text: str) -> Formula:
    """“name = expression”, or just an expression."""
    tokens = tokens_of(text)
    named = tokens[0] if tokens[0].kind == "name" and tokens[1].text == "=" else None
    parser = _Parser(tokens[2:] if named else tokens)
    parser.whole()
    variables = parser.variables
    if named and (again := variables.get(named.text)):
        raise _mistake(msg("“{name}” is the result, so it cannot be a variable too.", name=named.text), again)
    free = (name for name in chain("yz", (f"y{n}" for n in count(1))) if name not in variables)
    return Formula(named.text if named else next(free), tuple(variables), tuple(parser.steps))


def read_number(text: str) -> float:
    """A number as in a formula, such as -2pi. NaN if it is undefined."""
    parser = _Parser(tokens_of(text))
    parser.whole()
    for token in parser.variables.values():
        raise _mistake(msg("“{name}” is not a number.", name=token.text), token)
    return float(Formula("", (), tuple(parser.steps))({}))


def _mistake(problem: Message, token: Token) -> FormulaError:
    return FormulaError(problem, token.start, token.end)


class _Parser:
    """One method for each level of precedence, from the loosest to the tightest."""

    def __init__(self, tokens: list[Token]) -> None:
        self._left, self._depth = tokens[::-1], 0
        self.steps: list[Step] = []
        self.variables: dict[str, Token] = {}

    @property
    def _next(self) -> Token:
        return self._left[-1]

    def _take(self, *signs: str) -> Token | None:
        return self._left.pop() if self._next.kind == "sign" and self._next.text in signs else None

    def whole(self) -> None:
        self._either()
        if self._next.kind != "end":
            raise self._out_of_place()

    def _out_of_place(self) -> FormulaError:
        problem = {
            ")": msg("This bracket closes nothing."),
            "=": msg("Only one name can stand before “=”. To compare, write ==."),
            ",": msg("A comma only parts a function's arguments. Write decimals with a point."),
        }.get(self._next.text, msg("An operator such as + or * is missing before “{text}”.", text=self._next.text))
        return _mistake(problem, self._next)

    def _deeper(self, part: Callable[[], None]) -> None:
        if self._depth == MOST_DEPTH:
            raise _mistake(msg("The formula is nested more than {n} deep. Simplify it.", n=MOST_DEPTH), self._next)
        self._depth += 1
        part()
        self._depth -= 1

    def _series(self, part: Callable[[], None], *signs: str) -> None:
        part()
        while sign := self._take(*signs):
            part()
            self.steps.append(OPERATORS[sign.text])

    def _either(self) -> None:
        self._series(self._both, "or")

    def _both(self) -> None:
        self._series(self._denial, "and")

    def _denial(self) -> None:
        if self._take("not"):
            self._deeper(self._denial)
            self.steps.append(NOT)
        else:
            self._comparison()

    def _comparison(self) -> None:
        self._sum()
        if not (sign := self._take(*COMPARISONS)):
            return
        first = len(self.steps)
        self._sum()
        middle = self.steps[first:]
        self.steps.append(COMPARISONS[sign.text])
        if sign := self._take(*COMPARISONS):
            # a < b < c works b out twice, which would double with each level if b held another such chain.
            if any(isinstance(step, Operation) and step.decides for step in middle):
                raise _mistake(msg("Join these comparisons with “and”."), sign)
            self.steps += middle
            self._sum()
            self.steps += [COMPARISONS[sign.text], OPERATORS["and"]]
        if sign := self._take(*COMPARISONS):
            raise _mistake(msg("Join these comparisons with “and”."), sign)

    def _sum(self) -> None:
        self._series(self._product, "+", "-")

    def _product(self) -> None:
        self._signed()
        # Factors may stand side by side, as in 2πx or (x + 1)(x - 1).
        while (sign := self._take("*", "/", "%")) or self._next.kind == "name" or self._next.text in ("(", "√"):
            self._signed()
            self.steps.append(OPERATORS[sign.text if sign else "*"])

    def _signed(self) -> None:
        if sign := self._take("+", "-", "√"):
            self._deeper(self._signed)
            self.steps += {"+": [], "-": [NEGATIVE], "√": [FUNCTIONS["sqrt"]]}[sign.text]
            return
        self._atom()
        if self._take("^"):
            self._deeper(self._signed)
            self.steps.append(OPERATORS["^"])

    def _atom(self) -> None:
        token = self._next
        if self._take("("):
            self._deeper(self._either)
            self._close(token)
        elif token.kind == "name":
            self._name(self._left.pop())
        elif token.kind == "number":
            if not math.isfinite(value := float(self._left.pop().text)):
                raise _mistake(msg("This number is too large."), token)
            self.steps.append(value)
        elif token.kind == "end":
            raise _mistake(msg("A number or a name is missing at the end."), token)
        else:
            raise _mistake(msg("A number or a name is missing before “{text}”.", text=token.text), token)

    def _close(self, opening: Token) -> None:
        if not self._take(")"):
            unclosed = _mistake(msg("This bracket is never closed."), opening)
            raise unclosed if self._next.kind == "end" else self._out_of_place()

    def _name(self, token: Token) -> None:
        name = token.text
        if function := FUNCTIONS.get(name.lower()):
            self._call(token, function)
        elif (constant := CONSTANTS.get(name if len(name) == 1 else name.lower())) is not None:
            self.steps.append(constant)
        elif self._next.text == "(" and len(name.rstrip("0123456789")) > 1:
            hint = way_out(name.lower(), FUNCTIONS)
            problem = msg("There is no function “{name}”. {hint} To multiply, write *.", name=name, hint=hint)
            raise _mistake(problem, token)
        else:
            self.variables.setdefault(name, token)
            if len(self.variables) > MOST_VARIABLES:
                raise _mistake(msg("A formula may have {n} variables at most.", n=MOST_VARIABLES), token)
            self.steps.append(name)

    def _call(self, name: Token, function: Operation) -> None:
        if not (opening := self._take("(")):
            raise _mistake(msg("“{name}” is a function, so brackets must follow it: {name}(x).", name=name.text), name)
        given = 0
        while not given or self._take(","):
            self._deeper(self._either)
            given += 1
        self._close(opening)
        if given != function.takes:
            problem = counted(
                function.takes, "“{name}” takes {n} argument.", "“{name}” takes {n} arguments.", name=name.text
            )
            raise _mistake(problem, name)
        self.steps.append(function)

"""One Python file that needs only the standard library."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from annstudio.core.text import msg, tr
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.reading.cells import MARKS
from annstudio.files.exports import wording
from annstudio.files.exports.checks import Checks, checks_of
from annstudio.files.exports.columns import labels_of, levels_as_numbers
from annstudio.files.exports.notation import USUAL_FORMS, Notation, Place, Term, comment, encoded, listed
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import Vector

_PREDICT = """\
def predict(row, further=False):
    return named(calculate(read(row)), further)
"""

_STEP = """\
def start():
    return list(START)


def step(state, row=None):
    answers, following = calculate(read(row or {}), state)
    return named(answers, False), following
"""

_READING = '''\
def read(row):
    """The row as numbers, with NaN for a blank. Names match exactly, or else ignoring case and spaces."""
    spare = {folded(key): value for key, value in row.items() if key not in COLUMNS}
    numbers = []
    for at, (name, kind) in enumerate(COLUMNS.items()):
        if at < INPUTS and name not in row and folded(name) not in spare:
            raise ValueError(f"The row lacks {name!r}. For a blank, give None.")
        value = row.get(name, spare.get(folded(name)))
        try:
            numbers.append(math.nan if is_blank(value) else as_number(value, kind))
        except (KeyError, TypeError, ValueError):
            raise ValueError(f"No answer: {name!r} is {value!r}, which the network cannot use.") from None
    return numbers


def is_blank(value):
    return value is None or str(value == value) != "True" or not str(value).strip()


def as_number(value, kind):
    labels = {folded(label): kind[label] for label in kind if isinstance(label, str)} if isinstance(kind, dict) else {}
    if str(value).strip() in BLANK_MARKS:
        return labels.get(folded(value), math.nan)
    if kind == "date":
        moment = datetime.datetime.fromisoformat(str(value).strip())
        moment = moment if moment.tzinfo else moment.replace(tzinfo=datetime.timezone.utc)
        return moment.timestamp() / 86400
    if kind == "number":
        return float(value)
    if isinstance(kind, set):
        return {level: level for level in kind}[float(value)]
    if isinstance(value, str):
        return labels[folded(value)]
    return kind[value] if value in kind else as_number(str(value), kind)


def folded(text):
    return "".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()


def named(answers, further):
    pairs = list(zip(ANSWERS.items(), answers))[: None if further else TARGETS]
    return {name: labels[int(value) - 1] if labels else value for (name, labels), value in pairs}
'''

_HELPERS = {
    "dot": "def dot(weights, values):\n    return sum(w * v for w, v in zip(weights, values))\n",
    "distances": "def squared_distance(centre, values):\n"
    "    return sum((v - c) * (v - c) for c, v in zip(centre, values))\n",
    "winner": "def winner(values):\n    return values.index(max(values)) + 1\n",
}

_CHECK = """\
def check():
    {begin}for row, expected in CHECKS:
        {call}
        for name, wanted in expected.items():
            got = answers[name]
            near = not isinstance(wanted, str) and abs(got - wanted) <= {tolerance} * max(1, abs(wanted))
            if got != wanted and not near:
                raise SystemExit(f"{{name!a}} is {{got!a}}, but ANN Studio gave {{wanted!a}}.")
    print(f"All {{len(CHECKS)}} check rows agree with ANN Studio.")
"""


def content(program: Program, stem: str) -> bytes:
    return encoded(_Python(program).lines())


class _Python(Notation):
    forms: ClassVar = {
        **USUAL_FORMS,
        **{op: f"math.{USUAL_FORMS[op]}" for op in ("tanh", "exp", "log", "arcsinh", "isnan")},
        "where": "{1} if {0} else {2}",
    }
    infinity = "math.inf"

    def element(self, vector: Vector, at: Place) -> Term:
        return Term(self.names[vector] if self.is_scalar(vector) else f"{self.names[vector]}[{at}]")

    def span(self, vector: Vector, first: int, end: int) -> str:
        return f"{self.names[vector]}[{first}:{end}]"

    def lines(self) -> Iterator[str]:
        program, checks = self.program, checks_of(self.program)
        yield from self._header()
        yield "\nimport datetime\nimport math\nimport unicodedata\n"
        yield from self._columns()
        yield "\n"
        ops = {vector.op for vector in program.vectors}
        check = _CHECK.format(
            begin="state = start()\n    " if program.state else "",
            call="answers, state = step(state, row)" if program.state else "answers = predict(row, further=True)",
            tolerance=checks.tolerance,
        )
        blocks = [_STEP if program.state else _PREDICT, "\n".join(self._calculation()), _READING]
        for block in (*blocks, *(text for op, text in _HELPERS.items() if op in ops), check):
            yield block + "\n"
        yield from self._numbers()
        yield from self._checks(checks)
        yield '\nif __name__ == "__main__":\n    check()'

    def _header(self) -> list[str]:
        program = self.program
        if program.state:
            use = ["    state = start()", "    answers, state = step(state, row)", "", *wording.about_steps(program)]
        else:
            use = ["    answers = predict(row)"]
            if not all(answer.main for answer in program.answers):
                use.append("    answers = predict(row, further=True)  # " + tr("with all the columns in ANSWERS"))
        return comment(
            "#",
            wording.title(program),
            "",
            *use,
            "",
            msg(
                "A row is a dict from the names in COLUMNS to values as they are in your table, with None for a blank. "
                "The answers are a dict by name, in your table's units. An unknown category, or text in place of a "
                "number, raises ValueError. Run this file to check it against ANN Studio's own answers."
            ),
        )

    def _columns(self) -> Iterator[str]:
        yield "COLUMNS = {"
        for code in self.program.columns:
            if not isinstance(code, CategoryCode):
                yield from comment("    #", wording.about_column(code))
            yield f"    {code.name!r}: {_kind(code)},"
        yield "}\nANSWERS = {"
        yield from (f"    {answer.name!r}: {list(answer.labels) or None!r}," for answer in self.program.answers)
        yield f"}}\nINPUTS = {len(self.program.model.inputs.codes)}"
        yield f"TARGETS = {sum(answer.main for answer in self.program.answers)}"
        yield from ("BLANK_MARKS = {", *listed(map(repr, sorted(MARKS)), "    "), "}")

    def _calculation(self) -> Iterator[str]:
        program = self.program
        yield "def calculate(given, state):" if program.state else "def calculate(given):"
        for step in program.steps:
            yield from comment("    #", step.note) if step.note else ()
            if self.is_scalar(step):
                yield f"    {self.names[step]} = {self.piece(step, step, 0)}"
            elif step.op != "join":
                yield f"    {self.names[step]} = {self._list(step, step)}"
            else:
                yield f"    {self.names[step]} = ["
                for _, piece in step.pieces():
                    yield f"        {self.piece(step, piece, 0) if piece.size == 1 else '*' + self._list(step, piece)},"
                yield "    ]"
            if step is program.faults:
                yield f"    if {self.term(step, 0).text}:"
                refusal = program.rejection or msg("no answer: an input is too large to work with")
                yield f"        raise ValueError({str(refusal)!r})"
        yield "    return answers, following\n" if program.state else "    return answers\n"

    def _list(self, step: Vector, piece: Vector) -> str:
        if piece is not step and (piece.op == "slice" or piece in self.names):
            return self.array(piece)
        if piece.size == 1:
            return f"[{self.piece(step, piece, 0)}]"
        return f"[{self.piece(step, piece, 'i')} for i in range({piece.size})]"

    def _numbers(self) -> Iterator[str]:
        for constant in self.program.constants:
            yield from comment("#", constant.note) if constant.note else ()
            yield from self.table(f"{self.names[constant]} = ", constant.values, "[]")
        if self.program.state:
            yield from self.table("START = ", self.program.state.start, "[]")

    def _checks(self, checks: Checks) -> Iterator[str]:
        program = self.program
        yield from ("", *comment("#", wording.ABOUT_CHECKS), "CHECKS = [")
        for given, expected in zip(checks.given.tolist(), checks.expected.tolist(), strict=True):
            row = (
                f"{code.name!r}: {_typed(code, value)!r}" for code, value in zip(program.columns, given, strict=True)
            )
            answers = (
                f"{answer.name!r}: {answer.labels[int(value) - 1] if answer.labels else value!r}"
                for answer, value in zip(program.answers, expected, strict=True)
            )
            yield from ("    ({", *listed(row, " " * 8), "    }, {", *listed(answers, " " * 8), "    }),")
        yield "]"


def _kind(code: Code) -> str:
    """The word number or date, a set of numeric levels, or the place of each label."""
    if not isinstance(code, CategoryCode):
        return repr("date" if code.date else "number")
    if code.numeric:
        return "{" + ", ".join(repr(float(level)) for level in code.levels) + "}"
    places = [*((label, at) for at, label in enumerate(code.levels, 1)), *levels_as_numbers(code).items()]
    return "{" + ", ".join(f"{level!r}: {at}" for level, at in places) + "}"


def _typed(code: Code, value: float) -> str | float | None:
    if np.isnan(value):
        return None
    if labels := labels_of(code):
        return labels[int(value) - 1]
    return str(np.datetime64(round(value * 86400), "s")) if code.date else value

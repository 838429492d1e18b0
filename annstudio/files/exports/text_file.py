"""The formula as text: every number in full, so that a hand calculation gives the network's own answer."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from annstudio.core.language import spaced
from annstudio.core.text import Text, msg, tr
from annstudio.data.coding import CategoryCode, NumberCode
from annstudio.files.exports.notation import (
    SUM,
    USUAL_FORMS,
    Notation,
    Place,
    Term,
    one_line,
)
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import REDUCTIONS, Vector, in_order
from annstudio.files.exports.wording import about_blanks, about_column

_WIDTH = 110


def formula_text(program: Program) -> str:
    return "\n".join(_Formula(program).lines()) + "\n"


def content(program: Program, stem: str) -> bytes:
    return formula_text(program).encode(errors="replace")


class _Formula(Notation):
    forms: ClassVar = {**USUAL_FORMS, "where": "{1} if {0} else {2}"}

    def element(self, vector: Vector, at: Place) -> Term:
        assert isinstance(at, int)
        if vector.op == "constant":
            return self.literal(vector.values[at])
        if self._only_gathers(vector):
            start, part = next((start, part) for start, part in reversed(vector.pieces()) if start <= at)
            return self.term(part, at - start)
        return Term(self.names[vector] + (f"[{at + 1}]" if vector.size > 1 else ""))

    def _only_gathers(self, step: Vector) -> bool:
        """Such a step needs no lines, since its elements can be named where they come from."""
        return step.op == "join" and not step.name and step not in self._reduced

    @cached_property
    def _reduced(self) -> set[Vector]:
        sources = (step.args[0] for step in self.program.steps if step.op in REDUCTIONS)
        return {source.args[0] if source.op == "slice" else source for source in sources}

    def span(self, vector: Vector, first: int, end: int) -> str:
        return f"{self.names[vector]}[{first + 1}..{end}]"

    def working(self, vector: Vector, at: Place) -> Term:
        if vector.op not in ("dot", "distances"):
            return super().working(vector, at)
        matrix, source = vector.args
        row = matrix.values[int(at)].tolist()
        if vector.op == "distances":
            gaps = (self.applied("subtract", [self.term(source, j), self.literal(c)]) for j, c in enumerate(row))
            return Term(" + ".join(f"({gap.text})^2" for gap in gaps), SUM)
        terms = [
            ("- " if weight < 0 else "+ ")
            + self.applied("multiply", [self.literal(abs(weight)), self.term(source, j)]).text
            for j, weight in enumerate(row)
            if weight
        ]
        text = " ".join(terms) or "+ 0"
        return Term(text[2:] if text[0] == "+" else "-" + text[2:], SUM)

    def applied(self, op: str, terms: list[Term]) -> Term:
        if op == "multiply" and "1" in (terms[0].text, terms[1].text):
            return terms[terms[0].text == "1"]
        if op in ("add", "subtract") and terms[1].text == "0":
            return terms[0]
        return super().applied(op, terms)

    def lines(self) -> Iterator[str]:
        program = self.program
        yield str(program.model.network.title)
        yield tr("Work from top to bottom. Every number is given in full.")
        yield from _heading(msg("Inputs"))
        yield from self._inputs()
        before, needed = set(in_order([program.x])), set(in_order([program.out]))
        steps = [step for step in program.steps if step in needed - before and step is not program.out]
        for step in steps:
            if not self._only_gathers(step):
                yield from _heading(step.note) if step.note else [""]
                for start, piece in step.pieces():
                    for at in range(piece.size):
                        yield from _equation(self.element(step, start + at).text, self.piece(step, piece, at))
        yield from _heading(msg("Answers"))
        for answer in program.answers:
            yield from _equation(_quoted(answer.name), self.term(answer.value, 0).text)
            for at, label in enumerate(answer.labels, 1):
                yield "    # " + tr("{n} means {label}", n=str(at), label=_quoted(label))
        if program.rejection:
            yield from _heading(program.rejection)
        if any(step.op == "winner" for step in steps):
            yield from ("", "# " + tr("winner(v) is the place of the largest element of v; in a tie, the first."))

    def _inputs(self) -> Iterator[str]:
        inputs, x = self.program.model.inputs, self.program.x
        for code, head in zip(inputs.codes, inputs.heads, strict=True):
            name = _quoted(code.name)
            if isinstance(code, CategoryCode):
                for unit, level in enumerate(code.levels[-head.width :], head.start):
                    yield f"{self.element(x, unit).text} = 1 if {name} == {_quoted(level)} else 0"
            else:
                yield f"{self.element(x, head.start).text} = {self._scaled(code)}"
            yield "    # " + one_line(spaced([about_column(code), about_blanks(code)]))

    def _scaled(self, code: NumberCode) -> str:
        if not code.spread:
            return f"0 * {_quoted(code.name)}"
        centred = self.applied("subtract", [Term(_quoted(code.name)), self.literal(code.centre)])
        return (centred if code.spread == 1 else self.applied("divide", [centred, self.literal(code.spread)])).text


def _quoted(text: str) -> str:
    return f"“{one_line(text)}”"


def _heading(text: Text) -> list[str]:
    return ["", f"# {one_line(text)}"]


def _equation(left: str, right: str) -> Iterator[str]:
    """A long sum goes on over indented lines, each beginning with its sign."""
    line = f"{left} ="
    for term in right.replace(" + ", "\n+ ").replace(" - ", "\n- ").split("\n"):
        if len(line) + len(term) >= _WIDTH and not line.endswith("="):
            yield line
            line = "     "
        line += f" {term}"
    yield line

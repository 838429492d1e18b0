"""A program as cell formulas: where each number lives in the workbook, and what each column of working says."""

from collections.abc import Iterator
from functools import cached_property, reduce
from typing import ClassVar

from annstudio.core.text import Message, msg, tr
from annstudio.data.coding import CategoryCode
from annstudio.data.reading.cells import MARKS
from annstudio.files.exports.notation import Notation, Place, Term
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import Vector

ROW = "\0"
"""Stands for the row's number in a formula, which is the same for all rows otherwise."""
UNUSABLE = "?"
DAYS_TO_1970 = 25569
FIRST_INPUT_ROW = 4
"""On the sheet of inputs, from 1."""
MARKS_COLUMN = 8
"""Where the sheet of inputs lists what stands for a blank, from 0."""
_ODD_SPACES = ('"\u00a0"', '"\u202f"', '"\u3000"', "CHAR(9)", "CHAR(10)", "CHAR(13)")
_MOST_COLUMNS = 16_384
_LONGEST_FORMULA = 8192
_LONGEST_WARNING = 1000


def past_excel(program: Program) -> Message | None:
    formulas = Formulas(program)
    if formulas.width > _MOST_COLUMNS:
        return msg(
            "Working out one row of this network takes {n} columns, and a sheet has {most}.",
            n=formulas.width,
            most=_MOST_COLUMNS,
        )
    ends = (formulas.piece(step, piece, piece.size - 1) for step in program.steps for _, piece in step.pieces())
    if any(len(text.replace(ROW, "1048576")) > _LONGEST_FORMULA - 100 for text in ends):
        return msg(
            "A formula of this network would be longer than the {most} characters of a cell.", most=_LONGEST_FORMULA
        )
    return None


def letters(column: int) -> str:
    """A column's name, from 0."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


class Formulas(Notation):
    """The calculation sheet has a row for each row of the first sheet, and these columns in turn:

    whether the row is in use, ready and answered; what was typed; that as numbers; the warning so far; the steps.
    Each sheet finds the other's row by its number, so that cutting and deleting cells cannot cross the rows.
    """

    forms: ClassVar = {
        "add": "{}+{}",
        "subtract": "{}-{}",
        "multiply": "{}*{}",
        "divide": "{}/{}",
        "negative": "-{}",
        "equal": "{}={}",
        "greater": "{}>{}",
        "greater_equal": "{}>={}",
        "less": "{}<{}",
        "less_equal": "{}<={}",
        "absolute": "ABS({})",
        "maximum": "MAX({},{})",
        "minimum": "MIN({},{})",
        "tanh": "TANH({})",
        "exp": "EXP({})",
        "log": "LN({})",
        "arcsinh": "ASINH({})",
        "isnan": '{}=""',
        "where": "IF({},{},{})",
        "sum": "SUM({})",
        "largest": "MAX({})",
        "winner": "MATCH(MAX({0}),{0},0)",
        "dot": "SUMPRODUCT({},{})",
        "distances": "SUMXMY2({},{})",
    }
    USED, READY, ANSWERED, TYPED = range(4)

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.front, self.weights, self.inputs = tr("Predict"), tr("Weights"), tr("Inputs")
        self.labels, self.calculation = tr("Categories"), tr("Calculation")
        count = len(program.columns)
        self.warnings = self.TYPED + 2 * count
        self.columns = {program.given: self.TYPED + count}
        self.width = self.warnings + count
        for step in program.steps:
            self.columns[step], self.width = self.width, self.width + step.size

    @cached_property
    def blocks(self) -> dict[Vector, int]:
        """The first row of each constant's numbers on the sheet of weights, from 1. A title and a header precede it."""
        rows, row = {}, 5
        for constant in self.program.constants:
            if constant.values.dtype.kind == "f":
                rows[constant], row = row, row + (constant.size if constant.values.ndim > 1 else 1) + 3
        return rows

    @cached_property
    def _block_named(self) -> dict[str, int]:
        return {self.names[constant]: row for constant, row in self.blocks.items()}

    @cached_property
    def lists(self) -> list[tuple[str, tuple[str, ...]]]:
        """The name and labels of each given column and then each answer."""
        given = [(code.name, code.levels if isinstance(code, CategoryCode) else ()) for code in self.program.columns]
        return given + [(answer.name, answer.labels) for answer in self.program.answers]

    @cached_property
    def list_rows(self) -> list[int]:
        """Where each list of labels begins on its sheet, from 1."""
        rows = [4]
        for _, labels in self.lists:
            rows.append(rows[-1] + len(labels))
        return rows

    def list_range(self, at: int, column: str) -> str:
        first, end = self.list_rows[at : at + 2]
        return f"{_sheet(self.labels)}${column}${first}:${column}${end - 1}"

    def element(self, vector: Vector, at: Place) -> Term:
        if vector.op == "constant":
            return Term(f"{_sheet(self.weights)}${letters(int(at) + 1)}${self._block_named[self.names[vector]]}")
        return Term(_cell(self.columns[vector] + int(at)))

    def span(self, vector: Vector, first: int, end: int) -> str:
        last = self.element(vector, end - 1).text.rpartition("!")[2]
        return f"{self.element(vector, first).text}:{last}"

    def array(self, vector: Vector) -> str:
        return super().array(vector) if vector.op == "slice" else self.span(vector, 0, vector.size)

    def row(self, matrix: Vector, at: Place) -> str:
        row = self._block_named[self.names[matrix]] + int(at)
        return f"{_sheet(self.weights)}$B${row}:${letters(matrix.values.shape[1])}${row}"

    def literal(self, value: float) -> Term:
        text, binding = super().literal(value)
        return Term(text.upper(), binding)

    def of_calculation(self) -> Iterator[str]:
        program, count = self.program, len(self.program.columns)
        yield f'SUMPRODUCT(--({_cell(self.TYPED)}:{_cell(self.TYPED + count - 1)}<>""))>0'
        yield f'AND({_cell(self.USED)},SUMPRODUCT(--EXACT({self.array(program.given)},"{UNUSABLE}"))=0)'
        yield f"IF({_cell(self.READY)},IFERROR({self.term(program.faults, 0).text}=0,1=0),1=0)"
        for at in range(count):
            typed = _in_this_row(self.front, at)
            spaced = reduce(lambda text, space: f'SUBSTITUTE({text},{space}," ")', _ODD_SPACES, typed)
            # An error such as #N/A is a blank, as it is in a table that ANN Studio reads.
            yield f'IF(ISNUMBER({typed}),{typed},IFERROR(TRIM({spaced}),""))'
        yield from (f'IF({_cell(self.TYPED + at)}="","",{self._as_number(at)})' for at in range(count))
        yield from map(self._warning, range(count))
        for step in program.steps:
            for _, piece in step.pieces():
                yield from (f'IF({_cell(self.READY)},{self.piece(step, piece, at)},"")' for at in range(piece.size))

    def of_answer(self, at: int) -> str:
        value = _in_this_row(self.calculation, self.columns[self.program.out] + at)
        if self.program.answers[at].labels:
            value = f"INDEX({self.list_range(len(self.program.columns) + at, 'B')},{value})"
        return f'IF({_in_this_row(self.calculation, self.ANSWERED)},{value},"")'

    def of_warning(self) -> str:
        used, ready, answered = (_in_this_row(self.calculation, column) for column in range(self.TYPED))
        so_far = _in_this_row(self.calculation, self.warnings + len(self.program.columns) - 1)
        refusal, unfilled = (
            f"{_sheet(self.inputs)}$A${FIRST_INPUT_ROW + len(self.program.columns) + n}" for n in (1, 2)
        )
        return f"IF(ISBLANK({used}),{unfilled},IF({ready}<>{answered},{refusal},MID({so_far},3,{_LONGEST_WARNING})))"

    def _as_number(self, at: int) -> str:
        code, typed = self.program.columns[at], _cell(self.TYPED + at)
        column = letters(MARKS_COLUMN)
        marks = f"{_sheet(self.inputs)}${column}${FIRST_INPUT_ROW}:${column}${FIRST_INPUT_ROW + len(MARKS) - 1}"
        otherwise = f'IF(SUMPRODUCT(--EXACT({marks},{typed}))>0,"","{UNUSABLE}")'
        if not isinstance(code, CategoryCode):
            return f"IFERROR({_days(typed) if code.date else _number(typed)},{otherwise})"
        places, numbers, labels = (self.list_range(at, column) for column in "CDE")
        if code.numeric:
            return f"IFERROR(INDEX({numbers},MATCH({_number(typed)},{numbers},0)),{otherwise})"
        # MATCH would take * and ? in a label as wildcards.
        same = f'EXACT(LOWER({labels}),LOWER(SUBSTITUTE({typed}," ","")))'
        place = f"SUMPRODUCT({same}*{places})"
        by_number = f'IF(ISNUMBER({typed}),IFERROR(MATCH({typed},{numbers},0),"{UNUSABLE}"),{otherwise})'
        return f"IF({place}>0,{place},{by_number})"

    def _warning(self, at: int) -> str:
        """The warnings of the columns so far, with any refusal first. Each begins with its separator."""
        code, given = self.program.columns[at], self.element(self.program.given, at).text
        low, high, unusable, blank, outside = (f"{_sheet(self.inputs)}${c}${FIRST_INPUT_ROW + at}" for c in "BCEFG")
        so_far, own = _cell(self.warnings + at - 1) if at else '""', '""'
        blanks = [f'{given}=""']
        if not isinstance(code, CategoryCode):
            value = f"{given}+{DAYS_TO_1970}" if code.date else given
            own = f'IF(OR({value}<{low},{value}>{high}),"; "&{outside},"")'
            blanks += [f"{given}={self.literal(mark).text}" for mark in code.missing]
        own = f'IF(OR({",".join(blanks)}),"; "&{blank},{own})'
        both = f'IF({given}="{UNUSABLE}","; "&{unusable}&{so_far},{so_far}&{own})'
        return f'IF({_cell(self.USED)},LEFT({both},{_LONGEST_WARNING}),"")'


def _number(cell: str) -> str:
    """Also of a number kept as text, or else an error. With E0 after it, 3-4 or 1/2 cannot pass as a date."""
    local = f'SUBSTITUTE({cell},".",MID(1/2,2,1))'
    return f'IF(ISNUMBER({cell}),{cell},VALUE({local})+0*VALUE(LEFT({local},SEARCH("E",{cell}&"E")-1)&"E0"))'


def _days(cell: str) -> str:
    """Since 1970, or else an error. Text must begin with the year, which every locale reads alike."""
    year_first = f'(MID({cell},5,1)="-")*(VALUE(LEFT({cell},4)&"E0")>999)'
    return f'IF(ISNUMBER({cell}),{cell},VALUE(SUBSTITUTE({cell},"T"," "))/({year_first}))-{DAYS_TO_1970}'


def _cell(column: int) -> str:
    return f"${letters(column)}{ROW}"


def _sheet(name: str) -> str:
    return "'" + name.replace("'", "''") + "'!"


def _in_this_row(sheet: str, column: int) -> str:
    return f"INDEX({_sheet(sheet)}${letters(column)}:${letters(column)},ROW())"

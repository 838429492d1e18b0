"""An Excel workbook of live formulas. Rows go in on the first sheet; the others hold the weights and the working."""

import io
import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import xlsxwriter
from rich.cells import cell_len
from xlsxwriter.worksheet import Worksheet

from annstudio.core.progress import checkpoint
from annstudio.core.text import Text, msg, tr
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.reading.cells import MARKS
from annstudio.files.exports.checks import checks_of
from annstudio.files.exports.columns import Answer, as_given, labels_of, levels_as_numbers
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import evaluate
from annstudio.files.exports.workbook_formulas import DAYS_TO_1970, FIRST_INPUT_ROW, MARKS_COLUMN, ROW, Formulas

MOST_ROWS = 300
_FEWEST_ROWS = 10
_MOST_FORMULAS = 100_000
_EXAMPLES = 3
_TOP = 5
"""The rows above the first case, on the first sheet and on the calculation sheet alike."""
_UNTYPED = "\u00a0"
"""Begins our words above the inputs. A spreadsheet would otherwise complete a typed 0 to the hint "0 to 200"."""
_WIDTH = 18

_LINES = {"border": 1, "border_color": "#d9dee5"}
_HEADER = {**_LINES, "bold": True, "text_wrap": True, "align": "center", "valign": "vcenter"}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15, "font_color": "#1c2430"},
    "bold": {"bold": True},
    "muted": {"font_color": "#5b6675"},
    "hint": {"font_color": "#5b6675", "font_size": 9, "align": "center", "shrink": True},
    "header": {**_HEADER, "bg_color": "#eceff4"},
    "input header": {**_HEADER, "bg_color": "#1f6feb", "font_color": "#ffffff"},
    "answer header": {**_HEADER, "bg_color": "#0a7d5a", "font_color": "#ffffff"},
    "input": {**_LINES, "align": "center"},
    "answer": {**_LINES, "align": "center", "bg_color": "#e7f5ef", "bold": True},
    "further": {**_LINES, "align": "center", "bg_color": "#f6f8fa"},
    "warning": {**_LINES, "bg_color": "#f6f8fa", "font_color": "#96620a"},
}


class _Sheet(Worksheet):  # type: ignore[misc]
    def _prepare_formula(self, formula: str, *_: object) -> str:
        """Ours hold no function that needs a prefix, and looking for one in every cell nearly doubles the time.

        XlsxWriter has no option for that. If it renames this method, the workbook is the same, and only slower.
        """
        return formula.removeprefix("=")


def content(program: Program, stem: str) -> bytes:
    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    _Workbook(book, program).fill()
    book.close()
    return file.getvalue()


class _Workbook:
    def __init__(self, book: Any, program: Program) -> None:
        self._book, self._program, self._formulas = book, program, Formulas(program)
        self._styles: dict[tuple[str, str], Any] = {}
        self._rows = min(MOST_ROWS, max(_FEWEST_ROWS, _MOST_FORMULAS // self._formulas.width))
        self._examples = checks_of(program, with_blank=False).given[:_EXAMPLES]
        # A viewer that does not calculate shows the values that are stored beside the formulas.
        self._values = evaluate(program.results, {program.given: self._examples})

    def fill(self) -> None:
        formulas, add = self._formulas, partial(self._book.add_worksheet, worksheet_class=_Sheet)
        self._front(add(formulas.front))
        self._inputs(add(formulas.inputs))
        if any(labels for _, labels in formulas.lists):
            self._categories(add(formulas.labels))
        self._weights(add(formulas.weights))
        self._calculation(add(formulas.calculation))

    def _front(self, sheet: Any) -> None:
        program, formulas, count = self._program, self._formulas, len(self._program.columns)
        last, warning = _TOP + self._rows - 1, count + len(program.answers)
        self._begin(
            sheet,
            f"{_UNTYPED}{program.model.network.title}",
            _UNTYPED
            + tr(
                "Type or paste up to {n} rows under the blue headings, in place of the examples, "
                "and read the answers under the green ones.",
                n=self._rows,
            ),
        )
        sheet.hide_gridlines(2)
        sheet.freeze_panes(_TOP, 0)
        sheet.set_row(2, 6)
        sheet.set_row(_TOP - 1, max(32, _height([column.name for column in (*program.columns, *program.answers)], 28)))
        sheet.set_selection(_TOP, 0, _TOP, 0)
        sheet.repeat_rows(_TOP - 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        for at, code in enumerate(program.columns):
            self._heading(sheet, at, _UNTYPED + code.name, formulas.lists[at][1], "input header", 14 + 6 * code.date)
            self._text(sheet, _TOP - 2, at, _UNTYPED + _hint(code), "hint")
            style = self._style("input", _input_format(code))
            for row in range(self._rows):
                self._put(sheet, _TOP + row, at, self._typed(row, at) if row < len(self._examples) else None, style)
            if isinstance(code, CategoryCode):
                source = formulas.list_range(at, "D" if code.numeric else "B")
                sheet.data_validation(_TOP, at, last, at, {"validate": "list", "source": f"={source}"})
        for at, answer in enumerate(program.answers):
            self._heading(sheet, count + at, answer.name, answer.labels, "answer header" if answer.main else "header")
            values = self._values[answer.value][:, 0].tolist()
            shown = [answer.labels[int(value) - 1] for value in values] if answer.labels else values
            style = self._style("answer" if answer.main else "further", self._answer_format(answer, values))
            self._fill_down(sheet, count + at, formulas.of_answer(at), shown, "", style)
        self._heading(sheet, warning, tr("warning"), (), "header", 60)
        self._fill_down(sheet, warning, formulas.of_warning(), [], "", self._style("warning"))
        more = msg("For more rows, fill the last row down, here and on the sheet {name}.", name=formulas.calculation)
        self._text(sheet, last + 1, count, more, "muted")

    def _typed(self, row: int, at: int) -> str | float:
        code, value = self._program.columns[at], float(self._examples[row, at])
        return labels_of(code)[int(value) - 1] if labels_of(code) else value + DAYS_TO_1970 * code.date

    def _answer_format(self, answer: Answer, values: Sequence[float]) -> str:
        """About five digits of a number, and three decimals of a probability."""
        if answer.labels or all(value % 1 == 0 for value in values):
            return "General"
        size = max(map(abs, values))
        if answer.name.startswith("P(") and not answer.main:
            return "0.000"
        if not 1e-4 <= size < 1e11:
            return "0.0000E+00"
        return f"{0:.{max(4 - math.floor(math.log10(size)), 0)}f}"

    def _inputs(self, sheet: Any) -> None:
        self._begin(sheet, msg("Inputs"), msg("What the network was trained on, and the wording of the warnings."))
        headers = [msg("Input"), msg("Lowest"), msg("Highest"), msg("A blank counts as")]
        self._headers(sheet, 2, [*headers, msg("If unusable"), msg("If blank"), msg("If out of range")])
        longest = _longest(code.name for code in self._program.columns)
        sheet.set_column(0, 0, longest)
        sheet.set_column(1, 3, _WIDTH)
        sheet.set_column(4, 6, longest + 46)
        sheet.set_column(MARKS_COLUMN, MARKS_COLUMN, _WIDTH)
        self._text(sheet, 2, MARKS_COLUMN, msg("Read as a blank"), "header")
        for row, mark in enumerate(sorted(MARKS), FIRST_INPUT_ROW - 1):
            self._text(sheet, row, MARKS_COLUMN, mark, "input")
        for row, code in enumerate(self._program.columns, FIRST_INPUT_ROW - 1):
            name, shift, style = code.name, DAYS_TO_1970 * code.date, self._style("input", _input_format(code))
            cells: list[str | float | None]
            if isinstance(code, CategoryCode):
                cells = [None, None, code.shown(code.fill) if labels_of(code) else as_given(code, code.fill)]
                unusable, outside = tr("no answer: {name} is a category that training never saw", name=name), ""
            else:
                cells = [code.low + shift, code.high + shift, code.fill + shift]
                unusable = tr("no answer: {name} is not a number", name=name)
                unusable = tr("no answer: {name} is not a date", name=name) if code.date else unusable
                outside = tr("{name} is outside the training range, {range}", name=name, range=_hint(code))
            blank = tr("{name} is blank, so {fill} was used", name=name, fill=code.shown(code.fill))
            for column, cell in enumerate([name, *cells, unusable, blank, outside]):
                self._put(sheet, row, column, cell, style)
        refusal = self._program.rejection or msg("no answer: an input is too large to work with")
        unfilled = msg("no answer: fill the sheet {name} down to this row too", name=self._formulas.calculation)
        for row, warning in enumerate([refusal, unfilled], FIRST_INPUT_ROW + len(self._program.columns)):
            self._text(sheet, row, 0, warning, "muted")

    def _categories(self, sheet: Any) -> None:
        self._begin(sheet, msg("Categories"), msg("The labels that the network knows. Case and spaces do not matter."))
        self._headers(sheet, 2, [msg("Column"), msg("Label"), msg("Place"), msg("As a number"), msg("Without spaces")])
        lists = self._formulas.lists
        sheet.set_column(0, 4, _longest(text for name, labels in lists if labels for text in (name, *labels)))
        codes = dict(enumerate(self._program.columns))
        for at, (name, labels) in enumerate(lists):
            known = levels_as_numbers(code) if isinstance(code := codes.get(at), CategoryCode) else {}
            numbers = {place: value for value, place in known.items()}
            for place, label in enumerate(labels, 1):
                for column, cell in enumerate([name, label, place, numbers.get(place), "".join(label.split())]):
                    self._put(sheet, self._formulas.list_rows[at] + place - 2, column, cell, self._style("input"))

    def _weights(self, sheet: Any) -> None:
        self._begin(sheet, msg("Weights"), "")
        sheet.set_column(0, max(constant.values.shape[-1] for constant in self._formulas.blocks), _WIDTH)
        for constant, first in self._formulas.blocks.items():
            checkpoint()
            rows, name = np.atleast_2d(constant.values), self._program.names[constant]
            self._text(sheet, first - 3, 0, name, "bold")
            self._text(sheet, first - 3, 1, constant.note, "muted")
            self._headers(sheet, first - 2, ["", *(constant.labels or map(str, range(1, rows.shape[1] + 1)))])
            for at, row in enumerate(rows.tolist()):
                self._text(sheet, first - 1 + at, 0, str(at + 1) if len(rows) > 1 else name, "header")
                sheet.write_row(first - 1 + at, 1, row)

    def _calculation(self, sheet: Any) -> None:
        program, formulas, count = self._program, self._formulas, len(self._program.columns)
        about = msg("Each row works out the same row of the sheet {name}, from left to right.", name=formulas.front)
        self._begin(sheet, msg("Calculation"), about)
        sheet.freeze_panes(_TOP, 0)
        sheet.set_column(0, formulas.width - 1, _WIDTH)
        names, examples = [code.name for code in program.columns], range(len(self._examples))
        headers: list[Text] = [msg("in use"), msg("ready"), msg("answered"), *names * 3]
        shown: list[Sequence[Any]] = [[True for _ in examples]] * 3
        shown += [[self._typed(row, at) for row in examples] for at in range(count)]
        shown += [*self._examples.T.tolist(), *[[]] * count]
        for at, title in enumerate([msg("As typed"), msg("As numbers"), msg("Warnings so far")]):
            self._text(sheet, _TOP - 2, formulas.TYPED + at * count, title, "bold")
        for step in program.steps:
            name = program.names[step]
            self._text(sheet, _TOP - 3, formulas.columns[step], step.note, "muted")
            self._text(sheet, _TOP - 2, formulas.columns[step], name, "bold")
            labels = [answer.name for answer in program.answers] if step is program.out else step.labels
            headers += labels or [f"{name}[{at + 1}]" if step.size > 1 else name for at in range(step.size)]
            shown += self._values[step].T.tolist()
        self._headers(sheet, _TOP - 1, headers)
        for column, (formula, values) in enumerate(zip(formulas.of_calculation(), shown, strict=True)):
            checkpoint(msg("Writing the workbook…"), column / formulas.width)
            self._fill_down(sheet, column, formula, values, False if column < formulas.TYPED else "")

    def _fill_down(
        self, sheet: Any, column: int, formula: str, values: Sequence[Any], idle: Any, style: Any = None
    ) -> None:
        for row in range(self._rows):
            value = values[row] if row < len(values) else idle
            sheet.write_formula(_TOP + row, column, formula.replace(ROW, str(_TOP + row + 1)), style, value)

    def _begin(self, sheet: Any, title: Text, about: Text) -> None:
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_row(0, 24)
        self._text(sheet, 0, 0, title, "title")
        self._text(sheet, 1, 0, about, "muted")

    def _heading(self, sheet: Any, at: int, name: str, labels: Sequence[str], style: str, least: int = 14) -> None:
        sheet.set_column(at, at, max(least, *(min(cell_len(text) + 3, 28) for text in (name, *labels))))
        self._text(sheet, _TOP - 1, at, name, style)

    def _headers(self, sheet: Any, row: int, titles: Sequence[Text]) -> None:
        sheet.set_row(row, _height(titles, _WIDTH))
        for column, title in enumerate(titles):
            self._text(sheet, row, column, title, "header")

    def _text(self, sheet: Any, row: int, column: int, text: Text, style: str) -> None:
        self._put(sheet, row, column, str(text), self._style(style))

    def _put(self, sheet: Any, row: int, column: int, cell: str | float | None, style: Any) -> None:
        """Text stays text, whatever it begins with."""
        if cell is None or cell == "":
            sheet.write_blank(row, column, None, style)
        elif not isinstance(cell, str):
            sheet.write_number(row, column, cell, style)
        elif cell.startswith("<r>"):
            # XlsxWriter would copy this into the file as markup. In pieces, it is escaped.
            sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], style)
        else:
            sheet.write_string(row, column, cell, style)

    def _style(self, name: str, number_format: str = "General") -> Any:
        if (name, number_format) not in self._styles:
            self._styles[name, number_format] = self._book.add_format({**_STYLES[name], "num_format": number_format})
        return self._styles[name, number_format]


def _longest(texts: Iterable[str]) -> int:
    """The width of a column that shows them whole, within reason."""
    return min(max(_WIDTH, *(cell_len(text) + 3 for text in texts)), 80)


def _height(headings: Iterable[Text], width: int) -> int:
    """In points, for bold words that wrap in columns of this width. Not every spreadsheet fits rows as it opens."""
    lines = math.ceil(max(cell_len(str(heading)) for heading in headings) / (0.7 * width))
    return 15 * min(lines, 12) + 3


def _hint(code: Code) -> str:
    if isinstance(code, CategoryCode):
        return tr("choose from the list")
    return tr("{low} to {high}", low=code.shown(code.low), high=code.shown(code.high))


def _input_format(code: Code) -> str:
    if code.date:
        return "yyyy-mm-dd hh:mm" if code.low % 1 or code.high % 1 else "yyyy-mm-dd"
    # As text, a label such as 01, TRUE or =2+2 stays what it is when it is typed.
    return "@" if labels_of(code) else "General"

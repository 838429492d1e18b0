"""One function for MATLAB or Octave, which works on all rows at once and needs no toolbox."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import ClassVar

from annstudio.core.arrays import Array
from annstudio.core.text import Text, msg
from annstudio.files.exports import wording
from annstudio.files.exports.checks import checks_of
from annstudio.files.exports.columns import labels_of
from annstudio.files.exports.notation import (
    PRODUCT,
    USUAL_FORMS,
    Notation,
    Place,
    Term,
    comment,
    encoded,
    identifier,
    listed,
)
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import Vector

_TAKEN = (
    "break case catch classdef continue do else elseif end endarguments endclassdef endenumeration endevents endfor "
    "endfunction endif endmethods endparfor endproperties endspmd endswitch endwhile end_try_catch end_unwind_protect "
    "for function global if otherwise parfor persistent return spmd switch try until unwind_protect "
    "unwind_protect_cleanup while Inf NaN nargin weights expected wrong"
)
"""Keywords, and other names that the function itself cannot have."""

_PREDICT = """\
[answers, faults] = calculate(as_numbers(given), weights());
answers(faults > 0, :) = NaN;
labels = as_labels(answers);
end
"""

_STEP = """\
given = as_numbers(given);
w = weights();
if nargin < 2 || isempty(state), state = w.first_state; end
answers = NaN(size(given, 1), {answers});
for row = 1:size(given, 1)
    [answer, faults, following] = calculate(given(row, :), state, w);
    if faults == 0
        answers(row, :) = answer;
        state = following;
    end
end
end
"""

_NUMBERS = """\
function numbers = as_numbers(given)
levels = {levels};
if size(given, 2) ~= numel(levels), error('Give %d columns, and a row for each case.', numel(levels)); end
if ischar(given), error('Give numbers, or a cell array.'); end
if ~iscell(given), numbers = double(given); return; end
numbers = NaN(size(given));
for column = 1:numel(levels)
    for row = 1:size(given, 1)
        value = given{{row, column}};
        if isa(value, 'string'), value = char(value); end
        if isempty(value) || (ischar(value) && all(value == ' ')), continue; end
        if ischar(value)
            % Text that is no known label becomes Inf, which gets no answer.
            value = [find(strcmp(folded(value), cellfun(@folded, levels{{column}}, 'UniformOutput', false)), 1), Inf];
        end
        numbers(row, column) = value(1);
    end
end
end

function text = folded(text)
text = text(text ~= ' ');
capitals = text >= 'A' & text <= 'Z';
text(capitals) = char(text(capitals) + 32);
end
"""

_LABELS = """\
function labels = as_labels(answers)
classes = {classes};
labels = num2cell(answers);
for column = find(~cellfun(@isempty, classes))
    own = [{{''}}, classes{{column}}];
    labels(:, column) = own(max(answers(:, column), 0) + 1);
end
end
"""

_HELPERS = {
    "where": """\
function result = choose(condition, yes, no)
shape = zeros(size(condition + yes + no));
[condition, yes, result] = deal(condition + shape > 0, yes + shape, no + shape);
result(condition) = yes(condition);
end
""",
    "distances": """\
function squares = squared_distances(centres, values)
squares = 0;
for column = 1:size(values, 2)
    squares = squares + (values(:, column) - centres(:, column).') .^ 2;
end
end
""",
    "winner": "function place = winner(values)\n[~, place] = max(values, [], 2);\nend\n",
}

_CHECK = """\
wrong = ~(abs({name}(given) - expected) <= {tolerance} * max(1, abs(expected)));
if any(wrong(:)), error('The answers differ from those of ANN Studio.'); end
fprintf('All %d check rows agree with ANN Studio.\\n', size(given, 1));
end"""


def content(program: Program, stem: str) -> bytes:
    return encoded(_Matlab(program).lines(stem))


class _Matlab(Notation):
    """Every vector is a matrix with a row for each case, so that a term stands for all of its elements."""

    forms: ClassVar = {
        **USUAL_FORMS,
        "multiply": "{} .* {}",
        "divide": "{} ./ {}",
        "where": "choose({}, {}, {})",
        "sum": "sum({}, 2)",
        "largest": "max({}, [], 2)",
        "distances": "squared_distances({}, {})",
    }
    infinity, blank = "Inf", "NaN"

    def element(self, vector: Vector, at: Place) -> Term:
        return Term(("w." if vector.op == "constant" else "") + self.names[vector])

    def span(self, vector: Vector, first: int, end: int) -> str:
        return f"{self.element(vector, 0).text}(:, {first + 1}{f':{end}' if end > first + 1 else ''})"

    def array(self, vector: Vector) -> str:
        return self.term(vector, 0).text

    def row(self, matrix: Vector, at: Place) -> str:
        return self.array(matrix)

    def working(self, vector: Vector, at: Place) -> Term:
        match vector.op, vector.args:
            case "slice", [source]:
                return Term(self.span(source, vector.first, vector.first + vector.size))
            case "pick", [source, places]:
                return Term(f"{self.array(source)}(:, {self.array(places)})")
            case "dot", [matrix, source]:
                return Term(f"{self.array(source)} * {self.array(matrix)}.'", PRODUCT)
            case "join", parts:
                each = ", ...\n    ".join(map(self._for_each_row, parts))
                return Term(f"[{each}]" if len(parts) > 1 else each)
        return super().working(vector, at)

    def _for_each_row(self, part: Vector) -> str:
        text = self.array(part)
        return text if part in self.program.varying else f"repmat({text}, size(given, 1), 1)"

    def lines(self, stem: str) -> Iterator[str]:
        program = self.program
        body = [*self._calculation(), *self._support()]
        words = {*_TAKEN.split(), *_called_in("\n".join([_PREDICT, _STEP, _CHECK, *body]))}
        name = stem if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,62}", stem) else identifier(stem)
        name = f"network_{name}" if name in words else name
        call = f"[answers, state] = {name}(given, state)" if program.state else f"[answers, labels] = {name}(given)"
        yield f"function {call}"
        yield from self._header(call, name, stem)
        yield "\nif nargin == 0, check(); return; end"
        yield _STEP.format(answers=len(program.answers)) if program.state else _PREDICT
        yield from body
        checks = checks_of(program)
        yield from ("function check()", *comment("%", wording.ABOUT_CHECKS))
        yield from (*self._matrix("given", checks.given), *self._matrix("expected", checks.expected))
        yield _CHECK.format(name=name, tolerance=checks.tolerance)
        yield "\nfunction w = weights()"
        for constant in program.constants:
            yield from comment("%", constant.note) if constant.note else ()
            yield from self._matrix(self.array(constant), constant.values + (constant.values.dtype.kind == "i"))
        yield from self._matrix("w.first_state", program.state.start) if program.state else ()
        yield "end"

    def _header(self, call: str, name: str, stem: str) -> list[str]:
        program = self.program
        text: list[Text] = [wording.title(program), "", f"    {call}", ""]
        if name != stem:
            text += [
                msg("Rename this file to {name} before use: a function's file must bear its name.", name=f"{name}.m")
            ]
        text.append(
            msg(
                "given has a row for each case, with the values as they are in your table and NaN for a blank. "
                "It is a matrix, or a cell array in which categories may be text. The answers are in your table's "
                "units. A row with an unknown category, or text in place of a number, gets NaN."
            )
        )
        if program.state:
            text += [*wording.about_steps(program), msg("Leave the state out to begin, and pass it on to continue.")]
        else:
            text.append(msg("labels holds the same answers as a cell array, with classes as text."))
        if any(code.date for code in program.columns):
            text.append(msg("For a date, give datenum(date) - 719529."))
        text += ["", *wording.column_lines(program, _counted, _counted), ""]
        return comment("%", *text, msg("Call it without arguments to check it against ANN Studio's own answers."))

    def _calculation(self) -> Iterator[str]:
        if self.program.state:
            yield "function [answers, faults, following] = calculate(given, state, w)"
        else:
            yield "function [answers, faults] = calculate(given, w)"
        for step in self.program.steps:
            yield from comment("%", step.note) if step.note else ()
            yield f"{self.names[step]} = {self.working(step, 0).text};"
        yield "end\n"

    def _support(self) -> Iterator[str]:
        program, ops = self.program, {vector.op for vector in self.program.vectors}
        yield _NUMBERS.format(levels=_cells([labels_of(code) for code in program.columns]))
        if not program.state:
            yield _LABELS.format(classes=_cells([answer.labels for answer in program.answers]))
        yield from (text for op, text in _HELPERS.items() if op in ops)

    def _matrix(self, name: str, values: Array) -> Iterator[str]:
        rows = [listed(self.literals(row), "    ") for row in values.reshape(-1, values.shape[-1])]
        text = "\n".join(" ...\n".join(lines).removesuffix(",") for lines in rows)
        yield f"{name} = [\n{text}\n];" if "\n" in text else f"{name} = [{text.strip()}];"


def _counted(at: int) -> str:
    return str(at + 1)


def _called_in(code: str) -> list[str]:
    """The functions that some code calls, none of which the exported one may hide."""
    return re.findall(r"(?<=@)\w+|\w+(?=\()", re.sub(r"(?<!\.)'[^'\n]*'|%.*|\{name\}", "", code))


def _cells(labels: Sequence[Sequence[str]]) -> str:
    lines = listed(("{" + ", ".join(map(_string, own)) + "}" for own in labels), "    ")
    return "{" + " ...\n".join(lines).strip().removesuffix(",") + "}"


def _string(text: str) -> str:
    """Control characters cannot stand between quotes."""
    parts = [
        "'" + "".join(letters).replace("'", "''") + "'"
        if plain
        else f"char([{', '.join(str(ord(c)) for c in letters)}])"
        for plain, letters in groupby(text, lambda letter: letter >= " " and letter != "\x7f")
    ]
    return parts[0] if len(parts) == 1 else f"[{', '.join(parts)}]"

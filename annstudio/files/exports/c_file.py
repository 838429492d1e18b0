"""One C99 file that needs only math.h."""

from collections.abc import Iterator
from typing import ClassVar

from annstudio.core.text import Text, msg
from annstudio.files.exports import wording
from annstudio.files.exports.checks import checks_of
from annstudio.files.exports.columns import labels_of
from annstudio.files.exports.notation import (
    USUAL_FORMS,
    Notation,
    Place,
    Term,
    comment,
    encoded,
    identifier,
    listed,
    one_line,
    shifted,
)
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import Vector

_MOST_ON_THE_STACK = 16_000

_HELPERS = {
    "dot": """\
static double dot(const double *weights, const double *values, int count)
{
    double result = 0;
    for (int i = 0; i < count; i++) result += weights[i] * values[i];
    return result;
}
""",
    "distances": """\
static double squared_distance(const double *centre, const double *values, int count)
{
    double result = 0;
    for (int i = 0; i < count; i++) result += (values[i] - centre[i]) * (values[i] - centre[i]);
    return result;
}
""",
    "sum": """\
static double sum(const double *values, int count)
{
    double result = 0;
    for (int i = 0; i < count; i++) result += values[i];
    return result;
}
""",
    "largest": """\
static double largest(const double *values, int count)
{
    double result = values[0];
    for (int i = 1; i < count; i++) result = fmax(result, values[i]);
    return result;
}
""",
    "winner": """\
static int winner(const double *values, int count)
{
    int place = 0;
    for (int i = 1; i < count; i++) if (values[i] > values[place]) place = i;
    return place + 1;
}
""",
}

_LEVEL = """\
static int same_label(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a == ' ') a++;
        while (*b == ' ') b++;
        if ((*a >= 'A' && *a <= 'Z' ? *a + 32 : *a) != (*b >= 'A' && *b <= 'Z' ? *b + 32 : *b)) return 0;
        if (!*a) return 1;
    }
}

double NAME_level(int column, const char *label)
{
    if (!label || same_label(label, "")) return NAN;
    for (unsigned i = 0; i < sizeof given_labels / sizeof *given_labels; i++)
        if (given_labels[i].column == column && same_label(given_labels[i].text, label)) return given_labels[i].value;
    return INFINITY;
}
"""

_LABEL = """\
const char *NAME_label(int column, double value)
{
    for (unsigned i = 0; i < sizeof answer_labels / sizeof *answer_labels; i++)
        if (answer_labels[i].column == column && answer_labels[i].value == value) return answer_labels[i].text;
    return "";
}
"""

_MAIN = """\
int main(void)
{{
    double answers[{answers}];{begin}
    for (int row = 0; row < {rows}; row++) {{
        {call};
        for (int i = 0; i < {answers}; i++) {{
            double wanted = check_answers[row][i];
            if (!(fabs(answers[i] - wanted) <= {tolerance} * fmax(1, fabs(wanted)))) {{
                printf("Row %d: answers[%d] is %.17g, but ANN Studio gave %.17g.\\n", row, i, answers[i], wanted);
                return 1;
            }}
        }}
    }}
    printf("All {rows} check rows agree with ANN Studio.\\n");
    return 0;
}}"""


def content(program: Program, stem: str) -> bytes:
    return encoded(_C(program).lines(identifier(stem)))


class _C(Notation):
    forms: ClassVar = {
        **USUAL_FORMS,
        "absolute": "fabs({})",
        "maximum": "fmax({}, {})",
        "minimum": "fmin({}, {})",
        "where": "{} ? {} : {}",
        **{op: op + "({}, {})" for op in ("sum", "largest", "winner")},
        "dot": "dot({}, {}, {})",
        "distances": "squared_distance({}, {}, {})",
    }
    infinity, blank = "INFINITY", "NAN"

    def element(self, vector: Vector, at: Place) -> Term:
        return Term(self.names[vector] if self.is_scalar(vector) else f"{self.names[vector]}[{at}]")

    def span(self, vector: Vector, first: int, end: int) -> str:
        return str(shifted(self.names[vector], first))

    def literal(self, value: float) -> Term:
        """A whole number gets a point, or a large one would overflow and a quotient of two would be rounded."""
        text, binding = super().literal(value)
        return Term(text + ".0" if text.lstrip("-").isdigit() else text, binding)

    def lines(self, name: str) -> Iterator[str]:
        program, ops = self.program, {vector.op for vector in self.program.vectors}
        given_labels = [labels_of(code) for code in program.columns]
        answer_labels = [answer.labels for answer in program.answers]
        yield from self._header(name, any(given_labels), any(answer_labels))
        yield "\n#include <math.h>\n"
        for constant in program.constants:
            kind = "int" if constant.values.dtype.kind == "i" else "double"
            sizes = "".join(f"[{size}]" for size in constant.values.shape)
            yield from _comment("", constant.note) if constant.note else ()
            yield from self.table(f"static const {kind} {self.names[constant]}{sizes} = ", constant.values, "{}", ";")
        yield ""
        yield from (text for op, text in _HELPERS.items() if op in ops)
        if program.state:
            yield from self.table("static const double first_state[] = ", program.state.start, "{}", ";")
            yield f"\nvoid {name}_start(double state[{program.state.start.size}])\n{{"
            yield f"    for (int i = 0; i < {program.state.start.size}; i++) state[i] = first_state[i];\n}}\n"
        yield from self._calculation(name)
        for table, labels, lookup in (("given", given_labels, _LEVEL), ("answer", answer_labels, _LABEL)):
            if any(labels):
                yield from _label_table(table, labels)
                yield lookup.replace("NAME", name)
        yield from self._check(name)

    def _signature(self, name: str) -> str:
        program = self.program
        arrays = f"const double given[{len(program.columns)}], double answers[{len(program.answers)}]"
        if program.state:
            return f"int {name}_step(double state[{program.state.start.size}], {arrays})"
        return f"int {name}_predict({arrays})"

    @property
    def _fits_the_stack(self) -> bool:
        return sum(step.size for step in self.program.steps) <= _MOST_ON_THE_STACK

    def _header(self, name: str, takes_labels: bool, gives_labels: bool) -> list[str]:
        program = self.program
        text: list[Text] = [wording.title(program), ""]
        if program.state:
            text.append(f"    void {name}_start(double state[{program.state.start.size}]);")
        text += [f"    {self._signature(name)};", ""]
        if program.state:
            text += [*wording.about_steps(program), ""]
        text.append(
            msg(
                "Give the values as they are in your table, with NAN for a blank. The answers are in your table's "
                "units. It returns 0, or else 1 with NAN as every answer, as for an unknown category."
            )
        )
        if not self._fits_the_stack:
            text.append(msg("Its working arrays are static, so call it from one thread at a time."))
        text += ["", *wording.column_lines(program, "given[{}]".format, "answers[{}]".format), ""]
        if takes_labels:
            text += [msg("For a label in UTF-8, this gives the number to put in given[column]:")]
            text += [f"    double {name}_level(int column, const char *label);"]
        if gives_labels:
            text += [msg("For the number in answers[column], this gives the label:")]
            text += [f"    const char *{name}_label(int column, double value);"]
        text += [msg("To check it against ANN Studio's own answers, compile it with -DANN_CHECK -lm and run it.")]
        text += [msg("Do not use -ffast-math, which hides blanks.")]
        return ["/*", *comment(" *", *map(_harmless, text)), " */"]

    def _calculation(self, name: str) -> Iterator[str]:
        program, storage = self.program, "" if self._fits_the_stack else "static "
        yield self._signature(name) + "\n{"
        for step in program.steps:
            own = self.names[step]
            yield from ["", *_comment("    ", step.note)][step is program.steps[0] :] if step.note else ()
            if self.is_scalar(step):
                yield f"    const double {own} = {self.piece(step, step, 0)};"
            else:
                yield from [f"    {storage}double {own}[{step.size}];"] if step is not program.out else ()
                for first, piece in step.pieces():
                    if piece.size == 1:
                        yield f"    {own}[{first}] = {self.piece(step, piece, 0)};"
                    else:
                        loop = f"for (int i = 0; i < {piece.size}; i++)"
                        yield f"    {loop} {own}[{shifted('i', first)}] = {self.piece(step, piece, 'i')};"
            if step is program.faults:
                yield f"    if ({self.term(step, 0).text} > 0) {{"
                yield f"        for (int i = 0; i < {len(program.answers)}; i++) answers[i] = NAN;"
                yield "        return 1;\n    }"
        if program.state:
            yield f"    for (int i = 0; i < {program.state.start.size}; i++) state[i] = following[i];"
        yield "    return 0;\n}\n"

    def _check(self, name: str) -> Iterator[str]:
        program, checks = self.program, checks_of(self.program)
        yield from ("#ifdef ANN_CHECK\n#include <stdio.h>\n", *_comment("", wording.ABOUT_CHECKS))
        for table, values in (("given", checks.given), ("answers", checks.expected)):
            yield from self.table(f"static const double check_{table}[][{values.shape[1]}] = ", values, "{}", ";")
        begin, call = "", f"{name}_predict(check_given[row], answers)"
        if program.state:
            begin = f"\n    static double state[{program.state.start.size}];\n    {name}_start(state);"
            call = f"{name}_step(state, check_given[row], answers)"
        sizes = {"answers": len(program.answers), "rows": len(checks.given)}
        yield from ("", _MAIN.format(begin=begin, call=call, tolerance=checks.tolerance, **sizes), "#endif")


def _label_table(side: str, labels: list[tuple[str, ...]]) -> Iterator[str]:
    yield f"static const struct {{ int column; double value; const char *text; }} {side}_labels[] = {{"
    entries = (
        f"{{{column}, {at}, {_string(label)}}}" for column, own in enumerate(labels) for at, label in enumerate(own, 1)
    )
    yield from (*listed(entries, "    "), "};\n")


def _string(text: str) -> str:
    """In ASCII, since compilers differ on all else. A question mark could begin a trigraph."""
    letters = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
        for byte in text.encode(errors="replace")
    )
    return f'"{"".join(letters)}"'


def _harmless(text: Text) -> str:
    """Unable to end a comment, begin one, or spell a trigraph."""
    return one_line(text).replace("*/", "* /").replace("/*", "/ *").replace("??", "? ? ")


def _comment(indent: str, text: Text) -> list[str]:
    return [f"{indent}/* {_harmless(text)} */"]

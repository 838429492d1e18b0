"""One step of a calculation as it would stand on paper, above the results so far."""

import html
import re
import unicodedata
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTextBrowser

from annstudio.core.text import Text, tr
from annstudio.gui import theme
from annstudio.gui.widgets import describe
from annstudio.training.arithmetic.steps import MOST_LINES, Line, Step
from annstudio.training.arithmetic.writing import six

_SCRIPTS = {"sub": re.compile(r"[₀-₉ᵢⱼₖₘ]+(?:,[₀-₉]+)?"), "sup": re.compile(r"[⁽⁾⁰¹²³⁴-⁹ᵀ]+")}
_MOST_RECALLED, _MOST_STEPS_RECALLED = 6, 14


class StepView(QTextBrowser):
    turned = Signal(int)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setTabChangesFocus(True)
        describe(self, tr("The arithmetic"), tr("The left and right arrow keys go back and on."))

    def draw(self, steps: Sequence[Step], at: int, page: int) -> None:
        colours, step, size = theme.current(), steps[at], self.font().pointSizeF()
        formulas = "<br>".join(map(_typeset, step.formulas))
        parts = [
            f'<table width="100%" cellpadding="7" bgcolor="{colours.selected}"><tr>'
            f'<td style="font-size:{size + 4}pt">{formulas}</td></tr></table>' * bool(formulas),
            f'<table width="100%" cellpadding="3" style="margin-top:6px; font-size:{size + 2}pt">',
            *map(_line, step.lines(page * MOST_LINES)),
            "</table>",
            *(f'<p style="color:{colours.muted}">{_plain(note)}</p>' for note in step.notes),
        ]
        if earlier := steps[max(at - _MOST_STEPS_RECALLED, 0) : at]:
            parts.append(f'<p style="margin-top:14px; margin-bottom:2px"><b>{_plain(tr("So far"))}</b></p>')
            parts += ['<table cellpadding="1">', *map(_recalled, reversed(earlier)), "</table>"]
        self.setHtml("".join(parts))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        turn = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if turn and event.modifiers() in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.KeypadModifier):
            self.turned.emit(turn)
        else:
            super().keyPressEvent(event)


def _line(line: Line) -> str:
    # A sum may break between its terms, but not inside one.
    numbers = _typeset(line.numbers).replace(" × ", "&nbsp;×&nbsp;") + " =&nbsp;" * bool(line.numbers)
    about = f' &nbsp;<small style="color:{theme.current().muted}">{_plain(line.about)}</small>' * bool(line.about)
    return (
        f'<tr><td align="right" valign="top" style="white-space:nowrap">{_typeset(line.symbol)} =</td>'
        f'<td width="100%" valign="top">{numbers}<b style="color:{theme.current().link}">{six(line.value)}</b>{about}'
        "</td></tr>"
    )


def _recalled(step: Step) -> str:
    results = [f"{_typeset(line.symbol)}&nbsp;=&nbsp;{six(line.value)}" for line in step.lines(most=_MOST_RECALLED)]
    return (
        f'<tr><td style="color:{theme.current().muted}; white-space:nowrap">{_plain(step.title)} &nbsp;</td>'
        f"<td>{',&nbsp; '.join(results + ['…'] * (step.count > _MOST_RECALLED))}</td></tr>"
    )


def _plain(text: Text) -> str:
    return html.escape(str(text))


def _typeset(formula: str) -> str:
    """Few fonts have all the small letters and digits, and theirs are hard to read."""
    text = _plain(formula)
    for tag, pattern in _SCRIPTS.items():
        text = pattern.sub(rf"<{tag}>\g<0></{tag}>", text)
    return unicodedata.normalize("NFKC", text.replace("½", "&frac12;").replace("…", "&hellip;"))

"""The dialog in which a table is sampled from a typed formula."""

from functools import partial

from PySide6.QtGui import QColor, QInputMethodEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QWidget

from annstudio.core.errors import AnnError
from annstudio.core.figures import Notice, Plot
from annstudio.core.table import Table
from annstudio.core.text import Message, counted, msg, tr
from annstudio.data.making.formula import Formula, read_formula
from annstudio.data.making.operations import FUNCTIONS
from annstudio.data.making.preview import preview
from annstudio.data.making.sampling import USUAL_RANGE, Sampling, ranges_of, sampled, setup_of
from annstudio.data.making.sketch import Mode
from annstudio.data.making.tokens import FormulaError
from annstudio.gui import theme
from annstudio.gui.figures.card import Card
from annstudio.gui.intents import Session
from annstudio.gui.making.drafts import Draft
from annstudio.gui.settings_form import SettingsForm
from annstudio.gui.threads import Lane
from annstudio.gui.widgets import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    describe,
    label,
    panel,
    row,
    scrolling,
    show_text,
)
from annstudio.training.sketching import network_for

_SAMPLES = (
    "y = sin(2*pi*x) + 0.5*x^2",
    "z = x² + y²",
    "z = sin(πx) cos(πy)",
    "y = if(x < 0, 0, sqrt(x))",
    "inside = x² + y² < 0.5",
    "class = xor(x > 0, y > 0)",
)


def sample_formula(window: QWidget, session: Session) -> None:
    FormulaDialog(window, session).open()


class RangeRow(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        caption = ElidedLabel()
        caption.set(name)
        caption.setFixedWidth(76)
        self.low, self.high = (QLineEdit(f"{end:g}") for end in USUAL_RANGE)
        help = tr("A number, or a constant such as 2pi")
        describe(self.low, tr("Lowest {name}", name=name), help)
        describe(self.high, tr("Highest {name}", name=name), help)
        self.setLayout(row(caption, self.low, label("–", "muted"), self.high, gap=4))


class FormulaDialog(Draft):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, tr("Sample a formula"))
        self.resize(940, 600)
        self._made: tuple[Formula, Table] | None = None
        self._how, self._lane = Sampling(), Lane(self)
        self._mistyped: dict[str, Message] = {}
        self.finished.connect(self._lane.cancel)

        self.text = QLineEdit(_SAMPLES[0])
        self.text.setStyleSheet("font-size: 13pt; padding: 5px 8px")
        describe(self.text, tr("Formula"), tr("Functions: {names}", names=" ".join(FUNCTIONS)))
        self.text.textEdited.connect(self._sample)
        self.text.returnPressed.connect(self.ok.click)
        samples = QMenu(self)
        for formula in _SAMPLES:
            samples.addAction(formula, partial(self._type, formula))
        offer = button(tr("Examples"), tr("Start from a ready-made formula"), lambda: None)
        offer.setMenu(samples)
        hint = tr("Use + − * / ^, pi, and functions such as sin, exp, log and sqrt. A comparison gives classes.")
        self._hint, self.error = label(hint, "muted", wrap=True), label(role="error", wrap=True)

        self.form = SettingsForm(self._mistyped)
        self.form.changed.connect(self._set_how)
        self.form.draw(self._how)
        for field in self.form.fields.values():
            field.edited.connect(self._sample)
        self.ranges: dict[str, RangeRow] = {}
        """Also those of variables that have left the formula, which come back as they were."""
        self._ranges = column(gap=4)
        headings = label(tr("Sampling"), "heading"), label(tr("Ranges"), "heading")
        side = panel(column(headings[0], self.form, headings[1], self._ranges, STRETCH, margin=10))
        side = panel(column(scrolling(side)), "card")
        side.setFixedWidth(290)
        self.preview, self.summary = Card(session), label(role="muted", wrap=True)
        body, footer = row(side, self.preview, gap=12), row(self.summary, self.cancel, self.ok)
        body.setStretch(1, 1)
        footer.setStretch(0, 1)
        layout = column(row(self.text, offer), self._hint, self.error, body, footer, margin=12)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        self._sample()
        self.text.setFocus()

    def _type(self, formula: str) -> None:
        self.text.selectAll()
        self.text.insert(formula)

    def _set_how(self, how: Sampling) -> None:
        self._how = how
        self.form.draw(how)

    def _sample(self) -> None:
        self._made = None
        self._lane.cancel()
        self.ok.setEnabled(False)
        try:
            formula = read_formula(self.text.text())
            self._show_ranges(formula)
            typed = {name: (self.ranges[name].low.text(), self.ranges[name].high.text()) for name in formula.variables}
            ranges = ranges_of(formula, typed)
        except AnnError as error:
            self._refuse(error.message)
            self._underline(error if isinstance(error, FormulaError) else None)
            return
        self._underline(None)
        if self._mistyped:
            return
        how = self._how

        def work() -> tuple[Table, Plot]:
            table = sampled(formula, ranges, how)
            return table, preview(formula, ranges, table)

        self._lane.start(work, lambda made: self._show(formula, *made), self._refuse)

    def _show_ranges(self, formula: Formula) -> None:
        for at, name in enumerate(formula.variables):
            if name not in self.ranges:
                self.ranges[name] = new = RangeRow(name)
                for end in (new.low, new.high):
                    end.textEdited.connect(self._sample)
            self._ranges.insertWidget(at, self.ranges[name])
        for name, own in self.ranges.items():
            own.setVisible(name in formula.variables)

    def _underline(self, error: FormulaError | None) -> None:
        """A line edit takes formats only as an input method sends them, and counts their places from the cursor."""
        marks = []
        if error:
            look = QTextCharFormat()
            look.setForeground(QColor(theme.current().bad))
            look.setFontUnderline(True)
            start = min(error.start, len(self.text.text()) - 1)
            place = (start - self.text.cursorPosition(), max(error.end - start, 1))
            marks.append(QInputMethodEvent.Attribute(QInputMethodEvent.AttributeType.TextFormat, *place, look))
        QApplication.sendEvent(self.text, QInputMethodEvent("", marks))

    def _refuse(self, error: Message) -> None:
        self._hint.hide()
        show_text(self.error, [error])
        self.summary.clear()
        self.preview.setEnabled(False)
        if not self.text.text().strip():
            self.preview.draw(msg("Preview"), Notice(msg("Type a formula, such as y = sin(x).")))

    def _show(self, formula: Formula, table: Table, plot: Plot) -> None:
        self._made = (formula, table)
        self.error.hide()
        self._hint.show()
        self.preview.setEnabled(True)
        self.preview.draw(msg("Preview"), plot)
        show_text(self.summary, [counted(table.rows, "{n} row.", "{n} rows."), *table.messages])
        self.ok.setEnabled(True)

    def _confirm(self) -> None:
        if self._made:
            formula, table = self._made
            mode = Mode.CLASSES if formula.gives_classes else Mode.CURVE
            self._use(table, setup_of(formula), network_for(mode, self._session.network))

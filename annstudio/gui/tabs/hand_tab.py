"""The By-hand tab: one row's arithmetic step by step, beside the diagram and the weights."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QSpinBox, QStackedLayout, QWidget

from annstudio.core.figures import Diagram
from annstudio.core.text import msg, number, tr
from annstudio.gui.figures.card import Card
from annstudio.gui.intents import Session
from annstudio.gui.tabs.hand_steps import StepView
from annstudio.gui.tabs.hand_weights import WeightsEditor
from annstudio.gui.widgets import (
    STRETCH,
    Combo,
    button,
    column,
    describe,
    finish_typing,
    label,
    notice,
    panel,
    row,
    show_text,
    splitter,
)
from annstudio.training.arithmetic.calculation import Calculation
from annstudio.training.arithmetic.steps import MOST_LINES, Step


class HandTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._hand = session, session.calculating
        self._drawn: tuple[int, list[str]] = (-1, [])
        """The step, and the titles of all steps."""
        self.empty = notice()
        self.watch, self.notes, self.problem = (
            label(wrap=True),
            label(role="muted", wrap=True),
            label("", "error", True),
        )
        right = splitter(Qt.Orientation.Vertical, (self._diagram_card(session), 1), (self._weights_card(), 1))
        middle = splitter(Qt.Orientation.Horizontal, (self._steps_card(), 3), (right, 2))
        work = column(self._bar(), self.problem, middle, column(self.watch, self.notes, gap=2))
        work.setStretchFactor(middle, 1)
        self._work = panel(work)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._work)
        self._hand.changed.connect(self.redraw)
        session.runs_changed.connect(self._enable)
        self.redraw()

    def _bar(self) -> QWidget:
        hand = self._hand
        self.row = _counter()
        self.row.setMinimumWidth(70)
        describe(self.row, tr("Row"), tr("The row of the table to work through"))
        self.row.valueChanged.connect(lambda shown: hand.choose_row(shown - 1))
        self.place = label(role="muted")
        self.rate = QLineEdit()
        self.rate.setFixedWidth(80)
        describe(self.rate, tr("Learning rate"), tr("η in the formulas. Leave it empty for the trainer's own."))
        self.rate.editingFinished.connect(self._rate_typed)
        self._rate_box = panel(row(label(tr("Learning rate η")), self.rate))
        self.source = Combo(18)
        describe(self.source, tr("Which weights"), tr("The weights that the run ended with, or those it began with"))
        self.source.activated.connect(lambda at: hand.start_from(bool(at)))
        ordinary = tr("Start an ordinary run from the weights shown here, with the settings on the left")
        self.train = button(tr("Train from these weights"), ordinary, self._train, "play")
        place = row(label(tr("Row")), self.row, self.place)
        place.addSpacing(12)
        return panel(row(place, self._rate_box, STRETCH, self.source, self.train))

    def _steps_card(self) -> QWidget:
        self.steps = Combo(20)
        self.steps.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        describe(self.steps, tr("Step"), tr("Jump to a step"))
        self.steps.activated.connect(self._hand.go_to)
        self.page = _counter()
        describe(self.page, tr("Page"), tr("A long step is shown {n} lines at a time", n=MOST_LINES))
        self.page.valueChanged.connect(self._draw_lines)
        self._page_count = label(role="muted")
        self._pager = panel(row(label(tr("Page"), "muted"), self.page, self._page_count, gap=4))
        self.lines = StepView()
        self.lines.turned.connect(self._turn)
        self.back = button(tr("Back"), tr("The step before (Alt+Left)"), lambda: self._turn(-1), "chevron-left")
        self.next = button(
            tr("Next"), tr("The next step (Alt+Right)"), lambda: self._turn(1), "chevron-right", "primary"
        )
        self.apply = button("", tr("Take the new weights to the next training row (Ctrl+Enter)"), self._apply)
        for control, keys in ((self.back, "Alt+Left"), (self.next, "Alt+Right")):
            control.setShortcut(QKeySequence(keys))
        plain = tr("Use the plain rule on unscaled numbers, as exercises do. For BP: logsig and squared error.")
        self.textbook = button(tr("Textbook settings"), plain, self._use_textbook, "book-open-outline")
        header = row(self.steps, self._pager, self.textbook)
        footer = row(self.back, self.next, STRETCH, self.apply)
        return panel(column(header, self.lines, footer, margin=8), "card")

    def _diagram_card(self, session: Session) -> QWidget:
        self.picture = Card(session)
        self.picture.setMinimumHeight(130)
        self.picture.draw(msg("Network"), Diagram([]))
        return self.picture

    def _weights_card(self) -> QWidget:
        self.tables = Combo(14)
        describe(self.tables, tr("Weights to show"))
        self.tables.activated.connect(self._draw_weights)
        self.weights = WeightsEditor(self._typed)
        self.reset = button(tr("Reset"), tr("Undo all typed and applied changes"), self._hand.reset, "restore", "link")
        header = row(self.tables, label(tr("type or paste"), "muted"), STRETCH, self.reset)
        return panel(column(header, self.weights, margin=8, gap=4), "card")

    def redraw(self) -> None:
        hand, calculation = self._hand, self._hand.calculation
        self.empty.setText(str(hand.obstacle))
        self._pages.setCurrentWidget(self._work if calculation else self.empty)
        if not calculation:
            return
        self._draw_bar(calculation)
        self.textbook.setVisible(hand.textbook is not None)
        show_text(self.problem, [hand.problem])
        show_text(self.watch, [hand.example.watch] if hand.example else [])
        show_text(self.notes, calculation.notes)
        steps = calculation.steps
        step, titles = steps[hand.step], [f"{at} / {len(steps)}   {one.title}" for at, one in enumerate(steps, 1)]
        self.steps.draw(titles, hand.step)
        self.tables.draw([str(table.title) for table in calculation.tables])
        self._draw_pager(step, turned := self._drawn != (hand.step, titles))
        self._drawn = (hand.step, titles)
        for at, table in enumerate(calculation.tables):
            if turned and step.weights in table.keys and not self.weights.hasFocus():
                self.tables.setCurrentIndex(at)
        self._draw_lines()
        self._draw_weights()
        self.picture.draw(msg("Network"), replace(calculation.method.diagram(), light=step.light))
        self.apply.setText(tr("Apply these changes and go to the next row") if calculation.learns else tr("Next row"))
        self.apply.setShortcut(QKeySequence("Ctrl+Return"))
        self._enable()

    def _draw_bar(self, calculation: Calculation) -> None:
        hand = self._hand
        self.row.blockSignals(True)
        self.row.setMaximum(calculation.table.rows)
        self.row.setValue(calculation.row + 1)
        self.row.blockSignals(False)
        self.place.setText(tr("of {rows}, epoch {epoch}", rows=calculation.table.rows, epoch=calculation.epoch))
        self._rate_box.setVisible(calculation.rate is not None)
        if not self.rate.isModified():
            self.rate.setText(number(calculation.rate or 0, 9))
        run = hand.run
        ends = (msg("End of run {n}", n=run.number), msg("Start of run {n}", n=run.number)) if run else ()
        self.source.draw(list(map(str, ends)), int(hand.from_start))
        self.source.setVisible(bool(run and run.knows_start))

    def _draw_pager(self, step: Step, turned: bool) -> None:
        pages = max(-(-step.count // MOST_LINES), 1)
        self.page.blockSignals(True)
        self.page.setMaximum(pages)
        if turned:
            self.page.setValue(1)
        self.page.blockSignals(False)
        self._page_count.setText(tr("of {n}", n=pages))
        self._pager.setVisible(pages > 1)

    def _draw_lines(self) -> None:
        if calculation := self._hand.calculation:
            self.lines.draw(calculation.steps, self._hand.step, self.page.value() - 1)

    def _draw_weights(self) -> None:
        if calculation := self._hand.calculation:
            self.weights.draw(calculation.sheet(calculation.tables[self.tables.currentIndex()]))

    def _enable(self) -> None:
        if calculation := self._hand.calculation:
            ends = {self.back: self._hand.step == 0, self.next: self._hand.step == len(calculation.steps) - 1}
            for control, at_end in ends.items():
                if at_end and control.hasFocus():
                    self.lines.setFocus()
                control.setEnabled(not at_end)
            self.reset.setEnabled(calculation.edited or calculation.probe is not None)
            self.train.setVisible(calculation.continuing.can_continue())
            self.train.setEnabled(not (self._session.learning or self._session.studying))

    def _turn(self, by: int) -> None:
        self._hand.go_to(self._hand.step + by)

    def _use_textbook(self) -> None:
        if settings := self._hand.textbook:
            network, setup = settings
            self._session.preparing.use(self._session.table, setup, network)

    def _rate_typed(self) -> None:
        if self.rate.isModified():
            self.rate.setModified(False)
            self._hand.set_rate(self.rate.text())

    def _typed(self, top: int, left: int, lines: list[list[str]]) -> None:
        if calculation := self._hand.calculation:
            self._hand.type_over(calculation.tables[self.tables.currentIndex()], top, left, lines)

    def _apply(self) -> None:
        finish_typing()
        self._rate_typed()
        self._hand.apply()

    def _train(self) -> None:
        finish_typing()
        self._hand.train()


def _counter() -> QSpinBox:
    box = QSpinBox(minimum=1)
    box.setKeyboardTracking(False)
    return box

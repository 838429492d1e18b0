"""Use the shown network: on a typed row, on pasted rows, or on a file."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from annstudio.analysis.explain.what_if import dataset_of
from annstudio.core.figures import Sheet
from annstudio.core.table import Table, texts
from annstudio.core.text import tr
from annstudio.gui import file_dialogs
from annstudio.gui.figures.sheet_view import SheetView, sheet_of
from annstudio.gui.intents import Session
from annstudio.gui.notes import Notes
from annstudio.gui.tabs.typed_row import TypedRow
from annstudio.gui.widgets import STRETCH, button, column, label, notice, panel, row, show_text, splitter
from annstudio.training.tasks import handler_of


def ask_file(parent: QWidget, session: Session) -> None:
    if path := file_dialogs.ask_open(parent, file_dialogs.TABLES):
        session.predicting.ask_file(path)


def save_answers(parent: QWidget, session: Session) -> None:
    if (answers := session.answers) is not None:
        suggestion = f"{Path(answers.name).stem} {tr('answers')}".strip()
        if path := file_dialogs.ask_save(parent, suggestion, file_dialogs.CSV):
            session.files.save_table(lambda: answers, path)


class PredictTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, predicting = session, session.predicting
        self.typed = TypedRow(session)
        self.open = button(
            tr("Open a file…"), tr("Answer every row of a file"), lambda: ask_file(self, session), "folder-open-outline"
        )
        self.paste = button(
            tr("Paste"),
            tr("Answer rows copied from a spreadsheet"),
            lambda: predicting.ask_pasted(QApplication.clipboard().text()),
            "content-paste",
        )
        self.reuse = button(
            tr("The open table"), tr("Answer every row of the open table"), predicting.ask_open_table, "table"
        )
        self.save = button(
            tr("Save answers…"),
            tr("Save as CSV"),
            lambda: save_answers(self, session),
            "content-save-outline",
            "primary",
        )
        self.by_position = button(
            tr("Match by position"),
            tr("Ignore the names, and take the columns for the inputs as listed below"),
            predicting.match_by_position,
            "swap-horizontal",
        )
        self.error, self.notes = label(role="error", wrap=True), Notes()
        self.sheet = SheetView(background=session.background)
        self.sheet.setAccessibleName(tr("Answers"))
        self._hint, self._empty = notice(), notice(tr("Train a network or open a saved one, then use it here."))
        buttons = row(self.open, self.paste, self.reuse, STRETCH, self.save)
        self._offer = panel(row(self.by_position, STRETCH))
        many = column(buttons, self.error, self._offer, self.notes, self._hint, self.sheet, margin=10)
        many.setStretchFactor(self._hint, 1)
        self._work = splitter(Qt.Orientation.Horizontal, (self.typed, 3), (panel(many, "card"), 7))
        self.setLayout(column(self._empty, self._work))
        session.runs_changed.connect(self._show_model)
        session.answers_changed.connect(self._show_answers)
        self._show_answers()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_model()

    def _show_model(self) -> None:
        model = self._session.model
        self._empty.setVisible(model is None)
        self._work.setVisible(model is not None)
        self.reuse.setEnabled(self._session.table is not None)
        painted = bool(model and handler_of(model.network).completes_blanks)
        hint = tr("Open, drop or paste rows to answer. Columns are matched by name, in any order.")
        self._hint.setText(hint + "\n" + tr("To paint a probe and watch it settle, open Results.") if painted else hint)
        self.typed.setVisible(typed := bool(model and model.by_row and not painted))
        if model and typed and self.isVisible():
            self.typed.draw(model, dataset_of(self._session.shown.result if self._session.shown else None))

    def _show_answers(self) -> None:
        answers, questions = self._session.answers, self._session.questions
        show_text(self.error, [self._session.answers_error])
        self.notes.draw(() if answers is None else answers.messages)
        self.save.setEnabled(answers is not None)
        offer = self._session.predicting.offer
        self._offer.setVisible(bool(offer))
        self._hint.setVisible(answers is None and not offer)
        self.sheet.setVisible(answers is not None or bool(offer))
        if answers is None or questions is None:
            self.sheet.draw(Sheet([tr("Column"), tr("Would be taken for")], [texts(offer), texts(offer.values())]))
            return
        tint = np.broadcast_to(0.25 * (np.arange(len(answers)) >= len(questions)), (answers.rows, len(answers)))
        self.sheet.draw(replace(sheet_of(_warning_last(answers)), shading=tint))
        for shown in (len(answers) - 2, len(questions)):
            self.sheet.reveal(shown)


def _warning_last(answers: Table) -> Table:
    """It is wide, and would push the intervals and probabilities out of view."""
    *_, warning = (name for name in answers if re.fullmatch(r"warning( \(\d+\))?", name))
    return Table({name: answers[name] for name in sorted(answers, key=lambda name: name == warning)})

"""Type one row, and see the answer follow."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit

from annstudio.analysis.explain.what_if import answer_to, point_with
from annstudio.core.text import tr
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.dataset import Dataset
from annstudio.data.pasted import typed_table
from annstudio.gui.intents import Session
from annstudio.gui.tabs.answer_view import AnswerView
from annstudio.gui.widgets import STRETCH, Combo, ElidedLabel, button, column, describe, label, panel, scrolling
from annstudio.training.model import Model

_MOST_INPUTS = 150
_NARROWEST_FIELD = 76


class TypedRow(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.view = session, AnswerView()
        self._model: Model | None = None
        self._dataset: Dataset | None = None
        self._untouched: dict[str, str] = {}
        self.setProperty("role", "card")
        self.editors: dict[str, QLineEdit | Combo] = {}
        self._form = scrolling(panel())
        self.add = button(
            tr("Add to the list"), tr("Keep this row with its answer, to save later"), self._add, "playlist-plus"
        )
        heading = label(tr("Type a row"), "heading")
        self.setLayout(column(heading, self._form, self.view, self.add, margin=10, gap=6))

    def draw(self, model: Model, dataset: Dataset | None) -> None:
        if model is self._model:
            return
        # What was typed stays, so that two runs can be compared on the same row.
        typed = {} if self._cells() == self._untouched else self._cells()
        self._model, self._dataset, self.editors = model, dataset, {}
        form = QGridLayout()
        form.setContentsMargins(0, 0, 2, 0)
        form.setVerticalSpacing(4)
        form.setColumnStretch(0, 3)
        form.setColumnStretch(1, 2)
        few = len(model.inputs.codes) <= _MOST_INPUTS
        usual = zip(model.inputs.codes, point_with(model.inputs, {}, dataset).tolist(), strict=True) if few else ()
        self._untouched = {code.name: code.shown(value) for code, value in usual}
        for at, code in enumerate(model.inputs.codes if few else ()):
            name = ElidedLabel()
            name.set(code.name)
            name.setMinimumWidth(30)
            name.setMaximumWidth(140)
            self.editors[code.name] = editor = self._editor(code, typed.get(code.name), self._untouched[code.name])
            editor.setMinimumWidth(_NARROWEST_FIELD)
            form.addWidget(name, at, 0)
            form.addWidget(editor, at, 1)
        if not few:
            words = tr("This network has too many inputs to type. Paste rows, or open a file.")
            form.addWidget(label(words, "muted", True), 0, 0, 1, 2)
        self._form.setWidget(panel(column(form, STRETCH)))
        self.add.setEnabled(few)
        self._ask()

    def _editor(self, code: Code, typed: str | None, usual: str) -> QLineEdit | Combo:
        if isinstance(code, CategoryCode):
            combo = Combo()
            combo.addItems(code.levels)
            combo.setCurrentText(typed if typed in code.levels else usual)
            describe(combo, code.name)
            combo.activated.connect(self._ask)
            return combo
        line = QLineEdit(usual if typed is None else typed, alignment=Qt.AlignmentFlag.AlignRight)
        describe(
            line, code.name, tr("Trained on {low} to {high}", low=code.shown(code.low), high=code.shown(code.high))
        )
        line.textEdited.connect(self._ask)
        line.returnPressed.connect(self._add)
        return line

    def _cells(self) -> dict[str, str]:
        return {
            name: one.text() if isinstance(one, QLineEdit) else one.currentText() for name, one in self.editors.items()
        }

    def _add(self) -> None:
        self._session.predicting.ask_typed(self._cells())

    def _ask(self) -> None:
        model, dataset, cells = self._model, self._dataset, self._cells()
        if model and cells:
            self.view.ask(model, lambda: answer_to(model, typed_table([cells]), dataset))
        else:
            self.view.clear()

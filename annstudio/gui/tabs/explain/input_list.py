"""A scrolling list with an editor for each input. Editors are made only as they are scrolled to or searched for."""

from collections.abc import Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QWidget

from annstudio.analysis.explain.what_if import value_of
from annstudio.analysis.explain.what_if_pictures import notches, rounded
from annstudio.core.arrays import Array
from annstudio.core.errors import AnnError
from annstudio.core.table import folded
from annstudio.core.text import Message, tr
from annstudio.data.coding import CategoryCode, Code, Coding
from annstudio.gui.widgets import (
    STRETCH,
    Combo,
    ElidedLabel,
    column,
    complain,
    describe,
    label,
    panel,
    row,
    scrolling,
)

_BATCH = 20
_MOST_UNSEARCHED = 12
_VALUE_WIDTH = 96


class InputList(QWidget):
    moved = Signal(int, float)
    ticked = Signal(int, bool)

    def __init__(self, ticks: bool) -> None:
        """With `ticks`, each input has a box that holds it, and no slider."""
        super().__init__()
        self._ticks, self._inputs = ticks, Coding(())
        self._values: list[float] = []
        self._held: Collection[int] = ()
        self._waiting: list[int] = []
        self.editors: dict[int, InputEditor] = {}
        self.search = QLineEdit(placeholderText=tr("Find an input"), clearButtonEnabled=True)
        describe(self.search, tr("Find an input"))
        self.search.textChanged.connect(self._begin)
        self.area = scrolling(panel())
        self.area.verticalScrollBar().valueChanged.connect(self._scrolled)
        self._rows = column()
        self.setLayout(column(self.search, self.area, gap=4))

    def draw(self, inputs: Coding, point: Array, held: Collection[int] = ()) -> None:
        self._values, self._held = point.tolist(), held
        if inputs is not self._inputs:
            self._inputs = inputs
            self.search.setVisible(len(inputs.codes) > _MOST_UNSEARCHED)
            self.search.blockSignals(True)
            self.search.clear()
            self.search.blockSignals(False)
            self._begin()
        for at, editor in self.editors.items():
            editor.draw(self._values[at], at in held)

    def _begin(self) -> None:
        sought = folded(self.search.text())
        self._waiting = [at for at, name in enumerate(self._inputs.names) if sought in folded(name)]
        self.editors, self._rows = {}, column(gap=4)
        self._rows.setContentsMargins(0, 0, 4, 0)
        if not self._waiting:
            self._rows.addWidget(label(tr("No input has such a name."), "muted", True))
        self._add_batch()
        self.area.setWidget(panel(column(self._rows, STRETCH)))

    def _scrolled(self, value: int) -> None:
        bar = self.area.verticalScrollBar()
        if value and value >= bar.maximum() - bar.pageStep():
            self._add_batch()

    def _add_batch(self) -> None:
        # Enough to fill the tallest screen, or there would be no scroll bar to ask for more.
        count = _BATCH if self.editors else max(_BATCH, self.screen().size().height() // 24)
        batch, self._waiting = self._waiting[:count], self._waiting[count:]
        for at in batch:
            self.editors[at] = editor = InputEditor(at, self._inputs.codes[at], self._ticks)
            editor.draw(self._values[at], at in self._held)
            editor.moved.connect(self.moved)
            editor.ticked.connect(self.ticked)
            self._rows.addWidget(editor)


class InputEditor(QWidget):
    moved = Signal(int, float)
    ticked = Signal(int, bool)

    def __init__(self, position: int, code: Code, ticks: bool) -> None:
        super().__init__()
        self._position, self._code = position, code
        self._value: float | None = None
        name, self.complaint = ElidedLabel(), label(role="error", wrap=True)
        name.set(code.name)
        name.setMinimumWidth(30)
        self.complaint.hide()
        self.value = self._value_editor(code)
        line = row(name, self.value, gap=4)
        line.setStretch(0, 1)
        layout = column(line, self.complaint, gap=0)
        self.tick: QCheckBox | None = None
        self.slider: QSlider | None = None
        if ticks:
            self.tick = QCheckBox()
            describe(self.tick, tr("Hold {name} fixed", name=code.name))
            self.tick.clicked.connect(lambda checked: self.ticked.emit(position, checked))
            line.insertWidget(0, self.tick)
        elif not isinstance(code, CategoryCode) and code.low < code.high:
            self.slider = _Slider(notches(code))
            describe(self.slider, code.name, self._range())
            self.slider.actionTriggered.connect(self._slid)
            layout.insertWidget(1, self.slider)
        self.setLayout(layout)

    def draw(self, value: float, held: bool) -> None:
        if self.tick:
            self.tick.setChecked(held)
        if value == self._value:
            return
        self._value = value
        self._restore()
        self._place_slider(value)

    def _value_editor(self, code: Code) -> QLineEdit | Combo:
        if isinstance(code, CategoryCode):
            combo = Combo()
            combo.addItems(code.levels)
            combo.setFixedWidth(_VALUE_WIDTH + 34)
            describe(combo, code.name)
            combo.activated.connect(lambda at: self.moved.emit(self._position, at))
            return combo
        line = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        line.setFixedWidth(_VALUE_WIDTH + 34 * code.date)
        describe(line, code.name, self._range())
        line.textEdited.connect(self._typed)
        line.editingFinished.connect(lambda: self._restore() if self.complaint.text() else None)
        return line

    def _range(self) -> str:
        code = self._code
        return tr("Trained on {low} to {high}", low=code.shown(code.low), high=code.shown(code.high))

    def _restore(self) -> None:
        assert self._value is not None
        self._complain(None)
        if isinstance(self.value, Combo):
            self.value.setCurrentIndex(int(self._value))
        else:
            self.value.setText(self._code.shown(self._value))

    def _place_slider(self, value: float) -> None:
        code = self._code
        if self.slider and not self.slider.isSliderDown():
            share = min(max((value - code.low) / (code.high - code.low), 0), 1)
            self.slider.setValue(round(self.slider.maximum() * share))

    def _slid(self) -> None:
        assert self.slider
        code, share = self._code, self.slider.sliderPosition() / self.slider.maximum()
        self._value = rounded(code, code.low * (1 - share) + code.high * share)
        self._restore()
        self.moved.emit(self._position, self._value)

    def _typed(self, text: str) -> None:
        try:
            self._value = value_of(self._code, text)
        except AnnError as error:
            self._complain(error.message)
        else:
            self._complain(None)
            self._place_slider(self._value)
            self.moved.emit(self._position, self._value)

    def _complain(self, message: Message | None) -> None:
        complain(self.value, self.complaint, message)


class _Slider(QSlider):
    def __init__(self, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(steps)
        self.setPageStep(max(steps // 10, 1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the list."""
        event.ignore()

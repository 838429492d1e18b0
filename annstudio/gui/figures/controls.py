"""A row of a figure's or a page's controls."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from annstudio.core.figures import Button, Choice, Control, Slider
from annstudio.core.text import tr
from annstudio.gui.widgets import Combo, button, describe, discard, label, row

_PLAY_MILLISECONDS = 2500


class ControlBar(QWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._row = row(gap=6)
        self.setLayout(self._row)
        self._shapes: list[object] = []
        self.editors: dict[str, ChoiceEditor | SliderEditor | ButtonEditor] = {}

    def draw(self, controls: Sequence[Control]) -> None:
        controls = [control for control in controls if not isinstance(control, Choice) or len(control.items) > 1]
        shapes: list[object] = [
            replace(control, value=0) if isinstance(control, Choice) else (control.name, control.label)
            for control in controls
        ]
        if shapes != self._shapes:
            self._shapes = shapes
            for editor in self.editors.values():
                discard(editor)
            self.editors = {control.name: _editor(control) for control in controls}
            for editor in self.editors.values():
                editor.chosen.connect(self.chosen)
                self._row.addWidget(editor)
        for control in controls:
            self.editors[control.name].draw(control)  # type: ignore[arg-type]
        self.setVisible(bool(controls))


class ChoiceEditor(QWidget):
    chosen = Signal(object)

    def __init__(self, choice: Choice) -> None:
        super().__init__()
        items = [str(item) for item in choice.items]
        self.combo = Combo(min(max(map(len, items)), 9))
        self.combo.addItems(items)
        describe(self.combo, choice.label)
        self.combo.activated.connect(lambda at: self.chosen.emit({**dict.fromkeys(choice.resets), choice.name: at}))
        self.setLayout(row(label(choice.label, "muted"), self.combo, gap=4))

    def draw(self, choice: Choice) -> None:
        if not self.combo.view().isVisible():
            self.combo.setCurrentIndex(choice.value)


class ButtonEditor(QWidget):
    chosen = Signal(object)

    def __init__(self, control: Button) -> None:
        super().__init__()
        self._control = control
        self.button = button(control.label, control.label, lambda: self.chosen.emit(self._control.sets))
        self.setLayout(row(self.button))

    def draw(self, control: Button) -> None:
        self._control = control


class SliderEditor(QWidget):
    chosen = Signal(object)

    def __init__(self, control: Slider) -> None:
        super().__init__()
        self._control = control
        self._held_at: int | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimumWidth(70 if control.notch == 1 else 130)
        describe(self.slider, control.label)
        self.slider.actionTriggered.connect(self._moved)
        self._value = label(role="muted")
        self._value.setMinimumWidth(self.fontMetrics().horizontalAdvance("000" if control.notch == 1 else "-0.00"))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance)
        layout = row(label(control.label, "muted"), self.slider, self._value, gap=4)
        if control.plays:
            layout.addWidget(button("", tr("Play from the beginning"), self._replay, "replay", "link"))
        self.setLayout(layout)

    def draw(self, control: Slider) -> None:
        self._control = control
        self.slider.setRange(control.low, control.high)
        self._value.setText(f"{control.value * control.notch:.12g}")
        if self.slider.isSliderDown():
            return
        self.slider.setValue(control.value)
        if control.plays and control.value < control.high and control.value != self._held_at:
            self._held_at = None
            self._timer.start(min(250, max(40, _PLAY_MILLISECONDS // (control.high - control.low))))

    def _moved(self) -> None:
        self._timer.stop()
        self._held_at = self.slider.sliderPosition()
        self.chosen.emit({**dict.fromkeys(self._control.resets), self._control.name: self._held_at})

    def _replay(self) -> None:
        self._held_at = None
        self.chosen.emit({self._control.name: self._control.low})

    def _advance(self) -> None:
        control = self._control
        stride = max(1, (control.high - control.low) * self._timer.interval() // _PLAY_MILLISECONDS)
        if self.isVisible() and control.value < control.high:
            self.chosen.emit({control.name: min(control.value + stride, control.high)})


def _editor(control: Control) -> "ChoiceEditor | SliderEditor | ButtonEditor":
    if isinstance(control, Choice):
        return ChoiceEditor(control)
    return SliderEditor(control) if isinstance(control, Slider) else ButtonEditor(control)

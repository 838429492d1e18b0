"""Slows a run that would be over in a blink, so that it can be watched."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from annstudio.core.text import counted, tr
from annstudio.gui.intents import Session
from annstudio.gui.widgets import STRETCH, describe, label, row

PACES = (1, 2, 5, 10, 30, 100, 300, None)
"""Epochs a second; None is as fast as it goes."""


class PaceControl(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(PACES) - 1)
        self.slider.setPageStep(1)
        self.slider.setFixedWidth(90)
        describe(self.slider, tr("Pace"), tr("Slow training down to watch it. The result is the same at any pace."))
        self._words = label(role="muted")
        layout = row(label(tr("Pace")), self.slider, self._words, STRETCH)
        layout.setContentsMargins(6, 0, 0, 0)
        self.setLayout(layout)
        self._redraw()
        self.slider.valueChanged.connect(lambda at: session.running.set_pace(PACES[at]))
        session.runs_changed.connect(self._redraw)

    def nudge(self, steps: int) -> None:
        self.slider.setValue(self.slider.value() + steps)

    def _redraw(self) -> None:
        pace = self._session.pace
        self.slider.blockSignals(True)
        self.slider.setValue(sum(step is not None and step < (pace or 10**9) for step in PACES))
        self.slider.blockSignals(False)
        self._words.setText(str(counted(pace, "{n} epoch/s", "{n} epochs/s")) if pace else tr("full speed"))

"""Goes back through the epochs of a finished run."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSlider, QWidget

from annstudio.core.text import tr
from annstudio.gui import theme
from annstudio.gui.intents import Session
from annstudio.gui.state import Tab
from annstudio.gui.widgets import button, describe, label, row

_PLAY_MILLISECONDS = 6000


class ReplayControl(QWidget):
    """The slider's last place is the finished network."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._epochs: list[int] = []
        self.play = button("", tr("Replay the training"), self.toggle, "play", "link")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setFixedWidth(130)
        describe(self.slider, tr("Replay"), tr("Drag back to see the network as it was at an earlier epoch."))
        self.words = label(role="muted")
        self.words.setFixedWidth(self.fontMetrics().horizontalAdvance(tr("epoch {n}", n=100_000)))
        self.setLayout(row(self.play, self.slider, self.words, gap=6))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.slider.valueChanged.connect(self._choose)
        self.slider.actionTriggered.connect(self._halt)
        for signal in (session.runs_changed, session.tab_changed):
            signal.connect(self._halt)
        for signal in (session.runs_changed, session.tab_changed, session.options_changed):
            signal.connect(self._redraw)
        self._redraw()

    def toggle(self) -> None:
        if self._timer.isActive():
            self._halt()
            return
        self._session.show_tab(Tab.TRAINING)
        if self._epochs:
            if self.slider.value() == self.slider.maximum():
                self.slider.setValue(0)
            self._timer.start(min(500, max(50, _PLAY_MILLISECONDS // len(self._epochs))))
            self.play.setIcon(theme.icon("pause"))

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._halt()

    def _halt(self) -> None:
        self._timer.stop()
        self.play.setIcon(theme.icon("play"))

    def _choose(self, at: int) -> None:
        self._session.running.set_options({"epoch": self._epochs[at] if at < len(self._epochs) else None})

    def _redraw(self) -> None:
        record = self._session.shown
        self._epochs = record.replayable if record else []
        epoch = record.options.get("epoch") if record else None
        self.setVisible(bool(self._epochs) and self._session.tab is Tab.TRAINING)
        self.slider.blockSignals(True)
        self.slider.setMaximum(len(self._epochs))
        self.slider.setValue(self._epochs.index(epoch) if epoch in self._epochs else len(self._epochs))
        self.slider.blockSignals(False)
        self.words.setText(tr("finished") if epoch is None else tr("epoch {n}", n=epoch))

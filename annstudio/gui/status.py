"""The status bar, and the banner for a problem that has no place of its own."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QLabel, QProgressBar, QSizePolicy, QStatusBar

from annstudio.core.text import Text, msg, tr
from annstudio.gui import theme
from annstudio.gui.intents import Session
from annstudio.gui.state import Activity
from annstudio.gui.widgets import ElidedLabel, button, label, row

_READABLE_MILLISECONDS = 200


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.text = ElidedLabel("muted")
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(180)
        self.progress.setAccessibleName(tr("Progress"))
        self.cancel = button(tr("Cancel"), tr("Stop this work"), self._cancel, role="link")
        self.cancel.setStyleSheet("padding: 0 4px")
        self.setContentsMargins(10, 0, 6, 0)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.cancel)
        # Work that is over in a blink should not flash a progress bar.
        self._slow = QTimer(self, singleShot=True, interval=100)
        self._slow.timeout.connect(lambda: self._show_progress(True))
        for signal in (session.status_changed, session.runs_changed):
            signal.connect(self._redraw)
        # Numbers that change with every frame cannot be read, and each change lays the whole window out again.
        self._soon = QTimer(self, singleShot=True, interval=_READABLE_MILLISECONDS)
        self._soon.timeout.connect(self._redraw)
        session.framed.connect(self._follow_frame)
        self._redraw()

    def _follow_frame(self) -> None:
        if self._session.paused or self._session.pace:
            self._redraw()
        elif not self._soon.isActive():
            self._soon.start()

    def _redraw(self) -> None:
        self.text.set(self._words())
        # A run that is settling its settings has no epochs to show yet.
        preparing = Activity(self._session.doing) if self._session.doing else None
        if (activity := self._session.activity or preparing or self._session.studying) is None:
            self._slow.stop()
            self._show_progress(False)
            return
        self.progress.setRange(0, 0 if activity.done is None else 1000)
        self.progress.setValue(int(1000 * (activity.done or 0)))
        if not self._slow.isActive():
            self._slow.start()

    def _cancel(self) -> None:
        if self._session.activity:
            self._session.background.cancel()
        else:
            self._session.stop()

    def _show_progress(self, shown: bool) -> None:
        self.progress.setVisible(shown)
        self.cancel.setVisible(shown)

    def _words(self) -> Text:
        session = self._session
        if activity := session.activity or (None if session.learning else session.studying):
            return activity.doing
        if not (record := session.learning):
            if session.confirmation:
                return session.confirmation
            if not (session.shown and (result := session.shown.result)):
                return ""
            facts = {"run": session.shown.number, "seconds": f"{result.outcome.seconds:.2f}"}
            return msg("Run {run} took {seconds} s and stopped: {reason}.", reason=result.outcome.stop.reason, **facts)
        if session.doing or not record.epoch or not record.frame:
            return session.doing or ""
        epoch, schedule = record.epoch, record.frame.network.schedule()
        parts = [
            msg("Paused") if session.paused else None,
            msg("start {n} of {all}", n=epoch.start, all=schedule.starts) if schedule.starts > 1 else None,
            msg("epoch {n} of {all}", n=epoch.number, all=schedule.epochs)
            if schedule.epochs
            else msg("epoch {n}", n=epoch.number),
            msg("training error {error}", error=epoch.train),
        ]
        return "   ·   ".join(str(part) for part in parts if part)


class ProblemBanner(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "card")
        self.setStyleSheet(f"ProblemBanner {{ border-color: {theme.current().bad}; margin: 8px 8px 0 8px }}")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.text = label(wrap=True)
        mark = QLabel(pixmap=theme.icon("alert-circle", theme.current().bad).pixmap(20, 20))
        layout = row(mark, self.text, button("", tr("Dismiss"), session.report, "close", "link"), margin=6)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.status_changed.connect(self.redraw)

    def redraw(self) -> None:
        self.text.setText(str(self._session.problem or ""))
        self.setVisible(self._session.problem is not None)

"""What to compare: a ready-made comparison, or any networks and any one or two settings."""

from dataclasses import replace

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu

from annstudio.analysis.comparison import Comparison
from annstudio.analysis.design import Design
from annstudio.analysis.ready_made import ready_made
from annstudio.analysis.sweep import sweep_values, sweepable
from annstudio.core.errors import AnnError
from annstudio.core.text import Message, counted, tr
from annstudio.gui.intents import Session
from annstudio.gui.settings_form import SettingsForm
from annstudio.gui.threads import Lane
from annstudio.gui.widgets import STRETCH, Combo, button, column, describe, label, panel, row, scrolling, show_text
from annstudio.networks import kinds


class ComparisonForm(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lane = session, Lane(self)
        self.setProperty("role", "card")
        self.setFixedWidth(270)
        self._offers: dict[Message, Comparison] = {}
        self._chosen: Comparison | None = None
        """A ready-made comparison or an example's, until the user changes anything."""
        self._design, self._mistyped = Design(), dict[str, Message]()

        self.ready = Combo()
        describe(self.ready, tr("Ready-made comparisons"))
        self.ready.activated.connect(lambda at: self._fill([*self._offers.values(), None][at]))
        self.settings, self.values = [Combo(), Combo()], [QLineEdit(), QLineEdit()]
        sweeps = column(gap=4)
        for title, setting, values in zip((tr("Vary"), tr("and")), self.settings, self.values, strict=True):
            describe(setting, tr("The setting to vary"))
            describe(
                values, tr("Its values"), tr("A list such as 2, 4, 8; a range such as 2:11 or 0.1:0.1:1; or 8; 16,8")
            )
            values.setPlaceholderText(tr("values, such as 2, 4, 8"))
            setting.activated.connect(self._edited)
            values.textEdited.connect(self._edited)
            caption = label(title)
            caption.setFixedWidth(40)
            sweeps.addLayout(row(caption, column(setting, values, gap=4)))
        self.others = button("", tr("Put other kinds beside this one, on the same folds"), lambda: None)
        self.others.setAccessibleName(tr("Other networks"))
        self.kinds: dict[str, QAction] = {}
        self.others.setMenu(menu := QMenu(self))
        for key, kind in kinds().items():
            self.kinds[key] = menu.addAction(str(kind.title))
            self.kinds[key].setCheckable(True)
            self.kinds[key].triggered.connect(self._edited)
        self.design = SettingsForm(self._mistyped)
        self.design.changed.connect(self._set_design)
        self.error = label(role="error", wrap=True)
        self.start = button(tr("Compare"), tr("Run every trial, on all cores"), self.compare, "play", "primary")
        fields = column(self.ready, sweeps, self.others, self.design, STRETCH)
        self.setLayout(
            column(label(tr("Compare"), "heading"), scrolling(panel(fields)), self.error, self.start, margin=10)
        )
        self.error.hide()

        session.checked.connect(self._ask_for_offers)
        session.study_changed.connect(self._follow_study)
        session.runs_changed.connect(self._enable)
        self._asked: object = None
        self._followed: Comparison | None = None
        self._follow_study()
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask_for_offers()

    def compare(self) -> None:
        try:
            comparison = self._chosen or self._typed()
        except AnnError as error:
            show_text(self.error, [error.message])
        else:
            if not self._mistyped:
                show_text(self.error, [])
                self._session.comparing.compare(comparison)

    def _typed(self) -> Comparison:
        own = self._session.network
        names = [
            (setting.currentData(), values.text()) for setting, values in zip(self.settings, self.values, strict=True)
        ]
        others = [self._session.preparing.network_of(key) for key in self._ticked() if key != own.key]
        return Comparison(
            (own, *others), {name: sweep_values(name, text) for name, text in names if name}, self._design
        )

    def _ticked(self) -> list[str]:
        return [key for key, action in self.kinds.items() if action.isChecked() and action.isVisible()]

    def _ask_for_offers(self) -> None:
        session = self._session
        network, table, setup = asked = (session.network, session.table, session.setup)
        self._enable()
        if table is not None and self.isVisible() and asked != self._asked:
            self._asked = asked
            self._lane.start(lambda: ready_made(network, table, setup), self._offer, lambda _: self._offer({}))

    def _offer(self, offers: dict[Message, Comparison]) -> None:
        """The same ready-made comparison stays chosen, now for the present network and table."""
        before = self.ready.currentText()
        example = self._chosen if self._chosen and self._chosen not in self._offers.values() else None
        self._offers = offers
        self.ready.clear()
        self.ready.addItems([*map(str, offers), tr("Your own")])
        self.ready.setCurrentIndex(max(self.ready.findText(before), 0))
        if example and example.networks[0] == self._session.network:
            self._fill(example)
        else:
            self._fill([*offers.values(), None][self.ready.currentIndex()])

    def _follow_study(self) -> None:
        """An example's comparison shows in the form, to be changed like any other."""
        session = self._session
        if session.studying and session.study and session.study.watch and session.comparison is not self._followed:
            self._followed = session.comparison
            self._fill(session.comparison)

    def _fill(self, comparison: Comparison | None) -> None:
        """With None, what was typed stays."""
        session, self._chosen = self._session, comparison
        allowed = sweepable(session.network)
        own = [(name, about) for name, about, _ in (*session.network.walk(), *session.setup.walk()) if name in allowed]
        typed = [
            (setting.currentData(), values.text()) for setting, values in zip(self.settings, self.values, strict=True)
        ]
        if comparison:
            typed = [
                (name, ("; " if any("," in one for one in values) else ", ").join(values))
                for name, values in comparison.sweep.items()
            ]
            self._design = comparison.design
            for key, action in self.kinds.items():
                action.setChecked(any(network.key == key for network in comparison.networks))
        for setting, values, (name, text) in zip(
            self.settings, self.values, [*typed, ("", ""), ("", "")], strict=False
        ):
            setting.clear()
            setting.addItem(tr("(nothing)"), "")
            for known, about in own:
                setting.addItem(str(about.label), known)
            if name and comparison and setting.findData(name) < 0:
                setting.addItem(name, name)
            setting.setCurrentIndex(max(setting.findData(name), 0))
            values.setText(text)
            values.setCursorPosition(0)
        offered = list(self._offers.values())
        self.ready.setCurrentIndex(offered.index(comparison) if comparison and comparison in offered else len(offered))
        self.design.draw(self._design)
        self._enable()

    def _set_design(self, design: Design) -> None:
        self._design = design
        self.design.draw(design)
        if self._chosen:
            self._chosen = replace(self._chosen, design=design)

    def _edited(self) -> None:
        self._chosen = None
        self.ready.setCurrentIndex(len(self._offers))
        self._enable()

    def _enable(self) -> None:
        session = self._session
        for key, action in self.kinds.items():
            action.setVisible(key != session.network.key and key not in session.objections)
        count = len(self._ticked())
        self.others.setText(
            str(counted(count, "With {n} other network", "With {n} other networks"))
            if count
            else tr("Add other networks")
        )
        for setting, values in zip(self.settings, self.values, strict=True):
            values.setEnabled(bool(setting.currentData()))
        self.start.setEnabled(session.table is not None and not session.studying)

"""Comparisons and Find best: what to try on the left, and how it stands on the right."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from annstudio.analysis.standings_pictures import standings_pictures
from annstudio.core.figures import Page
from annstudio.core.text import msg, tr
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.intents import Session
from annstudio.gui.tabs.comparison_form import ComparisonForm
from annstudio.gui.tabs.standings_view import StandingsView
from annstudio.gui.widgets import STRETCH, ElidedLabel, button, column, describe, label, panel, row, show_text, splitter


class CompareTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form = ComparisonForm(session)
        self.seconds = QLineEdit(str(session.search_seconds), alignment=Qt.AlignmentFlag.AlignRight)
        self.seconds.setValidator(QIntValidator(1, 86_400, self))
        describe(self.seconds, tr("Seconds"), tr("How long Find best may search"))
        self.seconds.textEdited.connect(self._set_seconds)
        self.find_best = button(
            tr("Find best"), tr("Try many kinds and sizes, and keep the best"), session.comparing.find_best, "auto-fix"
        )
        finding = panel(row(self.find_best, label(tr("in")), self.seconds, label(tr("seconds")), margin=10), "card")
        finding.setFixedWidth(self.form.width())

        self.board = Board(session, self._content)
        self.board.chosen.connect(session.comparing.set_options)
        self.table, self.measure = StandingsView(), ElidedLabel("heading")
        self.table.opened.connect(self._open)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.open = button(
            tr("Open as a run"), tr("Train the chosen row as an ordinary run"), self._open, "play", "link"
        )
        self.copy = button(tr("Copy"), tr("Copy the table, for a spreadsheet"), self.table.copy, "content-copy", "link")
        self.verdict, self.watch, self.error = (
            label(wrap=True),
            label(role="muted", wrap=True),
            label(role="error", wrap=True),
        )
        heading = row(self.measure, STRETCH, self.open, self.copy)
        listing = column(heading, self.error, self.verdict, self.watch, self.table, margin=8, gap=2)
        listing.setStretchFactor(self.table, 1)
        self._listing = panel(listing, "card")
        left = column(self.form, finding)
        left.setStretch(0, 1)
        self.setLayout(row(left, splitter(Qt.Orientation.Vertical, (self.board, 1), (self._listing, 1))))
        session.study_changed.connect(self._redraw)
        session.runs_changed.connect(self._enable)
        session.table_changed.connect(self._enable)
        self._redraw()

    def _redraw(self) -> None:
        study = self._session.study
        standings = study.standings if study else None
        self._listing.setVisible(standings is not None)
        self.table.show_standings(standings)
        if study and standings:
            self.measure.set(
                msg("{table}: {measure}", table=study.table.name, measure=standings.measure)
                if study.table.name
                else standings.measure
            )
            show_text(self.verdict, standings.verdict.sentences if standings.verdict else ())
            show_text(self.watch, [study.watch])
            show_text(self.error, [self._session.study_error])
        self.board.refresh()
        self._enable()

    def _enable(self) -> None:
        session, chosen = self._session, self.table.chosen
        self.open.setEnabled(bool(chosen and chosen.network and not session.learning))
        self.find_best.setEnabled(session.table is not None and not session.studying)

    def _content(self) -> Content:
        session = self._session
        standings, options = session.study.standings if session.study else None, dict(session.study_options)
        if standings is None:
            hint = msg("How many hidden units? Why is every run different? Choose a comparison, or find the best.")
            return Content(None, list, session.study_error or (session.studying.doing if session.studying else hint))

        def pages() -> list[Page]:
            return [Page(msg("Compare"), pictures)] if (pictures := standings_pictures(standings, options)) else []

        return Content(self, pages, msg("Waiting for the first trials…"), at_rest=not session.studying)

    def _open(self) -> None:
        if chosen := self.table.chosen:
            self._session.comparing.open(chosen)

    def _set_seconds(self) -> None:
        if self.seconds.hasAcceptableInput():
            self._session.search_seconds = self.seconds.locale().toInt(self.seconds.text())[0]

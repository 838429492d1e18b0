"""The shown forecaster's view of the future, and the future inputs that it needs."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from annstudio.core.figures import Choice, Page, Picture, Sheet
from annstudio.core.text import msg, tr
from annstudio.gui import file_dialogs
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.figures.sheet_view import EditableCells, SheetView, sheet_of
from annstudio.gui.intents import Session
from annstudio.gui.widgets import STRETCH, button, column, describe, label, panel, row, splitter
from annstudio.training.tasks.series.forecast_figure import forecast_plot
from annstudio.training.tasks.series.forecasting import MOST_STEPS


class ForecastTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, forecasting = session, session.forecasting
        self.steps = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.steps.setFixedWidth(70)
        self.steps.setValidator(QIntValidator(1, MOST_STEPS, self))
        describe(self.steps, tr("Steps ahead"), tr("How far to forecast"))
        self.steps.textEdited.connect(self._typed)
        self.history = button(
            "", tr("Forecast from the end of a newer table, without training again"), self._toggle_history
        )
        self.save = button(
            tr("Save forecast…"), tr("Save as CSV"), self.save_forecast, "content-save-outline", "primary"
        )
        self._header = panel(row(label(tr("Steps ahead")), self.steps, self.history, STRETCH, self.save))

        self.future = SheetView(EditableCells(forecasting.set_future_cell))
        self.future.setAccessibleName(tr("Future inputs"))
        self.open = button(
            tr("Open…"), tr("Take the future inputs from a file"), self._open_future, "folder-open-outline"
        )
        self.paste = button(
            tr("Paste"),
            tr("Take the future inputs from copied cells"),
            lambda: forecasting.paste_future(QApplication.clipboard().text()),
            "content-paste",
        )
        heading = column(label(tr("Future inputs"), "heading"), label(tr("Type them in, or:"), "muted"), gap=2)
        self._future_card = panel(column(heading, row(self.open, self.paste, STRETCH), self.future, margin=10), "card")
        self.board = Board(session, self._content)
        self.board.chosen.connect(session.running.set_options)
        layout = column(self._header, splitter(Qt.Orientation.Horizontal, (self._future_card, 2), (self.board, 7)))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.outlook_changed.connect(self._redraw)
        session.options_changed.connect(self.board.refresh)
        self._redraw()

    def save_forecast(self) -> None:
        if (forecast := self._session.outlook.forecast) is not None and (
            path := file_dialogs.ask_save(self, tr("forecast"), file_dialogs.CSV)
        ):
            self._session.files.save_table(lambda: forecast, path)

    def _redraw(self) -> None:
        outlook = self._session.outlook
        self._header.setVisible(outlook.model is not None)
        if not self.steps.hasFocus():
            self.steps.setText(str(outlook.steps))
        name = "" if outlook.history is None else Path(outlook.history.name).name[:30].replace("&", "&&")
        self.history.setText(tr("From a newer table…") if outlook.history is None else tr("From {name}  ✕", name=name))
        self.save.setEnabled(outlook.forecast is not None)
        self._future_card.setVisible(outlook.grid is not None)
        self.future.draw(Sheet([], []) if outlook.grid is None else sheet_of(outlook.grid))
        self.board.refresh()

    def _content(self) -> Content:
        outlook, record = self._session.outlook, self._session.shown
        model, forecast = outlook.model, outlook.forecast
        if model is None or forecast is None or record is None:
            hint = msg("Open a table of values over time and press Forecast, or open a saved forecaster.")
            return Content(None, list, outlook.error or hint)
        history = record.table if outlook.history is None else outlook.history
        target = Choice.of(record.options, "target", msg("Target"), model.targets.names)
        pictures = [
            Picture(
                msg("Forecast"),
                lambda: replace(forecast_plot(model, forecast, target.value, history), controls=[target]),
                3,
            ),
            Picture(msg("Values"), lambda: replace(sheet_of(forecast), digits=5)),
        ]
        return Content(forecast, lambda: [Page(msg("Forecast"), pictures)], msg("Forecast"))

    def _typed(self) -> None:
        if self.steps.hasAcceptableInput():
            self._session.forecasting.set_steps(self.steps.locale().toInt(self.steps.text())[0])

    def _toggle_history(self) -> None:
        if self._session.outlook.history is not None:
            self._session.forecasting.open_history(None)
        elif path := file_dialogs.ask_open(self, file_dialogs.TABLES):
            self._session.forecasting.open_history(path)

    def _open_future(self) -> None:
        if path := file_dialogs.ask_open(self, file_dialogs.TABLES):
            self._session.forecasting.open_future(path)

"""The shown forecaster's view of the future, and the future inputs that it needs."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from annstudio.core.figures import Choice, Page, Picture, Sheet
from annstudio.core.table import Table, is_number
from annstudio.core.text import Text, counted, msg, tr
from annstudio.data.series.dataset import clock_from
from annstudio.gui import file_dialogs
from annstudio.gui.figures.board import Board, Content
from annstudio.gui.figures.editable_sheet import EditableCells, EditableSheet
from annstudio.gui.figures.sheet_view import sheet_of
from annstudio.gui.intents import Session
from annstudio.gui.intents.forecasters import FARTHEST_TESTED
from annstudio.gui.widgets import STRETCH, Combo, button, column, describe, label, panel, row, show_text, splitter
from annstudio.training.tasks.series.forecast_figure import forecast_plot
from annstudio.training.tasks.series.forecasting import MOST_STEPS


class ForecastTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, forecasting = session, session.forecasting
        self.column = Combo(20)
        describe(self.column, tr("Column"), tr("The column to forecast. Choosing one trains a network for it."))
        self.column.textActivated.connect(session.forecasters.forecast_column)
        self._column_box = panel(row(label(tr("Column")), self.column))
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
        self._header = panel(
            row(self._column_box, label(tr("Steps ahead")), self.steps, self.history, STRETCH, self.save)
        )
        self.caution = label(role="caution", wrap=True)
        self.test = button(
            tr("Test that far"),
            tr("Train again, with these steps as the horizon"),
            lambda: session.forecasters.test_ahead(session.outlook.steps),
            role="link",
        )
        self._caution_bar = panel(cautions := row(self.caution, self.test))
        cautions.setStretch(0, 1)

        self.future: EditableSheet = EditableSheet(
            EditableCells(lambda at, side, text: forecasting.set_future_cell(self.future.heading(side), at, text), 1),
            lambda at, side, text: forecasting.paste_future_cells(self.future.heading(max(side, 1)), at, text),
        )
        self.future.verticalHeader().hide()
        self.refusal = label(role="error", wrap=True)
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
        sources = row(self.open, self.paste, STRETCH)
        self._future_card = panel(column(heading, sources, self.future, self.refusal, margin=10), "card")
        self.board = Board(session, self._content)
        self.board.chosen.connect(session.running.set_options)
        body = splitter(Qt.Orientation.Horizontal, (self._future_card, 2), (self.board, 7))
        layout = column(self._header, self._caution_bar, body)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        session.outlook_changed.connect(self._redraw)
        for signal in (session.table_changed, session.runs_changed, session.study_changed):
            signal.connect(self._draw_header)
        session.options_changed.connect(self.board.refresh)
        self._redraw()

    def save_forecast(self) -> None:
        if (forecast := self._session.outlook.forecast) is not None and (
            path := file_dialogs.ask_save(self, tr("forecast"), file_dialogs.CSV)
        ):
            self._session.files.save_table(lambda: forecast, path)

    def _redraw(self) -> None:
        outlook = self._session.outlook
        self._draw_header()
        show_text(self.refusal, [outlook.refusal])
        self._future_card.setVisible(outlook.grid is not None)
        self.future.draw(Sheet([], []) if outlook.grid is None else sheet_of(outlook.grid))
        self.board.refresh()

    def _draw_header(self) -> None:
        session, outlook, model = self._session, self._session.outlook, self._session.outlook.model
        idle = not (session.learning or session.studying)
        self._header.setVisible(model is not None or session.table is not None)
        self._draw_columns()
        self.column.setEnabled(idle)
        if not self.steps.hasFocus():
            self.steps.setText(str(outlook.steps if model else session.steps_ahead or ""))
        name = "" if outlook.history is None else Path(outlook.history.name).name[:30].replace("&", "&&")
        self.history.setText(tr("From a newer table…") if outlook.history is None else tr("From {name}  ✕", name=name))
        self.history.setEnabled(model is not None)
        self.save.setEnabled(outlook.forecast is not None)
        show_text(self.caution, self._cautions())
        self._caution_bar.setVisible(bool(self.caution.text()))
        result = session.shown and session.shown.result
        held = len(list(result.dataset.parts.values())[-1].rows) if result else 0
        self.test.setVisible(bool(idle and model and model.horizon < outlook.steps <= min(held, FARTHEST_TESTED)))

    def _draw_columns(self) -> None:
        table, model = self._session.table, self._session.outlook.model
        time = clock_from(model.context).columns if model else ()
        names = [] if table is None else [name for name in table if is_number(table[name]) and name not in time]
        targets = model.targets.names if model else []
        self.column.setPlaceholderText(", ".join(targets) or tr("Choose a column"))
        self.column.draw(names, names.index(targets[0]) if len(targets) == 1 and targets[0] in names else -1)
        self._column_box.setVisible(bool(names))

    def _cautions(self) -> list[Text]:
        outlook, cautions = self._session.outlook, list[Text]()
        if (model := outlook.model) and outlook.steps > model.horizon:
            cautions.append(
                counted(
                    model.horizon,
                    "Only {n} step ahead was tested. Past that, the interval is an estimate.",
                    "Only {n} steps ahead were tested. Past those, the interval is an estimate.",
                )
            )
        if model and outlook.forecast is not None:
            warnings = list(outlook.forecast.values())[-1][: model.horizon]
            cautions += [msg("Warning: {warning}.", warning=warning) for warning in warnings[warnings != ""][:1]]
        return cautions

    def _content(self) -> Content:
        outlook, record = self._session.outlook, self._session.shown
        model, forecast = outlook.model, outlook.forecast
        if model is None or forecast is None or record is None:
            hint = msg("Open a table of values over time and press Forecast, or open a saved forecaster.")
            if self._session.table is not None:
                hint = msg("Choose the column to forecast, above.")
            return Content(None, list, outlook.error or hint)
        history = record.table if outlook.history is None else outlook.history
        target = Choice.of(record.options, "target", msg("Target"), model.targets.names)
        pictures = [
            Picture(
                msg("Forecast"),
                lambda: replace(forecast_plot(model, forecast, target.value, history), controls=[target]),
                4,
            ),
            Picture(msg("Values"), lambda: _values(forecast, len(model.targets.names)), 3),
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


def _values(forecast: Table, targets: int) -> Sheet:
    """Each target has its interval beside it."""
    names, (times, *numbers, warnings) = list(forecast), forecast.values()
    headers: list[Text] = [names[0]]
    columns = [times]
    for at in range(targets):
        headers += [names[1 + at] if targets > 1 else msg("forecast"), msg("low"), msg("high")]
        columns += [numbers[at], *numbers[targets + 2 * at :][:2]]
    if any(warnings):
        headers.append(msg("warning"))
        columns.append(warnings)
    return Sheet(headers, columns, digits=5)

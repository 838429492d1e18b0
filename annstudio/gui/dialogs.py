"""The commands that open a dialog. Each dialog's module loads on first use, which keeps the start quick."""

from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QMainWindow, QMessageBox

from annstudio.core import language
from annstudio.core.resources import resource
from annstudio.core.text import tr
from annstudio.gui import file_dialogs, preferences
from annstudio.gui.intents import Session
from annstudio.gui.manual_viewer import ManualViewer, section_on


class Dialogs:
    def __init__(self, window: QMainWindow, session: Session) -> None:
        self._window, self._session = window, session

    def open_file(self) -> None:
        self._session.reader.expect_file()
        if path := file_dialogs.ask_open(self._window, file_dialogs.ANYTHING):
            self._session.files.open(path)

    def manual(self, page: str = "") -> None:
        first = "first-network.md" if language.current() == language.ENGLISH else "quick-start-zh.md"
        ManualViewer(self._window, resource("manual", page or first))

    def help(self) -> None:
        if self._session.table is None and not self._session.runs:
            self.manual()
        else:
            ManualViewer(self._window, *section_on(self._session.network.key))

    def predict_file(self) -> None:
        from annstudio.gui.tabs.predict_tab import ask_file

        ask_file(self._window, self._session)

    def save_answers(self) -> None:
        from annstudio.gui.tabs.predict_tab import save_answers

        save_answers(self._window, self._session)

    def paint(self) -> None:
        from annstudio.gui.pattern_painter import paint_patterns

        paint_patterns(self._window, self._session)

    def gallery(self) -> None:
        from annstudio.gui.gallery import open_gallery

        open_gallery(self._window, self._session)

    def draw(self) -> None:
        from annstudio.gui.making.canvas_dialog import draw_data

        draw_data(self._window, self._session)

    def sample(self) -> None:
        from annstudio.gui.making.formula_dialog import sample_formula

        sample_formula(self._window, self._session)

    def save_network(self) -> None:
        record = self._session.shown
        stem = Path(record.table.name).stem if record and record.table is not None else ""
        if path := file_dialogs.ask_save(self._window, stem or tr("network"), file_dialogs.NETWORK):
            self._session.files.save_network(path)

    def save_table(self) -> None:
        stem = "" if self._session.table is None else Path(self._session.table.name).stem
        if path := file_dialogs.ask_save(self._window, tr("{name} edited", name=stem).strip(), file_dialogs.CSV):
            self._session.files.save_open_table(path)

    def scheduler(self) -> None:
        question = tr("The address of a Dask scheduler. The table is sent there.\nLeave it empty to use this computer.")
        address, given = QInputDialog.getText(
            self._window, tr("Dask cluster"), question, text=preferences.scheduler() or ""
        )
        if given:
            preferences.store().setValue("scheduler", address)

    def about(self) -> None:
        from importlib.metadata import version

        text = tr("ANN Studio {version}\nA workbench for classical neural networks.", version=version("annstudio"))
        QMessageBox.about(self._window, tr("About ANN Studio"), text)

"""The Export menu: the report, the network in each format, its formula and its script."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from annstudio.core.text import Text, tr
from annstudio.files.exports import FORMATS
from annstudio.files.exports.notation import identifier
from annstudio.files.script import Script
from annstudio.gui import file_dialogs, theme
from annstudio.gui.file_dialogs import FileType
from annstudio.gui.intents import Session
from annstudio.gui.widgets import tip

_ICONS = {
    ".xlsx": "file-excel-outline",
    ".txt": "file-document-outline",
    ".py": "language-python",
    ".c": "language-c",
    ".m": "matrix",
    ".onnx": "graph-outline",
}
_KEYS = {".xlsx": "Ctrl+Shift+E"}


class ExportMenu(QMenu):
    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(tr("Ex&port"), window, toolTipsVisible=True)
        self._window, self._session, exporting = window, session, session.exporting
        self.entries: dict[str, QAction] = {}
        self._helps: dict[str, str] = {}
        self._hint = self.addAction(tr("Train or open a network first"))
        self._hint.setEnabled(False)
        about = tr("An editable document of the data, the method, the scores and the figures")
        self._add("report", tr("Word &report…"), self._save_report, "file-word-outline", about, "Ctrl+Shift+R")
        self.addSection(tr("The trained network"))
        for suffix, own in FORMATS.items():
            # Every format stays enabled, so that one which cannot hold the network gets to say why.
            ask = partial(exporting.check, suffix, partial(self._export, suffix))
            icon = _ICONS.get(suffix, "file-outline")
            self._add(f"export {suffix}", f"{own.title}…", ask, icon, own.summary, _KEYS.get(suffix, ""))
        about = tr("The network's equations, from your values to answers in your units")
        self._add("copy formula", tr("Copy the &formula"), exporting.copy_formula, "function", about, "Ctrl+Shift+F")
        self.addSection(tr("Repeat this run"))
        about = tr("The script that trains this run again, to the same numbers")
        self._add(
            "copy script", tr("&Copy as Python script"), exporting.copy_script, "content-copy", about, "Ctrl+Shift+C"
        )
        self._add("save script", tr("&Save as Python script…"), self._save_script, "script-text-outline", about)
        exporting.store_wanted.connect(self._ask_for_store)
        session.runs_changed.connect(self._enable)
        self._enable()

    def _add(self, name: str, text: str, action: Callable[[], object], icon: str, help: Text, keys: str = "") -> None:
        self.entries[name] = made = self.addAction(theme.icon(icon), text)
        made.setShortcut(QKeySequence(keys))
        made.triggered.connect(lambda: action())
        self._helps[name] = str(help)

    def _enable(self) -> None:
        record = self._session.shown
        trained, repeatable = bool(record and record.model), bool(record and record.result)
        self._hint.setVisible(not trained)
        for name, action in self.entries.items():
            unrepeatable = name.endswith("script") and trained and not repeatable
            action.setEnabled(trained and not unrepeatable)
            why = tr("A network from a file does not hold the table that it was trained on.")
            action.setToolTip(tip(why if unrepeatable else self._helps[name]))

    @property
    def _stem(self) -> str:
        record = self._session.shown
        assert record
        return (Path(record.table.name).stem if record.table is not None else "") or tr("network")

    def _save_report(self) -> None:
        if path := file_dialogs.ask_save(self._window, tr("{name} report", name=self._stem), file_dialogs.WORD):
            self._session.exporting.save_report(path)

    def _export(self, suffix: str) -> None:
        if self._session.model is None:
            return
        # Not the table's own name, which an .xlsx or a .txt would overwrite. And code needs a name without spaces.
        name = "_".join([*self._stem.replace("-", " ").split(), self._session.model.network.key])
        if suffix == ".m":
            # MATLAB calls a function by the name of its file.
            name = identifier(name)
        if path := file_dialogs.ask_save(self._window, name, FileType(FORMATS[suffix].title, (suffix,))):
            self._session.exporting.export(path)

    def _save_script(self) -> None:
        if path := file_dialogs.ask_save(self._window, f"train_{self._stem}", file_dialogs.SCRIPT):
            self._session.exporting.save_script(path)

    def _ask_for_store(self, script: Script) -> None:
        title = tr("The script's data is in no file yet. Save it where the script can read it")
        if path := file_dialogs.ask_save(self._window, tr("{name} data", name=self._stem), file_dialogs.PROJECT, title):
            self._session.exporting.copy_script_with(script, path)

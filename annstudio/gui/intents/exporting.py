"""Taking things away: the report, the network in other formats, its script, and pictures with their numbers."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage

from annstudio.core.figures import Diagram, Plot
from annstudio.core.text import Message, msg
from annstudio.files import exports
from annstudio.files.figure_numbers import numbers_of, numbers_to_paste
from annstudio.files.report import Subject, write_report
from annstudio.files.script import Script, script_of, step_of
from annstudio.files.writing import replacing
from annstudio.gui import offscreen
from annstudio.gui.intents.background import Background
from annstudio.gui.state import State


class Exporting(QObject):
    store_wanted = Signal(object)
    """A script that is to be copied needs a file for its data first."""

    def __init__(self, state: State, background: Background) -> None:
        super().__init__(state)
        self._state, self._background = state, background

    def save_report(self, path: Path) -> None:
        state = self._state
        if not (record := state.shown) or not record.model:
            return
        subject = replace(Subject.of(record, state.study), options=dict(record.options))
        if (asked := state.outlook).model is record.model:
            subject = replace(subject, steps=asked.steps, future=asked.future, history=asked.history)
        self._background.save(
            lambda: write_report(subject, path, offscreen.draw), path, doing=msg("Writing the report…")
        )

    def check(self, suffix: str, then: Callable[[], None]) -> None:
        """Go on only if this format can hold the shown network. Otherwise say why, before a file is asked for."""
        if (record := self._state.shown) and (model := record.model):
            self._background.start(
                msg("Getting ready…"),
                lambda: exports.objection(model, suffix),
                lambda objection: self._state.report(objection) if objection else then(),
            )

    def export(self, path: Path) -> None:
        if model := self._state.model:
            self._background.save(lambda: exports.export(model, path), path)

    def copy_formula(self) -> None:
        if (record := self._state.shown) and (model := record.model):
            self._copy(lambda: exports.formula(model), msg("The formula is on the clipboard."))

    def copy_script(self) -> None:
        def written(script: Script) -> None:
            if script.kept:
                self.store_wanted.emit(script)
            else:
                self._copied(script.text(), _script_copied(script))

        self._background.start(msg("Writing the script…"), self._scripting(), written)

    def copy_script_with(self, script: Script, store: Path) -> None:
        self._copy(lambda: script.text(script.keep(store)), _script_copied(script))

    def save_script(self, path: Path) -> None:
        scripting = self._scripting()

        def save() -> Message:
            script = scripting()
            saved = msg("Saved {name}.", name=path.name)
            if store := script.save(path):
                saved = msg("Saved {name}, and beside it {data}, which it reads.", name=path.name, data=store.name)
            return _with_caution(saved, script)

        self._background.start(msg("Writing the script…"), save, self._confirm, must_finish=True)

    def save_picture(self, render: Callable[[], bytes], path: Path) -> None:
        def write() -> None:
            content = render()
            with replacing(path) as file:
                file.write(content)

        self._background.save(write, path)

    def copy_picture(self, render: Callable[[], QImage]) -> None:
        self._copy(render, msg("The picture is on the clipboard."))

    def copy_numbers(self, figure: Plot | Diagram) -> None:
        self._copy(lambda: numbers_to_paste(numbers_of(figure)), msg("The numbers are on the clipboard."))

    def _scripting(self) -> Callable[[], Script]:
        """The state is read now, and the files are read later, off the window's thread."""
        state, record = self._state, self._state.shown
        assert record
        runs = [*state.runs, *state.removed]
        origins = {
            table: (source.origin, source.options)
            for table, source in state.sources.items()
            if isinstance(source.origin, Path)
        }
        return lambda: script_of(step_of(record, runs, {run: run.start for run in runs}), origins)

    def _copy(self, make: Callable[[], str | QImage], confirmation: Message) -> None:
        self._background.start(msg("Copying…"), make, lambda content: self._copied(content, confirmation))

    def _copied(self, content: str | QImage, confirmation: Message) -> None:
        if isinstance(content, str):
            QGuiApplication.clipboard().setText(content)
        else:
            QGuiApplication.clipboard().setImage(content)
        self._confirm(confirmation)

    def _confirm(self, confirmation: Message) -> None:
        self._state.report(confirmation=confirmation)


def _script_copied(script: Script) -> Message:
    return _with_caution(msg("The script is on the clipboard."), script)


def _with_caution(confirmation: Message, script: Script) -> Message:
    return msg("{first} {second}", first=confirmation, second=script.caution) if script.caution else confirmation

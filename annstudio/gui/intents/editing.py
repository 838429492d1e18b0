"""Changing the table and its columns' roles, with undo."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QObject

from annstudio.core.arrays import Indices
from annstudio.core.errors import AnnError
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data import editing
from annstudio.data.setup import Setup
from annstudio.gui.intents.background import Background
from annstudio.gui.intents.preparing import Preparing
from annstudio.gui.state import State, Version

Role = Literal["input", "target", "ignore"]

_MOST_STEPS = 200
_MOST_KEPT_BYTES = 2 * 10**9


class Editing(QObject):
    def __init__(self, state: State, background: Background, preparing: Preparing) -> None:
        super().__init__(state)
        self._state, self._background, self._preparing = state, background, preparing

    def set_role(self, names: list[str], role: Role) -> None:
        """The first target that the user picks replaces the guessed one; later ones join it."""
        table, setup, roles = self._state.table, self._state.setup, self._state.roles
        if table is None or self._state.check.pending:
            return
        inputs, targets = set(roles.inputs) - set(names), set(roles.targets) - set(names)
        if role == "input":
            inputs |= set(names)
        elif role == "target":
            targets = set(names) if setup.targets is None else targets | set(names)
        if role != "target" or setup.inputs is not None:
            setup = replace(setup, inputs=tuple(name for name in table if name in inputs))
        if role == "target" or targets != set(roles.targets):
            setup = replace(setup, targets=tuple(name for name in table if name in targets))
        self.change(table, setup)

    def set_cell(self, name: str, row: int, text: str) -> None:
        # At once, not in the background: the next cell may be typed before a job could end.
        if (table := self._state.table) is not None:
            try:
                self._edited(table, editing.with_cell(table, name, row, text))
            except AnnError as error:
                self._state.report(error.message)

    def paste_cells(self, name: str, row: int, text: str) -> None:
        self._edit(lambda table: editing.with_pasted(table, name, row, text))

    def leave_out_rows(self, rows: Indices) -> None:
        self._edit(lambda table: editing.without_rows(table, rows))

    def leave_out_columns(self, names: list[str]) -> None:
        self._edit(lambda table: editing.without_columns(table, names))

    def change(self, table: Table, setup: Setup) -> None:
        """Go to this table and setup, as a step that can be undone."""
        state = self._state
        if state.table is not None:
            state.undone.clear()
            state.done.append(Version(state.table, state.setup))
            size = sum(column.nbytes for column in state.table.values())
            del state.done[: -max(3, min(_MOST_STEPS, _MOST_KEPT_BYTES // max(size, 1)))]
        self._preparing.use(table, setup, edited=True)

    def undo(self) -> None:
        self._travel(self._state.done, self._state.undone)

    def redo(self) -> None:
        self._travel(self._state.undone, self._state.done)

    def _travel(self, source: list[Version], back: list[Version]) -> None:
        state = self._state
        if source and state.table is not None:
            back.append(Version(state.table, state.setup))
            version = source.pop()
            self._preparing.use(version.table, version.setup, edited=True)

    def _edit(self, edit: Callable[[Table], Table]) -> None:
        if (table := self._state.table) is not None:
            self._background.start(
                msg("Changing the table…"), lambda: edit(table), lambda new: self._edited(table, new)
            )

    def _edited(self, old: Table, new: Table) -> None:
        state = self._state
        if old is not state.table:
            return
        if source := state.sources.get(old):
            state.sources[new] = source
        state.unstored.add(new)
        self.change(new, carried_over(state.setup, new))


def carried_over(setup: Setup, table: Table) -> Setup:
    """The choices that still apply to a changed table."""

    def kept(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return tuple(name for name in names or () if name in table) or None

    split_by = setup.split_by if setup.split_by in table else None
    return replace(setup, targets=kept(setup.targets), inputs=kept(setup.inputs), split_by=split_by)

"""Asking which file."""

import re
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from annstudio.core.text import Message, msg, tr
from annstudio.data.reading import SUFFIXES
from annstudio.gui import preferences


@dataclass(frozen=True)
class FileType:
    title: Message
    suffixes: tuple[str, ...]

    @property
    def filter(self) -> str:
        return f"{self.title} ({' '.join('*' + suffix for suffix in self.suffixes)})"


TABLES = FileType(msg("Tables"), tuple(SUFFIXES))
NETWORK = FileType(msg("Networks"), (".ann",))
PROJECT = FileType(msg("Projects"), (".annproj",))
ANYTHING = FileType(msg("Tables, networks and projects"), TABLES.suffixes + NETWORK.suffixes + PROJECT.suffixes)
CSV = FileType(msg("CSV tables"), (".csv",))
PNG = FileType(msg("PNG images"), (".png",))
SVG = FileType(msg("SVG drawings"), (".svg",))
WORD = FileType(msg("Word documents"), (".docx",))
SCRIPT = FileType(msg("Python scripts"), (".py",))


def ask_open(parent: QWidget, kind: FileType) -> Path | None:
    filters = f"{kind.filter};;{tr('All files')} (*)"
    name, _ = QFileDialog.getOpenFileName(parent, tr("Open"), str(preferences.folder()), filters)
    return Path(name) if name else None


def ask_save(parent: QWidget, suggestion: str, kind: FileType, title: str = "") -> Path | None:
    suffix = kind.suffixes[0]
    start = preferences.folder() / (re.sub(r'[\\/:*?"<>|\x00-\x1f]', " ", suggestion)[:80] + suffix)
    name, _ = QFileDialog.getSaveFileName(parent, title or tr("Save"), str(start), kind.filter)
    if not name:
        return None
    preferences.remember_folder(Path(name))
    if name.lower().endswith(suffix):
        return Path(name)
    # The dialog asked about overwriting the name as typed, not the one with its suffix.
    path = Path(name + suffix)
    question = tr("A file of that name ending in {suffix} exists already. Replace it?", suffix=suffix)
    if path.exists() and QMessageBox.question(parent, tr("Save"), question) != QMessageBox.StandardButton.Yes:
        return None
    return path

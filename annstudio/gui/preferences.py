"""What the window remembers between starts."""

import json
from pathlib import Path

from PySide6.QtCore import QSettings

_MOST_RECENT = 8


def store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "annstudio", "annstudio")


def recent() -> list[Path]:
    return [Path(name) for name in json.loads(str(store().value("recent", "[]")))]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent()])
    remember_folder(path)
    store().setValue("recent", json.dumps([str(one) for one in paths][:_MOST_RECENT]))


def remember_folder(of: Path) -> None:
    store().setValue("folder", str(of.resolve().parent))


def folder() -> Path:
    """Where file dialogs start: beside the file that was last opened or saved."""
    return Path(str(store().value("folder", Path.cwd())))


def scheduler() -> str | None:
    """The address of a Dask scheduler for comparisons and searches."""
    return str(store().value("scheduler", "")).strip() or None


def theme_choice() -> str:
    return str(store().value("theme", "system"))


def language_choice() -> str:
    return str(store().value("language", "system"))

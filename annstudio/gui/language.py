"""The window's language: the choice in the menu, or else the system's."""

import os
import re
from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from annstudio.core.language import ENGLISH, LANGUAGES, VARIABLE, nearest, set_language
from annstudio.core.text import tr
from annstudio.gui import preferences


def apply() -> None:
    """Puts our messages, and Qt's own dialogs and buttons, into the chosen language."""
    wanted = (preferences.language_choice(), os.environ.get(VARIABLE, ""), *_system_languages())
    language = next(filter(None, map(nearest, wanted)), ENGLISH)
    set_language(language)
    translator = _qt_translator()
    if language == ENGLISH:
        QCoreApplication.removeTranslator(translator)
    elif translator.load(f"qtbase_{language}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        QCoreApplication.removeTranslator(translator)
        QCoreApplication.installTranslator(translator)


def file_dialog_labels() -> str:
    """Style rules for two labels of Qt's file dialog, which its catalogues know only without their "&"."""
    return "".join(
        f'QFileDialog #{name} {{ qproperty-text: "{translated}"; }}'
        for name, text in (("lookInLabel", "Look in:"), ("fileTypeLabel", "Files of type:"))
        if (translated := QCoreApplication.translate("QFileDialog", text)) != text
    )


def add_menu(parent: QMenu, chosen: Callable[[], None]) -> dict[str, QAction]:
    """Adds the Language submenu, and gives its entries by name. `chosen` is called once a choice is stored."""

    def choose(choice: str) -> None:
        preferences.store().setValue("language", choice)
        chosen()

    menu = parent.addMenu(tr("L&anguage (语言)"))
    group, entries = QActionGroup(menu), {}
    for choice, title in {"system": tr("As the &system"), **LANGUAGES}.items():
        entries[f"language {choice}"] = entry = menu.addAction(title, partial(choose, choice))
        entry.setCheckable(True)
        entry.setChecked(choice == preferences.language_choice())
        group.addAction(entry)
    return entries


def without_key(title: str) -> str:
    """A menu entry's title for a button. Qt drops the "&" by itself, but would leave the (F) of 文件(&F)."""
    return re.sub(r"\(&\w\)|[&…]", "", title)


def _system_languages() -> list[str]:
    return QLocale.system().uiLanguages()


@cache
def _qt_translator() -> QTranslator:
    return QTranslator(QCoreApplication.instance())

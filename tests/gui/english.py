"""Finds English left in a window that should be in Chinese."""

import html
import re
from dataclasses import fields, is_dataclass
from functools import cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QLabel, QLineEdit, QTabBar, QTableView, QWidget

from annstudio.analysis.design import Design
from annstudio.core.settings import declared
from annstudio.core.table import is_text
from annstudio.core.text import Message
from annstudio.data.making.operations import FUNCTIONS
from annstudio.data.making.sampling import Sampling
from annstudio.data.reading import ReadOptions
from annstudio.data.setup import Setup
from annstudio.gui.figures.card import Card
from annstudio.networks import kinds
from resources.translations import catalogue

Role = Qt.ItemDataRole
_NAMES = "Ctrl Shift Alt English utf-8-sig euc_kr shift_jis"
_RESULT_COLUMNS = "predicted warning cluster low high map row column nearest distance reached class inside"
_NOT_SHOWN = {"name", "colour", "style", "symbol", "scale", "shape", "resets", "sets", "weights"}


def words(*texts):
    return {word.lower() for text in texts for word in re.findall(r"[A-Za-z]{3,}", text)}


def english_in(window, tables):
    """The texts that are one of our English ids, or hold a word that is not the user's, a key or a proper name."""
    own = {text for table in tables for text in _texts_of_table(table)}
    translations, allowed = _known()
    allowed = allowed | words(*own)
    own |= set(_keys()) | set(_RESULT_COLUMNS.split())
    return {
        text
        for text in map(_plain, _texts_of_window(window))
        if (words(text) - allowed and not _is_shortened(text, own))
        or (translations.get(text, text) != text and text not in own)
    }


def _is_shortened(text, names):
    """Whether it is one of the user's names with its middle left out."""
    start, _, end = text.partition("…")
    return bool(start and end) and any(name.startswith(start) and name.endswith(end) for name in names)


@cache
def _known():
    translations = catalogue.translations(catalogue.read())
    # What a translation keeps in Latin letters is meant: MATLAB, Hopfield, RMSE.
    kept = (re.sub(r"\{\w+\}", "", text) for text in translations.values())
    return translations, words(*kept, *_keys(), *FUNCTIONS, _NAMES, _RESULT_COLUMNS)


@cache
def _keys():
    def of(group):
        yield getattr(group, "key", "")
        for name, about in declared(group).items():
            yield from (name, about.matlab, *about.choices)
            for option in about.options.values():
                yield from of(option)

    return [key for group in (*kinds().values(), Setup, Design, ReadOptions, Sampling) for key in of(group)]


def _plain(text):
    return html.unescape(re.sub(r"<[^>]*>", " ", text)).strip()


def _texts_of_table(table):
    yield table.name
    for name, cells in table.items():
        yield name
        if is_text(cells):
            yield from set(cells)


def _texts_of_window(window):
    for action in window.findChildren(QAction):
        # pyqtgraph makes one for a menu that we never show.
        if action.associatedObjects():
            yield from (action.text(), action.toolTip())
    for widget in window.findChildren(QWidget):
        yield from (widget.toolTip(), widget.accessibleName(), widget.windowTitle())
        match widget:
            case QLabel() | QAbstractButton():
                yield widget.text()
            case QLineEdit():
                yield widget.placeholderText()
            case QTabBar():
                yield from map(widget.tabText, range(widget.count()))
            case Card():
                yield from _texts_of_value(widget.figure)
            case QAbstractItemView() if widget.model():
                yield from _texts_of_view(widget)


def _texts_of_view(view):
    model = view.model()
    columns = range(min(model.columnCount(), 12) if isinstance(view, QTableView) else 1)
    found = [model.headerData(at, Qt.Orientation.Horizontal) for at in columns if isinstance(view, QTableView)]
    for row in range(min(model.rowCount(view.rootIndex()), 12 if isinstance(view, QTableView) else 40)):
        found += [model.index(row, at).data(role) for at in columns for role in (Role.DisplayRole, Role.ToolTipRole)]
    return [text for text in found if isinstance(text, str)]


def _texts_of_value(value):
    if isinstance(value, str | Message):
        yield str(value)
    elif is_dataclass(value):
        for field in fields(value):
            if field.name not in _NOT_SHOWN:
                yield from _texts_of_value(getattr(value, field.name))
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for item in value[:50]:
            yield from _texts_of_value(item)

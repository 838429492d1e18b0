"""The list of networks, by family, with a search box that also knows MATLAB's names."""

from collections.abc import Iterator

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from annstudio.core.settings import Option, declared
from annstudio.core.text import msg, tr
from annstudio.gui import theme
from annstudio.gui.intents import Session
from annstudio.gui.widgets import column, describe, label, row, tip
from annstudio.networks import kinds

_KEY = Qt.ItemDataRole.UserRole


class Picker(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.search = QLineEdit(placeholderText=tr("Search"), clearButtonEnabled=True)
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        describe(
            self.search,
            tr("Search networks"),
            tr("Search by name or purpose. MATLAB's names, such as newff, work too."),
        )
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Networks"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.about = label(role="muted", wrap=True)
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.about.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.setLayout(column(row(label(tr("Network"), "heading"), self.search, gap=12), self.list, self.about, gap=6))
        self._marks = {
            False: theme.icon("circle-small", theme.current().accent),
            True: theme.icon("cancel", theme.current().faint),
        }
        self.list.setIconSize(QSize(13, 13))
        self.items: dict[str, QListWidgetItem] = {}
        self._fill()
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._choose_first)
        self.list.currentItemChanged.connect(self._chosen)
        session.settings_changed.connect(self._redraw)
        session.checked.connect(self._redraw)

    def _fill(self) -> None:
        words = self.search.text().casefold().split()
        self.list.blockSignals(True)
        self.list.clear()
        self.items, family = {}, None
        for key, kind in kinds().items():
            known = " ".join([str(kind.family.value), str(kind.summary), *_names(kind)]).casefold()
            if not all(word in known for word in words):
                continue
            if kind.family is not family:
                family = kind.family
                heading = QListWidgetItem(str(family.value).upper(), self.list)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setForeground(QColor(theme.current().muted))
                # Capitals stay readable at a size at which Chinese characters do not.
                size = max(7, self.font().pointSize() - 2) if heading.text().isupper() else self.font().pointSize()
                heading.setFont(QFont(self.font().family(), size, QFont.Weight.DemiBold))
            self.items[key] = QListWidgetItem(str(kind.title), self.list)
            self.items[key].setData(_KEY, key)
        self.list.blockSignals(False)
        self._redraw()

    def _redraw(self) -> None:
        session, current = self._session, theme.current()
        for key, item in self.items.items():
            objection = session.objections.get(key)
            item.setForeground(QColor(current.muted if objection else current.ink))
            item.setIcon(self._marks[bool(objection)])
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, str(objection or ""))
            item.setToolTip(
                tip(msg("Does not suit this table. {why}", why=objection) if objection else kinds()[key].summary)
            )
        self.list.blockSignals(True)
        if (chosen := self.items.get(session.network.key)) and chosen is not self.list.currentItem():
            self.list.setCurrentItem(chosen)
            self.list.scrollToItem(chosen)
        elif not chosen:
            self.list.setCurrentRow(-1)
        self.list.blockSignals(False)
        # Other settings may have lifted the objection to the defaults.
        objection = session.check.error if session.network.key in session.objections else None
        self.about.setText(str(objection or session.network.summary if self.items else msg("No network matches.")))
        self.about.setStyleSheet(f"color: {current.caution}" if objection and self.items else "")

    def _chosen(self, item: QListWidgetItem | None) -> None:
        if item and item.data(_KEY):
            self._session.preparing.choose_kind(item.data(_KEY))

    def _choose_first(self) -> None:
        self._chosen(next(iter(self.items.values()), None))


def _names(option: type[Option]) -> Iterator[str]:
    """Every name of a kind, of its options, and MATLAB's names for its settings."""
    yield from (option.key, str(option.title), *option.aliases)
    for about in declared(option).values():
        yield from (about.matlab, *about.choices, *map(str, about.choices.values()))
        for inner in about.options.values():
            yield from _names(inner)

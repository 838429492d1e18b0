"""A form derived from any group of settings."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPlainTextEdit, QToolButton, QWidget

from annstudio.core.errors import SettingError
from annstudio.core.settings import AUTO, Setting, Settings, spelled
from annstudio.core.text import Message, Text, tr
from annstudio.gui import theme
from annstudio.gui.widgets import Combo, column, complain, describe, discard, label, panel, tip

_LABEL_WIDTH = 108


class Fold(QWidget):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: Text, content: QWidget) -> None:
        super().__init__()
        self.toggle = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setText(str(title))
        self.toggle.setCheckable(True)
        self.toggle.setProperty("role", "section")
        describe(self.toggle, title, tr("Show or hide these settings"))
        self._content = content
        self.setLayout(column(self.toggle, content, gap=4))
        self.toggle.toggled.connect(self._open)
        self._open(False)

    def _open(self, opened: bool) -> None:
        self.toggle.setIcon(theme.icon("chevron-down" if opened else "chevron-right"))
        self._content.setVisible(opened)


class Entries(QPlainTextEdit):
    """A list that is written with a separator, and edited with a line for each entry."""

    edited = Signal(str)

    def __init__(self, separator: str) -> None:
        super().__init__(tabChangesFocus=True)
        self._separator, self._drawing = separator, False
        self.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)
        self.textChanged.connect(lambda: None if self._drawing else self.edited.emit(self.text()))

    def text(self) -> str:
        return f"{self._separator} ".join(self._entries(self.toPlainText()))

    def draw(self, text: str) -> None:
        if self._entries(text) != self._entries(self.toPlainText()):
            self._drawing = True
            self.setPlainText("\n".join(self._entries(text)))
            self._drawing = False

    def _entries(self, text: str) -> list[str]:
        return [entry.strip() for entry in text.replace(self._separator, "\n").splitlines() if entry.strip()]


class Field(QWidget):
    """One setting: its label, its editor, and beneath them any complaint about what was typed."""

    edited = Signal(str, str)

    def __init__(self, name: str, about: Setting, offered: Sequence[str]) -> None:
        super().__init__()
        self.name, self.about, self.offered = name, about, offered
        self.editor = self._editor()
        names = tr("In scripts: {name}", name=name) + (
            tr(". In MATLAB: {name}", name=about.matlab) if about.matlab else ""
        )
        describe(self.editor, about.label, f"{about.help}\n{names}")
        caption = label(about.label)
        caption.setWordWrap(True)
        caption.setFixedWidth(_LABEL_WIDTH)
        caption.setToolTip(self.editor.toolTip())
        self.complaint = label(role="error", wrap=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.addWidget(caption, 0, 0)
        grid.addWidget(self.editor, *((1, 0, 1, 2) if about.separator else (0, 1, 1, 1)))
        grid.addWidget(self.complaint, 2, 0, 1, 2)
        self.complaint.hide()

    def _editor(self) -> Combo | QCheckBox | QLineEdit | Entries:
        about = self.about
        choices = {name: name for name in self.offered} or about.choices
        if about.kind is bool and about.automatic:
            choices = {"yes": tr("yes"), "no": tr("no")}
        if choices or about.column:
            combo = Combo()
            if about.automatic:
                combo.addItem(tr("(none)") if about.column else tr("automatic"), AUTO)
            for key, title in choices.items():
                option = about.options.get(key)
                combo.addItem(f"{key}: {title}" if len(about.options) > 6 and key != AUTO else str(title), key)
                if option:
                    combo.setItemData(combo.count() - 1, tip(option.summary), Qt.ItemDataRole.ToolTipRole)
            combo.activated.connect(lambda: self.edited.emit(self.name, combo.currentData()))
            return combo
        if about.kind is bool:
            box = QCheckBox()
            box.clicked.connect(lambda checked: self.edited.emit(self.name, spelled(checked)))
            return box
        if about.separator:
            entries = Entries(about.separator)
            entries.edited.connect(lambda text: self.edited.emit(self.name, text))
            return entries
        line = QLineEdit()
        # On every key: a toolbar button takes no focus, so Train would miss a value that waits for Enter.
        line.textEdited.connect(lambda text: self.edited.emit(self.name, text))
        return line

    def draw(self, value: object, guess: str = AUTO) -> None:
        """`guess` is what automatic came to."""
        title = str(self.about.choices.get(guess, guess))
        automatic = tr("automatic") if guess == AUTO else tr("auto: {value}", value=title if len(title) < 15 else guess)
        if isinstance(self.editor, QLineEdit) and self.about.automatic:
            self.editor.setPlaceholderText(automatic)
        if isinstance(self.editor, Combo):
            if self.editor.itemData(0) == AUTO and not self.about.column:
                self.editor.setItemText(0, automatic)
            self.editor.setCurrentIndex(self.editor.findData(spelled(value)))
        elif isinstance(self.editor, QCheckBox):
            self.editor.setChecked(bool(value))
        elif isinstance(self.editor, Entries):
            self.editor.draw(spelled(value))
        elif not self._means(self.editor.text(), value):
            self.editor.setText("" if value is None else spelled(value))
            self.editor.setCursorPosition(0)
        self.complain(None)

    def _means(self, text: str, value: object) -> bool:
        try:
            return bool(self.about.parse(text) == value)
        except SettingError:
            return False

    def complain(self, message: Message | None) -> None:
        complain(self.editor, self.complaint, message)


class SettingsForm(QWidget):
    changed = Signal(object)
    """With the new settings."""

    def __init__(self, mistyped: dict[str, Message]) -> None:
        """The form enters in `mistyped` each setting whose text is no value, and leaves that text alone."""
        super().__init__()
        self._mistyped = mistyped
        self._settings: Settings = Settings()
        self.fields: dict[str, Field] = {}
        self._plain, self._advanced = column(gap=4), column(gap=4)
        self.advanced = Fold(tr("Advanced"), panel(self._advanced))
        self.setLayout(column(self._plain, self.advanced, gap=4))

    def draw(
        self,
        settings: Settings,
        columns: Sequence[str] = (),
        without: Collection[str] = (),
        offers: Mapping[str, Sequence[str]] = {},
        guesses: Mapping[str, str] = {},
    ) -> None:
        """`offers` turns free text into a list to choose from; `guesses` says what automatic came to."""
        self._settings = settings
        rows = {name: (about, value) for name, about, value in settings.walk() if name not in without}
        offered = {name: columns if about.column else offers.get(name, ()) for name, (about, _) in rows.items()}
        for name, field in list(self.fields.items()):
            if name not in rows or rows[name][0] is not field.about or offered[name] != field.offered:
                self._mistyped.pop(name, None)
                (self._advanced if field.about.advanced else self._plain).removeWidget(field)
                discard(self.fields.pop(name))
        placed = {False: 0, True: 0}
        for name, (about, value) in rows.items():
            if name not in self.fields:
                self.fields[name] = Field(name, about, offered[name])
                self.fields[name].edited.connect(self._edited)
                (self._advanced if about.advanced else self._plain).insertWidget(
                    placed[about.advanced], self.fields[name]
                )
            if name not in self._mistyped:
                self.fields[name].draw(value, guesses.get(name, AUTO))
            placed[about.advanced] += 1
        self.advanced.setVisible(bool(placed[True]))

    def _edited(self, name: str, text: str) -> None:
        try:
            settings = self._settings.changed({name: text})
        except SettingError as error:
            self._mistyped[name] = error.message
            self.fields[name].complain(error.message)
        else:
            self._mistyped.pop(name, None)
            self.changed.emit(settings)

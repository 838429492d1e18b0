"""Light and dark colours, for the widgets and the plots alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from annstudio.core.figures import Colour
from annstudio.core.resources import resource


@dataclass(frozen=True)
class Theme:
    window: str
    surface: str
    border: str
    hover: str
    selected: str
    ink: str
    muted: str
    faint: str
    accent: str
    accent_hover: str
    link: str
    good: str
    caution: str
    bad: str
    classes: tuple[str, ...]
    """Okabe and Ito's colours, which stay apart for colour-blind eyes, then some of Tol's."""

    def colour(self, colour: Colour) -> QColor:
        at = {"train": 0, "validation": 1, "test": 2}.get(colour, colour) if isinstance(colour, str) else colour
        return QColor(getattr(self, at) if isinstance(at, str) else self.classes[at % len(self.classes)])


LIGHT = Theme(
    window="#f3f5f8", surface="#ffffff", border="#d9dee5", hover="#eceff4", selected="#dce9fd",
    ink="#1c2430", muted="#5b6675", faint="#a2abb8", accent="#1f6feb", accent_hover="#1a5fcb", link="#1a5fcb",
    good="#0a7d5a", caution="#96620a", bad="#c23b22",
    classes=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
             "#d55e00", "#6f4fb3", "#999933", "#882255", "#667788"),
)  # fmt: skip
DARK = Theme(
    window="#14171c", surface="#1d2128", border="#343b46", hover="#282e37", selected="#223a5e",
    ink="#e4e8ee", muted="#9ba6b5", faint="#646e7d", accent="#2f7cf0", accent_hover="#4a8ef5", link="#79b0ff",
    good="#3ccb9b", caution="#e8b34a", bad="#ff8068",
    classes=("#3d9be0", "#e69f00", "#1fbf92", "#dc8fba", "#a5dcf7",
             "#f0702a", "#a48be8", "#d4cc4f", "#c4537f", "#aab6c4"),
)  # fmt: skip

_current = LIGHT


def current() -> Theme:
    return _current


@contextmanager
def on_paper() -> Iterator[None]:
    """Light colours for a figure that leaves the window. The event loop must not run meanwhile."""
    global _current
    shown, _current = _current, LIGHT
    try:
        yield
    finally:
        _current = shown


def apply(choice: str, more_rules: str = "") -> None:
    """`choice` is "light", "dark" or "system". `more_rules` are added to the style sheet."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    template = Template(resource("icons", "style.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(asdict(wanted), icons=resource("icons").as_posix()) + more_rules
    if sheet == app.styleSheet():
        return
    _current = theme = wanted
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for colour, roles in (
        (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText)),
        (theme.surface, (role.Base, role.Button)),
        (theme.selected, (role.Highlight,)),
        (theme.accent, (role.Accent,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.link, (role.Link,)),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(theme.faint))
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet(sheet)


def icon(name: str, colour: str | None = None) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour or _current.muted, color_disabled=_current.faint)


def logo() -> QIcon:
    return QIcon(str(resource("icons", "annstudio.svg")))

"""The menus and the toolbar, and the one table of what may be done in each phase."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMenu,
    QMenuBar,
    QToolBar,
    QToolButton,
)

from annstudio.core.text import msg, tr
from annstudio.examples import examples
from annstudio.gui import language, preferences, theme
from annstudio.gui.dialogs import Dialogs
from annstudio.gui.export_menu import ExportMenu
from annstudio.gui.intents import Session
from annstudio.gui.keeping import Keeper
from annstudio.gui.pace import PaceControl
from annstudio.gui.state import Phase, Tab
from annstudio.gui.widgets import describe, finish_typing, tip

if TYPE_CHECKING:
    from annstudio.gui.workbench import Workbench

ALLOWED = {
    Phase.EMPTY: set(),
    Phase.READY: {"train", "step", "forecast", "find"},
    Phase.RUNNING: {"pause", "step", "stop"},
    Phase.PAUSED: {"train", "step", "stop"},
    Phase.STUDYING: {"stop"},
    Phase.FINISHED: {"train", "step", "further", "forecast", "find"},
    Phase.FAILED: {"train", "step", "forecast", "find"},
}
Key = QKeySequence.StandardKey


class Commands(QObject):
    look_chosen = Signal()

    def __init__(self, window: QMainWindow, session: Session, keeper: Keeper, bench: Callable[[], "Workbench"]) -> None:
        super().__init__(window)
        self._window, self._session, self._keeper, self._bench = window, session, keeper, bench
        self.dialogs = Dialogs(window, session)
        self.actions: dict[str, QAction] = {}
        self.menus = QMenuBar()
        self._file_menu(self.menus.addMenu(tr("&File")))
        self._edit_menu(self.menus.addMenu(tr("&Edit")))
        self._examples_menu(self.menus.addMenu(tr("E&xamples")))
        self._network_menu(self.menus.addMenu(tr("&Network")))
        self.export = ExportMenu(window, session)
        self.export.setParent(self.menus, self.export.windowFlags())
        self.menus.addMenu(self.export)
        self.actions |= self.export.entries
        self._view_menu(self.menus.addMenu(tr("&View")))
        self._help_menu(self.menus.addMenu(tr("&Help")))
        self.pace = PaceControl(session)
        self.toolbar = self._toolbar()
        for signal in (session.runs_changed, session.settings_changed, session.answers_changed):
            signal.connect(self._enable)
        self._enable()

    def _add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        action: Callable[[], object],
        keys: str | Key = "",
        icon: str = "",
        help: str = "",
    ) -> QAction:
        self.actions[name] = made = menu.addAction(text)
        made.setIconText(language.without_key(text))
        made.setShortcut(QKeySequence(keys))
        if icon:
            made.setIcon(theme.icon(icon))
        shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        made.setToolTip(tip((help or made.iconText()) + (f" ({shortcut})" if shortcut else "")))
        made.triggered.connect(finish_typing)
        made.triggered.connect(lambda: action())
        return made

    def _file_menu(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        add("new", tr("&New project"), self._keeper.new, Key.New)
        add(
            "open",
            tr("&Open…"),
            self.dialogs.open_file,
            Key.Open,
            "folder-open-outline",
            tr("Open a table, a network or a project"),
        )
        self.recent = menu.addMenu(tr("Open &recent"))
        menu.aboutToShow.connect(self._list_recent)
        menu.addSeparator()
        everything = tr("Save the table, the settings and every run")
        add("project", tr("&Save project"), self._keeper.save, Key.Save, "content-save-outline", everything)
        add("project as", tr("Save pro&ject as…"), lambda: self._keeper.save(rename=True), "Ctrl+Shift+S")
        add(
            "save",
            tr("Save net&work…"),
            self.dialogs.save_network,
            "Ctrl+E",
            "graph-outline",
            tr("Save the shown network, to use later"),
        )
        add("table", tr("Save &table as CSV…"), self.dialogs.save_table)
        menu.addSeparator()
        add("predict", tr("Predict a &file…"), self.dialogs.predict_file, "Ctrl+Shift+O")
        add("answers", tr("Save &answers…"), self.dialogs.save_answers)
        menu.addSeparator()
        add("quit", tr("&Quit"), window.close, "Ctrl+Q")

    def _edit_menu(self, menu: QMenu) -> None:
        session, add = self._session, partial(self._add, menu)
        add("undo", tr("&Undo"), session.editing.undo, Key.Undo, "undo")
        add("redo", tr("&Redo"), session.editing.redo, Key.Redo, "redo")
        menu.addSeparator()
        add("paste", tr("&Paste as a table"), self._paste, Key.Paste, "content-paste")
        menu.addSeparator()
        selected = [
            add("rows", tr("Leave out the selected ro&ws"), lambda: self._bench().data.cells.leave_out_rows()),
            add("columns", tr("Leave out the selected &columns"), lambda: self._bench().data.cells.leave_out_columns()),
        ]

        def follow_selection() -> None:
            cells = None if session.table is None else self._bench().data.cells
            for action in selected:
                action.setEnabled(cells is not None and cells.isVisible() and bool(cells.spans))

        menu.aboutToShow.connect(follow_selection)
        menu.addSeparator()
        add("draw", tr("&Draw data…"), self.dialogs.draw, "Ctrl+D", "draw", tr("Place points or draw a curve by hand"))
        add("formula", tr("Sample a &formula…"), self.dialogs.sample, icon="function-variant")
        add("paint", tr("P&aint patterns…"), self.dialogs.paint, icon="brush-outline")
        add("reading", tr("&How the table was read…"), session.files.read_again, icon="tune")

    def _examples_menu(self, menu: QMenu) -> None:
        self._add(menu, "gallery", tr("&Gallery…"), self.dialogs.gallery, "Ctrl+G", "view-grid-outline")
        menu.addSeparator()
        families = {
            family: menu.addMenu(str(family.value))
            for family in dict.fromkeys(one.family for one in examples().values())
        }
        for name, example in examples().items():
            families[example.family].setToolTipsVisible(True)
            run = partial(self._session.comparing.run_example, example)
            self._add(families[example.family], f"example {name}", str(example.title), run, help=str(example.watch))

    def _network_menu(self, menu: QMenu) -> None:
        running, add = self._session.running, partial(self._add, menu)
        add("train", tr("&Train"), running.train, "F5", "play", tr("Train with these settings, or go on after a pause"))
        add("pause", tr("&Pause"), running.pause, "F6", "pause", tr("Hold training where it is"))
        add("step", tr("St&ep"), running.step, "F7", "skip-next", tr("Train for one epoch, then pause"))
        add(
            "stop",
            tr("&Stop"),
            self._session.stop,
            "Shift+F5",
            "stop",
            tr("End training, and keep the best weights so far"),
        )
        further = tr("Go on from the shown network's weights, as a new run")
        add("further", tr("Train &further"), running.train_further, "Ctrl+F5", "fast-forward", further)
        ahead = tr("Train a time series network on the target, and show what comes next")
        add("forecast", tr("F&orecast"), self._session.forecasters.forecast, "F8", "chart-timeline-variant", ahead)
        best = tr("Try many kinds and sizes for a few seconds, and keep the best")
        add("find", tr("Find &best"), self._session.comparing.find_best, "F9", "auto-fix", best)
        add("cluster", tr("&Cluster for trials…"), self.dialogs.scheduler)
        menu.addSeparator()
        add("replay", tr("Repla&y the training"), lambda: self._bench().replay.toggle(), "Ctrl+R", "replay")
        add("slower", tr("S&lower"), lambda: self.pace.nudge(-1), "Ctrl+[")
        add("faster", tr("F&aster"), lambda: self.pace.nudge(1), "Ctrl+]")
        menu.addSeparator()
        add("defaults", tr("&Default settings"), self._session.preparing.reset_network)
        add("remove", tr("&Remove this run"), lambda: running.remove(self._session.shown))
        add("bring back", tr("Bring bac&k the removed run"), running.bring_back)

    def _view_menu(self, menu: QMenu) -> None:
        for number, tab in enumerate(Tab, 1):
            self._add(menu, f"tab {tab.name}", str(tab.value), partial(self._session.show_tab, tab), f"Ctrl+{number}")
        menu.addSeparator()
        group = QActionGroup(menu)
        for choice, title in (
            ("system", msg("Colours as the &system")),
            ("light", msg("&Light")),
            ("dark", msg("&Dark")),
        ):
            action = self._add(menu, f"theme {choice}", str(title), partial(self._choose_theme, choice))
            action.setCheckable(True)
            action.setChecked(choice == preferences.theme_choice())
            group.addAction(action)
        menu.addSeparator()
        self.actions |= language.add_menu(menu, self.look_chosen.emit)

    def _help_menu(self, menu: QMenu) -> None:
        add = partial(self._add, menu)
        add("help", tr("&Help on this network"), self.dialogs.help, "F1", "help-circle-outline")
        add("manual", tr("&Manual"), self.dialogs.manual, "Shift+F1", "book-open-outline")
        add("which", tr("&Which network for which job"), lambda: self.dialogs.manual("which-network.md"))
        add("matlab", tr("&From MATLAB"), lambda: self.dialogs.manual("matlab.md"))
        menu.addSeparator()
        add("about", tr("&About ANN Studio"), self.dialogs.about)

    def _toolbar(self) -> QToolBar:
        bar = QToolBar(tr("Toolbar"), movable=False, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.setIconSize(QSize(18, 18))
        bar.toggleViewAction().setVisible(False)
        for group in (("open", "project", "save"), ("train", "pause", "step", "stop"), ("find", "forecast")):
            bar.addActions([self.actions[name] for name in group])
            bar.addSeparator()
        export = QToolButton(toolButtonStyle=bar.toolButtonStyle())
        export.setText(tr("Export"))
        export.setIcon(theme.icon("export"))
        export.setMenu(self.export)
        export.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        describe(export, tr("Export"), tr("Take the network away: a report, a workbook, code or its formula"))
        bar.addWidget(export)
        bar.addSeparator()
        bar.addWidget(self.pace)
        # Short names, so that the whole bar fits a small screen. The menus keep the long ones.
        self.actions["project"].setIconText(tr("Save"))
        train = self.actions["train"]
        train.setIcon(theme.icon("play", "white"))
        train.setIconVisibleInMenu(False)
        bar.widgetForAction(train).setProperty("role", "primary")
        return bar

    def _enable(self) -> None:
        session, model = self._session, self._session.model
        allowed = ALLOWED[session.phase] if session.table is not None else set()
        enabled = {name: name in allowed for name in set[str]().union(*ALLOWED.values())}
        enabled["further"] &= bool(
            model and model.network.key == session.network.key and session.network.can_continue()
        )
        enabled |= dict.fromkeys(("save", "predict"), model is not None)
        enabled |= dict.fromkeys(("new", "project", "project as"), session.table is not None or bool(session.runs))
        enabled |= {"bring back": bool(session.removed), "undo": bool(session.done), "redo": bool(session.undone)}
        enabled |= {"table": session.table is not None, "reading": session.source is not None}
        enabled["replay"] = bool(session.shown and session.shown.replayable)
        enabled |= {"answers": session.answers is not None, "remove": session.shown not in (None, session.learning)}
        for name, value in enabled.items():
            self.actions[name].setEnabled(value)
        self.actions["train"].setText(title := tr("&Resume") if session.phase is Phase.PAUSED else tr("&Train"))
        self.actions["train"].setIconText(language.without_key(title))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in preferences.recent():
            self.recent.addAction(str(path).replace("&", "&&"), partial(self._session.files.open, path))
        self.recent.setEnabled(not self.recent.isEmpty())

    def _paste(self) -> None:
        session, text = self._session, QApplication.clipboard().text()
        if session.tab is Tab.PREDICT and session.model:
            session.predicting.ask_pasted(text)
        elif session.tab is Tab.FORECAST and session.outlook.grid is not None:
            session.forecasting.paste_future(text)
        else:
            session.files.open_pasted(text)

    def _choose_theme(self, choice: str) -> None:
        preferences.store().setValue("theme", choice)
        self.look_chosen.emit()

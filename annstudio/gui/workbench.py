"""The layout of the window once something is open: the sidebar, the tabs, the verdict and the runs."""

from functools import cached_property
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from annstudio.gui.figures.board import Board
from annstudio.gui.intents import Session
from annstudio.gui.replay import ReplayControl
from annstudio.gui.runs_list import RunsList
from annstudio.gui.sidebar.picker import Picker
from annstudio.gui.sidebar.settings_panel import SettingsPanel
from annstudio.gui.sidebar.table_brief import TableBrief
from annstudio.gui.state import Tab
from annstudio.gui.tabs.compare_tab import CompareTab
from annstudio.gui.tabs.data_tab import DataTab
from annstudio.gui.tabs.explain_tab import ExplainTab
from annstudio.gui.tabs.forecast_tab import ForecastTab
from annstudio.gui.tabs.hand_tab import HandTab
from annstudio.gui.tabs.predict_tab import PredictTab
from annstudio.gui.tabs.run_tabs import results_tab, training_tab
from annstudio.gui.verdict_bar import VerdictBar
from annstudio.gui.widgets import GAP, column, panel, row, splitter

W = TypeVar("W", bound=QWidget)

_PAGES = dict(
    zip(Tab, ("data", "training", "results", "explain", "predict", "forecast", "compare", "hand"), strict=True)
)
_SIDEBAR_WIDTH = 300
_RUNS_IN_VIEW = 3


class Workbench(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.brief, self.picker, self.settings = TableBrief(session), Picker(session), SettingsPanel(session)
        choices = splitter(Qt.Orientation.Vertical, (self.picker, 1), (self.settings, 1))
        sidebar = panel(column(self.brief, panel(role="rule"), choices, margin=12, gap=10), "sidebar")
        sidebar.setFixedWidth(_SIDEBAR_WIDTH)

        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self._holders = {tab: column() for tab in Tab}
        for tab, holder in self._holders.items():
            holder.setContentsMargins(0, GAP, 0, 0)
            self.tabs.addTab(panel(holder), str(tab.value))
        # Not left for later, since a run waits for this board to take each frame.
        self.training = self._placed(Tab.TRAINING, training_tab(session))
        self.replay = ReplayControl(session)
        self.tabs.setCornerWidget(panel(row(self.replay)))
        self.verdict, self.runs = VerdictBar(session), RunsList(session)
        self._runs_card = panel(column(self.runs, margin=4), "card")
        above = column(self.tabs, self.verdict)
        above.setStretch(0, 1)
        self._split = splitter(Qt.Orientation.Vertical, (panel(above), 1), (self._runs_card, 0))
        main = column(self._split)
        main.setContentsMargins(GAP, 0, GAP, GAP)
        self.setLayout(row(sidebar, main, gap=0))

        self._listed = 0
        self._follow_tab()
        self._follow_runs()
        self.verdict.redraw()
        self.tabs.currentChanged.connect(lambda at: session.show_tab(list(Tab)[at]))
        session.tab_changed.connect(self._follow_tab)
        session.runs_changed.connect(self._follow_runs)

    # Each of the other tabs is built when it is first shown or asked for.

    @cached_property
    def data(self) -> DataTab:
        return self._placed(Tab.DATA, DataTab(self._session))

    @cached_property
    def results(self) -> Board:
        return self._placed(Tab.RESULTS, results_tab(self._session))

    @cached_property
    def explain(self) -> ExplainTab:
        return self._placed(Tab.EXPLAIN, ExplainTab(self._session))

    @cached_property
    def predict(self) -> PredictTab:
        return self._placed(Tab.PREDICT, PredictTab(self._session))

    @cached_property
    def forecast(self) -> ForecastTab:
        return self._placed(Tab.FORECAST, ForecastTab(self._session))

    @cached_property
    def compare(self) -> CompareTab:
        return self._placed(Tab.COMPARE, CompareTab(self._session))

    @cached_property
    def hand(self) -> HandTab:
        return self._placed(Tab.BY_HAND, HandTab(self._session))

    def _placed(self, tab: Tab, page: W) -> W:
        self._holders[tab].addWidget(page)
        page.show()
        return page

    def _follow_tab(self) -> None:
        getattr(self, _PAGES[self._session.tab])
        self.tabs.setCurrentIndex(list(Tab).index(self._session.tab))

    def _follow_runs(self) -> None:
        """The list takes room only as it fills, up to a few lines. The user can drag it larger."""
        listed = min(len(self._session.runs), _RUNS_IN_VIEW)
        self._runs_card.setVisible(bool(listed))
        if listed > self._listed:
            height = (listed + 1) * self.runs.verticalHeader().defaultSectionSize() + 18
            self._split.setSizes([max(self._split.height() - height - GAP, 1), height])
        self._listed = listed

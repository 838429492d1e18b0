"""The window's share of paths.py. Each path first brings the window to where it starts from, so any can run alone."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from paths_tables import MOST_SHEET_ROWS
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.gui import threads
from annstudio.gui.state import Tab
from annstudio.gui.window import MainWindow

TICK_MILLISECONDS = 2
MOVES = 10
RESULT_PAGES = 8
EXPLAIN_PAGES = ["importance", "what if", "best inputs", "how sure", "formula"]


@dataclass
class Stall:
    seconds: float


class Driver:
    def __init__(self, bench, clock):
        self.bench, self.clock = bench, clock

    @cached_property
    def window(self):
        self.app = QApplication.instance() or QApplication([])
        window = MainWindow()
        window.show()
        # It would otherwise write in the middle of some other path.
        window.keeper.recovery.findChild(QTimer).timeout.disconnect()
        return window

    @property
    def session(self):
        return self.window.session

    def do(self, *actions):
        """Each action in turn, and all that it sets going. Gives the longest wait between two turns of the loop."""
        self.window  # noqa: B018
        ticks = [self.clock()]
        for action in actions:
            action()
            loop, quiet = QEventLoop(), []

            def tick(loop=loop, quiet=quiet):
                ticks.append(self.clock())
                quiet[:] = [] if threads.busy() else [*quiet, True]
                if len(quiet) == 3:
                    loop.quit()

            timer = QTimer(interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
            timer.start()
            loop.exec()
            timer.stop()
        return Stall(np.diff(ticks).max())

    def timed(self, *actions):
        return partial(self.do, *actions)

    def show(self, tab):
        return partial(self.session.show_tab, tab)

    def opened(self, table=None, network=None):
        table, session = self.bench.table if table is None else table, self.session
        if session.table is not table:
            self.do(
                partial(session.preparing.use, table, ann.Setup(), network or self.bench.network), self.show(Tab.DATA)
            )

    def trained(self, tab=Tab.DATA, series=False):
        self.opened(*((self.bench.series, self.bench.forecaster) if series else ()))
        if not self.session.shown or self.session.shown.table is not self.session.table:
            self.do(self.session.running.train)
        self.do(self.show(tab))

    # Each of the following returns the work to time.

    def open_file(self, name):
        self.do(partial(self.session.preparing.use, None, ann.Setup(), self.bench.network))
        given, files = getattr(self.bench, name), self.session.files
        return self.timed(partial(files.open_pasted if isinstance(given, str) else files.open, given))

    def scroll(self):
        self.opened()
        view = self.window.bench.data.cells
        bar = view.verticalScrollBar()
        return self.timed(*(partial(bar.setValue, bar.maximum() * at // MOVES) for at in range(MOVES, 0, -1)))

    def select(self, how):
        self.opened()
        view = self.window.bench.data.cells
        self.do(self.show(Tab.DATA), view.clearSelection)
        return self.timed(partial(how, view), self.window.repaint, view.clearSelection)

    def copy_column(self):
        self.opened()
        view = self.window.bench.data.cells
        self.do(partial(view.selectColumn, 2))
        return self.timed(partial(view.copy, everything=False), view.clearSelection)

    def class_page(self, at):
        self.trained()
        if self.session.shown.result is not self.bench.classifier:
            setup = ann.Setup(targets=("城市",))
            assert self.bench.classifier.verdict
            self.do(partial(self.session.running.add_result, self.bench.classifier, self.session.table, setup, None))
        return self.timed(self.show(Tab.RESULTS), partial(self.window.bench.results.pills.setCurrentIndex, at))

    def change_setting(self):
        self.opened()
        return self.timed(partial(self.session.preparing.set_network, self.bench.network.changed({"epochs": 2})))

    def change_role(self):
        self.opened()
        return self.timed(partial(self.session.editing.set_role, ["x7"], "ignore"))

    def edit_cell(self):
        self.opened()
        return self.timed(partial(self.session.editing.set_cell, "x0", 3, "1.5"))

    def train(self):
        self.opened()
        return self.timed(self.session.running.train)

    def train_again(self):
        self.trained()
        return self.timed(self.session.running.train)

    def choose_run(self):
        self.trained(Tab.RESULTS)
        return self.timed(partial(self.session.running.show, self.session.shown))

    def first_showing(self, tab, series=False):
        self.trained(series=series)
        return self.timed(self.show(tab))

    def result_page(self, at, series=False):
        self.trained(Tab.RESULTS, series)
        pills = self.window.bench.results.pills
        if at >= pills.count():
            return None
        return self.timed(partial(pills.setCurrentIndex, at))

    def explain_page(self, at):
        self.trained(Tab.EXPLAIN)
        return self.timed(partial(self.window.bench.explain.pills.setCurrentIndex, at))

    def slide(self):
        self.explain_page(1)()
        inputs, code = self.window.bench.explain.what_if.inputs, self.session.model.inputs.codes[1]
        return self.timed(*(partial(inputs.moved.emit, 1, at) for at in np.linspace(code.low, code.high, MOVES)))

    def ask(self, tab, action):
        self.trained(tab)
        return self.timed(action(self.session))

    def next_row(self):
        self.trained(Tab.BY_HAND)
        calculating = self.session.calculating
        return self.timed(*(partial(calculating.choose_row, row) for row in range(MOVES)))

    def recovery_copy(self):
        self.trained()
        return self.timed(self.window.keeper.recovery.update)

    def open_project(self):
        return self.timed(partial(self.session.projects.open, self.bench.project_file))

    def longer_forecast(self):
        self.trained(Tab.FORECAST, series=True)
        return self.timed(partial(self.session.forecasting.set_steps, 100))


def window_paths(bench, clock):
    driver = Driver(bench, clock)
    paths = {
        "open a file": partial(driver.open_file, "csv"),
        "open pasted cells": partial(driver.open_file, "pasted"),
        **({"open a workbook": partial(driver.open_file, "workbook")} if bench.rows <= MOST_SHEET_ROWS else {}),
        f"scroll {MOVES} pages": driver.scroll,
        "select a column": partial(driver.select, lambda view: view.selectColumn(2)),
        "select all": partial(driver.select, lambda view: view.selectAll()),
        "copy a column": driver.copy_column,
        "change a setting": driver.change_setting,
        "change a role": driver.change_role,
        "edit a cell": driver.edit_cell,
        "train": driver.train,
        "train again": driver.train_again,
        **{f"{tab.value} tab": partial(driver.first_showing, tab) for tab in Tab if tab is not Tab.DATA},
        **{f"Results page {at + 1}": partial(driver.result_page, at) for at in range(1, RESULT_PAGES)},
        "choose a run": driver.choose_run,
        **{f"Explain {page}": partial(driver.explain_page, at) for at, page in enumerate(EXPLAIN_PAGES) if at},
        f"What if, {MOVES} moves": driver.slide,
        "find best inputs": partial(driver.ask, Tab.EXPLAIN, lambda s: s.explaining.find_best_inputs),
        "predict the table": partial(driver.ask, Tab.PREDICT, lambda s: s.predicting.ask_open_table),
        f"By hand, {MOVES} rows": driver.next_row,
        "recovery copy": driver.recovery_copy,
        "report": partial(driver.ask, Tab.DATA, lambda s: partial(s.exporting.save_report, bench.out(".docx"))),
        **{f"classes page {at + 1}": partial(driver.class_page, at) for at in range(2)},
        "open a project": driver.open_project,
    }
    if not bench.wide:
        paths |= {
            "series Forecast": partial(driver.first_showing, Tab.FORECAST, True),
            "series 100 steps": driver.longer_forecast,
            "series Results": partial(driver.first_showing, Tab.RESULTS, True),
            **{f"series page {at + 1}": partial(driver.result_page, at, True) for at in range(1, RESULT_PAGES)},
        }
    for name, ready in paths.items():
        yield f"window {name}", ready
    if "window" in vars(driver):
        driver.window.close_regardless()

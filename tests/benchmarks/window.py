"""How quickly the window starts, paints, stops and opens a long file.

    xvfb-run -s "-screen 0 1280x720x24" python tests/benchmarks/window.py

Run it on an otherwise idle machine: load hides stalls, and adds its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from timeit import timeit

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

import annstudio as ann
from annstudio.gui import threads
from annstudio.gui.window import MainWindow

TICK = 0.005
START = """
import os, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from annstudio.gui.app import open_window

def painted():
    window = next(one for one in QApplication.topLevelWidgets() if one.isVisible())
    window.repaint()
    print(time.time(), open("/proc/self/status").read().split("VmHWM:")[1].split()[0], end=" ")
    window.bench
    print(time.time(), flush=True)
    os._exit(0)

run = QApplication.exec
QApplication.exec = lambda *_: (QTimer.singleShot(0, painted), run())
open_window(None)
"""


def until(condition):
    """Runs the event loop until the condition holds. Gives the seconds taken, and how late each tick was."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if condition():
            loop.quit()

    timer = QTimer(interval=round(1000 * TICK), timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1] - ticks[0], 1000 * np.maximum(np.diff(ticks) - TICK, 0)


def idle():
    return not threads.busy()


def lateness(late):
    return f"event loop {np.percentile(late, 99):.0f} ms late at the 99th percentile, {late.max():.0f} ms at worst"


def start():
    runs = []
    for _ in range(5):
        began = time.time()
        said = subprocess.run([sys.executable, "-c", START], capture_output=True, text=True, check=True).stdout
        painted, peak, ready = map(float, said.split())
        runs.append((painted - began, peak / 1024, ready - painted))
    print(
        "Start to a painted window: {:.2f} s, {:.0f} MB; its workbench then takes {:.2f} s".format(*np.median(runs, 0))
    )


def table_of(rows, inputs):
    x = np.random.default_rng(0).uniform(-1, 1, (inputs, rows))
    return ann.Table({**{f"x{at}": column for at, column in enumerate(x)}, "y": np.sin(3 * x[0]) + x[-1] ** 2})


def watch(window, title, table, **settings):
    session, frames = window.session, []
    network = ann.network("bp", patience=0, **{"trainer.min_gradient": 0}, **settings)
    session.preparing.use(table, ann.Setup(), network)
    until(idle)
    session.framed.connect(count := lambda: frames.append(1))
    session.running.train()
    seconds, late = until(lambda: not session.learning)
    session.framed.disconnect(count)
    began = time.perf_counter()
    ann.train(network, table)
    headless = time.perf_counter() - began
    print(f"{title}: {len(frames) / seconds:.0f} frames a second; {lateness(late)}")
    print(f"  {seconds / headless:.2f}x the headless time, at {1000 * headless / network.epochs:.2f} ms an epoch")

    session.running.train()
    until(lambda: session.learning.epoch and session.learning.epoch.number > 100)
    session.running.stop()
    print(f"  Stop to a scored result: {1000 * until(lambda: not session.learning)[0]:.0f} ms")


def long_file(window, folder):
    import pandas as pd

    path = folder / "long.csv"
    pd.DataFrame(dict(table_of(1_000_000, 19))).round(5).to_csv(path, index=False)
    pairs = [
        [timeit(lambda read=read: read(path), number=1) for read in (pd.read_csv, ann.read_table)] for _ in range(6)
    ]
    theirs, ours = np.median(pairs[1:], axis=0)
    print(f"1,000,000 x 20 CSV: read in {ours:.2f} s, {ours / theirs:.2f}x pandas")
    script = "import sys, annstudio as ann; ann.read_table(sys.argv[1]); print(open('/proc/self/status').read())"
    status = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=True).stdout
    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 160e6
    # The window keeps what it reads. Memory that was just freed is much quicker to get, so pandas keeps its table too.
    kept, pairs = [], []
    for _ in range(3):
        time.sleep(2)
        theirs, old = timeit(lambda: kept.append(pd.read_csv(path)), number=1), window.session.table
        time.sleep(2)
        window.session.files.open(path)
        seconds, late = until(lambda old=old: window.session.table is not old)
        pairs.append((theirs, seconds))
        afterwards = until(idle)[1]
    theirs, ours = np.median(pairs, axis=0)
    print(f"  at most {peak:.1f}x the numbers in memory")
    print(
        f"  into fresh memory, in the window: {ours:.2f} s, {ours / theirs:.2f}x pandas; at first {pairs[0][1]:.2f} s"
    )
    print(f"  while reading: {lateness(late)}")
    print(f"  while summarising and checking: {lateness(afterwards)}")
    view, began = window.bench.data.cells, time.perf_counter()
    for row in range(0, 1_000_000, 10_000):
        view.verticalScrollBar().setValue(row)
        view.viewport().repaint()
    print(f"  scrolling: {10 * (time.perf_counter() - began):.0f} ms a page")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder)
        start()
        app = QApplication([])
        window = MainWindow()
        window.show()
        watch(window, "A million epochs of gd, 1-5-1", table_of(100, 1), hidden=5, trainer="gd", epochs=10**6)
        watch(window, "40,000 epochs of gd, 8-20-1", table_of(2000, 8), hidden=20, trainer="gd", epochs=40_000)
        watch(window, "1,500 epochs of gd, 8-20-1", table_of(30_000, 8), hidden=20, trainer="gd", epochs=1500)
        long_file(window, Path(folder))
        window.close_regardless()
        app.quit()


if __name__ == "__main__":
    main()

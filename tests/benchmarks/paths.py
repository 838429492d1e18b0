"""Times everything around training: reading, saving, exporting, explaining, the commands and the window's tabs.

    xvfb-run -s "-screen 0 1280x720x24" python tests/benchmarks/paths.py [NAME...] [--sizes 100 10000 1000000 wide]

A NAME picks the paths that contain it, such as `read`, `command` or `window`. "wide" is 2,000 rows of 2,000 columns.
Each line gives the seconds, their growth since the size before, the memory added at the peak (read from Linux's /proc),
and the longest stall: in the window that of the event loop, and elsewhere the longest time without a chance to cancel.
A path's time includes whatever it imports on first use. The window's paths come last, and reuse each other's runs.
"""

import argparse
import cProfile
import os
import pstats
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io
from paths_tables import MOST_SHEET_ROWS, WIDE, Bench
from paths_window import Stall, window_paths

import annstudio as ann
from annstudio.core.progress import watched_by
from annstudio.data.reading import read_pasted
from annstudio.data.summary import summarise
from annstudio.files.exports import FORMATS


def reading(bench):
    """Each group yields a name, and a function that gets ready and returns the work to time, or None if it has none."""

    def text(name, *change, **how):
        return lambda: partial(ann.read_table, bench.text(name, *change, **how))

    def numbers(frame):
        return frame.select_dtypes("number")

    def ornaments(frame):
        price, share = (frame["x0"] * 1e4).map("${:,.2f}".format), (frame["x4"] / 10).map("{:.3%}".format)
        return frame[["x2", "yield"]].assign(price=price, share=share)

    def matrix(path):
        scipy.io.savemat(path, {"data": numbers(bench.frame).to_numpy()}, do_compression=True)

    yield "read numbers", text("numbers", numbers)
    yield "read mixed", text("mixed")
    yield "read German", text("german", sep=";", decimal=",", date_format="%d.%m.%Y %H:%M:%S")
    yield "read Chinese", text("chinese", encoding="gb18030", date_format="%Y/%-m/%-d %-H:%M:%S")
    yield "read American", text("american", na_rep="NA", quoting=1, date_format="%b %-d, %Y %-I:%M:%S %p")
    yield "read $ and %", text("ornaments", ornaments)
    yield "read pasted", lambda: partial(read_pasted, bench.pasted)
    yield "read .mat", lambda: partial(ann.read_table, bench.file("matrix.mat", matrix))
    if bench.rows <= MOST_SHEET_ROWS:
        yield "read .xlsx", lambda: partial(ann.read_table, bench.workbook)


def preparing(bench):
    def summaries(table):
        return [summarise(table, name) for name in table]

    yield "table summaries", lambda: partial(summaries, bench.fresh_table())
    yield "table edit a cell", lambda: partial(ann.with_cell, bench.table, "shift", 5, "late")
    yield "table leave out rows", lambda: partial(ann.without_rows, bench.table, np.arange(10))
    yield "table from pandas", lambda: partial(bench.result.model.predict, bench.frame)
    yield "train and score", lambda: partial(lambda table: ann.train(bench.network, table).verdict, bench.fresh_table())
    yield "answer every row", lambda: partial(bench.result.model.annotate, bench.fresh_table())


def storing(bench):
    yield "save .ann", lambda: partial(ann.save, bench.result.model, bench.out(".ann"))
    yield "load .ann", lambda: partial(ann.load, bench.network_file)
    yield "save .annproj", lambda: partial(ann.save_project, bench.project, bench.out(".annproj"))
    yield "load .annproj", lambda: partial(ann.load_project, bench.project_file)
    yield "save answers", lambda: partial(ann.save_csv, bench.result.model.annotate(bench.table), bench.out(".csv"))
    for suffix in FORMATS:
        yield f"export {suffix}", lambda suffix=suffix: partial(ann.export, bench.result.model, bench.out(suffix))
    yield "report", lambda: partial(ann.report, bench.result, bench.out(".docx"))


def explaining(bench):
    yield "explain importance", lambda: partial(ann.importance, bench.result)
    yield "explain response", lambda: partial(ann.response, bench.result, "x0", "x1")
    yield "explain best inputs", lambda: partial(ann.best_inputs, bench.result)
    yield "explain intervals", lambda: partial(ann.with_intervals, bench.result)
    yield "by hand, trained", lambda: partial(lambda result: ann.by_hand(result).steps, bench.result)
    yield "by hand, untrained", lambda: partial(lambda table: ann.by_hand("bp", table).steps, bench.fresh_table())


def commands(bench):
    def command(*arguments):
        line = [sys.executable, "-m", "annstudio", *map(str, arguments)]
        return partial(subprocess.run, line, check=True, capture_output=True)

    yield "command inspect", lambda: command("inspect", bench.csv)
    yield "command predict", lambda: command("predict", bench.network_file, bench.csv, "-o", bench.out(".csv"))
    yield "command explain", lambda: command("explain", bench.network_file, bench.csv)
    yield "command export", lambda: command("export", bench.network_file, bench.out(".py"))
    if not bench.wide:
        yield "command forecast", lambda: command("forecast", bench.forecaster_file, "--steps", 24)


def processor_time():
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def megabytes(field):
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def measured(work, clock):
    """The seconds, the megabytes added at the peak, and the longest stall."""
    Path("/proc/self/clear_refs").write_text("5")
    held, times = megabytes("VmRSS"), [clock()]
    with watched_by(lambda *_: times.append(clock())):
        returned = work()
    times.append(clock())
    stall = returned.seconds if isinstance(returned, Stall) else np.diff(times).max()
    return times[-1] - times[0], megabytes("VmHWM") - held, stall


def run(size, asked, folder, earlier):
    bench, clock = Bench(size, folder, asked.network), processor_time if asked.cpu else time.perf_counter
    print(f"\n{size:<38}{'seconds':>9}{'growth':>9}{'peak':>11}{'stall':>10}")

    def wanted(name):
        return not asked.names or any(part in name for part in asked.names)

    for group in (reading, preparing, storing, explaining, commands, partial(window_paths, clock=clock)):
        for name, ready in group(bench):
            if not wanted(name):
                continue
            try:
                work, profile = ready(), cProfile.Profile()
                if work is None:
                    continue
                seconds, peak, longest = measured(partial(profile.runcall, work) if asked.profile else work, clock)
            except ann.AnnError as error:
                print(f"{name:<38}  refused: {error}")
                continue
            growth = f"{seconds / earlier[name]:.1f}x" if name in earlier and not bench.wide else ""
            memory = f"{peak:.0f} MB" if peak > 20 else ""
            stall = "" if name.startswith("command") else f"{1000 * longest:.0f} ms"
            earlier[name] = seconds
            print(f"{name:<38}{seconds:9.3f}{growth:>9}{memory:>11}{stall:>10}", flush=True)
            if asked.profile:
                pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(asked.profile)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--sizes", nargs="+", default=["100", "10000", "1000000", WIDE])
    parser.add_argument("--network", default="bp", metavar="KEY", help="the kind to save, explain and show")
    parser.add_argument("--folder", type=Path, help="keep the made files here, for the next time")
    parser.add_argument("--cpu", action="store_true", help="count processor time, which a busy machine disturbs less")
    parser.add_argument("--profile", type=int, default=0, metavar="N", help="list each path's N costliest functions")
    asked, earlier = parser.parse_args(), {}
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
        for size in asked.sizes:
            run(size, asked, asked.folder or Path(home), earlier)


if __name__ == "__main__":
    main()

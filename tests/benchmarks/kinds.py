"""Every kind's training, verdict and prediction, and the longest wait that Stop would meet in each.

    python tests/benchmarks/kinds.py [CASE ...] [--rows 100 10000 1000000]    with default settings
    python tests/benchmarks/kinds.py [CASE ...] --growth                      ten times the rows, at fixed settings
    python tests/benchmarks/kinds.py [CASE ...] --first                       numba's cache cold, then warm

A case is a kind's key, with any settings after commas: rbf,design=exact. Add ",classes" to make it classify.
Times are processor seconds on one thread, so other work on the machine changes them little.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from kinds_tables import damaged, table_for
from threadpoolctl import threadpool_limits

import annstudio as ann
from annstudio.core.progress import Cancelled, watched_by
from annstudio.data.setup import Setup
from annstudio.networks.base import Task
from annstudio.training.experiment import Experiment

VARIANTS = ["bp,classes", "linear,trainer=lms", "rbf,design=exact", "rbf,design=kmeans", "rbf,design=gradient"]
FIXED = [
    "perceptron,epochs=3",
    "linear",
    "linear,trainer=lms,epochs=3",
    "madaline,epochs=3,restarts=1",
    "bp,hidden=10,trainer=lm,epochs=3,restarts=1",
    "bp,hidden=10,trainer=adam,trainer.batch=200,epochs=3,restarts=1",
    "gmdh",
    "rbf,design=kmeans,design.units=20,spread=2",
    "rbf,design=gradient,design.units=10,spread=2,epochs=3",
    "competitive,units=8,epochs=3",
    "som,rows=8,columns=8,epochs=3",
    "lvq,units=20,epochs=3",
    "art1,epochs=2",
    "counterprop,units=20,epochs=3",
    "narx,delays=3,hidden=4,epochs=3",
    "elman,hidden=6,trainer=adam,epochs=3,restarts=1",
    "filter,delays=8,epochs=3",
    "identifier,epochs=3",
    "hopfield",
    "bam",
    "bsb",
    "associator",
]
"""The kinds whose method is linear in the rows. GRNN and PNN compare each row with every other."""
MOST_GROWTH, LONGEST_GAP = 12, 0.1


class Stopwatch:
    """Times each phase and its longest stretch without a checkpoint. It presses Stop when the patience runs out."""

    def __init__(self, patience):
        self.seconds, self.gaps, self.stopped, self._patience = {}, {}, [], patience

    def time(self, phase, work):
        self._phase, self._place, self.gaps[phase] = phase, "its start", (0.0, "")
        self._began = self._last = time.process_time()
        try:
            with watched_by(self._checkpoint):
                return work()
        finally:
            self._mark("its end")
            self.seconds[phase] = self._last - self._began

    def _checkpoint(self, doing, done):
        caller = sys._getframe(2)
        if caller.f_code.co_name == "row_blocks":
            caller = caller.f_back
        self._mark(caller.f_code.co_name)
        if self._last - self._began > self._patience:
            self.stopped.append(self._phase)
            raise Cancelled

    def _mark(self, place):
        now = time.process_time()
        if now - self._last > self.gaps[self._phase][0]:
            self.gaps[self._phase] = now - self._last, f"from {self._place} to {place}"
        self._last, self._place = now, place


def prepared(case, rows):
    key, *settings = case.split(",")
    network = ann.network(key, **dict(setting.split("=") for setting in settings if setting != "classes"))
    return network, table_for(network, rows, "classes" in settings)


def use(network, table, watch):
    """What a user does: train up to the verdict, then predict as many rows."""
    experiment = watch.time("prepare", lambda: Experiment(network, table, Setup()))
    run = experiment.run()
    with suppress(Cancelled):
        watch.time("settle", run.settle)
        watch.time("train", run.train)
    if not run.begun:
        return None
    result = experiment.result(run.outcome())
    with suppress(Cancelled):
        watch.time("score", lambda: result.verdict)
        if result.model.predicts:
            asked = damaged(table) if network.task is Task.MEMORY else table
            watch.time("predict", lambda: result.model.predict(asked))
    return result


def defaults(case, rows, patience):
    watch = Stopwatch(patience)
    try:
        result = use(*prepared(case, rows), watch)
    except ann.AnnError as refusal:
        print(f"{case:22}{rows:>9,}  refused in {sum(watch.seconds.values()):.2f} s: {refusal}")
        return
    cells = [
        f"{'>' * (phase in watch.stopped)}{seconds:.2f} ({watch.gaps[phase][0] * 1000:.0f})"
        for phase, seconds in watch.seconds.items()
    ]
    told = f"{result.history.rows} epochs, {result.assessment.headline}" if "predict" in watch.seconds else ""
    print(f"{case:22}{rows:>9,}" + "".join(f"{cell:>14}" for cell in cells), "", told)
    for phase, (gap, place) in watch.gaps.items():
        if gap > LONGEST_GAP:
            print(f"{'':34}{phase}: {gap * 1000:.0f} ms {place}")


def growth(case, sizes):
    """Also without the system's time, which goes on handing out fresh memory. Only long tables need any."""
    seconds, own, peaks = [], [], []
    for rows in sizes:
        network, table = prepared(case, rows)
        tracemalloc.start()
        use(network, ann.Table(dict(table)), Stopwatch(float("inf")))
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
        repeats, system, total = max(1, min(5, sizes[-1] // rows)), -os.times().system, 0.0
        for _ in range(repeats):
            use(network, ann.Table(dict(table)), watch := Stopwatch(float("inf")))
            total += sum(watch.seconds.values())
        seconds.append(total / repeats)
        own.append((total - system - os.times().system) / repeats)
    steps = [[later / earlier for earlier, later in pairwise(figures)] for figures in (seconds, own, peaks)]
    times = [" ".join(f"x{step:<4.1f}" for step in each) for each in steps]
    print(
        f"{case[:40]:41}",
        *(f"{figure:5.2f}" for figure in seconds),
        f"s {times[0]} (without the system {times[1]})",
        *(f"{figure:4.0f}" for figure in peaks),
        f"MB {times[2]}",
        "MISSED" * (max(*steps[0], *steps[2]) > MOST_GROWTH),
    )


def first_use(case):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, Path(__file__), case, "--once"]
        for cache in ("cold", "warm"):
            print(f"{case:22}{cache}: ", end="")
            subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": folder}, check=True)


def once(case):
    use(*prepared(case, 100), watch := Stopwatch(float("inf")))
    gap, place = max(watch.gaps.values())
    print(f"{sum(watch.seconds.values()):.2f} s, with {gap:.2f} s {place}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--rows", nargs="+", type=int)
    parser.add_argument("--patience", type=float, default=20, help="seconds after which a phase is stopped")
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--first", action="store_true")
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.stdout.reconfigure(line_buffering=True)
    threadpool_limits(1)
    cases = given.cases or (FIXED if given.growth else [*ann.kinds(), *VARIANTS])
    if given.once:
        return once(cases[0])
    if not (given.growth or given.first):
        print("Seconds, and in brackets the most milliseconds between checkpoints")
        print(" " * 31 + "".join(f"{phase:>14}" for phase in ("prepare", "settle", "train", "score", "predict")))
    for case in cases:
        if given.first:
            first_use(case)
            continue
        # Imports and compiled loops are timed by --first.
        with suppress(ann.AnnError):
            use(*prepared(case, 100), Stopwatch(0.5))
        if given.growth:
            growth(case, given.rows or [10_000, 100_000, 1_000_000])
        else:
            for rows in given.rows or [100, 10_000]:
                defaults(case, rows, given.patience)
    return None


if __name__ == "__main__":
    main()

"""Prints how accurate a ten-second `search` is, and its longest time, beside the goals and `bp` with no settings.

    ANNSTUDIO_DATA=folder python tests/benchmarks/search.py [--splits N] [--seconds S] [NAME ...]

The goals are for all 20 splits, on two idle cores. It exits with 1 if one is missed.
"""

import argparse
import os
import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np
from accuracy import BENCHMARKS, Benchmark, Columns

import annstudio as ann
from annstudio.analysis.search import search

GOALS = {"concrete": 4.1, "energy": 0.35, "yacht": 0.30}
TABLES = {name: one for name, one in BENCHMARKS.items() if isinstance(one, Benchmark)}
MOST_OVERRUN = 1.2


def error(model: ann.Model, test: Columns, task: str) -> float:
    target = list(test)[-1]
    answers, actual = model.predict(test)[target], test[target]
    return 100 * np.mean(answers != actual) if task == "classify" else np.sqrt(np.mean((answers - actual) ** 2))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TABLES))
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    if not (folder := os.environ.get("ANNSTUDIO_DATA")) or set(arguments.names) - set(TABLES):
        parser.print_help(sys.stderr)
        return 2
    print(f"{'table':14}{'measure':10}{'splits':>6}{'search':>9}{'single':>9}{'bp':>9}{'goal':>7}{'longest s':>11}")
    missed = False
    for name in arguments.names or GOALS:
        benchmark, rows = TABLES[name], []
        for seed, (train, test) in enumerate(islice(benchmark.splits(Path(folder)), arguments.splits)):
            choices = {"targets": list(train)[-1], "task": benchmark.task, "test": 0, "seed": seed}
            began = time.perf_counter()
            found = search(train, seconds=arguments.seconds, **choices)
            seconds = time.perf_counter() - began
            results = (found.best, found.single, ann.train("bp", train, **choices))
            rows.append([*(error(result.model, test, benchmark.task) for result in results), seconds])
        (best, single, plain, _), longest = np.mean(rows, axis=0), max(row[-1] for row in rows)
        met = best <= GOALS.get(name, np.inf) and longest <= MOST_OVERRUN * arguments.seconds
        missed |= not met
        print(
            f"{name:14}{benchmark.measure:10}{len(rows):6}{best:9.3g}{single:9.3g}{plain:9.3g}"
            f"{GOALS.get(name, ''):>7}{longest:11.1f}{'' if met else '  MISSED'}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

"""Prints how accurate `bp` and `narx` are with no settings, and the processor time of a fit, beside the goals.

    ANNSTUDIO_DATA=folder python tests/benchmarks/accuracy.py [NAME ...]

Names pick some of the benchmarks. It exits with 1 if a goal is missed.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import annstudio as ann
from annstudio.core.arrays import Array

Columns = Mapping[str, Array]
Splits = Iterator[tuple[Columns, Columns]]
"""Training and test rows. The last column is the target."""


def split(table: Columns, tested: Array) -> tuple[Columns, Columns]:
    return {name: table[name][~tested] for name in table}, {name: table[name][tested] for name in table}


def standard_splits(name: str, folder: Path) -> Splits:
    table = ann.read_table(folder / "benchmark" / f"{name}.csv")
    for rows in json.loads((folder / "benchmark" / "test_rows.json").read_text())[name]:
        yield split(table, np.isin(np.arange(table.rows), rows))


def proben(name: str, folder: Path) -> Splits:
    table = dict(ann.read_table(folder / "benchmark" / f"{name}.csv"))
    tested = table.pop("part") == "test"
    for _ in range(20):
        yield split(table, tested)


def optdigits(folder: Path) -> Splits:
    train, test = (ann.read_table(folder / f"optdigits.{part}") for part in ("tra", "tes"))
    for _ in range(5):
        yield train, test


def red_wine(folder: Path) -> Splits:
    table = ann.read_table(folder / "winequality-red.csv")
    for seed in range(20):
        yield split(table, np.random.default_rng(seed).permutation(table.rows) < table.rows // 10)


def paraboloid(folder: Path) -> Splits:
    for seed in range(20):
        x1, x2 = np.random.default_rng(seed).uniform(-5, 5, (2, 2000))
        yield split({"x1": x1, "x2": x2, "y": x1**2 + x2**2}, np.arange(2000) < 100)


@dataclass(frozen=True)
class Benchmark:
    splits: Callable[[Path], Splits]
    goal: float | None
    task: str = "regress"
    hidden: int | None = None
    every_fit: bool = False
    """The goal is for the worst fit, and not for the mean."""

    @property
    def measure(self) -> str:
        return "% wrong" if self.task == "classify" else "RMSE"

    def fits(self, folder: Path) -> Iterator[tuple[float, float]]:
        """The test RMSE or percentage of errors, and the seconds, of each fit."""
        network = ann.network("bp", hidden=self.hidden)
        for seed, (train, test) in enumerate(self.splits(folder)):
            target = list(train)[-1]
            began = time.process_time()
            model = ann.train(network, train, targets=target, task=self.task, test=0, seed=seed).model
            seconds = time.process_time() - began
            answers, actual = model.predict(test)[target], test[target]
            if self.task == "classify":
                yield 100 * np.mean(answers != actual), seconds
            else:
                yield np.sqrt(np.mean((answers - actual) ** 2)), seconds


@dataclass(frozen=True)
class Forecasts:
    fits: Callable[[Path], Iterator[tuple[float, float]]]
    goal: float | None
    measure: str
    every_fit: bool = True


def airline(folder: Path) -> Iterator[tuple[float, float]]:
    """The last year, forecast from the eleven before it."""
    table = ann.read_table(folder / "airline-passengers.csv")
    target = list(table)[-1]
    for seed in range(20):
        began = time.process_time()
        forecast = ann.train("narx", table.take(slice(132)), seed=seed).model.forecast(12)
        yield np.sqrt(np.mean((forecast[target] - table[target][132:]) ** 2)), time.process_time() - began


def backtests(
    name: str, horizon: int | None, rival: str, folder: Path, target: str | None = None, inputs: str | None = None
) -> Iterator[tuple[float, float]]:
    """The backtest's RMSE as a share of a baseline's, for the target or else for each column after the time."""
    table = ann.read_table(folder / name)
    for column in [target] if target else list(table)[1:]:
        began = time.process_time()
        result = ann.train(ann.network("narx", horizon=horizon), table, targets=column, inputs=inputs)
        assert result.model.forecasts
        share = result.scores["test"][column]["rmse"] / result.assessment.baselines[rival][column]["rmse"]
        yield share, time.process_time() - began


BENCHMARKS = {
    "concrete": Benchmark(partial(standard_splits, "concrete"), 5.3),
    "energy": Benchmark(partial(standard_splits, "energy"), 0.45),
    "yacht": Benchmark(partial(standard_splits, "yacht"), 0.40),
    "red-wine": Benchmark(red_wine, None),
    "paraboloid": Benchmark(paraboloid, 0.002, hidden=5, every_fit=True),
    "cancer1": Benchmark(partial(proben, "cancer1"), 2.3, "classify"),
    "diabetes1": Benchmark(partial(proben, "diabetes1"), 24.1, "classify"),
    "glass1": Benchmark(partial(proben, "glass1"), 32.7, "classify"),
    "optdigits": Benchmark(optdigits, 3.5, "classify"),
    "airline": Forecasts(airline, 22, "RMSE"),
    "fort-collins": Forecasts(
        partial(backtests, "fort_collins_daily_water_weather.csv", 7, "season", target="water_demand_mgd"),
        0.9,
        "/ season",
    ),
    "districts": Forecasts(partial(backtests, "bwdf_InflowData_1.xlsx", 24, "season"), 1, "/ season"),
    "sunspots": Forecasts(partial(backtests, "sunspots.csv", None, "season"), None, "/ season"),
    "gas-furnace": Forecasts(
        partial(backtests, "gas-furnace.csv", None, "linear", target="CO2", inputs="InputGasRate"), 0.8, "/ own lags"
    ),
}


def main(names: list[str]) -> int:
    folder = os.environ.get("ANNSTUDIO_DATA")
    if not folder or set(names) - set(BENCHMARKS):
        print(__doc__, "Names:", *BENCHMARKS, file=sys.stderr)
        return 2
    print(f"{'table':14}{'measure':10}{'fits':>5}{'mean':>10}{'worst':>10}{'goal':>8}{'CPU s':>7}")
    missed = False
    for name in names or BENCHMARKS:
        benchmark = BENCHMARKS[name]
        errors, seconds = np.array(list(benchmark.fits(Path(folder)))).T
        met = benchmark.goal is None or (errors.max() if benchmark.every_fit else errors.mean()) <= benchmark.goal
        missed |= not met
        print(
            f"{name:14}{benchmark.measure:10}{len(errors):5}{errors.mean():10.3g}"
            f"{errors.max():10.3g}{benchmark.goal or '':>8}{seconds.mean():7.2f}{'' if met else '  MISSED'}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main(sys.argv[1:]))

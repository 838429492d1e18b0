"""The comparisons that are most often wanted, for the network and the table at hand."""

import math
from collections.abc import Iterable

import numpy as np

from annstudio.analysis.arena import dataset_of, forecasts, job_of
from annstudio.analysis.comparison import Comparison, Design
from annstudio.core.arrays import thinned
from annstudio.core.errors import AnnError
from annstudio.core.settings import declared, spelled
from annstudio.core.table import Table
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.data.setup import Setup
from annstudio.data.split import FEWEST_TO_SPLIT
from annstudio.networks import kinds
from annstudio.networks.base import Network, Task
from annstudio.networks.radial.spread import gap_and_width
from annstudio.training.suitability import objections

_MOST_SIZES = 12
_SPREADS = 9
_SAMPLE_ROWS = 2000


def ready_made(network: Network, table: Table, setup: Setup) -> dict[Message, Comparison]:
    """By title. Empty where the kind has no error to compare, or cannot use the table."""
    if job_of(network) is None:
        return {}
    try:
        data = dataset_of(network, table, setup)
    except AnnError:
        return {}
    problem, own, found = data.problem, declared(type(network)), {}

    # On the training rows, the narrowest spread and the kinds that memorise would always win.
    folded = network.task in (Task.SUPERVISED, Task.CLASSIFY) and "test" not in data.parts and problem.rows >= 10
    held_out = Design(validation="k-fold" if folded and problem.rows < FEWEST_TO_SPLIT else None)

    def offer(title: Message, name: str, values: Iterable[object], design: Design | None = None) -> None:
        sweep = {name: tuple(dict.fromkeys(map(spelled, values)))}
        found[title] = Comparison((network,), sweep, design or Design())

    if "hidden" in own:
        offer(msg("Hidden units"), "hidden", hidden_sizes(problem.inputs, problem.outputs, problem.rows))
    if network.task is Task.CLUSTER and (names := [name for name in ("clusters", "units") if name in own]):
        offer(msg("Number of clusters"), names[0], range(2, max(3, min(11, problem.rows))))
    if "trainer" in own:
        offer(msg("Trainers"), "trainer", own["trainer"].choices)
    # A series network's spread is among its lags, which the rows do not show.
    if "spread" in own and network.task is not Task.SERIES:
        offer(msg("Spread"), "spread", _spreads(problem), held_out)
    found[msg("Ten repeats")] = Comparison((network,), design=Design(seeds=10))
    if len(rivals := _rivals(network, table, setup, problem)) > 1:
        found[msg("All kinds that suit")] = Comparison(rivals, design=held_out)
    return found


def hidden_sizes(inputs: int, outputs: int, rows: int) -> list[int]:
    """From the least to the most that the textbooks' rules give: log₂R, √(R+M) + 1…10, 2R + 1, and Σ C(S, i) > Q."""
    inputs = max(inputs, 1)
    root = math.sqrt(inputs + outputs)
    rules = [math.log2(inputs), root + 1, root + 10, 2 * inputs + 1]
    # With one or two inputs, the last rule asks for a unit for every few rows. It counts only while it is modest.
    enough = (size for size in range(1, 33) if sum(math.comb(size, i) for i in range(min(inputs, size) + 1)) > rows)
    rules.append(next(enough, root))
    low, high = max(1, round(min(rules))), round(max(rules))
    if high - low < _MOST_SIZES:
        return list(range(low, high + 1))
    return sorted({round(size) for size in np.geomspace(low, high, _MOST_SIZES).tolist()})


def _spreads(problem: Problem) -> list[float]:
    gap, width = gap_and_width(problem.train.x[thinned(problem.rows, _SAMPLE_ROWS)])
    return [float(f"{spread:.2g}") for spread in np.geomspace(gap / 4, 4 * width, _SPREADS)]


def _rivals(network: Network, table: Table, setup: Setup, problem: Problem) -> tuple[Network, ...]:
    """The network as it is set, and every other kind that does the same job, on its defaults."""
    refused, forecasting = objections(table, setup), forecasts(network, table, setup)
    shared = {name: text for name, text in network.unusual().items() if name in ("horizon", "time", "season")}
    classes = all(head.classes for head in problem.heads)
    others = (
        kind().changed(shared)
        for key, kind in kinds().items()
        if key not in (*refused, network.key)
        and job_of(kind()) == job_of(network)
        and (classes or kind.task is not Task.CLASSIFY)
    )
    return network, *(other for other in others if forecasts(other, table, setup) == forecasting)

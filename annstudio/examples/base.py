"""An example is a few ordinary runs, and a few sentences on what to watch for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from annstudio.analysis.comparison import Comparison, run_comparison
from annstudio.analysis.standings import Standings
from annstudio.core.figures import Options, Page
from annstudio.core.resources import resource
from annstudio.core.table import Table
from annstudio.core.text import Message
from annstudio.data.convert import as_table
from annstudio.data.reading import read_table
from annstudio.data.setup import Setup
from annstudio.networks.base import Family, Network
from annstudio.training.experiment import Experiment
from annstudio.training.result import Result


@dataclass(frozen=True)
class ExampleRun:
    table: Callable[[], Table]
    network: Network
    setup: Setup = field(default_factory=Setup)
    start: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Example:
    name: str
    title: Message
    watch: Message
    runs: Sequence[ExampleRun]
    pace: int | None = None
    """Epochs a second in the window, where full speed would be over in a blink."""
    featured: bool = False
    """Offered on the first screen."""
    comparison: Comparison | None = None
    """Run on the first run's table and setup."""
    by_hand: bool = False
    """It opens on the arithmetic of its first run's starting weights, and trains only when asked."""
    pages: Callable[[Options], list[Page]] | None = None
    """A view of its own, in place of runs."""

    @property
    def family(self) -> Family:
        return self.runs[0].network.family if self.runs else Family.SINGLE_LAYER

    def train(self) -> list[Result]:
        return [Experiment(run.network, run.table(), run.setup, run.start).train() for run in self.runs]

    def compare(self) -> Standings | None:
        return run_comparison(self.comparison, self.runs[0].table(), self.runs[0].setup) if self.comparison else None


def shipped(name: str) -> Callable[[], Table]:
    """A table in resources/examples, read on first use."""
    return cache(lambda: read_table(resource("examples", name)))


def made(name: str, columns: Callable[[], Mapping[str, Any]]) -> Callable[[], Table]:
    """A table that is computed on first use."""
    return cache(lambda: Table(as_table(columns()), name=name))

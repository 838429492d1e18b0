"""What a kind for time series adds to a network: it sees a window of the past, not one row."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.progress import checkpoint
from annstudio.core.settings import setting
from annstudio.core.text import msg
from annstudio.data.dataset import Problem, Samples
from annstudio.data.series.dataset import SeriesProblem, Stretch
from annstudio.networks.base import Family, Network, Task, Trained
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.heads import Heads


@dataclass(frozen=True, kw_only=True)
class SeriesNetwork(Network):
    """A *forecaster* feeds on its own targets' past. Any other kind maps its inputs' sequence to the targets.

    Windows are laid out windows x steps x units, oldest step first.
    """

    family = Family.SERIES
    task = Task.SERIES
    takes_other_columns: ClassVar[bool] = True
    """Whether the other numeric columns are inputs without being named."""

    horizon: int | None = setting(
        None,
        msg("Horizon"),
        msg("How many steps ahead the forecasts are scored. Automatic: one season, or else 10."),
        low=1,
        high=10_000,
    )
    time: str | None = setting(
        None,
        msg("Time column"),
        msg("It sets the order of the rows. Automatic: a column of dates, or a number named like a time."),
        column=True,
        advanced=True,
    )
    season: int | None = setting(
        None,
        msg("Season"),
        msg("The steps in one cycle, such as 12 for months; 0 for none. Automatic: found in the training rows."),
        low=0,
        advanced=True,
    )
    retrain_every: int = setting(
        0,
        msg("Retrain every"),
        msg("Adds a rolling forecast of the test rows, retrained on the newest rows after this many steps. 0 never."),
        low=0,
        advanced=True,
    )
    retrain_error: float = setting(
        0.0,
        msg("Retrain at error (%)"),
        msg("The rolling forecast also retrains when its mean percentage error passes this. 0 never."),
        low=0,
        advanced=True,
    )

    @abstractmethod
    def forecasts(self, inputs: int) -> bool:
        """Whether, with this many outside inputs, it is a forecaster."""

    @abstractmethod
    def memory(self, weights: Weights) -> int:
        """How many past steps a forecaster needs."""

    @abstractmethod
    def next_values(self, weights: Weights, x: Array, t: Array) -> Array:
        """A forecaster's answer for the step after each window of t. x has one step more: that of the answer."""

    def next_by_stages(self, weights: Weights, x: Array, t: Array) -> Array:
        """`next_values` without compiled loops. An export follows this, and `advance`, with stand-ins for arrays."""
        return self.next_values(weights, x, t)

    def at_rest(self, weights: Weights, inputs: int) -> Array:
        """The state in which a kind that maps sequences begins each one."""
        raise NotImplementedError

    def advance(self, weights: Weights, state: Array, x: Array) -> tuple[Array, Array]:
        """One step of a kind that maps sequences, for several sequences at once: the answers, and the next state."""
        raise NotImplementedError

    def foresight(self, weights: Weights) -> int:
        """How many steps a forecaster can go without future values of its inputs: their shortest delay."""
        return 0

    def errs_in_proportion(self, weights: Weights) -> Array | bool:
        """For each target, whether errors grow with its level, so that intervals should too."""
        return False

    def forecast(self, weights: Weights, x: Array, t: Array) -> Array:
        """Closed loop, for as many steps as x is longer than t: each answer becomes the newest past value."""
        memory, steps = t.shape[1], x.shape[1] - t.shape[1]
        path = np.concatenate([t, np.empty((len(t), steps, t.shape[2]))], axis=1)
        for step in range(steps):
            checkpoint()
            now = memory + step
            path[:, now] = self.next_values(weights, x[:, step : now + 1], path[:, step:now])
        return path[:, memory:]

    def follow(self, weights: Weights, x: Array, t: Array) -> Array:
        """An answer for every step of one series. A forecaster's uses the true past, and is NaN until it has enough.

        A kind that maps sequences overrides this, ignores t, and answers every step.
        """
        memory, outputs = self.memory(weights), np.full(t.shape, np.nan)
        for block in row_blocks(max(len(t) - memory, 0), memory * (x.shape[1] + t.shape[1]), 2**19):
            past = slice(block.start, block.stop + memory)
            outputs[past][memory:] = self.next_values(
                weights, _sliding(x[past], memory + 1), _sliding(t[past][:-1], memory)
            )
        return outputs

    def respond(self, weights: Weights, heads: Heads, x: Array) -> Array:
        """With the targets' past at zero. Only a kind that maps sequences can be asked this way to any purpose."""
        return self.follow(weights, x, np.zeros((len(x), heads[-1].units.stop)))

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        assert isinstance(samples, Stretch)
        rows = samples.scored
        return lambda weights: float(
            np.nanmean(np.square(self.follow(weights, samples.x, samples.t) - samples.t)[rows])
        )

    def for_refit(self, kept_epoch: int) -> Self:
        """The settled network, fit to learn again from all rows, where no validation rows can tell it when to stop."""
        return self.changed({"epochs": kept_epoch}) if self.schedule().patience else self

    def further_columns(self, trained: Trained, series: Stretch, outputs: Array) -> list[tuple[str, Array]]:
        """What else `predict` gives for each step, in the user's units. Where targets are not known, t is bridged."""
        return []


def as_series(problem: Problem) -> SeriesProblem:
    """The problem that a series kind is given everywhere but in `check`, which may only count on its sizes."""
    assert isinstance(problem, SeriesProblem)
    return problem


def _sliding(series: Array, length: int) -> Array:
    """Every window of this length, as a view: a network with a lag of a month reads few of the steps in between."""
    return np.lib.stride_tricks.sliding_window_view(series, length, axis=0).swapaxes(1, 2)


def windows(series: Array, origins: Indices, before: int, after: int = 0) -> Array:
    """For each origin, the `before` steps up to it and the `after` steps from it. The last step pads the end."""
    return series.take(np.minimum(origins[:, None] + np.arange(-before, after), len(series) - 1), axis=0)

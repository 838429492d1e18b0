"""The adaptive linear filter: an Adaline behind a tapped delay line, which learns step by step in time order."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.errors import DataError, SettingError
from annstudio.core.figures import Page, Picture
from annstudio.core.limits import require_memory
from annstudio.core.progress import checkpoint
from annstudio.core.settings import Option, setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.data.series.dataset import Stretch
from annstudio.networks.base import SOLVED, Planning, Scene, Schedule, Trained, epochs_setting, goal_setting
from annstudio.networks.pictures.fit import target_choice
from annstudio.networks.series.base import SeriesNetwork, as_series
from annstudio.networks.series.filter_pictures import cleaned_picture, cleaned_signal, taps_picture
from annstudio.networks.series.narx_lags import as_delays, lags_meant
from annstudio.networks.series.pictures import series_of
from annstudio.networks.single_layer.linear import Direct, lms_pass
from annstudio.networks.single_layer.row_order import in_chunks
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.linear_algebra import least_squares
from annstudio.numerics.seasons import usual_lags

_LINES_TRIED = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_ROWS_TRIED = 4000
_ROWS_FOR_RATES = 100_000
_MOST_TAPPED = 3e7
"""The most numbers in the delay lines of all steps, where their length is automatic."""


def _rate_setting(about: Message) -> Any:
    return setting(None, msg("Learning rate"), about, low=1e-300, matlab="lr")


@dataclass(frozen=True, kw_only=True)
class Lms(Option):
    key = "lms"
    title = msg("LMS")
    summary = msg("The Widrow-Hoff rule, applied after each step.")
    aliases = ("learnwh", "adapt")

    rate: float | None = _rate_setting(msg("The size of each step. Automatic: the best of a few stable ones."))


@dataclass(frozen=True, kw_only=True)
class Nlms(Option):
    key = "nlms"
    title = msg("Normalised LMS")
    summary = msg(
        "LMS with each step divided by the power in the delay line, so that loud and quiet parts count alike."
    )

    rate: float | None = _rate_setting(msg("The share of each error put right: under 2. Automatic: the best of a few."))


@dataclass(frozen=True, kw_only=True)
class Filter(SeriesNetwork):
    """y(k) = Σ W_d p(k−d) + b, where p is the inputs or, without any, the targets themselves."""

    key = "filter"
    title = msg("Adaptive filter")
    summary = msg(
        "A weighted sum of delayed values. Cancels noise given a pick-up of it, or predicts its own next value."
    )
    aliases = ("adaptive-filter",)
    rank = 2

    delays: tuple[int, ...] | None = setting(
        None,
        msg("Delays"),
        msg(
            "One number is the longest delay; a list such as 0,1,24 names each tap. Automatic: from the training rows."
        ),
        low=0,
        high=100_000,
        matlab="inputDelays",
    )
    trainer: Nlms | Lms | Direct = setting(Nlms(), msg("Trainer"), msg("How the weights are found."))
    epochs: int | None = epochs_setting(None)
    goal: float = goal_setting()

    def forecasts(self, inputs: int) -> bool:
        return not inputs

    def taps(self, inputs: int) -> Indices:
        """Inputs are tapped from delay 0; a target's own past, from 1."""
        delays = self.delays or (1,)
        return np.union1d(0, lags_meant(delays)) if inputs and len(delays) == 1 else lags_meant(delays)

    def can_continue(self) -> bool:
        return not isinstance(self.trainer, Direct)

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal, tolerance=1e-5) if self.can_continue() else Schedule()

    def check(self, problem: Problem) -> list[Message]:
        if self.delays == ():
            raise SettingError(msg("Give at least one delay, or leave the delays automatic."))
        if not problem.inputs and self.delays and 0 in self.delays:
            raise SettingError(msg("Without input columns, delay 0 would be the answer itself. Start the delays at 1."))
        taps, most = self.taps(problem.inputs), problem.rows - 1 if problem.inputs else problem.rows // 2
        if taps[-1] > most:
            raise DataError(msg("These training rows allow delays up to {n}. Shorten the delays.", n=most))
        width = len(taps) * (problem.inputs or problem.outputs)
        require_memory(
            width * (problem.rows + (0 if self.can_continue() else 16 * width)),
            msg("A delay line of {n} values", n=width),
            msg("Use fewer delays or fewer inputs."),
        )
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        known = planning.previous.delays if isinstance(planning.previous, Filter) else None
        settled = replace(self, delays=self.delays or known or _delays_for(problem))
        if isinstance(self.trainer, Direct):
            return settled
        line, _ = settled._lessons(as_series(problem).train)
        if self.epochs is None:
            settled = replace(settled, epochs=int(np.clip(3e8 / (line.size * problem.outputs), 10, 1000)))
        if self.trainer.rate:
            return settled
        # A high rate gets there sooner, and a low one jitters less once it is there.
        top = 0.5 / (1 if isinstance(self.trainer, Nlms) else 1 + float(np.einsum("ij,ij->i", line, line).max()))
        trials = [replace(settled, trainer=replace(self.trainer, rate=float(f"{top / 5**at:.1g}"))) for at in range(5)]
        latest = as_series(problem).latest(max(_ROWS_FOR_RATES, 4 * int(settled.taps(problem.inputs)[-1])))
        error = settled.measure(latest.train, problem.heads)
        return min(trials, key=lambda trial: error(planning.fit(replace(trial, goal=0), latest)))

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        width = len(self.taps(problem.inputs)) * (problem.inputs or problem.outputs)
        return {"W": np.zeros((problem.outputs, width)), "b": np.zeros(problem.outputs)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        w, b, trainer = weights["W"], weights["b"], self.trainer
        line, t = self._lessons(as_series(problem).train)

        def step() -> Step:
            mse = float(np.mean(np.square(line @ w.T + b - t)))
            return Step(mse, mse)

        yield step()
        if isinstance(trainer, Direct):
            w[:], b[:] = least_squares(line, t)
            yield Step(step().error)
            return SOLVED
        assert trainer.rate
        while True:
            for rows in in_chunks(np.arange(len(t)), w.size):
                lms_pass(w, b, line, t, rows, trainer.rate, isinstance(trainer, Nlms))
            yield step()

    def _lessons(self, series: Stretch) -> tuple[Array, Array]:
        """The delay line and the targets at each scored step."""
        taps = self.taps(inputs := series.x.shape[1])
        steps = series.scored if inputs else series.scored[series.scored >= taps[-1]]
        if not len(steps):
            raise DataError(
                msg("No training step has a value after the first {n}. Shorten the delays.", n=int(taps[-1]))
            )
        return _tapped(series.x if inputs else series.t, taps, steps), series.t[steps]

    def memory(self, weights: Weights) -> int:
        return int(self.taps(0)[-1])

    def next_values(self, weights: Weights, x: Array, t: Array) -> Array:
        return t[:, -self.taps(0)].reshape(len(t), weights["W"].shape[1]) @ weights["W"].T + weights["b"]

    def at_rest(self, weights: Weights, inputs: int) -> Array:
        """The delay line, newest step first."""
        return np.zeros(int(self.taps(inputs)[-1]) * inputs)

    def advance(self, weights: Weights, state: Array, x: Array) -> tuple[Array, Array]:
        line, inputs = np.hstack([x, state]), x.shape[1]
        tapped = line.reshape(len(x), -1, inputs)[:, self.taps(inputs)].reshape(len(x), -1)
        return tapped @ weights["W"].T + weights["b"], line[:, :-inputs]

    def follow(self, weights: Weights, x: Array, t: Array) -> Array:
        if not (inputs := x.shape[1]):
            return super().follow(weights, x, t)
        outputs = np.tile(weights["b"], (len(x), 1))
        for at, delay in enumerate(self.taps(inputs)):
            checkpoint()
            outputs[delay:] += x[: max(len(x) - delay, 0)] @ weights["W"][:, at * inputs : (at + 1) * inputs].T
        return outputs

    def further_columns(self, trained: Trained, series: Stretch, outputs: Array) -> list[tuple[str, Array]]:
        if not series.x.shape[1] or not series.known.any():
            return []
        cleaned = cleaned_signal(trained, series, outputs)
        return [(f"{name} cleaned", cleaned[:, at]) for at, name in enumerate(trained.targets.names)]

    def portrait(self, scene: Scene) -> Picture:
        if not scene.inputs.codes:
            return taps_picture(self, scene)
        return cleaned_picture(self, scene, series_of(scene).problem.train)

    def result_pages(self, scene: Scene) -> list[Page]:
        cleaned = [cleaned_picture(self, scene, series_of(scene).whole)] if scene.inputs.codes else []
        return [Page(msg("Filter"), [*cleaned, taps_picture(self, scene)], [target_choice(scene)])]


def _tapped(signal: Array, taps: Indices, steps: Indices) -> Array:
    """[p(k), p(k−1), …] for each step k. The line starts filled with zeros."""
    padded = np.vstack([np.zeros((taps[-1], signal.shape[1])), signal])
    line = np.empty((len(steps), len(taps), signal.shape[1]))
    for rows in row_blocks(len(steps), len(taps) * signal.shape[1]):
        line[rows] = padded.take(steps[rows, None] + (taps[-1] - taps), axis=0)
    return line.reshape(len(steps), -1)


def _delays_for(problem: Problem) -> tuple[int, ...]:
    """A forecaster takes the usual lags. Otherwise, the line whose least-squares fit has the best Schwarz criterion."""
    train = as_series(problem).train
    if not problem.inputs:
        lags = usual_lags(as_series(problem).seasons, problem.rows)[: max(1, problem.rows // (4 * problem.outputs))]
        return as_delays(lags)
    widest = min(len(train.scored) / 4, _MOST_TAPPED / problem.rows, 300)
    lengths = [0, *(length for length in _LINES_TRIED if (length + 1) * problem.inputs <= widest)]
    if len(lengths) == 1:
        return (0,)
    steps = train.scored[train.scored >= lengths[-1]][-_ROWS_TRIED:]
    longest, t = _tapped(train.x, np.arange(lengths[-1] + 1), steps), train.t[steps]

    def criterion(length: int) -> float:
        line = longest[:, : (length + 1) * problem.inputs]
        w, b = least_squares(line, t)
        errors = np.mean(np.square(line @ w.T + b - t), axis=0) + 1e-12 * t.var(axis=0) + 1e-300
        return float(len(t) * np.log(errors).sum() + w.size * np.log(len(t)))

    return (min(lengths, key=criterion),)

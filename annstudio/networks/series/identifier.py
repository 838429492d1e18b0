"""The online identifier: an RBF network that learns a plant step by step, and estimates how its input moves it."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights, thinned
from annstudio.core.errors import DataError
from annstudio.core.figures import Page, Picture
from annstudio.core.limits import require_memory
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.data.series.dataset import Stretch
from annstudio.networks.base import Planning, Scene, Schedule, Trained, goal_setting
from annstudio.networks.series.base import SeriesNetwork, as_series
from annstudio.networks.series.identifier_pictures import plant_page, slope_name, slopes_in_units, tracking_picture
from annstudio.networks.series.identifier_rule import Plant, track
from annstudio.numerics.distances import spread_out_rows
from annstudio.numerics.linear_algebra import least_squares
from annstudio.numerics.stages import forward

_FEWEST_EPOCHS = 100
_LONGEST_LAP = 5000
_LONGEST_DELAY = 12
_ROWS_FOR_RATES = 50_000
_SLOW_INPUT = 0.05
"""An input whose steps are under this share of its deviation hardly excites a plant."""


@dataclass(frozen=True, kw_only=True)
class Identifier(SeriesNetwork):
    """y(k) = Σ wⱼ exp(−|z − cⱼ|² / 2bⱼ²), with z = [u(k), y(k−1)], and u taken earlier after a dead time.

    A pass is cut into laps of a few thousand steps, and those into epochs, so that even one pass can be watched.
    Beside c, b and w, the weights hold the latest lap and how it began, from which the pictures replay it.
    """

    key = "identifier"
    title = msg("RBF identifier")
    summary = msg("Learns a plant online from its input and last output, and estimates the sensitivity ∂y/∂u.")
    rank = 3

    hidden: int | None = setting(
        None, msg("Hidden units"), msg("How many Gaussian units. Automatic: by the number of rows."), low=1, high=1000
    )
    rate: float | None = setting(
        None, msg("Learning rate"), msg("The size of each step. Automatic: the best of a few."), low=1e-12
    )
    momentum: float = setting(
        0.05, msg("Momentum"), msg("The share of the last change that is added to the next."), low=0, high=0.999
    )
    epochs: int | None = setting(
        None,
        msg("Epochs"),
        msg("An epoch is a stretch of one pass. Automatic: as many as the passes take."),
        low=0,
        high=10**8,
        advanced=True,
    )
    goal: float = goal_setting()
    passes: int | None = setting(
        None,
        msg("Passes"),
        msg("How often it goes through the rows. 1 is truly online; over more, the rate fades so that it settles."),
        low=1,
        high=10**6,
    )
    delay: int | None = setting(
        None,
        msg("Dead time"),
        msg("The steps before an input shows in the output. Automatic: 0, unless earlier inputs fit far better."),
        low=0,
        high=10_000,
    )
    solve: bool = setting(
        True,
        msg("Finish by least squares"),
        msg("After several passes, solve for the output weights, which otherwise lean towards the latest steps."),
        advanced=True,
    )
    initialise: str = setting(
        "rows",
        msg("Starting units"),
        msg("The textbook starts every centre at 0.5 and every width at 1.5, with output weights from −1 to 1."),
        choices={"rows": msg("spread over the rows"), "textbook": msg("as in the textbook")},
        advanced=True,
    )
    true_slope: tuple[float, ...] | None = setting(
        None,
        msg("True ∂y/∂u"),
        msg("If you know it, a polynomial in the first input to draw beside the estimate: 0,0,3 is 3u²."),
        advanced=True,
    )

    def forecasts(self, inputs: int) -> bool:
        return True

    def memory(self, weights: Weights) -> int:
        return self.delay or 1

    def foresight(self, weights: Weights) -> int:
        return self.delay or 0

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal or -np.inf)

    def check(self, problem: Problem) -> list[Message]:
        if not problem.inputs:
            raise DataError(
                msg("The identifier needs the plant's input as a column. Choose one, or forecast with narx or elman.")
            )
        if (self.delay or 0) > problem.rows // 2:
            raise DataError(msg("These training rows allow a dead time up to {n}. Shorten it.", n=problem.rows // 2))
        require_memory(
            problem.rows * problem.inputs * problem.outputs,
            msg("Estimating {n} sensitivities at every step", n=problem.inputs * problem.outputs),
            msg("Use fewer inputs or targets."),
        )
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        usual = int(np.clip(math.sqrt(problem.rows) / 2, 4, 20))
        hidden = self.hidden or (planning.start or {}).get("b", np.empty(usual)).size
        work = problem.rows * hidden * (problem.inputs + problem.outputs + 4)
        train, known = as_series(problem).train, planning.previous
        delay = known.delay if self.delay is None and isinstance(known, Identifier) else self.delay
        delay = _dead_time(train) if delay is None else delay
        settled = replace(self, hidden=hidden, delay=delay, passes=self.passes or int(np.clip(6e7 / work, 3, 300)))
        if self.rate:
            return settled
        trials = [replace(settled, rate=float(f"{share / hidden:.1g}")) for share in (2, 0.5, 0.1)]

        latest = as_series(problem).latest(_ROWS_FOR_RATES)

        def error(trial: Self) -> float:
            misses = trial.latest_misses(planning.fit(trial, latest), latest.train)
            return float(np.nan_to_num(np.mean(np.square(misses)), nan=np.inf)) if misses.size else math.inf

        return min(trials, key=error)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        assert self.hidden
        train = as_series(problem).train
        z, shape = self._seen(train, np.arange(1, len(train.t))), (problem.outputs, self.hidden)
        if self.initialise == "textbook":
            plant = Plant(np.full((self.hidden, z.shape[1]), 0.5), np.full(self.hidden, 1.5), rng.uniform(-1, 1, shape))
        else:
            width = math.sqrt(z.var(axis=0).sum()) or 1
            plant = Plant(
                spread_out_rows(z[thinned(len(z), 2000)], self.hidden, rng),
                np.full(self.hidden, width),
                np.zeros(shape),
            )
        lap = {"lap": np.zeros(3, np.intp), "lap_rate": np.zeros(1), "lap_start": np.zeros((2, len(plant.flat())))}
        return plant._asdict() | lap

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.passes and self.rate
        train, plant = as_series(problem).train, _plant(weights)
        steps, change = self._learnt(train), plant.like(np.zeros_like(plant.flat()))
        laps = np.array_split(np.arange(len(steps)), math.ceil(len(steps) / _LONGEST_LAP))
        epochs = math.ceil(_FEWEST_EPOCHS / (self.passes * len(laps)))
        weights["lap"][:] = 0
        yield Step(self.measure(train, problem.heads)(weights))
        for done in range(self.passes):
            rate = self.rate * (1 - done / self.passes) ** 2
            for lap in laps:
                weights["lap_rate"][:], weights["lap_start"][:] = rate, (plant.flat(), change.flat())
                for part in np.array_split(lap, min(epochs, len(lap))):
                    t = train.t[steps[part]]
                    outputs, _ = track(plant, self._seen(train, steps[part]), t, change, rate, self.momentum)
                    weights["lap"][:] = lap[0], part[-1] + 1, lap[-1] + 1
                    yield Step(float(np.mean(np.square(outputs - t))) if np.isfinite(plant.flat()).all() else np.inf)
        if self.solve and self.passes > 1:
            plant.solve(self._seen(train, steps), train.t[steps])
            weights["lap_rate"][:], weights["lap_start"][0] = 0, plant.flat()
            yield Step(self.measure(train, problem.heads)(weights))
        return Stop("epochs", msg("it has made all its passes"))

    def _learnt(self, series: Stretch) -> Indices:
        if not len(steps := series.scored[series.scored >= (self.delay or 1)]):
            raise DataError(msg("No training step has a value after the dead time. Shorten it."))
        return steps

    def _seen(self, series: Stretch, steps: Indices) -> Array:
        return np.hstack([series.x[np.maximum(steps - (self.delay or 0), 0)], series.t[np.maximum(steps - 1, 0)]])

    def next_values(self, weights: Weights, x: Array, t: Array) -> Array:
        return forward(_plant(weights).stages(), np.hstack([x[:, -1 - (self.delay or 0)], t[:, -1]]))

    def further_columns(self, trained: Trained, series: Stretch, outputs: Array) -> list[tuple[str, Array]]:
        _, slopes = _plant(trained.weights).answers(self._seen(series, np.arange(len(outputs))))
        slopes = np.where(np.isnan(outputs)[:, :, None], np.nan, slopes_in_units(trained, slopes))
        return [
            (slope_name(trained, target, unit), slopes[:, target, unit])
            for target, unit in np.ndindex(slopes.shape[1:])
        ]

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        train, remarks = as_series(problem).train, []
        misses, final = self.latest_misses(weights, train), self.measure(train, problem.heads)(weights)
        if weights["lap_rate"][0] and misses.size and 0 < 4 * (online := float(np.mean(np.square(misses)))) < final:
            remarks.append(
                msg(
                    "The scores are of the final weights. While it kept learning, its error was {times} times smaller.",
                    times=round(math.sqrt(final / online)),
                )
            )
        if _too_slow(train.x):
            remarks.append(msg("An input changes too slowly to excite the plant, so its ∂y/∂u cannot be trusted."))
        return remarks

    def replay(self, weights: Weights, train: Stretch) -> tuple[Indices, Array, Array]:
        """The latest lap: its steps, and the outputs and slopes as it learnt them. NaN for those to come."""
        (first, now, end), plant = weights["lap"], _plant(weights)
        steps = self._learnt(train)[first:end]
        start, change = (plant.like(flat.copy()) for flat in weights["lap_start"])
        past = steps[: now - first]
        outputs, slopes = track(
            start, self._seen(train, past), train.t[past], change, weights["lap_rate"][0], self.momentum
        )
        outputs, slopes = (
            np.concatenate([own, np.full((len(steps) - len(past), *own.shape[1:]), np.nan)])
            for own in (outputs, slopes)
        )
        return steps, outputs, slopes

    def latest_misses(self, weights: Weights, train: Stretch) -> Array:
        """The errors of the replay's second half, by when the start is forgotten."""
        steps, outputs, _ = self.replay(weights, train)
        done = weights["lap"][1] - weights["lap"][0]
        return (outputs - train.t[steps])[done // 2 : done]

    def portrait(self, scene: Scene) -> Picture:
        return tracking_picture(self, scene)

    def live_pages(self, scene: Scene) -> list[Page]:
        return [plant_page(self, scene)]

    def result_pages(self, scene: Scene) -> list[Page]:
        return [plant_page(self, scene)]


def _plant(weights: Weights) -> Plant:
    return Plant(*(weights[name] for name in Plant._fields))


def _too_slow(u: Array) -> bool:
    return bool(np.any(np.diff(u, axis=0).std(axis=0) < _SLOW_INPUT * u.std(axis=0)))


def _dead_time(train: Stretch) -> int:
    """0, unless a linear fit is far better with earlier inputs."""
    longest = min(_LONGEST_DELAY, len(train.scored) // 10 - train.x.shape[1])
    if longest < 1 or _too_slow(train.x):
        return 0
    steps, errors = train.scored[train.scored >= longest][-_LONGEST_LAP:], []
    for delay in range(longest + 1):
        z, t = np.hstack([train.x[steps - delay], train.t[steps - 1]]), train.t[steps]
        w, b = least_squares(z, t)
        errors.append(np.mean(np.square(z @ w.T + b - t)) + 1e-12)
    return int(np.argmin(errors)) if min(errors) < errors[0] / 2 else 0

"""The NARX network: a static network that is fed the delayed targets and inputs, and then its own answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.errors import SettingError
from annstudio.core.figures import Page, Picture
from annstudio.core.limits import require_memory
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.data.series.dataset import SeriesProblem
from annstudio.networks.base import SOLVED, Network, Planning, Scene, Schedule, epochs_setting, goal_setting, relayed
from annstudio.networks.multilayer.bp import Bp
from annstudio.networks.multilayer.bp_effort import affordable, allowance, epoch_effort
from annstudio.networks.multilayer.bp_settings import restarts_setting
from annstudio.networks.radial.grnn import Grnn
from annstudio.networks.radial.growing import Grow
from annstudio.networks.radial.rbf import Rbf
from annstudio.networks.series import narx_auto, narx_pictures
from annstudio.networks.series.base import SeriesNetwork, as_series
from annstudio.networks.series.narx_lags import Lagged, Logarithms, Taps, lags_meant, shortcut
from annstudio.networks.single_layer.linear import Linear
from annstudio.numerics.heads import Head
from annstudio.numerics.trainers import GAUGES, Br, Lbfgs

_OWN = ("zero", "least", "shortcut", "offset", "low", "high", "unit", "stride", "floor")
"""The weights that are not the core's."""
_SHORTCUT_ROWS = 50_000
_CORE_ROWS = 3000
_MOST_WEIGHTS_FOR_BR = 400
_BR = Br(min_gradient=1e-10, warm_up=3, mu_decrease=0.5, mu_increase=2)
_MARGIN = 1.2
"""The core's inputs are held within this, where their training range is ±1."""
_STRIDES = 3
"""No answer is farther from the latest lag than this many times the farthest in training."""


@dataclass(frozen=True, kw_only=True)
class Narx(SeriesNetwork):
    """z(t) = W·p + b + f(p), where p holds z(t − k) and x(t − j) for the delays k and j, and z is y or its logarithm.

    The shortcut W is solved first and carries any trend. The core f learns what that leaves, and is bounded.
    """

    key = "narx"
    title = msg("NARX forecaster")
    summary = msg("Forecasts a series from its own past, and from other columns if you name them. Start here.")
    aliases = ("narxnet", "narnet", "timedelaynet")
    gauges = GAUGES
    takes_other_columns = False

    delays: tuple[int, ...] | None = setting(
        None,
        msg("Delays"),
        msg("The target's past steps: 3 is the last three, 1,2,12 is just those, and 0 is none. Automatic: by fit."),
        low=0,
        high=100_000,
        matlab="feedbackDelays",
    )
    input_delays: tuple[int, ...] | None = setting(
        None,
        msg("Input delays"),
        msg("The inputs' past steps, written like the delays. Here 0 is the step being forecast. Automatic: by fit."),
        low=0,
        high=100_000,
        matlab="inputDelays",
    )
    core: str | None = setting(
        None,
        msg("Network"),
        msg("What the delayed values feed. Automatic: BP if it forecasts the latest training rows better than linear."),
        choices={"bp": msg("BP"), "rbf": msg("RBF"), "grnn": msg("GRNN"), "linear": msg("linear")},
    )
    hidden: tuple[int, ...] | None = setting(
        None,
        msg("Hidden units"),
        msg("Units in each hidden layer of a BP network, or the most units of an RBF network. Automatic: by trial."),
        low=1,
        high=100_000,
        matlab="hiddenSizes",
    )
    epochs: int | None = epochs_setting(None)
    goal: float = goal_setting()
    trend: str | None = setting(
        None,
        msg("Learn from"),
        msg("Differences follow a trend, and levels return to the usual range. Automatic: by trial."),
        choices={"none": msg("levels"), "differences": msg("differences"), "both": msg("levels and differences")},
        advanced=True,
        telling=True,
    )
    logarithms: bool | None = setting(
        None,
        msg("Logarithms"),
        msg("Learns the target's logarithm, and undoes it in the answer. Automatic: if swings grow with the level."),
        advanced=True,
        telling=True,
    )
    shortcut: bool = setting(
        True,
        msg("Linear shortcut"),
        msg("Adds a weighted sum of the delayed values to the answer, so that the network only learns the rest."),
        advanced=True,
    )
    restarts: int | None = restarts_setting(
        msg("How many BP networks are trained from random weights and averaged. Automatic: up to 4, as time allows.")
    )
    spread: float | None = setting(
        None,
        msg("Spread"),
        msg("How far the units of an RBF network or a GRNN reach, in scaled units. Automatic: by leave-one-out error."),
        low=1e-100,
        high=1e100,
        matlab="spread",
        advanced=True,
        telling=True,
    )
    ridge: float | None = setting(
        None,
        msg("Regularisation"),
        msg("λ, a penalty on an RBF network's output weights. Automatic: 0 if you set the spread, else by trial."),
        low=0,
        advanced=True,
    )

    @cached_property
    def taps(self) -> Taps:
        own = lags_meant(self.delays or ())
        return Taps(own[own > 0], lags_meant(self.input_delays or ()))

    def forecasts(self, inputs: int) -> bool:
        return True

    def memory(self, weights: Weights) -> int:
        return self.taps.memory

    def foresight(self, weights: Weights) -> int:
        return int(self.taps.outside[0]) if self.taps.outside.size else 0

    def errs_in_proportion(self, weights: Weights) -> Array:
        return weights["least"] > 0

    def can_continue(self) -> bool:
        return False

    def check(self, problem: Problem) -> list[Message]:
        self._check_delays(problem)
        width = max(1, self.taps.width(problem.inputs, problem.outputs))
        job = msg("Learning from {n} delayed values", n=width)
        require_memory(6 * width * min(problem.rows, _SHORTCUT_ROWS), job, msg("Use fewer delays."))
        if self.hidden is not None and self.core in (None, "bp", "rbf"):
            rows = min(problem.rows, _core_rows(problem))
            blank = Samples(np.broadcast_to(0.0, (rows, width)), np.broadcast_to(0.0, (rows, problem.outputs)))
            self.static(width, problem.outputs).check(Problem(blank, None, problem.heads))
        if self.logarithms and isinstance(problem, SeriesProblem) and not Logarithms.of(problem, True).least.all():
            return [msg("No logarithms were taken of a target that is often zero or negative.")]
        return []

    def _check_delays(self, problem: Problem) -> None:
        taps = self.taps
        if self.input_delays == () and problem.inputs:
            raise SettingError(msg("The inputs need at least one delay. 0 is the step being forecast."))
        if self.delays is not None and not taps.own.size and not problem.inputs:
            raise SettingError(msg("With no delays there is nothing to forecast from. Set some, or name an input."))
        if self.delays is not None and not taps.own.size and self.trend not in (None, "none"):
            raise SettingError(msg("Differences need the target's past. Set some delays, or learn from levels."))
        if taps.memory >= problem.rows:
            raise SettingError(
                msg(
                    "A delay of {n} leaves none of the {rows} training steps to learn from. Use shorter delays.",
                    n=taps.memory,
                    rows=problem.rows,
                )
            )

    def plan(self, problem: Problem, planning: Planning) -> Self:
        series = as_series(problem)
        own = narx_auto.settle(self if problem.inputs else replace(self, input_delays=None), series, planning)
        if own.core == "linear":
            return own
        static = own.static(own.taps.width(problem.inputs, problem.outputs), problem.outputs)
        if isinstance(static, Bp):
            layers = static.layers(own.taps.width(problem.inputs, problem.outputs), problem.heads)
            each = epoch_effort(layers, static.rule, min(problem.rows, _core_rows(problem)))
            effort = 0.5 * allowance(problem.rows // 3)
            epochs = affordable(effort / 2, each, 30, 150) if own.epochs is None else own.epochs
            starts = own.restarts or (1 if own.goal else affordable(effort, each * max(epochs, 1), 1, 4))
            return replace(own, epochs=epochs, restarts=starts)
        if own.spread and (own.core == "grnn" or (own.hidden and own.ridge is not None)):
            return own
        static = static.plan(own._lagged(own._frame(series, own.shortcut), series)[0], planning)
        if isinstance(static, Rbf) and isinstance(static.design, Grow):
            own = replace(own, hidden=(static.design.units or 1,), ridge=static.design.ridge)
        assert isinstance(static, Rbf | Grnn)
        return replace(own, spread=static.spread)

    # Making a kind checks all its settings, which is too slow for every step of a forecast.
    @lru_cache(maxsize=16)  # noqa: B019
    def static(self, inputs: int, outputs: int) -> Network:
        """A core with hidden units, as a kind of its own."""
        if self.core == "grnn":
            return Grnn(spread=self.spread, per_input=False)
        if self.core == "rbf":
            design = Grow(units=self.hidden[0] if self.hidden else None, ridge=self.ridge)
            return Rbf(design=design, spread=self.spread, epochs=self.epochs)
        bp = Bp(hidden=self.hidden, trainer=_BR, initialise="glorot", keep="average", tolerance=1e-3)
        if bp.layers(inputs, _heads(outputs)).count > _MOST_WEIGHTS_FOR_BR:
            return replace(bp, trainer=Lbfgs(), decay=1e-4)
        return bp

    def core_of(self, weights: Weights) -> tuple[Network, Weights]:
        """A linear core is the shortcut itself."""
        if self.core == "linear":
            return Linear(), {"W": weights["shortcut"], "b": weights["offset"]}
        outputs, inputs = weights["shortcut"].shape
        return self.static(inputs, outputs), {name: array for name, array in weights.items() if name not in _OWN}

    def schedule(self) -> Schedule:
        if self.core == "bp":
            return Schedule(self.epochs, self.goal or -np.inf, tolerance=1e-3, starts=self.restarts or 1)
        return Schedule(self.epochs, self.goal or -np.inf) if self.core == "rbf" else Schedule()

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        frame = self._frame(as_series(problem), solved=self.shortcut and self.core != "linear")
        if self.core == "linear":
            return frame
        return frame | self.core_of(frame)[0].initial(self._lagged(frame, as_series(problem))[0], rng)

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        lagged, rows, actual = self._lagged(weights, as_series(problem))

        def error() -> float:
            return float(np.mean(np.square(self._answers(weights, rows, lagged.train.x) - actual)))

        if self.core == "linear":
            yield Step(error())
            weights.update(self._frame(as_series(problem), solved=True))
            yield Step(error())
            return SOLVED
        static, inner = self.core_of(weights)

        def of_the_whole(step: Step) -> Step:
            weights.update(inner)
            return step._replace(error=error())

        return (yield from relayed(static.learn(inner, lagged, rng), of_the_whole))

    def combine(self, ranked: Sequence[tuple[float, Weights]]) -> Weights:
        best = ranked[0][1]
        if self.core != "bp":
            return best
        return best | self.core_of(best)[0].combine([(error, self.core_of(own)[1]) for error, own in ranked])

    def next_values(self, weights: Weights, x: Array, t: Array) -> Array:
        rows = self.taps.after(x, t, _logs(weights))
        return self._answers(weights, rows, self._seen(weights, rows))

    def _frame(self, problem: SeriesProblem, solved: bool) -> Weights:
        """All that surrounds the core: logarithms, the shortcut, the scaling of what the core sees, and bounds."""
        assert self.trend
        series, logs, taps = problem.train, Logarithms.of(problem, bool(self.logarithms)), self.taps
        steps = taps.steps(series, _SHORTCUT_ROWS)
        rows, z = taps.at(series, steps, logs), logs.taken(series.t[steps])
        if solved:
            w, b = shortcut(rows, z, taps.own, self.trend)
        else:
            w = np.eye(problem.outputs, rows.levels.shape[1]) * (self.trend != "none")
            b = (z - rows.levels @ w.T).mean(axis=0)
        seen, left = rows.seen_as(self.trend), z - rows.levels @ w.T - b
        never_negative = (series.t.min(axis=0) >= problem.zero - 1e-12) & (self.trend != "differences")
        return {
            "zero": logs.zero,
            "least": logs.least,
            "shortcut": w,
            "offset": b,
            "low": seen.min(axis=0),
            "high": seen.max(axis=0),
            "unit": abs(left).max(axis=0),
            "stride": _STRIDES * abs(z - rows.latest).max(axis=0) if taps.own.size else np.zeros(0),
            "floor": np.where(never_negative, problem.zero, -np.finfo(float).max),
        }

    def _seen(self, weights: Weights, rows: Lagged) -> Array:
        assert self.trend
        half = (weights["high"] - weights["low"]) / 2
        scaled = (rows.seen_as(self.trend) - weights["low"] - half) / np.where(half > 1e-10, half, np.inf)
        return scaled.clip(-_MARGIN, _MARGIN)

    def _lagged(self, weights: Weights, problem: SeriesProblem) -> tuple[Problem, Lagged, Array]:
        """The core's own problem, and the delayed values and targets that it was made from."""
        steps, logs = self.taps.steps(problem.train, _core_rows(problem)), _logs(weights)
        rows, actual = self.taps.at(problem.train, steps, logs), problem.train.t[steps]
        left = (logs.taken(actual) - _linear_part(weights, rows)) / np.where(weights["unit"], weights["unit"], np.inf)
        return Problem(Samples(self._seen(weights, rows), left), None, problem.heads), rows, actual

    def _answers(self, weights: Weights, rows: Lagged, seen: Array) -> Array:
        z = _linear_part(weights, rows)
        if self.core != "linear":
            static, inner = self.core_of(weights)
            z += weights["unit"] * static.respond(inner, _heads(z.shape[1]), seen).clip(-_STRIDES, _STRIDES)
        if self.taps.own.size:
            z = z.clip(rows.latest - weights["stride"], rows.latest + weights["stride"])
        return np.maximum(_logs(weights).undone(z), weights["floor"])

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        if self.core != "linear" and len(as_series(problem).train.scored) > 2 * (rows := _core_rows(problem)):
            return [msg("To be quick, its hidden units learnt from a sample of {n} steps.", n=rows)]
        return []

    def portrait(self, scene: Scene) -> Picture:
        return narx_pictures.network_picture(self, scene)

    def result_pages(self, scene: Scene) -> list[Page]:
        return [narx_pictures.network_page(self, scene)]


def _core_rows(problem: Problem) -> int:
    return max(_CORE_ROWS, min(problem.rows // 20, 20_000))


def _heads(outputs: int) -> tuple[Head, ...]:
    return tuple(map(Head, range(outputs)))


def _logs(weights: Weights) -> Logarithms:
    return Logarithms(weights["zero"], weights["least"])


def _linear_part(weights: Weights, rows: Lagged) -> Array:
    return rows.levels @ weights["shortcut"].T + weights["offset"]

"""The Elman network: its hidden layer also sees context units, which hold that layer's state from the step before."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.errors import DataError, SettingError
from annstudio.core.figures import Page, Picture
from annstudio.core.limits import require_memory
from annstudio.core.settings import setting
from annstudio.core.steps import Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.data.series.dataset import SeriesProblem, Stretch
from annstudio.networks.base import Planning, Scene, Schedule, epochs_setting, goal_setting
from annstudio.networks.multilayer.bp_auto import WORST_AVERAGED
from annstudio.networks.multilayer.bp_effort import affordable, allowance
from annstudio.networks.multilayer.bp_settings import (
    Auto,
    decay_setting,
    keep_setting,
    restarts_setting,
)
from annstudio.networks.series.base import SeriesNetwork, as_series
from annstudio.networks.series.elman_pictures import feedback_picture, states_picture
from annstudio.networks.series.elman_windows import MOST_WINDOWS, Reading, drifts, swings_grow
from annstudio.networks.series.narx_lags import Logarithms
from annstudio.numerics import initial
from annstudio.numerics.heads import Heads
from annstudio.numerics.objective import flattened, share_memory
from annstudio.numerics.recurrence import Recurrent, RecurrentObjective
from annstudio.numerics.stages import Activate, Affine, forward
from annstudio.numerics.trainers import GAUGES, AnyTrainer, Br, Lbfgs, Trainer

_ROWS_TO_VALIDATE = 2000


@dataclass(frozen=True, kw_only=True)
class Elman(SeriesNetwork):
    """h(k) = tansig(W p(k) + U h(k−1) + b), y(k) = V h(k) + c"""

    key = "elman"
    title = msg("Elman network")
    summary = msg("Remembers by context units. Maps input sequences to targets, or forecasts a target on its own.")
    aliases = ("newelm", "elmannet", "layrecnet")
    rank = 1
    gauges = GAUGES

    hidden: tuple[int, ...] | None = setting(
        None,
        msg("Hidden units"),
        msg("Each has a context unit that holds its last value. Automatic: by the number of rows."),
        low=1,
        high=2000,
        matlab="hiddenSizes",
    )
    trainer: Auto | AnyTrainer = setting(
        Auto(), msg("Trainer"), msg("The rule that changes the weights."), matlab="trainFcn"
    )
    epochs: int | None = epochs_setting(None)
    goal: float = goal_setting()
    restarts: int | None = restarts_setting(
        msg("How many times to train from new random weights. Automatic: once with a named trainer, else up to five.")
    )
    keep: str | None = keep_setting()
    decay: float | None = decay_setting(telling=False)
    patience: int | None = setting(
        None,
        msg("Validation patience"),
        msg("Stop after this many epochs with no new best validation error; 0 never does. Automatic: 30 or more."),
        low=0,
        matlab="max_fail",
        advanced=True,
    )
    window: int | None = setting(
        None,
        msg("Window"),
        msg("Without input columns: how many of the last steps it reads for each forecast. Automatic: up to 14."),
        low=1,
        high=1000,
        advanced=True,
        telling=True,
    )
    changes: bool | None = setting(
        None,
        msg("Forecast the changes"),
        msg("Without input columns: work on the steps from row to row. Automatic: where the series drifts."),
        advanced=True,
        telling=True,
    )
    logarithm: bool | None = setting(
        None,
        msg("Take logarithms"),
        msg("Without input columns: work on logarithms. Automatic: where a drifting series swings more as it grows."),
        advanced=True,
        telling=True,
    )

    @property
    def rule(self) -> Trainer:
        assert isinstance(self.trainer, Trainer), "plan() settles the trainer"
        return self.trainer

    def forecasts(self, inputs: int) -> bool:
        return not inputs

    def uses_validation(self, rows: int) -> bool:
        if self.patience is not None:
            return self.patience > 0
        return self.trainer.patience > 0 if isinstance(self.trainer, Trainer) else rows >= _ROWS_TO_VALIDATE

    def check(self, problem: Problem) -> list[Message]:
        if self.hidden is not None and len(self.hidden) != 1:
            raise SettingError(msg("An Elman network has one hidden layer. Give one number of hidden units."))
        units, steps = (self.hidden or (1,))[0], self._steps(problem)
        count = self._count(problem, units)
        matrices = self.trainer.matrices if isinstance(self.trainer, Trainer) else 0
        require_memory(
            5 * steps * units + 30 * count + matrices * count**2,
            msg("Training {n} weights through {steps} steps", n=count, steps=steps),
            msg("Use fewer hidden units, or the trainer scg or lbfgs."),
        )
        if isinstance(self.trainer, Br) and self.decay:
            raise SettingError(msg("The trainer br finds its own weight decay. Set decay to 0, or use lm."))
        if not problem.inputs and (self.window or 1) > problem.rows // 2:
            raise DataError(
                msg("The window may be at most half of the training steps: {n}. Shorten it.", n=problem.rows // 2)
            )
        logged = self.logarithm and not problem.inputs and isinstance(problem, SeriesProblem)
        if logged and not Logarithms.of(as_series(problem), True).least.all():
            return [msg("No logarithms were taken of a target that is often zero or negative.")]
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        settled = self if problem.inputs else self._with_reading(problem, planning)
        rows = len(as_series(problem).train.scored)
        usual = int(np.clip(math.sqrt(rows) / (3 if problem.inputs else 4), 2, 12 if problem.inputs else 8))
        hidden = self.hidden or ((planning.start or {}).get("b", np.empty(usual)).size,)
        keep = self.keep or ("best" if self.hidden or planning.start else "average")
        settled = replace(settled, hidden=hidden, keep=keep)
        if isinstance(self.trainer, Trainer):
            epochs = 1000 if self.epochs is None else self.epochs
            return replace(settled, epochs=epochs, restarts=self.restarts or 1, decay=self.decay or 0.0)
        return settled._with_trainer(problem, hidden[0])

    def _with_reading(self, problem: Problem, planning: Planning) -> Self:
        series, known = as_series(problem), planning.previous if isinstance(planning.previous, Elman) else self
        changes = next(one for one in (self.changes, known.changes, drifts(series)) if one is not None)
        grows = changes and swings_grow(series)
        logarithm = next(one for one in (self.logarithm, known.logarithm, grows) if one is not None)
        window = self.window or known.window or int(np.clip(problem.rows // 16, 1, 14))
        return replace(self, window=window, changes=changes, logarithm=logarithm)

    def _with_trainer(self, problem: Problem, units: int) -> Self:
        """Bayesian regularisation where its Jacobian is affordable, and otherwise L-BFGS with a light decay."""
        count, steps, effort = self._count(problem, units), self._steps(problem), 2 * allowance(problem.rows)
        descent = 1e-4 + steps * (units / 4e7 + count / 2e9)
        errors = (steps if problem.inputs else min(problem.rows, MOST_WINDOWS)) * problem.outputs
        carried = steps * units**2 * count / 6e9 * bool(problem.inputs)
        newton = 3 * descent + carried + count**2 * (errors + 4 * count) / 4e10
        trainer: AnyTrainer
        if not self.decay and newton * (self.epochs or 60) <= effort:
            trainer, each, most, decay = Br(relevance=True, warm_up=10, by_evidence=True), newton, 100, 0.0
        else:
            trainer, each, most, decay = Lbfgs(), descent, 500, 1e-3 / errors
        epochs = affordable(effort, each, 60, most) if self.epochs is None else self.epochs
        # The closest fit of several starts tends to overreact to anything new, unless evidence is what ranks them.
        starts = 5 if self.keep == "average" or isinstance(trainer, Br) else 1
        return replace(
            self,
            trainer=trainer,
            epochs=epochs,
            restarts=self.restarts or affordable(effort, each * max(epochs, 1), 1, starts),
            decay=decay if self.decay is None else self.decay,
            patience=max(30, most // 5) if self.patience is None else self.patience,
        )

    def _count(self, problem: Problem, units: int) -> int:
        inputs = problem.inputs or 2 * problem.outputs
        return sum(map(math.prod, Recurrent.shapes(inputs, units, problem.outputs)))

    def _steps(self, problem: Problem) -> int:
        return problem.rows if problem.inputs else min(problem.rows, MOST_WINDOWS) * (self.window or 1)

    def schedule(self) -> Schedule:
        # Recurrent networks sit on a plateau at first, for longer than a trainer's usual patience.
        usual = 0 if not self.rule.patience else 30 if self.rule.squares_only else 100
        patience = usual if self.patience is None else self.patience
        return Schedule(self.epochs, self.goal, patience, starts=self.restarts or 1)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        assert self.hidden
        [units], inputs, fixed = self.hidden, problem.inputs, {}
        if self.window and not inputs:
            reading = Reading.fitted(as_series(problem), self.window, bool(self.changes), bool(self.logarithm))
            inputs, fixed = len(reading.lags) * problem.outputs, reading.arrays
        # As with Nguyen and Widrow: where there are many units to an input, each takes a narrower part of its range.
        steepness = np.clip(0.4 * units ** (1 / inputs), 1, 8) if problem.inputs else 1
        w, b = initial.uniform(units, inputs, steepness / math.sqrt(inputs), rng)
        # Feedback this weak forgets its start, so that the first gradients neither explode nor vanish at once.
        u, _ = initial.uniform(units, units, 0.5 / math.sqrt(units), rng)
        v, c = initial.uniform(problem.outputs, units, 0.5 / math.sqrt(units), rng)
        return Recurrent(w, u, b / 2, v, c)._asdict() | fixed

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        objective, learnt = self._objective(weights, as_series(problem).train), _layer(weights)._asdict()
        flat = share_memory(learnt)
        weights.update(learnt)
        return self.rule.minimise(flat, objective, rng)

    def _objective(self, weights: Weights, series: Stretch) -> RecurrentObjective:
        if series.x.shape[1]:
            p, steps, t = series.x[None], series.scored, series.t[None, series.scored]
        else:
            p, t = self._reading(weights).lessons(series.t, series.scored)
            steps = np.array([p.shape[1] - 1])
        return RecurrentObjective(len(weights["b"]), p, steps, t, self.decay or 0.0)

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        assert isinstance(samples, Stretch)
        return lambda weights: self._objective(weights, samples).error(flattened(_layer(weights)._asdict()))

    def combine(self, ranked: Sequence[tuple[float, Weights]]) -> Weights:
        """The average of networks is one network whose context units feed only their own group."""
        least, best = ranked[0]
        layers = [_layer(weights) for error, weights in ranked if error <= WORST_AVERAGED * least]
        if self.keep != "average" or len(layers) < 2:
            return best
        w, u, b, v, c = zip(*layers, strict=True)
        blocks = np.block([[own * (at == other) for other in range(len(u))] for at, own in enumerate(u)])
        return best | Recurrent(np.vstack(w), blocks, np.hstack(b), np.hstack(v) / len(v), np.mean(c, axis=0))._asdict()

    def _reading(self, weights: Weights) -> Reading:
        assert self.window
        return Reading.kept_in(weights, self.window, bool(self.changes))

    def memory(self, weights: Weights) -> int:
        return self._reading(weights).memory if "lags" in weights else 0

    def next_values(self, weights: Weights, x: Array, t: Array) -> Array:
        reading, layer = self._reading(weights), _layer(weights)
        return reading.answers(t, layer.outputs(layer.states(reading.inputs(t))[:, -1]))

    def next_by_stages(self, weights: Weights, x: Array, t: Array) -> Array:
        reading = self._reading(weights)
        p, state = reading.inputs(t), np.zeros((len(t), len(weights["b"])))
        for step in range(reading.window):
            outputs, state = self.advance(weights, state, p[:, step])
        return reading.answers(t, outputs)

    def at_rest(self, weights: Weights, inputs: int) -> Array:
        return np.zeros(len(weights["b"]))

    def advance(self, weights: Weights, state: Array, x: Array) -> tuple[Array, Array]:
        layer = _layer(weights)
        state = forward([Affine(np.hstack([layer.W, layer.U]), layer.b), Activate("tansig")], np.hstack([x, state]))
        return layer.outputs(state), state

    def follow(self, weights: Weights, x: Array, t: Array) -> Array:
        if not x.shape[1]:
            return super().follow(weights, x, t)
        layer = _layer(weights)
        outputs = np.empty((len(x), len(layer.c)))
        for _, first, end, states in layer.tiles(x[None]):
            outputs[first:end] = layer.outputs(states[0, 1:])
        return outputs

    def portrait(self, scene: Scene) -> Picture:
        forecaster = not scene.inputs.codes
        return states_picture(scene, _layer(scene.weights), self._reading(scene.weights) if forecaster else None)

    def result_pages(self, scene: Scene) -> list[Page]:
        return [Page(msg("Context"), [self.portrait(scene), feedback_picture(scene.weights["U"])])]


def _layer(weights: Weights) -> Recurrent:
    return Recurrent(*(weights[name] for name in Recurrent._fields))

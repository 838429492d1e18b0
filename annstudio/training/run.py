"""The only training loop. It owns the seed, the history, early stopping, restarts, and the best weights."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from annstudio.core.arrays import Weights, copied
from annstudio.core.errors import SettingError
from annstudio.core.progress import checkpoint
from annstudio.core.steps import Stop
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Network, Planning, Schedule
from annstudio.numerics.threads import threads_for
from annstudio.training.history import Epoch, History
from annstudio.training.replay import Replay

GOAL = Stop("goal", msg("the error reached the goal"))
EPOCHS = Stop("epochs", msg("it reached the limit of epochs"))
TIME = Stop("time", msg("it reached the time limit"))
VALIDATION = Stop("validation", msg("the validation error no longer falls"))
STALLED = Stop("converged", msg("the error no longer falls"))
DIVERGED = Stop("diverged", msg("the error grew without bound"))
STOPPED = Stop("stopped", msg("you stopped it"))

_STALL_EPOCHS = 20
_BLOWN_UP = 1e4

Watch = Callable[[Epoch], None]


@dataclass
class Attempt:
    """One start, and the weights that it has kept so far."""

    number: int
    weights: Weights
    error: float = math.inf
    """What the starts are ranked by."""
    epochs: int = 0
    kept_epoch: int = 0
    stop: Stop = STOPPED
    replay: Replay | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    network: Network
    """With its automatic settings settled."""
    weights: Weights
    history: Table
    stop: Stop
    start: int
    """The best start. `epochs`, `kept_epoch` and `stop` describe it."""
    epochs: int
    kept_epoch: int
    seconds: float
    replay: Mapping[int, Weights] = field(default_factory=dict)
    """The best start's weights at some of its epochs. No file keeps them."""


class Run:
    def __init__(
        self,
        network: Network,
        problem: Problem,
        seed: int,
        start: Weights | None = None,
        previous: Network | None = None,
        replays: bool = False,
    ) -> None:
        self._replays = replays
        self.network = network
        self.weights: Weights = {}
        """The weights as they are now. Copy them to keep them."""
        self._problem, self._seed, self._start, self._previous = problem, seed, start, previous
        self._history = History()
        self._attempts: list[Attempt] = []
        self._complete = self.settled = False
        self._began = self._waited = 0.0

    def train(self, watch: Watch | None = None) -> Outcome:
        """Train to the end, calling `watch` after every epoch. If cut short, `outcome` gives what was learnt."""
        self._began = time.perf_counter()
        # Overflow is how divergence shows, and every epoch is checked for it.
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            schedule = self.settle().schedule()
            for number in range(1, 2 if self._start else schedule.starts + 1):
                rng = np.random.default_rng([self._seed, number])
                self.weights = self._first_weights(rng)
                for beaten in self._ranked()[1:]:
                    beaten.replay = None
                attempt = Attempt(number, copied(self.weights), replay=Replay() if self._replays else None)
                self._attempts.append(attempt)
                with threads_for(self.network.work(self.weights, self._problem)):
                    attempt.stop = self._learn(attempt, schedule, rng, watch)
                if attempt.stop.code == GOAL.code:
                    break
        self._complete = True
        return self.outcome()

    @np.errstate(over="ignore", invalid="ignore", divide="ignore")
    def settle(self) -> Network:
        if not self.settled:
            rng = np.random.default_rng([self._seed, 0, 1])
            planning = Planning(rng, self._fit, self._start, self._previous, _Runs(self._seed))
            self.network = self.network.plan(self._problem, planning)
            self.network.check(self._problem)
            self.settled = True
        return self.network

    @property
    def begun(self) -> bool:
        return bool(self._attempts)

    @property
    def trail(self) -> list[Weights]:
        """The weights of some earlier epochs of the start that is learning."""
        return list(replay.kept.values()) if (replay := self._attempts[-1].replay) else []

    def _ranked(self) -> list[Attempt]:
        return sorted(self._attempts, key=lambda attempt: attempt.error)

    def outcome(self) -> Outcome:
        ranked = self._ranked()
        best = ranked[0]
        return Outcome(
            self.network,
            self.network.combine([(attempt.error, attempt.weights) for attempt in ranked]),
            self._history.table(),
            best.stop if self._complete else STOPPED,
            best.number,
            best.epochs,
            best.kept_epoch,
            self._clock(),
            best.replay.kept if best.replay else {},
        )

    def _fit(self, network: Network, problem: Problem) -> Weights:
        return Run(network, problem, self._seed).train().weights

    def _clock(self) -> float:
        """Seconds of work, without those spent in pauses and in being watched."""
        return time.perf_counter() - self._began - self._waited

    def _first_weights(self, rng: np.random.Generator) -> Weights:
        fresh = self.network.initial(self._problem, rng)
        if self._start is None:
            return fresh
        given = self._start
        if given.keys() != fresh.keys() or any(
            given[name].squeeze().shape != fresh[name].squeeze().shape for name in fresh
        ):
            raise SettingError(
                msg(
                    "The starting weights do not fit these settings, which need {needed}. They are {given}.",
                    needed=_shapes(fresh),
                    given=_shapes(given),
                )
            )
        return {name: given[name].reshape(array.shape).astype(array.dtype) for name, array in fresh.items()}

    def _learn(self, attempt: Attempt, schedule: Schedule, rng: np.random.Generator, watch: Watch | None) -> Stop:
        problem = self._problem
        validate = problem.validation and self.network.measure(problem.validation, problem.heads)
        stops_early = bool(validate and schedule.patience)
        steps = self.network.learn(self.weights, problem, rng)
        recent: deque[float] = deque(maxlen=_STALL_EPOCHS + 1)
        failures, least_cost, ceiling, began = 0, math.inf, math.inf, self._clock()
        for number in count():
            try:
                step = next(steps)
            except StopIteration as end:
                return end.value
            if not abs(step.error) < ceiling:
                return DIVERGED
            if not number:
                ceiling = _BLOWN_UP * max(abs(step.error), 1)
            epoch = Epoch(
                attempt.number, number, step.error, validate(self.weights) if validate else math.nan, step.gauges
            )
            self._history.append(epoch)
            attempt.epochs = number
            if attempt.replay:
                attempt.replay.offer(number, self.weights)

            merit = epoch.validation if stops_early else step.cost
            if merit is None or merit < attempt.error or (merit == attempt.error and not stops_early):
                attempt.weights, attempt.kept_epoch = copied(self.weights), number
                attempt.error, failures = step.error if merit is None else merit, 0
            elif merit > attempt.error and (step.cost is None or step.cost < least_cost):
                # While the training error swings up as well, a worse validation error is no sign of overfitting.
                failures += 1
            least_cost = min(least_cost, step.cost or 0.0)

            if watch:
                paused = time.perf_counter()
                try:
                    watch(epoch)
                finally:
                    self._waited += time.perf_counter() - paused
            recent.append(step.error if step.cost is None else step.cost)
            if step.error <= schedule.goal:
                return GOAL
            if number == schedule.epochs:
                break
            if schedule.seconds is not None and self._clock() - began >= schedule.seconds:
                return TIME
            if stops_early and failures >= schedule.patience:
                return VALIDATION
            if (
                schedule.tolerance
                and number >= _STALL_EPOCHS
                and max(recent) - min(recent) <= schedule.tolerance * abs(recent[-1])
            ):
                return STALLED
            checkpoint()
        return EPOCHS


@dataclass(frozen=True)
class _Runs:
    seed: int

    def settle(self, network: Network, problem: Problem, shift: int) -> Network:
        return Run(network, problem, self.seed + shift).settle()

    def learn(self, settled: Network, problem: Problem, shift: int) -> Weights:
        run = Run(settled, problem, self.seed + shift)
        run.settled = True
        return run.train().weights


def _shapes(weights: Weights) -> list[str]:
    return [f"{name} {'×'.join(map(str, array.shape))}" for name, array in weights.items()]

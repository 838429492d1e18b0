"""What a kind of network is: a recipe that makes weights, learns them, and answers with them. It holds no state."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.figures import Options, Page, Picture
from annstudio.core.settings import Option, setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.coding import Coding
from annstudio.data.dataset import Dataset, Problem, Samples
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Stage, forward

SOLVED = Stop("solved", msg("the weights were solved for directly"))


class Task(Enum):
    """What a kind does with a table. This sets its data defaults, its scores and its general figures."""

    SUPERVISED = "supervised"
    CLASSIFY = "classify"
    CLUSTER = "cluster"
    SERIES = "series"
    MEMORY = "memory"
    SOLVE = "solve"


class Family(Enum):
    SINGLE_LAYER = msg("Single layer")
    MULTILAYER = msg("Multilayer")
    RADIAL = msg("Radial basis")
    COMPETITIVE = msg("Competitive")
    SERIES = msg("Time series")
    MEMORY = msg("Memories")
    STOCHASTIC = msg("Optimising, stochastic")


@dataclass(frozen=True)
class Schedule:
    """When a run ends a start, and how many starts it makes."""

    epochs: int | None = None
    """None where the rule ends by itself."""
    goal: float = -np.inf
    patience: int = 0
    """Validation failures in a row that end a start. With 0, validation steers nothing."""
    tolerance: float = 0.0
    """A start ends once its error moves by less than this share over twenty epochs."""
    seconds: float | None = None
    starts: int = 1


class Runs(Protocol):
    """Trains another network in two steps, exactly as a run would whose seed is `shift` more than this one's."""

    def settle(self, network: "Network", problem: Problem, shift: int) -> "Network": ...

    def learn(self, settled: "Network", problem: Problem, shift: int) -> Weights: ...


@dataclass(frozen=True)
class Planning:
    """What a kind may use to settle its automatic settings."""

    rng: np.random.Generator
    fit: Callable[["Network", Problem], Weights]
    """Trains a trial network, unseen but stoppable."""
    start: Weights | None = None
    """The weights that training will go on from."""
    previous: "Network | None" = None
    """The settled network that learnt them, if any did."""
    runs: Runs | None = None


@dataclass(frozen=True, kw_only=True)
class Network(Option, ABC):
    family: ClassVar[Family]
    rank: ClassVar[int] = 0
    """The place within its family."""
    task: ClassVar[Task] = Task.SUPERVISED
    memorises: ClassVar[bool] = False
    """Whether a training row helps to answer itself, so that a low training error is no sign of overfitting."""
    gauges: ClassVar[Mapping[str, Message]] = {}
    """Labels for the gauges in its steps."""

    @abstractmethod
    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights: ...

    @abstractmethod
    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        """Change `weights` in place, or replace its entries, and yield before the first epoch and after each."""

    @abstractmethod
    def schedule(self) -> Schedule: ...

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        """The forward pass. A kind without one overrides `respond`."""
        return []

    def respond(self, weights: Weights, heads: Heads, x: Array) -> Array:
        return forward(self.stages(weights, heads), x)

    # Before training.

    def uses_validation(self, rows: int) -> bool:
        return False

    def reach(self) -> tuple[float, float]:
        """The range to scale numeric targets to."""
        return -1, 1

    def check(self, problem: Problem) -> list[Message]:
        """Raise an AnnError if training cannot work, and give cautions if it may disappoint. Must be quick."""
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        """This network with its automatic settings settled."""
        return self

    # During and after training, on the settled network.

    def can_continue(self) -> bool:
        """Whether learning can go on from given weights."""
        return True

    def work(self, weights: Weights, problem: Problem) -> float:
        """Roughly the multiplications in its largest product, which decides whether more threads pay."""
        return min(problem.rows, 1000) * sum(array.size for array in weights.values())

    def error_name(self, problem: Problem) -> Message:
        return msg("Mean squared error")

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        """The error of any weights on these rows, in the same terms as its steps' errors."""
        return lambda weights: float(np.mean(np.square(self.respond(weights, heads, samples.x) - samples.t)))

    def combine(self, ranked: Sequence[tuple[float, Weights]]) -> Weights:
        """The final weights, from each start's error and weights, best first."""
        return ranked[0][1]

    def gives_probabilities(self) -> bool:
        return False

    def outcome_in_words(self, weights: Weights) -> Message | None:
        """What came of the settings, where that is not plain from them."""
        return None

    def remarks(self, weights: Weights, problem: Problem) -> list[Message]:
        """What this kind has to add to the verdict."""
        return []

    # Its own figures, beside those of its task.

    def portrait(self, scene: "Scene") -> Picture | None:
        """The picture that shows this kind best, in place of its task's usual one."""
        return None

    def live_pages(self, scene: "Scene") -> list[Page]:
        return []

    def result_pages(self, scene: "Scene") -> list[Page]:
        return []


@dataclass(frozen=True, eq=False)
class Trained:
    """A settled network, its weights, and how its columns are coded."""

    network: Network
    weights: Weights
    inputs: Coding
    targets: Coding
    context: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """Whatever else its task needs in order to answer, as JSON values and arrays: a forecaster's last steps."""
    remarks: tuple[Message, ...] = field(default=(), kw_only=True)
    """What was done to it after it was scored."""

    @property
    def stages(self) -> list[Stage]:
        return self.network.stages(self.weights, self.targets.heads)

    def outputs(self, x: Array) -> Array:
        # Inputs far beyond anything trained on may overflow; the answer then shows it, and carries a warning.
        with np.errstate(over="ignore", invalid="ignore"):
            return self.network.respond(self.weights, self.targets.heads, x)


@dataclass(frozen=True, eq=False)
class Scene(Trained):
    """A moment of a run, with all that its pictures need."""

    dataset: Dataset
    history: Mapping[str, Array]
    options: Options


def relayed(steps: Steps, changed: Callable[[Step], Step]) -> Steps:
    """Another rule's steps, each passed through `changed`, and then its reason to stop."""
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return end.value
        yield changed(step)


def epochs_setting(default: int | None) -> Any:
    return setting(
        default, msg("Epochs"), msg("The most passes over the training rows."), low=0, high=10**8, matlab="epochs"
    )


def goal_setting() -> Any:
    return setting(
        0.0,
        msg("Error goal"),
        msg("Stop when the training error, as plotted (in scaled units), is this small."),
        low=0,
        matlab="goal",
    )

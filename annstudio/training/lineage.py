"""The runs that weights have been through, so that all of them can be repeated on other rows."""

import zlib
from dataclasses import dataclass, replace

from annstudio.core.arrays import Weights, thinned
from annstudio.data.dataset import Problem
from annstudio.networks.base import Network
from annstudio.training.run import STOPPED, Outcome, Run


@dataclass(frozen=True)
class Lesson:
    """One run."""

    network: Network
    """Settled, and limited to the epochs that it had if the user stopped it."""
    rows: int
    """A checksum of the rows that it learnt from."""

    @classmethod
    def of(cls, outcome: Outcome, problem: Problem) -> "Lesson":
        network, few = outcome.network, problem.train.take(thinned(problem.rows, 200))
        if outcome.stop.code == STOPPED.code and "epochs" in network.as_text():
            network = network.changed({"epochs": max(outcome.epochs, 1)})
        return cls(network, zlib.crc32(few.x.tobytes() + few.t.tobytes(), problem.rows))


@dataclass(frozen=True, eq=False)
class Lineage:
    start: Weights | None = None
    """The first weights, if the user gave them."""
    lessons: tuple[Lesson, ...] = ()
    known: bool = True
    """False where it began in a network file, which does not say how it was trained."""

    def then(self, lesson: Lesson) -> "Lineage":
        return replace(self, lessons=(*self.lessons, lesson))

    def repeat(self, problem: Problem, seed: int) -> Outcome:
        outcome = Run(self.lessons[0].network, problem, seed, self.start).train()
        for lesson in self.lessons[1:]:
            outcome = Run(lesson.network, problem, seed, outcome.weights, outcome.network).train()
        return outcome


FRESH, UNKNOWN = Lineage(), Lineage(known=False)

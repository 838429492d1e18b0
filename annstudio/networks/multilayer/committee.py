"""A committee: y = Σ shareᵢ · yᵢ / Σ shareᵢ. Its members err in different ways, so their errors partly cancel."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Weights, thinned
from annstudio.core.errors import DataError
from annstudio.core.figures import Page, Picture, Sheet
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Family, Network, Planning, Runs, Scene, Schedule, Task
from annstudio.networks.multilayer.committee_members import Member, members_in
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Affine, Average, Stage, forward

COMPLETE = Stop("complete", msg("every member is trained"))
_ROWS_MEASURED = 2000


@dataclass(frozen=True, kw_only=True)
class Committee(Network):
    key = "committee"
    title = msg("Committee")
    summary = msg("Averages several networks, which is steadier than any one of them. Find best puts one together.")
    aliases = ("ensemble",)
    family = Family.MULTILAYER
    rank = 99

    members: str = setting(
        "bp; bp seed=1; bp seed=2 logarithms=yes",
        msg("Members"),
        msg(
            "Kinds with their settings, one to a line or with “;” between them. Each may also have a seed "
            "(added to the run's), a share in the average, and logarithms=yes to even out skewed inputs "
            "or ramps=16 to cut each input into pieces."
        ),
        separator=";",
    )
    prepared: tuple[Runs, tuple[Member, ...]] | None = field(default=None, compare=False, repr=False)
    """What `plan` leaves for `learn`: the means to train, and the settled members, with what text cannot hold."""

    def __post_init__(self) -> None:
        super().__post_init__()
        members_in(self.members)

    @classmethod
    def of(cls, members: Iterable[Member]) -> Self:
        return cls(members="; ".join(map(str, members)))

    @property
    def seats(self) -> tuple[Member, ...]:
        return members_in(self.members)

    @property
    def memorises(self) -> bool:  # type: ignore[override]
        # An average does best with members that fit their rows very closely, as each errs elsewhere in its own way.
        return len(self.seats) > 1 or self.seats[0].learner.memorises

    def uses_validation(self, rows: int) -> bool:
        return any(member.learner.uses_validation(rows) for member in self.seats)

    def reach(self) -> tuple[float, float]:
        return max(member.learner.reach()[0] for member in self.seats), 1

    def check(self, problem: Problem) -> list[Message]:
        cautions = []
        for network in dict.fromkeys(member.learner for member in self.seats):
            if network.task is Task.CLASSIFY and not all(head.classes for head in problem.heads):
                raise DataError(msg("The member {key} can only classify. Leave it out, or use bp.", key=network.key))
            cautions += network.check(problem)
        return list(dict.fromkeys(cautions))

    def plan(self, problem: Problem, planning: Planning) -> Self:
        runs = planning.runs
        assert runs
        settled = tuple(
            replace(member, network=runs.settle(member.learner, member.view(problem), member.seed))
            for member in self.seats
        )
        return replace(self.of(settled), prepared=(runs, settled))

    def schedule(self) -> Schedule:
        return Schedule()

    def can_continue(self) -> bool:
        return False

    def work(self, weights: Weights, problem: Problem) -> float:
        # One BLAS thread, as in a search's workers, so that its winner comes out the same when it is trained again.
        return 0

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        # Until its first member is trained, it answers with the mean.
        weights = {"W": np.zeros((problem.outputs, problem.inputs)), "b": problem.train.t.mean(axis=0)}
        for member in {member.reshaping: member for member in self.seats}.values():
            weights |= member.fit_reshaping(problem.train.x)
        return weights

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.prepared, "plan() settles the members"
        runs, settled = self.prepared
        learnt = (runs.learn(member.learner, member.view(problem), member.seed) for member in settled)
        return self.gather(weights, problem, learnt)

    def gather(self, weights: Weights, problem: Problem, learnt: Iterable[Weights]) -> Steps:
        """Take in one member's weights each epoch."""
        rows = problem.train.take(thinned(problem.rows, _ROWS_MEASURED))
        yield Step(float(np.square(weights["b"] - rows.t).mean()))
        total, shares = np.zeros_like(rows.t), 0.0
        for number, (member, own) in enumerate(zip(self.seats, learnt, strict=True), 1):
            weights.update({f"{number}.{name}": array for name, array in own.items()})
            total += member.share * forward(self._lists(weights, problem.heads)[-1], rows.x)
            shares += member.share
            yield Step(float(np.square(total / shares - rows.t).mean()))
        return COMPLETE

    def _lists(self, weights: Weights, heads: Heads) -> list[list[Stage]]:
        """The stages of each member that is trained so far."""
        lists = []
        for number, member in enumerate(self.seats, 1):
            prefix = f"{number}."
            if own := {name.removeprefix(prefix): array for name, array in weights.items() if name.startswith(prefix)}:
                lists.append(member.first_stages(weights, weights["W"].shape[1]) + member.learner.stages(own, heads))
        return lists

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        lists = self._lists(weights, heads)
        if len(lists) < 2:
            return lists[0] if lists else [Affine(weights["W"], weights["b"])]
        shares = np.array([member.share for member in self.seats[: len(lists)]])
        return [Average(lists, shares / shares.sum())]

    def gives_probabilities(self) -> bool:
        return all(member.learner.gives_probabilities() for member in self.seats)

    def result_pages(self, scene: Scene) -> list[Page]:
        return [Page(msg("Members"), [Picture(msg("Members"), lambda: self._sheet(scene))], printed=False)]

    def _sheet(self, scene: Scene) -> Sheet:
        part = scene.dataset.drawn.get("test") or scene.dataset.drawn["train"]
        lists = self._lists(scene.weights, scene.targets.heads)
        seats = self.seats[: len(lists)]
        shares = np.array([member.share for member in seats])
        errors = [np.square(forward(stages, part.x) - part.t).mean() for stages in [*lists, scene.stages]]
        return Sheet(
            [
                msg("share"),
                msg("test error") if "test" in scene.dataset.parts else msg("training error"),
                msg("network"),
            ],
            [
                np.append(shares / (shares.sum() or 1), 1),
                np.array(errors),
                [*(str(replace(one, share=1)) for one in seats), ""],
            ],
            [*(str(number) for number in range(1, len(seats) + 1)), msg("together")],
            digits=3,
            caption=msg("Mean squared errors, in scaled units."),
        )

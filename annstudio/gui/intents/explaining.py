"""The explanations that take a while. What comes of each goes into its run's options."""

from dataclasses import dataclass, replace
from weakref import WeakSet

from PySide6.QtCore import QObject

from annstudio.analysis.explain.conformal import with_intervals
from annstudio.analysis.explain.optimum import Optimum, goal_of, optimum
from annstudio.analysis.explain.shuffling import Shuffled, shuffled
from annstudio.analysis.explain.support import support_of
from annstudio.analysis.explain.target import targets_of
from annstudio.analysis.explain.what_if import dataset_of
from annstudio.analysis.explain.what_if_pictures import point_in, target_choice
from annstudio.core.figures import Options
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Dataset
from annstudio.gui.intents.background import Background
from annstudio.gui.record import Record
from annstudio.gui.state import State
from annstudio.training.model import Model
from annstudio.training.result import Result

SHUFFLED, OPTIMUM, INTERVALS_ERROR = "shuffled", "optimum", "intervals error"
"""Options that hold an outcome, or the Message that says why there is none."""
HELD, GOAL, NEAR = "held", "goal", "near"


@dataclass(frozen=True)
class Question:
    """What Best inputs is asked. An optimum is kept with its question, and shown only while that stands."""

    target: int
    goal: str
    held: dict[int, float]
    near: bool

    @classmethod
    def of(cls, model: Model, dataset: Dataset | None, options: Options) -> "Question":
        target, point = target_choice(model, options).value, point_in(model, dataset, options)
        levels = targets_of(model)[target].levels
        goal = options.get(GOAL, {}).get(target, levels[0] if levels else "max")
        return cls(target, goal, {at: float(point[at]) for at in options.get(HELD, ())}, options.get(NEAR, True))


class Explaining(QObject):
    def __init__(self, state: State, background: Background) -> None:
        super().__init__(state)
        self._state, self._background = state, background
        self._shuffled: WeakSet[Record] = WeakSet()

    def shuffle_once(self) -> None:
        """Unasked, and so not again after the user has cancelled it."""
        record = self._state.shown
        if record and record.result and record not in self._shuffled and SHUFFLED not in record.options:
            self.shuffle()

    def shuffle(self) -> None:
        """A network from a file has no rows of its own, and takes the open table's."""
        record = self._state.shown
        if record and (source := record.result or record.model):
            table = None if record.result else self._state.table

            def keep(outcome: Shuffled | Message) -> None:
                self._keep(record, {SHUFFLED: outcome})

            self._shuffled.add(record)
            self._background.start(msg("Shuffling the inputs…"), lambda: shuffled(source, table), keep, keep)

    def find_best_inputs(self) -> None:
        if not (record := self._state.shown) or not (model := record.model):
            return
        dataset = dataset_of(record.result)
        asked = Question.of(model, dataset, record.options)
        target = targets_of(model)[asked.target]

        def work() -> Optimum:
            support = support_of(dataset) if dataset else None
            return optimum(target, goal_of(target, asked.goal), asked.held, support, asked.near)

        def keep(outcome: Optimum | Message) -> None:
            self._keep(record, {OPTIMUM: (asked, outcome)})

        self._background.start(msg("Looking for the best inputs…"), work, keep, keep)

    def add_intervals(self, level: float) -> None:
        if not (record := self._state.shown) or not (result := record.result):
            return

        def work() -> Result:
            surer = with_intervals(result, level)
            surer.verdict  # noqa: B018  (worked out here, so that the window finds it ready)
            return surer

        self._keep(record, {INTERVALS_ERROR: None})
        self._background.start(
            msg("Working out the intervals…"),
            work,
            lambda surer: self._swap(record, surer),
            lambda error: self._keep(record, {INTERVALS_ERROR: error}),
        )

    def _swap(self, old: Record, result: Result) -> None:
        """A new record, since that is how a project knows that it has changed."""
        state, new = self._state, replace(old, result=result, model=result.model)
        state.runs, state.removed = (
            [new if one is old else one for one in records] for records in (state.runs, state.removed)
        )
        state.shown = new if state.shown is old else state.shown
        state.unsaved.add(new)
        state.runs_changed.emit()

    def _keep(self, record: Record, options: Options) -> None:
        record.choose(options)
        self._state.options_changed.emit()

"""Best inputs: a goal, the inputs to hold, and what the search finds."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit

from annstudio.analysis.explain.optimum import Optimum
from annstudio.analysis.explain.scope import against_best_inputs
from annstudio.analysis.explain.target import Target, targets_of
from annstudio.analysis.explain.what_if import answer_at, dataset_of
from annstudio.analysis.explain.what_if_pictures import POINT, point_in
from annstudio.core.arrays import Array
from annstudio.core.figures import Notice, Options
from annstudio.core.text import Message, msg, tr
from annstudio.gui.figures.card import Card
from annstudio.gui.intents import Session
from annstudio.gui.intents.explaining import GOAL, HELD, NEAR, OPTIMUM, Question
from annstudio.gui.record import Record
from annstudio.gui.tabs.answer_view import AnswerView
from annstudio.gui.tabs.explain.input_list import InputList
from annstudio.gui.tabs.explain.page import ExplainPage
from annstudio.gui.widgets import Combo, button, column, describe, label, panel, row, show_text, splitter
from annstudio.training.model import Model

_EXTREMES = ("max", "min")


class BestInputsPage(ExplainPage):
    title = msg("Best inputs")

    def __init__(self, session: Session, try_out: Callable[[Array], None]) -> None:
        super().__init__(session)
        self._found: Optimum | None = None
        self._levels: tuple[str, ...] = ()
        self.target, self.goal = Combo(), Combo()
        describe(self.target, tr("Target"))
        describe(self.goal, tr("Goal"), tr("What the answer should be"))
        self.target.activated.connect(lambda at: self._ask({"target": at}))
        self.goal.activated.connect(self._choose_goal)
        self.value = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.value.setFixedWidth(80)
        describe(self.value, tr("The value to hit"))
        self.value.textEdited.connect(self._aim_at)
        self.near = QCheckBox(tr("Stay near the training rows"))
        about = tr("Only try mixes of inputs like those that the network has seen. Elsewhere its answers are guesses.")
        describe(self.near, self.near.text(), about)
        self.near.clicked.connect(lambda checked: self._ask({NEAR: checked}))
        self.inputs = InputList(ticks=True)
        self.inputs.ticked.connect(self._hold)
        self.inputs.moved.connect(self._hold_at)
        about = tr("Search the training ranges for the inputs that serve the goal best")
        self.find_best = button(
            tr("Find the best inputs"), about, session.explaining.find_best_inputs, "target", "primary"
        )
        self._starters.append(self.find_best)
        self.value.returnPressed.connect(self.find_best.click)
        goal = row(self.goal, self.value, gap=4)
        goal.setStretch(0, 1)
        holding = label(tr("Tick the inputs to hold fixed"), "muted")
        side = column(self.target, goal, holding, self.inputs, self.near, self.find_best, margin=10, gap=6)
        side.setStretchFactor(self.inputs, 1)

        self.card, self.answer = Card(session), AnswerView()
        self.cautions, self.notes = label(role="caution", wrap=True), label(role="muted", wrap=True)
        about = tr("Set the sliders of What if to these inputs")
        self.try_out = button(
            tr("Try it in What if"), about, lambda: try_out(self._found.point) if self._found else None, "tune"
        )
        top = row(self.answer)
        top.setStretch(0, 1)
        top.addWidget(self.try_out, 0, Qt.AlignmentFlag.AlignTop)
        self._summary = panel(column(top, self.cautions, self.notes, margin=10, gap=2), "card")
        outcome = column(self._summary, self.card)
        outcome.setStretch(1, 1)
        self.setLayout(column(splitter(Qt.Orientation.Horizontal, (panel(side, "card"), 3), (panel(outcome), 7))))

    def objection(self, model: Model) -> Message | None:
        return against_best_inputs(model)

    def draw(self, record: Record, model: Model) -> None:
        dataset = dataset_of(record.result)
        question = Question.of(model, dataset, record.options)
        self.target.draw(model.targets.names, question.target)
        self.target.setVisible(len(model.targets.names) > 1)
        self._draw_goal(targets_of(model)[question.target], question.goal)
        self.near.setVisible(record.result is not None)
        self.near.setChecked(question.near)
        self.inputs.draw(model.inputs, point_in(model, dataset, record.options), question.held)

        asked, outcome = record.options.get(OPTIMUM, (None, None))
        if asked != question:
            outcome = msg("Choose a goal, then press “Find the best inputs”.")
        self._found = found = outcome if isinstance(outcome, Optimum) else None
        self._summary.setVisible(found is not None)
        self.card.draw(self.title, found.sheet(model.inputs) if found else Notice(outcome))
        if found:
            self.answer.ask(model, lambda: answer_at(model, found.point, dataset))
            show_text(self.cautions, found.cautions)
            show_text(self.notes, found.notes)

    def _draw_goal(self, target: Target, goal: str) -> None:
        name, self._levels = target.code.name, target.levels
        if target.levels:
            self.goal.draw(
                [tr("Most likely: {level}", level=level) for level in target.levels], target.levels.index(goal)
            )
        else:
            goals = [tr("Highest {name}", name=name), tr("Lowest {name}", name=name), tr("{name} equal to", name=name)]
            self.goal.draw(goals, _EXTREMES.index(goal) if goal in _EXTREMES else len(_EXTREMES))
        self.value.setVisible(hits := not target.levels and goal not in _EXTREMES)
        if (text := goal if hits else target.code.shown(target.code.fill)) != self.value.text():
            self.value.setText(text)

    def _choose_goal(self, at: int) -> None:
        self._aim_at((self._levels or (*_EXTREMES, self.value.text()))[at])

    def _aim_at(self, goal: str) -> None:
        self._ask({GOAL: {**self._options().get(GOAL, {}), self.target.currentIndex(): goal}})

    def _hold(self, position: int, held: bool) -> None:
        others = set(self._options().get(HELD, ())) - {position}
        self._ask({HELD: frozenset(others | {position} if held else others)})

    def _hold_at(self, position: int, value: float) -> None:
        self._ask({POINT: {**self._options().get(POINT, {}), position: value}})
        self._hold(position, True)

    def _options(self) -> Options:
        return self._session.shown.options if self._session.shown else {}

    def _ask(self, options: Options) -> None:
        self._session.running.set_options(options)

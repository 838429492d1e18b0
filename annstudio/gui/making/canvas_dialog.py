"""The dialog in which points or a curve are drawn, while a network learns them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from annstudio.core.errors import AnnError
from annstudio.core.figures import Layer, Plot
from annstudio.core.text import Message, Text, counted, tr
from annstudio.data.making.shapes import SHAPES, Shape
from annstudio.data.making.sketch import Mode, Sketch
from annstudio.gui import theme
from annstudio.gui.figures.key import key_html
from annstudio.gui.intents import Session
from annstudio.gui.making.canvas import Canvas, Tool
from annstudio.gui.making.drafts import Draft
from annstudio.gui.making.responder import Responder
from annstudio.gui.settings_form import SettingsForm
from annstudio.gui.widgets import (
    STRETCH,
    Combo,
    button,
    column,
    describe,
    label,
    panel,
    pills,
    row,
    scrolling,
    show_text,
)
from annstudio.networks.base import Network, Task
from annstudio.training.assessment import Verdict
from annstudio.training.sketching import kinds_for, network_for

_MOST_UNDONE = 200
_TOOL_ICONS = {
    Tool.POINT: "cursor-default-click-outline",
    Tool.PENCIL: "draw",
    Tool.SPRAY: "spray",
    Tool.ERASER: "eraser",
}


def draw_data(window: QWidget, session: Session) -> None:
    CanvasDialog(window, session).open()


class CanvasDialog(Draft):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, tr("Draw data"))
        self.resize(1040, 660)
        mode = Mode.CLUSTERS if session.network.task is Task.CLUSTER else Mode.CLASSES
        self.sketch = SHAPES[mode][0].sketch(mode)
        self.network = network_for(mode, session.network)
        self._done: list[Sketch] = []
        self._undone: list[Sketch] = []
        self._by_hand = False
        self._behind: Sequence[Layer] = ()
        self._mistyped: dict[str, Message] = {}
        self._responder = Responder(self)
        self._responder.answered.connect(self._answered)
        self._responder.failed.connect(self._unanswered)
        self.finished.connect(self._responder.stop)

        body = row(self._easel(), self._sidebar(), gap=12)
        body.setStretch(0, 1)
        hint = tr("Click to add a point, drag to move it, and right-click to remove it.")
        self.count = label(role="muted")
        footer = row(self.count, label(hint, "muted"), STRETCH, self.cancel, self.ok, gap=12)
        self.setLayout(column(body, footer, margin=12))
        self._show(anew=True)
        self.canvas.setFocus()

    def _easel(self) -> QWidget:
        self.modes = pills(tr("What to draw"), tr("Points of several classes, points without a class, or a curve"))
        for mode in Mode:
            self.modes.addTab(str(mode.value))
        self.modes.currentChanged.connect(lambda at: self._choose_mode(list(Mode)[at]))
        self.shapes = QMenu(self)
        start = button(
            tr("Start from##a shape"), tr("Begin with a ready-made shape, or with the open table"), lambda: None
        )
        start.setMenu(self.shapes)
        self.undo = button("", tr("Undo"), partial(self._step, self._done, self._undone), "undo")
        self.redo = button("", tr("Redo"), partial(self._step, self._undone, self._done), "redo")
        self.undo.setShortcut(QKeySequence.StandardKey.Undo)
        self.redo.setShortcut(QKeySequence.StandardKey.Redo)
        self.clear = button(
            tr("Clear"), tr("Remove every point"), lambda: self._change(self.sketch.without(slice(None)), anew=True)
        )
        helps = {
            Tool.POINT: tr("Click to add a point, or drag one"),
            Tool.PENCIL: tr("Draw the curve freehand. It replaces the points that it passes over"),
            Tool.SPRAY: tr("Scatter points along a stroke"),
            Tool.ERASER: tr("Rub points out"),
        }
        self.tools: dict[Tool, QPushButton] = {}
        for tool in Tool:
            self.tools[tool] = one = button(
                tool.value, helps[tool], partial(self._choose_tool, tool), _TOOL_ICONS[tool]
            )
            one.setCheckable(True)
            one.setStyleSheet(f":checked {{ background: {theme.current().selected} }}")
        self.level = Combo(10)
        describe(self.level, tr("Class"), tr("The class of new points. The keys 1 to 9 choose it too."))
        self.canvas = Canvas()
        keys = tr("The arrow keys move the ring, Space uses the tool, Shift with an arrow drags, and Delete removes.")
        self.canvas.setAccessibleName(tr("Canvas"))
        self.canvas.setAccessibleDescription(keys)
        self.canvas.edited.connect(self._edited)
        self.canvas.refused.connect(lambda error: show_text(self.problem, [error]))
        self.level.currentIndexChanged.connect(lambda at: setattr(self.canvas, "level", max(at, 0)))
        for at in range(9):
            QShortcut(QKeySequence(str(at + 1)), self.canvas, partial(self._choose_level, at))
        self._key = label(role="muted", wrap=True)
        self._key.setTextFormat(Qt.TextFormat.RichText)
        self._keys = keys
        top = row(self.modes, STRETCH, start, self.clear, self.undo, self.redo, gap=6)
        tools = row(*self.tools.values(), self.level, STRETCH, gap=6)
        layout = column(top, tools, self.canvas, self._key, margin=10)
        layout.setStretchFactor(self.canvas, 1)
        return panel(layout, "card")

    def _sidebar(self) -> QWidget:
        self.kind = Combo()
        describe(self.kind, tr("Network"), tr("The network that learns as you draw"))
        self.kind.activated.connect(lambda: self._set_network(self._network_of(self.kind.currentData())))
        self.form = SettingsForm(self._mistyped)
        self.form.changed.connect(self._set_network)
        self.tested = QCheckBox(tr("Hold out points for testing"))
        describe(self.tested, self.tested.text(), tr("Keep some points from the network, for an honest verdict"))
        self.tested.toggled.connect(self._train)
        self.verdict, self.problem = label(role="heading", wrap=True), label(role="error", wrap=True)
        self.notes = label(role="caution", wrap=True)
        settings = scrolling(panel(column(self.form, STRETCH)))
        words = (self.tested, panel(role="rule"), self.notes, self.problem, self.verdict)
        side = panel(column(label(tr("Network"), "heading"), self.kind, settings, *words, margin=10), "card")
        side.setFixedWidth(290)
        return side

    @property
    def has_handiwork(self) -> bool:
        return self._by_hand and bool(len(self.sketch.points))

    def _network_of(self, key: str) -> Network:
        session = self._session
        return session.network if key == session.network.key else session.preparing.network_of(key)

    def _set_network(self, network: Network) -> None:
        if network.key != self.network.key:
            self._mistyped.clear()
        self.network = network
        self.form.draw(network)
        self._train()

    def _choose_mode(self, mode: Mode) -> None:
        """What the user has drawn or brought stays. A ready-made shape gives way to one that suits."""
        if mode is not self.sketch.mode:
            own = self._by_hand or self.sketch.axes != Sketch().axes
            self._change(replace(self.sketch, mode=mode) if own else SHAPES[mode][0].sketch(mode), anew=True)

    def _choose_tool(self, tool: Tool) -> None:
        self.canvas.tool = tool
        for own, one in self.tools.items():
            one.setChecked(own is tool)

    def _choose_level(self, at: int) -> None:
        self.level.setCurrentIndex(min(at, self.level.count() - 1))

    def _take_shape(self, shape: Shape) -> None:
        self._change(shape.sketch(self.sketch.mode), anew=True)

    def _take_table(self) -> None:
        session = self._session
        assert session.table is not None
        roles = replace(session.roles, targets=()) if session.network.task is Task.CLUSTER else session.roles
        task = "classify" if session.network.task is Task.CLASSIFY else session.setup.task
        try:
            self._change(Sketch.of(session.table, roles, task), anew=True)
        except AnnError as error:
            show_text(self.problem, [error.message])

    def _edited(self, sketch: Sketch, begins: bool) -> None:
        self._by_hand = True
        self._change(sketch, remember=begins)

    def _change(self, sketch: Sketch, remember: bool = True, anew: bool = False) -> None:
        if remember:
            self._done[:] = [*self._done[-_MOST_UNDONE:], self.sketch]
            self._undone.clear()
        self.sketch = sketch
        self._show(anew)

    def _step(self, source: list[Sketch], target: list[Sketch]) -> None:
        target.append(before := self.sketch)
        self.sketch = source.pop()
        self._show(
            anew=(before.mode, before.axes, before.levels) != (self.sketch.mode, self.sketch.axes, self.sketch.levels)
        )

    def _show(self, anew: bool) -> None:
        sketch = self.sketch
        if anew:
            self._responder.stop()
            self._behind = ()
            self._show_mode()
        self.canvas.show_sketch(sketch, self._behind)
        self.count.setText(str(counted(len(sketch.points), "{n} point.", "{n} points.")))
        self.undo.setEnabled(bool(self._done))
        self.redo.setEnabled(bool(self._undone))
        self.ok.setEnabled(not sketch.lack)
        self._train()

    def _show_mode(self) -> None:
        sketch, mode = self.sketch, self.sketch.mode
        self.modes.setCurrentIndex(list(Mode).index(mode))
        self.shapes.clear()
        for shape in SHAPES[mode]:
            self.shapes.addAction(str(shape.title), partial(self._take_shape, shape))
        self.shapes.addSeparator()
        self.shapes.addAction(tr("The open table"), self._take_table).setEnabled(self._session.table is not None)
        self.tools[Tool.PENCIL].setVisible(mode is Mode.CURVE)
        stays = self.canvas.tool is not Tool.PENCIL or mode is Mode.CURVE
        self._choose_tool(self.canvas.tool if stays else Tool.POINT)
        self.level.clear()
        for at, name in enumerate(sketch.levels):
            self.level.addItem(theme.icon("circle", theme.current().colour(at).name()), tr("Class {name}", name=name))
        self.level.setVisible(mode is Mode.CLASSES)
        self.tested.setVisible(mode is not Mode.CLUSTERS)
        self.kind.clear()
        for kind in kinds_for(mode):
            self.kind.addItem(str(kind.title), kind.key)
        if type(self.network) not in kinds_for(mode):
            self._mistyped.clear()
            self.network = network_for(mode, self._session.network)
        self.kind.setCurrentIndex(self.kind.findData(self.network.key))
        self.form.draw(self.network)
        show_text(self.notes, sketch.notes)

    def _train(self) -> None:
        self.problem.hide()
        if lack := self.sketch.lack:
            self._responder.stop()
            self._draw_answer((), lack)
        else:
            # The old verdict stays, greyed, so that the panel does not jump with every point.
            self.verdict.setEnabled(False)
            self.verdict.setText(self.verdict.text() or tr("Learning…"))
            self._responder.ask(self.sketch, self.network, self.tested.isChecked())

    def _answered(self, layers: Sequence[Layer], verdict: Verdict | None) -> None:
        self._draw_answer(layers, str(replace(verdict, sentences=verdict.sentences[:2])) if verdict else None)

    def _unanswered(self, error: Message) -> None:
        self._draw_answer((), "")
        show_text(self.problem, [error])

    def _draw_answer(self, layers: Sequence[Layer], words: Text | None) -> None:
        self._behind = layers
        self.canvas.show_sketch(self.sketch, layers)
        self._key.setText(key_html(Plot(layers, caption=self._keys)))
        if words is not None:
            self.verdict.setText(str(words))
            self.verdict.setEnabled(True)

    def _confirm(self) -> None:
        self._use(self.sketch.table(), self.sketch.setup(), self.network)

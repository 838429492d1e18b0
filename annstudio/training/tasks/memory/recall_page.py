"""The Recall page: pick or paint a probe, damage it, and watch it settle beside the energy."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import (
    Axis,
    Bars,
    Button,
    Choice,
    Control,
    Curve,
    Labels,
    Layer,
    Options,
    Page,
    Picture,
    Plot,
    Points,
    Slider,
)
from annstudio.core.text import Message, Text, msg
from annstudio.networks.memory.base import Trace
from annstudio.training.tasks.memory.scoring import NOISE
from annstudio.training.tasks.memory.sheet import ACROSS, DOWN, drawn
from annstudio.training.tasks.memory.store import Store, flipped
from annstudio.training.tasks.memory.surface import is_flat, surface

_FIRST_START = (-0.3, 0.8)


def recall_page(store: Store, options: Options) -> Page:
    if is_flat(store):
        probe = np.array(options.get("start", _FIRST_START))
        replay = Replay(store, probe, options)
        picture = Picture(replay.outcome[0], lambda: _paths(replay))
        return Page(msg("Recall"), [picture, _progress(replay)])

    controls: list[Control] = []
    # An option for each painted cell: strokes come faster than redraws, and so must not build on the drawn probe.
    painted = [f"cell {cell}" for cell in range(max(len(store.cue.codes), len(store.answer.codes)))]
    if backwards := store.backwards():
        way = Choice.of(options, "way", msg("From"), [msg("cue"), msg("answer")])
        controls.append(replace(way, resets=("step", *painted)))
        store = backwards if way.value else store
    source = Choice.of(options, "probe", msg("Probe"), [*store.names, msg("empty grid")])
    empty = source.value == len(store.names)
    noise = Slider.of(options, "noise", msg("Noise %"), 0, 50, 0 if empty else round(100 * NOISE))
    hidden = Slider.of(options, "hidden", msg("Hide %"), 0, 100, 0)
    draw = options.get("draw", 0)
    controls += [
        replace(source, resets=("step", *painted)),
        replace(noise, resets=("step",)),
        replace(hidden, resets=("step",)),
    ]

    cells = store.cues.shape[1]
    clean = np.full(cells, -1.0) if empty else store.cues[source.value]
    probe = flipped(clean[None], round(noise.value * cells / 100), np.random.default_rng([draw, source.value]))[0]
    probe[cells - round(hidden.value * cells / 100) :] = 0
    probe = np.array([options.get(name, value) for name, value in zip(painted, probe, strict=False)])
    replay = Replay(store, probe, options)
    again = Button("again", msg("New noise"), {"draw": draw + 1, "step": None, **dict.fromkeys(painted)})
    picture = Picture(replay.outcome[0], lambda: replace(_grids(replay), controls=[again]))
    return Page(msg("Recall"), [picture, _progress(replay)], controls)


@dataclass(frozen=True, eq=False)
class Replay:
    """One recall, at the step that the user is looking at."""

    store: Store
    probe: Array
    options: Options

    @cached_property
    def trace(self) -> Trace:
        return self.store.memory.trace(self.store.weights, self.probe)

    @cached_property
    def step(self) -> Slider:
        return Slider.of(self.options, "step", msg("Step"), 0, len(self.trace.states) - 1, 0, plays=True)

    def answer(self, step: int) -> Array:
        return self.store.memory.answer_in(self.store.weights, self.trace.states[step])

    @cached_property
    def outcome(self) -> tuple[Message, Message | None]:
        """Where the recall ends, as a heading and any details."""
        if not self.trace.at_rest:
            return msg("It never comes to rest"), None
        ending = self.store.ending(self.probe, self.answer(-1))
        if ending.fault:
            return msg("It ends in a spurious state"), msg("This is {fault}.", fault=ending.fault)
        return msg("It reaches “{name}”", name=self.store.names[ending.nearest]), None


def _grids(replay: Replay) -> Plot:
    store, step = replay.store, replay.step.value
    grid = store.cue_grid
    shown = [(msg("probe"), grid, replay.probe)]
    if store.backwards():
        shown.append((msg("echo"), grid, replay.trace.states[step, : len(replay.probe)]))
    shown.append((msg("recalled##pattern"), store.answer_grid, replay.answer(step)))
    gap = max(grid.columns, grid.rows) / 6
    widths = np.array([own.columns for _, own, _ in shown])
    lefts = np.cumsum(widths + gap) - widths - gap
    titles: list[Text] = [title for title, _, _ in shown]
    layers: list[Layer] = [drawn(own, cells, left) for (_, own, cells), left in zip(shown, lefts, strict=True)]
    layers.append(Labels(lefts + widths / 2, np.full(len(shown), -(lefts[-1] + widths[-1]) / 25), titles))
    ink = replay.options.get("ink", 1.0)

    def drag(x: float, y: float) -> Options:
        cell = grid.cell_at(x, y)
        return {} if cell is None else {f"cell {cell}": ink, "ink": ink, "step": None}

    def click(x: float, y: float) -> Options:
        nonlocal ink
        if (cell := grid.cell_at(x, y)) is not None:
            ink = -1.0 if replay.probe[cell] > 0 else 1.0
        return drag(x, y)

    return Plot(
        layers,
        ACROSS,
        DOWN,
        equal=True,
        on_click=click,
        on_drag=drag,
        caption=replay.outcome[1] or msg("Click or drag to paint the probe."),
        caption_printed=bool(replay.outcome[1]),
    )


def _paths(replay: Replay) -> Plot:
    def start(x: float, y: float) -> Options:
        coded = replay.store.cue.code([np.array([x]), np.array([y])])[0]
        return {"start": tuple(coded.clip(-1, 1).tolist()), "step": None}

    plot = surface(replay.store, replay.trace.states[: replay.step.value + 1])
    return replace(plot, on_click=start, on_drag=start, caption=msg("Click to start a path."), caption_printed=False)


def _progress(replay: Replay) -> Picture:
    store = replay.store
    if (energies := store.memory.energy(store.weights, replay.trace.states)) is None:
        return Picture(msg("Overlap with each pattern"), lambda: _overlaps(replay))
    steps, now = np.arange(len(energies)), replay.step.value
    layers: list[Layer] = [
        Curve(steps, energies, "train", style="faint"),
        Curve(steps[: now + 1], energies[: now + 1], "train"),
        Points(steps[now : now + 1], energies[now : now + 1], "train"),
    ]
    return Picture(msg("Energy"), lambda: Plot(layers, Axis(msg("Step"), whole=True), controls=[replay.step]))


def _overlaps(replay: Replay) -> Plot:
    store = replay.store
    overlaps = store.answers @ replay.answer(replay.step.value) / store.answers.shape[1]
    bars = Bars(np.arange(len(overlaps)), overlaps, 0.7, "train")
    return Plot([bars], Axis(names=store.names), Axis(limits=(-1.05, 1.05)), controls=[replay.step])

"""A memory's pictures, other than those of the Recall page."""

from itertools import product
from math import ceil, sqrt

import numpy as np

from annstudio.core.arrays import thinned
from annstudio.core.figures import Axis, Curve, Image, Labels, Layer, Page, Picture, Plot, Points, Sheet
from annstudio.core.text import Text, msg
from annstudio.training.tasks.memory.scoring import NOISE, affordable, noisy_probes, recalled
from annstudio.training.tasks.memory.sheet import ACROSS, DOWN, strip
from annstudio.training.tasks.memory.store import Store
from annstudio.training.tasks.memory.surface import is_flat, surface

_MOST_TRIED = 10
_MOST_SHOWN = 40
_MOST_PIXELS = 200
_PROBES_PER_LEVEL = 40
_LONGEST_NAME = 10


def _weights_picture(store: Store) -> Picture:
    def draw() -> Plot:
        w = store.weights["W"]
        shown = w[np.ix_(thinned(w.shape[0], _MOST_PIXELS), thinned(w.shape[1], _MOST_PIXELS))]
        reach = float(abs(shown).max()) or 1.0
        extent = (0.5, w.shape[1] + 0.5, 0.5, w.shape[0] + 0.5)
        return Plot(
            [Image(shown, extent, "diverging", (-reach, reach), msg("weight"))],
            Axis(msg("From neuron"), whole=True, limits=extent[:2]),
            Axis(msg("To neuron"), whole=True, limits=extent[2:], inverted=True),
        )

    return Picture(msg("Weights"), draw)


def live_pictures(store: Store) -> list[Picture]:
    if is_flat(store):
        return [Picture(msg("Paths on the energy surface"), lambda: surface(store))]
    return [
        _weights_picture(store),
        Picture(msg("Noisy probes, and what is recalled from them"), lambda: _trials(store)),
    ]


def other_pages(store: Store) -> list[Page]:
    return [
        Page(msg("Patterns"), [Picture(msg("Stored patterns"), lambda: _gallery(store))]),
        Page(
            msg("Capacity"),
            [
                Picture(msg("Recall against noise"), lambda: _against_noise(store)),
                Picture(msg("How alike the patterns are"), lambda: _likeness(store)),
            ],
        ),
        Page(
            msg("Weights"),
            [_weights_picture(store), Picture(msg("As numbers"), lambda: _numbers(store))],
            printed=False,
        ),
    ]


def _numbers(store: Store) -> Sheet:
    w = store.weights["W"]
    hidden: list[Text] = [msg("hidden {n}", n=unit + 1) for unit in range(w.shape[1] - len(store.cue.codes))]
    bias = [store.weights["b"]] if "b" in store.weights else []
    return Sheet(
        [*store.cue.names, *hidden, *(msg("bias") for _ in bias)],
        [column.round(12) for column in (*w.T, *bias)],
        [*store.answer.names, *hidden],
        caption=msg("A row for each receiving neuron. Cells count as −1 and 1."),
    )


def _pitch(store: Store) -> int:
    widest = max(store.cue_grid.columns, store.answer_grid.columns)
    return widest + 2 * ceil(widest / 10)


def _trials(store: Store) -> Plot:
    count, cells = store.cues.shape
    sources, probes = noisy_probes(store, round(NOISE * cells), min(count, affordable(store, _MOST_TRIED)))
    answers, pitch = store.recall(probes), _pitch(store)
    right = (answers == store.answers[sources]).all(axis=1)
    gap = pitch / 4
    centres, between = (np.arange(len(probes)) + 0.5) * pitch, np.full(len(probes), store.cue_grid.rows + gap)
    layers: list[Layer] = [
        strip(store.cue_grid, probes, pitch, 0),
        strip(store.answer_grid, answers, pitch, store.cue_grid.rows + 2 * gap),
        Points(centres[right], between[right], "good", msg("recalled"), size=9),
        Points(centres[~right], between[~right], "bad", msg("not recalled"), "cross", 10),
    ]
    return Plot(layers, ACROSS, DOWN, equal=True)


def _gallery(store: Store) -> Plot:
    count, pitch = min(len(store.cues), _MOST_SHOWN), _pitch(store)
    sides = [(store.cue_grid, store.cues)]
    if store.cue.names != store.answer.names:
        sides.append((store.answer_grid, store.answers))
    tall = sum(grid.rows + 1 for grid, _ in sides)
    heading = max(tall, pitch) / 4
    lines = max(1, round(sqrt(count * pitch / (tall + heading) / 3)))
    across = ceil(count / lines)
    layers: list[Layer] = []
    for line, first in enumerate(range(0, count, across)):
        top = line * (tall + heading) + heading
        for grid, patterns in sides:
            layers.append(strip(grid, patterns[first : min(first + across, count)], pitch, top))
            top += grid.rows + 1
    y, x = np.array(list(product(range(lines), range(across)))[:count]).T
    names = [_shortened(str(name)) for name in store.names[:count]]
    layers.append(Labels((x + 0.5) * pitch, y * (tall + heading) + heading / 2, names))
    caption = msg("The first {n} of {all}.", n=count, all=len(store.cues)) if count < len(store.cues) else ""
    return Plot(layers, ACROSS, DOWN, equal=True, caption=caption)


def _against_noise(store: Store) -> Plot:
    cells = store.cues.shape[1]
    flips = np.unique(np.linspace(0, cells / 2, 11).round().astype(int))
    tries = affordable(store, _PROBES_PER_LEVEL)
    shares = [recalled(store, *noisy_probes(store, count, tries)).mean() for count in flips]
    x, y = 100 * flips / cells, 100 * np.array(shares)
    return Plot(
        [Curve(x, y, "train"), Points(x, y, "train")],
        Axis(msg("Cells flipped (%)")),
        Axis(msg("Recalled exactly (%)"), limits=(-4, 104)),
        caption=msg("{n} probes at each point.", n=tries),
    )


def _likeness(store: Store) -> Plot:
    count, cells = store.cues.shape
    extent = (-0.5, count - 0.5, -0.5, count - 0.5)
    return Plot(
        [Image(store.cues @ store.cues.T / cells, extent, "diverging", (-1, 1), msg("overlap"))],
        Axis(names=store.names),
        Axis(names=store.names, inverted=True),
        caption=msg("Patterns with an overlap near 0 disturb each other least."),
    )


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"

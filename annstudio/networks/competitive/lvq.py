"""Learning vector quantisation: prototypes that each stand for a class. A row gets the class of the nearest."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights, thinned
from annstudio.core.errors import SettingError
from annstudio.core.figures import Page, Picture
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Family, Network, Planning, Scene, Schedule, Task, epochs_setting
from annstudio.networks.competitive import kohonen
from annstudio.networks.competitive.sizing import tried_units
from annstudio.networks.pictures.prototypes import answering_prototypes, prototypes_page
from annstudio.networks.single_layer.row_order import one_pass, order_setting
from annstudio.numerics.blocks import row_blocks, row_major
from annstudio.numerics.compiled import compiled, fetch_ahead
from annstudio.numerics.distances import k_means, nearest
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Affine, Distance, Stage


@compiled
def lvq_pass(w: Array, owners: Indices, x: Array, classes: Indices, order: Indices, rate: float, window: float) -> None:
    """LVQ1, with no window: the nearest prototype moves by +α(p − w) if its class is right, and by −α(p − w) if not.

    LVQ2.1: the two nearest move so, if just one is right and d₁ / d₂ > (1 − window) / (1 + window).
    """
    units, inputs = w.shape
    for at, row in enumerate(order):
        fetch_ahead(x, order, at)
        first, second, least, next_least = 0, 0, np.inf, np.inf
        for unit in range(units):
            square = 0.0
            for i in range(inputs):
                square += (x[row, i] - w[unit, i]) ** 2
            if square < least:
                first, second, least, next_least = unit, first, square, least
            elif square < next_least:
                second, next_least = unit, square
        step = rate if owners[first] == classes[row] else -rate
        if window:
            one_is_right = (owners[first] == classes[row]) != (owners[second] == classes[row])
            if not one_is_right or least <= next_least * ((1 - window) / (1 + window)) ** 2:
                continue
            for i in range(inputs):
                w[second, i] -= step * (x[row, i] - w[second, i])
        for i in range(inputs):
            w[first, i] += step * (x[row, i] - w[first, i])


@dataclass(frozen=True, kw_only=True)
class Lvq(Network):
    key = "lvq"
    title = msg("LVQ")
    summary = msg("Classifies by the nearest prototype, which right answers attract and wrong ones repel.")
    aliases = ("newlvq", "lvqnet")
    family = Family.COMPETITIVE
    rank = 2
    task = Task.CLASSIFY

    units: int | None = setting(
        None,
        msg("Prototypes##how many"),
        msg("Shared among the classes by their sizes, with at least one each. Automatic: chosen by trials."),
        low=2,
        high=10_000,
        matlab="hiddenSize",
    )
    rule: str = setting(
        "1",
        msg("Rule"),
        msg("LVQ2.1 moves the two prototypes on either side of a border. It follows half the epochs of LVQ1."),
        choices={"1": msg("LVQ1"), "2.1": msg("LVQ1, then 2.1")},
        matlab="learnlv1, learnlv2",
    )
    start: str = setting(
        "kmeans",
        msg("Start from"),
        msg("k-means within each class starts near the answer. From the middle, as in MATLAB, there is more to watch."),
        choices={"kmeans": msg("k-means"), "middle": msg("the middle")},
        matlab="midpoint",
    )
    epochs: int | None = epochs_setting(None)
    goal: float = setting(
        0.0,
        msg("Error goal"),
        msg("Stop when no more than this share of training rows is wrong. With 0, all epochs run."),
        low=0,
        high=1,
        matlab="goal",
    )
    rate: float | None = kohonen.rate_setting("lvqLR")
    cooling: float = kohonen.cooling_setting()
    window: float = setting(
        0.25,
        msg("Window"),
        msg("How near a border a row must lie for LVQ2.1 to learn from it."),
        low=0.01,
        high=1,
        matlab="window",
        advanced=True,
    )
    order: str | None = order_setting()

    def check(self, problem: Problem) -> list[Message]:
        kohonen.require_measurable(problem, self.units or 512)
        if self.units and self.units < (classes := len(_classes(problem.train.t, problem.heads)[0])):
            raise SettingError(msg("Each of the {n} classes needs a prototype. Use at least {n}.", n=classes))
        return []

    def plan(self, problem: Problem, planning: Planning) -> Self:
        if not (units := self.units or kohonen.given_units(planning)):
            trial = replace(self, start="kmeans", epochs=2, goal=0.0)
            classes = max(len(_classes(problem.train.t, problem.heads)[0]), 2)
            units = tried_units(problem, planning, classes, lambda count: replace(trial, units=count), True)
        return replace(
            self,
            units=max(units, 2),
            epochs=kohonen.suitable_epochs(problem.rows, 40) if self.epochs is None else self.epochs,
            rate=self.rate or kohonen.suitable_rate(problem.rows, units, 0.03),
        )

    def schedule(self) -> Schedule:
        return Schedule(self.epochs, self.goal or -np.inf)

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        assert self.units
        x, (examples, classes) = problem.train.x, _classes(problem.train.t, problem.heads)
        cuts = np.rint(np.cumsum(np.bincount(classes)) / len(x) * (self.units - len(examples))).astype(np.intp)
        counts = 1 + np.diff(cuts, prepend=0)
        if self.start == "middle":
            w = kohonen.mid_range(x, self.units)
        else:
            members = (np.flatnonzero(classes == own) for own in range(len(examples)))
            samples = (x[rows[thinned(len(rows), 5000)]] for rows in members)
            w = np.vstack([k_means(rows, count, rng, 8) for rows, count in zip(samples, counts, strict=True)])
        return {"W": np.ascontiguousarray(w), "classes": problem.train.t[examples].repeat(counts, axis=0)}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        assert self.rate and self.epochs is not None
        w, x = weights["W"], row_major(problem.train.x)
        owners, classes = np.split(
            _classes(np.vstack([weights["classes"], problem.train.t]), problem.heads)[1], [len(w)]
        )
        wrong, ceiling = self.measure(problem.train, problem.heads), 1e6 * max(x.max(), -x.min(), abs(w).max(), 1)
        yield Step(error := wrong(weights), error)
        for epoch, rate in enumerate(kohonen.cooled(self.rate, self.cooling, self.epochs)):
            window = self.window if self.rule == "2.1" and 2 * epoch >= self.epochs else 0.0
            for rows in one_pass(len(x), w.size, self.order, rng):
                lvq_pass(w, owners, x, classes, rows, rate, window)
            # Repulsion can fling prototypes away for ever, which a share of wrong rows would never show.
            yield Step(error := wrong(weights) if abs(w).max() < ceiling else np.inf, error)
        return kohonen.PLANNED

    def stages(self, weights: Weights, heads: Heads) -> list[Stage]:
        classes = weights["classes"]
        return [Distance(weights["W"]), Activate("compet"), Affine(classes.T, np.zeros(classes.shape[1]))]

    def error_name(self, problem: Problem) -> Message:
        return msg("Share of rows wrong")

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        def wrong(weights: Weights) -> float:
            return float((weights["classes"][nearest(samples.x, weights["W"])[0]] != samples.t).any(axis=1).mean())

        return wrong

    def portrait(self, scene: Scene) -> Picture:
        return answering_prototypes(scene, scene.weights["W"], scene.weights["classes"])

    def result_pages(self, scene: Scene) -> list[Page]:
        return [prototypes_page(scene, scene.weights["W"], scene.weights["classes"])]


def _classes(t: Array, heads: Heads) -> tuple[Indices, Indices]:
    """A row of each class, and each row's class. With several targets, each combination that occurs is a class."""
    classes = np.zeros(len(t), np.intp)
    for head in heads:
        pairs = classes * head.classes + np.concatenate([head.winners(t[rows]) for rows in row_blocks(*t.shape)])
        classes = (np.cumsum(np.bincount(pairs) > 0) - 1)[pairs]
    examples = np.empty(classes.max() + 1, np.intp)
    examples[classes] = np.arange(len(t))
    return examples, classes

"""The starting weights of a BP network: drawn at random, or bred from many such draws."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.dataset import Problem
from annstudio.networks.multilayer.bp_inputs import InputView
from annstudio.numerics import initial
from annstudio.numerics.evolution import genetic, swarm
from annstudio.numerics.layers import Layers
from annstudio.numerics.objective import flattened, share_memory
from annstudio.numerics.trainers import Local

if TYPE_CHECKING:
    from annstudio.networks.multilayer.bp import Bp

SEARCHES = {"ga": genetic, "pso": swarm}
_ROWS_JUDGED = 2000


def starting_weights(network: "Bp", problem: Problem, view: InputView | None, rng: np.random.Generator) -> Weights:
    x = problem.train.x
    low, high = view.span(x) if view else (x.min(axis=0), x.max(axis=0))
    layers = network.layers(len(low), problem.heads)
    weights = _within(network, layers, low, high, rng)
    if network.initialise in SEARCHES:
        checkpoint(msg("Searching for starting weights…"))
        judged = problem.train.take(thinned(problem.rows, _ROWS_JUDGED))
        objective = network.objective(replace(judged, x=view.rows(judged.x)) if view else judged, problem.heads)
        others = (_within(network, layers, low, high, rng) for _ in range(network.population - 1))
        points = np.array([flattened(member) for member in (weights, *others)])
        share_memory(weights)[:] = SEARCHES[network.initialise](objective.cost, points, network.generations, rng)
    return view.outer(weights) if view else weights


def drawn(network: "Bp", problem: Problem, rng: np.random.Generator) -> Weights:
    """One random draw for these rows as they are, with no search."""
    x = problem.train.x[thinned(problem.rows, _ROWS_JUDGED)]
    return _within(network, network.layers(problem.inputs, problem.heads), x.min(axis=0), x.max(axis=0), rng)


def _within(network: "Bp", layers: Layers, lowest: Array, highest: Array, rng: np.random.Generator) -> Weights:
    # Local BP compares weights with inputs. Among Nguyen-Widrow's long vectors, the same few would always win.
    tiled = layers.hidden.active and not isinstance(network.trainer, Local)
    method = network.initialise
    if method is None or method in SEARCHES:
        method = "nguyen-widrow" if tiled else "glorot"
    if method == "varied":
        method = "nguyen-widrow" if tiled and rng.random() < 0.5 else "glorot"
    weights = {}
    for number, (before, units) in enumerate(pairwise(layers.sizes), 1):
        if method == "glorot":
            layer = initial.glorot(units, before, rng)
        elif method == "nguyen-widrow":
            transfer = layers.outputs[0][1] if number == len(layers.sizes) - 1 else layers.hidden
            low, high = (lowest, highest) if number == 1 else (np.full(before, end) for end in layers.hidden.reach)
            layer = initial.nguyen_widrow(units, low, high, transfer, rng)
        else:
            layer = initial.uniform(units, before, 1 if method == "uniform" else 2.4 / before, rng)
        weights[f"W{number}"], weights[f"b{number}"] = layer
    return weights

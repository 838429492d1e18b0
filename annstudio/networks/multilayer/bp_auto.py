"""Settles the automatic settings of a BP network, from the training rows alone and never from the clock."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from annstudio.data.dataset import Problem
from annstudio.networks.base import Planning
from annstudio.networks.multilayer.bp_weights import hidden_sizes
from annstudio.numerics.trainers import Adam, Br, Lbfgs, Trainer

if TYPE_CHECKING:
    from annstudio.networks.multilayer.bp import Bp

B = TypeVar("B", bound="Bp")

WORST_AVERAGED = 3.0
"""A start whose error is more than this times the best one's is left out of the average."""


def uses_validation(rows: int) -> bool:
    return rows >= 10_000


def settle(network: B, problem: Problem, planning: Planning) -> B:
    if planning.start is not None:
        network = replace(network, hidden=network.hidden or hidden_sizes(planning.start) or None, restarts=1)
    if isinstance(network.trainer, Trainer):
        return _unless_set(network, hidden=(10,))
    network = _unless_set(network, keep="best" if network.hidden else "average", restarts=3)
    network = _unless_set(network, hidden=(32,) if problem.classifies else (20,))
    weights = network.layers(problem.inputs, problem.heads).count
    if problem.validation is not None and uses_validation(problem.rows):
        return replace(_unless_set(network, epochs=100), trainer=Adam(batch=128))
    if problem.classifies or network.loss == "absolute" or network.decay or weights > 600:
        network = _unless_set(network, decay=0.3 / problem.rows, epochs=200, tolerance=1e-3, initialise="glorot")
        return replace(network, trainer=Lbfgs())
    return replace(_unless_set(network, epochs=300, tolerance=1e-3), trainer=Br())


def _unless_set(network: B, **values: Any) -> B:
    return replace(network, **{name: value for name, value in values.items() if getattr(network, name) is None})

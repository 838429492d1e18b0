"""Importance read from the weights of a layered network, without any rows."""

import numpy as np

from annstudio.analysis.explain.target import Target
from annstudio.core.arrays import Array
from annstudio.core.text import Message, msg
from annstudio.networks.base import Task, Trained
from annstudio.numerics.stages import Activate, Affine

_RISING = {"tansig", "logsig", "purelin", "poslin", "satlin", "satlins"}


def against_olden(trained: Trained) -> Message | None:
    stages = trained.stages if trained.network.task in (Task.SUPERVISED, Task.CLASSIFY) else []
    layers = [at for at, stage in enumerate(stages) if isinstance(stage, Affine)]
    if len(layers) < 2 or not all(isinstance(stage, Affine | Activate) for stage in stages):
        return msg("Garson's and Olden's measures follow the weights through a hidden layer, as a BP network has it.")
    if any(isinstance(stage, Activate) and stage.transfer not in _RISING for stage in stages[: layers[-1]]):
        return msg("Garson's and Olden's measures need hidden units that rise smoothly with their input, like tansig.")
    return None


def against_garson(trained: Trained) -> Message | None:
    if (objection := against_olden(trained)) or len(_matrices(trained)) == 2:
        return objection
    return msg("Garson's measure is defined for one hidden layer only.")


def garson(target: Target) -> Array:
    """Each input's share: every hidden unit deals its |outgoing weight| out in proportion to its |incoming weights|."""
    trained = target.trained
    into, out = map(np.abs, _matrices(trained))
    dealt = into / np.maximum(into.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    by_unit = out[trained.targets.heads[target.position].units].sum(axis=0) @ dealt
    return np.add.reduceat(by_unit, [head.start for head in trained.inputs.heads]) / (by_unit.sum() or 1)


def olden(target: Target) -> Array:
    """The signed product of the weights along each path, summed over the paths: the target's units x coded inputs."""
    *earlier, last = _matrices(target.trained)
    return np.linalg.multi_dot([last[target.trained.targets.heads[target.position].units], *earlier[::-1]])


def _matrices(trained: Trained) -> list[Array]:
    """A constant input is coded as 0, so its weights are only what they were drawn as, and count for nothing."""
    first, *later = (stage.weights for stage in trained.stages if isinstance(stage, Affine))
    varies = [code.low < code.high for code in trained.inputs.codes]
    return [first * np.repeat(varies, [head.width for head in trained.inputs.heads]), *later]

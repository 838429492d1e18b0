"""Reading and joining the weights of layered networks, named W1, b1, W2, b2, ..."""

from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Weights


def hidden_sizes(weights: Weights) -> tuple[int, ...]:
    return tuple(weights[name].size for name in (f"b{n}" for n in range(1, len(weights) // 2)) if name in weights)


def averaged(members: Sequence[Weights]) -> Weights:
    """One wider network whose last net input is the mean of the members': their hidden units stand side by side."""
    last = len(members[0]) // 2
    joined = {}
    for number in range(1, last + 1):
        matrices, biases = (np.array([member[f"{name}{number}"] for member in members]) for name in "Wb")
        count, units, _ = matrices.shape
        if number == last:
            joined[f"W{number}"], joined[f"b{number}"] = np.hstack(list(matrices)) / count, biases.mean(axis=0)
            continue
        if number > 1:
            matrices = np.einsum("mn,mij->minj", np.eye(count), matrices)
        joined[f"W{number}"], joined[f"b{number}"] = matrices.reshape(count * units, -1), biases.ravel()
    return joined

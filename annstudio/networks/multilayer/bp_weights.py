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
        matrices, biases = ([member[f"{name}{number}"] for member in members] for name in "Wb")
        if number == last:
            joined[f"W{number}"], joined[f"b{number}"] = np.hstack(matrices) / len(members), np.mean(biases, axis=0)
            continue
        if number > 1:
            matrices = list(np.einsum("mn,mij->minj", np.eye(len(members)), matrices))
        joined[f"W{number}"] = np.vstack([matrix.reshape(len(matrix), -1) for matrix in matrices])
        joined[f"b{number}"] = np.concatenate(biases)
    return joined

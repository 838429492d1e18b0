"""The error that the perceptron and the Madaline are judged by."""

from collections.abc import Sequence

import numpy as np

from annstudio.data.dataset import Samples
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.stages import Stage, forward


def share_wrong(stages: Sequence[Stage], samples: Samples) -> float:
    x, t, wrong = samples.x, samples.t, 0
    for rows in row_blocks(len(t), t.shape[1], 2**17):
        # Output by output, since numpy is slow along a short row.
        wrong += int(np.count_nonzero(np.asfortranarray(forward(stages, x[rows]) != t[rows]).any(axis=1)))
    return wrong / len(t)

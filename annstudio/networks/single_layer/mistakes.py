"""What the perceptron and the Madaline share: they learn from their mistakes, and are judged by how many they make."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from annstudio.core.arrays import Weights
from annstudio.core.settings import setting
from annstudio.core.steps import Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks.base import Family, Network, Task
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.heads import Heads
from annstudio.numerics.stages import Activate, Stage, forward

ALL_RIGHT = Stop("goal", msg("every training row is classified correctly"))


def share_goal_setting() -> Any:
    help = msg("Stop when no more than this share of training rows is wrong.")
    return setting(0.0, msg("Error goal"), help, low=0, high=1, matlab="goal")


def decisions(heads: Heads) -> list[Stage]:
    """One unit answers by hardlim, several by the largest net input."""
    return [Activate("hardlim" if head.width == 1 else "compet", head.units) for head in heads]


@dataclass(frozen=True, kw_only=True)
class MistakeDriven(Network):
    family = Family.SINGLE_LAYER
    task = Task.CLASSIFY

    def error_name(self, problem: Problem) -> Message:
        return msg("Share of rows wrong")

    def measure(self, samples: Samples, heads: Heads) -> Callable[[Weights], float]:
        def share_wrong(weights: Weights) -> float:
            stages, x, t, wrong = self.stages(weights, heads), samples.x, samples.t, 0
            for rows in row_blocks(len(t), t.shape[1], 2**17):
                # Output by output, since numpy is slow along a short row.
                wrong += int(np.count_nonzero(np.asfortranarray(forward(stages, x[rows]) != t[rows]).any(axis=1)))
            return wrong / len(t)

        return share_wrong

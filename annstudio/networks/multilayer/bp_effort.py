"""What an epoch costs, worked out from sizes alone, so that `auto` can share out its effort without a clock.

One unit of effort is about a second on one core of a desktop computer.
"""

import math

from annstudio.numerics.layers import Layers
from annstudio.numerics.trainers import Trainer
from annstudio.numerics.trainers.minibatch import MiniBatch


def allowance(rows: int) -> float:
    """The effort that a table deserves: one unit up to a thousand rows, and ten for a hundred thousand."""
    return math.sqrt(max(1, rows / 1000))


def epoch_effort(layers: Layers, trainer: Trainer, rows: int) -> float:
    weights, units = layers.count, sum(layers.sizes[1:])
    if trainer.matrices:
        return 1e-4 + rows * layers.sizes[-1] * weights * (weights + 150) / 5.5e10 + weights**3 / 1.2e10
    one_pass = rows * (units / 2.5e8 + weights / 7e9)
    if isinstance(trainer, MiniBatch):
        return one_pass / 2 + rows / trainer.batch * (3e-5 + weights / 5e8)
    return 7e-5 + one_pass + weights / 5e7


def affordable(effort: float, each: float, fewest: int, most: int) -> int:
    """How many things that cost `each` fit into `effort`, within these bounds."""
    return max(fewest, min(most, int(effort / each)))

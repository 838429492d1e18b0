"""What a learning rule reports: a step for every epoch, and the reason when it ends by itself."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from annstudio.core.text import Message


class Step(NamedTuple):
    error: float
    """On the training rows, without any penalty. This is what is plotted and compared with the goal."""
    cost: float | None = None
    """What the rule lowers. The weights with the least cost are kept; with None, the latest are."""
    gauges: Mapping[str, float] = {}


@dataclass(frozen=True)
class Stop:
    code: str
    reason: Message


Steps = Generator[Step, None, Stop]
"""The first step describes the starting weights and is epoch 0."""

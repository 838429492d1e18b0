"""Many copies of some rows, each with a few units changed.

A first layer is a weighted sum, so it only needs correcting for those units. Among thousands of inputs that saves
nearly all the work.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.numerics.stages import Affine, Average, Stage, StandIn, forward


@dataclass(frozen=True, eq=False)
class Variants(StandIn):
    """It can be given to one network in place of the copies, laid one after the other."""

    rows: Array
    units: Indices
    """Copies x changes."""
    values: Array
    """Copies x rows x changes."""
    nets: dict[int, Array] = field(default_factory=dict)
    """What each first layer makes of `rows`. Variants of the same rows may share it."""

    @cached_property
    def shifts(self) -> Array:
        return self.values - self.rows[:, self.units].swapaxes(0, 1)

    def through(self, stages: Sequence[Stage]) -> Array:
        return self._through(stages, count())

    def answered(self, answer: Callable[[Array], Array], numbers_at_once: int = 2**18) -> Array:
        """The long way: written out, a few copies at a time, and at least one."""
        step, answers = max(numbers_at_once // self.rows.size, 1), []
        for first in range(0, len(self.units), step):
            checkpoint()
            units, values = self.units[first : first + step], self.values[first : first + step]
            copies = np.tile(self.rows, (len(units), 1, 1))
            copies[np.arange(len(units))[:, None], :, units] = values.swapaxes(1, 2)
            answers.append(answer(copies.reshape(-1, self.rows.shape[1])))
        return np.concatenate(answers)

    def _through(self, stages: Sequence[Stage], layers: Iterator[int]) -> Array:
        match stages:
            case [Affine() as first, *rest]:
                if (layer := next(layers)) not in self.nets:
                    self.nets[layer] = first(self.rows)
                weights = first.weights.T[self.units]
                # numpy's matrix product is slow where there is nothing to sum over.
                nets = self.shifts * weights if weights.shape[1] == 1 else self.shifts @ weights
                nets += self.nets[layer]
                return forward(rest, nets.reshape(-1, len(first.weights)))
            case [Average() as committee, *rest]:
                answers = [self._through(member, layers) for member in committee.members]
                return forward(rest, np.tensordot(committee.shares, answers, 1))
        return self.answered(lambda x: forward(stages, x))


Rows = Array | Variants

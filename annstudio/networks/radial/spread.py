"""The spread of a radial unit, and the search for the best one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.progress import checkpoint
from annstudio.core.settings import setting
from annstudio.core.text import msg
from annstudio.networks.base import Family, Network
from annstudio.networks.radial.repeats import alike
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.distances import Centres

HALF_HEIGHT = math.sqrt(math.log(2))
"""b = 0.8326 / spread, so that exp(−(b·d)²) is one half where the distance d is the spread."""

_MOST_RUNGS = 12


def spread_setting() -> Any:
    return setting(
        None,
        msg("Spread"),
        msg("The distance, in scaled units, at which a unit gives one half. Automatic: by leave-one-out error."),
        low=1e-100,
        high=1e100,
        matlab="spread",
    )


@dataclass(frozen=True, kw_only=True)
class Radial(Network):
    family = Family.RADIAL

    tried: Array | None = field(default=None, compare=False, repr=False)
    """What `search` tried in `plan`."""

    def record(self) -> Weights:
        """The search, to go with the weights, so that a saved run can still show its curve."""
        return {} if self.tried is None else {"tried": self.tried}


def neighbour_distances(centres: Array, count: int, probes: Array) -> Array:
    """For each probe, which is one of the centres, the RMS distance to the `count` nearest others."""
    prepared, count = Centres(centres), min(count, len(centres) - 1)
    squares = [
        np.partition(prepared.squared_distances(probes[rows]), count, axis=1)[:, : count + 1].sum(axis=1)
        for rows in row_blocks(len(probes), len(centres))
    ]
    return np.sqrt(np.concatenate(squares) / max(count, 1))


def gap_and_width(centres: Array) -> tuple[float, float]:
    """The usual distance to the nearest other centre, and between any two."""
    centres = centres[alike(centres)[0]]
    if not (width := math.sqrt(2 * centres.var(axis=0).sum())):
        return 1.0, 1.0
    gaps = neighbour_distances(centres, 1, centres[thinned(len(centres), 256)])
    return max(float(np.median(gaps)), 1e-5 * width), width


def search(
    error_at: Callable[[float], float], narrowest: float, widest: float, enough: float = -1
) -> tuple[float, Array]:
    """Climb a ladder of spreads, then close in on the best rung, or on the widest whose error is small `enough`.

    Gives that spread, and three rows: the spreads tried, their errors, and 1 for the chosen one.
    """
    rungs = int(np.clip(math.log2(widest / narrowest) + 1, 6, _MOST_RUNGS))
    errors: dict[float, float] = {}

    def best_with(spreads: list[float]) -> float:
        for spread in (float(f"{spread:.3g}") for spread in spreads):
            checkpoint(msg("Choosing the spread…"), len(errors) / (rungs + 4))
            if spread not in errors:
                # Rounded, so that the narrowest wins among errors that differ only by arithmetic.
                errors[spread] = float(f"{np.nan_to_num(error_at(spread), nan=np.inf, posinf=np.inf):.6g}")
        ample = [spread for spread, error in errors.items() if error <= enough]
        return max(ample) if ample else min(sorted(errors), key=errors.__getitem__)

    best = best_with(np.geomspace(narrowest, widest, rungs).tolist())
    for part in (2, 4):
        factor = (widest / narrowest) ** (1 / (part * (rungs - 1)))
        best = best_with([max(best / factor, narrowest), min(best * factor, widest)])
    tried = np.array([(spread, errors[spread], spread == best) for spread in sorted(errors)]).T
    return best, tried[:, np.isfinite(tried[1])]

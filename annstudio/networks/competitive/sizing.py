"""Choosing how many prototypes to use, by trials on rows that each trial has not seen."""

from collections.abc import Callable

import numpy as np

from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Network, Planning

_MOST_ROWS = 6000
_MOST_UNITS = 512
_FOLDS = 4
_ENOUGH_JUDGED = 2500
_PATIENCE = 2
_ALWAYS_TRIED = 64
"""A winding border shows no gain at all until the prototypes are many."""


def tried_units(
    problem: Problem, planning: Planning, fewest: int, trial: Callable[[int], Network], counts_rows: bool = False
) -> int:
    """Doubles the units, from `fewest`, until the held-out error has stopped falling.

    An error that `counts_rows` must fall by more than a row or two, which would be luck.
    """
    order = planning.rng.permutation(problem.rows)[:_MOST_ROWS]
    folds = [np.arange(len(order)) % _FOLDS == fold for fold in range(_FOLDS)]
    folds = folds[: -(-_ENOUGH_JUDGED * _FOLDS // len(order))]
    splits = [(problem.train.take(order[~held]), problem.train.take(order[held])) for held in folds if held.any()]
    most = min(_MOST_UNITS, *(len(kept.x) for kept, _ in splits))
    best, least, units = min(fewest, problem.rows), np.inf, fewest
    while units <= min(most, max(_ALWAYS_TRIED, best * 2**_PATIENCE)):
        checkpoint(msg("Trying {n} prototypes…", n=units))
        network, error = trial(units), 0.0
        for kept, held in splits:
            weights = planning.fit(network, Problem(kept, None, problem.heads))
            error += network.measure(held, problem.heads)(weights) * len(held.x)
        if error + counts_rows * 0.7 * np.sqrt(error) < 0.98 * least:
            best, least = units, error
        units *= 2
    return best

"""How a comparison scores its contenders: on which folds, and how often."""

from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.settings import Settings, setting
from annstudio.core.text import msg

ALWAYS_TRAINING = -1


@dataclass(frozen=True, kw_only=True)
class Design(Settings):
    validation: str | None = setting(
        None,
        msg("Validation"),
        msg(
            "How the rows outside the test part are divided into folds. Automatic: time-ordered for a series, "
            "stratified for classes, and no folds for clusters or under 30 rows."
        ),
        choices={"k-fold": msg("k-fold"), "stratified": msg("stratified"), "time-ordered": msg("time-ordered")},
    )
    folds: int = setting(
        5, msg("Folds"), msg("Each fold is scored by a network that was trained without it."), low=2, high=100
    )
    seeds: int | None = setting(
        None,
        msg("Seeds"),
        msg("How many times each fold is trained, from other random weights. Automatic: 1, or 5 with no folds."),
        low=1,
        high=1000,
    )


def dealt(groups: Array, strata: Array, count: int, seed: int) -> Indices:
    """Each row's fold. Whole groups are dealt out like cards, so that each fold gets its share of every stratum."""
    _, first, member, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    # Drawn by row, so that the folds do not depend on the numbers that name the groups.
    luck = np.random.default_rng([seed, 0, 2]).permutation(len(groups))[first]
    folds = np.empty(len(first), np.intp)
    folds[np.lexsort((luck, -sizes, strata[first]))] = np.arange(len(first)) % count
    return folds[member]


def in_order(groups: Array, count: int) -> Indices:
    """Each row's fold, for rows in time order. The earlier half only trains, and a group goes by its first row."""
    _, first, member = np.unique(groups, return_index=True, return_inverse=True)
    later = np.argsort(first)[-max(len(first) // 2, count) :]
    folds = np.full(len(first), ALWAYS_TRAINING, np.intp)
    folds[later] = np.arange(len(later)) * count // len(later)
    return folds[member]

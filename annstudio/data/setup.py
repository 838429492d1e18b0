"""The user's choices about the data. None always means: make the sensible choice."""

from dataclasses import dataclass, fields

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.settings import Settings, setting
from annstudio.core.table import Table
from annstudio.core.text import msg


@dataclass(frozen=True, kw_only=True, eq=False)
class Setup(Settings):
    targets: tuple[str, ...] | None = None
    inputs: tuple[str, ...] | None = None
    test_rows: Array | Table | None = None
    """A row mask or a second table, in place of a share."""
    validation_rows: Array | Table | None = None

    task: str | None = setting(
        None,
        msg("Predict"),
        msg("Automatic: classes if the target is text or holds just two whole numbers, and otherwise a number."),
        choices={"regress": msg("a number"), "classify": msg("a class")},
    )
    test: float | None = setting(
        None,
        msg("Test share"),
        msg("Rows kept out of training, for an honest score. Automatic: 0.15, or none under 30 rows."),
        low=0,
        high=0.95,
        matlab="testRatio",
    )
    validation: float | None = setting(
        None,
        msg("Validation share"),
        msg("Rows that tell training when to stop. Automatic: 0.15 if the trainer uses them."),
        low=0,
        high=0.95,
        matlab="valRatio",
    )
    split: str = setting(
        "random",
        msg("Split"),
        msg("Which rows are held out. In order: the last ones. Representative: a share of each cluster of like rows."),
        choices={"random": msg("at random"), "order": msg("in order"), "representative": msg("representative")},
        matlab="divideFcn",
    )
    split_by: str | None = setting(
        None,
        msg("Split by"),
        msg("A column that says train, validation or test; or any column whose equal values must stay together."),
        column=True,
    )
    scaling: str | None = setting(
        None,
        msg("Scaling"),
        msg("Brings all columns to one size. It is fitted on the training rows, and undone in the answers."),
        choices={"minmax": msg("−1 to 1"), "standard": msg("mean 0, deviation 1"), "none": msg("none")},
        matlab="processFcns",
    )
    fill: str = setting(
        "median",
        msg("Blank inputs"),
        msg("What stands in for a blank number. A blank category becomes the commonest one."),
        choices={
            "median": msg("use the median"),
            "mean": msg("use the mean"),
            "zero": msg("use zero"),
            "drop": msg("leave the row out"),
        },
    )
    seed: int = setting(
        0,
        msg("Seed"),
        msg("Decides the split and the starting weights. The same seed gives the same result."),
        low=0,
        high=2**32 - 1,
        matlab="rng",
    )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Setup) and self._choices == other._choices

    def __hash__(self) -> int:
        return hash(self._choices)

    @property
    def _choices(self) -> tuple[object, ...]:
        """With masks as bytes, which can be compared as a whole."""
        values = (getattr(self, one.name) for one in fields(self))
        return tuple(value.tobytes() if isinstance(value, np.ndarray) else value for value in values)

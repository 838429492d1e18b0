"""Prediction intervals as a model carries them: each numeric answer, plus or minus a half-width."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from annstudio.core.arrays import Array
from annstudio.training.tasks.base import Answers


@dataclass(frozen=True)
class Intervals:
    level: float
    """The share of new rows that they are meant to hold, such as 0.9."""
    half_widths: Mapping[str, float]
    """For each numeric target, in its own units."""
    rows: int
    """How many out-of-fold errors they rest on."""
    coverage: Mapping[str, float]
    """For each of those targets, the share of the test rows that they held. Empty if there were none."""
    test_rows: int

    def around(self, answers: Answers) -> Answers:
        ends: list[tuple[str, Array]] = []
        for name, values in answers.main:
            if (half := self.half_widths.get(name)) is not None:
                ends += [(f"{name} low", values - half), (f"{name} high", values + half)]
        return replace(answers, further=[*answers.further, *ends])

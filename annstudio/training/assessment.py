"""How well a trained network does, in numbers and in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from annstudio.core.language import spaced
from annstudio.core.table import Table
from annstudio.core.text import Message

Scores = Mapping[str, Mapping[str, Mapping[str, float]]]
"""By part, then by target, then by metric."""

Tone = Literal["good", "mixed", "bad", "untested"]


@dataclass(frozen=True)
class Verdict:
    tone: Tone
    sentences: tuple[Message, ...]

    def __str__(self) -> str:
        return spaced(map(str, self.sentences))


@dataclass(frozen=True, eq=False)
class Assessment:
    scores: Scores
    verdict: Verdict
    beats_baseline: bool | None
    headline: Message
    """The one score that stands for the run in a list."""
    table: Table | None = field(default=None, kw_only=True)
    """The answer itself, for a task that solves its table: the cities in tour order."""

"""The members of a committee, as text and as values, and the logarithms that they may take of skewed inputs."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from annstudio.core.arrays import Array, thinned
from annstudio.core.errors import SettingError
from annstudio.core.settings import Settings, declared, setting
from annstudio.core.text import msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks import kind_of
from annstudio.networks.base import Network, Task
from annstudio.numerics.stages import Logarithm

_ROWS_LOOKED_AT = 5000
_SKEWED = 1.2
_EVEN = 0.1
_SCALES = 0.5 ** np.arange(1, 9)
"""As shares of a column's range, from the gentlest logarithm to the strongest."""


@dataclass(frozen=True, kw_only=True)
class Member(Settings):
    network: Network | None = None
    seed: int = setting(0, msg("A member's seed"), msg("Added to the seed of the run."), low=0, high=2**32 - 1)
    share: float = setting(1.0, msg("A member's share"), msg("Its weight in the average."), low=1e-9, high=1e9)
    logarithms: bool = setting(False, msg("Logarithms"), msg("Whether it takes logarithms of the skewed inputs."))

    @property
    def learner(self) -> Network:
        assert self.network
        return self.network

    def __str__(self) -> str:
        settings = self.learner.unusual() | self.unusual()
        return " ".join([self.learner.key, *(f"{name}={text}" for name, text in settings.items())])

    def view(self, problem: Problem) -> Problem:
        """The problem as this member sees it."""
        if not self.logarithms or not (stage := logarithm_of(problem.train.x)).columns.size:
            return problem
        train, validation = problem.train, problem.validation
        validation = validation and Samples(stage(validation.x), validation.t)
        return replace(problem, train=Samples(stage(train.x), train.t), validation=validation)


@lru_cache(maxsize=64)
def members_in(text: str) -> tuple[Member, ...]:
    entries = [words for entry in re.split(r"[;\n]", text) if (words := re.sub(r"\s*([=,])\s*", r"\1", entry).split())]
    if not entries:
        raise SettingError(msg("A committee needs members, as in “bp hidden=5; bp hidden=10 seed=1; grnn share=2”."))
    return tuple(_member(key, words) for key, *words in entries)


def _member(key: str, words: list[str]) -> Member:
    kind = kind_of(key)
    if kind.task not in (Task.SUPERVISED, Task.CLASSIFY) or "members" in declared(kind):
        raise SettingError(
            msg("“{key}” cannot be a member. Use single networks that predict a target, such as bp or rbf.", key=key)
        )
    own: dict[str, str] = {}
    theirs: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise SettingError(msg("“{text}” needs the form NAME=VALUE, and a “;” goes between members.", text=word))
        (own if name in declared(Member) else theirs)[name] = value
    return Member(network=kind().changed(theirs)).changed(own)


def logarithm_of(x: Array) -> Logarithm:
    """For each input with a long upper tail, the gentlest logarithm that evens it out. Its range stays the same."""
    rows = x[thinned(len(x), _ROWS_LOOKED_AT)]
    # No curve changes a column of two values.
    between = ((rows > rows.min(axis=0)) & (rows < rows.max(axis=0))).any(axis=0)
    columns = np.flatnonzero(between & (_skew(rows) > _SKEWED))
    origin, width = x[:, columns].min(axis=0), np.ptp(x[:, columns], axis=0)
    shares = (rows[:, columns] - origin) / width
    even = np.array([_skew(np.arcsinh(shares / scale)) < _EVEN for scale in _SCALES])
    even[-1] = True
    scale = _SCALES[even.argmax(axis=0)]
    return Logarithm(columns, origin, scale * width, width / np.arcsinh(1 / scale))


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def _skew(rows: Array) -> Array:
    centred = rows - rows.mean(axis=0)
    squares = centred * centred
    return (squares * centred).mean(axis=0) / squares.mean(axis=0) ** 1.5

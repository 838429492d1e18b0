"""The members of a committee, as text and as values."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.errors import SettingError
from annstudio.core.limits import require_memory
from annstudio.core.settings import Settings, declared, setting
from annstudio.core.text import msg
from annstudio.data.dataset import Problem, Samples
from annstudio.networks import kind_of
from annstudio.networks.base import Network, Task
from annstudio.networks.multilayer.committee_inputs import knots_of, logarithm_of, ramp_stages
from annstudio.numerics.stages import Logarithm, Stage, forward


@dataclass(frozen=True, kw_only=True)
class Member(Settings):
    network: Network | None = None
    seed: int = setting(0, msg("A member's seed"), msg("Added to the seed of the run."), low=0, high=2**32 - 1)
    share: float = setting(1.0, msg("A member's share"), msg("Its weight in the average."), low=1e-9, high=1e9)
    logarithms: bool = setting(False, msg("Logarithms"), msg("Whether it takes logarithms of the skewed inputs."))
    ramps: int = setting(0, msg("Ramps"), msg("The most ramps that it cuts each input into."), low=0, high=100)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.logarithms and self.ramps:
            raise SettingError(msg("Ramps even out skewed inputs too. Give a member ramps or logarithms, not both."))

    @property
    def learner(self) -> Network:
        assert self.network
        return self.network

    def __str__(self) -> str:
        settings = self.learner.unusual() | self.unusual()
        return " ".join([self.learner.key, *(f"{name}={text}" for name, text in settings.items())])

    @property
    def reshaping(self) -> str:
        """The name, among a committee's weights, of what reshapes this member's inputs. Empty if nothing does."""
        return "logarithms" if self.logarithms else f"ramps{self.ramps}" if self.ramps else ""

    def fit_reshaping(self, x: Array) -> Weights:
        if self.logarithms:
            stage = logarithm_of(x)
            return {self.reshaping: np.array([stage.columns, stage.origin, stage.scale, stage.gain])}
        return {self.reshaping: knots_of(x, self.ramps)} if self.ramps else {}

    def first_stages(self, weights: Weights, inputs: int) -> list[Stage]:
        if not self.reshaping or not (shape := weights[self.reshaping]).size:
            return []
        return ramp_stages(shape, inputs) if self.ramps else [Logarithm(shape[0].astype(np.intp), *shape[1:])]

    def view(self, problem: Problem) -> Problem:
        """The problem as this member sees it."""
        shapes = self.fit_reshaping(problem.train.x)
        if not (stages := self.first_stages(shapes, problem.inputs)):
            return problem
        if self.ramps:
            count = shapes[self.reshaping].shape[1]
            job = msg("Cutting the inputs into {n} ramps", n=count)
            require_memory(count * (problem.rows + problem.inputs), job, msg("Use fewer ramps."))
        train, validation = problem.train, problem.validation
        validation = validation and Samples(forward(stages, validation.x), validation.t)
        return replace(problem, train=Samples(forward(stages, train.x), train.t), validation=validation)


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

"""A network, a table and the user's choices, checked and ready to train."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from annstudio.core.arrays import Weights
from annstudio.core.errors import DataError, SettingError
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.convert import as_table
from annstudio.data.dataset import Dataset, prepare
from annstudio.data.setup import Setup
from annstudio.networks import kind_of
from annstudio.networks.base import Network
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.run import Outcome, Run, Watch
from annstudio.training.tasks import handler_of

Start = Model | Mapping[str, Any] | None


class Experiment:
    """Making one raises an AnnError for anything that can be known to fail before training."""

    def __init__(self, network: Network, table: Table, setup: Setup, start: Start = None) -> None:
        self.network, self.table, self.setup = network, table, setup
        self._previous = start if isinstance(start, Model) else None
        self._weights = _starting_weights(network, start)
        self.dataset = self._prepare()
        self.cautions = network.check(self.dataset.problem)

    def run(self) -> Run:
        previous = self._previous.network if self._previous else None
        return Run(self.network, self.dataset.problem, self.setup.seed, self._weights, previous)

    def train(self, watch: Watch | None = None) -> Result:
        return self.result(self.run().train(watch))

    def result(self, outcome: Outcome) -> Result:
        return Result(self.network, self.dataset, outcome, self.cautions, (self._previous or self.setup).seed)

    def _prepare(self) -> Dataset:
        handler, setup, model = handler_of(self.network), self.setup, self._previous
        if model:
            inputs, targets = tuple(model.inputs.columns_in(self.table)), tuple(model.targets.columns_in(self.table))
            for given, own in ((setup.inputs, inputs), (setup.targets if targets else None, targets)):
                if given is not None and {self.table.require(name) for name in given} != set(own):
                    raise DataError(msg("Training further must use the network's own columns: {names}.", names=own))
            tasks = {"classify" if head.classes else "regress" for head in model.targets.heads}
            task = tasks.pop() if len(tasks) == 1 else None
            setup = replace(setup, inputs=inputs, targets=targets or setup.targets, task=task, seed=model.seed)
        roles = handler.roles(self.network, self.table, setup)
        plan = handler.plan(self.network, self.table, setup, roles)
        return prepare(
            self.table, setup, roles, replace(plan, codings=(model.inputs, model.targets)) if model else plan
        )


def train(
    network: Network | str,
    table: Any,
    *,
    targets: Iterable[str] | str | None = None,
    inputs: Iterable[str] | str | None = None,
    task: str | None = None,
    test: Any = None,
    validation: Any = None,
    scaling: str | None = None,
    start: Start = None,
    seed: int = 0,
    split: str = "random",
    split_by: str | None = None,
    fill: str = "median",
) -> Result:
    """Train a network on a table. None means the sensible choice.

    `test` and `validation` are each a share of all rows, a row mask or a second table.
    `start` is a model to train further, or named arrays of weights.
    """
    setup = Setup(
        targets=_names(targets),
        inputs=_names(inputs),
        task=task,
        scaling=scaling,
        seed=seed,
        split=split,
        split_by=split_by,
        fill=fill,
        **_held_out("test", test),
        **_held_out("validation", validation),
    )
    experiment = Experiment(
        network if isinstance(network, Network) else kind_of(network)(), as_table(table), setup, start
    )
    for caution in experiment.cautions:
        warnings.warn(str(caution), stacklevel=2)
    return experiment.train()


def _names(given: Iterable[str] | str | None) -> tuple[str, ...] | None:
    return None if given is None else (given,) if isinstance(given, str) else tuple(map(str, given))


def _held_out(part: str, given: Any) -> dict[str, Any]:
    if given is None or isinstance(given, Real | str):
        return {part: given}
    # A pandas Series has items too, but it is one column, and so a mask.
    is_table = hasattr(given, "items") and getattr(given, "ndim", 2) == 2
    return {f"{part}_rows": as_table(given) if is_table else np.asarray(given)}


def _starting_weights(network: Network, start: Start) -> Weights | None:
    if start is None:
        return None
    if not network.can_continue():
        raise SettingError(
            msg("With these settings the network is designed in one go, so it cannot be trained further.")
        )
    if isinstance(start, Model):
        if start.network.key != network.key:
            raise SettingError(
                msg("A {old} network cannot be trained further as {new}.", old=start.network.key, new=network.key)
            )
        return start.weights
    try:
        weights = {name: np.asarray(array, dtype=float) for name, array in start.items()}
    except (AttributeError, TypeError, ValueError) as error:
        raise SettingError(msg("start must be a model, or a mapping from names to arrays of numbers.")) from error
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise SettingError(msg("The starting weights must all be finite numbers."))
    return weights

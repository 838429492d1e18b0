"""The arithmetic of one row, step by step: forwards through the stages, and back through the kind's own rule."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from annstudio.core.arrays import Indices, copied
from annstudio.core.errors import DataError, SettingError
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.convert import as_table
from annstudio.data.dataset import Dataset
from annstudio.data.setup import Setup
from annstudio.networks.base import Network, Trained
from annstudio.networks.competitive.competitive import Competitive
from annstudio.networks.competitive.lvq import Lvq
from annstudio.networks.memory.hopfield import Hopfield
from annstudio.networks.multilayer.bp import Bp
from annstudio.networks.radial.rbf import Rbf
from annstudio.networks.single_layer.linear import Linear
from annstudio.networks.single_layer.perceptron import Perceptron
from annstudio.training.arguments import network_given, setup_given
from annstudio.training.arithmetic.backpropagation import BpMethod
from annstudio.training.arithmetic.calculation import Calculation
from annstudio.training.arithmetic.hopfield import HopfieldMethod
from annstudio.training.arithmetic.method import Method
from annstudio.training.arithmetic.prototypes import CompetitiveMethod, LvqMethod
from annstudio.training.arithmetic.radial import RbfMethod
from annstudio.training.arithmetic.single_layer import LinearMethod, PerceptronMethod
from annstudio.training.experiment import Experiment, Start
from annstudio.training.history import Epoch
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.shared_datasets import SharedDatasets
from annstudio.training.tasks import handler_of

METHODS: dict[type[Network], type[Method[Any]]] = {
    Perceptron: PerceptronMethod,
    Linear: LinearMethod,
    Bp: BpMethod,
    Rbf: RbfMethod,
    Competitive: CompetitiveMethod,
    Lvq: LvqMethod,
    Hopfield: HopfieldMethod,
}


def by_hand(
    network: Network | type[Network] | str | Result | Model,
    table: Any = None,
    *,
    row: int | None = None,
    weights: Mapping[str, Any] | None = None,
    rate: float | None = None,
    targets: Any = None,
    inputs: Any = None,
    test: Any = None,
    validation: Any = None,
    seed: int | None = 0,
    **data: Any,
) -> Calculation:
    """One row's arithmetic, which prints as steps. Rows count from 0, and the default is the first training row.

    Give a result; a model and a table; or a network and a table, with the data choices that `train` takes.
    `weights` replaces some or all of the named arrays.
    """
    if isinstance(network, Result) and table is None:
        calculation = after_training(network)
    elif table is None:
        raise DataError(msg("Give a table to take the row from."))
    elif isinstance(network, Result | Model):
        calculation = on_table(network.model if isinstance(network, Result) else network, as_table(table))
    else:
        setup = setup_given(targets, inputs, seed, test, validation, **data)
        calculation = before_training(network_given(network), as_table(table), setup)
    return calculation.at(calculation.row if row is None else row).with_weights(weights or {}).at_rate(rate)


def textbook(network: Network, setup: Setup) -> tuple[Network, Setup]:
    """The settings under which the steps are those of an exercise: the plain rule, on the numbers as they are."""
    scales = "scaling" not in handler_of(network).unused
    return _method_of(network).textbook(network), replace(setup, scaling="none") if scales else setup


def before_training(
    network: Network, table: Table, setup: Setup, start: Start = None, shared: SharedDatasets | None = None
) -> Calculation:
    """With the weights that a run would start from, or else with those that are designed in one go."""
    method = _method_of(network)
    if method.starts_designed(network):
        return after_training(Experiment(network, table, setup, start, shared).train())
    experiment = Experiment(method.continuing(network, None), table, setup, start, shared)
    run, data = experiment.run(), experiment.dataset
    with suppress(_Begun):
        run.train(_halt)
    return _on_dataset(network, Trained(run.network, copied(run.weights), data.inputs, data.targets), data)


def after_training(result: Result) -> Calculation:
    return _on_dataset(result.requested, result.model, result.dataset)


def on_table(model: Model, table: Table) -> Calculation:
    if not table.rows:
        raise DataError(msg("The table has no rows."))
    return _begin(model.network, model, table, np.arange(table.rows))


def _on_dataset(asked: Network, origin: Trained, dataset: Dataset) -> Calculation:
    train = dataset.parts["train"]
    return _begin(asked, origin, train.table, np.sort(train.rows))


def _begin(asked: Network, origin: Trained, table: Table, rows: Indices) -> Calculation:
    return Calculation(_method_of(asked), asked, origin, origin.weights, table, rows, int(rows[0]))


def _method_of(network: Network) -> type[Method[Any]]:
    if type(network) not in METHODS:
        raise SettingError(
            msg("The arithmetic can be followed for these networks: {kinds}.", kinds=[kind.title for kind in METHODS])
        )
    return METHODS[type(network)]


class _Begun(Exception):
    pass


def _halt(epoch: Epoch) -> None:
    raise _Begun

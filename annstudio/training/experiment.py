"""A network, a table and the user's choices, checked and ready to train."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from annstudio.core.arrays import Weights, copied, thinned
from annstudio.core.errors import DataError, SettingError
from annstudio.core.progress import Cancelled
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.coding import require_room_to_code
from annstudio.data.convert import as_table
from annstudio.data.dataset import Dataset, Problem, Samples, fitted_alike, prepare
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup
from annstudio.data.split import row_mask
from annstudio.networks.base import Network
from annstudio.training.arguments import network_given, setup_given
from annstudio.training.history import Epoch
from annstudio.training.lineage import FRESH, Lineage
from annstudio.training.model import Model
from annstudio.training.result import Result
from annstudio.training.run import Outcome, Run, Watch
from annstudio.training.shared_datasets import SharedDatasets
from annstudio.training.tasks import handler_of

Start = Model | Mapping[str, Any] | None

_SPLIT_SETTINGS = ("seed", "test", "split", "split_by")
_QUICK_CELLS = 2_000_000
_SAMPLE_ROWS = 2000


class Experiment:
    """Making one raises an AnnError for anything that can be known to fail before training."""

    def __init__(
        self, network: Network, table: Table, setup: Setup, start: Start = None, shared: SharedDatasets | None = None
    ) -> None:
        self.network, self.table, self.setup = network, table, setup
        self._previous = start if isinstance(start, Model) else None
        self._weights = _starting_weights(network, start)
        self._split = _split_of(setup, self._previous)
        self.dataset = self._prepare(shared or SharedDatasets())
        self.cautions = list(network.check(self.dataset.problem))
        drawn = "test" in self.dataset.parts and setup.test_rows is None
        if (
            self._previous
            and drawn
            and (self._split != self._previous.split or not fitted_alike(self.dataset, setup.fill))
        ):
            self.cautions.append(
                msg("These are not the rows that it was first trained on, so it may have seen some test rows before.")
            )

    def run(self, replays: bool = False) -> Run:
        previous = self._previous.network if self._previous else None
        return Run(self.network, self.dataset.problem, self.setup.seed, self._weights, previous, replays)

    def train(self, watch: Watch | None = None) -> Result:
        return self.result(self.run().train(watch))

    def train_until(self, start: int, epoch: int) -> Result:
        """As if Stop were pressed after this epoch of this start."""

        def watch(now: Epoch) -> None:
            if (now.start, now.number) >= (start, epoch):
                raise Cancelled

        run = self.run()
        with suppress(Cancelled):
            run.train(watch)
        return self.result(run.outcome())

    def result(self, outcome: Outcome) -> Result:
        typed = Lineage(copied(self._weights)) if self._weights else FRESH
        before = self._previous.lineage if self._previous else typed
        return Result(self.network, self.dataset, outcome, self.cautions, self._split, before=before, source=self.table)

    def _prepare(self, shared: SharedDatasets) -> Dataset:
        handler, setup, model = handler_of(self.network), self.setup, self._previous
        if model:
            inputs, targets = tuple(model.inputs.columns_in(self.table)), tuple(model.targets.columns_in(self.table))
            for given, own in ((setup.inputs, inputs), (setup.targets if targets else None, targets)):
                if given is not None and {self.table.require(name) for name in given} != set(own):
                    raise DataError(msg("Training further must use the network's own columns: {names}.", names=own))
            tasks = {"classify" if head.classes else "regress" for head in model.targets.heads}
            task = tasks.pop() if len(tasks) == 1 else None
            setup = replace(setup, inputs=inputs, targets=targets or setup.targets, task=task)
            setup = setup.changed(self._split)
        roles = handler.roles(self.network, self.table, setup)
        plan = handler.plan(self.network, self.table, setup, roles)
        if model:
            plan = replace(plan, codings=(model.inputs, model.targets))
        if is_long(self.table):
            # Only the size is judged here. Any other objection waits for the real rows.
            with suppress(DataError, SettingError):
                self.network.check(outline(self.table, setup, roles, plan))
        # A series is cut by its network's own settings, such as the horizon.
        view = handler.view(self.network) if handler.by_row else self.network
        choices = (self.table, setup, roles, plan)
        return shared.get(view, *choices, lambda: handler.dataset(self.network, *choices))


def _split_of(setup: Setup, previous: Model | None) -> dict[str, str]:
    """An earlier model's seed always stands, and so does the rest of its split unless the user has set it."""
    own = {name: text for name, text in setup.as_text().items() if name in _SPLIT_SETTINGS}
    if previous is None:
        return own
    return {
        **previous.split,
        **{name: text for name, text in setup.unusual().items() if name in own and name != "seed"},
    }


def is_long(table: Table) -> bool:
    """Whether preparing it takes long enough for an outline to pay."""
    return table.rows > 5 * _SAMPLE_ROWS and table.rows * len(table) > _QUICK_CELLS


def outline(table: Table, setup: Setup, roles: Roles, plan: Plan) -> Problem:
    """A problem of about the size that this table will give, worked out from a sample. Its rows are all the same."""
    rows = thinned(table.rows, _SAMPLE_ROWS)
    held: dict[str, Any] = {}
    for part, given in (("test", setup.test_rows), ("validation", setup.validation_rows)):
        if given is not None:
            held[f"{part}_rows"] = given.take(slice(1)) if isinstance(given, Table) else row_mask(given, table)[rows]
    problem = prepare(table.take(rows), replace(setup, **held), roles, plan).problem
    count = problem.rows * table.rows // len(rows)
    require_room_to_code(count, problem.inputs)
    x, t = (np.broadcast_to(side[0], (count, side.shape[1])) for side in (problem.train.x, problem.train.t))
    return replace(problem, train=Samples(x, t))


def train(
    network: Network | type[Network] | str,
    table: Any,
    *,
    targets: Iterable[str] | str | None = None,
    inputs: Iterable[str] | str | None = None,
    task: str | None = None,
    test: Any = None,
    validation: Any = None,
    scaling: str | None = None,
    start: Start = None,
    seed: int | None = 0,
    split: str = "random",
    split_by: str | None = None,
    fill: str = "median",
    stop_at: tuple[int, int] | None = None,
) -> Result:
    """Train a network on a table. None means the sensible choice.

    `test` and `validation` are each a share of all rows, a row mask or a second table.
    `start` is a model to train further, or named arrays of weights.
    `stop_at` is the start and the epoch after which to stop, as Stop does in the window.
    """
    setup = setup_given(
        targets, inputs, seed, test, validation, task=task, scaling=scaling, split=split, split_by=split_by, fill=fill
    )
    experiment = Experiment(network_given(network), as_table(table), setup, start)
    for caution in experiment.cautions:
        warnings.warn(str(caution), stacklevel=2)
    return experiment.train_until(*stop_at) if stop_at else experiment.train()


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
        raise SettingError(
            msg("start must be a model, such as result.model, or a mapping from names to arrays of numbers.")
        ) from error
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise SettingError(msg("The starting weights must all be finite numbers."))
    return weights

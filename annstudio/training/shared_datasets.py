"""Experiments that would prepare a table alike can share one coded copy of it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from threading import Lock
from weakref import WeakValueDictionary

from annstudio.core.progress import checkpoint
from annstudio.core.table import Table
from annstudio.data.dataset import Dataset
from annstudio.data.plan import Plan
from annstudio.data.roles import Roles
from annstudio.data.setup import Setup

_PATIENCE_SECONDS = 0.02


class SharedDatasets:
    """It finds the latest dataset again, and any other that a run still holds."""

    def __init__(self) -> None:
        self._known: WeakValueDictionary[Hashable, Dataset] = WeakValueDictionary()
        self._latest: Dataset | None = None
        self._turn = Lock()

    def get(
        self, view: Hashable, table: Table, setup: Setup, roles: Roles, plan: Plan, make: Callable[[], Dataset]
    ) -> Dataset:
        """`view` is whatever else `make` depends on. A thread that asks for what another is making waits for it."""
        key = (view, table, setup, replace(roles, notes=()), replace(plan, classes=tuple(plan.classes)))
        while not self._turn.acquire(timeout=_PATIENCE_SECONDS):
            checkpoint()
        try:
            if (dataset := self._known.get(key)) is None:
                self.let_go()
                dataset = self._known[key] = make()
            self._latest = dataset
            return dataset
        finally:
            self._turn.release()

    def let_go(self) -> None:
        self._latest = None

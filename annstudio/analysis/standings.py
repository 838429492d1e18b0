"""Where a comparison or a search stands: plain data, safe to draw while the trials go on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.table import Table, texts, uniquely_named
from annstudio.core.text import Message, Text
from annstudio.networks.base import Network
from annstudio.training.assessment import Verdict


@dataclass(frozen=True, eq=False)
class Contender:
    """One network with one set of settings, or a baseline, over all of its trials."""

    name: Text
    network: Network | None = None
    """None for a baseline."""
    data: Mapping[str, str] = field(default_factory=dict)
    """The settings of Setup in which it differs from the rest, such as the scaling."""
    values: tuple[str, ...] = ()
    """Its value of each swept setting."""
    errors: Array = field(default_factory=lambda: np.empty(0))
    """One for each trial that has finished. Lower is better."""
    seconds: float = 0.0
    """Of one trial, on average."""
    curve: Array = field(default_factory=lambda: np.empty((0, 2)))
    """A typical trial's epochs and training errors, thinned."""
    note: Message | None = None
    """Why a trial failed, or why it was dropped."""
    epochs: float = np.nan
    """Of one trial, on average."""

    @property
    def mean(self) -> float:
        return float(self.errors.mean()) if self.errors.size else np.nan

    @property
    def spread(self) -> float:
        return float(self.errors.std(ddof=1)) if self.errors.size > 1 else np.nan


@dataclass(frozen=True, eq=False, repr=False)
class Standings:
    measure: Message
    """What the errors are, such as "RMSE on 5 folds"."""
    contenders: Sequence[Contender] = ()
    swept: tuple[str, ...] = ()
    verdict: Verdict | None = None
    """Once it has ended."""

    @property
    def board(self) -> Table:
        """A row for each contender, in their order."""
        rows = self.contenders
        values = [
            (name, texts(one.values[at] if one.values else "" for one in rows)) for at, name in enumerate(self.swept)
        ]
        epochs = np.array([one.epochs for one in rows], float)
        return Table(
            uniquely_named(
                [
                    ("network", texts(one.name for one in rows)),
                    *values,
                    ("error", np.array([one.mean for one in rows])),
                    ("spread", np.array([one.spread for one in rows])),
                    ("trials", np.array([float(one.errors.size) for one in rows])),
                    *([("epochs", epochs)] if np.isfinite(epochs).any() else []),
                    ("seconds", np.array([one.seconds for one in rows], float)),
                    ("settings", texts(_settings(one) for one in rows)),
                    ("note", texts(one.note or "" for one in rows)),
                ]
            )
        )

    def __repr__(self) -> str:
        return f"<Standings of {len(self.contenders)}: {self.verdict or self.measure}>"


Report = Callable[[Standings], None]
"""Told the standings as trials come in, a few times a second at most."""


def _settings(contender: Contender) -> str:
    changed = {**(contender.network.unusual() if contender.network else {}), **contender.data}
    return " ".join(f"{name}={text}" for name, text in changed.items())

"""What a task and a kind want of the data."""

from collections.abc import Collection
from dataclasses import dataclass

from annstudio.data.coding import Coding


@dataclass(frozen=True)
class Plan:
    """What a task and a kind want of the data, wherever the user has not said."""

    classes: Collection[str] = ()
    """The targets that are classified."""
    scaling: str = "minmax"
    reach: tuple[float, float] = (-1, 1)
    """The range that minmax gives the targets."""
    tests: bool = False
    validates: bool = False
    codings: tuple[Coding, Coding] | None = None
    """Those of a model that is being trained further."""

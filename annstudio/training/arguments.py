"""The arguments of the public calls, which come in many forms, as the engine's own values."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from annstudio.core.errors import DataError, SettingError
from annstudio.core.text import msg
from annstudio.data.convert import as_table
from annstudio.data.setup import Setup
from annstudio.networks import kind_of, kinds
from annstudio.networks.base import Network


def setup_given(
    targets: Any, inputs: Any, seed: int | None, test: Any, validation: Any = None, **settings: Any
) -> Setup:
    held = _held_out("test", test) | _held_out("validation", validation)
    return Setup(targets=_names(targets), inputs=_names(inputs), seed=0 if seed is None else seed, **held, **settings)


def network_given(given: Any) -> Network:
    if isinstance(given, str):
        return kind_of(given)()
    if isinstance(given, type) and given in kinds().values():
        return given()
    if not isinstance(given, Network):
        raise SettingError(msg('Give the network first and the table second, as in train(network("bp"), table).'))
    return given


def _names(given: Any) -> tuple[str, ...] | None:
    if given is None:
        return None
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _held_out(part: str, given: Any) -> dict[str, Any]:
    if given is None or isinstance(given, Real | str):
        return {part: 0 if given is False else given}
    # A pandas Series has items too, but it is one column, and so a mask.
    if hasattr(given, "items") and getattr(given, "ndim", 2) == 2:
        if not (table := as_table(given)).rows:
            raise DataError(msg("The table given as {part} has no rows. To hold none out, give 0.", part=part))
        return {f"{part}_rows": table}
    cells = np.asarray(given, dtype=None if hasattr(given, "dtype") else object)
    truths = cells.dtype == object and set(map(type, cells.flat)) <= {bool, np.bool_}
    return {f"{part}_rows": cells.astype(bool) if truths else cells.copy()}

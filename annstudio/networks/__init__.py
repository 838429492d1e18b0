"""The kinds of network: one file each, in a folder per family. A new file is found without being listed."""

from functools import cache
from typing import Any

from annstudio.core.discovery import subclasses_in
from annstudio.core.errors import SettingError, way_out
from annstudio.core.text import msg
from annstudio.networks.base import Family, Network


@cache
def kinds() -> dict[str, type[Network]]:
    """Every kind by its key, in the picker's order."""
    found: set[type[Network]] = subclasses_in(__name__, Network, "key")
    ordered = sorted(found, key=lambda kind: (list(Family).index(kind.family), kind.rank, kind.key))
    return {kind.key: kind for kind in ordered}


def kind_of(key: str) -> type[Network]:
    for kind in kinds().values():
        if str(key).strip().lower() in (kind.key, *kind.aliases):
            return kind
    raise SettingError(msg("There is no network “{key}”. {hint}", key=key, hint=way_out(str(key), kinds())))


def network(key: str, /, **settings: Any) -> Network:
    """A kind with its settings, given as values or as text. Nested settings have dotted names, such as trainer.rate."""
    return kind_of(key)().changed(settings)

"""The built-in examples. Each module here lists its own in EXAMPLES."""

from functools import cache

from annstudio.core.discovery import modules_in
from annstudio.core.errors import SettingError, way_out
from annstudio.core.text import msg
from annstudio.examples.base import Example
from annstudio.networks.base import Family


@cache
def examples() -> dict[str, Example]:
    """Every example by its name, family by family."""
    found = [example for module in modules_in(__name__) for example in getattr(module, "EXAMPLES", ())]
    found.sort(key=lambda example: (list(Family).index(example.family), bool(example.runs)))
    return {example.name: example for example in found}


def example(name: str) -> Example:
    if name not in examples():
        raise SettingError(msg("There is no example “{name}”. {hint}", name=name, hint=way_out(name, examples())))
    return examples()[name]

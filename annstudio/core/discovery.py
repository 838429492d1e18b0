"""Finds the classes of a package, so that a new file needs no entry in any list."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType


def modules_in(package: str) -> Iterator[ModuleType]:
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        yield importlib.import_module(module.name)


def subclasses_in(package: str, base: type, declaring: str) -> set[type]:
    """Those that set the attribute `declaring` themselves, which leaves out shared bases."""
    return {
        found
        for module in modules_in(package)
        for found in vars(module).values()
        if inspect.isclass(found) and base in found.__mro__ and declaring in vars(found)
    }

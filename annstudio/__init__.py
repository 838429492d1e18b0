"""ANN Studio: classical neural networks on your own tables.

import annstudio as ann

result = ann.train(ann.network("bp", hidden=10), ann.read_table("concrete.csv"))
print(result.verdict)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annstudio.analysis.comparison import compare as compare
    from annstudio.analysis.explain import best_inputs as best_inputs
    from annstudio.analysis.explain import importance as importance
    from annstudio.analysis.explain import response as response
    from annstudio.analysis.explain import with_intervals as with_intervals
    from annstudio.analysis.search import search as search
    from annstudio.core.errors import AnnError as AnnError
    from annstudio.core.language import set_language as set_language
    from annstudio.core.table import Table as Table
    from annstudio.data.editing import with_cell as with_cell
    from annstudio.data.editing import without_columns as without_columns
    from annstudio.data.editing import without_rows as without_rows
    from annstudio.data.making.sampling import sample as sample
    from annstudio.data.reading import read_table as read_table
    from annstudio.data.setup import Setup as Setup
    from annstudio.files.csv_file import save_csv as save_csv
    from annstudio.files.exports import export as export
    from annstudio.files.exports import formula as formula
    from annstudio.files.network_file import load as load
    from annstudio.files.network_file import save as save
    from annstudio.files.project_file import Entry as Entry
    from annstudio.files.project_file import Project as Project
    from annstudio.files.project_file import load_project as load_project
    from annstudio.files.project_file import save_project as save_project
    from annstudio.gui.offscreen import report as report
    from annstudio.networks import kinds as kinds
    from annstudio.networks import network as network
    from annstudio.networks.base import Network as Network
    from annstudio.training.arithmetic import by_hand as by_hand
    from annstudio.training.experiment import train as train
    from annstudio.training.model import Model as Model
    from annstudio.training.result import Result as Result

# Each is imported on first use, so that the window, a command or a worker process loads only what it needs.
_NAMES = {
    "analysis.comparison": ("compare",),
    "analysis.explain": ("best_inputs", "importance", "response", "with_intervals"),
    "analysis.search": ("search",),
    "core.errors": ("AnnError",),
    "core.language": ("set_language",),
    "core.table": ("Table",),
    "data.editing": ("with_cell", "without_columns", "without_rows"),
    "data.making.sampling": ("sample",),
    "data.reading": ("read_table",),
    "data.setup": ("Setup",),
    "files.csv_file": ("save_csv",),
    "files.exports": ("export", "formula"),
    "files.network_file": ("load", "save"),
    "files.project_file": ("Entry", "Project", "load_project", "save_project"),
    "gui.offscreen": ("report",),
    "networks": ("kinds", "network"),
    "networks.base": ("Network",),
    "training.arithmetic": ("by_hand",),
    "training.experiment": ("train",),
    "training.model": ("Model",),
    "training.result": ("Result",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """The names above, and every kind's class, such as annstudio.Bp."""
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name[:1].isupper():
        for kind in __getattr__("kinds")().values():
            if kind.__name__ == name:
                return kind
    raise AttributeError(f"module 'annstudio' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__

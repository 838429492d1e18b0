"""ANN Studio: classical neural networks on your own tables.

import annstudio as ann

result = ann.train(ann.network("bp", hidden=10), ann.read_table("concrete.csv"))
print(result.verdict)
"""

from annstudio.analysis.comparison import compare
from annstudio.analysis.explain import best_inputs, importance, response, with_intervals
from annstudio.analysis.search import search
from annstudio.core.errors import AnnError
from annstudio.core.language import set_language
from annstudio.core.table import Table
from annstudio.data.editing import with_cell, without_columns, without_rows
from annstudio.data.reading import read_table
from annstudio.data.setup import Setup
from annstudio.files.csv_file import save_csv
from annstudio.files.exports import export, formula
from annstudio.files.network_file import load, save
from annstudio.files.project_file import Entry, Project, load_project, save_project
from annstudio.gui.offscreen import report
from annstudio.networks import kinds, network
from annstudio.networks.base import Network
from annstudio.training.arithmetic import by_hand
from annstudio.training.experiment import train
from annstudio.training.model import Model
from annstudio.training.result import Result

__all__ = [
    "AnnError",
    "Entry",
    "Model",
    "Network",
    "Project",
    "Result",
    "Setup",
    "Table",
    "best_inputs",
    "by_hand",
    "compare",
    "export",
    "formula",
    "importance",
    "kinds",
    "load",
    "load_project",
    "network",
    "read_table",
    "report",
    "response",
    "save",
    "save_csv",
    "save_project",
    "search",
    "set_language",
    "train",
    "with_cell",
    "with_intervals",
    "without_columns",
    "without_rows",
]  # fmt: skip


def __getattr__(name: str) -> type[Network]:
    """Every kind's class, such as annstudio.Bp, without listing them here."""
    if name[:1].isupper():
        for kind in kinds().values():
            if kind.__name__ == name:
                return kind
    raise AttributeError(f"module 'annstudio' has no attribute '{name}'")

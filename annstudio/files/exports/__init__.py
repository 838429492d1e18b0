"""Taking a model away: as a formula, a workbook, code or ONNX.

A model is lowered once into a `Program` of vector arithmetic, and each format prints that.
"""

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from annstudio.core.errors import DataError, FileError
from annstudio.core.text import Message, msg
from annstudio.files.exports.program import Program, has_program, program_of
from annstudio.files.exports.text_file import formula_text
from annstudio.files.exports.workbook_formulas import past_excel
from annstudio.files.writing import PathName, replacing, require_writable
from annstudio.networks.base import Task
from annstudio.training.model import Model

__all__ = ["FORMATS", "Format", "export", "formula", "objection"]


@dataclass(frozen=True)
class Format:
    title: Message
    summary: Message
    writer: str
    """The module whose `content(program, stem)` gives the file."""
    most_numbers: int
    steps: bool = False
    """Whether it can carry a state from one row to the next."""


FORMATS = {
    ".xlsx": Format(
        msg("Excel workbook"),
        msg("Live formulas without macros: type or paste rows, and read the answers."),
        "workbook",
        300_000,
    ),
    ".txt": Format(msg("Formula as text"), msg("Every equation, with the scaling, in full."), "text_file", 50_000),
    ".py": Format(msg("Python file"), msg("One function that needs no packages."), "python_file", 1_000_000, True),
    ".c": Format(msg("C file"), msg("Plain C99, for a program or a controller."), "c_file", 1_000_000, True),
    ".m": Format(msg("MATLAB or Octave function"), msg("It needs no toolbox."), "matlab_file", 1_000_000, True),
    ".onnx": Format(msg("ONNX model"), msg("For ONNX Runtime, in double precision."), "onnx_file", 100_000_000),
}


def export(model: Model, path: PathName) -> None:
    """Write the model in the format that the suffix names: .xlsx, .txt, .py, .c, .m or .onnx."""
    suffix = Path(path).suffix.lower()
    program = _required(model, suffix)
    require_writable(path)
    content = import_module(f"{__name__}.{FORMATS[suffix].writer}").content(program, Path(path).stem)
    with replacing(path) as file:
        file.write(content)


def formula(model: Model) -> str:
    """The model's equations, from the user's values to answers in the user's units."""
    return formula_text(_required(model, ".txt"))


def objection(model: Model, suffix: str) -> Message | None:
    """Why this format cannot hold this model, and what to use instead. None if it can."""
    found = _program_or_objection(model, suffix.lower())
    return found if isinstance(found, Message) else None


def _required(model: Model, suffix: str) -> Program:
    if isinstance(found := _program_or_objection(model, suffix), Message):
        raise (DataError if suffix in FORMATS else FileError)(found)
    return found


def _program_or_objection(model: Model, suffix: str) -> Program | Message:
    if suffix not in FORMATS:
        return msg("The file's name must end in one of {suffixes}, which chooses the format.", suffixes=list(FORMATS))
    title = model.network.title
    if not model.predicts:
        return msg("{network} solves one table, so it has no formula. Save its result as a table.", network=title)
    if not has_program(model):
        return msg(
            "{network} recalls by settling step by step, so it has no formula. "
            "Save the network, and recall with ANN Studio or its Python package.",
            network=title,
        )
    if model.network.task is Task.SERIES and not FORMATS[suffix].steps:
        return msg(
            "{network} answers from earlier steps, which this format cannot carry from row to row. "
            "Export it as a step function in Python, C or MATLAB.",
            network=title,
        )
    if suffix == ".onnx" and not find_spec("onnx"):
        return msg(
            "Writing ONNX needs an extra package. In ANN Studio's folder, and with the Python that runs it "
            "(in .venv), run: {command}",
            command='python -m pip install -e ".[onnx]"',
        )
    program = program_of(model)
    if any(np.isnan(weights).any() or (np.isinf(weights).any() and not program.state) for weights in program.weights):
        return msg("Training ran away, and left weights that are not numbers. Train again with a lower rate.")
    return _too_large(program, suffix) or program


def _too_large(program: Program, suffix: str) -> Message | None:
    if not (excess := _excess(program, suffix)):
        return None
    roomy = [
        own.title
        for other, own in FORMATS.items()
        if other != suffix and (own.steps or not program.state) and not _excess(program, other)
    ]
    instead = msg("Use one of these: {formats}.", formats=roomy) if roomy else msg("Train a smaller network.")
    return msg("{problem} {instead}", problem=excess, instead=instead)


def _excess(program: Program, suffix: str) -> Message | None:
    if program.size > (most := FORMATS[suffix].most_numbers):
        return msg("This network holds {n} numbers, and this format is limited to {most}.", n=program.size, most=most)
    return past_excel(program) if suffix == ".xlsx" else None

"""The quick way through the regular middle of a long text. Anything irregular is left to the row-by-row way."""

from typing import Any

import numpy as np

from annstudio.core.arrays import Array
from annstudio.data.reading.grid import Block, Coded, Plan

NO_SEPARATOR = "\x1f"
"""No text holds this, so a single column can be parsed like several, and has its quotes undone."""


def read_block(text: str, separator: str, plan: Plan) -> Block | None:
    """These lines as columns, if each is one full row with plain numbers where the plan expects them."""
    quoted = '"' in text
    if quoted and (separator == " " or text[text.rfind("\n", 0, -1) :].count('"') % 2):
        return None
    if separator == " ":
        text = "\n".join([" ".join(line.split()) for line in text.removesuffix("\n").split("\n")]) + "\n"
    parsed = _parsed(text, separator or NO_SEPARATOR, plan, quoted)
    if parsed is None or (quoted and parsed.num_rows != text.count("\n")):
        return None
    columns: list[Array | Coded] = []
    bare = np.ones(parsed.num_rows, bool)
    for numeric, column in zip(plan.numeric, parsed.columns, strict=True):
        if numeric:
            values = np.concatenate([_numbers(chunk, plan) for chunk in column.chunks])
            if np.isinf(values).any():
                return None
            bare &= np.isnan(values)
            columns.append(values)
        else:
            whole = column.combine_chunks()
            words = whole.dictionary.to_pylist()
            if quoted and any(word.lstrip().startswith('"') for word in words):
                return None
            columns.append(Coded(_view(whole.indices, np.int32), words))
    return None if _hides_other_rows(columns, bare) else Block(parsed.num_rows, columns)


def _parsed(text: str, separator: str, plan: Plan, quoted: bool) -> Any:
    import pyarrow as arrow  # type: ignore[import-untyped, unused-ignore]
    from pyarrow import csv

    number = arrow.float64() if plan.decimal else arrow.int64()
    word = arrow.dictionary(arrow.int32(), arrow.string())
    types = {str(place): number if numeric else word for place, numeric in enumerate(plan.numeric)}
    try:
        return csv.read_csv(
            arrow.py_buffer(text.encode()),
            csv.ReadOptions(column_names=list(types), block_size=max(1 << 19, len(text) // 4 + 1)),
            csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                null_values=["", *plan.marks],
                decimal_point="," if plan.decimal == "comma" else ".",
            ),
        )
    except (arrow.ArrowInvalid, UnicodeError):
        return None


def _hides_other_rows(columns: list[Array | Coded], bare: Array) -> bool:
    """Whether a row without numbers may be an empty line or a repeated header: its words are all empty, or rare."""
    for column in columns:
        if isinstance(column, Coded) and bare.any():
            rare = np.bincount(column.codes, minlength=len(column.words)) <= 1 + len(bare) // 1000
            bare = bare & (rare | np.array([not word.strip() for word in column.words]))[column.codes]
    return bool(bare.any())


def _numbers(chunk: Any, plan: Plan) -> Array:
    values = _view(chunk, np.float64 if plan.decimal else np.int64).astype(np.float64, copy=False)
    if not chunk.null_count:
        return values
    present = np.unpackbits(np.frombuffer(chunk.buffers()[0], np.uint8), bitorder="little")
    return np.where(present[chunk.offset : chunk.offset + len(chunk)].view(bool), values, np.nan)


def _view(chunk: Any, dtype: type) -> Array:
    # Not to_numpy, which spends half a second on importing pandas wherever that is installed.
    return np.frombuffer(chunk.buffers()[1], dtype, chunk.offset + len(chunk))[chunk.offset :]

"""Rows from the variables of a MATLAB file, laid side by side."""

import struct
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import AnnError, DataError, way_out
from annstudio.core.progress import checkpoint
from annstudio.core.text import msg
from annstudio.data.reading.cells import Cell
from annstudio.data.reading.grid import Block, Grid, Plan, Row, rows_per_batch, unreadable
from annstudio.data.reading.limits import require_size, require_unpacked_size
from annstudio.data.reading.notes import Notes
from annstudio.data.reading.options import ReadOptions

MATLAB_START = b"MATLAB "
_HEADER_BYTES = 128
_COMPRESSED = 15
_PIECE = 1 << 20
_BLOCK_CELLS = 2_000_000
_TAIL_ROWS = 40


def matlab_grid(file: BinaryIO, name: str, options: ReadOptions, notes: Notes) -> Grid:
    variables = dict(_flattened(_loaded(file, name)))
    usable = {title: array for title, value in variables.items() if (array := _matrix(value)) is not None}
    if not usable:
        raise DataError(msg("“{name}” holds no matrix. In MATLAB, save the data with writetable.", name=name))
    chosen = usable if options.sheet is None else _chosen(options.sheet, usable)
    height = _cases(chosen, options.transpose)
    fitting = {title: array for title, array in chosen.items() if height in array.shape}
    if left_out := [title for title in (variables if options.sheet is None else chosen) if title not in fitting]:
        notes.doubt(
            msg(
                "Left out {names}: not a matrix of {n} rows. To read them, name them as the sheet.",
                names=left_out,
                n=height,
            )
        )
    if turned := [title for title, array in fitting.items() if array.shape[0] != height]:
        notes.tell(msg("Each column of {names} was read as a row.", names=turned))
    arrays = [
        array.T if title in turned or (options.transpose and array.shape[1] == height) else array
        for title, array in fitting.items()
    ]
    require_size(height, sum(array.shape[1] for array in arrays))
    names = [
        title if array.shape[1] == 1 else f"{title} {place + 1}"
        for title, array in zip(fitting, arrays, strict=True)
        for place in range(array.shape[1])
    ]
    notes.guesses["sheet"] = ",".join(fitting)
    grid = _MatrixGrid(names, arrays)
    grid.sheets = tuple(usable)
    return grid


def _loaded(file: BinaryIO, name: str) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    header = file.read(_HEADER_BYTES)
    if header.startswith(b"MATLAB 7.3"):
        raise DataError(msg("“{name}” is in MATLAB's 7.3 format. Save it again with the option -v7.", name=name))
    try:
        with warnings.catch_warnings(action="ignore"):
            if header.startswith(MATLAB_START):
                _require_bounded(file, "<" if header.endswith(b"IM") else ">")
            require_unpacked_size(sum(8 * int(np.prod(shape, dtype=float)) for _, shape, _ in whosmat(file)))
            return {title: value for title, value in loadmat(file).items() if not title.startswith("__")}
    except AnnError:
        raise
    except Exception as error:  # scipy raises a dozen kinds on a damaged file
        raise unreadable(name, error) from error


def _require_bounded(file: BinaryIO, byte_order: str) -> None:
    """Unpacks without keeping anything, since a structure does not declare the size of what it holds."""
    total = 0
    while len(tag := file.read(8)) == 8:
        kind, size = struct.unpack(byte_order + "II", tag)
        end = file.tell() + size
        unpacker = zlib.decompressobj()
        while kind == _COMPRESSED and not unpacker.eof:
            if not (packed := unpacker.unconsumed_tail or file.read(min(_PIECE, end - file.tell()))):
                break
            total += len(unpacker.decompress(packed, 4 * _PIECE))
            require_unpacked_size(total)
            checkpoint(msg("Opening the MATLAB file"))
        require_unpacked_size(total := total + size)
        file.seek(end)


def _flattened(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for title, value in variables.items():
        if type(value) is np.ndarray and value.dtype.names and value.size == 1:
            yield from _flattened({field: value[field].item() for field in value.dtype.names}, f"{prefix}{title}.")
        else:
            yield prefix + title, value


def _matrix(value: Any) -> Array | None:
    """Real numbers, lines of text, or a cell array of single numbers and texts."""
    if type(value) is not np.ndarray or not value.size or value.ndim > 2:
        return None
    if value.dtype.kind == "U":
        return value.astype(object).reshape(-1, 1)
    if value.dtype.kind in "biuf":
        return np.atleast_2d(value)
    if value.dtype.kind == "O" and all(
        isinstance(item, np.ndarray) and item.size <= 1 and item.dtype.kind in "biufU" for item in value.flat
    ):
        cells = [item.item() if item.size else "" for item in value.flat]
        return np.array([x if isinstance(x, str) else float(x) for x in cells], object).reshape(len(value), -1)
    return None


def _chosen(wanted: str, usable: dict[str, Array]) -> dict[str, Array]:
    titles = [title.strip() for title in wanted.split(",")]
    if unknown := [title for title in titles if title not in usable]:
        raise DataError(msg("There is no variable “{name}”. {hint}", name=unknown[0], hint=way_out(unknown[0], usable)))
    return {title: usable[title] for title in titles}


def _cases(arrays: dict[str, Array], swapped: bool) -> int:
    """The number of rows: the side of the largest matrix that most data shares, or else its longer side."""
    shared: Counter[int] = Counter()
    for array in arrays.values():
        for side in set(array.shape) - {1}:
            shared[side] += array.size
    sides = sorted(max(arrays.values(), key=np.size).shape, key=lambda side: (shared[side], side))
    return int(sides[0 if swapped else 1])


class _MatrixGrid(Grid):
    """Line 1 holds the names."""

    def __init__(self, names: list[str], arrays: list[Array]) -> None:
        super().__init__(iter(()), len(arrays[0]))
        self._names, self._arrays = names, arrays

    def rows(self) -> list[Row]:
        batch = [] if self._line else [Row(1, self._names)]
        first = max(self._line - 1, 0)
        parts = self._parts(first, first + rows_per_batch(len(self._names)))
        rows: list[list[Cell]] = np.hstack(parts).tolist()
        self._line = first + 1 + len(rows)
        return batch + [Row(line, cells) for line, cells in enumerate(rows, first + 2)]

    def block(self, plan: Plan) -> Block | None:
        """The last rows go one by one, since totals are looked for there."""
        first = self._line - 1
        end = min(first + _BLOCK_CELLS // len(self._names), self._height - _TAIL_ROWS)
        if end <= first or self._irregular:
            return None
        self._line = end + 1
        return Block(end - first, [column for part in self._parts(first, end) for column in part.T], first + 2)

    @cached_property
    def _irregular(self) -> bool:
        return any(array.dtype == object or np.isinf(array).any() for array in self._arrays)

    def _parts(self, first: int, end: int) -> list[Array]:
        return [x[first:end] if x.dtype == object else x[first:end].astype(float) for x in self._arrays]

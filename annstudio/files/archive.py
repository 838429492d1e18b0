"""The container of our own files: a zip of one versioned JSON document and its .npy arrays. Nothing in it is code."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import AnnError, FileError
from annstudio.core.limits import MOST_WORKING_BYTES
from annstudio.core.progress import checkpoint
from annstudio.core.text import Message, msg
from annstudio.files.writing import PathName, replacing

T = TypeVar("T")

_DOCUMENT = "content.json"
_MOST_DOCUMENT_BYTES = 200 * 10**6
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
    LookupError, TypeError, ValueError, AttributeError, ArithmeticError, AssertionError, AnnError,
)  # fmt: skip


@dataclass(frozen=True)
class Format:
    name: str
    version: int
    title: Message

    def write(self, path: PathName, content: dict[str, Any]) -> None:
        """`content` is JSON values with numpy arrays and Messages anywhere among them."""
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:

            def packed(value: Any) -> Any:
                if isinstance(value, Message):
                    return {"$message": value.id, "arguments": dict(value.arguments)}
                if isinstance(value, np.generic):
                    return value.item()
                checkpoint()
                name = f"arrays/{len(archive.filelist)}.npy"
                with archive.open(zipfile.ZipInfo(name), "w", force_zip64=value.nbytes > 10**9) as entry:
                    np.lib.format.write_array(entry, value, (1, 0), allow_pickle=False)
                return {"$array": name}

            document = {"format": self.name, "version": self.version, **content}
            archive.writestr(zipfile.ZipInfo(_DOCUMENT), json.dumps(document, default=packed, indent=1))
            if _too_large(archive):
                raise FileError(msg("This {kind} is too large to be opened again. Remove some runs.", kind=self.title))

    def read(self, path: PathName, build: Callable[[dict[str, Any]], T]) -> T:
        """Whatever `build` trips over in the content counts as damage."""
        names = {"path": str(path), "kind": self.title}
        try:
            file = Path(path).expanduser().open("rb")
        except OSError as error:
            raise FileError(msg("{path} could not be opened: {reason}.", reason=error.strerror, **names)) from error
        try:
            with file, zipfile.ZipFile(file) as archive:
                return build(self._content(archive, names))
        except FileError:
            raise
        except _DAMAGE as error:
            raise FileError(msg("{path} is damaged, or is not an ANN Studio {kind}.", **names)) from error

    def _content(self, archive: zipfile.ZipFile, names: dict[str, Any]) -> dict[str, Any]:
        # A zip's stated sizes bound what it unpacks to, and only these two methods keep to them as they go.
        entries = archive.infolist()
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise ValueError("unknown compression")
        if _too_large(archive):
            unpacked = sum(entry.file_size for entry in entries)
            raise FileError(
                msg("{path} would unpack to {size} GB, which is past the limit.", size=unpacked / 1e9, **names)
            )
        text = _entry(archive, _DOCUMENT)
        header = json.loads(text)
        if header["format"] != self.name:
            raise FileError(msg("{path} is not an ANN Studio {kind}.", **names))
        if header["version"] > self.version:
            raise FileError(msg("{path} was saved by a newer ANN Studio. Update the program to open it.", **names))
        unread = set(archive.namelist())

        def unpacked_value(value: dict[str, Any]) -> Any:
            if value.keys() == {"$message", "arguments"}:
                return Message(str(value["$message"]), dict(value["arguments"]))
            if value.keys() == {"$array"}:
                unread.remove(value["$array"])  # each array is read once, so memory stays within the stated sizes
                return _array(_entry(archive, value["$array"]))
            return value

        return json.loads(text, object_hook=unpacked_value)


def messages_from(stored: Iterable[Any]) -> tuple[Message, ...]:
    messages = tuple(stored)
    if not all(isinstance(message, Message) for message in messages):
        raise ValueError("not messages")
    return messages


def _entry(archive: zipfile.ZipFile, name: str) -> bytes:
    checkpoint()
    with archive.open(name) as entry:
        return entry.read(archive.getinfo(name).file_size + 1)


def _too_large(archive: zipfile.ZipFile) -> bool:
    unpacked = sum(entry.file_size for entry in archive.infolist())
    return unpacked > MOST_WORKING_BYTES or archive.getinfo(_DOCUMENT).file_size > _MOST_DOCUMENT_BYTES


def _array(raw: bytes) -> Array:
    """Reads .npy without trusting its header for how much memory to take."""
    stream = io.BytesIO(raw)
    np.lib.format.read_magic(stream)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biufM":
        raise ValueError("not an array of numbers")
    return np.frombuffer(raw, dtype, math.prod(shape), stream.tell()).reshape(shape, order="F" if by_column else "C")

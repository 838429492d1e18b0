"""Writing a file so that a full disk or a kill leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from annstudio.core.errors import FileError
from annstudio.core.text import msg

PathName = str | os.PathLike[str]


def require_writable(path: PathName, keep: Iterable[PathName] = ()) -> None:
    """Refuse a place that cannot or must not be written, before any work goes into what would be saved there."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileError(msg("The folder {path} does not exist. Choose another place.", path=str(target.parent)))
    # Renaming would get round a read-only mark, and would replace a device or a pipe with a plain file.
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise FileError(msg("{path} is not a file that may be changed. Choose another name.", path=str(path)))
    if any(target == Path(source).expanduser().resolve() for source in keep):
        raise FileError(
            msg("Saving as {path} would overwrite a file that is being read. Choose another name.", path=str(path))
        )


@contextmanager
def replacing(path: PathName) -> Iterator[BinaryIO]:
    """A new file beside `path`, which takes its place only once it is completely on the disk."""
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".{secrets.token_hex(6)}.tmp"
    try:
        require_writable(path)
        file = draft.open("xb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(
            msg(
                "{path} could not be written: {reason}. Any earlier file there is unchanged. "
                "Close it in other programs, or choose another place.",
                path=str(path),
                reason=error.strerror or str(error),
            )
        ) from error

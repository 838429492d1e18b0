"""What happens in a worker: one job, on one BLAS thread, that ends in a value or a Failure."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from annstudio.core.errors import AnnError
from annstudio.core.text import Message, msg

ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@dataclass(frozen=True)
class Failure:
    message: Message

    def __str__(self) -> str:
        return str(self.message)


KILLED = Failure(msg("Its worker process was ended, perhaps for lack of memory."))


@dataclass(frozen=True)
class Shared:
    """Stands for a value that each worker is sent once."""

    key: str


class Backend(Protocol):
    """Somewhere to run up to `count` jobs at a time."""

    count: int

    def share(self, value: Any) -> Shared: ...

    def start(self, function: Callable[..., Any], arguments: Sequence[Any]) -> "Future[Any]": ...

    def collect(self, job: "Future[Any]") -> Any:
        """The value or the Failure of a job that is done."""

    def attend(self) -> None:
        """Called often while jobs are awaited."""

    def close(self) -> None:
        """Drop the jobs that have not been collected."""


def attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    if any(os.environ.get(name) != value for name, value in ONE_THREAD.items()):
        # The variables reach the libraries that are loaded later, and the limit those that are loaded already.
        os.environ.update(ONE_THREAD)
        threadpool_limits(1)
    try:
        return function(*arguments)
    except Exception as error:
        return failure_of(error)


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, AnnError):
        return Failure(error.message)
    if isinstance(error, MemoryError):
        return Failure(msg("There was not enough memory."))
    return Failure(msg("It failed with {kind}: {reason}", kind=type(error).__name__, reason=str(error)))

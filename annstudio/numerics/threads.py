"""Who gets the cores: BLAS for large products, and otherwise threads of our own, each on its own blocks of rows."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

from annstudio.core.progress import checkpoint

T = TypeVar("T")
R = TypeVar("R")

_WORTH_THREADS = 1e7
_MOST_THREADS = 8

_ours: ContextVar[int] = ContextVar("threads", default=1)


def worth_threads(work: float) -> bool:
    """Whether there are enough multiplications to pay for waking BLAS's other threads. They change its rounding."""
    return work > _WORTH_THREADS


@contextmanager
def threads_for(work: float) -> Iterator[None]:
    """One BLAS thread, unless the work is worth more."""
    if worth_threads(work):
        yield
        return
    # No more than BLAS was allowed, so that a worker process or the user's own limit is respected.
    allowed = min((library.num_threads for library in _blas().lib_controllers), default=1)
    token = _ours.set(min(max(allowed, _ours.get()), _MOST_THREADS))
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _ours.reset(token)


def side_by_side(work: Callable[[T], R], items: Sequence[T], at_once: int) -> Iterator[R]:
    """Like map, and in order, so that a sum comes out the same on any number of threads.

    No more than `at_once` results for each thread are held at a time.
    """
    threads = min(_ours.get(), len(items)) or 1
    wave = threads * max(at_once, 1)
    for first in range(0, len(items), wave):
        if first:
            checkpoint()
        own = items[first : first + wave]
        yield from map(work, own) if threads == 1 else _shared_out(work, own, threads)


def _shared_out(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Each thread takes the next item that is left, so nobody waits for one that is slow to wake."""
    left, results = iter(range(len(items))), dict[int, R]()

    def take_turns() -> None:
        for at in left:
            results[at] = work(items[at])

    # The context carries numpy's treatment of overflow.
    others = [_pool().submit(copy_context().run, take_turns) for _ in range(threads - 1)]
    take_turns()
    for other in others:
        if not other.cancel():
            other.result()
    return [results[at] for at in range(len(items))]


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS - 1)

"""The workers of a Dask scheduler."""

import pickle
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from typing import Any

from annstudio.analysis.jobs import KILLED, Failure, Shared, attempt, failure_of
from annstudio.core.errors import AnnError, SettingError
from annstudio.core.progress import Cancelled, checkpoint, watched_by
from annstudio.core.text import msg

CONNECT_SECONDS = 4
DESERTED_SECONDS = 20
"""How long a scheduler may be without workers before its jobs are given up."""

_LOST = Failure(msg("The Dask scheduler, or the last of its workers, was lost."))


class Cluster:
    def __init__(self, address: str, count: int | None) -> None:
        try:
            from distributed import Client
            from distributed.comm import get_address_host_port
        except ImportError as error:
            raise AnnError(
                msg('Running on a scheduler needs Dask. Install it with: pip install "annstudio[cluster]"')
            ) from error
        checkpoint(msg("Connecting to {address}…", address=address))
        try:
            # A Client that is given a malformed address takes many seconds to close.
            get_address_host_port(address)
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SettingError(
                msg(
                    "No Dask scheduler answers at “{address}”. Check the address, which looks like tcp://host:8786, "
                    "or leave it out to use this computer.",
                    address=address,
                )
            ) from error
        if not (threads := self._threads()):
            self._client.close()
            raise SettingError(
                msg("The scheduler at {address} has no workers. Start one with: dask worker {address}", address=address)
            )
        self.count: int = count or threads
        self._shared: dict[Shared, Any] = {}
        self._running: dict[Future[Any], Any] = {}
        self._asked = self._staffed = time.monotonic()

    def share(self, value: Any) -> Shared:
        # As a task and not scattered, so that the scheduler can send it again after workers are lost.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            held = self._client.submit(pickle.loads, pickle.dumps(value, pickle.HIGHEST_PROTOCOL), pure=False)
        self._shared[handle := Shared(held.key)] = held
        return handle

    def start(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Future[Any]:
        from distributed.protocol.pickle import dumps

        job: Future[Any] = Future()
        self._running[job] = None
        shared = {at: self._shared[one] for at, one in enumerate(arguments) if isinstance(one, Shared)}
        try:
            # Packed, since Dask would look for its own tasks inside lists and dataclasses.
            self._running[job] = self._client.submit(_work, dumps((function, arguments)), shared, pure=False)
        except Exception as error:
            job.set_result(failure_of(error) if self._client.status == "running" else _LOST)
        else:
            self._running[job].add_done_callback(lambda _: _finish(job, None))
        return job

    def collect(self, job: Future[Any]) -> Any:
        from distributed import KilledWorker

        remote = self._running.pop(job)
        try:
            return job.result() or remote.result()
        except KilledWorker:
            return KILLED
        except (CancelledError, OSError):
            return _LOST
        except Exception as error:
            return failure_of(error)

    def attend(self) -> None:
        if (now := time.monotonic()) - self._asked < 1:
            return
        self._asked = now
        if self._threads():
            self._staffed = now
        elif now - self._staffed > DESERTED_SECONDS:
            for job in self._running:
                _finish(job, _LOST)

    def close(self) -> None:
        # The scheduler forgets the tasks of a client that has left.
        with suppress(OSError):
            self._client.close()

    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads().values()) if self._client.status == "running" else 0
        except OSError:
            return 0


def _finish(job: Future[Any], failure: Failure | None) -> None:
    with suppress(InvalidStateError):
        job.set_result(failure)


def _work(packed: bytes, shared: dict[int, Any]) -> Any:
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def end_if_dropped(*_: object) -> None:
        # Dask cannot interrupt a task that has begun.
        if task.state == "cancelled":
            raise Cancelled

    function, arguments = pickle.loads(packed)
    with suppress(Cancelled), watched_by(end_if_dropped):
        return attempt(function, *(shared.get(at, one) for at, one in enumerate(arguments)))
    return _LOST

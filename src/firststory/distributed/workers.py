"""A Dask cluster, as far as this package needs one. Every task is pure, so Dask can redo those of a lost worker."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from firststory.core.errors import FirstStoryError, Option, OptionError, Remedy, import_extra

Future = Any

CONNECT_SECONDS = 10
WAIT_SECONDS = 3

log = logging.getLogger(__name__)
_clients: dict[str, Any] = {}
"""By address. A result fetches text long after the call that made it, so connections stay open."""


class Workers:
    def __init__(self, scheduler: Any) -> None:
        self._dask = import_extra("distributed", "dask")
        self._client = scheduler if isinstance(scheduler, self._dask.Client) else self._connect(scheduler)
        if self._client.asynchronous or self._client.status != "running":
            raise OptionError("the Dask client is closed or asynchronous. Give an open, blocking one, or an address.")
        self._address = self._client.scheduler.address

    def _connect(self, address: Any) -> Any:
        if not isinstance(address, str) or not address.strip():  # given nothing, Dask would start a cluster here
            raise OptionError(f"the scheduler is {address!r}. Give an address such as tcp://HOST:8786, or a client.")
        if address not in _clients or _clients[address].status != "running":
            try:
                _clients[address] = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise OptionError(
                    f"no Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
                    "and give the address that it prints."
                ) from None
        return _clients[address]

    def submit(self, task: Callable[..., Any], *inputs: Future) -> Future:
        """Bind all else to `task` with `partial`: Dask looks for tasks in the arguments that it is given."""
        with self._explained():
            return self._client.submit(task, *inputs, pure=False)

    def results(self, futures: Iterable[Future], ahead: int = 3) -> Iterator[Any]:
        """In order. Only `ahead` tasks for each worker thread are submitted early, which bounds the memory used."""
        futures = iter(futures)
        with self._explained():
            threads = max(sum(self._client.nthreads().values()), 2)
        pending = deque(islice(futures, ahead * threads))
        while pending:
            pending.extend(islice(futures, 1))
            yield self.result(pending.popleft())

    def result(self, future: Future) -> Any:
        with self._explained():
            warned = False
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(WAIT_SECONDS)  # waits without fetching
                if not (future.done() or warned or self._client.nthreads()):
                    log.warning("%s has no workers. Waiting for one to join.", self._address)
                    warned = True
            return future.result()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._dask.KilledWorker as error:
            raise FirstStoryError(
                f"one task has killed {error.allowed_failures + 1} workers of {self._address}, which may lack memory. "
                "Raise their memory limit, or split the largest files.",
                Remedy("Or cluster fewer stories at a time", Option("shard_size", 20_000)),
            ) from None
        except Exception as error:
            lost = isinstance(error, CancelledError | self._dask.comm.CommClosedError)
            if not lost and self._client.status == "running":
                raise
            raise FirstStoryError(f"the scheduler {self._address} has gone. Start it, and run this again.") from None


def with_absolute_paths(options: dict[str, Any]) -> dict[str, Any]:
    """A worker has a working folder of its own."""
    files = {name: options[name] for name in ("places", "model") if isinstance(options.get(name), str | PathLike)}
    return options | {name: Path(file).absolute() for name, file in files.items()}

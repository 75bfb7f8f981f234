"""A Dask cluster as an executor."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Thread
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.progress import log

LOST = "Lost the Dask scheduler.\nFinished reports are kept. Run the same command again to resume."


@contextmanager
def dask_executor(address: str, workers: int | None) -> Iterator[tuple[Executor, int]]:
    """Yield the executor, and how many jobs it can run at once, unless `workers` says."""
    log.info("Connecting to %s", address)
    with _client(address) as client, _DaskExecutor(client) as executor:
        if not client.nthreads():
            log.warning("The scheduler has no workers yet. Waiting for one.")
            client.wait_for_workers(1)
        yield executor, workers or max(1, sum(client.nthreads().values()))
        executor.check()


class _DaskExecutor(Executor):
    """Its futures fail when the scheduler is lost, where those of Dask's own executor wait."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._pending: set[Future[Any]] = set()
        self._closed = Event()
        Thread(target=self._watch, daemon=True).start()

    def check(self) -> None:
        if self._client.status != "running":
            raise ReportgenError(LOST)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        self.check()
        ours: Future[Any] = Future()
        self._pending.add(ours)
        ours.add_done_callback(self._pending.discard)
        theirs = self._client.submit(fn, *args, pure=False, **kwargs)
        theirs.add_done_callback(partial(_relay, ours))
        return ours

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(0.5):
            if self._client.status != "running":
                for future in list(self._pending):
                    with suppress(InvalidStateError):
                        future.set_exception(ReportgenError(LOST))


def _relay(ours: Future[Any], theirs: Any) -> None:
    with suppress(InvalidStateError):
        try:
            result = theirs.result()
        except Exception as error:
            ours.set_exception(error)
        else:
            ours.set_result(result)


@contextmanager
def _client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise ReportgenError(
            '--scheduler needs Dask, which is not installed.\nRun: pip install "dask[distributed]"'
        ) from error
    try:
        client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ReportgenError(
            f"Cannot reach a Dask scheduler at {address}: {error}.\n"
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
    # Dask logs tracebacks of a lost connection, which we report in plain words.
    with silence_logging_cmgr(logging.CRITICAL), client:
        yield client

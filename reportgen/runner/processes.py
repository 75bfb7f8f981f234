"""Warm processes that each run one job at a time, so that a crash has exactly one culprit.

They start afresh and are never forked: a forked Pango can hang, and BLAS fixes its number of
threads when it loads. They do not import the caller's script, so it needs no main guard.

Each process has a loky pool to itself, because a pool of several breaks as a whole when one dies.
"""

import atexit
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from typing import Any, Generic, Self, TypeVar

from reportgen.errors import ReportgenError
from reportgen.progress import log, notices, show_notices

Result = TypeVar("Result")

ONE_THREAD = dict.fromkeys(
    (
        "BLIS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "NUMEXPR_NUM_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)


@dataclass(frozen=True)
class Failure:
    """What a job gives in place of a result, in words for the user."""

    cause: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        if isinstance(error, ReportgenError):
            return cls(str(error))
        if isinstance(error, MemoryError):
            return cls("There is not enough memory for this job.\nRun fewer at once, with -j.")
        return cls(f"Unexpected {type(error).__name__}: {error}")


DIED = Failure(
    "The process that ran this job died.\nIf memory ran out, run fewer jobs at once, with -j."
)


@dataclass(frozen=True)
class Attempt(Generic[Result]):
    result: Result | Failure
    warnings: tuple[str, ...] = ()


class WorkerProcesses:
    """It starts as many processes as there are threads that call `attempt` at once."""

    def __init__(self, idle_seconds: float | None = None) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._idle: list[Any] = []
        self._all: set[Any] = set()
        self._closed = False

    def attempt(self, work: Callable[[], Result]) -> Attempt[Result]:
        """A job whose process dies gets a second try, since the cause may lie outside it."""
        return self._once(work) or self._once(work) or Attempt(DIED)

    def _once(self, work: Callable[[], Result]) -> Attempt[Result] | None:
        from loky import BrokenProcessPool

        with self._lock:
            if self._closed:
                return None
            process = self._idle.pop() if self._idle else self._start()
        try:
            with self._lock:
                future = process.submit(_run_and_collect_warnings, work)
            attempt: Attempt[Result] = future.result()
        except BrokenProcessPool:
            with self._lock:
                self._all.discard(process)
            process.shutdown()
            return None
        self._idle.append(process)
        return attempt

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        process = ProcessPoolExecutor(
            1,
            timeout=self._idle_seconds,
            initializer=_prepare_worker,
            initargs=(os.getpid(), notices.isEnabledFor(logging.INFO)),
            env=ONE_THREAD,
        )
        self._all.add(process)
        return process

    def close(self) -> None:
        """Whatever still runs is no longer wanted, so it is killed and not awaited."""
        with self._lock:
            self._closed = True
            processes, idle = self._all, self._idle
            self._all, self._idle = set(), []
        # Idle ones may exit in good order, and remove their temporary files.
        for process in sorted(processes, key=idle.__contains__):
            process.shutdown(kill_workers=process not in idle)


_CHILDREN = WorkerProcesses(idle_seconds=60)
atexit.register(_CHILDREN.close)


def attempt_in_child(work: Callable[[], Result]) -> Attempt[Result]:
    """Run a job in a child of the caller's own worker, so that a crash spares that worker."""
    # Dask's workers are daemons, which may not have children. Ours exit with their parent.
    multiprocessing.current_process().daemon = False
    return _CHILDREN.attempt(work)


def _prepare_worker(parent: int, with_notices: bool) -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    # Importing the libraries makes many objects and no garbage.
    gc.set_threshold(200_000)
    # Collecting them on the way out would only keep the parent waiting.
    atexit.register(gc.freeze)
    log.setLevel(logging.WARNING)
    if with_notices:
        show_notices()


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _run_and_collect_warnings(work: Callable[[], Result]) -> Attempt[Result]:
    log.handlers = [handler := BufferingHandler(sys.maxsize)]
    with warnings.catch_warnings(record=True) as caught:
        try:
            result: Result | Failure = work()
        except (Exception, SystemExit) as error:
            result = Failure.of(error)
    messages = [record.getMessage() for record in handler.buffer]
    messages += [str(warning.message) for warning in caught]
    return Attempt(result, tuple(dict.fromkeys(messages)))

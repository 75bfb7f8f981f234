"""Functions for workers to import."""

import os
import signal
import sys
import warnings

from reportgen.errors import ReportgenError
from reportgen.progress import log


def misbehave(job):
    match job:
        case "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        case "exits":
            sys.exit(3)
        case "refused":
            raise ReportgenError("Mend this.")
        case "buggy":
            raise KeyError("x")
        case "unpicklable":
            return (letter for letter in job)
    return job


def warn(job):
    log.warning("No font has 稻.")
    warnings.warn(f"Odd {job}", stacklevel=1)


def process_id(_):
    return os.getpid()


def thread_counts(_):
    import numba
    import numpy  # noqa: F401
    from threadpoolctl import threadpool_info

    return [numba.config.NUMBA_NUM_THREADS, *(pool["num_threads"] for pool in threadpool_info())]

"""Run one function over many jobs, on this machine's cores or on any executor.

    for outcome in run(make_sheets, students, "Sheets", len(students), name=lambda s: s.name):
        if isinstance(outcome.result, Failure):
            failed[outcome.job.name] = outcome.result.cause
        else:
            folder.stage(outcome.job.name, outcome.result)

The function must be importable, or a `functools.partial` of one that is. Jobs and results must
pickle. Worker processes last for the whole run, so imports and `functools.cache` stay warm.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

from reportgen.batch.processes import Attempt, Failure, Processes, attempt_on_host
from reportgen.progress import tally

__all__ = ["Failure", "Outcome", "cores", "run"]

Job = TypeVar("Job")
Result = TypeVar("Result")
Submit = Callable[[Callable[[], Any]], Future[Attempt[Any]]]


@dataclass(frozen=True)
class Outcome(Generic[Job, Result]):
    job: Job
    result: Result | Failure
    warnings: tuple[str, ...]
    """The runner has already logged these."""


def cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    from loky import cpu_count

    return int(cpu_count())


def run(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    description: str,
    total: int,
    *,
    name: Callable[[Job], str] = str,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Iterator[Outcome[Job, Result]]:
    """Yield each job's outcome as it finishes, in no fixed order.

    `workers` is the number of jobs that run at once: by default, one for each core. `jobs` may be
    a generator, and is read only a little ahead of the workers, so memory does not grow with it.
    A job that raises, or kills its process, gives a `Failure` and harms no other.
    """
    workers = workers or cores()
    waiting = iter(jobs)
    running: dict[Future[Attempt[Result]], Job] = {}
    with _submitter(executor, workers) as submit, tally(description, total) as finished:
        try:
            while True:
                # One more job for each worker, so that none waits while a result is written.
                for job in islice(waiting, 2 * workers - len(running)):
                    running[submit(partial(function, job))] = job
                if not running:
                    return
                future = wait(running, return_when=FIRST_COMPLETED).done.pop()
                outcome = _outcome(running.pop(future), future)
                failed = isinstance(outcome.result, Failure)
                finished(name(outcome.job), failed, outcome.warnings)
                yield outcome
        finally:
            for future in running:
                future.cancel()


@contextmanager
def _submitter(executor: Executor | None, workers: int) -> Iterator[Submit]:
    if executor is not None:
        yield lambda work: executor.submit(attempt_on_host, work)
        return
    with ThreadPoolExecutor(workers) as threads, closing(Processes()) as processes:
        yield lambda work: threads.submit(processes.attempt, work)


def _outcome(job: Job, future: Future[Attempt[Result]]) -> Outcome[Job, Result]:
    if future.cancelled():
        return Outcome(job, Failure("The executor cancelled this job."), ())
    if error := future.exception():
        return Outcome(job, Failure.of(error), ())
    return Outcome(job, future.result().result, future.result().warnings)

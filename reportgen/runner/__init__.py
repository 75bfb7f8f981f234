"""Run one function over many jobs, on this machine's cores or on any executor.

    for student, result in run(make_sheets, students, "Sheets", len(students), name=str):
        print(student, result.cause if isinstance(result, Failure) else "done")

The function must be importable, or a `functools.partial` of one that is. Jobs and results must
pickle. Worker processes last for the whole run, so imports and `functools.cache` stay warm.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from reportgen.progress import tally
from reportgen.runner.processes import Attempt, Failure, WorkerProcesses, attempt_in_child

__all__ = ["Failure", "run"]

Job = TypeVar("Job")
Result = TypeVar("Result")
Submit = Callable[[Callable[[], Any]], Future[Attempt[Any]]]


def run(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    description: str,
    total: int,
    *,
    name: Callable[[Job], str] = str,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Iterator[tuple[Job, Result | Failure]]:
    """Yield each job with its result as it finishes, in no fixed order, and log its warnings.

    `workers` is the number of jobs that run at once: by default, one for each core. `jobs` may be
    a generator, and is read only a little ahead of the workers, so memory does not grow with it.
    A job that raises, or kills its process, gives a `Failure` and harms no other.
    """
    from loky import cpu_count

    # This counts the cores that we may use, which in a container are fewer than the machine's.
    workers = workers or int(cpu_count())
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
                job, attempt = running.pop(future), _attempt_of(future)
                finished(name(job), isinstance(attempt.result, Failure), attempt.warnings)
                yield job, attempt.result
        finally:
            for future in running:
                future.cancel()


@contextmanager
def _submitter(executor: Executor | None, workers: int) -> Iterator[Submit]:
    if executor is not None:
        yield lambda work: executor.submit(attempt_in_child, work)
        return
    with ThreadPoolExecutor(workers) as threads, closing(WorkerProcesses()) as processes:
        yield lambda work: threads.submit(processes.attempt, work)


def _attempt_of(future: Future[Attempt[Result]]) -> Attempt[Result]:
    if future.cancelled():
        return Attempt(Failure("The executor cancelled this job."))
    return Attempt(Failure.of(error)) if (error := future.exception()) else future.result()

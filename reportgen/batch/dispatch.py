"""Sends jobs to the workers, and takes their reports back."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from operator import attrgetter
from pathlib import Path

from reportgen.batch.groups import TableCache, rows_of_group
from reportgen.batch.inputs import Parcel, installation
from reportgen.batch.jobs import Job
from reportgen.batch.work import BuiltReport, ReportTask, build
from reportgen.config.report import Settings
from reportgen.errors import ReportgenError
from reportgen.runner import Failure, run


def dispatch(
    jobs: Sequence[Job],
    formats: tuple[str, ...],
    out: Path,
    workers: int | None,
    executor: Executor | None,
) -> Iterator[tuple[Job, BuiltReport | Failure]]:
    """The caller's own executor may share no disk with us, so its jobs carry their inputs."""
    tables, ours = TableCache(), installation()
    unsent: list[tuple[Job, Failure]] = []

    def task(job: Job) -> ReportTask:
        assert isinstance(job.settings, Settings)
        settings, group = job.settings, job.group
        table = (
            rows_of_group(tables.whole(settings, group.column), group, settings) if group else None
        )
        data_path = job.data_path(out, formats)
        if executor is None:
            return ReportTask(job, formats, data_path, table)
        needed = {key: path for key, path in job.inputs.items() if not (table and key == "data")}
        return ReportTask(job, formats, data_path, table, Parcel.of(needed, out), ours)

    def tasks() -> Iterator[ReportTask]:
        for job in jobs:
            try:
                yield task(job)
            except ReportgenError as error:
                unsent.append((job, Failure.of(error)))

    name = attrgetter("job.name")
    finished = run(
        build, tasks(), "Reports", len(jobs), name=name, workers=workers, executor=executor
    )
    yield from ((sent.job, result) for sent, result in finished)
    yield from unsent

"""A batch of reports: find what is out of date, build it, and index it all.

Finding what is out of date needs neither pandas nor workers, so those load only when there is work.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from reportgen.batch.folder import BatchFolder
from reportgen.batch.inputs import installation
from reportgen.batch.jobs import INDEX, Job
from reportgen.batch.planning import plan
from reportgen.batch.results import Batch, Entry
from reportgen.files.folder import claim
from reportgen.render.formats import checked_formats, format_names
from reportgen.runner.cluster import dask_executor

AnyPath = str | PathLike[str]


def run_batch(
    sources: AnyPath | Iterable[AnyPath],
    out: AnyPath = "out",
    *,
    response: str | Iterable[str] = (),
    by: str | None = None,
    config: AnyPath | None = None,
    formats: str | Iterable[str] | None = None,
    workers: int | None = None,
    executor: Executor | str | None = None,
    force: bool = False,
    **settings: object,
) -> Batch:
    """Write a report for each data file or config, each response and each group, and an index.

    `config` holds settings for all sources. A source's own config overrides it, and keywords that
    are config keys override both. `executor` is any executor, or a Dask scheduler's address.
    `force` rebuilds unchanged jobs too, and replaces files that reportgen did not write.
    Jobs that fail raise nothing: see the result's `failures`.
    """
    paths = [Path(sources)] if isinstance(sources, str | PathLike) else list(map(Path, sources))
    responses = [response] if isinstance(response, str) else list(response)
    shared = Path(config) if config else None
    jobs = plan(paths, shared, responses, by, settings)
    inputs = frozenset(path.resolve() for job in jobs for path in job.inputs.values())
    names = format_names(formats)
    with claim(Path(out), inputs, force) as claimed:
        folder = BatchFolder(claimed, names, inputs, installation(), force)
        entries, stale = folder.find_stale(jobs)
        if stale:
            entries |= {entry.name: entry for entry in _build(folder, stale, workers, executor)}
        ordered = tuple(entries[job.name] for job in jobs)
        folder.write_index(ordered)
    return Batch(ordered, claimed.path / INDEX)


def _build(
    folder: BatchFolder,
    stale: Sequence[tuple[Job, str]],
    workers: int | None,
    executor: Executor | str | None,
) -> Iterator[Entry]:
    from reportgen.batch.dispatch import dispatch

    checked_formats(folder.formats)
    fingerprints = {job.name: fingerprint for job, fingerprint in stale}
    with ExitStack() as stack:
        if isinstance(executor, str):
            executor, workers = stack.enter_context(dask_executor(executor, workers))
        # If this run is cut short, no index may go on describing the last one.
        folder.root.write("index", {})
        jobs = [job for job, _ in stale]
        for job, result in dispatch(jobs, folder.formats, folder.root.path, workers, executor):
            yield folder.keep(job, fingerprints[job.name], result)

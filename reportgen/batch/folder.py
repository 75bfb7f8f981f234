"""A batch's output folder: what in it is current, and what goes into it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, astuple, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from reportgen.batch.jobs import INDEX, SUMMARY, Job
from reportgen.batch.results import Entry, Headline
from reportgen.errors import ReportgenError
from reportgen.files.fingerprints import contents_digest, digest
from reportgen.files.folder import LOCK, OutputFolder, claim, report_files
from reportgen.files.manifest import Output, checksum, read_manifest
from reportgen.progress import log
from reportgen.runner import Failure

if TYPE_CHECKING:
    from reportgen.batch.work import BuiltReport

OUTDATED = "outdated-"
HEADLINE = TypeAdapter(Headline)


@dataclass(frozen=True)
class BatchFolder:
    """The folder of the index, which holds a folder for each job."""

    root: OutputFolder
    formats: tuple[str, ...]
    inputs: frozenset[Path]
    installation: str
    force: bool

    def find_stale(self, jobs: Sequence[Job]) -> tuple[dict[str, Entry], list[tuple[Job, str]]]:
        """The entries that need no work, by name, and the other jobs with their fingerprints."""
        self.root.check("index", (INDEX, SUMMARY))
        for lock in self.root.path.glob(f"*/{LOCK}"):
            # Claiming a job's folder clears what a killed run left in it.
            with suppress(ReportgenError), claim(lock.parent):
                pass
        entries, stale = {}, []
        for job in jobs:
            try:
                fingerprint = self._fingerprint(job)
                if not self.force and (entry := self._unchanged(job, fingerprint)):
                    entries[job.name] = entry
                else:
                    self._check_writable(job)
                    stale.append((job, fingerprint))
            except ReportgenError as error:
                entries[job.name] = Entry(job, cause=str(error))
        return entries, stale

    def keep(self, job: Job, fingerprint: str, result: "BuiltReport | Failure") -> Entry:
        """Write a finished job's files into its folder."""
        if isinstance(result, Failure):
            return Entry(job, cause=result.cause)
        try:
            if self._fingerprint(job) != fingerprint:
                raise ReportgenError("Its files changed while it ran.\nRun the batch again.")
            with self._claim(job) as folder:
                headline = asdict(result.headline) | self._script_facts(job)
                folder.write("report", result.files, fingerprint, headline)
        except ReportgenError as error:
            return Entry(job, cause=str(error))
        names = report_files(self.formats, "predictions.csv" in result.files)
        return Entry(job, result.headline, tuple(names), rebuilt=True)

    def write_index(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if entry.cause is not None and (self.root.path / entry.name).is_dir():
                # The job is already reported as failed, and the index links to none of its files.
                with suppress(ReportgenError, OSError):
                    self._outdate(entry.job)
        entries = [self._without_absolute_paths(entry) for entry in entries]
        states = [(e.name, e.files, e.cause or self._listed(e.job).fingerprint) for e in entries]
        fingerprint = digest([self.installation, states])
        listed = read_manifest(self.root.path).get("index", Output())
        is_whole = self.root.own_files("index") == [INDEX, SUMMARY]
        if self.force or not is_whole or listed.fingerprint != fingerprint:
            from reportgen.batch.index import index_page, summary_csv

            contents = {INDEX: index_page(entries), SUMMARY: summary_csv(entries)}
            self.root.write("index", contents, fingerprint)

    def _claim(self, job: Job) -> AbstractContextManager[OutputFolder]:
        path = self.root.path / job.name
        return claim(path, self._inputs_by_folder.get(path.resolve(), ()), self.force)

    @cached_property
    def _inputs_by_folder(self) -> dict[Path, list[Path]]:
        inputs: dict[Path, list[Path]] = {}
        for path in self.inputs:
            inputs.setdefault(path.parent, []).append(path)
        return inputs

    def _listed(self, job: Job) -> Output:
        return read_manifest(self.root.path / job.name).get("report", Output())

    def _check_writable(self, job: Job) -> None:
        # A group may have no rows to predict, so its predictions are checked when they are made.
        predicts = "predict" in job.inputs and job.group is None
        with self._claim(job) as folder:
            folder.check("report", report_files(self.formats, predicts))

    def _fingerprint(self, job: Job) -> str:
        if isinstance(job.settings, Failure):
            raise ReportgenError(job.settings.cause)
        contents = contents_digest(job.inputs, self.root.path)
        group = job.group and astuple(job.group)
        return digest([self.installation, dict(job.settings), job.other_responses, group, contents])

    def _unchanged(self, job: Job, fingerprint: str) -> Entry | None:
        """The entry of a job whose files are all there, and were made from the same inputs."""
        listed, folder = self._listed(job), self.root.path / job.name
        names = report_files(self.formats, "predictions.csv" in listed.files)
        if listed.fingerprint != fingerprint or not listed.files.keys() >= set(names):
            return None
        beside = (name for name in listed.files if not name.startswith(("report.", OUTDATED)))
        if not all((folder / name).exists() for name in beside):
            return None
        if not self._script_facts(job).items() <= (listed.headline or {}).items():
            return None
        try:
            headline = HEADLINE.validate_python(listed.headline)
            edited = [name for name in names if checksum(folder / name) != listed.files[name]]
        except (ValidationError, OSError):
            return None
        for name in edited:
            log.warning(
                "%s was changed by hand, so it is kept. --force replaces it.", folder / name
            )
        return Entry(job, headline, tuple(names))

    def _script_facts(self, job: Job) -> dict[str, str]:
        """Data that have moved leave a report current, but not a script that reads them."""
        path = job.data_path(self.root.path, self.formats)
        return {"data_path": digest(path)} if path else {}

    def _outdate(self, job: Job) -> None:
        """Rename a failed job's older files, so that no link to them passes for current."""
        with suppress(ReportgenError):
            if self._fingerprint(job) == self._listed(job).fingerprint:
                return
        with self._claim(job) as folder:
            older = [name for name in folder.own_files("report") if not name.startswith(OUTDATED)]
            paths = [folder.path / name for name in older]
            if paths:
                folder.write("report", {_outdated_name(path): path.read_bytes() for path in paths})

    def _without_absolute_paths(self, entry: Entry) -> Entry:
        """An index gets passed on, and an absolute path tells of the machine and its user."""
        if entry.cause is None:
            return entry
        paths = [entry.job.source, *entry.job.inputs.values(), self.root.path / entry.name]
        return replace(entry, cause=_shorten_paths(entry.cause, paths))


def _outdated_name(path: Path) -> str:
    spare = path.with_name(OUTDATED + path.name)
    return _outdated_name(spare) if spare.exists() else spare.name


def _shorten_paths(text: str, known: Iterable[Path]) -> str:
    """Cut the folders off absolute paths. Those of the `known` paths may have spaces in them."""
    folders = {str(folder) for path in known for folder in path.absolute().parents[:-1]}
    name = r"[^\s\\/\"']+"
    starts = [*map(re.escape, sorted(folders, key=len)[::-1]), rf"(?:[A-Za-z]:|\\)?[\\/]{name}"]
    return re.sub(rf"(?<![^\s\"'(`])(?:{'|'.join(starts)})[\\/]+(?:{name}[\\/]+)*", "", text)

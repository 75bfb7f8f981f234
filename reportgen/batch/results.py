"""The results of a batch: an entry for each job."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.batch.jobs import Job


@dataclass(frozen=True)
class Headline:
    """What the index says of one report. A figure that does not exist is None."""

    response: str
    rows: int
    candidates: tuple[str, ...]
    chosen_by: str
    terms: tuple[str, ...]
    proven: bool
    r2: float | None
    r2_pred: float | None
    r2_nested: float | None
    rmse: float | None
    beats_chance: bool | None
    family: str = "normal"
    labels: dict[str, str] = field(default_factory=dict)
    """What the report calls its response and its candidates, where that is not their name."""


@dataclass(frozen=True)
class Entry:
    """One job, which has either a headline and files, or the cause of its failure."""

    job: Job
    headline: Headline | None = None
    files: tuple[str, ...] = ()
    cause: str | None = None
    rebuilt: bool = False

    @property
    def name(self) -> str:
        return self.job.name


@dataclass(frozen=True, repr=False)
class Batch:
    entries: tuple[Entry, ...]
    index: Path

    @property
    def failures(self) -> dict[str, str]:
        """The cause of each failure, by the job's name."""
        return {entry.name: entry.cause for entry in self.entries if entry.cause is not None}

    def __repr__(self) -> str:
        built, failed = sum(entry.rebuilt for entry in self.entries), len(self.failures)
        unchanged = len(self.entries) - built - failed
        return f"{built:,} built, {unchanged:,} unchanged, {failed:,} failed. See {self.index}"


def by_cause(entries: Iterable[Entry]) -> dict[str, list[str]]:
    """The names of the failed jobs, under each cause."""
    names: dict[str, list[str]] = {}
    for entry in entries:
        if entry.cause is not None:
            names.setdefault(entry.cause, []).append(entry.name)
    return names

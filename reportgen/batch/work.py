"""What a worker does for one job: files in, bytes out."""

from contextlib import suppress
from dataclasses import dataclass

from reportgen.api.analyze import analyze_with
from reportgen.api.report import Report, report_contents
from reportgen.batch.groups import read_grouped, rows_of_group
from reportgen.batch.inputs import Parcel, installation
from reportgen.batch.jobs import Job
from reportgen.batch.results import Headline
from reportgen.config.report import Settings
from reportgen.data import Table, read_table
from reportgen.data.terms.formula import Formulas
from reportgen.errors import ReportgenError
from reportgen.render.document import Placement
from reportgen.stats.fit import Undefined, Value


@dataclass(frozen=True)
class ReportTask:
    job: Job
    formats: tuple[str, ...]
    data_path: str | None = None
    """The way from the job's folder to its data, for scripts."""
    table: Table | None = None
    """A group's rows, so that no worker reads the whole file for them."""
    parcel: Parcel | None = None
    installation: str | None = None
    """What a worker on another machine must have."""


@dataclass(frozen=True)
class BuiltReport:
    files: dict[str, bytes]
    headline: Headline


def build(task: ReportTask) -> BuiltReport:
    settings = task.job.settings
    assert isinstance(settings, Settings)
    if task.parcel is None:
        return _built(task, settings)
    if task.installation != installation():
        raise ReportgenError(
            "The worker's reportgen is not the same as this one.\n"
            "Install the same release on every machine."
        )
    with task.parcel.opened() as copies:
        return _built(task, settings.model_copy(update=copies))


def _built(task: ReportTask, settings: Settings) -> BuiltReport:
    assert settings.data
    table = task.table or read_table(settings.data, settings)
    settings = _without_other_roles(task.job, settings, table)
    settings, extras = _for_group(task.job, settings, table)
    report = analyze_with(settings, data=table, **extras)
    placement = Placement(task.data_path, task.job.name)
    return BuiltReport(report_contents(report, task.formats, placement), _headline(report))


def _without_other_roles(job: Job, settings: Settings, table: Table) -> Settings:
    """The other responses and the splitting column are candidates only where a config says so."""
    if settings.terms is not None and "." not in settings.terms:
        return settings
    others = _columns(table, [*job.other_responses, *([job.group.column] if job.group else [])])
    if not others:
        return settings
    requested = _columns(table, [settings.response, *settings.include, *(settings.terms or ())])
    barred = [column for column in others if column not in requested]
    return settings.model_copy(update={"exclude": (*settings.exclude, *barred)})


def _columns(table: Table, expressions: list[str]) -> list[str]:
    """An expression that cannot be read is the fault of another job, or is reported later."""
    found: list[str] = []
    for expression in expressions:
        with suppress(ReportgenError):
            found += Formulas(table).expression(expression).variables
    return found


def _for_group(job: Job, settings: Settings, data: Table) -> tuple[Settings, dict[str, Table]]:
    """A group is tested on, and predicts, only its own rows of those files."""
    if job.group is None:
        return settings, {}
    parts = {
        key: rows_of_group(
            read_grouped(path, settings, job.group.column, data), job.group, settings
        )
        for key in ("test", "predict")
        if (path := getattr(settings, key))
    }
    empty = dict.fromkeys(key for key, table in parts.items() if not len(table.rows))
    return settings.model_copy(update=empty), {k: t for k, t in parts.items() if k not in empty}


def _headline(report: Report) -> Headline:
    model, validation, method = report.model, report.validation, report.method
    candidates = tuple(term.name for term in report.design.terms)
    words = report.design.labelled(report.labels)
    return Headline(
        response=report.design.response,
        rows=int(model.fit.n),
        candidates=candidates,
        chosen_by=method,
        terms=model.terms,
        proven=bool(report.selection.proven(method)),
        r2=_figure(model.scores.r2),
        r2_pred=_figure(model.scores.r2_pred),
        r2_nested=float(validation.r2_nested) if validation else None,
        rmse=float(validation.rmse) if validation else None,
        beats_chance=bool(report.chance.beats_chance) if report.chance.tested else None,
        family=report.design.family,
        labels={
            name: words[name] for name in (report.design.response, *candidates) if name in words
        },
    )


def _figure(value: Value) -> float | None:
    return None if isinstance(value, Undefined) else float(value)

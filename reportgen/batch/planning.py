"""Turns files, configs, responses and groups into a list of named jobs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.batch.jobs import INDEX, SUMMARY, Job
from reportgen.config.base import read_toml
from reportgen.config.overrides import Additions, overridden
from reportgen.config.report import Settings
from reportgen.errors import ReportgenError, WrongUsage
from reportgen.files.names import short_labels, unique_names
from reportgen.runner import Failure

Values = Mapping[str, object]


def plan(
    sources: Sequence[Path],
    shared: Path | None,
    responses: Sequence[str],
    by: str | None,
    overrides: Values,
) -> list[Job]:
    """A fault in one source fails its own jobs. A fault that all of them share is raised."""
    sources = list({source.absolute(): source for source in sources}.values())
    shared, sources = (shared, sources) if shared else _shared_among(sources)
    if not sources:
        raise WrongUsage("There is nothing to report on.\nName some data files or configs.")
    defaults = _shared_settings(read_toml(shared), shared) if shared else {}
    overrides = _shared_settings(overrides, None)
    responses = list(dict.fromkeys(responses))
    if not (responses or "response" in defaults or all(map(_is_config, sources))):
        raise ReportgenError(
            "Which column is the response?\n"
            "Name it with -y, or share a config that names it with --config."
        )
    jobs = [
        job
        for source, label in zip(sources, short_labels(sources), strict=True)
        for job in _for_each_response(label, source, defaults, overrides, responses)
    ]
    if by is not None:
        # Splitting loads pandas, which an unchanged batch has no other need of.
        from reportgen.batch.groups import split

        jobs = list(split(jobs, by))
    names = unique_names([job.name for job in jobs], reserved=(INDEX, SUMMARY))
    return [replace(job, name=name) for job, name in zip(jobs, names, strict=True)]


def _is_config(source: Path) -> bool:
    return source.suffix.lower() == ".toml"


def _shared_among(sources: list[Path]) -> tuple[Path | None, list[Path]]:
    """Beside data files, a config that names no data is the shared one."""
    if all(map(_is_config, sources)):
        return None, sources
    bare = [source for source in sources if _is_config(source) and _names_no_data(source)]
    if len(bare) > 1:
        raise WrongUsage(
            f"Neither {bare[0]} nor {bare[1]} names a data file, and only one config can be "
            "shared.\nRun a batch for each."
        )
    return next(iter(bare), None), [source for source in sources if source not in bare]


def _names_no_data(config: Path) -> bool:
    try:
        return "data" not in read_toml(config)
    except ReportgenError:
        return False


def _shared_settings(values: Values, config: Path | None) -> Values:
    """Check settings for many jobs, and make their paths mean the same beside any config."""
    settings = Settings.of({"response": "", **values}, config)
    return {
        key: value.absolute() if isinstance(value, Path) else value
        for key, value in settings
        if key in values and key != "data"
    } | {key: value for key, value in values.items() if isinstance(value, Additions)}


def _for_each_response(
    label: str, source: Path, defaults: Values, overrides: Values, responses: Sequence[str]
) -> Iterator[Job]:
    if not responses:
        yield Job(label, source, _settings(source, defaults, overrides))
    for response in responses:
        others = tuple(other for other in responses if other != response)
        settings = _settings(source, defaults, {**overrides, "response": response})
        yield Job(f"{label} {response}" if others else label, source, settings, others)


def _settings(source: Path, defaults: Values, overrides: Values) -> Settings | Failure:
    config = source if _is_config(source) else None
    try:
        own = read_toml(config) if config else {"data": source}
        settings = Settings.of(overridden({**defaults, **own}, overrides), config)
    except ReportgenError as error:
        return Failure.of(error)
    if settings.data is None:
        return Failure(f'{source} names no data file.\nAdd a line such as data = "farms.csv".')
    return settings

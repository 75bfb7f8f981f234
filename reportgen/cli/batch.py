"""reportgen batch"""

import logging
from pathlib import Path
from typing import Any

import click

from reportgen.cli.options import (
    family_option,
    format_option,
    group_option,
    out_option,
    resample_option,
    sheet_option,
    term_options,
    time_option,
)
from reportgen.progress import log

PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("sources", metavar="DATA|CONFIG.toml ...", nargs=-1, required=True, type=PATH)
@click.option(
    "-y",
    "--response",
    metavar="NAME",
    multiple=True,
    help="The column to explain. May be repeated.",
)
@click.option("--by", metavar="COLUMN", help="Write a report for each value of this column.")
@click.option("-c", "--config", metavar="CONFIG.toml", type=PATH, help="Settings for every job.")
@out_option
@format_option
@click.option(
    "-j",
    "--jobs",
    "workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many jobs to run at once.  [default: one for each core]",
)
@click.option("--scheduler", "executor", metavar="ADDRESS", help="Run the jobs on a Dask cluster.")
@sheet_option
@family_option
@term_options
@group_option
@time_option
@resample_option
@click.option(
    "--force",
    is_flag=True,
    help="Rebuild unchanged jobs too, and replace files that reportgen did not write.",
)
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and failures.")
def batch(quiet: bool, **options: Any) -> None:
    """Write many reports, and an index that compares them.

    Each job gets a folder in DIR. Unchanged jobs are not rebuilt, so an interrupted batch resumes.
    A job that fails stops no other, and makes the exit status 1.

    \b
    Examples:
      reportgen batch trials/*.csv -y yield
      reportgen batch studies/*/report.toml -f html
      reportgen batch trials/*.csv --config shared.toml
      reportgen batch farms.csv -y yield -y protein --by region
      reportgen batch trials/*.csv -y yield --scheduler tcp://127.0.0.1:8786
    """
    from reportgen.batch.reports import run_batch
    from reportgen.batch.results import by_cause

    if quiet:
        log.setLevel(logging.WARNING)
    try:
        done = run_batch(**{key: value for key, value in options.items() if value is not None})
    except KeyboardInterrupt:
        log.info("\nFinished reports are kept. Run the same command again to resume.")
        raise
    for cause, names in by_cause(done.entries).items():
        click.echo(f"Failed: {', '.join(names)}\n  " + cause.replace("\n", "\n  "), err=True)
    if not quiet:
        click.echo(repr(done))
    if done.failures:
        raise click.exceptions.Exit(1)

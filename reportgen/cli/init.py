"""reportgen init"""

import json
import os
from functools import partial
from pathlib import Path

import click

from reportgen.cli.options import FILE, force_option, sheet_option
from reportgen.errors import ReportgenError
from reportgen.progress import log


@click.command()
@click.argument("data", type=FILE)
@click.option("-y", "--response", metavar="NAME", help="The column to explain.  [default: a guess]")
@sheet_option
@click.option("-o", "--out", type=FILE, help="The config to write.  [default: DATA's name, .toml]")
@force_option
def init(
    data: Path, response: str | None, sheet: str | None, out: Path | None, force: bool
) -> None:
    """Write a commented config for a data file.

    The config runs as it is, lists the file's columns, and shows every setting.

    \b
    Examples:
      reportgen init farms.csv -y yield
      reportgen init trials.xlsx --sheet 2024 -o trial.toml
    """
    from reportgen.config.report import Settings
    from reportgen.data.survey import survey
    from reportgen.files.folder import claim
    from reportgen.render.environment import environment

    config = _config_path(data, out)
    # The folder is held only for moments, so that many configs can be written side by side.
    claim_folder = partial(claim, config.parent, [data], force, wait_seconds=2)
    with claim_folder() as folder:
        folder.check("config", [config.name])
    found = survey(data, response, sheet)
    template = environment().get_template("init.toml.jinja")
    fields = Settings.model_fields
    text = template.render(
        survey=found,
        data=_as_seen_from(config, data),
        sheet=sheet,
        config=config.name,
        descriptions={key: field.description for key, field in fields.items()},
        defaults={key: field.default for key, field in fields.items() if not field.is_required()},
        toml=lambda value: json.dumps(value, ensure_ascii=False),
    )
    with claim_folder() as folder:
        folder.hand_over(config.name, text.encode(errors="replace"))
    if response is None:
        log.info(f"The response is taken to be {found.response}. Change it there, or use -y.")
    if found.codes:
        log.info(f"These may be codes for groups: {', '.join(found.codes)}. See `categorical`.")
    for name, fault in found.faults.items():
        log.warning(f"{fault}\nUntil then, the config excludes {name}.")
    click.echo(f"Wrote {config}. Next: reportgen report {config}")


def _config_path(data: Path, out: Path | None) -> Path:
    if str(data) == "-":
        raise ReportgenError("A config names a file.\nSave the data, and give its path.")
    config = out or Path(f"{data.stem}.toml")
    if config.suffix.lower() != ".toml":
        raise ReportgenError(f"A config's name ends in .toml, and {config} does not.")
    return config


def _as_seen_from(config: Path, data: Path) -> str:
    """A relative path stays relative, so that the config and the data can move together."""
    if data.is_absolute():
        return data.as_posix()
    beside = data.parent.resolve() / data.name
    return Path(os.path.relpath(beside, config.parent.resolve())).as_posix()

"""Options that several commands share."""

from pathlib import Path

import click

FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)

out_option = click.option(
    "-o",
    "--out",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    default="out",
    show_default=True,
    help="The folder to write to.",
)
format_option = click.option(
    "-f", "--format", "formats", metavar="LIST", help="Some of html,pdf,json.  [default: all]"
)
force_option = click.option(
    "--force", is_flag=True, help="Replace files that reportgen did not write, or that you changed."
)
sheet_option = click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
group_option = click.option(
    "--group", metavar="NAME", help="The column that groups the rows, or false.  [default: found]"
)
time_option = click.option(
    "--time", metavar="NAME", help="The column that orders the rows, or false.  [default: found]"
)
resample_option = click.option(
    "--resample/--no-resample",
    default=None,
    help="Cross-validate and measure stability.  [default: on]",
)

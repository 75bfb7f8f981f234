"""Options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from reportgen.config.overrides import Additions

Command = TypeVar("Command", bound=Callable[..., Any])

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
    "-f",
    "--format",
    "formats",
    metavar="LIST",
    help="Some of html,pdf,json,docx,tex,md,r,py.  [default: html,pdf,json]",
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
family_option = click.option(
    "--family",
    metavar="NAME",
    help="normal, binomial, poisson or negative_binomial.  "
    "[default: binomial for a yes/no response, else normal]",
)
resample_option = click.option(
    "--resample/--no-resample",
    default=None,
    help="Cross-validate and measure stability.  [default: on]",
)


def _names(_context: click.Context, _option: click.Parameter, texts: list[str]) -> Additions | None:
    """a,b is two names. A comma before a space, in brackets or in backticks belongs to its name."""
    names = []
    for text in texts:
        name, depth = "", 0
        for piece in re.findall(r"`[^`]*`|, |.", text, re.DOTALL):
            depth += (piece == "(") - (piece == ")")
            if piece == "," and depth <= 0:
                names.append(name)
                name = ""
            else:
                name += piece
        names.append(name)
    return Additions(re.sub(r"^`([^`]*)`$", r"\1", name) for name in names if name) or None


def term_options(command: Command) -> Command:
    lists = {
        "--include": ("TERM", "Force a term into every model."),
        "--exclude": ("TERM", "Leave a column or a term out."),
        "--categorical": ("NAME", "Read a column of numbers as a factor."),
    }
    command = click.option(
        "--choose",
        metavar="METHOD",
        help="The criterion or procedure that picks the model, such as aic or stepwise.  "
        "[default: bic, or ebic for many candidates]",
    )(command)
    for flag, (metavar, text) in reversed(lists.items()):
        help_text = f"{text} Repeat it, or list several as a,b."
        command = click.option(
            flag, metavar=metavar, multiple=True, callback=_names, help=help_text
        )(command)
    return command

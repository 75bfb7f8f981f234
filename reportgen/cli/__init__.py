"""Arguments in, one call, messages and exit status out.

Commands import what they need inside their functions, so that --help starts at once.
"""

import atexit
import gc
import io
import logging
import os
import sys

import click

from reportgen.cli.batch import batch
from reportgen.cli.handout import handout
from reportgen.cli.init import init
from reportgen.cli.mark import mark
from reportgen.cli.report import report
from reportgen.errors import ReportgenError, WrongUsage
from reportgen.progress import log
from reportgen.version import VERSION


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), err=True)


def _start_quickly() -> None:
    """Skip work that gains a command nothing: threads for BLAS, which reports limit to one, and
    collecting garbage among the libraries' own objects, while they load and at exit."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        log.handlers = [_Echo()]
        log.setLevel(logging.INFO)
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A column's name need not exist in the terminal's code page.
            sys.stdout.reconfigure(errors="replace")
        _start_quickly()
        try:
            return super().invoke(ctx)
        except WrongUsage as error:
            raise click.UsageError(str(error)) from error
        except ReportgenError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException(
                "There is not enough memory for this data.\nUse fewer rows, terms or levels."
            ) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="reportgen")
def main() -> None:
    """Worked regression variable-selection reports, in HTML and PDF.

    \b
    Examples:
      reportgen report farms.csv -y yield
      reportgen init farms.csv
      reportgen batch trials/*.csv -y yield
      reportgen handout week5.toml --roster class.csv -o week5
      reportgen mark week5 responses.csv
    """


main.add_command(report)
main.add_command(init)
main.add_command(batch)
main.add_command(handout)
main.add_command(mark)

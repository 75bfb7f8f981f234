"""reportgen mark"""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="CLASS_FOLDER", type=click.Path(path_type=Path))
@click.argument(
    "responses", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path)
)
@click.option(
    "-o",
    "--out",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="The folder to write to.  [default: CLASS_FOLDER/marks]",
)
@click.option("--id-column", metavar="NAME", help="The responses' column of ids.  [default: found]")
@click.option("--item", metavar="NAME", help="The gradebook's column.  [default: the title]")
@click.option(
    "-f",
    "--format",
    "formats",
    metavar="LIST",
    help="Feedback as html, pdf or both.  [default: html]",
)
@click.option("--force", is_flag=True, help="Go on even if earlier marks or edits would be lost.")
def mark(
    folder: Path,
    responses: tuple[Path, ...],
    out: Path | None,
    id_column: str | None,
    item: str | None,
    formats: str | None,
    force: bool,
) -> None:
    """Mark a class's answers, and write feedback for each student.

    RESPONSES are files, or folders of files, with a column id and a column for each answer's key.
    Enter your own marks in marks.csv, and credit for recognised mistakes in credit.csv. Then run
    this again: it keeps both, and brings the totals, the gradebook and the feedback up to date.

    \b
    Examples:
      reportgen mark week5 form-export.csv
      reportgen mark week5 submissions/ late.csv -f pdf
    """
    from reportgen.marking import mark

    written = mark(
        folder, responses, out, id_column=id_column, item=item, formats=formats, force=force
    )
    out = out or folder / "marks"
    click.echo(f"Wrote {', '.join(str(path) for path in written if path.parent == out)}")
    click.echo(f"Each student's feedback is in {out / 'feedback'}.")

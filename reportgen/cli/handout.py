"""reportgen handout"""

from pathlib import Path

import click

from reportgen.cli.options import FILE, out_option


@click.command()
@click.argument("config", metavar="CONFIG.toml", type=FILE)
@click.option("--roster", type=FILE, help="A table with a column id, or a gradebook's export.")
@click.option("--id-column", metavar="NAME", help="The roster's column of ids.  [default: found]")
@click.option(
    "--variants", type=click.IntRange(1), metavar="N", help="Make N variants, with no roster."
)
@out_option
@click.option(
    "-f",
    "--format",
    "formats",
    metavar="LIST",
    help="Some of pdf,html,docx,tex,moodle,qti.  [default: pdf,html; for a class, pdf]",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Processes to use for a class.  [default: one for each core]",
)
@click.option(
    "--force",
    is_flag=True,
    help="Change data or answers that were handed out, and replace files that you changed.",
)
def handout(
    config: Path,
    roster: Path | None,
    id_column: str | None,
    variants: int | None,
    out: Path,
    formats: str | None,
    jobs: int | None,
    force: bool,
) -> None:
    """Write a question sheet, its worked key and a practice page.

    For a class, each student's sheet and data go under students/, and the keys, the answers and
    one PDF of all the sheets under instructor/. Run it again to add students or mend wording: what
    was handed out stays as it was.

    \b
    Examples:
      reportgen handout week5.toml
      reportgen handout week5.toml --roster class.csv -o week5
      reportgen handout week5.toml --variants 20 -f moodle
    """
    from reportgen.handout import make_handout

    written = make_handout(
        config,
        out,
        roster=roster,
        id_column=id_column,
        variants=variants,
        formats=formats,
        jobs=jobs,
        force=force,
    )
    if roster or variants:
        shared = [path for path in written if path.parent == out / "instructor"]
        click.echo(f"Wrote {len(written):,} files under {out}, among them")
        click.echo(", ".join(map(str, shared)))
        if (out / "students").is_dir():
            click.echo(
                f"Hand out only what is in {out / 'students'}, or the same in {out / 'archives'}."
            )
    else:
        click.echo(f"Wrote {', '.join(map(str, written))}")

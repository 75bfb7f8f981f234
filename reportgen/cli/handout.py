"""reportgen handout"""

from pathlib import Path

import click

from reportgen.cli.options import FILE, force_option, out_option


@click.command()
@click.argument("config", metavar="CONFIG.toml", type=FILE)
@click.option("--roster", type=FILE, help="A table with a column id, and name if wanted.")
@click.option(
    "--variants", type=click.IntRange(1), metavar="N", help="Make N variants, with no roster."
)
@out_option
@click.option(
    "-f",
    "--format",
    "formats",
    metavar="LIST",
    help="Some of pdf,html,moodle.  [default: pdf,html; for a class, pdf]",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Processes to use for a class.  [default: one for each core]",
)
@force_option
def handout(
    config: Path,
    roster: Path | None,
    variants: int | None,
    out: Path,
    formats: str | None,
    jobs: int | None,
    force: bool,
) -> None:
    """Write a question sheet, its worked key and a practice page.

    For a class, each student's sheet and data go under students/, and the keys, the answers and
    one PDF of all the sheets under instructor/.

    \b
    Examples:
      reportgen handout week5.toml
      reportgen handout week5.toml --roster class.csv -o week5
      reportgen handout week5.toml --variants 20 -f moodle
    """
    from reportgen.handout import make_handout

    written = make_handout(
        config, out, roster=roster, variants=variants, formats=formats, jobs=jobs, force=force
    )
    if roster or variants:
        shared = [path for path in written if path.parent == out / "instructor"]
        click.echo(f"Wrote {len(written):,} files under {out}, among them")
        click.echo(", ".join(map(str, shared)))
        if (out / "students").is_dir():
            click.echo(f"Hand out only what is in {out / 'students'}.")
    else:
        click.echo(f"Wrote {', '.join(map(str, written))}")

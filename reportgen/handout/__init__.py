"""Question sheets, worked keys and practice pages, with a different data set for each student.

Marking reads this package's records, so importing it loads none of the numerical work.
"""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from reportgen.config.handout import HandoutSettings
from reportgen.config.handout_givens import FileGivens
from reportgen.errors import WrongUsage
from reportgen.files.folder import claim

__all__ = ["make_handout"]


def make_handout(
    config: str | PathLike[str],
    out: str | PathLike[str] = "out",
    *,
    roster: str | PathLike[str] | None = None,
    id_column: str | None = None,
    variants: int | None = None,
    formats: str | Iterable[str] | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> list[Path]:
    """Write the handout that a TOML file describes, and return the paths of its files.

    With a `roster` or a number of `variants`, each student gets a folder under `out`/students, and
    the keys and answers go under `out`/instructor. `id_column` names the roster's column of ids.
    `formats` are some of `reportgen.handout.papers.FORMATS`: by default PDF and HTML for one
    handout, and for a class those that it already has, or PDF. `jobs` is the number of processes
    for a class, by default one for each core. `force` changes data or answers that were handed
    out, and replaces files that reportgen did not write or that were changed since.
    """
    from reportgen.handout.classes import ClassRun
    from reportgen.handout.papers import write_one

    if roster is not None and variants is not None:
        raise WrongUsage("Give either a roster or a number of variants, not both.")
    if id_column and roster is None:
        raise WrongUsage("A column of ids needs a roster.")
    settings = HandoutSettings.load(Path(config))
    data = [givens.data for givens in settings.givens.values() if isinstance(givens, FileGivens)]
    inputs = [Path(path) for path in (config, roster, *data) if path]
    with claim(Path(out), inputs, force) as folder:
        if roster is None and variants is None:
            return write_one(settings, folder, formats)
        listed = variants if roster is None else Path(roster)
        assert listed is not None
        return ClassRun(settings, folder, listed, id_column, formats, force).write(jobs)

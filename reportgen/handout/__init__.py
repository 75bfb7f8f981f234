"""Question sheets, worked keys and practice pages, with a different data set for each student."""

from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path

from reportgen.config.handout import HandoutSettings
from reportgen.config.handout_givens import FileGivens, SimulatedGivens
from reportgen.errors import ReportgenError, WrongUsage
from reportgen.files.folder import claim
from reportgen.handout.documents import Documents
from reportgen.handout.output import FORMATS, write_class, write_one
from reportgen.handout.roster import numbered, read_roster
from reportgen.handout.variant import Student, make_variant
from reportgen.progress import log
from reportgen.render.environment import render
from reportgen.render.formats import checked_formats

__all__ = ["make_handout"]


def make_handout(
    config: str | PathLike[str],
    out: str | PathLike[str] = "out",
    *,
    roster: str | PathLike[str] | None = None,
    variants: int | None = None,
    formats: str | Iterable[str] | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> list[Path]:
    """Write the handout that a TOML file describes, and return the paths of its files.

    With a `roster` or a number of `variants`, each student gets a folder under `out`/students, and
    the keys and answers go under `out`/instructor. `formats` are some of "pdf", "html" and
    "moodle": by default the first two for one handout, and PDF alone for a class. `jobs` is the
    number of processes for a class, by default one for each core. `force` replaces files that
    reportgen did not write, or that were changed since.
    """
    if roster is not None and variants is not None:
        raise WrongUsage("Give either a roster or a number of variants, not both.")
    settings = HandoutSettings.load(Path(config))
    students = (
        read_roster(Path(roster)) if roster else [] if variants is None else numbered(variants)
    )
    usual = ["pdf"] if students else ["pdf", "html"]
    chosen = checked_formats(usual if formats is None else formats, FORMATS)
    data = [givens.data for givens in settings.givens.values() if isinstance(givens, FileGivens)]
    inputs = [Path(path) for path in (config, roster, *data) if path]
    with claim(Path(out), inputs, force) as folder:
        # For a class this is a trial, so that a fault in the config is told at once, and only once.
        documents = Documents(make_variant(settings, students[0] if students else Student()))
        _check_trial(documents, chosen, is_class=bool(students))
        if students:
            return write_class(documents, students, folder, chosen, jobs)
        return write_one(documents, folder, chosen)


def _check_trial(documents: Documents, formats: Collection[str], is_class: bool) -> None:
    settings = documents.settings
    for data in documents.variant.files.values():
        for entry in data.ledger:
            log.info(render("handout/note.txt", settings, entry=entry).strip())
    for problem in documents.variant.problems:
        if not problem.is_safe and settings.digits == 4:
            log.warning(
                "Problem %d has rival answers too close for four significant digits to tell apart. "
                "Its key prints more, and `digits` sets how many the sheet asks for.",
                problem.number,
            )
    if not documents.answer_rows() and "moodle" in formats:
        raise ReportgenError("No part has a numeric or multiple-choice answer to export to Moodle.")
    used = [settings.givens.get(settings.givens_of(problem) or "") for problem in settings.problem]
    if is_class and not any(isinstance(givens, SimulatedGivens) for givens in used):
        log.warning(
            "No problem has givens with a `lesson`, so every student gets the same figures."
        )

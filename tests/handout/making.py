"""Handouts from TOML text, without the cost of a PDF."""

import tomllib
from pathlib import Path

from reportgen.config.handout import HandoutSettings
from reportgen.handout.documents import Documents
from reportgen.handout.roster import Student
from reportgen.handout.variant import make_variant
from tests.reading import Page

EXAMPLES = Path(__file__).parents[2] / "examples"
PRACTICE, HOMEWORK = (EXAMPLES / name / "handout.toml" for name in ("practice", "homework"))

TABLE = """
[givens.table]
n = 10
[givens.table.ss_res]
none = 474.5
x1 = 39.97
x2 = 82.66
x3 = 178.09
"x1 x2" = 32.56
"x1 x3" = 33.59
"x2 x3" = 3.42
"x1 x2 x3" = 3.40
"""


def problems(*types):
    return "".join(f'[[problem]]\ntype = "{kind}"\n' for kind in types)


def documents(toml, student="", folder=Path()):
    text = toml.read_text(encoding="utf-8") if isinstance(toml, Path) else toml
    settings = HandoutSettings.of(tomllib.loads(text), folder / "handout.toml")
    return Documents(make_variant(settings, Student(student)))


def key_text(toml, **options):
    return Page(documents(toml, **options).key()).text


def in_this_process(function, jobs, *_, **__):
    return ((job, function(job)) for job in jobs)

"""The reference stays complete. tests/test_docs.py runs its examples."""

import re

import pytest

from reportgen.config import handout, handout_givens
from reportgen.config.reading import ReadingSettings
from reportgen.handout.problems import TYPES
from reportgen.handout.simulation.lessons import LESSONS
from reportgen.handout.values import values_of
from reportgen.selection.rule import Rule
from tests.handout.making import EXAMPLES, HOMEWORK, documents

GUIDE = (EXAMPLES.parent / "docs" / "handout-reference.md").read_text(encoding="utf-8")


def listed(heading):
    """The names in the first column of the table under a heading."""
    section = GUIDE.split(f"# {heading}\n")[1].split("\n#")[0]
    cells = re.findall(r"^\| (`[^|]*)\|", section, re.MULTILINE)
    return {name for cell in cells for name in re.findall(r"`(\w+)", cell)}


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Top level", handout.HandoutSettings),
        ("A problem", handout.ProblemSettings),
        ("A part of your own", handout.OwnPart),
        ("A foreseen mistake", handout.OwnMistake),
        ("Givens from a file", handout_givens.FileGivens),
        ("Givens from a printed table", handout_givens.TableGivens),
        ("Givens from printed figures", handout_givens.FigureGivens),
        ("A printed model", handout_givens.PrintedModel),
        ("Givens from a simulation", handout_givens.SimulatedGivens),
        ("A simulated variable", handout_givens.SimulatedVariable),
    ],
)
def test_the_reference_lists_every_key_and_no_other(heading, section):
    shared = ReadingSettings.model_fields if issubclass(section, ReadingSettings) else ()
    assert listed(heading) == set(section.model_fields) - set(shared)


def test_types_parts_lessons_and_values_are_all_listed():
    assert listed("Types of problem") == set(TYPES) == set(handout.OWN_KEYS)
    assert listed("Lessons") == set(LESSONS) == set(handout_givens.LessonName)
    for name, kind in TYPES.items():
        line = re.search(rf"^\| `{name}` .*", GUIDE, re.MULTILINE)[0]
        assert all(f"`{part}` {marks}" in line for part, marks in kind.marks.items())
        assert all(f"`{p}` {kind.marks[p]} ({m})" in line for p, m in kind.automatic.items())
    values = values_of(documents(HOMEWORK).variant.files["data.csv"], Rule(), ["best", "full"])
    assert listed("Computed values") == {*values, "models"}
    assert all(f"`{figure}" in GUIDE for figure in values["full"])


def test_a_predictors_own_keys_are_listed():
    own = set(handout_givens.SimulatedPredictor.model_fields)
    assert listed("A simulated predictor") == own - listed("A simulated variable")


def test_every_mistake_is_listed_and_worded():
    assert listed("Mistakes") == set(handout.MISTAKES) == set(documents(HOMEWORK).diagnoses)

"""Sheets and keys in Word and LaTeX."""

from zipfile import ZipFile

import docx
import pytest
from PIL import Image

from reportgen.handout import make_handout, papers
from reportgen.render.export import export
from reportgen.render.export.word_formulas import word_tex
from tests.handout.making import in_this_process, problems
from tests.render.export.opening import compiled, in_libreoffice

EXAM = r"""
title = "100% of a_b"
time_allowed = "50 minutes"
[givens.g]
lesson = "stand_in"
[[problem]]
type = "selection"
parts = ["forward"]
[[problem]]
text = '''
![A blue square](square.png)

```
x <- "\end{verbatim}\input{secret}"
```
'''
[[problem.part]]
question = 'Which is the least?'
choices = ['$\frac{1}{2}$', '$1^2$']
correct = 1
solution = "Unseen by students."
"""


def test_every_kind_of_problem_has_a_key_that_opens_and_compiles(tmp_path, caplog):
    kinds = ["criteria", "omitted_variable", "penalties", "selection", "prediction"]
    kinds += ["test_error", "cross_validation", "analysis"]
    (tmp_path / "h.toml").write_text('[givens.g]\nlesson = "stand_in"\n' + problems(*kinds))
    make_handout(tmp_path / "h.toml", tmp_path, formats="docx,tex")
    assert "pandoc" not in caplog.text
    for text in (in_libreoffice(tmp_path, "key"), compiled(tmp_path, "key")):
        assert "Problem 8." in text
        assert not set("¿∧") & set(text)


def test_an_exam_keeps_its_cover_its_room_and_its_picture_and_gives_nothing_away(tmp_path):
    (tmp_path / "h.toml").write_text(EXAM)
    Image.new("RGB", (60, 60), "blue").save(tmp_path / "square.png")
    make_handout(tmp_path / "h.toml", tmp_path / "out", variants=1, formats="docx,tex", jobs=1)
    student, instructor = tmp_path / "out/students/1", tmp_path / "out/instructor/1"
    sheet = docx.Document(student / "sheet.docx").element
    assert sheet.xpath("//w:br[@w:type='page']")
    assert sheet.xpath("//wp:docPr/@descr") == ["A blue square"]
    twips = sheet.xpath("//w:spacing[@w:lineRule='exact']/@w:line")
    assert sum(map(int, twips)) / 567 == pytest.approx(3 * 2)  # Three marks, at 2 cm for each.
    text = compiled(student, "sheet")
    assert r"\input{secret}" in text
    assert "Unseen" not in text + sheet.xml
    assert "Unseen" in compiled(instructor, "key")


@pytest.mark.parametrize(
    ("tex", "grouped"),
    [
        ("(a + (b))^2 (c)", "{(a + (b))}^2 (c)"),
        (r"\| y \|^2 + [0, 1)_x", r"{\| y \|}^2 + [0, 1)_x"),
        (r"\left( a \right)^2 + \frac{(a}{b)^2}", r"\left( a \right)^2 + \frac{(a}{b)^2}"),
    ],
)
def test_a_power_belongs_to_all_that_its_brackets_hold(tex, grouped):
    assert word_tex(tex, display=False) == grouped


def test_a_rerun_makes_only_the_pages_that_are_missing(tmp_path, monkeypatch):
    (tmp_path / "h.toml").write_text(EXAM)
    Image.new("RGB", (60, 60), "blue").save(tmp_path / "square.png")
    made = []
    monkeypatch.setattr("reportgen.handout.classes.run", in_this_process)
    monkeypatch.setattr(
        papers, "export", lambda paper, kind: made.append(paper.stem) or export(paper, kind)
    )

    def run(variants):
        made.clear()
        make_handout(tmp_path / "h.toml", tmp_path / "out", variants=variants, formats="tex")
        return len(made)

    assert (run(1), run(2), run(2)) == (2, 2, 0)
    (figure,) = (tmp_path / "out/students/1/figures").iterdir()
    with ZipFile(tmp_path / "out/archives/1.zip") as handed:
        assert {"sheet.tex", f"figures/{figure.name}"} < set(handed.namelist())
    figure.unlink()
    assert (run(2), figure.exists()) == (2, True)

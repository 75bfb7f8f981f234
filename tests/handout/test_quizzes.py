"""Moodle XML and QTI, read back by the rules that their importers follow."""

import re
from base64 import b64decode
from html import unescape
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from reportgen.errors import ReportgenError
from reportgen.handout import make_handout
from reportgen.handout.quizzes import for_mathjax, moodle, qti
from tests.handout.making import HOMEWORK, PRACTICE, TABLE, documents, problems

FIELD = re.compile(r"\{(\d+):(NUMERICAL|MULTICHOICE_V):(.*?)\}", re.DOTALL)
ALTERNATIVE = re.compile(r"(=|%\d+%)(.+?)(?:(?<!&)#(.*))?", re.DOTALL)


def clozes(toml):
    xml = moodle.OPENING + moodle.questions_xml(documents(toml)) + moodle.CLOSING
    return ElementTree.fromstring(xml).findall("question[@type='cloze']")


def fields(question):
    """Each field's weight, and its alternatives as (credit, answer, feedback)."""
    return [
        (
            int(weight),
            [tuple(map(unescape, ALTERNATIVE.fullmatch(a).groups(""))) for a in body.split("~")],
        )
        for weight, _, body in FIELD.findall(question.findtext("questiontext/text"))
    ]


def own(question, more="answer = 1"):
    return f"{TABLE}[[problem]]\n[[problem.part]]\nquestion = '''{question}'''\n{more}"


def test_problems_that_share_data_are_one_cloze_question_with_the_answers_and_marks_of_the_key():
    rows, (question,) = documents(HOMEWORK).answer_rows(), clozes(HOMEWORK)
    found = fields(question)
    for row, (weight, alternatives) in zip(rows, found, strict=True):
        (right,) = [answer for credit, answer, _ in alternatives if credit == "="]
        assert right == (f"{row[5]:.12g}:{row[6]:.12g}" if row[6] else row[5])
        assert weight / sum(w for w, _ in found) == pytest.approx(row[7] / sum(r[7] for r in rows))
    assert question.findtext("name/text") == "Problems 1, 2, 3"
    for holder in ("questiontext", "generalfeedback"):
        assert re.findall(r"<h4>Problem (\d)", question.findtext(f"{holder}/text")) == list("123")


def test_problems_on_other_data_or_on_fixed_figures_are_questions_of_their_own():
    simulated = '[givens.a]\nlesson = "agreement"\n[givens.b]\nlesson = "agreement"\n'
    asked = (f'{problems("selection")}givens = "{g}"\n' for g in ("a", "table", "b", "a", "table"))
    names = [q.findtext("name/text") for q in clozes(TABLE + simulated + "".join(asked))]
    assert [re.findall(r"\d", name) for name in names] == [["1", "4"], ["2"], ["3"], ["5"]]


def test_each_question_brings_its_files_and_leaves_mathematics_to_moodle():
    csv = documents(HOMEWORK).data_files["data.csv"]
    for question in clozes(HOMEWORK):
        assert b64decode(question.findtext("questiontext/file")) == csv
        for holder in map(question.find, ("questiontext", "generalfeedback")):
            text = holder.findtext("text")
            names = [file.get("name") for file in holder.findall("file[@encoding='base64']")]
            assert re.findall(r'@@PLUGINFILE@@/([^"]*)', text) == names
            assert "<span" not in text
            assert text.count(r"\(") == text.count(r"\)") > 0


def test_a_known_mistake_brings_its_hint_and_its_credit():
    (question,) = clozes("credit = { no_intercept = 0.5 }\n" + TABLE + problems("criteria"))
    credit, answer, hint = fields(question)[0][1][1]
    assert (credit, float(answer.partition(":")[0])) == ("%50%", pytest.approx(2.035 - 2, abs=1e-3))
    assert "counts only the slopes" in hint


def test_text_is_hidden_from_moodles_filters_and_from_the_cloze_parser():
    choices = r"""choices = ['log(y)', '$\frac{1}{2}$ ~ #1 & {a}']""" + "\ncorrect = 2"
    (question,) = clozes(own(r"Take log(y), {*a*} and {1:NUMERICAL:=5} in $\log(y)$.", choices))
    ((_, (first, second)),) = fields(question)
    assert first[1] == "log&#40;y&#41;"
    assert unescape(second[1]) == r"\(\frac{1}{2}\) ~ #1 & {a}"
    text = question.findtext("questiontext/text")
    assert r"Take log&#40;y&#41;, &#123;<em>a</em>&#125;" in text
    assert r"\(\log(y)\)" in text


@pytest.mark.parametrize(
    "tex",
    [
        *(
            rf"\{name}{{a}}"
            for name in ("mathbbm", "mathds", "widecheck", "emph", "textup", "textnormal", "bm")
        ),
        *(rf"a \{name} b" for name in ("medspace", "thickspace", "qed", "coloneqq")),
        r"\begin{dcases} 1 & a \end{dcases}",
    ],
)
def test_commands_that_mathjax_lacks_are_respelt(tex):
    assert re.search("dcases|[a-z]{2,}", tex.replace("begin", ""))[0] not in for_mathjax(tex, False)


def test_every_brace_of_a_formula_has_its_partner():
    tex = for_mathjax(r"\left\{ x \right. \text{\{}", False)
    assert (tex.count("{"), tex.count("lbrace")) == (tex.count("}"), 2)


def test_awkward_names_give_well_formed_xml_and_plain_latex(tmp_path):
    config = tmp_path / "h.toml"
    givens = (
        'title = "a/b ]]>"\n[givens.g]\nlesson = "agreement"\nresponse = "soil_ph <&>\\u0001"\n'
    )
    config.write_text(givens + problems("analysis"))
    make_handout(config, tmp_path, formats=["moodle"])
    quiz = ElementTree.parse(tmp_path / "moodle.xml").getroot()
    assert quiz.findtext("question/category/text").count("/") == 3
    assert r"\text{soil}{\_}\text{ph &lt;" in "".join(quiz.itertext())


@pytest.mark.parametrize("kind", ["moodle", "qti"])
def test_a_handout_of_proofs_has_nothing_to_export(tmp_path, kind):
    config = tmp_path / "h.toml"
    config.write_text(problems("penalties") + 'n = 9\np = 2\nparts = "ratio"')
    with pytest.raises(ReportgenError, match="No part has a numeric"):
        make_handout(config, tmp_path, formats=kind)
    assert make_handout(PRACTICE, tmp_path, formats=kind)[-1].stem == kind


def factor_of(item):
    told = re.search(r"multiply it by ([\d,]+)", item.findtext(".//{*}mattext"))
    return int(told[1].replace(",", "")) if told else 1


@pytest.mark.parametrize("answer", [0.00375, -0.01234, 2.345e-7, 0.5, 0.0, 12345.678])
def test_canvas_marks_rightly_though_it_rounds_what_is_typed_to_four_decimals(answer):
    (quiz,) = qti.quiz_files(documents(own("How much?", f"answer = {answer}"))).values()
    item = ElementTree.fromstring(quiz).find(".//{*}item[{*}resprocessing]")
    low, high = (float(item.findtext(f".//{{*}}{tag}")) for tag in ("vargte", "varlte"))
    for error in (0, 0.004, -0.004, 0.03, -0.03):
        kept = round(factor_of(item) * answer * (1 + error), 4)
        assert (low <= kept <= high) == (abs(error) < 0.005 or not answer)


def test_a_variant_is_one_canvas_quiz_with_its_own_data_and_answers(tmp_path):
    make_handout(HOMEWORK, tmp_path, variants=2, formats="qti", jobs=1)
    with ZipFile(tmp_path / "instructor/qti.zip") as package:
        files = {name: package.read(name) for name in package.namelist()}
    manifest = ElementTree.fromstring(files.pop("imsmanifest.xml"))
    assert {file.get("href") for file in manifest.iterfind(".//{*}file")} == files.keys()
    quizzes = manifest.findall(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file")
    for student, quiz in zip("12", quizzes, strict=True):
        made, text = documents(HOMEWORK, student), files[quiz.get("href")]
        linked = set(re.findall(r'(?:href|src)="([^"]*)', text.decode()))
        assert [files[name] for name in linked if name.endswith(".csv")] == [
            made.data_files["data.csv"]
        ]
        assert linked <= files.keys()
        items = ElementTree.fromstring(text).findall(".//{*}item[{*}resprocessing]")
        for item, row in zip(items, made.answer_rows(), strict=True):
            kind, marks = (entry.text for entry in item.iterfind(".//{*}fieldentry"))
            (right,) = item.findall(".//{*}respcondition[{*}setvar]/{*}conditionvar")
            assert float(marks) == row[7]
            if kind == "numerical_question":
                ends = [factor_of(item) * (row[5] + side * row[6]) for side in (-1, 1)]
                assert [float(end.text) for end in right] == pytest.approx(ends, abs=5.1e-5)
            else:
                label = item.find(f".//{{*}}response_label[@ident='{right[0].text}']")
                assert label.findtext(".//{*}mattext") == row[5]


@pytest.mark.parametrize("lesson", ["agreement", "aic_bic", "stand_in"])
def test_the_right_model_cannot_be_told_from_the_list_of_options(lesson):
    """A term is in all the options, in none or in half. The right one has no set place."""
    givens = f'[givens.g]\nlesson = "{lesson}"\npredictors = ["a", "b", "c", "d", "e"]\n'
    places = []
    for student in range(24):
        (problem,) = documents(givens + problems("selection"), str(student)).variant.problems
        choice = problem.solution.answers["criteria"][2]
        places.append(choice.correct)
        assert {sum(term in option for option in choice.options) for term in "abcde"} <= {0, 4, 8}
    assert max(map(places.count, places)) <= 16

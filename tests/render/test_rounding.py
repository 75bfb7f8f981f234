"""Within one worked step, a number is rounded in one way."""

import re

import pytest

import reportgen
from reportgen.render.equations import worked
from reportgen.render.numbers import Format
from tests.reading import Page, page_of, true_as_printed
from tests.tables import EXAMPLES, simulated

NUMBER = r"\d+(?:\.\d+)?"


def steps_of(report):
    html = report.files("html")["report.html"].decode()
    for step in re.findall(r'<details class="step".*?</details>', html, re.S):
        if "candidates" in (page := Page("<body>" + step)).text and " in the model, " in page.text:
            yield page


@pytest.mark.parametrize("rule", ["f", "p", "aic", "cp", "adj_r2"])
@pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 30), (2, 0.1), (3, 1000)])
def test_prose_equation_and_table_print_the_same_digits(rule, seed, scale):
    frame = simulated(seed)
    settings = {"rule": rule, "resample": False, "sections": ["forward", "backward"]}
    steps = list(
        steps_of(reportgen.analyze(frame.assign(y=frame.y * scale), response="y", **settings))
    )
    assert len(steps) > 2
    for page in steps:
        lines = page.text.replace("−", "-").splitlines()
        prose = next(line for line in lines if " in the model, " in line)
        before, after = re.search(rf"= ({NUMBER})\. .*? to ({NUMBER})", prose).groups()
        ((arithmetic, result),) = page.calculations()
        assert true_as_printed(arithmetic, result)
        assert after in re.findall(NUMBER, arithmetic)
        assert rule not in ("f", "p") or before in re.findall(NUMBER, arithmetic)
        assert {after, result} <= set(lines)


def test_an_operand_keeps_the_digits_that_the_text_gives_it_unless_the_equation_would_be_false():
    def difference(form):
        return worked(
            "a - b",
            0.0128,
            form,
            printed_as={"a": Format(5), "b": Format(5)},
            a=140.3812,
            b=140.3684,
        )

    assert difference(Format(1)) == "140.38 - 140.37 = 0.01"
    assert difference(Format(3)) == "140.3812 - 140.3684 = 0.0128"


@pytest.mark.parametrize("seed", range(4))
def test_the_row_that_checks_press_has_the_digits_of_its_table(seed):
    report = reportgen.analyze(simulated(seed), response="y", resample=False, sections=["press"])
    page = page_of(report)
    arithmetic, result = next(pair for pair in page.calculations() if "}{1 - " in pair[0])
    cells = page.text.replace("−", "-").splitlines()
    residual, leverage = re.fullmatch(r"\\frac\{(.*)\}\{1 - (.*)\}", arithmetic).groups()
    assert true_as_printed(arithmetic, result)
    assert cells[cells.index(residual) :][:3] == [residual, leverage, result]


@pytest.mark.parametrize("example", ["homework", "practice"])
def test_a_keys_working_never_rounds_an_answer_further_than_the_answer_itself(example, tmp_path):
    reportgen.make_handout(EXAMPLES / example / "handout.toml", tmp_path, formats="html")
    html = (tmp_path / "practice.html").read_text(encoding="utf-8")
    compared = 0
    for part in html.split('<details class="solution"')[1:]:
        working, _, rest = part.partition('<div class="asked"')[0].partition('<p class="result">')
        results = {result.lstrip("-") for _, result in Page("<body><p" + working).calculations()}
        for answer in re.findall(r"<b>−?(\d+\.\d+)</b>", rest.partition("</p>")[0]):
            compared += answer in results
            shorter = {f"{float(answer):.{d}f}" for d in range(1, len(answer.partition(".")[2]))}
            assert not shorter & results, answer
    assert compared > 3

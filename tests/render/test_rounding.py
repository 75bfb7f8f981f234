"""Within one worked step, a number is rounded in one way."""

import re

import pytest

import reportgen
from reportgen.render.equations import worked
from reportgen.render.numbers import Format
from tests.reading import Page, true_as_printed
from tests.tables import simulated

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

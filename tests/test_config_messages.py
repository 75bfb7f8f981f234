"""A wrong value is described in the terms of a config file."""

import re
from datetime import date

import pytest

from reportgen import ReportgenError
from reportgen.config.handout import HandoutSettings, OwnPart, ProblemSettings
from reportgen.config.handout_givens import GIVENS_BY_KEY, SimulatedVariable
from reportgen.config.report import Settings

PYDANTIC = re.compile(
    r"(?i)\b(input|valid|after validation|instance|dictionary|tuple|string|integer|boolean|pattern|"
    r"parse|interpret|pathlib|function-\w+|constrained)\b|\.(str|int)`|\[key\]"
)
WRONG = ["?", "", "x" * 60_000, -1, 0.5, 10**30, float("nan"), True, date(2020, 1, 1), [], [[1]]]
WRONG += [["a"] * 99, {}, {"a": [1]}, {1: 1}]
SECTIONS = [
    (Settings, {"response": "y"}),
    (HandoutSettings, {"problem": [{"part": [{"question": "Why?"}]}]}),
    (ProblemSettings, {"type": "criteria"}),
    (OwnPart, {"question": "Why?"}),
    (SimulatedVariable, {"name": "x"}),
    (GIVENS_BY_KEY["lesson"], {"lesson": "stand_in"}),
    (GIVENS_BY_KEY["ss_res"], {"n": 9, "ss_res": {"none": 2, "x": 1}}),
    (GIVENS_BY_KEY["ss_total"], {"ss_total": 9}),
]


def complaint(section, values):
    try:
        section.of(values)
    except ReportgenError as error:
        return str(error)
    return ""


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"digits": 2.5}, "`digits` is 2.5, but it should be a whole number."),
        ({"intercept": "maybe"}, '`intercept` is "maybe", but it should be true or false.'),
        ({"subsamples": 10**6}, "`subsamples` is 1000000, but it should be at most 10,000."),
        ({"paper": "a5"}, '`paper` is "a5", but it should be "a4", "letter" or "legal".'),
        ({"terms": ["a", 2]}, "`terms.2` is 2, but it should be text in double quotes."),
        (
            {"sheet": 1.5},
            "`sheet` is 1.5, but it should be text in double quotes or be a whole number.",
        ),
        (
            {"accent": "red"},
            '`accent` is "red", which it cannot be. The colour of headings and plots, as #rrggbb.',
        ),
    ],
)
def test_a_wrong_value_is_shown_with_what_it_should_be(values, message):
    assert complaint(Settings, {"response": "y"} | values) == message


def test_a_fault_deep_in_a_handout_has_its_whole_path():
    values = {"problem": [{"type": "criteria"}, {"part": [{"marks": 1}]}]}
    assert complaint(HandoutSettings, values) == "`problem.2.part.1.question` must be set."
    values = {"givens": {"g": {"lesson": "stand_in", "n": 3}}, "problem": [{"type": "criteria"}]}
    assert complaint(HandoutSettings, values) == "`givens.g.n` is 3, but it should be at least 4."


@pytest.mark.parametrize(("section", "least"), SECTIONS)
def test_no_wrong_value_of_any_setting_shows_pydantics_wording(section, least):
    tried = (least | {key: value} for key in section.model_fields for value in WRONG)
    messages = {complaint(section, values) for values in tried}
    assert len(messages) > 10
    assert [message[:200] for message in messages if PYDANTIC.search(message)] == []

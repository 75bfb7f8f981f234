"""What decides a report's words, and how much of a long list it shows."""

from dataclasses import replace
from types import SimpleNamespace as Record

import numpy as np
import pytest
from jinja2 import TemplateError

import reportgen
from reportgen.data.table import Note
from reportgen.render import judgements, outline
from reportgen.render.environment import environment
from reportgen.selection.findings.differences import Difference
from reportgen.stats.fit import Undefined
from tests.reading import page_of
from tests.tables import cement, simulated


@pytest.mark.parametrize(
    ("columns", "r", "close"),
    [(1, -0.97, True), (1, 0.85, False), (2, 0.85, True), (2, 0.8, False)],
)
def test_a_single_column_must_be_more_alike_to_count_as_nearly_the_same(columns, r, close):
    assert judgements.is_close_stand_in(Record(mimic_columns=columns, correlation=r)) == close


@pytest.mark.parametrize(
    ("key", "limit", "says"),
    [("adj_r2", 1, False), ("adj_r2", 0.9, True), ("press", 0, False), ("aic", 0, True)],
)
def test_a_limit_that_any_model_meets_is_no_limit(key, limit, says):
    assert judgements.has_limit(Record(criterion=key, limit=limit)) == says


def test_a_term_picked_exactly_half_the_time_counts_as_often_picked():
    shares = {"a": 0.5, "b": 0.49, "c": 0.5, "d": 0.9, "e": 0.1}
    once = Record(inclusion=shares, models=(Record(share=0.01),) * 100)
    found = judgements.steadiness(once, ("a", "b"), 100)
    assert (found.seldom_picked, found.often_picked, found.frequent) == (["b"], ["d", "c"], ())
    assert len(judgements.steadiness(once, (), 200).frequent) == 5


@pytest.mark.parametrize(("tried", "listed"), [(20, 20), (21, 10)])
def test_a_step_lists_up_to_twenty_candidates(tried, listed):
    assert len(outline.candidates(Record(candidates=range(tried)))) == listed


def test_forward_selections_extra_term_is_given_with_its_entry_and_its_test_beside_the_choice():
    report = reportgen.analyze(cement(), response="y", resample=False)
    other, chosen = (report.selection.score(report.selection.picks[m]) for m in ("forward", "bic"))
    finding = Difference(("forward",), other, chosen, ("x4",), (), ())
    (extra,) = judgements.forward_extras(finding, report.selection)
    assert (extra.term, extra.step) == ("x4", 1)
    published = [22.80, 1.86]
    assert [extra.entry.f, extra.beside.f] == pytest.approx(published, abs=0.005)
    assert extra.bar > extra.beside.f


def test_an_unknown_kind_of_note_or_reason_is_an_error():
    with pytest.raises(TemplateError, match='no words for "novel"'):
        environment().globals["note"](Note("novel"))
    with pytest.raises(TemplateError, match='no words for "novel"'):
        environment().get_template("macros/words.html").make_module({"glm": False}).because(
            Undefined("novel")
        )


def test_an_unknown_kind_of_finding_is_an_error():
    report = reportgen.analyze(cement(), response="y", resample=False)
    novel = type("Novel", (), {"kind": "novel", "__module__": "reportgen"})()
    with pytest.raises(TemplateError, match='no words for "novel"'):
        page_of(replace(report, cautions=(novel,)))


def test_labels_reach_powers_and_interactions():
    frame = simulated(0).assign(g=np.resize(["a", "b"], 40))
    terms = ["x1", "x1^2", "g", "x1:g"]
    labels = {"x1": "Rainfall", "g": "Plough"}
    report = reportgen.analyze(
        frame, response="y", terms=terms, include=terms, labels=labels, resample=False
    )
    assert "Rainfall, Rainfall², Plough and Rainfall:Plough" in page_of(report).text

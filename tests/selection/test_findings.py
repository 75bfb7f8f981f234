import numpy as np
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.diagnostic import het_breuschpagan

import reportgen
from reportgen.selection.findings import disagreements
from reportgen.selection.printed import PrintedTable, select_printed
from reportgen.selection.rule import Rule
from tests.tables import cement, simulated, stand_in_table


def findings(frame, **settings):
    """The first finding of each kind."""
    report = reportgen.analyze(frame, response="y", resample=False, **settings)
    return {found.kind: found for found in reversed(report.disagreements + report.cautions)}


def from_table(table):
    return {found.kind: found for found in disagreements(select_printed(table, Rule()), "bic")}


@pytest.mark.parametrize("seed", range(5))
def test_clear_independent_effects_give_no_finding_of_any_kind(seed):
    assert findings(simulated(seed, 150, (3, 2, 1), rho=0)) == {}


def test_the_stand_in_story_comes_out_of_the_table_alone():
    found = from_table(stand_in_table())
    story, pair = found["stand_in"], found["together"]
    assert (story.term, story.mimics, story.missed) == ("x1", ("x2", "x3"), ("x2", "x3"))
    assert story.later.f == pytest.approx(0.035, abs=5e-4)
    assert [test.f for test in pair.separate] == pytest.approx([1.59, 1.33], abs=0.005)
    assert pair.joint.f == pytest.approx((39.97 - 3.40) / 2 / (3.40 / 6))
    assert "difference" not in found


def test_the_cement_story_comes_out_of_its_data():
    found = findings(cement())
    story = found["stand_in"]
    assert (story.term, story.step, story.mimics) == ("x4", 1, ("x2",))
    assert story.correlation == pytest.approx(-0.973, abs=5e-4)
    assert story.later.f == pytest.approx(1.86, abs=0.005)
    assert "together" not in found


def test_terms_that_help_only_through_their_difference():
    frame = simulated(0, 60, (8, -8, 0), rho=0.99, sigma=0.5)
    pair = findings(frame)["together"]
    assert pair.joint.extra == ("x1", "x2")
    assert pair.joint.f == pytest.approx(smf.ols("y ~ x1 + x2", frame).fit().fvalue)


def test_aic_and_bic_amount_to_the_published_f_thresholds():
    table = PrintedTable(12, "ab", {(): 1000, (0,): 120, (1,): 900, (0, 1): 100})
    found = from_table(table)
    bars = {bar.method: bar for bar in found["penalty"].bars}
    assert found["penalty"].test.f == pytest.approx(1.8)
    assert (bars["aic"].f, bars["bic"].f) == pytest.approx((1.63, 2.07), abs=0.005)
    assert (bars["aic"].keeps, bars["bic"].keeps, bars["forward"].f) == (True, False, 4)
    assert "stand_in" not in found


def test_a_difference_with_no_known_cause_is_only_stated():
    difference = findings(simulated(0, 150, (3, 2, 1), rho=0), enter=1e6)["difference"]
    assert (difference.drops, difference.by_penalty) == (("x1", "x2", "x3"), ())


def test_the_alias_identity_gives_the_shifted_coefficient():
    frame = cement()
    shift = findings(frame)["shift"]
    larger = smf.ols("y ~ x1 + x2 + x4", frame).fit().params
    assert (shift.kept, shift.omitted) == ("x2", "x4")
    assert (shift.beside, shift.omitted_slope) == pytest.approx((larger.x2, larger.x4))
    assert shift.alias == pytest.approx(smf.ols("x4 ~ x1 + x2", frame).fit().params.x2)
    assert shift.without == pytest.approx(shift.beside + shift.alias * shift.omitted_slope)


def test_many_useless_terms_overfit_and_make_cp_negative():
    found = findings(simulated(5, 30, [2] + [0] * 9))
    assert found["overfitting"].larger.r2_pred < found["overfitting"].smaller.r2_pred
    negative = found["negative_cp"]
    assert negative.cp < 0
    assert negative.fit.ms_res < negative.bound


def test_cement_is_a_near_tie_among_collinear_candidates():
    found = findings(cement())
    assert found["near_tie"].rivals[0].adds == ("x4",)
    worst = found["collinearity"].inflated[0]
    assert (worst.term, found["collinearity"].partner) == ("x4", "x2")
    assert worst.vif == pytest.approx(282.5, abs=0.05)


def test_a_term_that_rests_on_one_row_is_found_out():
    frame = simulated(0, 60, (3, 0), rho=0)
    frame.loc[20, ["x2", "y"]] += 12
    assert reportgen.analyze(frame, response="y", resample=False).terms == ("x1", "x2")
    assert reportgen.analyze(frame.drop(20), response="y", resample=False).terms == ("x1",)
    row = findings(frame)["decisive_row"]
    assert (row.position, row.drops) == (20, ("x2",))


def test_curvature_names_the_term_and_has_the_f_of_its_square():
    frame = simulated(0, 80, (2, 2), rho=0)
    frame["y"] += frame.x2**2
    curve = findings(frame)["curvature"]
    squared = smf.ols("y ~ x1 + x2 + I(x2**2)", frame).fit()
    assert curve.term == "x2"
    assert curve.f == pytest.approx(squared.tvalues.iloc[-1] ** 2)


def test_one_mistyped_row_is_no_curve():
    frame = simulated(0, 100, (3, 2, 1), rho=0)
    frame.loc[0, ["x1", "y"]] = -12, 30
    assert smf.ols("y ~ x1 + x2 + x3 + I(x1**2)", frame).fit().pvalues.iloc[-1] < 1e-10
    found = findings(frame, include=["x1"])
    assert "outlier" in found
    assert "curvature" not in found


def test_unequal_variance_matches_statsmodels_and_goes_with_the_right_weights():
    rng = np.random.default_rng(0)
    frame = simulated(0, 200, (0,)).assign(x1=rng.uniform(1, 10, 200))
    frame["y"] = frame.x1 * (5 + frame.y)
    fit, found = smf.ols("y ~ x1", frame).fit(), findings(frame)["unequal_variance"]
    assert found.grows
    assert found.statistic == pytest.approx(het_breuschpagan(fit.resid, fit.model.exog)[0])
    assert "unequal_variance" not in findings(frame.assign(w=frame.x1**-2), weights="w")


def test_an_outlier_has_statsmodels_bonferroni_p_value():
    frame = simulated(0, 60, (3,))
    frame.loc[9, "y"] += 8
    found = findings(frame)["outlier"]
    assert found.position == 9
    assert found.p_value == pytest.approx(smf.ols("y ~ x1", frame).fit().outlier_test().iloc[9, 2])


def test_no_story_is_told_of_noise():
    kinds = {kind for seed in range(6) for kind in findings(simulated(seed, 14, [0] * 11))}
    assert "overfitting" in kinds
    assert not kinds & {"stand_in", "together"}

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.stats.outliers_influence import OLSInfluence, variance_inflation_factor

import reportgen
from tests.tables import EXAMPLES, simulated

TERMS = ["x1", "x2", "g"]


@pytest.fixture(params=[False, True], ids=["plain", "weighted"])
def fitted(request):
    frame = simulated(4).assign(g=np.resize(list("abc"), 40))
    frame["w"] = np.random.default_rng(4).uniform(0.3, 4, 40) if request.param else 1.0
    weights = {"weights": "w"} if request.param else {}
    report = reportgen.analyze(
        frame, response="y", terms=TERMS, include=TERMS, resample=False, **weights
    )
    return frame, report, smf.wls("y ~ x1 + x2 + g", frame, weights=frame.w).fit()


ORDER = ["Intercept", "x1", "x2", "g[T.b]", "g[T.c]"]


def test_coefficients_match_statsmodels(fitted):
    _, report, theirs = fitted
    columns = [theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()]
    assert report.coefficients.to_numpy() == pytest.approx(
        pd.concat(columns, axis=1).loc[ORDER].to_numpy()
    )


def test_anova_and_criteria_match_statsmodels(fitted):
    _, report, theirs = fitted
    model, table = report.model, sm.stats.anova_lm(theirs, typ=2).loc[TERMS]
    assert [test.f for test in model.term_tests] == pytest.approx(list(table.F))
    assert [test.gain for test in model.term_tests] == pytest.approx(list(table.sum_sq))
    assert model.overall.f == pytest.approx(theirs.fvalue)
    assert model.scores.r2 == pytest.approx(theirs.rsquared)
    assert model.scores.criteria["adj_r2"] == pytest.approx(theirs.rsquared_adj)
    assert model.scores.criteria["cp"] == pytest.approx(5)
    assert model.aic_conventions["statsmodels"] == pytest.approx(theirs.aic)
    criteria = model.scores.criteria
    assert criteria["bic"] - criteria["aic"] == pytest.approx(theirs.bic - theirs.aic)
    corrected = sm.tools.eval_measures.aicc(theirs.llf, 40, 6) - sm.tools.eval_measures.aic(
        theirs.llf, 40, 6
    )
    assert criteria["aicc"] - criteria["aic"] == pytest.approx(corrected)


def test_diagnostics_match_statsmodels(fitted):
    _, report, theirs = fitted
    influence, ours = (
        OLSInfluence(sm.OLS(theirs.model.wendog, theirs.model.wexog).fit()),
        report.residuals,
    )
    assert ours.residual.to_numpy() == pytest.approx(theirs.resid.to_numpy())
    assert ours.leverage.to_numpy() == pytest.approx(influence.hat_matrix_diag)
    assert ours.standardised.to_numpy() == pytest.approx(influence.resid_studentized_internal)
    assert ours.studentised.to_numpy() == pytest.approx(influence.resid_studentized_external)
    assert ours.cooks.to_numpy() == pytest.approx(influence.cooks_distance[0])
    assert report.refit.error == pytest.approx(ours.deleted.iloc[report.refit.position])


def test_vif_matches_statsmodels_and_the_determinant_formula():
    frame = simulated(4).assign(g=np.resize(list("abc"), 40))
    report = reportgen.analyze(frame, response="y", terms=TERMS, include=TERMS, resample=False)
    x = smf.ols("y ~ x1 + x2 + g", frame).exog
    r, det = np.corrcoef(x[:, 1:].T), np.linalg.det
    expected = [
        variance_inflation_factor(x, 3),
        variance_inflation_factor(x, 4),
        det(r[:2, :2]) * det(r[2:, 2:]) / det(r),
    ]
    assert [inflation.vif for inflation in report.model.inflations] == pytest.approx(expected)


def test_predictions_and_intervals_match_statsmodels(fitted):
    frame, report, theirs = fitted
    new = frame[:4].assign(x1=[0, 1, -1, 25])
    x = theirs.model.exog[:4].copy()
    x[:, 3] = new.x1
    expected = (
        theirs.get_prediction(x, transform=False, weights=new.w.to_numpy())
        .summary_frame()
        .drop(columns="mean_se")
    )
    ours = report.predict(new.drop(columns="y"))
    nominal = ours[["predicted", "nominal_lower", "nominal_upper"]].to_numpy()
    assert nominal == pytest.approx(expected[["mean", "obs_ci_lower", "obs_ci_upper"]].to_numpy())
    assert (ours.mean_lower.to_numpy() <= expected.mean_ci_lower.to_numpy() + 1e-9).all()
    assert (ours.mean_upper.to_numpy() >= expected.mean_ci_upper.to_numpy() - 1e-9).all()
    assert ours.extrapolates.iloc[-1]


def test_an_unseen_level_is_an_error_that_names_it(fitted):
    frame, report, _ = fitted
    with pytest.raises(reportgen.ReportgenError, match="quince"):
        report.predict(frame[:1].assign(g="quince"))


def test_no_intercept_matches_statsmodels():
    frame = simulated(2) + 1
    report = reportgen.analyze(frame, response="y", intercept=False, resample=False)
    theirs = sm.OLS(frame.y, frame[list(report.terms)]).fit()
    assert report.coefficients.estimate.to_numpy() == pytest.approx(theirs.params.to_numpy())
    assert report.coefficients.standard_error.to_numpy() == pytest.approx(theirs.bse.to_numpy())
    assert report.model.scores.criteria["adj_r2"] == pytest.approx(theirs.rsquared_adj)


def test_longley_agrees_with_exact_arithmetic_to_twelve_digits():
    frame = pd.read_csv(EXAMPLES / "longley" / "longley.csv")
    terms = list(frame.columns[1:])
    rows = np.array([[Fraction(v) for v in (1, *row[1:], row[0])] for row in frame.to_numpy()])
    system = rows[:, :-1].T @ rows
    for j in range(7):
        system[j] /= system[j, j]
        system -= np.outer(np.where(np.arange(7) == j, 0, system[:, j]), system[j])
    report = reportgen.analyze(frame, response="TOTEMP", terms=terms, include=terms, resample=False)
    assert list(report.coefficients.estimate) == pytest.approx(
        list(system[:, -1].astype(float)), rel=1e-12
    )


def test_test_error_of_each_methods_model_matches_statsmodels():
    train, test = simulated(7, slopes=(2, 1, 0.3, 0.2, 0)), simulated(8)
    report = reportgen.analyze(train, response="y", test=test, resample=False)
    assert len(report.test.errors) == len(report.selection.distinct_picks)
    for found in report.test.errors:
        errors = test.y - smf.ols("y ~ " + "+".join(found.fit.terms), train).fit().predict(test)
        assert found.rmse == pytest.approx(np.sqrt((errors**2).mean()))
        assert found.r2 == pytest.approx(
            1 - (errors**2).sum() / ((test.y - train.y.mean()) ** 2).sum()
        )

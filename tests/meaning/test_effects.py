"""Each variable's description, against statsmodels' predictions for altered copies of the data."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import reportgen
from reportgen.meaning import shares
from reportgen.meaning.steps import UsualRange
from tests.tables import observations, simulated


def fields(n=150, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "rain": rng.uniform(300, 900, n),
            "dose": rng.uniform(0, 300, n),
            "area": rng.lognormal(3, 1, n),
            "soil": rng.choice(["clay", "loam", "sand"], n),
            "wet": rng.integers(0, 2, n) * 1.0,
            "w": rng.uniform(0.5, 2, n),
        }
    )
    mean = 9 + 0.004 * frame.rain * (1 + (frame.soil == "sand")) - 1e-4 * (frame.dose - 190) ** 2
    return frame.assign(y=mean + 0.5 * np.log(frame.area) + frame.wet + rng.normal(0, 0.4, n))


TERMS = ["rain", "dose", "dose^2", "log(area)", "soil", "wet", "rain:soil"]
FORMULA = "rain * soil + dose + I(dose**2) + np.log(area) + wet"


def described(frame, terms, response="y", **settings):
    report = reportgen.analyze(
        frame, response=response, terms=terms, include=terms, resample=False, **settings
    )
    return {variable.name: variable for variable in report.meaning.variables}


def mean_change(fit, frame, name, comparison, **others):
    before, after = (
        frame.assign(**{name: v}, **others) for v in (comparison.start, comparison.end)
    )
    return np.average(fit.predict(after) - fit.predict(before), weights=fit.model.weights)


@pytest.mark.parametrize("weights", [None, "w"])
def test_every_comparison_is_the_mean_change_in_the_predictions(weights):
    frame = fields()
    fit = smf.wls(f"y ~ {FORMULA}", frame, weights=frame.w if weights else 1.0).fit()
    found = described(frame, TERMS, weights=weights)
    assert {name: variable.shape for name, variable in found.items()} == {
        "rain": "line",
        "dose": "curve",
        "area": "logarithm",
        "soil": "levels",
        "wet": "two_values",
    }
    for name, variable in found.items():
        for comparison in (*variable.comparisons, variable.span):
            assert comparison.change.value == pytest.approx(
                mean_change(fit, frame, name, comparison)
            )


def test_a_peak_lies_where_the_quadratic_turns():
    frame = fields()
    fit = smf.ols(f"y ~ {FORMULA}", frame).fit()
    up, down = described(frame, TERMS)["dose"].comparisons
    assert (up.direction, down.direction) == ("rises", "falls")
    assert up.end == pytest.approx(-fit.params.dose / 2 / fit.params["I(dose ** 2)"], abs=6)


def test_an_interaction_gives_the_comparison_where_it_differs_most():
    frame = fields()
    fit = smf.ols(f"y ~ {FORMULA}", frame).fit()
    interaction = described(frame, TERMS)["rain"].interaction
    assert (interaction.partners, interaction.established) == (("soil",), True)
    assert interaction.extremes[1][0] == "sand"
    for level, comparison in interaction.extremes:
        expected = mean_change(fit, frame, "rain", comparison, soil=level)
        assert comparison.change.value == pytest.approx(expected)


def test_adjusted_means_are_the_mean_predictions_at_each_level():
    frame = fields()
    fit = smf.ols(f"y ~ {FORMULA}", frame).fit()
    for each in described(frame, TERMS)["soil"].means:
        assert each.mean == pytest.approx(fit.predict(frame.assign(soil=each.level)).mean())
        assert each.rows == (frame.soil == each.level).sum()


def test_a_ratio_of_columns_is_described_as_one_variable():
    frame = fields()
    (variable,) = described(frame, ["I(rain / area)"]).values()
    step = variable.comparisons[0]
    slope = smf.ols("y ~ I(rain / area)", frame).fit().params.iloc[1]
    assert variable.name == "I(rain / area)"
    assert step.change.value == pytest.approx(slope * (step.end - step.start))


def test_rows_with_a_gap_are_compared_with_those_at_the_mean():
    frame = fields()
    frame = frame.assign(rain=frame.rain.mask(frame.wet == 1))
    filled = frame.fillna({"rain": frame.rain.mean()})
    expected = smf.ols("y ~ rain + wet", filled).fit().params.wet
    assert described(frame, ["rain"])["rain"].gaps.change.value == pytest.approx(expected)


@pytest.mark.parametrize("response", ["log(y)", "log10(y)", "log2(y / 1000)"])
def test_with_a_logarithm_of_any_base_effects_are_the_same_percentages(response):
    frame = fields()
    expected = np.expm1(smf.ols("np.log(y) ~ wet + rain", frame).fit().params.wet)
    (comparison,) = described(frame, ["wet", "rain"], response)["wet"].comparisons
    assert comparison.change.value == pytest.approx(expected)


@pytest.mark.parametrize(
    "response", ["sqrt(y)", "I(1 / y)", "log(y + 1)", "y^2", "I(-1 / sqrt(y))"]
)
def test_other_transformations_give_nearly_the_difference_in_the_original_units(response):
    frame = fields()
    (comparison,) = described(frame, TERMS, response)["wet"].comparisons
    assert comparison.direction == "rises"
    assert comparison.change.value == pytest.approx(1, abs=0.2)


def test_shares_average_the_gains_in_r2_over_every_order():
    frame = fields()
    parts = {"rain": "rain", "soil": "soil", "dose": "dose + I(dose**2)"}

    def r2(names):
        terms = [parts[name] for name in names] + ["rain:soil"] * ({"rain", "soil"} <= set(names))
        return smf.ols("y ~ " + " + ".join(["1", *terms]), frame).fit().rsquared

    found = described(frame, ["rain", "soil", "dose", "dose^2", "rain:soil"])
    for name, variable in found.items():
        places = [(order, order.index(name)) for order in permutations(parts)]
        gains = [r2(order[: at + 1]) - r2(order[:at]) for order, at in places]
        assert variable.share == pytest.approx(np.mean(gains))


def test_shares_from_random_orders_sum_to_r2_and_are_near_the_exact_ones(monkeypatch):
    source = observations(simulated(0, 200, [2, 1, 1, 0.5, -1, 0.3, 0, 0.2]))
    terms = [(term,) for term in range(8)]
    exact = shares.shares_of(source, terms)
    monkeypatch.setattr(shares, "EXACT_UP_TO", 0)
    sampled = shares.shares_of(source, terms)
    assert sum(sampled) == pytest.approx(sum(exact))
    assert sampled == pytest.approx(exact, abs=0.01)


def test_standardised_coefficients_are_those_of_standardised_columns():
    frame = simulated(0)
    report = reportgen.analyze(frame, response="y", resample=False)
    theirs = smf.ols(f"y ~ {' + '.join(report.terms)}", (frame - frame.mean()) / frame.std()).fit()
    assert report.meaning.standardised == pytest.approx(dict(theirs.params.iloc[1:]))


@given(
    st.lists(st.integers(-1000, 1000), min_size=3, max_size=40, unique=True),
    st.integers(-9, 9),
    st.sampled_from([0, 1e4]),
)
def test_the_usual_range_is_round_and_stays_within_the_data(numbers, power, shift):
    values = (np.array(numbers) + shift) * 10.0**power
    usual = UsualRange.of(values)
    assert values.min() <= usual.low < usual.high <= values.max()
    assert 0 < usual.step <= usual.high - usual.low
    assert f"{usual.step:.3e}"[:5] in ("1.000", "5.000")

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from reportgen import ReportgenError, analyze, best_subset, best_subsets
from tests.search.brute import simulated

X, Y = simulated(0, 40, 5, 2)


@pytest.fixture
def frame():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(X[:, :3], columns=["rain", "sun", "wind"])
    frame["soil"] = rng.choice(["clay", "loam", "sand"], 40)
    return frame


def test_arrays_give_the_least_ss_res_of_each_size():
    found = best_subsets(X.tolist(), Y.tolist(), keep=2)
    assert found.proven
    for size in range(1, 5):
        fits = {s: sm.OLS(Y, sm.add_constant(X[:, s])).fit() for s in combinations(range(5), size)}
        best = sorted(fits, key=lambda subset: fits[subset].ssr)[:2]
        kept = found.sizes[size].fits
        assert [fit.terms for fit in kept] == [tuple(f"x{j}" for j in s) for s in best]
        assert kept[0].ss_res == pytest.approx(fits[best[0]].ssr)


@pytest.mark.parametrize("dtype", ["str", "category", object])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_categorical_column_is_one_term(frame, dtype, intercept):
    weights = np.linspace(1, 3, 40)
    frame = frame.astype({"soil": dtype})
    full = best_subsets(frame, Y, weights=weights, intercept=intercept).by_size[-1]
    formula = f"y ~ {int(intercept)} + rain + sun + wind + soil"
    expected = smf.wls(formula, frame.assign(y=Y), weights=weights).fit()
    assert (full.terms, full.p) == (("rain", "sun", "wind", "soil"), 6)
    assert full.ss_res == pytest.approx(expected.ssr)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_factor_has_the_levels_that_a_report_gives_it(frame, intercept):
    expected = smf.ols(f"y ~ {int(intercept)} + rain + sun + wind + soil", frame.assign(y=Y)).fit()
    frame.loc[:3, "soil"] = frame.soil[:4].str.title() + " "
    report = analyze(frame.assign(y=Y), response="y", intercept=intercept, resample=False)
    for full in (
        best_subsets(frame, Y, intercept=intercept).by_size[-1],
        report.selection.source.full,
    ):
        assert (full.p, full.ss_res) == (6, pytest.approx(expected.ssr))


def test_every_row_and_column_is_used_as_given_whatever_it_looks_like():
    columns = {"id": range(40), "": ["1", "2", "3", "4"] * 10, "depth": with_gap(X[:, 0], -999)}
    columns |= {"site": ["Hill", "Total"] * 19 + ["Total"] * 2, "land": "UK", 7: X[:, 1] > 0}
    full = best_subsets(pd.DataFrame(columns, index=range(80, 0, -2)), Y).by_size[-1]
    assert (full.terms, full.n, full.p) == (("id", "", "depth", "site", "7"), 40, 8)


def test_constraints_hold_in_every_subset(frame):
    found = best_subsets(frame, Y, keep=99, include="wind", hierarchy={"rain": "soil"}, max_size=3)
    assert {fit.terms for fit in found.by_size} == {
        ("wind",),
        ("sun", "wind"),
        ("wind", "soil"),
        ("sun", "wind", "soil"),
        ("rain", "wind", "soil"),
    }


def test_a_forced_term_brings_all_its_ancestors():
    assert best_subsets(X, Y, include=[4], hierarchy={4: [2], 2: [0]}).by_size[0].subset == (
        0,
        2,
        4,
    )


def test_a_group_enters_whole_at_the_place_of_its_first_column():
    found = best_subsets(X, Y, groups={"pair": [3, 1]}, include=["pair"])
    assert found.by_size[-1].terms == ("x0", "pair", "x2", "x4")
    assert found.by_size[0].ss_res == pytest.approx(
        sm.OLS(Y, sm.add_constant(X[:, [1, 3]])).fit().ssr
    )


def test_the_winner_of_bic_among_many_terms_is_the_best_of_the_sizes():
    x, y = simulated(2, 150, 40, 6, rho=0.7, sigma=2)
    best = min(best_subsets(x, y).by_size, key=lambda fit: fit.ss_res * 150 ** (fit.p / 150))
    found = best_subset(x, y, threads=2)
    assert (found.terms, found.ss_res, found.proven) == (best.terms, best.ss_res, True)


def with_gap(values, value=np.nan):
    values = values.copy()
    values[3] = value
    return values


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": with_gap(X)}, "X has a missing or infinite value in row 3, column 0"),
        ({"y": with_gap(Y, np.inf)}, "y has a missing or infinite value in row 3"),
        ({"y": np.ma.masked_greater(Y, 1)}, "y has a missing"),
        ({"X": pd.DataFrame({"a": with_gap(Y)})}, 'Column "a" of X has a missing'),
        ({"X": pd.DataFrame({"a": ["u", None] * 20})}, 'Column "a" of X has a missing'),
        ({"X": pd.DataFrame({"a": ["u", 1.5] * 20})}, "neither numbers alone nor text alone"),
        ({"X": pd.DataFrame({"a": pd.to_datetime([0, 1] * 20)})}, "neither numbers alone"),
        ({"X": pd.DataFrame({"a": ["u", "v", "n/a", "u"] * 10})}, "value in row 2, counting"),
        ({"X": pd.DataFrame({"id": Y.astype(str)})}, "different text in every row"),
        ({"X": pd.DataFrame(X[:, :2], columns=["a", "a"])}, 'Two terms are called "a"'),
        ({"X": pd.DataFrame(X), "y": pd.Series(Y)[::-1]}, "different indexes"),
        ({"X": X[:, 0]}, "its shape is (40,)"),
        ({"X": X * 1j}, "real numbers only"),
        ({"X": [["a", "b"]] * 40}, "real numbers only"),
        ({"y": Y[:-1]}, "each of the 40 rows"),
        ({"y": np.ones(40)}, "y is constant"),
        ({"weights": with_gap(np.ones(40), 0)}, "weight in row 3 is 0"),
        ({"criterion": "BIC"}, 'Did you mean "bic"?'),
        ({"maxsize": 2}, 'Did you mean "max_size"?'),
        ({"include": ["x11"]}, 'Did you mean "x1"?'),
        ({"include": [0, 1], "max_size": 1}, "forces 2 terms"),
        ({"groups": {"a": [0, 1], "b": [1, 2]}}, '"x1" is in two groups'),
        ({"hierarchy": {0: [1], 1: [0]}}, "goes in a circle"),
        ({"budget": float("nan")}, "`budget` must be a positive number"),
        ({"threads": 0}, "`threads` must be a whole number from 1 up"),
        ({"X": X[:5], "y": Y[:5], "criterion": "cp"}, "no residual degrees of freedom"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ReportgenError) as refusal:
        best_subset(**{"X": X, "y": Y} | arguments)
    assert message in str(refusal.value)

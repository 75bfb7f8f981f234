"""Data that follow the instructor's story, and the values of own problems, against statsmodels."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from reportgen import ReportgenError, make_handout
from reportgen.handout.roster import Student
from reportgen.handout.variant import make_variant
from tests.handout.making import EXAMPLES, documents, problems
from tests.reading import Page

FLATS = """[givens.g]
n = 40
response = { name = "rent", range = [300, 3000], decimals = 0 }
predictors = [
    { name = "area", range = [25, 120], slope = 12 },
    { name = "distance", range = [0.2, 12], effect = "negative" },
    { name = "age", range = [1, 90] },
    { name = "heating", levels = ["none", "electric", "gas"], effect = "positive" },
    { name = "floor", range = [0, 12], effect = "none" },
]
"""
FULL = "rent ~ area + distance + age + heating + floor"
OWN = '[[problem]]\n[[problem.part]]\nquestion = "Well?"\n'
FARMS = '[givens.g]\ndata = "farms.csv"\nresponse = "yield"\nterms = ["rain*tillage", "rain^2"]\n'


def frames(toml, count, **options):
    settings = documents(toml, **options).settings
    variants = (make_variant(settings, Student(str(at))) for at in range(count))
    return [
        pd.read_csv(BytesIO(each.files["data.csv"].csv), keep_default_na=False) for each in variants
    ]


@pytest.mark.parametrize("lesson", ["stand_in", "aic_bic", "overfitting", "sign_flip", "agreement"])
def test_a_lesson_keeps_signs_slopes_factors_and_ranges(lesson):
    fits = []
    for frame in frames(f'{FLATS}lesson = "{lesson}"\n' + problems("analysis"), 6):
        fits.append(fit := smf.ols(FULL, frame).fit())
        assert fit.params["distance"] < 0
        assert fit.params["heating[T.none]"] < fit.params["heating[T.gas]"]
        assert fit.params["area"] == pytest.approx(12, rel=0.45)
        assert abs(fit.tvalues["floor"]) < 2
        assert frame["rent"].between(300, 3000).all()
        assert frame["area"].between(25, 120).all()
    assert np.std([fit.params["area"] for fit in fits]) > 0.1


def test_without_a_lesson_estimates_vary_about_the_truth_as_theory_says():
    fits = [
        smf.ols(FULL, frame).fit()
        for frame in frames(f"{FLATS}sigma = 40\n{OWN}".replace("300, 3000", "0, 9000"), 150)
    ]
    for name, truth in {"area": 12, "floor": 0}.items():
        t = [(fit.params[name] - truth) / fit.bse[name] for fit in fits]
        assert stats.kstest(t, stats.t(33).cdf).pvalue > 0.01
    assert np.mean([fit.scale for fit in fits]) == pytest.approx(40**2, rel=0.06)
    assert all(fit.params["distance"] < 0 < fit.params["age"] for fit in fits)


def test_a_response_without_a_range_takes_whatever_the_slopes_need():
    toml = '[givens.g]\npredictors = [{ name = "x", slope = -2000 }]\nsigma = 10\n' + OWN
    (frame,) = frames(toml, 1)
    assert smf.ols("y ~ x", frame).fit().params["x"] == pytest.approx(-2000, abs=1)
    assert frame["y"].min() > 0


@pytest.mark.parametrize(
    ("givens", "message"),
    [
        (FLATS.replace("slope = 12", "slope = 120"), "outside its `range`"),
        (FLATS.replace("slope = 12", 'slope = 12, effect = "negative"'), "contradicts"),
        (FLATS + 'lesson = "aic_bic"\nsigma = 3\n', "take out `sigma`"),
        ('[givens.g]\npredictors = [{ name = "a", levels = ["x", "X"] }]\n', "different `levels`"),
        (
            '[givens.g]\nlesson = "sign_flip"\n'
            'predictors = ["a", { name = "b", effect = "none" }]\n',
            "need a numeric predictor that may have an effect and",
        ),
    ],
)
def test_an_impossible_story_says_why(givens, message):
    with pytest.raises(ReportgenError, match=message):
        documents(givens + OWN)


def test_each_student_gets_their_own_rows_of_a_real_file():
    whole = pd.read_csv(EXAMPLES / "farms/farms.csv", keep_default_na=False)
    samples = frames(FARMS + "sample = 30\n" + problems("analysis"), 3, folder=EXAMPLES / "farms")
    for sample in samples:
        assert len(sample) == len(sample.merge(whole[list(sample)].drop_duplicates())) == 30
        assert set(sample["tillage"]) == set(whole["tillage"])
    assert len({tuple(sample["yield"]) for sample in samples}) == 3
    with pytest.raises(ReportgenError, match="less than the 120 complete rows"):
        documents(FARMS + "sample = 120\n" + OWN, folder=EXAMPLES / "farms")


def test_a_class_that_shares_a_file_is_told_so(tmp_path, caplog):
    (tmp_path / "farms.csv").write_bytes((EXAMPLES / "farms/farms.csv").read_bytes())
    (tmp_path / "h.toml").write_text(FARMS + OWN)
    make_handout(tmp_path / "h.toml", tmp_path / "out", variants=1, formats="html", jobs=1)
    assert "Every student gets the same rows of farms.csv" in caplog.text


def answers(givens, expressions, **options):
    parts = "".join(f"[[problem.part]]\nquestion = 'Q'\nanswer = '{e}'\n" for e in expressions)
    made = documents(f"{givens}[[problem]]\n{parts}", **options)
    return [row[5] for row in made.answer_rows()]


def test_own_answers_agree_with_statsmodels_and_scipy():
    (frame,) = [pd.read_csv(BytesIO(documents(FLATS + OWN).data_files["data.csv"]))]
    fit, small = smf.ols(FULL, frame).fit(), smf.ols("rent ~ area + heating", frame).fit()
    new = small.get_prediction(pd.DataFrame({"area": [60], "heating": ["gas"]})).summary_frame(0.1)
    at = 'predict(fit("area", "heating"), area=60, heating="gas", level=0.9)'
    expected = {
        "full.se.area": fit.bse["area"],
        "full.se.intercept": fit.bse["Intercept"],
        'full.t["heating[gas]"]': fit.tvalues["heating[T.gas]"],
        "full.p_values.floor": fit.pvalues["floor"],
        "full.lower.age": fit.conf_int()[0]["age"],
        "full.vif.area": variance_inflation_factor(
            fit.model.exog, fit.model.exog_names.index("area")
        ),
        f"{at}.upper": new["obs_ci_upper"][0],
        f"{at}.mean_lower": new["mean_ci_lower"][0],
        "predict(full, row(2)).fit": fit.fittedvalues[1],
        "case(full, 3).cooks": fit.get_influence().cooks_distance[0][2],
        "row(40).area": frame["area"][39],
        'quantile("rent", 0.25)': frame["rent"].quantile(0.25),
        "qt(0.975, full.df)": stats.t.ppf(0.975, 33),
        "qf(0.95, 2, 10)": stats.f.ppf(0.95, 2, 10),
        "qchisq(0.9, 3) + qnorm(0.1)": stats.chi2.ppf(0.9, 3) + stats.norm.ppf(0.1),
        "pf(3, 2, 10) + pt(1, 5)": stats.f.cdf(3, 2, 10) + stats.t.cdf(1, 5),
    }
    assert answers(FLATS, expected) == pytest.approx(list(expected.values()), rel=1e-8)


def test_a_prediction_from_a_file_builds_its_powers_and_interactions():
    farms = pd.read_csv(EXAMPLES / "farms/farms.csv", keep_default_na=False)
    fit = smf.ols("Q('yield') ~ rain * tillage + I(rain ** 2)", farms).fit()
    point = {"rain": 600, "tillage": farms["tillage"].max()}
    expression = f'predict(full, {{"rain": 600, "tillage": "{point["tillage"]}"}}).fit'
    found = answers(FARMS, [expression], folder=EXAMPLES / "farms")
    assert found == pytest.approx(list(fit.predict(pd.DataFrame([point]))))


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ('fit("tillage", "rain:tillage").r2', "Add rain to that model"),
        ("predict(full, rain=600).fit", 'needs a value of "tillage"'),
        ('predict(full, rain=600, tillage="Odd").fit', "not a level of tillage"),
        ("row(0).rain", "no row 0"),
        ('mean("tillage")', "not a numeric column"),
        ('plot("residual")', 'Did you mean "residuals"'),
    ],
)
def test_a_value_that_does_not_exist_says_why(expression, message):
    with pytest.raises(ReportgenError, match=message):
        answers(FARMS, [expression], folder=EXAMPLES / "farms")


def test_tables_and_plots_show_the_students_own_data():
    kinds = ["residuals", "normal", "fit", "influence", "cp", "subsets", "correlations", "area"]
    text = "{{ rows(2, 3) }}\n\n{{ coefficients(full) }}\n\n" + " ".join(
        f'{{{{ plot("{k}") }}}}' for k in kinds
    )
    made = documents(FLATS + OWN.replace('"Well?"', f"'''{text}'''"))
    frame, sheet = pd.read_csv(BytesIO(made.data_files["data.csv"]), dtype=str), made.sheet()
    assert "\n".join(["3", *frame.iloc[2]]) in Page(sheet).text
    assert "heating[gas]" in Page(sheet).text
    assert "The baseline of heating is “electric”." in Page(sheet).text
    assert sheet.count("<figure>") == 1
    assert sheet.count("<img") == len(kinds)

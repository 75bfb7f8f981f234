"""Problems on data with interactions give the figures that students' software gives."""

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from reportgen import ReportgenError
from tests.handout.making import EXAMPLES, documents, key_text, problems
from tests.reading import Page

FARMS = EXAMPLES / "farms"


def config(terms, kind="cross_validation", models=""):
    givens = f'[givens.g]\ndata = "farms.csv"\nresponse = "yield"\nterms = {terms}\n'
    return givens + problems(kind) + (models and f"models = {models}")


def press(*terms):
    farms = pd.read_csv(FARMS / "farms.csv", keep_default_na=False)
    fit = smf.ols(" + ".join(["Q('yield') ~ 1", *terms]), farms).fit()
    return (fit.get_influence().resid_press ** 2).sum()


def test_cross_validation_adds_an_interaction_only_after_its_main_effects():
    made = documents(config(["rain*tillage"]), folder=FARMS)
    sheet, key = Page(made.sheet()).text, Page(made.key()).text
    assert "the second is tillage, rain, rain:tillage." in sheet
    for order in (["rain", "tillage", "rain:tillage"], ["tillage", "rain", "rain:tillage"]):
        assert ", ".join(f"{press(*order[:size]):#.5g}" for size in range(4)) in key
    assert f"{press('rain * tillage'):#.5g} for the model with" in key


@pytest.mark.parametrize("kind", ["cross_validation", "prediction"])
def test_a_named_model_whose_fit_would_depend_on_the_coding_is_refused(kind):
    toml = config(["rain*tillage"], kind, [["rain"], ["tillage", "rain:tillage"]])
    with pytest.raises(ReportgenError, match="Add rain to that model"):
        key_text(toml, folder=FARMS)


def test_a_named_model_may_hold_a_power_alone_since_it_has_one_coding():
    toml = config(["rain", "rain^2", "tillage"], models=[["rain"], ["rain^2"]])
    assert f"{press('I(rain ** 2)'):#.5g}" in key_text(toml, folder=FARMS)

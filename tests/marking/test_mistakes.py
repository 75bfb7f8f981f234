"""Mistakes that are really made in R, or by hand, are recognised by name."""

from math import log, log10

import pytest

from reportgen.marking.judging import Marker
from tests.handout.in_r import r_values
from tests.handout.making import TABLE, documents, problems

CONFIG = '[givens.g]\nlesson = "aic_bic"\nn = 30\nshuffle = false\n' + problems(
    "analysis", "cross_validation"
)
R = """
d <- read.csv("data.csv")
full <- lm(y ~ ., d)
null <- lm(y ~ 1, d)
terms_of <- function(model) attr(terms(model), "term.labels")
right <- step(full, k = log(30), trace = 0)
by_aic <- step(full, test = "F", trace = 0)
subsets <- summary(leaps::regsubsets(y ~ ., d))
r2_pred <- function(m) 1 - sum((resid(m) / (1 - hatvalues(m)))^2) / deviance(null)
"""
OWN = {"q1_bic_model": "terms_of(by_aic)"}
IN_R = [
    ("q1_bic", "BIC(right)", {}, ("r_constant",)),
    ("q1_bic", "min(subsets$bic)", {}, ("leaps_bic",)),
    ("q1_bic", "extractAIC(right)[2]", {}, ("aic_for_bic",)),
    ("q1_bic", "30 * log(deviance(right) / 30) + log(30)", {}, ("no_intercept",)),
    ("q1_bic_model", "terms_of(by_aic)", {}, ("aic_for_bic",)),
    ("q1_backward", "terms_of(by_aic)", {}, ("step",)),
    (
        "q1_forward",
        'terms_of(step(null, formula(full), direction = "forward", trace = 0))',
        {},
        ("step",),
    ),
    ("q1_stepwise", "terms_of(step(null, formula(full), trace = 0))", {}, ("step",)),
    ("q1_first_f", 'coef(summary(right))[2, "t value"]', {}, ("t_for_f",)),
    ("q1_cp", "min(subsets$cp) - 2", {}, ("no_intercept",)),
    ("q1_r2_pred", "summary(right)$adj.r.squared", {}, ("adjusted_for_predicted",)),
    ("q1_bic", "extractAIC(by_aic, k = log(30))[2]", OWN, ("own_model",)),
    ("q1_bic", "BIC(by_aic)", OWN, ("own_model", "r_constant")),
    ("q1_cooks", "max(cooks.distance(by_aic))", OWN, ("own_model",)),
    ("q1_r2_pred", "r2_pred(lm(y ~ x3, d))", {"q1_bic_model": '"x3"'}, ("own_model",)),
    ("q1_r2_pred", "r2_pred(lm(y ~ x3, d))", {}, ()),
    ("q2_deleted", "resid(full)[1]", {}, ("ordinary_residual",)),
    ("q2_cv_1", "boot::cv.glm(d, glm(y ~ x1, data = d))$delta[1]", {}, ("mean_cv",)),
]


def judged(made, key, cells, credit=None):
    answers = {answer.key: answer for part in made.parts for answer in part.answers}
    return Marker(answers, cells, credit or {}).judge(key)


def test_what_r_gives_is_named(tmp_path):
    made = documents(CONFIG, "a")
    (tmp_path / "data.csv").write_bytes(made.data_files["data.csv"])
    typed = r_values(
        R, tmp_path, [code for _, own, others, _ in IN_R for code in (own, *others.values())]
    )
    found = [
        judged(made, key, {k: typed[code] for k, code in {key: own, **others}.items()})
        for key, own, others, _ in IN_R
    ]
    assert [(each.verdict, each.mistakes) for each in found] == [
        ("wrong", case[3]) for case in IN_R
    ]


@pytest.mark.parametrize(
    ("key", "value", "mistake"),
    [
        ("q1_first_f", (474.5 - 39.97) / (474.5 / 9), "smaller_denominator"),
        ("q1_first_f", (474.5 - 39.97) / (39.97 / 9), "no_intercept"),
        ("q1_bic", 10 * log10(0.342) + 3, "log10"),
        ("q1_bic", 10 * log(0.342) + 2 * log(10), "no_intercept"),
        ("q2_aic", 1.1814, "ratio_for_f"),
        ("q2_bic", 10 * (12 ** (1 / 12) - 1), "wrong_df"),
    ],
)
def test_what_a_calculator_gives_is_named_in_the_marks_and_the_key(key, value, mistake):
    made = documents(TABLE + problems("selection", "penalties") + "n = 12\np = 2")
    assert judged(made, key, {key: f"{value:.4g}"}).mistakes == (mistake,)
    assert f"({made.diagnoses[mistake].label})" in made.body("key")


def test_two_mistakes_earn_the_lesser_credit():
    made = documents(TABLE + problems("selection"))
    cells = {"q1_bic_model": "x1", "q1_bic": f"{10 * log(3.997) + log(10):.4f}"}
    assert judged(made, "q1_bic", cells, {"own_model": 1}).marks == 0
    assert judged(made, "q1_bic", cells, {"own_model": 1, "no_intercept": 0.5}).marks == 0.25


def test_a_coefficient_too_few_is_outside_the_tolerance_however_large_the_criterion():
    givens = (
        '[givens.g]\nlesson = "agreement"\nn = 60\nresponse = { name = "y", range = [0, 90000] }\n'
    )
    made = documents(givens + problems("analysis"))
    (bic,) = [row[5] for row in made.answer_rows() if row[8] == "q1_bic"]
    assert bic > 900
    assert judged(made, "q1_bic", {"q1_bic": f"{bic - log(60):.1f}"}).mistakes == ("no_intercept",)


def test_step_is_recognised_on_a_printed_table_too():
    # At step 2, F = 3.0 is below 4, but AIC falls from 31.96 to 30.39.
    table = "[givens.g]\nn = 10\nss_res = { none = 900, a = 163.8, b = 800, 'a b' = 114.66 }\n"
    made = documents(table + problems("selection"))
    assert judged(made, "q1_forward", {"q1_forward": "a + b"}).mistakes == ("step",)

"""Simulated variants, solved again from what the student is given."""

import re
from math import exp

import numpy as np
import pytest

from reportgen.errors import ReportgenError
from reportgen.handout.answers import Numeric
from reportgen.render.semantic import finish
from tests.handout.by_hand import Observed, Sums
from tests.handout.making import HOMEWORK, documents, problems
from tests.reading import Page

LESSONS = ["stand_in", "aic_bic", "overfitting", "sign_flip", "agreement"]


def printed(question):
    html = "".join([question.givens, question.intro, *(part.question for part in question.parts)])
    return Page(f"<body>{finish(html)}").text


def table_in(question):
    lines = printed(question).split("\n")
    start = lines.index("Terms") + 1
    models = [
        () if cell == "none" else tuple(cell.split(", ")) for cell in lines[start : start + 8]
    ]
    n = int(re.search(r"\$n = (\d+)", lines[0])[1])
    return Sums(n, models[-1], dict(zip(models, map(float, lines[start + 9 :]), strict=False)))


def selected(sums):
    answers = {key: sums.path(key)[-1] for key in ("forward", "backward", "stepwise")}
    answers["first_f"] = [f for f, _ in sums.entries(())]
    for key in ("cp", "bic"):
        answers[f"{key}_model"] = sums.best(key)
        answers[key] = sorted(sums.criterion(key, model) for model in sums.ss)
    return answers


def criteria(question, data):
    table = table_in(question)
    return {"cp": selected(table)["cp"], "adjusted": table.best("ms")}


def omitted_variable(question, data):
    s = {key: float(v) for key, v in re.findall(r"S_\{(\w\w)\} = (-?[\d.]*\d)", printed(question))}
    both = np.linalg.solve([[s["uu"], s["uv"]], [s["uv"], s["vv"]]], [s["uy"], s["vy"]])
    return {"short": [s["uy"] / s["uu"], both[0]], "long": [both[0], s["uy"] / s["uu"]]}


def penalties(question, data):
    pattern = r"\$n = (\d+)\$ and \$p = (\d+)\$.* from ([\d.]+) to ([\d.]+)\."
    n, p, smaller, larger = map(float, re.search(pattern, printed(question)).groups())
    aic, bic = ((n - p - 1) * (ratio - 1) for ratio in (exp(2 / n), n ** (1 / n)))
    f = (smaller - larger) / (larger / (n - p - 1))
    verdict = "both" if f > bic else "aic_only" if f > aic else "neither"
    return {"aic": [aic, bic], "bic": [bic, aic], "f": [f], "verdict": verdict}


def prediction(question, data):
    text = printed(question)
    total = float(re.search(r"SS_T = ([\d.]+)", text)[1])
    a, b = (1 - float(press) / total for press in re.findall(r"\n0\.\d+\n([\d.]+)\n", text))
    return {"r2_pred_1": [a, b], "r2_pred_2": [b, a], "best": "A" if a > b else "B"}


def expected_errors(question, data):
    variance = float(re.search(r"\\sigma = ([\d.]+)", printed(question))[1]) ** 2
    n, sizes = data.n, range(len(data.names) + 1, 0, -1)
    training, test = ([variance * (n + sign * p) / n for p in sizes] for sign in (-1, 1))
    return {"training": training, "test": test, "saving": [variance / n]}


def cross_validation(question, data):
    assert "the model with x1 alone, and the model with x2 and x3." in printed(question)
    models, names = [("x1",), ("x2", "x3")], data.names
    first, second = map(data.press, models)
    return {
        "deleted": [data.deleted(names)[0], data.residuals(names)[0]],
        "cv_1": [first, second],
        "cv_2": [second, first],
        "best": models[int(second < first)],
        "given": min((names[:size] for size in range(4)), key=data.press),
        "reverse": min((names[size:] for size in range(4)), key=data.press),
    }


def analysis(question, data):
    chosen = data.best("bic")
    models = sorted(data.ss, key=lambda model: model != chosen)
    r2_pred = [1 - data.press(model) / data.ss[()] for model in models]
    return selected(data) | {"r2_pred": r2_pred, "cooks": sorted(data.cooks(chosen))[::-1]}


SOLVERS = {
    "criteria": criteria,
    "omitted_variable": omitted_variable,
    "penalties": penalties,
    "selection": lambda question, data: selected(table_in(question)),
    "prediction": prediction,
    "test_error": expected_errors,
    "cross_validation": cross_validation,
    "analysis": analysis,
}
"""Each gives, for a numeric answer, the right value and then those of rival models."""


def teaches(lesson, data):
    forward, bic, full = data.path("forward"), data.best("bic"), data.names
    if lesson == "stand_in":
        return forward[1][0] not in bic and data.ss[bic] < data.ss[forward[-1]]
    if lesson == "aic_bic":
        return data.best("aic") != bic
    if lesson == "overfitting":
        return data.ss[full] < data.ss[bic] and data.press(full) > data.press(bic)
    if lesson == "sign_flip":
        pairs = (model for model in data.ss if len(model) == 2)
        alone = {name: data.slopes((name,))[1] for name in full}
        return any(
            (data.slopes(pair)[1:] * [alone[name] for name in pair] < 0).any() for pair in pairs
        )
    paths, winners = data.decisions()
    return {*(path[-1] for path in paths), *winners, min(data.ss, key=data.press)} == {bic}


@pytest.mark.parametrize("lesson", LESSONS)
def test_forty_variants_of_each_lesson_solve_again_from_the_printed_givens(lesson):
    files = set()
    for student in range(40):
        givens = f'[givens.g]\nlesson = "{lesson}"\nn = {12 + student % 5 * 6}\n'
        made = documents(givens + problems(*SOLVERS), str(student))
        files.add(made.data_files["data.csv"])
        data = Observed(made.data_files["data.csv"])
        assert teaches(lesson, data)
        assert data.rounded().decisions() == data.decisions()
        for solver, question, problem in zip(
            SOLVERS.values(), made.questions, made.variant.problems, strict=True
        ):
            expected = solver(question, data)
            for answer in (
                a for part in problem.marks for a in problem.solution.answers.get(part, ())
            ):
                if isinstance(answer, Numeric):
                    right, *rivals = expected[answer.key]
                    assert answer.value == pytest.approx(right, rel=1e-7, abs=1e-9)
                    assert abs(float(f"{right:.4g}") - answer.value) <= answer.tolerance
                    assert all(abs(rival - right) > 2 * answer.tolerance for rival in rivals)
                else:
                    assert answer.options[answer.correct] == expected[answer.key]
    assert len(files) == 40


@pytest.mark.parametrize("lesson", LESSONS)
def test_lessons_hold_with_more_terms_and_rows(lesson):
    names = ", ".join(f'"{name}"' for name in "abcdef")
    givens = f'[givens.g]\nlesson = "{lesson}"\nn = 60\npredictors = [{names}]\n'
    assert teaches(
        lesson, Observed(documents(givens + problems("analysis")).data_files["data.csv"])
    )


def test_names_ranges_and_decimals_are_kept():
    made = documents(HOMEWORK.read_text().replace("[90, 400]", "[-90, 400], decimals = 2"))
    frame = Observed(made.data_files["data.csv"]).frame
    assert list(frame) == ["nitrogen", "phosphorus", "potassium", "humus", "yield"]
    assert frame["potassium"].between(-90, 400).all()
    assert frame["yield"].between(4, 11).all()
    assert all(
        re.fullmatch(r"-?\d+\.\d\d", v) for v in made.variant.files["data.csv"].cells["potassium"]
    )
    assert "yield (t/ha)" in Page(made.sheet()).text


def test_a_variant_depends_on_the_seed_and_the_id_and_not_on_other_givens():
    def data(toml, student):
        return documents(toml, student).data_files["data.csv"]

    alone = '[givens.g]\nlesson = "agreement"\n[[problem]]\ntype = "analysis"\ngivens = "g"\n'
    more = alone + '[givens.h]\nlesson = "aic_bic"\n[[problem]]\ntype = "selection"\ngivens = "h"\n'
    assert data(alone, "007") == data('title = "New"\n' + more, "007")
    assert data(alone, "007") != data(alone, "7")
    assert data(alone, "007") != data("seed = 2\n" + alone, "007")


@pytest.mark.parametrize(
    ("givens", "why"),
    [
        ('lesson = "stand_in"\npredictors = ["a", "b"]', "at least 3 `predictors`"),
        ('lesson = "aic_bic"\nn = 8', "`n` of at least 10"),
        (
            'lesson = "agreement"\nresponse = { name = "y", range = [0, 1], decimals = 0 }',
            "2 values",
        ),
        ('lesson = "agreement"\nresponse = { name = "y", range = [5, 1] }', "range of y"),
        ('lesson = "agreement"\nresponse = "X1"', 'two variables are called "x1"'),
        ('lesson = "standin"', 'Did you mean "stand_in"'),
    ],
)
def test_an_impossible_request_says_why(givens, why):
    with pytest.raises(ReportgenError, match=why):
        documents(f"[givens.g]\n{givens}\n" + problems("analysis"))


def test_a_rule_that_rules_out_the_lesson_is_suggested_as_the_cause():
    with pytest.raises(ReportgenError, match=r"(?s)all methods agree.*usual `rule`"):
        documents('enter = 1e6\n[givens.g]\nlesson = "agreement"\n' + problems("analysis"))


@pytest.mark.parametrize("rule", ['rule = "aic"', 'rule = "bic"', "enter = 2"])
def test_a_stand_in_traps_a_lenient_rule_too(rule):
    made = documents(f'{rule}\n[givens.g]\nlesson = "stand_in"\nn = 12\n' + problems("selection"))
    answers = {row[8]: row[5] for row in made.answer_rows()}
    assert answers["q1_forward"] != answers["q1_backward"] == answers["q1_bic_model"]

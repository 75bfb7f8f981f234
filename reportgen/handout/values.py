"""The computed values that an instructor's text can use. They are plain numbers and lists."""

import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from reportgen.config.handout_givens import FigureGivens
from reportgen.errors import ReportgenError
from reportgen.handout.givens import Data, Givens, subset_named
from reportgen.selection.printed import select_printed
from reportgen.selection.rule import Rule
from reportgen.selection.stepping import PROCEDURES
from reportgen.stats.criteria import CRITERIA, predicted_r2
from reportgen.stats.fit import Fit, Source
from reportgen.stats.ftest import f_test
from reportgen.stats.model import fit_equation
from reportgen.stats.scores import score

Values = dict[str, Any]


def values_of(givens: Givens | None, rule: Rule, wanted: Collection[str]) -> Values:
    """Selection is run only if it is `wanted`, since a printed table may lack entries for it."""
    values: Values = {"ln": math.log, "exp": math.exp, "sqrt": math.sqrt}
    if isinstance(givens, FigureGivens):
        total = givens.ss_total
        models = [m.model_dump() | {"r2_pred": predicted_r2(m.press, total)} for m in givens.models]
        return values | {"ss_total": total, "models": models}
    if givens is None:
        return values
    source = givens.source if isinstance(givens, Data) else givens

    def fit(*terms: str | list[str]) -> Values:
        names = [name for term in terms for name in (term if isinstance(term, list) else [term])]
        return _model(source.fit(subset_named(source, names)), source, givens)

    def partial_f(smaller: Values, larger: Values) -> object:
        fits = [source.fit(subset_named(source, model["terms"])) for model in (smaller, larger)]
        if not set(fits[0].subset) < set(fits[1].subset):
            raise ReportgenError("partial_f needs a model, and then a larger one that holds it.")
        return f_test(*fits).f

    values |= {"n": source.n, "terms": list(source.names), "ss_total": source.null.ss_res}
    values |= {"fit": fit, "partial_f": partial_f, "full": fit(*source.names)}
    if not {"best", *PROCEDURES}.isdisjoint(wanted):
        selection = givens.selection if isinstance(givens, Data) else select_printed(givens, rule)
        picks = {key: fit(*pick.terms) for key, pick in selection.picks.items()}
        values |= {key: picks[key] for key in PROCEDURES if key in picks}
        values["best"] = {key: picks[key] for key in CRITERIA if key in picks}
    return values | _of_columns(givens) if isinstance(givens, Data) else values


def _model(fit: Fit, source: Source, givens: Givens) -> Values:
    scores = score(fit, source)
    model: Values = {"terms": list(fit.terms), "p": fit.p, "df": fit.df_res, "ss_res": fit.ss_res}
    model |= {"ms_res": scores.ms_res, "r2": scores.r2, "r2_pred": scores.r2_pred}
    if isinstance(givens, Data):
        equation = fit_equation(givens.regression, fit)
        names = [givens.regression.column_names[column] for column in equation.columns]
        model["intercept"] = equation.constant
        model["slopes"] = dict(zip(names, equation.slopes.tolist(), strict=True))
    return model | scores.criteria


def _of_columns(data: Data) -> Values:
    problem = data.regression
    columns = dict(zip(problem.column_names, problem.x.T, strict=True)) | {data.response: problem.y}

    def on_columns(statistic: Callable[..., Any]) -> Callable[..., float]:
        return lambda *names: float(statistic(*(columns[name] for name in names)))

    return {
        "response": data.response,
        "mean": on_columns(lambda x: x.mean()),
        "sd": on_columns(lambda x: x.std(ddof=1)),
        "correlation": on_columns(lambda x, y: np.corrcoef(x, y)[0, 1]),
    }

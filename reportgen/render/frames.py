"""The tables of an analysis as data frames. What does not exist is missing."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from reportgen.analysis import Analysis, Forecast
from reportgen.data import Rows
from reportgen.selection.stepping import Path
from reportgen.stats.fit import Fit, Undefined
from reportgen.stats.glm.source import GlmFit


def coefficients(analysis: Analysis) -> pd.DataFrame:
    frame = _frame(map(vars, analysis.model.coefficients)).set_index("name")
    return frame if analysis.design.family == "normal" else frame.rename(columns={"t": "z"})


def choices(analysis: Analysis) -> pd.DataFrame:
    names, picks = analysis.selection.source.names, analysis.selection.picks
    held = {method: [name in fit.terms for name in names] for method, fit in picks.items()}
    return pd.DataFrame(held, index=pd.Index(names, name="term"))


def steps(analysis: Analysis) -> pd.DataFrame:
    paths = [(name, p) for name, p in analysis.selection.paths.items() if isinstance(p, Path)]
    return _frame(
        {
            "procedure": procedure,
            "action": step.action,
            "term": step.best.term,
            "f" if analysis.design.family == "normal" else "chi_square": step.best.test.statistic,
            "p_value": step.best.test.p_value,
            **_loss(step.best.after),
            "made": step.made,
        }
        for procedure, path in paths
        for step in path.steps
    )


def subsets(analysis: Analysis) -> pd.DataFrame:
    glm = analysis.design.family != "normal"
    return _frame(
        {
            "terms": scores.fit.terms,
            "size": scores.fit.size,
            "p": scores.fit.p,
            **_loss(scores.fit),
            **({"loo_deviance": scores.press} if glm else {"ms_res": scores.ms_res}),
            "r2": scores.r2,
            **scores.criteria,
            "r2_pred": scores.r2_pred,
        }
        for scores in analysis.scored
    )


def diagnostics(analysis: Analysis) -> pd.DataFrame:
    columns = analysis.diagnostics.columns().items()
    return _by_row(analysis.design.rows, {name: np.ma.filled(v, np.nan) for name, v in columns})


def predictions(forecast: Forecast) -> pd.DataFrame:
    return _by_row(forecast.rows, forecast.columns)


def _loss(fit: Fit) -> dict[str, float]:
    if isinstance(fit, GlmFit):
        return {"deviance": fit.deviance, "log_likelihood": fit.log_likelihood}
    return {"ss_res": fit.ss_res}


def _by_row(rows: Rows, columns: Mapping[str, object]) -> pd.DataFrame:
    labels = {} if rows.names is None else {"label": rows.names}
    return pd.DataFrame({**labels, **columns}, index=pd.Index(rows.numbers, name="row"))


def _frame(records: Iterable[Mapping[str, object]]) -> pd.DataFrame:
    return pd.DataFrame(
        [{k: np.nan if isinstance(v, Undefined) else v for k, v in r.items()} for r in records]
    )

"""The computed values that an instructor's text can use: numbers, lists, tables and plots."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from reportgen.analysis.record import Correlations
from reportgen.config.handout_givens import FigureGivens
from reportgen.errors import ReportgenError, nearest
from reportgen.handout import plots
from reportgen.handout.exhibits import Exhibit
from reportgen.handout.givens import Data, Givens, require_lower_order_terms, subset_named
from reportgen.render.names import Names
from reportgen.render.plots import rows, subsets, terms
from reportgen.selection.printed import select_printed
from reportgen.selection.rule import Rule
from reportgen.selection.stepping import PROCEDURES
from reportgen.stats.basis import Array
from reportgen.stats.collinearity import correlations
from reportgen.stats.criteria import CRITERIA, USUAL_CRITERIA, predicted_r2
from reportgen.stats.diagnostics import diagnose
from reportgen.stats.fit import Fit, Source, Undefined
from reportgen.stats.ftest import f_test
from reportgen.stats.model import INTERCEPT, Model, describe
from reportgen.stats.scores import score

Values = dict[str, Any]

CONFIDENCE = 0.95
MOST_PRINTED_ROWS = 60
RESIDUAL_PLOTS = ("residuals", "normal", "scale_location", "influence")

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ln": math.log,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "qnorm": lambda p: special.ndtri(p),
    "qt": lambda p, df: special.stdtrit(df, p),
    "qchisq": lambda p, df: special.chdtri(df, 1 - p),
    "qf": lambda p, df1, df2: special.fdtri(df1, df2, p),
    "pnorm": lambda q: special.ndtr(q),
    "pt": lambda q, df: special.stdtr(df, q),
    "pchisq": lambda q, df: special.chdtr(df, q),
    "pf": lambda q, df1, df2: special.fdtr(df1, df2, q),
}
"""The distributions have R's names and R's order of arguments."""


def values_of(givens: Givens | None, rule: Rule, wanted: Collection[str]) -> Values:
    """Selection is run only if it is `wanted`, since a printed table may lack entries for it."""
    values: Values = {name: partial(_real, function) for name, function in FUNCTIONS.items()}
    if isinstance(givens, FigureGivens):
        total = givens.ss_total
        models = [m.model_dump() | {"r2_pred": predicted_r2(m.press, total)} for m in givens.models]
        return values | {"ss_total": total, "models": models}
    if givens is None:
        return values
    source = givens.source if isinstance(givens, Data) else givens

    def fit(*terms: str | list[str]) -> Values:
        names = [name for term in terms for name in (term if isinstance(term, list) else [term])]
        fitted = source.fit(subset_named(source, names))
        if not isinstance(givens, Data):
            return _figures(fitted, source)
        require_lower_order_terms(givens, fitted, "A model in `fit`")
        return _figures(fitted, source) | _estimates(
            describe(givens.regression, fitted, CONFIDENCE)
        )

    def partial_f(smaller: Values, larger: Values) -> object:
        fits = [source.fit(subset_named(source, model["terms"])) for model in (smaller, larger)]
        if not set(fits[0].subset) < set(fits[1].subset):
            raise ReportgenError("partial_f needs a model, and then a larger one that holds it.")
        return f_test(*fits).f

    values |= {"n": source.n, "terms": list(source.names), "ss_total": source.null.ss_res}
    values |= {"fit": fit, "partial_f": partial_f}
    values["full"] = fit(*source.names) if "full" in wanted else {}
    if not {"best", *PROCEDURES}.isdisjoint(wanted):
        selection = givens.selection if isinstance(givens, Data) else select_printed(givens, rule)
        picks = {key: fit(*pick.terms) for key, pick in selection.picks.items()}
        values |= {key: picks[key] for key in PROCEDURES if key in picks}
        values["best"] = {key: picks[key] for key in CRITERIA if key in picks}
    return values | _OnRows(givens).values() if isinstance(givens, Data) else values


def _real(function: Callable[..., Any], *numbers: float, **named: float) -> float:
    return float(function(*map(float, numbers), **{key: float(v) for key, v in named.items()}))


def _figures(fit: Fit, source: Source) -> Values:
    scores = score(fit, source)
    model: Values = {"terms": list(fit.terms), "p": fit.p, "df": fit.df_res, "ss_res": fit.ss_res}
    model |= {"ms_res": scores.ms_res, "r2": scores.r2, "r2_pred": scores.r2_pred}
    return model | {"sigma": math.sqrt(fit.ms_res)} | scores.criteria


def _estimates(model: Model) -> Values:
    intercept, *slopes = model.coefficients
    named = {"intercept": intercept, INTERCEPT: intercept} | {slope.name: slope for slope in slopes}
    fields = {
        "se": "standard_error",
        "t": "t",
        "p_values": "p_value",
        "lower": "lower",
        "upper": "upper",
    }
    return {
        "intercept": intercept.estimate,
        "slopes": {slope.name: slope.estimate for slope in slopes},
        "vif": {inflation.term: inflation.vif for inflation in model.inflations},
        **{
            key: {name: getattr(c, field) for name, c in named.items()}
            for key, field in fields.items()
        },
    }


@dataclass(frozen=True)
class _OnRows:
    """The functions that need the observations. Rows are counted from 1, as on the sheet."""

    data: Data

    def values(self) -> Values:
        return {
            "response": self.data.response,
            "mean": lambda name: float(self._column(name).mean()),
            "sd": lambda name: float(self._column(name).std(ddof=1)),
            "quantile": lambda name, share: float(np.quantile(self._column(name), float(share))),
            "correlation": lambda x, y: float(np.corrcoef(self._column(x), self._column(y))[0, 1]),
            "row": self.row,
            "rows": self.rows,
            "case": self.case,
            "predict": self.predict,
            "coefficients": lambda model: Exhibit("coefficients", {"model": self._model(model)}),
            "plot": self.plot,
        }

    def _column(self, name: str) -> Array:
        regression = self.data.regression
        columns = dict(zip(regression.column_names, regression.x.T, strict=True))
        columns[self.data.response] = regression.y
        if name in columns:
            return np.asarray(columns[name])
        if name in self.data.cells and name not in self.data.factors:
            return np.array(self.data.cells[name], dtype=float)
        raise ReportgenError(f'"{name}" is not a numeric column. {nearest(str(name), columns)}')

    def _model(self, model: Values, confidence: float = CONFIDENCE) -> Model:
        source = self.data.source
        fit = source.fit(subset_named(source, model["terms"]))
        return describe(self.data.regression, fit, confidence)

    def _position(self, number: int) -> int:
        if number not in range(1, self.data.source.n + 1):
            raise ReportgenError(
                f"There is no row {number}: they run from 1 to {self.data.source.n}."
            )
        return int(number) - 1

    def row(self, number: int) -> Values:
        cells = {name: column[self._position(number)] for name, column in self.data.cells.items()}
        return {name: c if name in self.data.factors else float(c) for name, c in cells.items()}

    def rows(self, first: int = 1, last: int | None = None) -> Exhibit:
        shown = range(self._position(first), self._position(last or self.data.source.n) + 1)
        if not 0 < len(shown) <= MOST_PRINTED_ROWS:
            raise ReportgenError(
                f"`rows` prints from 1 to {MOST_PRINTED_ROWS} rows, as in rows(1, 6)."
            )
        return Exhibit("rows", {"data": self.data, "positions": shown})

    def case(self, model: Values, number: int) -> Values:
        figures = diagnose(self._model(model).equation).row(self._position(number))
        return {key: Undefined("leverage_one") if v is None else v for key, v in figures.items()}

    def predict(
        self, model: Values, at: Mapping[str, object] | None = None, /, **named: object
    ) -> Values:
        point = dict(at or {}) | named
        has_level = "level" in point and "level" not in self.data.cells
        confidence = float(str(point.pop("level"))) if has_level else CONFIDENCE
        if not 0 < confidence < 1:
            raise ReportgenError("The `level` of a prediction lies between 0 and 1, as 0.95 does.")
        for name in point.keys() - self.data.cells.keys():
            raise ReportgenError(f'"{name}" is not a column. {nearest(str(name), self.data.cells)}')
        fitted = self._model(model, confidence)
        x = self.data.encoded(point, fitted.fit.subset)[None]
        mean, leverage = float(fitted.equation.predict(x)[0]), float(fitted.equation.leverage(x)[0])
        of_mean, of_new = (fitted.sigma * math.sqrt(new + leverage) for new in (0, 1))
        return {
            "fit": mean,
            "se": of_mean,
            "leverage": leverage,
            "mean_lower": mean - fitted.t_critical * of_mean,
            "mean_upper": mean + fitted.t_critical * of_mean,
            "lower": mean - fitted.t_critical * of_new,
            "upper": mean + fitted.t_critical * of_new,
        }

    def plot(self, kind: str, model: Values | None = None) -> Exhibit:
        """The kinds are the report's own plots, and the response against any numeric column."""
        data, source = self.data, self.data.source
        facts: dict[str, object] = {"which": kind, "data": data}
        if kind in ("fit", *RESIDUAL_PLOTS):
            found = diagnose(self._model(model or {"terms": source.names}).equation)
            if kind == "fit":
                return Exhibit(kind, facts, partial(plots.against, found.fitted, found.observed))
            return Exhibit("scatter", facts, partial(rows.scatter, found, data.rows))
        if kind in USUAL_CRITERIA and kind in data.selection.picks:
            return Exhibit("criterion", facts, partial(subsets.criterion, data.selection))
        if kind == "correlations":
            matrix = correlations(source, source.full.subset)
            table = Correlations((data.response, *source.names), matrix)
            return Exhibit(kind, facts, partial(terms.correlations, table, Names()))
        if kind == "subsets":
            chosen = self._model(model).fit if model else source.null
            return Exhibit(kind, facts, partial(subsets.term_map, data.selection, chosen, Names()))
        if kind not in data.cells:
            known = [
                "fit",
                *RESIDUAL_PLOTS,
                *USUAL_CRITERIA,
                "correlations",
                "subsets",
                *data.cells,
            ]
            raise ReportgenError(f'There is no plot "{kind}". {nearest(str(kind), known)}')
        return Exhibit(
            "against", facts, partial(plots.against, self._column(kind), data.regression.y)
        )

"""report.json: every number of the report, at full precision. What does not exist is null."""

import json
from dataclasses import fields, is_dataclass
from math import isfinite
from pathlib import Path as FilePath
from typing import Any

import numpy as np

from reportgen.analysis import Analysis, Forecast
from reportgen.data.privacy import public_settings
from reportgen.meaning import Meaning
from reportgen.render import outline
from reportgen.search.results import Winner
from reportgen.selection.stepping import Candidate, Path, Step
from reportgen.stats.fit import Fit, NestedTest, Undefined
from reportgen.stats.glm.model import GlmModel
from reportgen.stats.glm.source import GlmFit
from reportgen.stats.likelihood import LikelihoodRatioTest
from reportgen.stats.scores import Scores
from reportgen.version import VERSION

SCHEMA = 1
EVERY_ROW_UP_TO = 10_000
"""With more rows than this, only those that the report lists have their diagnostics recorded."""

Json = dict[str, Any]


def to_json(analysis: Analysis) -> bytes:
    text = json.dumps(record(analysis), indent=1, ensure_ascii=False, allow_nan=False)
    return (text + "\n").encode(errors="replace")


def record(analysis: Analysis) -> Json:
    selection, stability, resampling = analysis.selection, analysis.stability, analysis.resampling
    sizes = selection.search.subsets.sizes
    found: Json = _plain(
        {
            "schema": SCHEMA,
            "version": VERSION,
            "settings": public_settings(analysis.settings, analysis.design.excluded),
            "data": _data(analysis),
            "paths": {name: _path(path) for name, path in selection.paths.items()},
            "subsets": {
                "by_size": [
                    _plain(s.fits[0]) | {"proven": s.proven, "floor": s.floor} for s in sizes
                ],
                "table": analysis.scored,
                "compared": [_plain(s) | {"methods": list(by)} for s, by in analysis.compared],
                "exhaustive": selection.search.exhaustive,
                "max_size": selection.space.max_size,
                "max_p": selection.space.max_p,
            },
            "best": {key: _winner(winner) for key, winner in selection.search.winners.items()},
            "model": _model(analysis),
            "meaning": _meaning(analysis.meaning),
            "findings": [_finding(f, analysis) for f in analysis.disagreements + analysis.cautions],
            "validation": {
                "r2_nested": None,
                **(_plain(analysis.validation) or {}),
                "beats_chance": analysis.chance.beats_chance if analysis.chance.tested else None,
                "chance": analysis.chance,
                "count_model": analysis.count_comparison,
                "plan": None if isinstance(resampling, Undefined) else resampling.plan,
            },
            "stability": {"inclusion": None} if stability is None else stability,
            "test": analysis.test,
            "predictions": analysis.forecast and _predictions(analysis.forecast),
        }
    )
    return found


def _data(analysis: Analysis) -> Json:
    design = analysis.design
    return {
        "name": analysis.data_name,
        "sha256": analysis.checksum,
        "response": design.response,
        "n": analysis.model.fit.n,
        "dropped_rows": design.dropped_rows,
        "terms": [{"name": term.name, "columns": term.columns} for term in design.terms],
        "forced": analysis.selection.source.named(design.forced),
        "rows": _rows(analysis),
        "variables": design.variables,
        "ledger": design.ledger,
        "dependencies": analysis.dependencies,
        "correlations": analysis.correlations,
    }


def _rows(analysis: Analysis) -> Json:
    structure = analysis.design.structure
    dependence = structure.dependence
    return {
        "kind": dependence.kind,
        "group": structure.group,
        "groups": dependence.group_count or None,
        "time": structure.time,
        "periods": dependence.period_count or None,
        "copies": dependence.copy_count,
        "serial_correlation": structure.serial_correlation,
        **_plain(analysis.likeness),
    }


def _path(path: Path | Undefined) -> Json:
    if isinstance(path, Undefined):
        return {"terms": None, "steps": [], "refused": None, "undefined": path.reason}
    refused = [_step(step) for step in path.steps if not step.made]
    return {
        "terms": path.terms,
        **_loss(path.fit),
        "steps": [_step(step) for step in path.moves],
        "refused": refused.pop() if path.steps and not path.steps[-1].made else None,
        "checks": refused,
        "stop": path.stop,
    }


def _step(step: Step) -> Json:
    return {
        "action": step.action,
        **_candidate(step.best),
        "before": step.before,
        "value_before": step.value,
        "threshold": step.bar,
        "ties": step.ties,
        "outcome": step.outcome,
        "tried": step.tried,
        "candidates": [_candidate(candidate) for candidate in step.candidates],
    }


def _candidate(candidate: Candidate) -> Json:
    after = {**_loss(candidate.after), "value": candidate.value}
    return {"term": candidate.term, **_test(candidate.test), **after}


def _loss(fit: Fit) -> Json:
    if isinstance(fit, GlmFit):
        return {"deviance": fit.deviance, "log_likelihood": fit.log_likelihood, "theta": fit.theta}
    return {"ss_res": fit.ss_res}


def _test(test: NestedTest) -> Json:
    own = {"f": test.statistic, "df1": test.df1, "df2": test.larger.df_res}
    if isinstance(test, LikelihoodRatioTest):
        own = {"chi_square": test.statistic, "df": test.df1}
    return {**own, "gain": test.gain, "p_value": test.p_value, "log_p": test.log_p}


def _winner(winner: Winner | Undefined) -> Json:
    if isinstance(winner, Undefined):
        return {"terms": None, "value": None, "proven": False, "undefined": winner.reason}
    return {
        **_plain(winner.fit),
        "value": winner.value,
        "proven": winner.proven,
        "limit": winner.limit,
    }


def _model(analysis: Analysis) -> Json:
    model, diagnostics, n = analysis.model, analysis.diagnostics, analysis.model.fit.n
    claims = analysis.claims
    listed = sorted({*outline.press_rows(diagnostics), *outline.notable_rows(diagnostics)})
    rows = slice(None) if n <= EVERY_ROW_UP_TO else listed
    return {
        **_plain(model.scores),
        "family": analysis.design.family,
        **(_glm(model, analysis) if isinstance(model, GlmModel) else {"sigma": model.sigma}),
        "chosen_by": analysis.method,
        "confirmed": claims.confirmed,
        "corrected_p_values": claims.p_values,
        "interchangeable": claims.interchangeable,
        "effects": claims.coefficients,
        "coefficients": {c.name: c.estimate for c in model.coefficients},
        "standard_errors": {c.name: c.standard_error for c in model.coefficients},
        "z" if isinstance(model, GlmModel) else "t": {c.name: c.t for c in model.coefficients},
        "p_values": {c.name: c.p_value for c in model.coefficients},
        "intervals": {c.name: (c.lower, c.upper) for c in model.coefficients},
        "anova": {
            "overall": model.overall,
            "terms": dict(zip(model.terms, map(_test, model.term_tests), strict=True)),
        },
        "vif": model.inflations,
        "aic_conventions": model.aic_conventions,
        "refit": analysis.refit and _finding(analysis.refit, analysis),
        "diagnostics": {
            "row": analysis.design.rows.numbers[rows],
            **{name: values[rows] for name, values in diagnostics.columns().items()},
        },
    }


def _meaning(meaning: Meaning) -> Json:
    return {"scale": meaning.scale.kind, "measured": meaning.scale.measured, **_plain(meaning)}


def _glm(model: GlmModel, analysis: Analysis) -> Json:
    design, outcomes = analysis.design, analysis.design.outcomes
    return {
        "event": outcomes and outcomes.event,
        "trials" if design.family == "binomial" else "exposure": design.size_column,
        "dispersion": model.dispersion,
        "converged": model.fit.converged,
        "separated_by": model.separation and model.separation.terms,
        "firth_coefficients": dict(model.estimates) if model.bias_reduced else None,
    }


def _finding(finding: object, analysis: Analysis) -> Json:
    """Add its kind, and put the file's row number in place of a position among the rows used."""
    found: Json = _plain(finding)
    if "position" in found:
        found["row"] = analysis.design.rows.numbers[found.pop("position")]
    return {"kind": kind, **found} if (kind := getattr(finding, "kind", None)) else found


def _predictions(forecast: Forecast) -> Json:
    return {"row": forecast.rows.numbers, **_plain(forecast.columns)}


def _plain(value: object) -> Any:
    """Turn any record into JSON's own types."""
    match value:
        case float():
            return value if isfinite(value) else None
        case None | str() | int():
            return value
        case list() | tuple():
            return [_plain(item) for item in value]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case Undefined():
            return None
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case FilePath():
            return value.name
        case Fit():
            return {"terms": list(value.terms), "p": value.p, **_plain(_loss(value))}
        case NestedTest():
            return _plain({**_test(value), "smaller": value.smaller, "larger": value.larger})
        case Scores():
            own = {"ms_res": value.ms_res, "r2": value.r2, "r2_pred": value.r2_pred}
            if isinstance(value.fit, GlmFit):
                own = {"r2": value.r2, "r2_pred": value.r2_pred, "loo_deviance": value.press}
            return _plain(value.fit) | _plain(own | value.criteria)
    assert is_dataclass(value)
    return {field.name: _plain(getattr(value, field.name)) for field in fields(value) if field.repr}

"""What the pages show in full, and what they cut short, so that any report can be read."""

from collections import Counter
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from itertools import groupby
from math import isnan

import numpy as np

from reportgen.analysis import Analysis, Forecast
from reportgen.data import Design, Variable
from reportgen.meaning import Meaning
from reportgen.meaning.records import VariableEffect
from reportgen.render.columns import subset_columns
from reportgen.render.glm_views import GLM_VIEWS
from reportgen.search.results import Winner
from reportgen.selection.methods import Selection, thinned
from reportgen.selection.stepping import Candidate, Path, Step
from reportgen.stats.diagnostics import Diagnostics, largest
from reportgen.stats.fit import Fit, Subset, Undefined, Value
from reportgen.stats.model import Model
from reportgen.stats.scores import Scores

WORKED_ROUNDS = 6
LISTED_SUBSETS = 34
GRID_ROWS = 12
LISTED_VARIABLES = 80
LISTED_COEFFICIENTS = 30
LISTED_ROWS = 16
LISTED_FORECASTS = 25
LETTERS_IN_FULL = 56
NUMBERS_IN_FULL = 16
LISTED_CANDIDATES = 20
LISTED_MOVES = 50
REPEATED_MOVES = 5
TABULATED_COEFFICIENTS = 150
EQUATION_COEFFICIENTS = 20
PLOTTED_TERMS = 20
LISTED_EFFECTS = 24
PLOTTED_EFFECTS = 6
TABULATED_LEVELS = 40
HEADLINE_CAUTIONS = 3
MAPPED_TERMS, MAPPED_SIZES = 40, 60

NAMED_TERMS = {"heading": 4, "clause": 6, "sentence": 8}
"""The most terms that each kind of phrase names. Any more are counted."""


def nameable(terms: Sized, place: str = "sentence") -> bool:
    return len(terms) <= NAMED_TERMS[place]


@dataclass(frozen=True)
class Round:
    """One numbered step, with the removal that stepwise selection tried and refused before it."""

    number: int
    check: Step | None
    step: Step


@dataclass(frozen=True)
class Outline:
    """The rounds of a path, in order."""

    shared: list[Round]
    """Forward selection has already worked these."""
    first: list[Round]
    tabulated: list[Round]
    last: list[Round]

    @property
    def shared_checks(self) -> list[Round]:
        """The shared rounds that tried a removal or, of many, those that came closest to one."""
        tried = [(each.check.best.test.log_p, each) for each in self.shared if each.check]
        closest = sorted(tried, key=lambda pair: -pair[0])[:REPEATED_MOVES]
        return sorted((each for _, each in closest), key=lambda each: each.number)


def outline(path: Path, earlier: Path | None = None) -> Outline:
    rounds: list[Round] = []
    check = None
    for step in path.steps:
        if not step.made and step.action == "remove" and step is not path.steps[-1]:
            check = step
        else:
            rounds.append(Round(len(rounds) + 1, check, step))
            check = None
    shared = []
    for own, theirs in zip(rounds, earlier.moves if earlier else (), strict=False):
        plain = own.step.made and not (own.check and own.check.outcome == "cycle")
        if not plain or own.step.best.after.subset != theirs.best.after.subset:
            break
        shared.append(own)
    rest = rounds[len(shared) :]
    if len(rest) <= WORKED_ROUNDS:
        return Outline(shared, rest, [], [])
    return Outline(shared, rest[:1], rest[1:-2], rest[-2:])


def listed_moves(rounds: list[Round]) -> list[Round]:
    return thinned(rounds, LISTED_MOVES)


def candidates(step: Step) -> tuple[Candidate, ...]:
    """A step's table lists every candidate or, where they are many, the first few."""
    found = step.candidates
    return found if len(found) <= LISTED_CANDIDATES else found[: LISTED_CANDIDATES // 2]


@dataclass(frozen=True)
class GridRow:
    terms: tuple[str, ...]
    picked: tuple[bool, ...]
    """Whether each method that has a model picks them."""


def grid(selection: Selection) -> list[GridRow]:
    """Give a row to each term or, if they are many, to each set of methods that pick them."""
    fits = selection.picks.values()
    names = selection.source.names
    rows = [GridRow((term,), tuple(term in fit.terms for fit in fits)) for term in names]
    if len(rows) <= GRID_ROWS:
        return rows
    patterns: dict[tuple[bool, ...], tuple[str, ...]] = {}
    for row in sorted(rows, key=lambda row: -sum(row.picked)):
        patterns[row.picked] = patterns.get(row.picked, ()) + row.terms
    return [GridRow(terms, picked) for picked, terms in patterns.items()]


def plotted_effects(meaning: Meaning) -> list[VariableEffect]:
    return [v for v in meaning.variables if v.partial_effect][:PLOTTED_EFFECTS]


def tabulated_factors(meaning: Meaning) -> list[VariableEffect]:
    """List the factors with the greatest shares, as far as their levels fit in one table."""
    found: list[VariableEffect] = []
    for variable in (v for v in meaning.variables if v.means):
        if sum(len(each.means) for each in (*found, variable)) <= TABULATED_LEVELS:
            found.append(variable)
    return found


def level_changes(variable: VariableEffect, percent: bool) -> list[list[Value]]:
    """Give each level's difference and the ends of its interval. The baseline has none."""
    unit = 100 if percent else 1
    return [list(each.change.times(unit)) if each.change else [] for each in variable.means]


def listed_subsets(selection: Selection, everything: bool) -> list[Scores]:
    """List every subset or, if they are many, the smallest, the winners and a few others."""
    table = selection.table
    if everything or len(table) <= LISTED_SUBSETS:
        return table
    winners = {fit.subset for m, fit in selection.picks.items() if m not in selection.paths}
    leaders = {scores.fit.size: scores.fit.subset for scores in reversed(table)}
    shown = {*thinned([leaders[size] for size in sorted(leaders)], LISTED_SUBSETS - 8), *winners}
    return [scores for scores in table if scores.fit.subset in shown]


def numbering(listed: list[Scores], selection: Selection) -> dict[str, int]:
    """Number the terms, if some model's names would not fit on a line of the table of subsets.

    Where terms are many, those in most models come first, so that a model is a few runs.
    """
    if max(len(", ".join(scores.fit.terms)) for scores in listed) <= LETTERS_IN_FULL:
        return {}
    names = list(selection.source.names)
    if len(names) > NUMBERS_IN_FULL:
        counts = Counter(term for scores in listed for term in scores.fit.terms)
        names = sorted(filter(counts.get, names), key=lambda term: -counts[term])
    return {term: number for number, term in enumerate(names, 1)}


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Give the first and the last of each run of three or more, and any other number twice."""
    found = []
    for _, members in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in members]
        found += [(run[0], run[-1])] if len(run) > 2 else [(number, number) for number in run]
    return found


def gaps(listed: list[Scores], selection: Selection) -> list[tuple[list[str], Undefined]]:
    """List each reason for a dash in the table of subsets, with the criteria that it affects."""
    keys: dict[Undefined, dict[str, None]] = {}
    for scores in listed:
        for key, value in scores.criteria.items():
            if isinstance(value, Undefined) and key in selection.picks:
                keys.setdefault(Undefined(value.reason), {})[key] = None
    return [(list(affected), reason) for reason, affected in keys.items()]


def plotted(selection: Selection, chooser: str) -> list[str]:
    """The criteria's curves are much alike, so only the chooser's and one other are drawn."""
    if len(selection.search.subsets.sizes) < 3:
        return []
    winners = selection.search.winners
    drawn = [k for k, found in winners.items() if isinstance(found, Winner) and found.fit.deviance]
    return [key for key in dict.fromkeys([chooser, "cp", "aic", *drawn]) if key in drawn][:2]


def mapped_models(selection: Selection) -> list[Fit]:
    """The map of terms has a column for the first model of each size."""
    fits = (size.fits[0] for size in selection.search.subsets.sizes)
    return [fit for fit in fits if fit.size][:MAPPED_SIZES]


def listed_levels(factors: Sized) -> int:
    return 8 if len(factors) <= 10 else 2


def variables(design: Design, chosen: Subset) -> list[Variable]:
    """List every column or, of very many, those of the chosen model and the first others."""
    used = {name for term in chosen for name in design.terms[term].variables}
    ranked = sorted(design.variables, key=lambda v: v.role == "predictor" and v.name not in used)
    shown = {variable.name for variable in ranked[:LISTED_VARIABLES]}
    return [variable for variable in design.variables if variable.name in shown]


def cells(diagnostics: Diagnostics, positions: list[int]) -> list[dict[str, float | None]]:
    return [diagnostics.row(position) for position in positions]


def forecast(found: Forecast) -> list[dict[str, float | None]]:
    """List the first rows, with None for what could not be predicted."""
    columns = {name: values[:LISTED_FORECASTS].tolist() for name, values in found.columns.items()}
    return [
        {name: None if isnan(value) else value for name, value in zip(columns, row, strict=True)}
        for row in zip(*columns.values(), strict=True)
    ]


def press_rows(diagnostics: Diagnostics) -> list[int]:
    """List every row where they are few, and otherwise those that add most to PRESS."""
    n = len(diagnostics.residual)
    return list(range(n)) if n <= LISTED_ROWS else largest(diagnostics.press_part, 8).tolist()


def notable_rows(diagnostics: Diagnostics) -> list[int]:
    """List the most extreme rows by Cook's distance, studentised residual and leverage."""
    measures = (diagnostics.cooks, diagnostics.standardised, diagnostics.leverage)
    return list(dict.fromkeys(row for m in measures for row in largest(m, 3).tolist()))


@dataclass(frozen=True)
class VerdictLine:
    """A term, one of its coefficients, or both where it has only one."""

    name: str
    verdict: str | None
    p_value: float | None
    figures: tuple[Value, ...]
    """The coefficient and the ends of its interval."""


def verdicts(analysis: Analysis) -> list[VerdictLine]:
    """Where the coefficients are many, a term of several columns is listed without them."""
    claims, lines = analysis.claims, []

    def figures(column: str) -> tuple[Value, ...]:
        found = claims.coefficients.get(column, Undefined("dependent"))
        return (found,) * 3 if isinstance(found, Undefined) else found.times()

    for term in (analysis.design.terms[position] for position in analysis.model.fit.subset):
        own = figures(term.name) if term.columns == (term.name,) else ()
        lines.append(
            VerdictLine(term.name, claims.verdict(term.name), claims.p_values[term.name], own)
        )
        if not own and len(claims.coefficients) <= LISTED_COEFFICIENTS:
            lines += [VerdictLine(column, None, None, figures(column)) for column in term.columns]
    return lines


def equation_digits(model: Model, digits: int) -> int:
    """Give enough digits that rounding moves no typical fitted value by a twentieth of σ̂."""
    equation, data = model.equation, model.equation.regression.source.data
    deviations = data.scale[equation.columns] / np.sqrt(model.fit.n)
    tolerance = 0.05 * model.sigma or 1e-6 * data.scale[-1] / np.sqrt(model.fit.n)
    exact = np.append(equation.slopes, equation.constant)
    for enough in range(digits, 15):
        errors = np.array([float(f"{value:.{enough - 1}e}") for value in exact]) - exact
        at_centre = abs(errors[-1] + errors[:-1] @ data.centre[equation.columns])
        if at_centre + np.abs(errors[:-1]) @ deviations <= tolerance:
            break
    return enough


VIEWS = {
    **GLM_VIEWS,
    "path": outline,
    "grid": grid,
    "plotted_effects": plotted_effects,
    "tabulated_factors": tabulated_factors,
    "level_changes": level_changes,
    "listed_effects": LISTED_EFFECTS,
    "headline_cautions": HEADLINE_CAUTIONS,
    "nameable": nameable,
    "moves": listed_moves,
    "candidates": candidates,
    "mapped_models": mapped_models,
    "listed_levels": listed_levels,
    "subsets": listed_subsets,
    "subset_columns": subset_columns,
    "numbering": numbering,
    "runs": runs,
    "gaps": gaps,
    "plotted": plotted,
    "variables": variables,
    "cells": cells,
    "verdicts": verdicts,
    "forecast": forecast,
    "press_rows": press_rows,
    "notable_rows": notable_rows,
    "equation_digits": equation_digits,
    "tabulated_coefficients": TABULATED_COEFFICIENTS,
    "equation_coefficients": EQUATION_COEFFICIENTS,
    "plotted_terms": PLOTTED_TERMS,
    "mapped_terms": MAPPED_TERMS,
}
"""Templates call these as `outline.path(...)` and so on."""

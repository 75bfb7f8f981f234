"""What the pages show in full, and what they cut short, so that any report can be read."""

from collections.abc import Sized
from dataclasses import dataclass
from math import isnan
from typing import Literal

import numpy as np

from reportgen.analysis import Analysis
from reportgen.data import Design, Variable
from reportgen.render.columns import subset_columns
from reportgen.search.results import Winner
from reportgen.selection.methods import Selection, thinned
from reportgen.selection.prediction import Predictions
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
REPEATED_MOVES = 10
TABULATED_COEFFICIENTS = 150
EQUATION_COEFFICIENTS = 20
PLOTTED_TERMS = 20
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
    def repeats_shared(self) -> bool:
        return len(self.shared) <= REPEATED_MOVES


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


@dataclass(frozen=True)
class FirstPage:
    """What the first page has room for."""

    lines: list[GridRow]
    """These are the first of `all_lines`."""
    all_lines: list[GridRow]
    pictured: bool
    coefficients: int
    """The equation stops after this many."""

    @property
    def has_whole_grid(self) -> bool:
        every_name = all(nameable(line.terms, "heading") for line in self.all_lines)
        return every_name and self.lines == self.all_lines


def first_page(analysis: Analysis) -> FirstPage:
    """Among many candidates a line of the grid holds several terms, and is taller."""
    lines, count = grid(analysis.selection), len(analysis.design.terms)
    fit, has_room = analysis.model.fit, len(lines) <= (10 if count <= GRID_ROWS else 7)
    return FirstPage(
        lines[: GRID_ROWS if count <= 20 else 7],
        lines,
        pictured=has_room and bool(fit.terms) and analysis.chance.beats_chance,
        coefficients=fit.p if fit.p <= 10 else 4,
    )


def listed_subsets(selection: Selection, everything: bool) -> list[Scores]:
    """List every subset or, if they are many, the smallest, the winners and a few others."""
    table = selection.table
    if everything or len(table) <= LISTED_SUBSETS:
        return table
    winners = {fit.subset for m, fit in selection.picks.items() if m not in selection.paths}
    leaders = {scores.fit.size: scores.fit.subset for scores in reversed(table)}
    shown = {*thinned([leaders[size] for size in sorted(leaders)], LISTED_SUBSETS - 8), *winners}
    return [scores for scores in table if scores.fit.subset in shown]


def naming(listed: list[Scores]) -> Literal["names", "numbers", "changes"]:
    """Choose how the table of subsets shows each model's terms, so that most fit on a line."""
    fits = [scores.fit for scores in listed]
    if max(len(", ".join(fit.terms)) for fit in fits) <= LETTERS_IN_FULL:
        return "names"
    return (
        "numbers"
        if max(max(fit.subset, default=0) for fit in fits) < NUMBERS_IN_FULL
        else "changes"
    )


def gaps(listed: list[Scores], selection: Selection) -> list[tuple[list[str], Undefined]]:
    """List each reason for a dash in the table of subsets, with the criteria that it affects."""
    keys: dict[Undefined, dict[str, None]] = {}
    for scores in listed:
        for key, value in scores.criteria.items():
            if isinstance(value, Undefined) and key in selection.picks:
                keys.setdefault(Undefined(value.reason), {})[key] = None
    return [(list(affected), reason) for reason, affected in keys.items()]


def plotted(selection: Selection) -> list[str]:
    """List the criteria that have a curve to show."""
    if len(selection.search.subsets.sizes) < 3:
        return []
    winners = selection.search.winners.items()
    return [k for k, found in winners if isinstance(found, Winner) and found.ss_res]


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


def forecast(predictions: Predictions) -> list[dict[str, float | None]]:
    """List the first rows, with None for what could not be predicted."""
    columns = {
        name: values[:LISTED_FORECASTS].tolist() for name, values in vars(predictions).items()
    }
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
        return (found,) * 3 if isinstance(found, Undefined) else tuple(vars(found).values())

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
    "path": outline,
    "grid": grid,
    "first_page": first_page,
    "nameable": nameable,
    "moves": listed_moves,
    "candidates": candidates,
    "mapped_models": mapped_models,
    "listed_levels": listed_levels,
    "subsets": listed_subsets,
    "subset_columns": subset_columns,
    "naming": naming,
    "gaps": gaps,
    "plotted": plotted,
    "variables": variables,
    "cells": cells,
    "verdicts": verdicts,
    "forecast": forecast,
    "press_rows": press_rows,
    "notable_rows": notable_rows,
    "equation_digits": equation_digits,
    "numbered_terms": NUMBERS_IN_FULL,
    "tabulated_coefficients": TABULATED_COEFFICIENTS,
    "equation_coefficients": EQUATION_COEFFICIENTS,
    "plotted_terms": PLOTTED_TERMS,
    "mapped_terms": MAPPED_TERMS,
}
"""Templates call these as `outline.path(...)` and so on."""

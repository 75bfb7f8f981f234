"""The steps of a script: which columns to read, which rows to set aside, the coding and the fit."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isinf

import numpy as np

from reportgen.analysis import Analysis
from reportgen.data import Design
from reportgen.render.scripts.data_files import Input, Place, ScriptData, held_out_rows, runs
from reportgen.render.scripts.formulas import FormulaWriter, ModelFormula, NewColumn
from reportgen.render.scripts.languages import Language
from reportgen.stats.fit import Undefined
from reportgen.stats.glm.model import GlmModel

ILL_CONDITIONED = 1e-5
"""R takes a column for a copy of others if 1e-7 of it is left over. This leaves a margin."""
SAMPLED_ROWS = 5000


@dataclass(frozen=True)
class RowSteps:
    """The rows to set aside, as runs of their numbers or by the columns that rule them out."""

    totals: Sequence[tuple[int, int]]
    complete: Sequence[str]
    """A row needs a value in each of these columns."""
    positive: Sequence[str]
    """A row needs a weight, trials or an exposure above zero."""
    held_out: Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Recipe:
    columns: Mapping[str, Place]
    """By the name that the script gives each."""
    renames: bool
    as_floats: Sequence[str]
    """The columns of whole numbers that take part in arithmetic."""
    rows: RowSteps
    new_columns: Sequence[NewColumn]
    chosen: ModelFormula
    full: ModelFormula | None
    """The model with every candidate, where Cp needs it."""
    weights: str | None
    size: str | None
    ill_conditioned: bool
    criteria: Mapping[str, str]
    """The code of each criterion that has a value, apart from PRESS."""
    operands: Collection[str]
    has_press: bool
    family: str
    """The family to fit, which is Poisson's where a negative binomial's θ is infinite."""
    diverging: Sequence[str]
    """The report's names of the coefficients that have no finite estimate."""
    bias_reduced: bool


def recipe(analysis: Analysis, data: ScriptData, language: Language) -> Recipe:
    design, model = analysis.design, analysis.model
    source, coding = analysis.selection.source, design.probe.coding
    names = _names(data, language)
    writer = FormulaWriter(design, data, names, language)
    defined = [
        key for key, value in model.scores.criteria.items() if not isinstance(value, Undefined)
    ]
    trees = {
        key: ast.parse(expression, mode="eval").body
        for key in defined
        if (expression := source.criteria[key].expression)
        and key in ("aic", "bic", *analysis.selection.search.winners)
    }
    operands = {name for key in trees for name in source.criteria[key].operands(model.fit, source)}
    fitted = [model.equation.columns]
    chosen, full = writer.formula(model.fit.subset, fitted[0].tolist()), None
    if "variance" in operands:
        geometry, everything = model.equation.regression.source, source.full.subset
        fitted.append(geometry.columns(everything)[geometry.basis(everything).kept])
        full = writer.formula(everything, fitted[1].tolist())
    glm = model if isinstance(model, GlmModel) else None
    weights, size = (name and names[Input(name, False)] for name in (coding.weights, coding.size))
    return Recipe(
        columns={names[column]: place for column, place in data.places.items()},
        renames=data.has_bom or any(names[c] != place.heading for c, place in data.places.items()),
        as_floats=[
            names[Input(name, False)]
            for name in _in_whole_arithmetic(design, language, writer.multiplied)
        ],
        rows=_row_steps(design, data, names),
        new_columns=writer.new_columns,
        chosen=chosen,
        full=full,
        weights=weights,
        size=size,
        ill_conditioned=any(_is_ill_conditioned(design.rows.x[:, columns]) for columns in fitted),
        criteria={
            key: language.arithmetic(tree, {o: o for o in operands}) for key, tree in trees.items()
        },
        operands=operands,
        has_press="press" in defined and design.family == "normal",
        family="poisson"
        if design.family != "binomial" and glm and isinf(glm.fit.theta)
        else design.family,
        diverging=glm.diverging if glm else (),
        bias_reduced=bool(glm and glm.bias_reduced),
    )


def _names(data: ScriptData, language: Language) -> dict[Input, str]:
    """A column whose name is fit for code has the first claim on it."""
    names: dict[Input, str] = {}
    for column in sorted(data.places, key=lambda c: language.identifier(c.name, ()) != c.name):
        names[column] = language.identifier(column.name, {*names.values(), "held_out"})
    return {column: names[column] for column in data.places}


def _row_steps(design: Design, data: ScriptData, names: Mapping[Input, str]) -> RowSteps:
    table, coding = design.probe.table, design.probe.coding
    used = ~np.isin(table.rows, design.dropped_rows)
    gaps = {name: data.gaps[column] for column, name in names.items()}
    measures = [name for name in (coding.weights, coding.size) if name]
    return RowSteps(
        totals=runs(list(data.totals)),
        complete=[name for name, gap in gaps.items() if gap.any() and not gap[used].any()],
        positive=[names[Input(name, False)] for name in measures if table.frame[name].eq(0).any()],
        held_out=[] if data.marks_held_out else runs(held_out_rows(design)),
    )


def _in_whole_arithmetic(
    design: Design, language: Language, multiplied: Collection[str]
) -> Iterator[str]:
    factors = [design.response_factor, *(f for term in design.terms for f in term.factors)]
    hazardous = [
        name
        for factor in factors
        if any(isinstance(node, language.whole_number_hazards) for node in ast.walk(factor.tree))
        for name in factor.variables
    ]
    for name in dict.fromkeys([*hazardous, *multiplied]):
        if not (design.probe.numbers(name) % 1 > 0).any():
            yield name


def _is_ill_conditioned(x: np.typing.NDArray[np.float64]) -> bool:
    sample = x[:: len(x) // SAMPLED_ROWS + 1]
    columns = np.column_stack([np.ones(len(sample)), sample / np.abs(x).max(axis=0, initial=0)])
    left_over = np.abs(np.diag(np.linalg.qr(columns, mode="r")))
    return bool(
        (left_over <= ILL_CONDITIONED * np.linalg.norm(columns, axis=0)[: len(left_over)]).any()
    )

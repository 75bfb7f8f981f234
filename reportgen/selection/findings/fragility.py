"""A result that rests on one thing: a single row, or a candidate that restates the response."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.special import fdtrc

from reportgen.stats.basis import Array
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Subset
from reportgen.stats.inference.claims import Claims
from reportgen.stats.inference.likeness import in_time_order
from reportgen.stats.model import Model, Regression
from reportgen.stats.observations import LEVERAGE_TOLERANCE
from reportgen.stats.space import Space

RESTATES = 0.99
"""The share of the response's variation, or of that of its ranks, that a restatement gives."""
SHARES_CHANGES = 0.8
FEWEST_ROWS = 10
RANKED_ROWS = 2000

STRONG, WEAK = 0.005, 0.05
"""A row makes a term if the term's p-value is below the first with it, and above the second
without it, while its F falls to less than a quarter."""


@dataclass(frozen=True)
class Restatement:
    """Candidates that each all but reproduce the response, and what is found without them."""

    kind: ClassVar[str] = "restatement"
    terms: tuple[str, ...]
    correlation: float
    """The first of the terms has this correlation with the response."""
    of_ranks: bool
    chosen: tuple[str, ...] | None
    """These terms are chosen without them. It is None where there is no other candidate."""
    r2: float | None
    confirmed: tuple[str, ...]
    beats_chance: bool

    def with_rerun(self, model: Model, claims: Claims) -> "Restatement":
        found = replace(self, chosen=model.terms, r2=model.scores.r2, confirmed=claims.confirmed)
        return replace(found, beats_chance=claims.chance.beats_chance)


@dataclass(frozen=True)
class OneRow:
    """A term that owes its place, or its sign, to one row."""

    kind: ClassVar[str] = "one_row"
    position: int
    term: str
    f: float
    f_without: float | None
    """This is None where the term cannot be estimated without the row."""
    estimate: float | None
    estimate_without: float | None
    """Only a term of one column has these two estimates."""
    reverses: bool


def restating_terms(
    regression: Regression, chosen: Subset, space: Space, dependence: Dependence
) -> list[tuple[int, float, bool]]:
    """If one was chosen, list each such term, its correlation, and whether that is of ranks."""
    source = regression.source
    free = [term for term in source.full.subset if term not in space.forced]
    if source.n < FEWEST_ROWS or not source.intercept:
        return []
    every = slice(None, None, source.n // RANKED_ROWS + 1)
    y = _ranks(regression.y[every])
    found = []
    for term, fit in zip(free, source.additions((), free), strict=True):
        column = source.starts[term]
        linear = 1 - fit.ms_res / source.null.ms_res if fit.df_res > source.n / 2 else 0.0
        sign = -1 if source.widths[term] == 1 and source.r[:, column] @ source.r[:, -1] < 0 else 1
        if linear >= RESTATES:
            found.append((term, sign * (1 - fit.ss_res / source.null.ss_res) ** 0.5, False))
        elif source.widths[term] == 1 and linear > 0.1:
            r = float(_ranks(regression.x[every, column]) @ y)
            found += [(term, max(-1, min(1, r)), True)] if r * r >= RESTATES else []
    if dependence.serial:
        found = [each for each in found if _changes_agree(regression, each[0], dependence)]
    found.sort(key=lambda each: (each[0] not in chosen, -abs(each[1])))
    return found if found and found[0][0] in chosen else []


def _changes_agree(regression: Regression, term: int, dependence: Dependence) -> bool:
    """Any two series that keep rising are alike. One made from the other also shares its steps."""
    source, order = regression.source, in_time_order(dependence)[: RANKED_ROWS + 1]
    if source.widths[term] > 1:
        return True
    steps = (np.diff(v[order]) for v in (regression.x[:, source.starts[term]], regression.y))
    return bool(np.dot(*map(_ranks, steps)) ** 2 >= SHARES_CHANGES)


def _ranks(values: Array) -> Array:
    """Give the ranks, centred and scaled to unit length. Ties share their mean rank."""
    ordered = np.sort(values)
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    centred = ranks - ranks.mean()
    return np.asarray(centred / (np.linalg.norm(centred) or 1))


def one_row_terms(model: Model, space: Space) -> list[OneRow]:
    """Deleting row i lowers a model's SS_Res by eᵢ²/(1 − hᵢᵢ), so no refit is needed."""
    source, fit = model.equation.regression.source, model.fit
    needed = {parent for term in fit.subset for parent in space.parents[term]}
    terms: Subset = tuple(
        term
        for term, test in zip(fit.subset, model.term_tests, strict=True)
        if term not in needed and test.p_value < STRONG
    )
    if not terms or fit.ss_res == 0 or fit.df_res < 5:
        return []
    e, h = source.residuals_and_leverages(fit.subset)
    q = source.coordinates(fit.subset)
    effects = source.basis(fit.subset).q.T @ source.r[:, -1]
    ss_res, df = e @ e - _removed(e, h), fit.df_res - (h < 1)
    found = []
    for term, span in zip(terms, source.own_spans(fit.subset, [(t,) for t in terms]), strict=True):
        along, own = q @ span, span.T @ effects
        e_reduced, h_reduced = e + along @ own, h - np.einsum("ij,ij->i", along, along)
        gain = own @ own - _removed(e_reduced, h_reduced) + _removed(e, h)
        width = len(own) - ((h == 1) & (h_reduced < 1 - LEVERAGE_TOLERANCE))
        f = np.maximum(gain, 0) / np.maximum(width, 1) / np.maximum(ss_res / df, 1e-300)
        kept = np.ones(len(e))
        if source.widths[term] == 1:
            kept = np.where(h < 1, 1 - along[:, 0] * e / np.where(h < 1, 1 - h, 1) / own[0], 0)
        row = int((np.where(kept < 0, -f, f) * (width > 0)).argmin())
        whole = float(own @ own / len(own) / (e @ e / fit.df_res))
        weak = not width[row] or fdtrc(width[row], df[row], f[row]) > WEAK
        if (weak and f[row] < whole / 4) or kept[row] < 0:
            slope = None
            if source.widths[term] == 1:
                slope = float(
                    model.equation.slopes[model.equation.columns == source.starts[term]][0]
                )
            without = slope * float(kept[row]) if slope is not None and width[row] else None
            f_without = float(f[row]) if width[row] else None
            reverses = bool(kept[row] < 0 and not weak)
            found.append(
                OneRow(row, source.names[term], whole, f_without, slope, without, reverses)
            )
    return sorted(found, key=lambda each: -each.f)


def _removed(e: Array, h: Array) -> Array:
    """Give the fall in SS_Res when each row is deleted."""
    return np.asarray(e**2 / np.where(h < 1 - LEVERAGE_TOLERANCE, 1 - h, np.inf))

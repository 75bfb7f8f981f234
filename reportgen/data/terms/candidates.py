"""Which terms are candidates: those named or the usable columns, and what hierarchy adds."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.config.design import DataSettings
from reportgen.data import limits
from reportgen.data.kinds.roles import counts_rows
from reportgen.data.names import find_column, words
from reportgen.data.table import Note, Table
from reportgen.data.terms.expressions import Factor
from reportgen.data.terms.formula import Formulas, Product
from reportgen.errors import ReportgenError

_CLOCKS = {"t", "time", "year", "month", "week", "day", "hour", "period", "trend", "age", "x"}


@dataclass(frozen=True)
class Candidates:
    response: Factor
    weights: str | None
    terms: Mapping[Product, tuple[Factor, ...]]
    """Each term in column order, with its factors in the order that its name gives them."""
    forced: frozenset[Product]
    named: frozenset[str]
    """The columns that `terms` or `include` names, as against those that are there by default."""
    ledger: tuple[Note, ...]
    size: str | None = None
    """The column of trials or exposure."""

    @cached_property
    def factors(self) -> list[Factor]:
        return list(dict.fromkeys(factor for factors in self.terms.values() for factor in factors))

    @property
    def variables(self) -> list[str]:
        """Every column that is used: the response's, the terms', the weights and the sizes."""
        names = [name for factor in (self.response, *self.factors) for name in factor.variables]
        return list(dict.fromkeys([*names, *filter(None, (self.weights, self.size))]))

    def without(self, factors: Collection[Factor], notes: Iterable[Note]) -> "Candidates":
        terms = {term: parts for term, parts in self.terms.items() if term.isdisjoint(factors)}
        return replace(self, terms=terms, ledger=(*self.ledger, *notes))

    def without_column(self, name: str, note: Note) -> "Candidates":
        """`note` takes the place of whatever else the ledger says of the column."""
        factors = [factor for factor in self.factors if name in factor.variables]
        others = [
            n for n in self.ledger if n.facts.get("columns", (n.facts.get("column"),)) != (name,)
        ]
        return replace(self, ledger=tuple(others)).without(factors, [note])


def name_of(factors: Iterable[Factor]) -> str:
    return ":".join(factor.name for factor in factors)


def lower_terms(term: Product) -> list[Product]:
    """All that hierarchy requires beside the term: x, g and x:g and x^2 for x^2:g."""
    choices = [[(), (factor,), *((lower,) for lower in factor.lower_powers())] for factor in term]
    limits.TERMS.check(int(np.prod([float(len(c)) for c in choices])) - 1, "The hierarchy")
    found = {frozenset(sum(choice, ())) for choice in product(*choices)}
    return list(found - {frozenset(), term})


def choose_candidates(table: Table, settings: DataSettings) -> Candidates:
    formulas = Formulas(table)
    for name in settings.categorical:
        find_column(table, name)
    response = formulas.expression(settings.response)
    weights = find_column(table, settings.weights) if settings.weights else None
    sized_by = settings.trials or settings.exposure
    size = find_column(table, sized_by) if sized_by else None
    if size in response.variables and response.is_column:
        raise ReportgenError(f"{size} is the response, so it cannot be its own trials or exposure.")
    others = [name for name in table.columns if name not in (*response.variables, weights, size)]
    unfit: dict[str, Note] = {}

    @cache
    def defaults() -> list[str]:
        answered = table.frame[list(response.variables)].notna().all(axis=1).to_numpy()
        unfit.update({name: n for name in others if (n := _unfit(table, name, answered))})
        return [name for name in others if name not in unfit]

    def read(texts: Iterable[str]) -> list[Product]:
        return [term for text in texts for term in formulas.terms(text, defaults)]

    named = read(text for text in settings.terms or () if text.strip() != ".")
    forced, excluded = read(settings.include), set(read(settings.exclude))
    by_default = read(["."]) if settings.terms is None or "." in settings.terms else []
    # A column that is named as C(x) is not offered as a slope as well.
    as_factors = {f.key for term in named + forced for f in term if f.categorical}
    by_default = [t for t in by_default if all(f.categorical or f.key not in as_factors for f in t)]
    wanted = [term for term in dict.fromkeys(named + forced + by_default) if term not in excluded]
    limits.TERMS.check(len(wanted), "The list of candidates")
    kept, orphans, added = _closed(wanted, excluded) if settings.hierarchy else (wanted, [], [])
    terms = _in_order(kept, formulas.columns)
    _check(terms, forced, response, formulas.columns)

    mentioned = {name for term in (*terms, *excluded) for f in term for name in f.variables}
    ledger = [note for name, note in unfit.items() if name not in mentioned]
    ledger += _sequence_note(table, [term for term in by_default if term in terms])
    for kind, listed in (("orphans", orphans), ("parents", added)):
        names = tuple(map(name_of, _in_order(listed, formulas.columns).values()))
        ledger += [Note(kind, {"terms": names})] if names else []
    asked_for = frozenset(
        name for term in terms.keys() & {*named, *forced} for f in term for name in f.variables
    )
    return Candidates(response, weights, terms, frozenset(forced), asked_for, tuple(ledger), size)


def _unfit(table: Table, name: str, answered: NDArray[np.bool_]) -> Note | None:
    """Why the column is no candidate unless it is named."""
    column = table.frame[name]
    if role := table.roles.get(name):
        return Note(role.replace(" ", "_"), {"columns": (name,)})
    empty, rows = int((column.isna().to_numpy() & answered).sum()), int(answered.sum())
    if empty == rows:
        return Note("empty", {"columns": (name,)})
    if 2 * empty > rows:
        return Note("sparse", {"columns": (name,)})
    if isinstance(column.dtype, pd.CategoricalDtype) and name not in table.faults:
        levels = int(column.nunique())
        if levels > limits.LEVELS.most:
            return Note(
                "many_levels", {"column": name, "levels": levels, "most": limits.LEVELS.most}
            )
    return None


def _sequence_note(table: Table, by_default: Iterable[Product]) -> Iterator[Note]:
    """A first column that counts the rows, but is not called a row number, is kept and said."""
    name = table.columns[0]
    column = table.frame[name]
    offered = any(factor.variables == (name,) for term in by_default for factor in term)
    plain = offered and column.dtype == np.float64 and _CLOCKS.isdisjoint(words(name))
    if plain and counts_rows(column.to_numpy()):
        yield Note("sequence", {"column": name})


def _closed(
    wanted: list[Product], excluded: set[Product]
) -> tuple[list[Product], list[Product], list[Product]]:
    """The terms with all their parents; those that lose one to `exclude`; the parents added."""
    kept: dict[Product, None] = {}
    orphans, parents = [], set()
    for term in wanted:
        if excluded.isdisjoint(lower := lower_terms(term)):
            kept[term] = None
            parents.update(lower)
            limits.TERMS.check(len(parents | kept.keys()), "With hierarchy, the list of candidates")
        else:
            orphans.append(term)
    added = [term for term in parents if term not in kept]
    return [*kept, *added], orphans, added


def _in_order(
    terms: Iterable[Product], columns: Mapping[str, int]
) -> dict[Product, tuple[Factor, ...]]:
    """Main effects in the order of the table, each with its powers, then the interactions."""
    spelling: dict[Factor, Factor] = {}

    def rank(factor: Factor) -> tuple[list[int], bool, int, str]:
        places = [columns[name] for name in factor.variables]
        return places, not factor.is_column, factor.degree, factor.name

    ordered = [tuple(sorted((spelling.setdefault(f, f) for f in t), key=rank)) for t in terms]
    ordered.sort(key=lambda factors: (len(factors), list(map(rank, factors))))
    return {frozenset(factors): factors for factors in ordered}


def _check(
    terms: Mapping[Product, tuple[Factor, ...]],
    forced: Iterable[Product],
    response: Factor,
    columns: Mapping[str, int],
) -> None:
    for factors in _in_order((term for term in forced if term not in terms), columns).values():
        raise ReportgenError(
            f"{name_of(factors)} is in `include`, but `exclude` has it or a term that it needs.\n"
            "Take it out of one of them."
        )
    for factors in terms.values():
        if any(set(response.variables) <= set(factor.variables) for factor in factors):
            raise ReportgenError(
                f"The term {name_of(factors)} is made from the response, {response.name}.\n"
                "Take it out of `terms` and `include`."
            )

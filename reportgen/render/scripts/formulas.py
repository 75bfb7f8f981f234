"""A model's terms as a formula, with the columns that a script must make before it can fit them."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from reportgen.data import Design, Term
from reportgen.data.terms.expressions import Factor
from reportgen.data.terms.gaps import MISSING
from reportgen.render.scripts.data_files import Input, ScriptData
from reportgen.render.scripts.languages import Language
from reportgen.stats.fit import Subset


@dataclass(frozen=True)
class EventColumn:
    """A yes/no response, which becomes 1 where the file has one of these texts."""

    kind: ClassVar[str] = "event"
    name: str
    texts: Sequence[str]


@dataclass(frozen=True)
class FactorColumn:
    kind: ClassVar[str] = "factor"
    name: str
    levels: Sequence[str]
    """The baseline comes first."""
    spellings: Mapping[str, str] | None
    """The level of each text in the file, unless every level is written as it is."""
    gap_level: str | None
    """The level of the rows that have none."""


@dataclass(frozen=True)
class FilledColumn:
    """A numeric factor with its mean in each gap, and a second column that marks the gaps."""

    kind: ClassVar[str] = "filled"
    name: str
    marker: str
    code: str
    variables: Sequence[str]


@dataclass(frozen=True)
class ProductColumn:
    """The column of one coefficient: a product of numbers, in the rows that have some levels."""

    kind: ClassVar[str] = "product"
    name: str
    numbers: Sequence[str]
    levels: Mapping[str, str]


NewColumn = EventColumn | FactorColumn | FilledColumn | ProductColumn


@dataclass(frozen=True)
class ModelFormula:
    response: str
    terms: Sequence[str]
    redundant: Sequence[str]
    """The report's names of the coefficients that are left out, as earlier columns span theirs."""


@dataclass
class FormulaWriter:
    """Gathers the new columns that the formulas need, each of them once."""

    design: Design
    data: ScriptData
    names: Mapping[Input, str]
    language: Language
    multiplied: list[str] = field(default_factory=list)
    """The table's columns that the script multiplies together itself."""
    _made: dict[object, NewColumn] = field(default_factory=dict)
    _new_names: set[str] = field(default_factory=set)

    @property
    def new_columns(self) -> list[NewColumn]:
        order = [EventColumn, FactorColumn, FilledColumn, ProductColumn]
        return sorted(self._made.values(), key=lambda column: order.index(type(column)))

    def formula(self, subset: Subset, fitted: Collection[int]) -> ModelFormula:
        """`fitted` are the model's independent columns, by their place in the design's matrix."""
        starts = np.cumsum([0, *(len(term.columns) for term in self.design.terms)]).tolist()
        terms, kept = [self.design.terms[t] for t in subset], set(fitted)
        flags = [[j in kept for j in range(starts[t], starts[t + 1])] for t in subset]
        by_column = not self._has_usual_coding(terms, flags)
        response = self._response()
        pieces: list[str] = []
        redundant: list[str] = []
        for term, is_fitted in zip(terms, flags, strict=True):
            redundant += [c for c, flag in zip(term.columns, is_fitted, strict=True) if not flag]
            pieces += self._pieces(term, is_fitted, by_column and term.categorical)
        return ModelFormula(response, pieces, redundant)

    def _has_usual_coding(self, terms: Sequence[Term], flags: Sequence[Sequence[bool]]) -> bool:
        """Whether R and statsmodels would give the factors the columns that the design does."""
        settings = self.design.probe.coding.settings
        with_levels = [own for term, own in zip(terms, flags, strict=True) if term.categorical]
        if any(term.categorical and len(term.factors) > 1 for term in terms):
            return settings.intercept and settings.hierarchy and all(map(all, flags))
        return settings.intercept and all(map(all, with_levels))

    def _pieces(self, term: Term, is_fitted: Sequence[bool], by_column: bool) -> Iterator[str]:
        cells, markers = is_fitted[: len(term.levels)], is_fitted[len(term.levels) :]
        if by_column:
            for levels, flag in zip(term.levels, cells, strict=True):
                if flag:
                    yield self._product(term, levels)
        elif any(cells):
            yield ":".join(map(self._in_formula, term.factors))
        for factor, flag in zip(term.marked, markers, strict=True):
            if flag:
                yield self._filled(factor).marker

    def _response(self) -> str:
        response, outcomes = self.design.response_factor, self.design.outcomes
        if outcomes and (column := Input(response.name, True)) in self.names:
            spellings = self.data.places[column].spellings or {}
            texts = [text for text, level in spellings.items() if level == outcomes.event]
            self._made[response] = EventColumn(self.names[column], texts)
            return self.names[column]
        return self._in_formula(response)

    def _in_formula(self, factor: Factor) -> str:
        if factor.categorical:
            return self._factor(factor).name
        if self._has_gaps(factor):
            return self._filled(factor).name
        return self.language.formula_term(factor, self._variables(factor))

    def _variables(self, factor: Factor) -> dict[str, str]:
        return {name: self.names[Input(name, False)] for name in factor.variables}

    def _code(self, factor: Factor) -> str:
        columns = {name: self.language.column(own) for name, own in self._variables(factor).items()}
        return self.language.arithmetic(factor.tree, columns)

    def _has_gaps(self, factor: Factor) -> bool:
        fills = self.design.probe.coding.fills
        return fills is not None and factor in fills.marked

    def _factor(self, factor: Factor) -> FactorColumn:
        column = Input(factor.variables[0], True)
        levels = self.design.probe.coding.levels[factor]
        if not isinstance(made := self._made.get(column), FactorColumn):
            spelt = self.data.places[column].spellings or {}
            spellings = {text: level for level in levels for text in spelt if spelt[text] == level}
            plain = list(spellings) == list(spellings.values())
            gap_level = MISSING if MISSING in levels else None
            made = FactorColumn(self.names[column], levels, None if plain else spellings, gap_level)
            self._made[column] = made
        return made

    def _filled(self, factor: Factor) -> FilledColumn:
        if not isinstance(made := self._made.get(factor), FilledColumn):
            stem = self.language.arithmetic(factor.tree, self._variables(factor)).replace("np.", "")
            name, marker = (self._new_name(f"{stem} {word}") for word in ("filled", "missing"))
            made = FilledColumn(
                name, marker, self._code(factor), [*self._variables(factor).values()]
            )
            self._made[factor] = made
        return made

    def _product(self, term: Term, levels: Sequence[str | None]) -> str:
        if (key := (term.factors, tuple(levels))) not in self._made:
            numbers, inside = [], {}
            for factor, level in zip(term.factors, levels, strict=True):
                if level is not None:
                    inside[self._factor(factor).name] = level
                elif self._has_gaps(factor):
                    numbers.append(self.language.column(self._filled(factor).name))
                else:
                    compound = isinstance(factor.tree, ast.BinOp | ast.UnaryOp)
                    numbers.append(f"({self._code(factor)})" if compound else self._code(factor))
                    self.multiplied += factor.variables
            name = self._new_name(term.columns[term.levels.index(tuple(levels))])
            self._made[key] = ProductColumn(name, numbers, inside)
        return self._made[key].name

    def _new_name(self, text: str) -> str:
        name = self.language.identifier(text, self._new_names.union(self.names.values()))
        self._new_names.add(name)
        return name

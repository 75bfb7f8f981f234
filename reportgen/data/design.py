"""The response, the candidate terms and their matrix, on the rows that every model uses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.data.structure import Structure
from reportgen.data.table import Note, Readings, Table
from reportgen.data.terms.expressions import Factor
from reportgen.data.terms.gaps import MISSING
from reportgen.data.terms.response import Outcomes

VariableRole = Literal["response", "predictor", "weights", "trials", "exposure"]

if TYPE_CHECKING:
    from reportgen.data.terms.probe import Probe


@dataclass(frozen=True)
class Variable:
    """A summary of one column that the analysis uses, over the rows that it uses."""

    name: str
    role: VariableRole
    levels: dict[str, int] | None
    """The count of each level, baseline first. None for a numeric column."""
    minimum: float | None = None
    mean: float | None = None
    maximum: float | None = None
    sd: float | None = None


@dataclass(frozen=True)
class Term:
    """What enters or leaves a model as a whole."""

    factors: tuple[Factor, ...]
    """What it is the product of: one for a main effect or a power, more for an interaction."""
    levels: tuple[tuple[str | None, ...], ...]
    """For each coefficient, the level of each factor, or None for a numeric one."""
    marked: tuple[Factor, ...]
    """The numeric factors whose gaps have a coefficient of their own, after those of `levels`."""
    parents: tuple[int, ...]
    """Positions of all candidate terms that hierarchy requires beside it."""

    @cached_property
    def name(self) -> str:
        return ":".join(factor.name for factor in self.factors)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of its coefficients, such as `rain` or `tillage[Light]`."""
        return self._coefficients({factor: factor.name for factor in self.factors}, {})

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The table's columns that it is made from."""
        return tuple(dict.fromkeys(name for factor in self.factors for name in factor.variables))

    @property
    def categorical(self) -> bool:
        return any(factor.categorical for factor in self.factors)

    def labelled(self, labels: Mapping[str, str]) -> dict[str, str]:
        """What pages call the term and each of its coefficients, by their names."""
        words = {factor: factor.labelled(labels) for factor in self.factors}
        coefficients = zip(self.columns, self._coefficients(words, labels), strict=True)
        return dict(coefficients) | {self.name: ":".join(words.values())}

    def _coefficients(
        self, words: Mapping[Factor, str], labels: Mapping[str, str]
    ) -> tuple[str, ...]:
        def part(factor: Factor, level: str | None) -> str:
            if level is None:
                return words[factor]
            return labels.get(f"{factor.name}[{level}]", f"{words[factor]}[{level}]")

        cells = (":".join(map(part, self.factors, levels)) for levels in self.levels)
        return (*cells, *(part(factor, MISSING) for factor in self.marked))


@dataclass(frozen=True)
class Rows:
    """Observations as numbers. `x` has the terms' columns side by side, and no intercept."""

    x: NDArray[np.float64]
    y: NDArray[np.float64] | None
    weights: NDArray[np.float64] | None
    numbers: NDArray[np.int64]
    """Each row's number among the file's data rows, from 1."""
    labels: NDArray[np.object_] | None = None
    """What pages call each row, where `row_labels` names a column."""
    names: NDArray[np.object_] | None = None
    """Each row's label, or else its name or id in the file. No page or report.json shows it."""
    sizes: NDArray[np.float64] | None = None
    """Each row's trials or exposure, where a column gives them."""

    @property
    def rates(self) -> NDArray[np.float64]:
        """The response for each trial or unit of exposure."""
        assert self.y is not None
        return self.y if self.sizes is None else self.y / self.sizes

    def label(self, position: int) -> str:
        return str((self.numbers if self.labels is None else self.labels)[position])


@dataclass(frozen=True)
class Design:
    """All that the statistics need from the data, and all that the report says about it."""

    response_factor: Factor
    terms: tuple[Term, ...]
    """In column order."""
    forced: tuple[int, ...]
    """Positions of the terms in `include`, with their parents."""
    rows: Rows
    held_out: Rows | None
    """The share of rows that `holdout` keeps for testing."""
    structure: Structure
    """How `rows` hang together."""
    variables: tuple[Variable, ...]
    dropped_rows: tuple[int, ...]
    ledger: tuple[Note, ...]
    """The table's ledger, then what the design set aside."""
    encode: Callable[[Table, tuple[int, ...]], Rows]
    """New rows in this design's columns, for a model with these terms.

    The table needs only the columns that those terms use; other terms' columns are zero. A row
    that lacks a needed value has NaN in `x`. `y` and `weights` are None if their column is absent.
    """
    probe: "Probe"
    incomplete: Callable[[tuple[int, ...]], Rows] | None
    """Of the rows that were set aside for a gap in a candidate, those that these terms can use."""
    readings: Readings = field(default_factory=dict)
    """How each column of the data was read, and so how test rows and new rows are."""
    private_ledger: tuple[Note, ...] = ()
    """Notes that quote the file. They are for the terminal, and not for what gets passed on."""
    excluded: frozenset[str] = frozenset()
    """The columns of which no output may show a value."""
    possible_codes: tuple[str, ...] = ()
    """The columns that are fitted as slopes, but may be codes for groups."""
    family: str = "normal"
    outcomes: Outcomes | None = None
    """A column of yes and no has these two values. In `rows`, the event is 1 and the other 0."""

    @property
    def size_column(self) -> str | None:
        """The column of trials or exposure."""
        return next((v.name for v in self.variables if v.role in ("trials", "exposure")), None)

    @property
    def response(self) -> str:
        return self.response_factor.name

    @property
    def plain_slopes(self) -> dict[str, int]:
        """Each numeric column that no function or power takes, with its place in the matrix."""
        factors = (factor for term in self.terms for factor in term.factors)
        transformed = {name for f in factors for name in f.variables if f.name != name}
        starts = accumulate((len(term.columns) for term in self.terms), initial=0)
        return {
            term.name: start
            for term, start in zip(self.terms, starts, strict=False)
            if not term.categorical
            and term.variables == (term.name,)
            and term.name not in transformed
        }

    def labelled(self, labels: Mapping[str, str]) -> dict[str, str]:
        """What pages call the response, the terms and their coefficients, besides `labels`."""
        words = {self.response: self.response_factor.labelled(labels)}
        for term in self.terms:
            words |= term.labelled(labels)
        return {name: text for name, text in words.items() if text != name} | dict(labels)

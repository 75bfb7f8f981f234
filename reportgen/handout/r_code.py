"""How the R in a key names the columns and terms of a data file."""

from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.handout.givens import Data
from reportgen.render.scripts.languages import R

MOST_TERMS_IN_BASE_R = 12
"""Beyond this many, fitting every subset with lm() takes minutes."""


@dataclass(frozen=True)
class RNames:
    response: str
    factors: list[str]
    terms: list[str]
    """Each is a string literal."""
    nested: list[int]
    """The positions of the terms that need others."""
    uses_leaps: bool

    def listed(self, literals: Iterable[str]) -> str:
        return R.listed(literals)


def r_names(data: Data) -> RNames:
    """A name that a spreadsheet would run has an apostrophe before it in the file, and so in R."""
    quoted = {R.name(name): R.name(own) for name, own in zip(data.cells, data.written, strict=True)}

    def as_in_file(code: str) -> str:
        for name, own in quoted.items():
            code = code.replace(name, own)
        return code

    if design := data.design:
        response, terms = (
            R.term([design.response_factor]),
            [R.term(t.factors) for t in design.terms],
        )
    else:
        response, terms = R.name(data.response), list(map(R.name, data.source.names))
    nested = [term for term, parents in enumerate(data.parents) if parents]
    return RNames(
        as_in_file(response),
        [as_in_file(R.name(name)) for name in data.factors],
        [R.string(as_in_file(term)) for term in terms],
        nested,
        uses_leaps=len(terms) > MOST_TERMS_IN_BASE_R and not (nested or data.factors),
    )

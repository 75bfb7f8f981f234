"""Best-subset search on an array or a data frame, for callers that want no report."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from numbers import Integral, Real
from typing import TypedDict, Unpack

from numpy.typing import ArrayLike

from reportgen.api.search_family import check_family, family_for
from reportgen.api.search_terms import TermMatrix, positive, term_matrix, vector
from reportgen.errors import ReportgenError, nearest
from reportgen.progress import progress
from reportgen.search.budget import Meter
from reportgen.search.driver import best_by_size, winner
from reportgen.search.results import Subsets, Winner
from reportgen.stats.blas import one_blas_thread
from reportgen.stats.criteria import CRITERIA, LIKELIHOOD_CRITERIA
from reportgen.stats.fit import Subset, Undefined, plus
from reportgen.stats.glm.source import GlmSource
from reportgen.stats.limits import check_forced, space_for
from reportgen.stats.observations import Observations
from reportgen.stats.sources import DataSource
from reportgen.stats.space import Space

Hierarchy = Mapping[Hashable, Iterable[Hashable] | str]

BUDGET = 120_000.0

NO_WINNER = {
    "no_residual_df": "the model with every term leaves no residual degrees of freedom",
    "exact_fit": "the model with every term fits exactly",
    "too_few_rows": "there are too few rows",
    "too_large": "the forced terms have too many coefficients for so few rows",
    "leverage_one": "even the smallest model has a row with a leverage of 1",
}


class SearchOptions(TypedDict, total=False):
    """The options that both searches take. docs/search.md gives their meanings."""

    include: Iterable[Hashable] | str
    groups: Mapping[str, Iterable[Hashable]]
    hierarchy: Hierarchy
    weights: ArrayLike | None
    intercept: bool
    max_size: int | None
    family: str
    trials: ArrayLike | None
    exposure: ArrayLike | None


def best_subsets(
    X: ArrayLike,
    y: ArrayLike,
    keep: int = 1,
    *,
    budget: float = BUDGET,
    threads: int | None = None,
    **constraints: Unpack[SearchOptions],
) -> Subsets:
    """Find the `keep` subsets of each size with the least residual sum of squares, or deviance.

    A categorical or text column of a data frame is one term. Other keywords are `include`,
    `groups`, `hierarchy`, `weights`, `intercept`, `max_size`, `family`, `trials` and `exposure`. A
    unit of `budget` is about a millisecond of one core; where it runs out, the result says that it
    is not `proven`.
    """
    _check_count("keep", keep, 1)
    _check_options(budget, threads, constraints)
    with one_blas_thread(), progress("Searching subsets", budget) as advance:
        obs, space = _problem(X, y, constraints)
        return best_by_size(obs, space, keep, Meter(budget, advance), threads)


def best_subset(
    X: ArrayLike,
    y: ArrayLike,
    criterion: str = "bic",
    *,
    budget: float = BUDGET,
    threads: int | None = None,
    **constraints: Unpack[SearchOptions],
) -> Winner:
    """Find the subset that a criterion, such as "bic", "aic", "cp", "adj_r2" or "press", picks.

    The other arguments are those of `best_subsets`.
    """
    _check_options(budget, threads, constraints)
    normal = constraints.get("family", "normal") == "normal"
    if criterion not in (known := CRITERIA if normal else LIKELIHOOD_CRITERIA):
        scope = " for this family" if criterion in CRITERIA else ""
        offer = nearest(str(criterion), known)
        raise ReportgenError(f'"{criterion}" is not a criterion{scope}. {offer}')
    with one_blas_thread(), progress("Searching subsets", budget) as advance:
        obs, space = _problem(X, y, constraints)
        found = winner(obs, space, criterion, budget=budget, threads=threads, on_spend=advance)
    if isinstance(found, Undefined):
        raise ReportgenError(
            f'No model has a value of "{criterion}", because {NO_WINNER[found.reason]}.\n'
            "Choose another criterion."
        )
    return found


def _check_options(budget: float, threads: int | None, given: SearchOptions) -> None:
    known = ["budget", "threads", *SearchOptions.__annotations__]
    for keyword in sorted(given.keys() - known):
        raise ReportgenError(f"`{keyword}` is not an option. {nearest(keyword, known)}")
    check_family(given.get("family", "normal"), given.get("trials"), given.get("exposure"))
    if not (isinstance(budget, Real) and budget > 0):
        raise ReportgenError(f"`budget` must be a positive number, not {budget!r}.")
    if threads is not None:
        _check_count("threads", threads, 1)
    if given.get("max_size") is not None:
        _check_count("max_size", given["max_size"], 0)


def _problem(x: ArrayLike, y: ArrayLike, given: SearchOptions) -> tuple[DataSource, Space]:
    intercept = bool(given.get("intercept", True))
    terms = term_matrix(x, intercept)
    terms = terms.grouped(groups) if (groups := given.get("groups")) else terms
    for name in (name for name, count in Counter(terms.names).items() if count > 1):
        raise ReportgenError(f'Two terms are called "{name}". Rename one of them.')
    obs = _source(x, y, terms, intercept, given)
    parents = _parents(terms, given.get("hierarchy", {}))
    included = terms.positions(given.get("include", ()), "include")
    forced = plus((), *included, *(parent for term in included for parent in parents[term]))
    space = space_for(obs, parents, forced, given.get("max_size"))
    check_forced(obs, space)
    return obs, space


def _source(
    x: ArrayLike, y: ArrayLike, terms: TermMatrix, intercept: bool, given: SearchOptions
) -> DataSource:
    name, weights, rows = given.get("family", "normal"), given.get("weights"), len(terms.x)
    w = None if weights is None else positive(weights, "weights", x, rows)
    source: DataSource
    if name == "normal":
        response = vector(y, "y", x, rows)
        source = Observations.of(terms.x, response, terms.names, terms.widths, w, intercept)
    else:
        family = family_for(name, x, y, w, given.get("trials"), given.get("exposure"))
        source = GlmSource(terms.x, family, terms.names, terms.widths, intercept)
    if source.null.deviance == 0:
        raise ReportgenError("y is constant, so there is nothing to explain.")
    return source


def _parents(terms: TermMatrix, hierarchy: Hierarchy) -> tuple[Subset, ...]:
    """For each term, list the terms that it needs, and those that they need in turn."""
    needed = (terms.positions(parents, "hierarchy") for parents in hierarchy.values())
    direct = dict(zip(terms.positions(hierarchy, "hierarchy"), needed, strict=True))
    parents: list[Subset] = [()] * len(terms.names)
    try:
        for term in TopologicalSorter(direct).static_order():
            for parent in direct.get(term, ()):
                parents[term] = plus(parents[term], parent, *parents[parent])
    except CycleError as error:
        circle = " → ".join(terms.names[term] for term in error.args[1])
        raise ReportgenError(
            f"`hierarchy` goes in a circle: {circle}.\nPut terms that need each other in `groups`."
        ) from None
    return tuple(parents)


def _check_count(name: str, value: object, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise ReportgenError(f"`{name}` must be a whole number from {least} up, not {value!r}.")

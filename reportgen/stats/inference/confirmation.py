"""Which of the chosen terms the data establish, allowing for their having been chosen."""

from collections.abc import Callable, Iterator, Sequence
from math import log
from typing import NamedTuple

from reportgen.stats.collinearity import correlation
from reportgen.stats.fit import Subset, minus, plus
from reportgen.stats.ftest import f_test
from reportgen.stats.inference.chance import LEVEL
from reportgen.stats.inference.evidence import is_wide
from reportgen.stats.inference.robust import Evidence, RobustFit
from reportgen.stats.space import Space

ALIKE = 0.5
"""A term may stand in for another if their correlation is at least this."""
LARGEST_SET = 12
MOST_SETS = 12
RIVAL_LEVEL = 0.01


class Confirmation(NamedTuple):
    p_values: dict[int, float]
    """Each chosen term's p-value is corrected for all the candidates."""
    sets: list[Subset]
    """Some term of each set matters."""
    in_full_model: bool


def confirm(
    evidence: Sequence[Evidence],
    space: Space,
    chosen: Subset,
    retest: Callable[[int, float], float] = lambda term, p_value: p_value,
) -> Confirmation:
    """Test each term, and let `retest` put a better p-value in place of the one found.

    A term is tested together with its own powers and interactions, since beside them its
    coefficient alone depends on where zero is.
    """
    fits = [each.full if not is_wide(each.source) else _core(each, space) for each in evidence]
    raw: dict[int, float] = {}
    for fit in fits:
        tested = [term for term in fit.evidence.terms if term in fit.subset]
        found = fit.p_values([space.family(fit.subset, term) for term in tested])
        raw |= dict.fromkeys(fit.evidence.terms, 1.0) | dict(zip(tested, found, strict=True))
    corrected = _holm({term: retest(term, p_value) for term, p_value in raw.items()})
    sets: list[Subset] = []
    for fit in fits:
        if is_wide(fit.evidence.source):
            for term in [term for term in fit.subset if corrected.get(term, 1) < LEVEL]:
                if rivals := _rivals(fit, space, term):
                    corrected[term] = 1.0
                    sets.append(plus(rivals, term))
        else:
            doubtful = [term for term in fit.evidence.terms if corrected[term] >= LEVEL]
            sets += _sets(fit, space, [t for t in chosen if t in doubtful], doubtful, len(raw))
    sets = [found for found in sets if not set(found).isdisjoint(chosen)]
    in_full_model = not any(is_wide(each.source) for each in evidence)
    return Confirmation({term: corrected.get(term, 1.0) for term in chosen}, sets, in_full_model)


def _holm(p_values: dict[int, float]) -> dict[int, float]:
    corrected, floor = {}, 0.0
    for rank, term in enumerate(sorted(p_values, key=p_values.__getitem__)):
        corrected[term] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[term]))
    return corrected


def _sets(
    fit: RobustFit, space: Space, chosen: Sequence[int], doubtful: Sequence[int], tried: int
) -> Iterator[Subset]:
    """Each doubtful term with those most like it, until together they are beyond doubt.

    The order comes from the candidates alone, so the response cannot flatter the test. As in
    Meinshausen's hierarchical test, a set has the levels of all its members.
    """
    source, covered = fit.evidence.source, set[int]()
    for term in chosen[:MOST_SETS]:
        if term in covered:
            continue
        others = [t for t in minus(tuple(doubtful), term, *covered) if not _related(space, t, term)]
        likeness = {other: abs(correlation(source, term, (other,))) for other in others}
        alike = sorted((t for t in others if likeness[t] >= ALIKE), key=lambda t: -likeness[t])
        growing = [plus((term,), *alike[:count]) for count in range(1, len(alike) + 1)]
        growing = growing[: LARGEST_SET - 1]
        p_values = fit.p_values([space.family(fit.subset, *terms) for terms in growing])
        for terms, p_value in zip(growing, p_values, strict=True):
            if p_value < LEVEL * len(terms) / tried:
                covered.update(terms)
                yield terms
                break


def _related(space: Space, one: int, other: int) -> bool:
    return one in space.parents[other] or other in space.parents[one]


def _core(evidence: Evidence, space: Space) -> RobustFit:
    """Where there is no full model to test in: the terms that stand out from all the candidates.

    Terms are added for as long as they pass Bonferroni's bound, and three more in case they help
    only together. Then the weakest go, until each passes the bound.
    """
    source, bar = evidence.source, log(LEVEL / len(evidence.source.names))
    fit, spare = source.fit(space.forced), 3
    while spare and (terms := space.addable(fit.subset)):
        larger = [f for f in source.additions(fit.subset, terms) if fit.p < f.p <= source.n / 3]
        if not larger:
            break
        best = min((f_test(fit, f) for f in larger), key=lambda test: test.log_p)
        fit, spare = best.larger, 3 if best.log_p < bar else spare - 1
    while terms := space.removable(fit.subset):
        tests = (f_test(smaller, fit) for smaller in source.removals(fit.subset, terms))
        if (weakest := max(tests, key=lambda test: test.log_p)).log_p < bar:
            break
        fit = weakest.smaller
    return RobustFit(evidence, fit.subset)


def _rivals(core: RobustFit, space: Space, term: int) -> Subset:
    """The candidates beside any one of which the term no longer stands out."""
    source, subset = core.evidence.source, core.subset
    rest = minus(subset, *space.family(subset, term))
    others = [t for t in source.full.subset if t not in subset and not _related(space, t, term)]
    pairs = zip(source.additions(rest, others), source.additions(subset, others), strict=True)
    log_p = {
        t: f_test(*pair).log_p for t, pair in zip(others, pairs, strict=True) if pair[1].df_res > 0
    }
    rivals = sorted((t for t in log_p if log_p[t] > log(RIVAL_LEVEL)), key=lambda t: -log_p[t])
    return tuple(rivals[: LARGEST_SET - 1])

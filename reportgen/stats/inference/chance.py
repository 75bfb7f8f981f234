"""Whether the candidates explain anything at all, by tests that no selection has touched."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.stats.fit import Fit, NestedTest, Source, Subset, minus, plus
from reportgen.stats.ftest import f_test
from reportgen.stats.inference.robust import Evidence, RobustFit
from reportgen.stats.space import Space

LEVEL = 0.05
JOINT_LEVEL = 0.03
"""The part of LEVEL that the joint test gets where both tests apply."""
MOST_TRIED = 12
"""So many of the terms with the greatest F get the sandwich's test as well."""


@dataclass(frozen=True)
class Chance:
    """Two tests share the 5% by Bonferroni's inequality.

    The joint test of all candidates finds many small effects. The strongest single term,
    corrected for the number tried, finds one effect among much noise, and still works with more
    terms than rows. Both allow for unequal variance, and for how the rows hang together.
    """

    base: Fit
    """The model that the candidates are added to."""
    joint: NestedTest | None
    """The textbook's test of all candidates, which takes the rows to be independent and alike."""
    joint_p: float | None
    joint_level: float
    single: NestedTest | None
    """The textbook's test of the strongest term."""
    single_p: float | None
    """This is the robust test's p-value, multiplied by `tried`."""
    single_level: float
    tried: int
    tested: bool
    """This is false where the rows or the groups are too few for either test."""
    beats_chance: bool


def base_of(source: Source, space: Space) -> Fit:
    """Free terms are tested beside the forced ones, and forced ones if there are no others."""
    base = source.fit(space.forced)
    return source.null if base.p == source.full.p else base


def against_chance(source: Source, space: Space, evidence: Sequence[Evidence]) -> Chance:
    base = base_of(source, space)
    tests = [(each, free) for each in evidence if (free := minus(each.terms, *base.subset))]
    joints = [
        next(each.full.p_values([free])) * len(tests)
        for each, free in tests
        if each.source.full.df_res > 0
    ]
    tried = sum(len(free) for _, free in tests)
    singles = [found for each, free in tests if (found := _strongest(each, space, base, free))]
    if joints and tried < 2:
        singles = []
    joint_level = 0.0 if not joints else JOINT_LEVEL if singles else LEVEL
    single_level = round(LEVEL - joint_level, 10) if singles else 0.0
    joint_p = min(1.0, *joints) if joints else None
    single_p = min(1.0, tried * min(singles)[0]) if singles else None
    outcomes = ((joint_p, joint_level), (single_p, single_level))
    return Chance(
        base=base,
        joint=source.test(base, source.full) if source.full.df_res > 0 else None,
        joint_p=joint_p,
        joint_level=joint_level,
        single=source.test(base, source.fit(min(singles)[1])) if singles else None,
        single_p=single_p,
        single_level=single_level,
        tried=tried,
        tested=bool(joints or singles),
        beats_chance=any(p is not None and p < level for p, level in outcomes),
    )


def _strongest(
    evidence: Evidence, space: Space, base: Fit, free: Subset
) -> tuple[float, Subset] | None:
    """The least p-value of a term that is added with its parents, and the model that it makes."""
    source = evidence.source
    smaller = source.fit(base.subset)
    simple = [term for term in free if set(space.parents[term]) <= set(base.subset)]
    fits = dict(zip(simple, source.additions(base.subset, simple), strict=True))
    fits |= {t: source.fit(plus(base.subset, t, *space.parents[t])) for t in minus(free, *simple)}
    usable = {
        t: f_test(smaller, fit) for t, fit in fits.items() if fit.p > smaller.p and fit.df_res > 0
    }
    best = None
    for term in sorted(usable, key=lambda term: usable[term].log_p)[:MOST_TRIED]:
        # No robust p-value is below the usual one, so weaker terms cannot win.
        if best and usable[term].p_value >= best[0]:
            break
        subset = fits[term].subset
        (p_value,) = RobustFit(evidence, subset).p_values([minus(subset, *base.subset)])
        best = min(best or (p_value, subset), (p_value, subset))
    return best

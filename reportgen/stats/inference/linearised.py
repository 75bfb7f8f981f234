"""Claims about a generalised linear model, from the least-squares problems that stand for it.

Linearising at a model that lacks a term turns the robust test of that term into a score test. It
holds under overdispersion, and keeps its power where Wald's test loses it: near separation.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from reportgen.stats.basis import Array
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Subset, Undefined, minus, plus
from reportgen.stats.glm.firth import finite_fit
from reportgen.stats.glm.model import GlmModel, is_yes_or_no
from reportgen.stats.inference.chance import Chance, against_chance, base_of
from reportgen.stats.inference.claims import Claims, verdicts
from reportgen.stats.inference.confirmation import confirm
from reportgen.stats.inference.effects import Effects, Estimate
from reportgen.stats.inference.evidence import evidence_for, is_wide
from reportgen.stats.inference.robust import Evidence, RobustFit
from reportgen.stats.observations import Observations
from reportgen.stats.space import Space

BEYOND_DOUBT = 1e-7
"""Wald's test errs on the safe side, so a term with a p-value below this needs no other."""
MOST_RETESTED = 3
WALD_PRICE = 10
"""One extreme group can swamp a score's sandwich. So Wald's p-value counts too, times this.
That adds at most a tenth to the rate of false findings, which the calibration has room for."""


class GlmEffects(Effects):
    """A contrast whose usual estimate is infinite has Firth's value, and no interval."""

    def __init__(self, model: GlmModel, dependence: Dependence) -> None:
        super().__init__(model, _evidence(model, model.equation.regression.source, dependence))
        self.diverging = np.isin(model.regression.column_names, model.diverging)

    def of_each(self, contrasts: Array) -> list[Estimate | Undefined]:
        infinite, lost = np.abs(contrasts) @ self.diverging > 0, Undefined("separated")
        return [
            Estimate(found.value, lost, lost) if moves and isinstance(found, Estimate) else found
            for found, moves in zip(super().of_each(contrasts), infinite, strict=True)
        ]


def glm_claims(
    model: GlmModel,
    space: Space,
    dependence: Dependence,
    effects: GlmEffects,
    fragile: Collection[str] = (),
) -> Claims:
    source, chosen = model.source, model.fit.subset

    def evidence_at(subset: Subset) -> list[Evidence]:
        working = model.regression.linearised(finite_fit(source, subset))
        return _evidence(model, working.source, dependence)

    def score_test(term: int, wald: float) -> float:
        if term not in chosen or wald < BEYOND_DOUBT:
            return wald
        tested = [space.family(source.full.subset, term)]
        evidence = evidence_at(minus(chosen, *space.family(chosen, term)))
        score = next((next(e.full.p_values(tested)) for e in evidence if term in e.terms), wald)
        return min(score, WALD_PRICE * wald)

    at_base = evidence_at(base_of(source, space).subset)
    at_chosen = [fit.evidence for fit in effects.fits]
    chance = _by_wald(against_chance(source, space, at_base), model, space, evidence_at)
    if any(is_wide(each.source) for each in at_chosen):
        confirmation = confirm(at_base, space, chosen)
    else:
        confirmation = confirm(at_chosen, space, chosen, score_test)
    separating = model.separation.subset if model.separation else ()
    claims = verdicts(chance, confirmation, space, effects, fragile, separating)
    return replace(claims, refitted=claims.refitted or model.bias_reduced)


def _by_wald(
    chance: Chance, model: GlmModel, space: Space, evidence_at: Callable[[Subset], list[Evidence]]
) -> Chance:
    """Test the chosen terms that are strongest alone once more, each at the fit that holds it."""
    source, base = model.source, chance.base
    larger = {
        t: plus(base.subset, t, *space.parents[t]) for t in minus(model.fit.subset, *base.subset)
    }
    if chance.beats_chance or chance.single_p is None or not larger:
        return chance
    tests = {term: source.test(base, source.fit(subset)) for term, subset in larger.items()}
    for term in sorted(tests, key=lambda term: tests[term].log_p)[:MOST_RETESTED]:
        subset = larger[term]
        for evidence in (each for each in evidence_at(subset) if term in each.terms):
            (wald,) = RobustFit(evidence, subset).p_values([minus(subset, *base.subset)])
            if (p_value := WALD_PRICE * chance.tried * wald) < chance.single_level:
                return replace(chance, single=tests[term], single_p=p_value, beats_chance=True)
    return chance


def _evidence(model: GlmModel, working: Observations, dependence: Dependence) -> list[Evidence]:
    """The rows may vary more than the family says, but are never taken to vary less."""
    least, plain = (
        working.y_scale**-2,
        is_yes_or_no(model.family) and not np.ptp(model.family.weights),
    )
    found = evidence_for(working, dependence)
    return [replace(each, least_variance=least, yes_or_no=plain) for each in found]

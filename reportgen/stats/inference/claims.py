"""All that the data establish about one chosen model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.stats.fit import Subset, Undefined
from reportgen.stats.inference.chance import LEVEL, Chance, against_chance
from reportgen.stats.inference.confirmation import Confirmation, confirm
from reportgen.stats.inference.effects import Effects, Estimate
from reportgen.stats.inference.robust import Evidence
from reportgen.stats.model import Model
from reportgen.stats.space import Space


@dataclass(frozen=True)
class Claims:
    chance: Chance
    p_values: dict[str, float]
    """Each chosen term's p-value is corrected for all the candidates."""
    confirmed: tuple[str, ...]
    interchangeable: tuple[tuple[str, ...], ...]
    """Sets of candidates of which some term matters, though the data cannot tell which."""
    coefficients: dict[str, Estimate | Undefined]
    refitted: bool
    """Whether those are estimated from other rows than the equation's, such as whitened ones."""
    in_full_model: bool
    """Whether each term was tested beside all the others. With too few rows it cannot be."""

    def verdict(self, term: str) -> Literal["confirmed", "interchangeable", "doubtful"]:
        if term in self.confirmed:
            return "confirmed"
        return "interchangeable" if any(term in s for s in self.interchangeable) else "doubtful"


def claims_about(
    model: Model,
    space: Space,
    evidence: Sequence[Evidence],
    effects: Effects,
    fragile: Collection[str] = (),
) -> Claims:
    chance = against_chance(model.equation.regression.source, space, evidence)
    return verdicts(chance, confirm(evidence, space, model.fit.subset), space, effects, fragile)


def verdicts(
    chance: Chance,
    confirmation: Confirmation,
    space: Space,
    effects: Effects,
    fragile: Collection[str],
    separating: Subset = (),
) -> Claims:
    """No verdict may contradict another, so a term is confirmed only if the candidates beat chance,
    it also stands out in the chosen model, and it is not among those that rest on one row.

    A `separating` term has no interval in the chosen model, so it is spared the second test.
    """
    source, chosen = effects.model.equation.regression.source, effects.model.fit.subset
    p_values, sets, in_full_model = confirmation
    for fit in effects.fits:
        tested = [t for t in chosen if t in fit.evidence.terms and p_values[t] < LEVEL]
        tested = [term for term in tested if term not in separating]
        families = [space.family(chosen, term) for term in tested]
        for term, p_value in zip(tested, fit.p_values(families), strict=True):
            p_values[term] = max(p_values[term], p_value)
    allowed: Subset = chosen if chance.beats_chance else chance.base.subset
    confirmed = [t for t in allowed if p_values[t] < LEVEL and source.names[t] not in fragile]
    sets = sets if chance.beats_chance else []
    return Claims(
        chance=chance,
        p_values={source.names[term]: p_values[term] for term in chosen},
        confirmed=source.named(confirmed),
        interchangeable=tuple(map(source.named, sets)),
        coefficients=effects.coefficients(),
        refitted=any(fit.evidence.source is not source for fit in effects.fits),
        in_full_model=in_full_model,
    )

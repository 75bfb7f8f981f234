"""Which subsets are allowed."""

from dataclasses import dataclass

from reportgen.stats.fit import Subset


@dataclass(frozen=True)
class Space:
    """The constraints that every procedure keeps.

    Besides these, no model holds a removable term that adds nothing to its rank.
    """

    parents: tuple[Subset, ...]
    """Hierarchy requires these terms beside each term."""
    forced: Subset
    """These terms are in every model, and include their own parents."""
    max_size: int
    """A model has at most this many terms, the forced ones included."""
    max_p: int
    """A model has at most this many coefficients, the intercept included. It is below n."""
    saturated: bool = False
    """Whether the model with every term would fit any response, copied rows apart."""

    @classmethod
    def unconstrained(cls, terms: int, n: int) -> "Space":
        return cls(parents=((),) * terms, forced=(), max_size=terms, max_p=n - 1)

    def family(self, subset: Subset, *terms: int) -> Subset:
        """Give these terms, with their powers and interactions among `subset`."""
        return tuple(t for t in subset if t in terms or not set(terms).isdisjoint(self.parents[t]))

    def addable(self, subset: Subset) -> list[int]:
        if len(subset) >= self.max_size:
            return []
        held = set(subset)
        return [
            term
            for term, parents in enumerate(self.parents)
            if term not in held and held.issuperset(parents)
        ]

    def removable(self, subset: Subset) -> list[int]:
        needed = set(self.forced).union(*(self.parents[term] for term in subset))
        return [term for term in subset if term not in needed]

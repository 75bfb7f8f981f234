"""With a few terms of very many columns, each subset is fitted on its own."""

from collections.abc import Sequence
from itertools import combinations
from math import inf

from reportgen.progress import progress
from reportgen.search.budget import Meter
from reportgen.search.goals import SizeGoal, is_allowed
from reportgen.search.winners import CriterionGoal, PressGoal
from reportgen.stats.fit import Fit, minus, plus
from reportgen.stats.observations import Observations
from reportgen.stats.space import Space

MOST_TERMS = 6
LEAST_COLUMNS = 400


def suits(obs: Observations, space: Space) -> bool:
    """Whether this is quicker than enumeration, which carries every column through every subset."""
    few = len(obs.names) - len(space.forced) <= MOST_TERMS
    return few and obs.r.shape[1] > LEAST_COLUMNS and obs.is_well_conditioned


class OneByOne:
    def __init__(self, obs: Observations, space: Space, with_press: bool) -> None:
        """PRESS costs the least if it is worked out while a subset's decomposition is at hand."""
        free = minus(obs.full.subset, *space.forced)
        choices = (chosen for size in range(len(free) + 1) for chosen in combinations(free, size))
        self.obs, self.fits = obs, list[Fit]()
        with progress("Fitting subsets", 2 ** len(free)) as advance:
            for subset in (plus(space.forced, *chosen) for chosen in choices):
                if is_allowed(obs, space, subset):
                    self.fits.append(obs.fit(subset))
                    if with_press:
                        obs.press(subset)
                advance(1)

    def by_size(self, goal: SizeGoal, known: Sequence[Fit], meter: Meter) -> None:
        meter.spend(sum(self.obs.fit_work(fit.subset) for fit in self.fits))
        goal.update_from_fits(self.fits, meter)
        goal.floors[:] = inf

    def by_criterion(self, goal: CriterionGoal, known: Sequence[Fit], meter: Meter) -> None:
        goal.update_from_fits(self.fits, meter)
        goal.floors[:] = inf

    def by_press(self, goal: PressGoal, known: Sequence[Fit], meter: Meter) -> None:
        """SS_Res is a floor under PRESS. The likeliest subsets go first."""
        for fit in sorted(self.fits, key=lambda fit: fit.ss_res / fit.df_res**2):
            goal.update_from_fits([fit], meter)
        goal.floors[:] = inf

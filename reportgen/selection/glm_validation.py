"""Cross-validation of a generalised linear model's selection."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from reportgen.selection.chooser import Choose
from reportgen.selection.validation import CrossValidation, Errors, last_values, picks_in
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Subset, Undefined
from reportgen.stats.folds import Fold
from reportgen.stats.glm.model import GlmRegression
from reportgen.stats.glm.performance import Performance, performance
from reportgen.stats.glm.samples import GlmSample


@dataclass(frozen=True)
class GlmValidation(CrossValidation):
    """`r2_nested` is the share of the deviance that is explained on rows that were left out."""

    performance: Performance


def cross_validate_glm(
    regression: GlmRegression,
    dependence: Dependence,
    folds: Iterable[Fold],
    choose: Choose,
) -> GlmValidation | Undefined:
    positions, predictions, last, unproven = [], [], [], 0
    picked = Counter[Subset]()
    for (trained, tested, past), pick in picks_in(folds, choose):
        if isinstance(pick, Undefined):
            return pick
        assert isinstance(trained, GlmSample)
        etas = [trained.linear_predictor(subset, tested) for subset in (pick.fit.subset, ())]
        positions.append(tested)
        picked[pick.fit.subset] += 1
        predictions.append([*etas, np.full(len(tested), trained.source.fit(pick.fit.subset).theta)])
        unproven += not pick.proven
        if past is not None:
            last.append(last_values(regression.rates, dependence, past, tested))
    if not sum(map(len, positions)):
        return Undefined("too_few_rows")
    rows, (eta, of_mean, theta) = np.concatenate(positions), np.hstack(predictions)
    family = regression.source.family.take(rows)
    # Leaving an event out lowers its prediction below that of every non-event just like it.
    columns = regression.source.geometry.columns(picked.most_common(1)[0][0])
    alike = np.sum(regression.source.x[np.ix_(rows, columns)] * np.sin(columns + 1), axis=1)
    found, totals = performance(family, eta, of_mean, theta, alike), family.weights * family.trials
    observed, rmse_last_value = family.y / family.trials, None
    if last:
        misses = observed - np.concatenate(last) * np.exp(family.offset)
        rmse_last_value = sqrt(np.average(misses**2, weights=totals))
    return GlmValidation(
        r2_nested=found.explained,
        rmse=found.rmse,
        ss_error=found.rmse**2 * float(totals.sum()),
        ss_total=found.rmse_of_mean**2 * float(totals.sum()),
        rmse_last_value=rmse_last_value,
        unproven=unproven,
        errors=Errors(rows, np.sqrt(totals) * (observed - family.mean(eta))),
        performance=found,
    )

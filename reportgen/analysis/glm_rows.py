"""A logistic or count model on test rows."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.glm import family_on
from reportgen.analysis.new_rows import Test, against_validation, complete_test_rows
from reportgen.data import Design, Table
from reportgen.selection.glm_prediction import CountPredictions, GlmPredictor
from reportgen.selection.methods import Selection
from reportgen.selection.prediction import OutOfSample
from reportgen.selection.validation import CrossValidation
from reportgen.stats.basis import Array
from reportgen.stats.fit import Subset
from reportgen.stats.glm.firth import finite_fit
from reportgen.stats.glm.performance import Performance, performance
from reportgen.stats.ties import side


@dataclass(frozen=True)
class GlmTest(Test):
    """Each model's R² is the share of the test rows' deviance that it explains."""

    performance: Performance
    performances: tuple[Performance, ...] = field(repr=False)
    """Each method's model has one, in the order of `errors`."""

    @property
    def beats_mean(self) -> bool:
        return side(self.performance.explained, 0) == "above"


def tested_glm(
    design: Design,
    selection: Selection,
    predictor: GlmPredictor,
    validation: CrossValidation | None,
    table: Table | None,
) -> GlmTest | None:
    if (found := complete_test_rows(design, selection, table)) is None:
        return None
    rows, skipped = found
    model, family = predictor.model, family_on(rows, design.family)

    def linear_predictor(subset: Subset) -> Array:
        constant, *slopes = finite_fit(model.source, subset).coefficients
        return np.asarray(constant + rows.x @ slopes + family.offset)

    of_mean, theta = linear_predictor(()), np.ones(len(rows.x))
    results = {
        fit.subset: performance(
            family,
            linear_predictor(fit.subset),
            of_mean,
            theta * model.source.fit(fit.subset).theta,
        )
        for fit, _ in selection.distinct_picks
    }
    own, predictions = results[model.fit.subset], predictor.predict(rows.x, rows.sizes)
    covered, totals = None, family.weights * family.trials
    if isinstance(predictions, CountPredictions):
        covered = int(((predictions.lower <= family.y) & (family.y <= predictions.upper)).sum())
    observed = family.y / family.trials
    misses = np.sqrt(totals) * (observed - predictions.predicted)
    return GlmTest(
        rows=len(rows.x),
        skipped=skipped,
        errors=tuple(
            OutOfSample(model.source.fit(subset), result.rmse, result.explained)
            for subset, result in results.items()
        ),
        rmse=own.rmse,
        rmse_of_mean=own.rmse_of_mean,
        covered=covered,
        against_validation=against_validation(own.rmse, misses, validation) if validation else None,
        original_rmse=None,
        performance=own,
        performances=tuple(results.values()),
    )

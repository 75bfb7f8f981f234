"""Cross-validation: the errors on rows that neither the choice of terms nor the fit has seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import sqrt

import numpy as np

from reportgen.selection.chooser import Choose, Pick
from reportgen.stats.basis import Array, Indices
from reportgen.stats.dependence import Dependence
from reportgen.stats.fit import Undefined
from reportgen.stats.folds import Fold
from reportgen.stats.model import Regression
from reportgen.stats.samples import Sample


@dataclass(frozen=True)
class Errors:
    """The errors are weighted, and in the response's unit. A row may be forecast repeatedly."""

    positions: Indices
    values: Array


@dataclass(frozen=True)
class CrossValidation:
    r2_nested: float
    rmse: float
    ss_error: float
    """The sum of squared prediction errors."""
    ss_total: float
    """This is SS_T or, for forecasts, the squared errors of the mean of the earlier rows."""
    rmse_last_value: float | None
    """Repeating each series' last known value has this error. Only forecasts have one."""
    unproven: int
    errors: Errors = field(compare=False, repr=False)
    """A field that repr leaves out is not in report.json either."""

    @property
    def beats_mean(self) -> bool:
        return self.r2_nested > 0

    @property
    def beats_last_value(self) -> bool:
        return self.rmse_last_value is None or self.rmse < self.rmse_last_value


def picks_in(folds: Iterable[Fold], choose: Choose) -> Iterator[tuple[Fold, Pick | Undefined]]:
    """An early forecast that has too few rows to choose a model from is passed over."""
    for fold in folds:
        if not isinstance(pick := choose(fold.trained.source), Undefined):
            yield fold, pick
        elif fold.past is None:
            yield fold, Undefined("too_few_rows")


def cross_validate(
    regression: Regression,
    dependence: Dependence,
    folds: Iterable[Fold],
    choose: Choose,
) -> CrossValidation | Undefined:
    source = regression.source
    positions, errors, of_mean, of_last, unproven = [], [], [], [], 0
    for (trained, tested, past), pick in picks_in(folds, choose):
        if isinstance(pick, Undefined):
            return pick
        assert isinstance(trained, Sample)
        positions.append(tested)
        errors.append(trained.errors(pick.fit.subset, tested))
        unproven += not pick.proven
        if past is not None:
            of_mean.append(trained.errors((), tested))
            of_last.append(
                regression.y[tested] - last_values(regression.y, dependence, past, tested)
            )
    if not sum(map(len, errors)):
        return Undefined("too_few_rows")
    rows, scaled = np.concatenate(positions), np.concatenate(errors)
    weights = np.ones(len(rows)) if regression.weights is None else regression.weights[rows]
    share = float(scaled @ scaled)
    total = sum(float(each @ each) for each in of_mean) or 1.0
    ss_error = share * source.null.ss_res if share > 1e4 * source.exact_below else 0.0
    last = None
    if of_last:
        squares = (np.concatenate(of_last) / source.y_scale) ** 2
        last = source.y_scale * sqrt(np.average(squares, weights=weights))
    return CrossValidation(
        r2_nested=1 - share / total,
        rmse=sqrt(ss_error / weights.sum()),
        ss_error=ss_error,
        ss_total=total * source.null.ss_res,
        rmse_last_value=last,
        unproven=unproven,
        errors=Errors(rows, scaled * source.y_scale),
    )


def last_values(y: Array, dependence: Dependence, past: Indices, tested: Indices) -> Array:
    """The response in the last past period of each tested row's group, or else the past's mean."""
    assert dependence.periods is not None
    groups = np.zeros(len(y), dtype=np.intp) if dependence.groups is None else dependence.groups
    count = int(groups.max()) + 1
    latest = np.full(count, -1)
    np.maximum.at(latest, groups[past], dependence.periods[past])
    last = past[dependence.periods[past] == latest[groups[past]]]
    rows = np.bincount(groups[last], minlength=count)
    means = np.bincount(groups[last], y[last], count) / np.maximum(rows, 1)
    return np.asarray(np.where(rows > 0, means, y[past].mean())[groups[tested]])

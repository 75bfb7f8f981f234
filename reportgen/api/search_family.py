"""The response of `best_subsets` for logistic and count models, checked and read as numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reportgen.api.search_terms import positive, vector
from reportgen.errors import ReportgenError, nearest
from reportgen.stats.basis import Array
from reportgen.stats.glm.families import FAMILIES, Family


def check_family(name: str, trials: ArrayLike | None, exposure: ArrayLike | None) -> None:
    if name not in (known := ["normal", *FAMILIES]):
        raise ReportgenError(f'"{name}" is not a family. {nearest(str(name), known)}')
    if trials is not None and name != "binomial":
        raise ReportgenError('`trials` goes with family="binomial".')
    if exposure is not None and name in ("normal", "binomial"):
        raise ReportgenError('`exposure` goes with family="poisson" or "negative_binomial".')


def family_for(
    name: str,
    x: Any,
    y: ArrayLike,
    weights: Array | None,
    trials: ArrayLike | None,
    exposure: ArrayLike | None,
) -> Family:
    rows = len(x)
    if name == "binomial" and trials is None:
        return FAMILIES[name](_yes_or_no(x, y), weights)
    counts = _whole(vector(y, "y", x, rows), "y")
    totals = None if trials is None else _whole(positive(trials, "trials", x, rows), "trials")
    if totals is not None and (counts > totals).any():
        row = int(np.argmax(counts > totals))
        raise ReportgenError(f"In row {row}, y is {counts[row]:g}, of only {totals[row]:g} trials.")
    offset = None if exposure is None else np.log(positive(exposure, "exposure", x, rows))
    return FAMILIES[name](counts, weights, offset, totals)


def _yes_or_no(x: Any, y: Any) -> Array:
    """Either value may be the event, since that changes no likelihood."""
    if np.ndim(y) == 1 and np.asarray(y).dtype.kind in "OUT":
        import pandas as pd

        from reportgen.data.terms.factors import indicators

        words = pd.Series(y, name="y")
        columns = indicators(words.astype("str"), False)
        codes = columns @ np.arange(columns.shape[1])
        y = pd.Series(codes, words.index) if hasattr(y, "iloc") else codes
    values, which = np.unique(vector(y, "y", x, len(x)), return_inverse=True)
    if len(values) > 2:
        raise ReportgenError(
            f"A yes/no response has two values, but y has {len(values)}.\n"
            "For successes out of a number of trials, give `trials`."
        )
    return which.astype(float)


def _whole(numbers: Array, name: str) -> Array:
    if (wrong := (numbers < 0) | (np.abs(numbers - np.round(numbers)) > 1e-9)).any():
        row = int(wrong.argmax())
        raise ReportgenError(
            f"In row {row}, {name} is {numbers[row]:g}, but a count is a whole number from 0 up."
        )
    return np.round(numbers)

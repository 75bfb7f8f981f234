"""Telling rows that were copied from rows that agree by coincidence."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import pdtrc

from reportgen.data.table import Table
from reportgen.stats.basis import Indices

LEVEL = 0.001
EXCESS = 3
"""Repeated rows are copies if there are this many times as many as coincidence would give."""
FEWEST_MULTIPLES = 10
"""If this many different rows all occur a multiple of some number of times, they were copied."""

Hashes = NDArray[np.uint64]


def find_copies(table: Table) -> Indices | None:
    """A code that each row shares with its copies, or None if there are none.

    A column that gives every row an id of its own is ignored, since copies often get new ids.
    """
    ids = [n for n, role in table.roles.items() if role != "date" and table.frame[n].is_unique]
    frame = table.frame.drop(columns=ids)
    if frame.shape[1] < 2:
        return None
    whole = np.zeros(len(frame), dtype=np.uint64)
    for position in range(frame.shape[1]):
        whole += _hashes(frame, position)
        # A few columns usually tell all the rows apart.
        if position in (2, 9, frame.shape[1] - 1) and np.diff(np.sort(whole)).all():
            return None
    distinct, first, codes, counts = np.unique(whole, True, True, True)
    if len(counts) >= FEWEST_MULTIPLES and np.gcd.reduce(counts) > 1:
        return codes
    expected, chances = _coincidences(frame.iloc[first], distinct)
    repeated = int((counts > 1).sum())
    if repeated < EXCESS * expected or pdtrc(repeated - 1, expected) > LEVEL:
        return None
    # A row that is made of common values, such as zeros, may recur on its own.
    copied = (counts > 1) & (chances * len(counts) < 0.5)
    return np.where(copied[codes], first[codes], np.arange(len(frame))) if copied.any() else None


def _hashes(frame: pd.DataFrame, position: int) -> Hashes:
    """Different for each column, so that their sum tells rows apart."""
    values = np.asarray(pd.util.hash_pandas_object(frame.iloc[:, position], index=False))
    return pd.util.hash_array(values + np.uint64(position))


def _coincidences(rows: pd.DataFrame, whole: Hashes) -> tuple[float, NDArray[np.float64]]:
    """How many pairs of these rows would agree by chance, and the chance of each row's values.

    Related columns agree more often than independent ones would. But then there are also many
    pairs that differ in just one column, and each had a fair chance of agreeing in that one too.
    """
    n = len(rows)
    independent, near, chances = n * (n - 1) / 2, 0.0, np.ones(n)
    for position in range(rows.shape[1]):
        own = _hashes(rows, position)
        _, codes, counts = np.unique(own, return_inverse=True, return_counts=True)
        agree = float(counts @ counts) / n**2
        independent *= agree
        chances *= counts[codes] / n
        if agree < 1:
            alike = np.unique(whole - own, return_counts=True)[1]
            near = max(near, float(alike @ (alike - 1)) / 2 * agree / (1 - agree))
    return max(independent, near), chances

"""Products with the rows of a design that is mostly the indicators of levels."""

from typing import Any, NamedTuple

import numpy as np

from reportgen.stats.basis import MANY_COLUMNS, Array, Indices
from reportgen.stats.standardise import Standardised

SPARSE_SHARE = 0.02
"""With a greater share of cells that stand out, dense arithmetic is as quick."""

BLOCK_ROWS = 64


class SparseRows(NamedTuple):
    """rows == cells + outer(unit, usual), and few of the cells are not zero.

    A centred indicator has this form: on all but a few rows it is a multiple of the intercept.
    """

    cells: Any
    unit: Array
    usual: Array

    def times(self, part: slice, columns: Indices, matrix: Array) -> Array:
        """Give rows[part, columns] @ matrix."""
        from scipy.linalg.blas import dger

        product: Array = self.cells[part][:, columns] @ matrix
        usual = self.usual[columns] @ matrix
        return np.asarray(dger(1.0, usual, self.unit[part], a=product.T, overwrite_a=1)).T


def sparse_rows(data: Standardised) -> SparseRows | None:
    rows, unit = data.rows, data.unit
    if min(rows.shape) < MANY_COLUMNS:
        return None
    some = slice(None, None, len(rows) // 50)
    usual = np.median(rows[some] / unit[some, None], axis=0) if unit.all() else 0 * rows[0]

    def unusual(part: slice) -> Array:
        expected = np.outer(unit[part], usual)
        rest = rows[part] - expected
        return np.where(np.abs(rest) > 1e-14 * np.abs(expected), rest, 0)

    if np.count_nonzero(unusual(some)) > SPARSE_SHARE * rows[some].size:
        return None
    from scipy import sparse

    blocks = (slice(start, start + BLOCK_ROWS) for start in range(0, len(rows), BLOCK_ROWS))
    cells = sparse.vstack([sparse.csr_array(unusual(block)) for block in blocks], format="csr")
    return SparseRows(cells, unit, usual)

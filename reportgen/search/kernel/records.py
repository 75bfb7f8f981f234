"""What the kernel reads and where it works. Sums of squares are on the scale of `obs.r`.

A subproblem gives each term a status. Its subsets hold all the fixed terms F and any of the free
ones; U is the largest of them. Subsets compete in bins: by size, or else by rank.
"""

from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.basis import Array, Indices

Status = NDArray[np.int16]
Flags = NDArray[np.bool_]
Record = Any
"""One element of a structured array, whose fields compiled code reaches as attributes."""

DROPPED, FREE, FIXED = 0, 1, 2

PRIMAL, DUAL = cast(int, np.intp(0)), cast(int, np.intp(1))
"""A node has two sides: the free columns with F projected out, and the basis dual to them.

As plain integers, they would make numba compile each function once for either.
"""

LEVERAGE = 2
"""This row of `Stack.on_rows` follows the two sides' residuals."""

LOW, HIGH = -2, -1
"""A task is a row of statuses that ends in the lowest and highest bin that it may improve."""

PARAMS = np.dtype(
    [
        ("by_size", np.bool_),
        ("press", np.bool_),
        ("hierarchy", np.bool_),
        ("dimensions", np.intp),  # The most rank that so many rows can have.
        ("max_size", np.intp),
        ("max_rank", np.intp),
        ("widest", np.intp),
        ("exact_rows", np.intp),  # PRESS treats these one by one. Summary rows follow them.
        ("exact_below", np.float64),
        ("ss_full", np.float64),
        ("bulk_moment", np.float64),
        ("bulk_leverage", np.float64),
    ],
    align=True,
)

NODE = np.dtype(
    [
        ("terms", np.intp),  # The number of free terms.
        ("columns", np.intp),  # The number of their columns that F does not account for.
        ("size", np.intp),  # The number of terms in F.
        ("rank", np.intp),  # The rank of F.
        ("low", np.intp),
        ("high", np.intp),
        ("ss_fixed", np.float64),
        ("ss_all", np.float64),  # The SS_Res of U.
        ("ss_built", np.float64),  # What ss_fixed was when the matrices were last made by QR.
        ("slack", np.float64),  # The most that rounding can have added to a bound since then.
        ("threshold", np.float64),  # √μ of the perspective bound.
        ("floor", np.float64),  # That bound is floor − price · (bin − the bin of F).
        ("price", np.float64),
        ("collinear", np.bool_),  # The free columns are too nearly dependent to have a dual.
        ("most_collinear", np.intp),  # The place of the free term that does most to cause it.
        ("branch", np.intp),  # The place of the term that its children fix and drop.
    ],
    align=True,
)


class SubsetProblem(NamedTuple):
    """The data and the constraints, which the threads share and only read."""

    params: NDArray[np.void]
    columns: Array
    """Each column of `obs.r` is a padded row here."""
    starts: Indices
    needs: Flags
    """needs[term, parent] says whether hierarchy requires the parent beside the term."""
    forced: Flags
    dependent: Flags
    """Whether the other terms together account for this one, so that it may add no rank."""
    lift: Array
    """For PRESS: if v combines columns, v @ lift[i] does the same on the i-th block of rows."""
    leverage: Array
    """This is the intercept's part in the leverage of each of those rows."""


class Span(NamedTuple):
    """An orthonormal basis for a stack of terms. The first i of them have rank ranks[i]."""

    q: Array
    terms: Indices
    ranks: Indices
    size: Indices
    held: Flags
    residual: Array
    shares: Array
    work: Array
    """Its one number is the work done in this call, in about nanoseconds."""


class Pool(NamedTuple):
    """The best subsets met in each bin, best first. Empty places have an infinite value."""

    cutoffs: Array
    """A subset whose value is above that of its bin cannot be kept."""
    values: Array
    ranks: Indices
    members: Flags
    full: Flags
    """Its one flag is set when the pool must be emptied before the search goes on."""


class Stack(NamedTuple):
    """The nodes on the way from a task to the present node. The first index is the level."""

    nodes: NDArray[np.void]
    status: Status
    terms: Indices
    """These are the free terms, in column order."""
    edges: Indices
    """Their columns start at these positions."""
    tableau: Array
    """Each side has the inner products of its vectors with the response and then each other."""
    multipliers: Array
    """These are z in the perspective bound."""
    carried: Array
    """For PRESS, each side has a residual, of F or minus that of U, and then its vectors."""
    on_rows: Array
    """For PRESS, this has both residuals on the data's rows, and then the leverages under F."""


class Scratch(NamedTuple):
    vectors: Array
    """Each side has the residual and the vectors from which a task's tableau is made."""
    square: Array
    directions: Array
    factors: Array
    lifted: Array
    rows: Array

"""The models that have one column more or one fewer than a fit, judged by that fit's curvature.

Let Δ be the change in the linear predictor that Newton's step toward such a model makes, M its
greatest size on any row, and z² Wald's or the score statistic. By the duality that
search/glm/bounds.py sets out, a removal raises the deviance by at least z²/(1 + M), and where M ≤ 1
an entry lowers it by at most z²(1 + M).

The same curvature serves for every step of such a model's own fit, which then costs two products
with its columns in place of all their cross products.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reportgen.budget import NANOSECOND
from reportgen.stats.basis import Array, Indices
from reportgen.stats.fit import Subset
from reportgen.stats.glm.columns import BATCH_CELLS
from reportgen.stats.glm.newton import WarmStart, cross_products, inverted, tolerance

if TYPE_CHECKING:
    from reportgen.stats.glm.source import GlmSource

GREATEST_INFLATION = 1e7
"""A column with a greater VIF in the working regression leaves too few digits to go by."""

SETTLED_STEP = 1e-5
MOST_TOGETHER = 32

LEAST_PROGRESS = 4.0
"""A fit is left to Newton's method once a step's gain is not this many times less than the last."""

PRECISION = 1e-4
"""Steps go on to this share of Newton's tolerance, since the last does not double the digits."""


class Moves(NamedTuple):
    """Some columns that would each enter, or each leave. Arrays go by move."""

    positions: Indices
    """These are the model's own columns, and then any that would enter."""
    x: Array
    held: Array
    """It is 1 for each of those columns that the model has after the move, and otherwise 0."""
    directions: Array
    """The move adds this vector's outer product to the covariance, or takes it away."""
    z: Array
    """Newton's step is z times the direction. It is NaN for a column that is nearly dependent."""


class Neighbours:
    def __init__(self, source: "GlmSource", subset: Subset) -> None:
        self.source, self.subset, self.start = source, subset, source.solution(subset)
        self.positions = source.design.estimated(subset)
        self.x, self.eta = source.design.values[self.positions], source.linear_predictor(subset)
        at = source.family.expand(self.eta[None], np.array([self.start.dispersion]))
        self.score, self.weights = at.score[0], at.curvature[0]
        self.usable = 0 < len(self.x) == source.intercept + len(source.geometry.columns(subset))
        """Whether the fit is a maximum, and its columns are clearly independent."""
        if self.usable:
            source.spend(source.newton_work(len(self.x), np.ones(1)))
            information = cross_products(self.x[None], at.curvature)[0]
            self.covariance = inverted(information)
            inflations = np.abs(self.covariance.diagonal() * information.diagonal())
            step = np.abs(self.covariance @ (self.x @ self.score))
            self.usable = inflations.max() < GREATEST_INFLATION and step.max() < SETTLED_STEP

    def changes(self, terms: Sequence[int]) -> tuple[Array, Array]:
        """Estimate each term's change in the deviance, and bound it from below or give NaN."""
        estimates, floors = [], []
        for moves in self._moves(terms):
            reach = np.abs(moves.z) * np.abs(moves.directions @ moves.x).max(axis=1)
            self.source.spend(self._pass_work(moves, len(moves.z), 4))
            if terms[0] in self.subset:
                estimates.append(moves.z**2)
                floors.append(moves.z**2 / (1 + reach))
            else:
                estimates.append(-(moves.z**2))
                floors.append(np.where(reach <= 1, -(moves.z**2) * (1 + reach), np.nan))
        return np.concatenate(estimates), np.concatenate(floors)

    def fits(self, terms: Sequence[int]) -> Iterator[tuple[float, WarmStart] | None]:
        """Give the deviance and the solution after each move, unless it is too far to reach so."""
        for moves in self._moves(terms):
            yield from self._fit(moves, -1.0 if terms[0] in self.subset else 1.0)

    def _fit(self, moves: Moves, sign: float) -> list[tuple[float, WarmStart] | None]:
        family, (positions, x, held, directions, z) = self.source.family, moves
        found: list[tuple[float, WarmStart] | None] = [None] * len(z)
        coefficients = (self.start.coefficients[positions] + z[:, None] * directions) * held
        dispersion, last = np.full(len(z), self.start.dispersion), np.full(len(z), np.inf)
        active, own = np.flatnonzero(~np.isnan(z)), len(self.x)
        while len(active):
            eta, along = coefficients[active] @ x + family.offset, directions[active]
            at = family.expand(eta, dispersion[active])
            gradient = at.score @ x.T * held[active]
            step = sign * along * np.vecdot(along, gradient)[:, None]
            step[:, :own] += gradient[:, :own] @ self.covariance
            gain, enough = np.abs(np.vecdot(step, gradient)), tolerance(family, at.deviance)
            coefficients[active] += step * held[active]
            going = (gain > PRECISION * enough) & (gain < last[active] / LEAST_PROGRESS)
            for row in np.flatnonzero(~going):
                # No row's curvature has fallen by more than the exponential of its change in η.
                if gain[row] <= enough[row] * np.exp(-np.abs(eta[row] - self.eta).max()):
                    solution = WarmStart(0 * self.start.coefficients, float(at.dispersion[row]))
                    solution.coefficients[positions] = coefficients[active[row]]
                    found[active[row]] = float(at.deviance[row] - gain[row]), solution
            self.source.spend(self._pass_work(moves, len(active), family.row_work))
            dispersion[active], last[active], active = at.dispersion, gain, active[going]
        return found

    def _moves(self, terms: Sequence[int]) -> Iterator[Moves]:
        columns = self.source.geometry.starts[list(terms)] + 1
        step = int(np.clip(4 * BATCH_CELLS // self.source.n, 1, MOST_TOGETHER))
        make = self._removals if terms[0] in self.subset else self._entries
        return (make(columns[first : first + step]) for first in range(0, len(terms), step))

    def _removals(self, columns: Indices) -> Moves:
        places = np.searchsorted(self.positions, columns)
        errors = np.sqrt(self.covariance.diagonal()[places])
        directions = self.covariance[places] / errors[:, None]
        held = 1.0 * (self.positions != columns[:, None])
        z = -self.start.coefficients[columns] / errors
        return Moves(self.positions, self.x, held, directions, z)

    def _entries(self, columns: Indices) -> Moves:
        new, each = self.source.design.values[columns], np.eye(len(columns))
        slopes = (new * self.weights) @ self.x.T @ self.covariance
        rest = new - slopes @ self.x
        squares = rest**2 @ self.weights
        clear = squares * GREATEST_INFLATION > new**2 @ self.weights
        lengths = np.sqrt(np.where(clear, squares, 1))
        moves = Moves(
            positions=np.append(self.positions, columns),
            x=np.vstack([self.x, new]),
            held=np.hstack([np.ones(slopes.shape), each]),
            directions=np.hstack([-slopes, each]) / lengths[:, None],
            z=np.where(clear, rest @ self.score / lengths, np.nan),
        )
        self.source.spend(self._pass_work(moves, len(columns), 10))
        return moves

    def _pass_work(self, moves: Moves, count: int, on_each_row: float) -> float:
        """Estimate the work of two products of so many vectors with the columns."""
        width, rows = len(moves.x), self.source.n
        return (60_000 + rows * (width / 2 + count * (on_each_row + width / 12))) * NANOSECOND

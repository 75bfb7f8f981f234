"""Tests and covariances that hold under unequal variance, skew and clustered rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtri, stdtrit

from reportgen.stats.basis import MANY_COLUMNS, Array, Indices, complement
from reportgen.stats.fit import Subset
from reportgen.stats.observations import LEVERAGE_TOLERANCE, Observations

CHUNK_CELLS = 1 << 22


@dataclass(frozen=True)
class Evidence:
    """Rows in a form whose clusters are independent of each other.

    The columns of `nuisance` are orthonormal, and have been taken out of those of `source`.
    """

    source: Observations
    nuisance: Array
    clusters: Indices | None
    """This is None where each row is a cluster of its own."""
    terms: Subset
    """It can test these terms."""
    least_variance: float = 0.0
    """The errors' variance is taken to be at least this, on the scale of the source's rows."""
    yes_or_no: bool = False
    """A yes or no has no variance but its mean's, so on single rows the sandwich costs no df."""
    grouped: bool = False
    """Whether the clusters are groups, each of which may have a level of its own."""

    @cached_property
    def by_size(self) -> list[Indices]:
        """For each size of cluster, a matrix that has the positions of one cluster in each row."""
        assert self.clusters is not None
        order, sizes = np.argsort(self.clusters, kind="stable"), np.bincount(self.clusters)
        starts = np.cumsum(sizes) - sizes
        return [order[starts[sizes == m, None] + np.arange(m)] for m in np.unique(sizes)]

    @cached_property
    def full(self) -> "RobustFit":
        return RobustFit(self, self.source.full.subset)

    def sums(self, values: Array) -> Array:
        """The sum of the rows of `values` over each cluster."""
        if self.clusters is None:
            return values
        return np.concatenate([values[members].sum(axis=1) for members in self.by_size])


class RobustFit:
    """One model, with the jackknife's estimate of its covariance.

    It is the sandwich of each cluster's errors under the fit to all the others: (I − H)⁻¹e, with
    H its block of the hat matrix. For single rows that is the estimate known as HC3, which is
    then scaled by (n − p)/n, so as to be unbiased in a balanced design.
    """

    def __init__(self, evidence: Evidence, subset: Subset) -> None:
        source = evidence.source
        self.evidence, self.subset, self.fit = evidence, subset, source.fit(subset)
        self.q = source.coordinates(subset)
        self.effects = source.basis(subset).effects(source.r[:, -1])
        self.residuals = source.data.rows[:, -1] - self.q @ self.effects
        self.variance = self.fit.ss_res / source.y_scale / source.y_scale / max(self.fit.df_res, 1)
        self.deleted, self.lone = _deleted(evidence, self.q, self.residuals)

    def p_values(self, sets: Sequence[Subset]) -> Iterator[float]:
        """Test, for each set of terms, that they add nothing to the others."""
        return map(self._p_value, self.evidence.source.own_spans(self.subset, sets))

    def margins(self, contrasts: Array, confidence: float) -> Array:
        """Half the width of the interval of each of contrastsᵀ·effects.

        It is the widest of those of the tests in `_p_value`, so the interval and the test agree.
        It is infinite where one cluster alone gives the estimate, since nothing checks it.
        """
        lengths, tail = np.linalg.norm(contrasts, axis=0), (1 + confidence) / 2
        margins = np.full(len(lengths), ndtri(tail) * self.evidence.least_variance**0.5)
        moving = np.flatnonzero(lengths * self.variance)
        for some in np.array_split(moving, len(moving) * len(self.q) // CHUNK_CELLS + 1):
            along = self.q @ (contrasts[:, some] / lengths[some])
            sandwich = np.sum(self.evidence.sums(along * self.deleted[:, None]) ** 2, axis=0)
            df = self._degrees_of_freedom(self.evidence.sums(along * along), 1.0)
            for variance, freedom in ((sandwich, df), self._usual(along)):
                own = stdtrit(np.maximum(freedom, 1), tail) * variance**0.5
                margins[some] = np.maximum(margins[some], own)
        if not margins.any():
            return margins
        alone = np.abs(self.lone.T @ contrasts).max(axis=0, initial=0) > 1e-6 * lengths
        return np.where(alone, np.inf, lengths * margins)

    def _p_value(self, span: Array) -> float:
        """The greater of the usual F test's and the sandwich's.

        The sandwich fails where skewed errors happen to be small on the rows that matter most,
        and the F test where they are truly larger there. Neither then misleads the other.
        Where the family gives a least variance, the χ² test on that must agree too.
        """
        if self.fit.df_res < 1:
            return 1.0
        gain, least = float(np.sum((span.T @ self.effects) ** 2)), self.evidence.least_variance
        by_family = float(chdtrc(span.shape[1], gain / least)) if least and span.size else 0.0
        if self.variance == 0:
            return max(by_family, float(gain <= self.evidence.source.exact_below))
        if self.lone.size and span.size:
            overlap = span.T @ self.lone
            span = span @ complement(overlap[:, np.abs(overlap).max(axis=0) > 1e-6])
        if not (width := span.shape[1]):
            return 1.0
        gain = float(np.sum((span.T @ self.effects) ** 2))
        along = self.q if width == len(span) else self._along(span)
        variance, df1, df2 = self._sandwich(along)
        variances, df = self._usual(along)
        usual = fdtrc(width, df.min(), gain / variances.sum())
        return float(max(usual, by_family, fdtrc(df1, df2, gain / variance) if variance else 0))

    def _along(self, span: Array) -> Array:
        source = self.evidence.source
        is_sparse = span.shape[1] >= MANY_COLUMNS and source.sparse
        return source.coordinates_along(self.subset, span) if is_sparse else self.q @ span

    def _usual(self, along: Array) -> tuple[Array, Array]:
        """The variance of the effect along each unit column if the rows are equally noisy, and df.

        A comparison within groups escapes their levels, as in the paired t test.
        """
        count = along.shape[1]
        plain = np.full(count, self.variance), np.full(count, float(self.fit.df_res))
        if self._within_groups is None:
            return plain
        within, df = self._within_groups
        exposure = np.sum(self.evidence.sums(along) ** 2, axis=0)
        variances = within + (self.variance - within) * np.minimum(exposure, 1)
        return variances, np.where(exposure < 1, df, plain[1])

    @cached_property
    def _within_groups(self) -> tuple[float, float] | None:
        """The errors' variance within groups and its df, if it is less than their whole one."""
        if not self.evidence.grouped:
            return None
        sums, e = self.evidence.sums, self.residuals
        sizes = sums(np.ones(len(e)))
        fitted = sum(np.sum(sums(q) ** 2, axis=1) for q in (self.q, self.evidence.nuisance))
        df = self.fit.df_res - len(sizes) + float(np.sum(fitted / sizes))
        within = float(e @ e - np.sum(sums(e) ** 2 / sizes)) / max(df, 1)
        return (
            (max(within, 1e-12 * self.variance), df) if df > 1 and within < self.variance else None
        )

    def _sandwich(self, along: Array) -> tuple[float, float, float]:
        """What the extra sum of squares would average by chance, with Satterthwaite's degrees of
        freedom for it and for that estimate."""
        scores = self.evidence.sums(along * self.deleted[:, None])
        covariance = scores.T @ scores
        total = float(np.trace(covariance))
        df1 = total**2 / float(np.sum(covariance**2)) if total else 1.0
        shares = self.evidence.sums(np.einsum("ij,ij->i", along, along))
        return total, df1, float(self._degrees_of_freedom(shares, df1))

    def _degrees_of_freedom(self, shares: Array, df1: float) -> Array:
        """A cluster's share of an estimate's variance is its share of the contrast."""
        if self.evidence.yes_or_no and self.evidence.clusters is None:
            return np.full(shares.shape[1:], max(self.fit.df_res, 1.0))
        df = shares.sum(axis=0) ** 2 / np.sum(shares**2, axis=0)
        return np.asarray(np.clip(df, 1, min(self.fit.df_res, (len(shares) - 1) * df1)))


def _deleted(evidence: Evidence, q: Array, e: Array) -> tuple[Array, Array]:
    """The deleted residuals, and as columns the directions that one cluster alone determines."""
    if evidence.clusters is None:
        free = 1 - np.einsum("ij,ij->i", q, q) - (evidence.nuisance**2).sum(axis=1)
        alone = free < LEVERAGE_TOLERANCE
        share_free = max(float(free.mean()), 0)
        free[alone] = np.inf
        return e / free * share_free**0.5, q[alone].T
    whole, adjusted = np.hstack([q, evidence.nuisance]), e.copy()
    lone = [np.empty((0, q.shape[1]))]
    for alike in evidence.by_size:
        for members in np.array_split(alike, -(-alike.size * (whole.shape[1] + 1) // CHUNK_CELLS)):
            if not (members.size and whole.size):
                continue
            rows = whole[members]
            leverages, directions = _spectrum(rows)
            alone = leverages > 1 - 1e3 * LEVERAGE_TOLERANCE
            boost = np.where(alone, 0, 1 / np.where(alone, 1, 1 - leverages)) - 1
            parts = np.einsum("gmk,gm->gk", directions, e[members]) * boost
            adjusted[members] += np.einsum("gmk,gk->gm", directions, parts)
            cluster, which = np.nonzero(alone)
            for g in np.unique(cluster):
                lone.append(directions[g][:, which[cluster == g]].T @ rows[g][:, : q.shape[1]])
    return adjusted, np.vstack(lone).T


def _spectrum(rows: Array) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of each cluster's block of the hat matrix."""
    columns = rows.transpose(0, 2, 1)
    if rows.shape[1] <= rows.shape[2]:
        return np.linalg.eigh(rows @ columns)
    values, vectors = np.linalg.eigh(columns @ rows)
    return values, rows @ vectors / np.sqrt(np.maximum(values, 1e-14))[:, None]

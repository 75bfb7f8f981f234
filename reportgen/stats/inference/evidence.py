"""The data in a form that can be tested, for each way in which rows hang together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from reportgen.stats.basis import Array, Indices, basis, residual
from reportgen.stats.dependence import FEWEST_PERIODS, Dependence, means_by, numbered
from reportgen.stats.fit import Subset, minus
from reportgen.stats.inference.robust import Evidence
from reportgen.stats.inference.whitening import MOST_CELLS, Autoregression, Lags, error_process
from reportgen.stats.observations import Observations
from reportgen.stats.samples import sample
from reportgen.stats.standardise import triangular

FEWEST_BLOCKS = 25
"""A series is tested in blocks of periods, in case whitening leaves some dependence."""
TREND_BLOCKS = 8
TRENDING = 1e-3
"""A term is a trend if a cubic in the time leaves less than this share of it."""
SEASON_LEVEL = 0.01
PERIOD_LEVEL = 0.05
SPANNED = 1e-4
"""The candidates stand for the trend or the seasons if they leave less than this share of them."""


def evidence_for(source: Observations, dependence: Dependence) -> list[Evidence]:
    """Each term is tested by one of them. There are none where the groups are too few."""
    if dependence.too_few_groups:
        return []
    if dependence.originals is not None:
        distinct = dependence.distinct_rows(source.n)
        source, dependence = sample(source, distinct).source, dependence.on(distinct)
    everything = source.full.subset
    intercept = source.data.unit[:, None][:, : int(source.intercept)]
    grouped = dependence.groups is not None
    plain = Evidence(source, intercept, dependence.groups, everything, grouped=grouped)
    if source.full.ss_res == 0 and source.full.df_res > 0:
        return [plain]
    if dependence.serial:
        return _series(source, source.data.rows, intercept, dependence, everything)
    if dependence.kind == "panel" and 2 * dependence.period_count <= source.n:
        return _within_and_between_periods(plain, dependence)
    return [plain]


def is_wide(source: Observations) -> bool:
    """Whether the model with every term leaves too few rows to test them by."""
    return 2 * source.full.p > source.n + 1


def _series(
    source: Observations, rows: Array, intercept: Array, dependence: Dependence, terms: Subset
) -> list[Evidence]:
    """Whiten the rows, and take out any trend, seasons and levels of a few groups.

    Unrelated series that both rise, or both peak in summer, would otherwise seem related.
    """
    assert dependence.periods is not None
    assert dependence.times is not None
    periods, lags = dependence.periods, Lags(dependence.periods, dependence.groups)
    root = intercept if intercept.size else np.full((len(rows), 1), len(rows) ** -0.5)
    x, y = rows[:, source.columns(terms)], rows[:, -1]
    wide = 2 * (x.shape[1] + 1) > len(rows) + 1
    known = basis(np.hstack([root, x[:, :0] if wide else x])).q
    time = (dependence.times - dependence.times.mean())[:, None] / np.ptp(dependence.times)
    nuisance = [intercept]
    for columns in (time, _levels(dependence.groups), _evident_seasons(y, root, dependence, lags)):
        columns = residual(root, root * columns)
        if columns.size and np.sum(residual(known, columns) ** 2) > SPANNED * np.sum(columns**2):
            nuisance.append(columns / np.linalg.norm(columns, axis=0))
    fixed = np.hstack(nuisance)
    process = error_process(fixed if wide else np.hstack([fixed, x]), y, lags, intercept.size > 0)

    def whitened(by: Autoregression, block_count: float, tested: Subset) -> Evidence:
        length = max(1, int(dependence.period_count / block_count))
        blocks = numbered(periods[by.rows] // length)
        return _without(source, by.whiten(rows), by.whiten(fixed), blocks, tested)

    trends = _trends(source, rows, root, time, terms) if process.has_persistent_changes else ()
    found = []
    if others := minus(terms, *trends):
        found.append(whitened(process, max(FEWEST_BLOCKS, dependence.period_count**0.6), others))
    if trends:
        found.append(whitened(Autoregression(lags, np.ones(1)), TREND_BLOCKS, trends))
    return found


def _trends(source: Observations, rows: Array, root: Array, time: Array, terms: Subset) -> Subset:
    """The terms that are little more than the time, or a power of it.

    Whitening a smooth series leaves next to nothing of them, and that little can have either sign.
    So they are tested on the plain changes, in a few long blocks.
    """
    smooth = basis(root * time ** np.arange(4)).q
    left, whole = (np.sum(part[:, :-1] ** 2, axis=0) for part in (residual(smooth, rows), rows))
    is_trend = np.add.reduceat(left - TRENDING * whole, source.starts[:-1]) < 0
    return tuple(term for term in terms if is_trend[term])


def _levels(codes: Indices | None) -> Array:
    """A column for each level but the first."""
    return np.empty((1, 0)) if codes is None else (codes[:, None] == np.unique(codes)[1:]) * 1.0


def _evident_seasons(y: Array, root: Array, dependence: Dependence, lags: Lags) -> Array:
    """The columns of the seasons, if the response's changes depend on them."""
    seasons = dependence.seasons
    later = np.flatnonzero(lags.depth > 0)
    if seasons is None or dependence.period_count < 2.5 * len(np.unique(seasons)):
        return _levels(None)
    values = y[:, None] / root
    changes = values[later] - lags.of(values, later, 1)[0]
    changing = _share_of_chance(numbered(seasons[later]), changes[:, 0])
    evident = min(changing, _share_of_chance(seasons, values[:, 0])) < SEASON_LEVEL
    return _levels(seasons if evident else None)


def _share_of_chance(codes: Indices, values: Array, lost: int = 0) -> float:
    """The p-value of a one-way analysis of variance, on values that have `lost` so many df."""
    means = means_by(codes, values[:, None])[codes, 0]
    df1, df2 = int(codes.max()), len(codes) - int(codes.max()) - 1 - lost
    within = float(np.sum((values - means) ** 2))
    if min(df1, df2) < 1 or not within:
        return 1.0
    return float(fdtrc(df1, df2, np.sum((means - values.mean()) ** 2) / df1 / (within / df2)))


def _periods_differ(source: Observations, dependence: Dependence, shared: Subset) -> bool:
    """Whether the groups of a panel rise and fall together, beyond what the candidates explain.

    Over a few periods, the groups' own terms can mimic such shocks by chance. So the residuals of
    the terms that all groups share are looked at, as well as those of the full model.
    """
    groups, periods = dependence.groups, dependence.periods
    assert groups is not None
    assert periods is not None
    for subset in [()] if is_wide(source) else [shared, source.full.subset]:
        e, _ = source.residuals_and_leverages(subset)
        e = e - means_by(groups, e[:, None])[groups, 0]
        if _share_of_chance(periods, e, dependence.group_count - 1) < PERIOD_LEVEL:
            return True
    return False


def _within_and_between_periods(plain: Evidence, dependence: Dependence) -> list[Evidence]:
    """Where all groups share each period's shock, groups are compared within periods.

    A term that is the same for all groups can only be tested on the series of the periods' means.
    """
    source, periods = plain.source, dependence.periods
    assert periods is not None
    assert dependence.times is not None
    root = source.data.unit if source.intercept else np.ones(source.n)
    means = means_by(periods, source.data.rows / root[:, None], root**2)
    within = source.data.rows - root[:, None] * means[periods]
    left = np.add.reduceat(np.sum(within[:, :-1] ** 2, axis=0), source.starts[:-1])
    shared = tuple(np.flatnonzero(left < 1e-16).tolist())
    if not _periods_differ(source, dependence, shared):
        return [plain]
    own = minus(plain.terms, *shared)
    # The jackknife allows for the periods' means only if it has their columns.
    listed = len(means) * (len(means) * source.n <= MOST_CELLS)
    columns = root[:, None] * (periods[:, None] == np.arange(listed))
    compared = _without(source, within, columns, dependence.groups, own, len(means) - listed)
    found = [replace(compared, grouped=True)]
    if shared and len(means) >= FEWEST_PERIODS:
        first = np.unique(periods, return_index=True)[1]
        series = replace(dependence.on(first), groups=None)
        unit = np.full((len(means), int(source.intercept)), len(means) ** -0.5)
        rows = means * np.linalg.norm(root) / len(means) ** 0.5
        rows[:, source.columns(own)] = 0
        found += _series(source, rows, unit, series, shared)
    elif shared:
        found.append(replace(plain, terms=shared))
    return [evidence for evidence in found if evidence.terms]


def _without(
    source: Observations,
    rows: Array,
    nuisance: Array,
    clusters: Indices | None,
    terms: Sequence[int],
    absorbed: int = 0,
) -> Evidence:
    """`rows` are on the scale of the source's, and have already lost `absorbed` df."""
    q = basis(nuisance).q
    rows = residual(q, rows)
    data = source.data._replace(rows=rows, unit=np.zeros(len(rows)))
    n = len(rows) - q.shape[1] - absorbed
    reduced = Observations(data, triangular(rows), n, source.names, source.widths, intercept=False)
    return Evidence(reduced, q, clusters, tuple(terms))

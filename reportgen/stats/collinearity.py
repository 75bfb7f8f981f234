"""How far terms overlap: correlations, variance inflation and exact dependencies."""

from dataclasses import dataclass
from math import exp

import numpy as np

from reportgen.stats.basis import Array
from reportgen.stats.fit import Subset, Undefined, Value
from reportgen.stats.observations import Observations
from reportgen.stats.standardise import triangular


@dataclass(frozen=True)
class Inflation:
    """Fox and Monette's generalised VIF, which for one column is the usual 1/(1 − R²)."""

    term: str
    df: int
    vif: Value
    per_df: Value
    """This is VIF^(1/df), which can be read on the scale of a one-column VIF."""


@dataclass(frozen=True)
class Dependency:
    """`lost` columns of `term` are linear combinations of the columns of `others`."""

    term: str
    others: tuple[str, ...]
    lost: int
    whole: bool


def inflations(source: Observations, subset: Subset) -> tuple[Inflation, ...]:
    model = source.basis(subset)
    owner, triangle, inverse = source.owners(subset)[model.kept], model.r, model.inverse

    def log_volume(vectors: Array) -> float:
        return 2 * float(np.log(np.abs(triangular(vectors).diagonal())).sum())

    def inflation(term: int) -> Inflation:
        own, name = owner == term, source.names[term]
        if not (df := int(own.sum())):
            return Inflation(name, 0, Undefined("dependent"), Undefined("dependent"))
        log_vif = log_volume(triangle[:, own]) + log_volume(inverse[own].T)
        return Inflation(name, df, exp(min(log_vif, 700)), exp(log_vif / df))

    return tuple(map(inflation, subset))


def dependencies(source: Observations) -> tuple[Dependency, ...]:
    """Find the data's own dependencies, and not those that too few rows would force on any."""
    everything = source.full.subset
    if source.full.p - source.intercept == source.starts[-1]:
        return ()
    q, triangle, kept = source.basis(everything)
    owner = source.owners(everything)
    searched = kept[-1] if source.full.df_res < 1 else len(owner)
    dependent = np.setdiff1d(np.arange(searched), kept)
    parts = np.linalg.solve(triangle, q.T @ source.r[:, dependent])
    found = []
    for term in np.unique(owner[dependent]).tolist():
        own = owner[dependent] == term
        used = set(owner[kept][np.abs(parts[:, own]).max(axis=1) > 1e-7].tolist()) - {term}
        lost = int(own.sum())
        whole = lost == source.widths[term]
        found.append(Dependency(source.names[term], source.named(sorted(used)), lost, whole))
    return tuple(found)


def correlation(source: Observations, term: int, others: Subset) -> float:
    return _cosine(_span(source, (term,)), _span(source, others))


def correlations(source: Observations, terms: Subset) -> Array:
    """The matrix of correlations of the response, first, and `terms`."""
    spans = [source.r[:, -1:] / np.linalg.norm(source.r[:, -1])]
    spans += [_span(source, (term,)) for term in terms]
    matrix = np.eye(len(spans))
    for i, j in zip(*np.tril_indices(len(spans), -1), strict=True):
        matrix[i, j] = matrix[j, i] = _cosine(spans[i], spans[j])
    return matrix


def _span(source: Observations, subset: Subset) -> Array:
    model = source.basis(subset)
    return model.q * np.sign(model.r.diagonal())


def _cosine(a: Array, b: Array) -> float:
    """Give the signed r of two single columns, or else the greatest canonical correlation."""
    cosines = a.T @ b
    if cosines.size <= 1:
        return float(np.clip(cosines.sum(), -1, 1))
    return float(np.clip(np.linalg.eigvalsh(cosines.T @ cosines)[-1], 0, 1) ** 0.5)

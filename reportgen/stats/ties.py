"""The tie rule: a tie goes to the smaller model, and then to the one with the earlier columns."""

from collections.abc import Callable, Iterable
from math import inf, isclose, log
from typing import Literal, TypeVar

from reportgen.stats.criteria import Criterion
from reportgen.stats.fit import Fit, Source

TIE = 1e-10
"""Figures whose relative difference is smaller than this are equal but for rounding."""

Side = Literal["below", "tied", "above"]
Model = TypeVar("Model")


def tied(a: float, b: float, floor: float = TIE) -> bool:
    """A gap under `floor` also ties. Figures with a unit, such as SS_Res, need a floor of 0."""
    return isclose(a, b, rel_tol=TIE, abs_tol=floor)


def side(value: float, bar: float, floor: float = TIE) -> Side:
    """Say where a value lies against a bar."""
    return "tied" if tied(value, bar, floor) else "below" if value < bar else "above"


def precedence(fit: Fit) -> tuple[object, ...]:
    """Among tied models, the one with the least of these wins."""
    return fit.p, fit.size, fit.subset


def ranked(
    models: Iterable[Model],
    loss: Callable[[Model, float], float],
    precedence: Callable[[Model], tuple[object, ...]],
    count: int,
) -> list[Model]:
    """Return the best `count` models, leaving out any whose loss is infinite.

    `loss` takes a model and a factor by which to multiply its deviance.
    """
    scored = [(value, model) for model in models if (value := loss(model, 1)) < inf]
    scored.sort(key=lambda pair: pair[0])
    order: list[Model] = []
    while len(order) < min(count, len(scored)):
        least, end = scored[len(order)][0], len(order) + 1
        while end < len(scored) and loss(scored[end][1], 1 - TIE) <= least:
            end += 1
        order += sorted((model for _, model in scored[len(order) : end]), key=precedence)
    return order[:count]


def by_criterion(
    fits: Iterable[Fit], criterion: Criterion, source: Source, count: int
) -> list[Fit]:
    def loss(fit: Fit, factor: float) -> float:
        if criterion.needs_rows or factor == 1:
            return criterion.loss(fit, source) + log(factor)
        return criterion.loss(
            Fit(fit.subset, fit.terms, fit.n, fit.p, fit.deviance * factor), source
        )

    return ranked(fits, loss, precedence, count)

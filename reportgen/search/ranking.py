"""The order of models, with ties going to the smaller model and then to the earlier columns."""

from collections.abc import Callable, Iterable
from math import inf, log
from typing import TypeVar

from reportgen.stats.criteria import Criterion
from reportgen.stats.fit import TIE, Fit, Source

Model = TypeVar("Model")


def ranked(
    models: Iterable[Model],
    loss: Callable[[Model, float], float],
    precedence: Callable[[Model], tuple[object, ...]],
    count: int,
) -> list[Model]:
    """Return the best `count` models, leaving out any whose loss is infinite.

    `loss` takes a model and a factor by which to multiply its sum of squares.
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
        return criterion.loss(Fit(fit.subset, fit.terms, fit.n, fit.p, fit.ss_res * factor), source)

    return ranked(fits, loss, lambda fit: (fit.p, fit.size, fit.subset), count)

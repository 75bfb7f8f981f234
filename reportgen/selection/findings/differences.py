"""Methods that differ in how much they ask of a term, or for no known reason."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from reportgen.selection.methods import Selection
from reportgen.selection.rule import break_even
from reportgen.selection.stepping import Path, Step
from reportgen.stats.fit import NestedTest, Undefined
from reportgen.stats.scores import Scores


@dataclass(frozen=True)
class Bar:
    """The statistic, such as F, that a method asks of the disputed terms."""

    method: str
    f: float
    keeps: bool


@dataclass(frozen=True)
class Penalty:
    """Two nested models, between which the methods differ only in how much they ask of a term."""

    kind: ClassVar[str] = "penalty"
    test: NestedTest
    bars: tuple[Bar, ...]
    """They run from the most lenient to the strictest."""
    explains: tuple[str, ...]


@dataclass(frozen=True)
class Difference:
    """A model that differs from the chosen one, for none of the reasons above."""

    kind: ClassVar[str] = "difference"
    methods: tuple[str, ...]
    other: Scores
    chosen: Scores
    adds: tuple[str, ...]
    drops: tuple[str, ...]
    by_penalty: tuple[str, ...]
    """These criteria among `methods` ask more or less of a coefficient than the chooser does."""


def penalties(selection: Selection, chooser: str) -> list[Penalty]:
    """Compare AIC with BIC first, and then the chosen model with each of the others."""
    picks = selection.picks
    pairs = [(picks["bic"], picks["aic"])] if {"aic", "bic"} <= picks.keys() else []
    pairs += [(picks[chooser], fit) for fit, _ in selection.distinct_picks]
    ordered = [sorted(pair, key=lambda fit: fit.p) for pair in pairs]
    nested = {(a.subset, b.subset): (a, b) for a, b in ordered if set(a.subset) < set(b.subset)}
    found = []
    for smaller, larger in nested.values():
        test = selection.source.test(smaller, larger)
        bars = sorted(_bars(selection, test), key=lambda bar: bar.f)
        if {bar.keeps for bar in bars} == {True, False}:
            found.append(Penalty(test, tuple(bars), tuple(bar.method for bar in bars)))
    return found


def _bars(selection: Selection, test: NestedTest) -> Iterator[Bar]:
    """A procedure has a bar only if it really made this comparison, and stopped at it."""
    if isinstance(test.statistic, Undefined):
        return
    for fit, keeps in ((test.smaller, False), (test.larger, True)):
        for method in selection.picked_by(fit):
            outcome = selection.outcomes[method]
            bar = None
            if not isinstance(outcome, Path):
                bar = break_even(selection.source.criteria[method], test, selection.source)
            elif step := _deciding_step(outcome, test):
                bar = selection.rule.bar(test, step.action, selection.source)
            if bar is not None and (test.statistic > bar) == keeps:
                yield Bar(method, bar, keeps)


def _deciding_step(path: Path, test: NestedTest) -> Step | None:
    pair = {test.smaller.subset, test.larger.subset}
    for step in reversed(path.steps):
        if any({step.before.subset, c.after.subset} == pair for c in step.candidates):
            return step
    return None


def differences(selection: Selection, chooser: str, explained: set[str]) -> list[Difference]:
    chosen = selection.picks[chooser]

    def prices_coefficients(method: str) -> bool:
        criterion = selection.source.criteria.get(method)
        return bool(criterion and not criterion.needs_rows and selection.proven(method))

    found = []
    for fit, methods in selection.distinct_picks:
        left = tuple(method for method in methods if method not in explained)
        if fit.subset == chosen.subset or not left:
            continue
        traded = fit.p != chosen.p and prices_coefficients(chooser) and chosen.deviance > 0
        found.append(
            Difference(
                methods=left,
                other=selection.score(fit),
                chosen=selection.score(chosen),
                adds=fit.beyond(chosen),
                drops=chosen.beyond(fit),
                by_penalty=tuple(filter(prices_coefficients, left)) if traded else (),
            )
        )
    return found

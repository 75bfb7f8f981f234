"""How a search that adds one term at a time goes wrong. These need only deviances."""

from dataclasses import dataclass
from itertools import combinations
from math import log
from typing import ClassVar

from reportgen.selection.methods import Selection
from reportgen.selection.stepping import Path, Step
from reportgen.stats.collinearity import correlation
from reportgen.stats.fit import Fit, NestedTest, Subset, Undefined, minus, plus
from reportgen.stats.sources import DataSource

MOST_STAND_INS = 3
REDUNDANT_SHARE = 0.25
"""A stand-in keeps less than this share of its fall in deviance beside what it mimics."""
NEGLIGIBLE = log(0.1)
"""What it keeps has a p-value above this."""
ALIKE = 0.6
"""Its correlation with what it mimics is at least this."""
CLEAR = log(0.01)
"""A story is told only of effects that have a p-value below this."""


@dataclass(frozen=True)
class StandIn:
    """A term that forward selection took early, and that is redundant beside those it mimics."""

    kind: ClassVar[str] = "stand_in"
    term: str
    step: int
    entry: NestedTest
    mimics: tuple[str, ...]
    mimic_columns: int
    correlation: float | None
    later: NestedTest
    """This tests the term when it is added to a model that another method picks."""
    left_out_by: tuple[str, ...]
    missed: tuple[str, ...]
    """Forward selection never takes these of the mimicked terms."""
    explains: tuple[str, ...]


@dataclass(frozen=True)
class Together:
    """Terms that forward selection refuses one by one, though they help as a group."""

    kind: ClassVar[str] = "together"
    separate: tuple[NestedTest, ...]
    joint: NestedTest
    waiting: tuple[str, ...]
    """Hierarchy keeps these terms out until the others are in."""
    found_by: tuple[str, ...]
    explains: tuple[str, ...]


def stand_ins(selection: Selection, chooser: str) -> list[StandIn]:
    forward = selection.paths["forward"]
    if isinstance(forward, Undefined):
        return []
    found = []
    for number, step in enumerate(forward.moves, 1):
        stories = (
            _stand_in(selection, forward, number, step, f) for f in _rivals(selection, chooser)
        )
        if story := next(filter(None, stories), None):
            found.append(story)
        if len(found) == MOST_STAND_INS:
            break
    return found


def _rivals(selection: Selection, chooser: str) -> list[Fit]:
    """List the models to hold forward selection against: the chosen one, then by size."""
    chosen = selection.picks[chooser]
    return [chosen] + [fit for fit, _ in selection.distinct_picks if fit.subset != chosen.subset]


def _stand_in(
    selection: Selection, forward: Path, number: int, step: Step, rival: Fit
) -> StandIn | None:
    source, term, entry = selection.source, step.best.index, step.best.test
    if term in rival.subset or entry.log_p > CLEAR:
        return None
    if not set(selection.space.parents[term]) <= set(rival.subset):
        return None

    def share_kept(subset: Subset) -> float:
        test = source.test(source.fit(subset), source.fit(plus(subset, term)))
        return test.gain / entry.gain

    later = source.test(rival, source.fit(plus(rival.subset, term)))
    if later.larger.df_res < 1 or selection.rule.prefers_larger(later, "remove", source):
        return None
    base, others = step.before.subset, minus(rival.subset, *step.before.subset)
    if later.gain > REDUNDANT_SHARE * entry.gain or later.log_p < NEGLIGIBLE or not others:
        return None
    # Gather the terms that take away most of its effect, until little is left.
    mimics: Subset = ()
    while not mimics or share_kept(plus(base, *mimics)) > _little(later, entry):
        if not (rest := minus(others, *mimics)):
            return None
        held = plus(base, *mimics)
        without = source.additions(held, rest)
        beside = source.additions(plus(held, term), rest)
        gains = [a.deviance - b.deviance for a, b in zip(without, beside, strict=True)]
        mimics = plus(mimics, rest[gains.index(min(gains))])
    r = correlation(source.geometry, term, mimics) if isinstance(source, DataSource) else None
    if r is not None and abs(r) < ALIKE:
        return None
    picks = selection.picks
    return StandIn(
        term=source.names[term],
        step=number,
        entry=entry,
        mimics=source.named(mimics),
        mimic_columns=source.fit(mimics).p - source.null.p,
        correlation=r,
        later=later,
        left_out_by=tuple(method for method, fit in picks.items() if term not in fit.subset),
        missed=source.named(minus(mimics, *forward.fit.subset)),
        explains=tuple(
            m for m in ("forward", "stepwise") if m in picks and term in picks[m].subset
        ),
    )


def _little(later: NestedTest, entry: NestedTest) -> float:
    """The share of its first gain below which a stand-in's effect counts as taken away."""
    return later.gain / entry.gain + 0.05


def together(selection: Selection, chooser: str) -> list[Together]:
    forward = selection.paths["forward"]
    if isinstance(forward, Undefined) or forward.stop != "refused":
        return []
    source, base = selection.source, forward.fit
    separate = {candidate.index: candidate.test for candidate in forward.steps[-1].candidates}
    for rival in _rivals(selection, chooser):
        missed = minus(rival.subset, *base.subset)
        if len(missed) < 2:
            continue
        groups = [*combinations(missed, 2), missed] if len(missed) <= 12 else [missed]
        tests = {group: _joint(selection, base, group) for group in groups}
        if passed := {group: test for group, test in tests.items() if test}:
            group = min(passed, key=lambda group: passed[group].log_p)
            picks = selection.picks
            return [
                Together(
                    separate=tuple(separate[term] for term in group if term in separate),
                    joint=passed[group],
                    waiting=source.named(term for term in group if term not in separate),
                    found_by=tuple(m for m, fit in picks.items() if set(group) <= set(fit.subset)),
                    explains=tuple(m for m in selection.picked_by(base) if m in selection.paths),
                )
            ]
    return []


def _joint(selection: Selection, base: Fit, group: Subset) -> NestedTest | None:
    """The joint test, if it is clear and each of the group earns its place beside the others."""
    source, space = selection.source, selection.space
    subset = plus(base.subset, *group)
    if any(not set(space.parents[term]) <= set(subset) for term in group):
        return None
    joint = source.test(base, source.fit(subset))
    if joint.log_p > CLEAR:
        return None
    removable = [term for term in space.removable(subset) if term in group]
    each = [source.test(fit, joint.larger) for fit in source.removals(subset, removable)]
    return joint if all(selection.rule.prefers_larger(t, "add", source) for t in each) else None

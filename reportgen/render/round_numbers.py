"""Numbers as a sentence for the general reader gives them: 0.60 (0.48 to 0.71), or 23,000."""

from dataclasses import dataclass

from markupsafe import Markup

from reportgen.render.numbers import FIXED_RANGE, Format, as_html, magnitude, trimmed
from reportgen.stats.fit import Undefined
from reportgen.stats.inference.effects import Estimate

GROUPED_FROM = 10_000
"""Smaller values of a variable get no comma, since they may be years."""
MOST_EXTRA_DIGITS = 4
LEAST_RATIO, LEAST_CHANCE = 1e-16, 1e-4


@dataclass(frozen=True)
class Rounding:
    """To a number of decimals, which is negative for tens, hundreds and so on."""

    decimals: int
    digits: int

    def __call__(self, value: float) -> Markup:
        if not FIXED_RANGE[0] < 10.0 ** (self.digits - self.decimals) < FIXED_RANGE[1]:
            return Format(self.digits)(value)
        return as_html(f"{round(value, self.decimals):z,.{max(0, self.decimals)}f}")


def rounding(*values: float, digits: int = 2, size: float | None = None) -> Rounding:
    """`size`, or else the first value, gets its digits, and more if values would look alike."""
    distinct = {float(f"{value:.11e}") for value in values} | {0.0}
    decimals = digits - 1 - magnitude(values[0] if size is None else size)
    for extra in range(MOST_EXTRA_DIGITS):
        if len({round(value, decimals + extra) for value in distinct}) == len(distinct):
            return Rounding(decimals + extra, digits + extra)
    return Rounding(decimals, digits)


@dataclass(frozen=True)
class PrintedChange:
    """A change and its interval, without signs. Each `up` says which way its figure goes."""

    size: Markup
    up: bool
    ends: tuple[tuple[Markup, bool], ...]
    """The end nearer to zero comes first, or the lower where they lie on both sides of it."""

    @property
    def straddles_zero(self) -> bool:
        return len({up for _, up in self.ends}) > 1


def printed_change(change: Estimate, percent: bool) -> PrintedChange:
    unit = 100 if percent else 1
    value = unit * change.value
    ends = [unit * end for end in (change.lower, change.upper) if not isinstance(end, Undefined)]
    ends = [end for end in ends if end != value]
    form = rounding(value, *ends, size=max([abs(value), *(abs(end - value) / 2 for end in ends)]))
    if len(ends) == 2 and ends[0] * ends[1] > 0:
        form = rounding(value, *ends)
        ends.sort(key=abs)

    def printed(figure: float) -> tuple[Markup, bool]:
        return form(abs(figure)) + "%" * percent, figure >= 0

    return PrintedChange(*printed(value), tuple(map(printed, ends)))


@dataclass(frozen=True)
class PrintedRatio:
    size: Markup
    up: bool
    ends: tuple[Markup, ...]
    infinite: bool
    """Whether separation leaves it with no finite estimate."""


def printed_ratio(change: Estimate) -> PrintedRatio:
    """`change` is a share, such as 0.5 for 1.5 times. No figure but 1 is printed as 1."""

    close = -1 / 3 < change.value < 1 / 2

    def printed(share: float) -> Markup:
        ratio = max(1 + share, LEAST_RATIO)
        return rounding(ratio, 1, digits=2 + (1 < ratio < (10 if close else 1.05)))(ratio)

    ends = [end for end in (change.lower, change.upper) if not isinstance(end, Undefined)]
    infinite = change.lower == Undefined("separated")
    return PrintedRatio(
        printed(change.value), change.value > 0, tuple(map(printed, ends)), infinite
    )


def printed_chance(chance: float, *others: float) -> Markup:
    """Print a percentage, which is never 0% or 100%, and which differs from `others`."""
    if not LEAST_CHANCE < chance < 1 - LEAST_CHANCE:
        return Markup("under 0.01%" if chance < 0.5 else "over 99.99%")
    nearest_end, rivals = 100 * min(chance, 1 - chance), [100 * other for other in others]
    decimals = max(0, -magnitude(nearest_end) + (1 <= nearest_end < 10 and chance < 0.5))
    decimals += any(round(rival, decimals) == round(100 * chance, decimals) for rival in rivals)
    return Rounding(decimals, 2)(100 * chance) + "%"


def round_value(value: float, text: bool = False) -> str:
    """A value of a variable, which is already round, as HTML or as plain `text`."""
    if value and not FIXED_RANGE[0] <= abs(value) < FIXED_RANGE[1]:
        digits = Format(6, trim="always").text(value)
    else:
        grouping = "," * (abs(value) >= GROUPED_FROM)
        digits = trimmed(f"{value:z{grouping}.{max(0, 7 - magnitude(value))}f}")
    return digits.replace("-", "−") if text else as_html(digits)

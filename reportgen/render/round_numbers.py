"""Numbers as a sentence for the general reader gives them: 0.60 (0.48 to 0.71), or 23,000."""

from dataclasses import dataclass

from markupsafe import Markup

from reportgen.render.numbers import FIXED_RANGE, Format, as_html, magnitude, trimmed
from reportgen.stats.fit import Undefined
from reportgen.stats.inference.effects import Estimate

GROUPED_FROM = 10_000
"""Smaller values of a variable get no comma, since they may be years."""
MOST_EXTRA_DIGITS = 4


@dataclass(frozen=True)
class Rounding:
    """To a number of decimals, which is negative for tens, hundreds and so on."""

    decimals: int
    digits: int

    def __call__(self, value: float) -> Markup:
        if not FIXED_RANGE[0] < 10.0 ** (self.digits - self.decimals) < FIXED_RANGE[1]:
            return Format(self.digits)(value)
        return as_html(f"{round(value, self.decimals):z,.{max(0, self.decimals)}f}")


def rounding(*values: float, digits: int = 2) -> Rounding:
    """The first value gets its digits, and more if different values would look alike."""
    distinct = {float(f"{value:.11e}") for value in values} | {0.0}
    decimals = digits - 1 - magnitude(values[0])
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
    form = rounding(max([abs(value), *(abs(end - value) / 2 for end in ends)]), value, *ends)
    if len(ends) == 2 and ends[0] * ends[1] > 0:
        form = rounding(value, *ends)
        ends.sort(key=abs)

    def printed(figure: float) -> tuple[Markup, bool]:
        return form(abs(figure)) + "%" * percent, figure >= 0

    return PrintedChange(*printed(value), tuple(map(printed, ends)))


def round_value(value: float, text: bool = False) -> str:
    """A value of a variable, which is already round, as HTML or as plain `text`."""
    if value and not FIXED_RANGE[0] <= abs(value) < FIXED_RANGE[1]:
        digits = Format(6, trim="always").text(value)
    else:
        grouping = "," * (abs(value) >= GROUPED_FROM)
        digits = trimmed(f"{value:z{grouping}.{max(0, 7 - magnitude(value))}f}")
    return digits.replace("-", "−") if text else as_html(digits)

"""How numbers are printed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from math import ceil, floor, isclose, log10
from typing import Literal

from markupsafe import Markup

from reportgen.stats.criteria import CRITERIA
from reportgen.stats.fit import Undefined, Value
from reportgen.stats.ties import TIE

DASH = Markup("–")
FIXED_RANGE = (1e-4, 1e10)
"""Numbers outside this range are printed with a power of ten."""
MOST_DIGITS = 15


def magnitude(value: float) -> int:
    return floor(log10(abs(value))) if value else 0


def significant(value: float, digits: int) -> str:
    """Print at least `digits` significant digits, and every digit before the point."""
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    if not FIXED_RANGE[0] <= abs(float(scientific)) < FIXED_RANGE[1]:
        return scientific
    return f"{value:.{max(0, digits - 1 - magnitude(float(scientific)))}f}"


def trimmed(text: str) -> str:
    mantissa, e, exponent = text.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def is_exactly(text: str, value: float) -> bool:
    """Whether the text gives the value but for the rounding of binary arithmetic."""
    return abs(float(text) - value) <= 1e-15 * abs(value)


def as_tex(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else text


def as_html(text: str) -> Markup:
    mantissa, _, exponent = text.partition("e")
    html = f"{mantissa}×10<sup>{int(exponent)}</sup>" if exponent else text
    return Markup(html.replace("-", "−"))


@dataclass(frozen=True)
class Format:
    """Fixed decimals, or else significant digits. Calling it gives HTML."""

    digits: int
    decimals: int | None = None
    trim: Literal["never", "exact", "always"] = "never"
    """When to drop trailing zeros. "exact" drops them from a value that has no more digits."""
    powers: bool = False
    """Whether to use a power of ten whatever the value, so that a column is of one kind."""

    def text(self, value: float) -> str:
        if self.powers and value:
            text = f"{value:.{self.digits - 1}e}"
        elif self.decimals is None or abs(value) >= FIXED_RANGE[1]:
            text = significant(value, self.digits)
        else:
            text = f"{value:z.{self.decimals}f}"
        exact = self.trim == "exact" and is_exactly(text, value)
        return trimmed(text) if exact or self.trim == "always" else text

    def __call__(self, value: Value | None) -> Markup:
        return DASH if value is None or isinstance(value, Undefined) else as_html(self.text(value))

    def tex(self, value: float) -> str:
        return as_tex(self.text(value))

    def short(self, value: float) -> Markup:
        """Print a threshold as 4, and not as 4.00."""
        return replace(self, trim="exact")(value)

    def given(self, value: float) -> Markup:
        """Print a value from the data as it was written, if that is short."""
        text = trimmed(significant(value, self.digits + 3))
        return as_html(text) if float(text) == value else self(value)

    def bound(self, value: float, upper: bool) -> Markup:
        """Round a bound outwards, so that it is still a bound."""
        places = self.decimals if self.decimals is not None else self.digits - 1 - magnitude(value)
        return self((ceil if upper else floor)(value * 10.0**places) / 10.0**places)

    def finer(self) -> "Format":
        decimals = None if self.decimals is None else self.decimals + 1
        return replace(self, digits=self.digits + 1, decimals=decimals)

    def apart(self, *values: Value | None) -> "Format":
        """Add enough digits that the values which differ can be seen to differ."""
        pairs = pairwise(sorted(_existing(values)))
        distinct = [(a, b) for a, b in pairs if not isclose(a, b, rel_tol=TIE)]
        found = self
        while found.digits < MOST_DIGITS and any(
            found.text(a) == found.text(b) for a, b in distinct
        ):
            found = found.finer()
        return found


@dataclass(frozen=True)
class Figures:
    """The formats of one document."""

    digits: int
    answers: tuple[tuple[float, Format], ...] = ()
    """In a key, these are a problem's answers, each with the format in which it is marked."""

    def like_answers(self, form: Format, *values: Value | None) -> Format:
        """Add digits to a format, so that the working shows an answer as fully as the key does."""
        for answer, own in self.answers:
            if own.trim == "never" and any(
                isclose(value, answer, rel_tol=TIE) for value in _existing(values)
            ):
                while form.digits < MOST_DIGITS and _places(form, answer) < _places(own, answer):
                    form = form.finer()
        return form

    @property
    def plain(self) -> Format:
        return Format(self.digits)

    @property
    def rough(self) -> Format:
        return Format(max(2, self.digits - 1))

    def exactly(self, digits: int) -> Format:
        return Format(digits)

    @property
    def brief(self) -> Format:
        """This suits values as they were given."""
        return Format(self.digits + 2, trim="always")

    @property
    def amount(self) -> Format:
        """This suits sums of squares, which readers subtract."""
        return Format(self.digits + 1, trim="exact")

    @property
    def statistic(self) -> Format:
        """This suits F, t, Cp, AIC and others that are read on an absolute scale."""
        return Format(self.digits, max(1, self.digits - 2))

    def f(self, value: Value, bar: float | None = None) -> Format:
        """Show two digits of an F, however small it is, and which side of `bar` it lies on."""
        form = self.statistic
        if not isinstance(value, Undefined) and 1e-4 <= value < 0.1:
            form = Format(self.digits, max(self.digits - 2, 1 - magnitude(value)))
        return self.like_answers(form, value).apart(value, bar)

    def criterion(self, key: str, *values: Value | None) -> Format:
        """Choose a format that tells these values of one criterion apart."""
        scale = CRITERIA[key].scale
        if scale == "squares":
            form = self.column(values)
        else:
            form = self.share(*values) if scale == "share" else self.statistic
        return self.like_answers(form, *values).apart(*values)

    def correlation(self, r: float) -> Markup:
        return Format(2, 2).apart(abs(r), 1.0)(r)

    def leverage(self, h: float) -> Markup:
        return (Format(2) if 0 < h < 0.005 else self.share(h))(h)

    def share(self, *values: Value | None) -> Format:
        """Choose a format for R² and its kin, in which no value below 1 is rounded to 1."""
        below_one = [value for value in _existing(values) if value < 1]
        base = self.like_answers(Format(self.digits, max(2, self.digits - 1)), *values)
        return base.apart(max(below_one), 1.0) if below_one else base

    def column(self, values: Iterable[Value | None], extra: int = 1) -> Format:
        """Choose decimals that give the least value its digits, unless the range is too wide."""
        sizes = [abs(value) for value in _existing(values) if value]
        digits = max(1, self.digits + extra)
        if not sizes:
            return Format(digits, 0)
        least = max(min(sizes), max(sizes) / 100)
        if not FIXED_RANGE[0] <= max(sizes) < FIXED_RANGE[1]:
            return Format(digits, powers=True)
        if max(sizes) > 1e5 * min(sizes) or least < 1e-3:
            return Format(digits)
        decimals = max(0, digits - 1 - magnitude(least), 1 - magnitude(min(sizes)))
        # Figures that were given to two decimals are not shown to four.
        enough = (d for d in range(decimals) if all(is_exactly(f"{s:.{d}f}", s) for s in sizes))
        return Format(digits, next(enough, decimals))

    def level(self, values: Iterable[Value | None], extra: int = 0) -> Format:
        """Choose decimals that give the greatest value its digits, as suits residuals."""
        greatest = max(map(abs, _existing(values)), default=0)
        if not 1e-3 <= greatest < FIXED_RANGE[1]:
            return self.plain
        return Format(self.digits, max(0, self.digits + extra - 1 - magnitude(greatest)))

    def p(self, value: Value, *against: float) -> Markup:
        """Print a p-value, kept apart from the thresholds that it is held `against`."""
        if isinstance(value, Undefined):
            return DASH
        if value > 0.999 and max(against, default=0) < 0.999:
            return Markup("&gt;&#8239;0.999")
        if value < min((1e-4, *against)):
            return Markup("&lt;&#8239;") + self.brief(min((1e-4, *against)))
        return Format(2, max(3, 1 - magnitude(value) if value >= 1e-3 else 4)).apart(
            value, *against
        )(value)

    def p_is(self, value: Value, *against: float) -> Markup:
        """Print what follows the letter p: "= 0.012", or "< 0.0001"."""
        printed = self.p(value, *against)
        return printed if printed.startswith(("&lt;", "&gt;")) else Markup("=&nbsp;") + printed

    def percent(self, value: float, exact: bool = False) -> Markup:
        """Print a share as a percentage, which is never rounded to 0% or 100%."""
        if exact:
            return self.brief(100 * value) + "%"
        nearest_end = 100.0 if value > 0.5 else 0.0
        return Format(2, 0).apart(100 * value, nearest_end)(100 * value) + "%"

    def count(self, value: int) -> Markup:
        return Markup(f"{value:,}") if value < 10**12 else Format(2)(value)


def _places(form: Format, value: float) -> int:
    """Give the place of the last digit, counted from the point, with no zero trimmed."""
    return -int(Decimal(replace(form, trim="never").text(value)).as_tuple().exponent)


def _existing(values: Iterable[Value | None]) -> list[float]:
    return [value for value in values if value is not None and not isinstance(value, Undefined)]

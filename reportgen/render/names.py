"""What terms are called on the page. Users' text stays text in each form."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from unicodedata import east_asian_width

from markupsafe import Markup, escape

from reportgen.render.mathematics import literal

SYMBOL = re.compile(r"([A-Za-z])([0-9]{0,3})")
"""Names such as y and x4 are set as mathematics."""


@dataclass(frozen=True)
class Names:
    """Calling it gives one name as HTML."""

    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    def text(self, name: str) -> str:
        """The label of a term, or of a factor's coefficient such as `tillage[Light]`."""
        term, bracket, level = name.partition("[")
        return self.labels.get(name) or self.labels.get(term, term) + bracket + level

    def unit(self, name: str) -> str:
        return self.units.get(name, "")

    def __call__(self, name: str) -> Markup:
        if symbol := SYMBOL.fullmatch(text := self.text(name)):
            letter, index = symbol.groups()
            return Markup(
                f"<var>{letter}<sub>{index}</sub></var>" if index else f"<var>{letter}</var>"
            )
        return escape(text)

    def tex(self, name: str) -> str:
        if symbol := SYMBOL.fullmatch(text := self.text(name)):
            letter, index = symbol.groups()
            return f"{letter}_{{{index}}}" if index else letter
        return literal(text)

    def fitted_tex(self, name: str) -> str:
        """Put a hat on the name or, where that would be too wide to read, the word "fitted"."""
        tex = self.tex(name)
        if SYMBOL.fullmatch(self.text(name)):
            return rf"\hat{{{tex[0]}}}{tex[1:]}"
        return rf"\widehat{{{tex}}}" if len(self.text(name)) <= 6 else literal("fitted ") + tex

    def described(self, name: str) -> Markup:
        """Give the file's own name, with its label and unit."""
        label = f": {self.labels[name]}" if name in self.labels else ""
        return escape(name + label + (f", in {self.units[name]}" if name in self.units else ""))

    def series(self, names: Iterable[str], most: int = 12, last: str = "and") -> Markup:
        """List names for a sentence: "a, b and c"."""
        return series(map(self, names), most, last)

    def commas(self, names: Iterable[str]) -> Markup:
        """List names for a table: "a, b, c"."""
        return Markup(", ").join(map(self, names))


def length_in_letters(text: str) -> int:
    """East Asian letters count twice, as they are twice as wide."""
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def series(items: Iterable[object], most: int = 12, last: str = "and") -> Markup:
    shown = [escape(item) for item in items]
    if len(shown) > most + 1:
        shown[most:] = [escape(f"{len(shown) - most:,} more")]
    if len(shown) < 2:
        return Markup().join(shown)
    return Markup("{} {} {}").format(Markup(", ").join(shown[:-1]), last, shown[-1])

"""What a student meant by a typed cell. Where that is not plain, nothing is returned.

templates/handout/check.js reads the practice page's answers by the same rules, and one table of
cases in the tests holds both to them.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from math import isfinite
from string import ascii_lowercase

from reportgen.handout.record.scheme import ExpectedModel, ExpectedOption

LONGEST_CELL = 1000
NO_ANSWER = ("", "-", "--", "?", "na", "n/a")
NO_TERMS = ("none", "no terms", "null", "null model", "empty", "nothing", "intercept only", "∅")
ALL_TERMS = ("all", "all terms", "full", "full model", "the full model")

_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+")
_NAME_BEFORE = re.compile(r"^(\[1\] ?|([^\W\d][^=≈:]*)?[=≈:] ?|~ ?|about |approx\.? )")
_POWER_OF_TEN = re.compile(r" ?(?:[x×*·]|\\times) ?10 ?(?:\^|\*\*) ?[({]?([-+]?[0-9]+)[)}]?$")
_NUMBER = re.compile(r"([-+]?) ?[$€£]?([0-9.,' ]*[0-9]\.?)(e[-+]?[0-9]+)?( ?%)?")
_FORMULA = re.compile(r"^(?:lm\( ?(?:formula ?= ?)?)?[^~]*~(.*?)(?:, ?data ?=.*)?$")
_FILLER = re.compile(r"""[ ,;+&(){}\[\]"'`$]|\.$|c\(|(?:and|only|alone|intercept|1)(?!\w)""")


def plain(text: str) -> str:
    """The text without what a keyboard or a spreadsheet adds. Case is kept."""
    text = _SUPERSCRIPTS.sub(lambda power: "^" + power[0], text)
    text = re.sub("[−–—‐‑]", "-", unicodedata.normalize("NFKC", text))
    return " ".join(re.sub("[‘’]", "'", re.sub("[“”]", '"', text)).split()).removeprefix("'")


def is_blank(text: str) -> bool:
    return plain(text).lower() in NO_ANSWER


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that a student uses, if their other numbers leave no doubt."""
    sure = re.compile(r"-?(?:0([.,])[0-9]+|[0-9]+([.,])(?:[0-9]{1,2}|[0-9]{4,}))")
    marks = {found[1] or found[2] for cell in cells if (found := sure.fullmatch(plain(cell)))}
    return marks.pop() if len(marks) == 1 else ""


def read_number(text: str, units: Collection[str] = (), mark: str = "") -> tuple[float, ...]:
    """Every number that the text may mean. There are two for 1,234, unless `mark` settles it."""
    text = _NAME_BEFORE.sub(
        "", plain(text).lower().lstrip("$") if text.count("$") == 2 else plain(text).lower()
    )
    text = _POWER_OF_TEN.sub(r"e\1", _without_units(text.rstrip("$"), units))
    if fraction := re.fullmatch(r"([^/⁄%]+)[/⁄]([^/⁄%]+)", text):
        tops, bottoms = (_decimals(side.strip(), mark) for side in fraction.groups())
        values = tuple(top / bottom for top in tops for bottom in bottoms if bottom)
    else:
        values = _decimals(text, mark)
    return values if all(map(isfinite, values)) else ()


def _without_units(text: str, units: Collection[str]) -> str:
    """Only the handout's own units go, since another word may change the number, as "k" does."""
    known = sorted({plain(unit).lower() for unit in units} - {"%", ""}, key=len, reverse=True)
    unit = "|".join(map(re.escape, known))
    pattern = rf"(?<=[0-9]) ?\(?(?:{unit})\)?(?:\^2)?(?: ?(?:/|per) ?\(?(?:{unit})\)?)?$"
    return re.sub(pattern, "", text) if known else text


def _decimals(text: str, mark: str) -> tuple[float, ...]:
    if not (found := _NUMBER.fullmatch(text)):
        return ()
    sign, digits, exponent, percent = found.groups("")
    readings: dict[str, str] = {}
    for point, separators in ((".", ",' "), (",", ".' ")):
        whole, _, decimals = digits.partition(point)
        grouped = rf"[0-9]*|[1-9][0-9]{{0,2}}([{separators}])[0-9]{{3}}(?:\1[0-9]{{3}})*"
        if re.fullmatch(grouped, whole) and re.fullmatch("[0-9]*", decimals):
            readings[point] = f"{sign}{re.sub('[^0-9]', '', whole) or 0}.{decimals or 0}{exponent}"
    # Software prints a point, so a point is doubted only from someone who writes commas.
    if "." in readings and (mark == "." or ("." in digits and mark != ",")):
        readings.pop(",", None)
    elif "," in readings and "," in digits and mark == ",":
        readings.pop(".", None)
    return tuple(dict.fromkeys(float(r) / (100 if percent else 1) for r in readings.values()))


def read_terms(text: str, expected: ExpectedModel) -> frozenset[str] | None:
    """The candidates that the text lists, in any order, as a list or as a formula."""
    names = {name: name for name in expected.candidates}
    text = plain(text)
    if formula := _FORMULA.match(text):
        text = formula[1].strip()
        if (shorthand := text.rstrip(" )")) in (".", "1"):
            return frozenset(names if shorthand == "." else ())
    for fold in (str, str.lower):
        spellings: dict[str, set[str]] = {}
        for spelling, name in (expected.spellings | names).items():
            spellings.setdefault(fold(plain(spelling)), set()).add(name)
        unique = {spelling: min(meant) for spelling, meant in spellings.items() if len(meant) == 1}
        if (terms := _listed(fold(text), unique)) is not None:
            return terms
    words = text.lower().strip(" .()")
    return frozenset(names) if words in ALL_TERMS else frozenset() if words in NO_TERMS else None


def _listed(text: str, spellings: dict[str, str]) -> frozenset[str] | None:
    """A name must end where a word does, except that x1x2 is the textbook's way to list two."""
    longest_first = sorted(filter(None, spellings), key=len, reverse=True)
    joins = "" if any(":" in name for name in spellings) else r"|(?<=[0-9])(?=[^\W\d_][0-9])"
    name = re.compile(rf"({'|'.join(map(re.escape, longest_first))})(?:(?!\w){joins})")
    found, at = set(), 0
    while at < len(text):
        if term := name.match(text, at):
            found.add(spellings[term[1]])
        if not (step := term or _FILLER.match(text, at)):
            return None
        at = step.end()
    is_empty = re.fullmatch(r"\(?intercept\)?|[({] ?[)}]", text)
    return frozenset(found) if found or is_empty else None


def read_option(text: str, expected: ExpectedOption) -> int | None:
    """The position of the option that the text names, by its words or its letter."""

    def fold(words: str) -> str:
        return re.sub(r"^model |[ $]|\.$", "", plain(words).lower())

    if plain(text) == plain(expected.text):
        return expected.correct
    options = [fold(option) for option in expected.options]
    meant = {at for at, option in enumerate(options) if option == fold(text)}
    letter = re.fullmatch(r"\(?([a-z])(?:[).:](.*))?", fold(text))
    if expected.lettered and letter and (at := ascii_lowercase.index(letter[1])) < len(options):
        meant |= {at} if letter[2] in (None, "", options[at]) else set()
    return meant.pop() if len(meant) == 1 else None

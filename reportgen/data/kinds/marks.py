"""The marks that stand for a missing value."""

from collections.abc import Collection

from reportgen.config.reading import ReadingSettings

_ANYWHERE = frozenset(
    {
        "NA",
        "na",
        "N/A",
        "N/a",
        "n/a",
        "N.A.",
        "n.a.",
        "<NA>",
        "NaN",
        "nan",
        "NaT",
        "NULL",
        "null",
        "\\N",
    }
    | {".", "?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
    | {"#NV", "#WERT!"}
)
_DASHES = {"-", "--", "–", "—"}
# These could be levels: sodium, the low setting of a factor, an answer in a survey.
USUAL = _ANYWHERE | (
    {"Na", "n.a", "NAN", "Nan", "Null", "-nan", "missing", "Missing", "MISSING"}
    | _DASHES
    | {"*", "..", "...", "…"}
)


def among_levels(levels: Collection[str], settings: ReadingSettings) -> frozenset[str]:
    """A dash is a level where it is one of two, or has a plus beside it."""
    dash_is_level = len(levels) <= 2 or any("+" in level for level in levels)
    return _adjusted(_ANYWHERE if dash_is_level else _ANYWHERE | _DASHES, settings)


def among_numbers(settings: ReadingSettings) -> frozenset[str]:
    return _adjusted(USUAL, settings)


def as_numbers(marks: Collection[str]) -> list[float]:
    """The marks that are numbers, so that -999 also covers -999.0."""
    numbers = []
    for mark in marks:
        try:
            numbers.append(float(mark))
        except ValueError:
            continue
    return numbers


def _adjusted(usual: frozenset[str], settings: ReadingSettings) -> frozenset[str]:
    return usual.difference(settings.not_missing).union(settings.missing)

"""Matching a typed name to a column."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from reportgen.data.table import Table
from reportgen.errors import ReportgenError, nearest

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u2060\ufeff]")


def tidy(text: str) -> str:
    """The text as a reader sees it: single spaces, composed accents, nothing invisible."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def fold(text: str) -> str:
    """What is left of a name when case and spacing are forgiven."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def words(name: str) -> list[str]:
    """The words of a name such as `PatientID` or `visit_date`, in lower case."""
    return re.findall(r"[^\W_]+|[#№]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def shorten(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def matches(name: str, known: Collection[str]) -> list[str]:
    """The name itself if it is known, or else all that differ only in case and spacing."""
    if tidy(name) in known:
        return [tidy(name)]
    folded = fold(name)
    return [option for option in known if fold(option) == folded]


def all_matches(names: Iterable[str], known: Collection[str]) -> set[str]:
    return {match for name in names for match in matches(name, known)}


def find_column(table: Table, name: str) -> str:
    columns = table.columns
    found = matches(name, columns)
    if not found:
        _refuse_dummy(table, name)
        raise ReportgenError(
            f'{table.name} has no column "{shorten(name)}". {nearest(name, columns)}'
        )
    if len(found) > 1:
        raise ReportgenError(
            f'"{name}" could be column "{found[0]}" or "{found[1]}" of {table.name}.\n'
            "Spell it as the file does."
        )
    return found[0]


def _refuse_dummy(table: Table, name: str) -> None:
    for factor, reading in table.readings.items():
        if matches(name, reading.dummies):
            raise ReportgenError(
                f"`dummies` makes column {name} of {table.name} a level of {factor}.\n"
                f"Name {factor} in its place, or take it out of `dummies`."
            )

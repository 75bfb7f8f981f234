"""The levels of a factor: their order, and which spellings are one word."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from reportgen.data.kinds.marks import as_numbers
from reportgen.data.names import fold

_SHORT_WORDS = {"no", "on", "up", "ja", "si", "sí", "да"}


class Spellings(NamedTuple):
    merged: dict[str, str]
    """Each rarer spelling of a word, and the commonest one."""
    kept_apart: list[str]
    """Codes that differ only in case."""


def in_order(levels: Collection[str]) -> list[str]:
    """By value if all are numbers, or else alphabetically."""
    if len(numbers := as_numbers(levels)) == len(levels):
        return [level for _, level in sorted(zip(numbers, levels, strict=True))]
    return sorted(levels, key=lambda level: (level.casefold(), level))


def key(level: str) -> str:
    """What different spellings of one word share."""
    return fold(level).removesuffix(".")


def compare_spellings(counts: Mapping[str, int]) -> Spellings:
    groups = defaultdict(list)
    for level in sorted(counts):
        groups[key(level)].append(level)
    found = Spellings({}, [])
    for group in groups.values():
        if len(group) > 1 and are_one_word(group):
            usual = max(group, key=counts.__getitem__)
            found.merged.update({level: usual for level in group if level != usual})
        elif len(group) > 1:
            found.kept_apart.extend(group)
    return found


def are_one_word(spellings: Collection[str]) -> bool:
    """Case carries meaning in codes: genotypes (Aa, AaBb), ratings (Aaa), treatments (aBc)."""
    letters = re.sub(r"[\W\d]", "", key(min(spellings)))
    if len(letters) < 3:
        return letters in _SHORT_WORDS
    if re.fullmatch(r"((.)\2+)+", letters):
        return False
    odd_case = any(s not in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in spellings)
    return len(letters) > 4 or not odd_case

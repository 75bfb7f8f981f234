"""A header of several rows, in which one cell may head several columns."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, zip_longest


def is_complete(names: Sequence[str], used: Collection[int]) -> bool:
    """Whether each used column has a name of its own. The first may be the rows' names."""
    filled = [name for name in names if name]
    named = all(j < len(names) and names[j] for j in used if j != min(used))
    return named and len(set(filled)) == len(filled)


def combine(rows: Sequence[Sequence[str]]) -> list[str]:
    """Each column's lowest name, with as many of the headings over it as tell it from the rest.

    A heading reaches to the right until the next, as a merged cell does once it is saved.
    """
    columns = list(zip_longest(*rows, fillvalue=""))
    headings: list[list[str]] = [
        list(accumulate(row, lambda left, cell: cell or left)) for row in zip(*columns, strict=True)
    ]
    names = [next(filter(None, reversed(cells)), "") for cells in columns]
    for over in reversed(headings[:-1]):
        uses = Counter(names)
        names = [
            f"{heading} {name}".strip() if name and uses[name] > 1 and heading != name else name
            for heading, name in zip(over, names, strict=True)
        ]
    return names

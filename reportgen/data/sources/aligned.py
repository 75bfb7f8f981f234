"""Text whose columns are set apart by spaces, which may also occur inside names and values."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from statistics import median_high

import numpy as np

from reportgen.data.sources.file_rows import CellKind, kind

Splitter = Callable[[str], list[str]]

_RULE_OR_NOTE = re.compile(r"[\W_]+$|\w+: |\* [^\W\d]")


def at_spaces(line: str) -> list[str]:
    return re.findall(r'"[^"]*"|\S+', line) if '"' in line else line.split()


def is_aligned(lines: Sequence[str]) -> bool:
    """Names and sentences have spaces too, so there must be numbers or wide gaps between them."""
    unquoted = (re.sub(r'(?<!\S)"[^"]*"(?!\S)', "", line) for line in lines)
    delimited = sum(bool(re.search(r"[;|]|\D,|,\D", line)) for line in unquoted)
    spaced = sum(bool(_count_numbers(line)) or "  " in line.strip() for line in lines)
    return 2 * delimited <= len(lines) <= 3 * spaced


def choose_splitter(lines: Sequence[str]) -> Splitter:
    """The first way that gives the header and each row the same number of cells."""
    table = _table_lines(lines)
    if len(table) < 2:
        return at_spaces
    header, *rows = table
    cuts = _gutters(header, rows)
    splitters: list[Splitter] = [at_spaces, _at_wide_gaps, partial(_at_positions, cuts)]
    # Counts of words can agree by chance, so positions come first where a program set them.
    if len(set(map(len, table))) == 1 or not _at_positions(cuts, header)[0]:
        splitters.insert(0, splitters.pop())
    for split in splitters:
        cells = list(map(split, rows))
        same_width = {len(row) for row in cells} == {len(split(header))} != {1}
        if same_width and all(_count_numbers(cell) < 2 for row in cells for cell in row):
            return split
    return at_spaces


def _table_lines(lines: Sequence[str]) -> list[str]:
    """The header and the rows, without titles, rules and notes."""
    lines = [line for line in lines if not _RULE_OR_NOTE.match(line)]
    usual = median_high(map(_count_numbers, lines or [""]))
    length = median_high(map(len, lines or [""]))
    even = [line for line in lines if len(line) == length]
    if 3 * len(even) > 2 * len(lines) and not _count_numbers(even[0]):
        return even
    data = [i for i, line in enumerate(lines) if i and 2 * _count_numbers(line) >= usual]
    return [lines[i] for i in (data[0] - 1, *data)] if data else []


def _count_numbers(text: str) -> int:
    return sum(kind(word) is CellKind.NUMBER for word in at_spaces(text))


def _at_wide_gaps(line: str) -> list[str]:
    return re.split(r"\s{2,}|\t", line.strip())


def _gutters(header: str, rows: Sequence[str]) -> list[int]:
    """Where each column starts. Every line has a space there, and each has a name and values."""
    table = [line.expandtabs().rstrip() for line in (header, *rows)]
    if not any("  " in line for line in table):
        return [0]
    width = max(map(len, table))
    ink = np.array([list(line.ljust(width)) for line in table]) != " "
    edges = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False))
    starts, stops = edges[::2].tolist(), edges[1::2].tolist()
    named = [i for i, start in enumerate(starts) if ink[0, start : stops[i]].any()]
    if named[0] and len({line[: starts[named[0]]] for line in table}) == len(table):
        named.insert(0, 0)
    flush_right = all(len(line) == width for line in table)
    cuts = [0]
    for left, right in pairwise(named):
        # A stretch with no name is part of a value, such as "New" before "York".
        gaps = sorted(range(left + 1, right + 1), reverse=not flush_right)
        start = starts[max(gaps, key=lambda i: starts[i] - stops[i - 1])]
        if ink[1:, cuts[-1] : start].any() and ink[1:, start:].any():
            cuts.append(start)
    return cuts


def _at_positions(cuts: Sequence[int], line: str) -> list[str]:
    """A cut that falls inside a word moves to its start, for values that grow to the left."""
    line = line.expandtabs()
    moved = [line.rfind(" ", 0, cut) + 1 if line[cut : cut + 1].strip() else cut for cut in cuts]
    return [line[start:stop].strip() for start, stop in pairwise([*moved, len(line)])]

"""Joining dummy columns, each 1 in the rows of one level, into the factor that they code."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.cells import Cells, ReadOptions
from reportgen.data.kinds.columns import Column
from reportgen.data.kinds.numbers import spell, text_of
from reportgen.data.names import fold, matches, shorten, tidy
from reportgen.data.table import Note, Reading, Table
from reportgen.errors import ReportgenError, nearest

OTHER = "(other)"
"""The level of the rows in which every dummy is 0."""
_TRUTHS = {"1": 1.0, "true": 1.0, "yes": 1.0, "0": 0.0, "false": 0.0, "no": 0.0}


def with_dummies_joined(
    typed: Mapping[str, Column], cells: Cells, request: ReadOptions
) -> dict[str, Column]:
    """Each set in the setting `dummies` gives way to one column of levels, in its first's place."""
    owners: dict[str, str] = {}
    factors: dict[str, Column] = {}
    for key, patterns in request.settings.dummies.items():
        name = tidy(key)
        like = request.like.get(name)
        if like:
            members = _later_members(name, patterns, typed, like)
        else:
            members = _members(name, patterns, typed, cells.source)
        for member in members:
            if owners.setdefault(member, name) != name:
                raise ReportgenError(
                    f"`dummies` lists column {member} under both {owners[member]} and {name}.\n"
                    "Take it out of one of them."
                )
        if members:
            factors[name] = _factor(name, members, typed, cells, like)
    names = dict.fromkeys(owners.get(name, name) for name in typed)
    return {name: factors.get(name) or typed[name] for name in names}


def _matching(pattern: str, columns: Collection[str]) -> list[str]:
    """A name, or a pattern in which * stands for any text."""
    if (found := matches(pattern, columns)) or "*" not in pattern:
        return found
    start, _, end = _spaced(pattern).partition("*")
    return [c for c in columns if _spaced(c).startswith(start) and _spaced(c).endswith(end)]


def _spaced(name: str) -> str:
    """Case is forgiven, and a space for an underscore, but x_* is not to match xmas."""
    return tidy(name).casefold().replace("_", " ")


def _members(
    name: str, patterns: Sequence[str], columns: Collection[str], source: str
) -> dict[str, str]:
    """The level that each dummy stands for."""
    found: list[str] = []
    for pattern in patterns:
        if not (matching := _matching(pattern, columns)):
            raise ReportgenError(
                f'{source} has no column "{shorten(pattern)}", which `dummies` lists under {name}. '
                + nearest(pattern, columns)
            )
        found += matching
    if name in columns and name not in found:
        raise ReportgenError(
            f"{source} already has a column {name}, so `dummies` cannot give that name to a term.\n"
            "Choose another name, or use that column and exclude the dummies."
        )
    levels = {member: _level(member, name, patterns) for member in found}
    return levels if len(set(levels.values())) == len(levels) else {m: m for m in levels}


def _later_members(
    name: str, patterns: Sequence[str], columns: Collection[str], like: Reading
) -> dict[str, str]:
    """A later file may lack a dummy, have one more, or give the levels in a single column."""
    known = {
        column: level for dummy, level in like.dummies.items() for column in matches(dummy, columns)
    }
    if not known and matches(name, columns):
        return {}
    found = [c for pattern in patterns for c in _matching(pattern, columns) if c != name]
    return {member: _level(member, name, patterns) for member in found} | known


def _level(dummy: str, name: str, patterns: Sequence[str]) -> str:
    """What is left of region_north without the name of its factor, or the start of its pattern."""
    for start in (*(tidy(p).partition("*")[0] for p in patterns if "*" in p), name):
        rest = dummy[len(start) :]
        inside_a_word = start[-1:].isalpha() and rest[:1].islower()
        if dummy[: len(start)].casefold() == start.casefold() and not inside_a_word:
            return re.sub(r"^[_.:= ]+|^-(?!\d)", "", rest) or dummy
    return dummy


def _factor(
    name: str,
    members: Mapping[str, str],
    typed: Mapping[str, Column],
    cells: Cells,
    like: Reading | None,
) -> Column:
    """In a later file, a bad dummy stops the run only if the model uses its factor."""
    levels, reading = [*members.values(), OTHER], like or Reading("levels", dummies=members)
    try:
        codes = _codes(name, {member: typed[member] for member in members}, cells)
        if like and (codes == len(members)).any():
            _refuse_absent_dummies(name, like, levels, cells.source)
    except ReportgenError as error:
        if like is None:
            raise
        return Column(np.full(len(cells.places), np.nan), fault=str(error), reading=reading)
    values = pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object))
    zero_rows = int((codes == len(members)).sum())
    notes = (note for member in members for note in typed[member].ledger)
    ledger = [replace(n, facts=n.facts | {"columns": (name,)}) for n in notes if "marks" in n.facts]
    joined = Note("dummies", {"column": name, "dummies": tuple(members), "zero_rows": zero_rows})
    return Column(values.remove_unused_categories(), ledger=(*ledger, joined), reading=reading)


def _codes(name: str, dummies: Mapping[str, Column], cells: Cells) -> NDArray[np.intp]:
    """Each row's dummy by position, one more if it has none, and -1 if a gap leaves that open."""
    values = np.column_stack([_indicator(d, column, name, cells) for d, column in dummies.items()])
    ones = values == 1
    for row in np.flatnonzero(ones.sum(axis=1) > 1)[:1]:
        first, second, *_ = np.array(list(dummies))[ones[row]]
        raise ReportgenError(
            f"{cells.where(row)}: {first} and {second} are both 1, so they cannot be levels of one "
            f"factor, {name}.\nCorrect the row, or take one of them out of `dummies`."
        )
    without_one = np.where(np.isnan(values).any(axis=1), -1, len(dummies))
    return np.where(ones.any(axis=1), ones.argmax(axis=1), without_one)


def _indicator(dummy: str, column: Column, name: str, cells: Cells) -> NDArray[np.float64]:
    """A column of 0 and 1, true and false, or yes and no."""
    if column.fault:
        raise ReportgenError(column.fault)
    positions, distinct = pd.factorize(column.values)
    texts = list(map(text_of, np.asarray(distinct).tolist()))
    truths = [_truth(text, column.reading.codes) for text in texts]
    if None in truths:
        bad = truths.index(None)
        raise ReportgenError(
            f'{cells.where(int((positions == bad).argmax()))}: "{shorten(texts[bad])}" in column '
            f"{dummy} is neither 0 nor 1, but `dummies` lists that column under {name}.\n"
            "Correct the cell, or take the column out of `dummies`."
        )
    return np.array([*truths, np.nan], dtype=np.float64)[positions]


def _truth(value: str | float, codes: Mapping[str, float]) -> float | None:
    """A value label such as "North" stands for its code, unless it says yes or no itself."""
    text = text_of(value)
    return _TRUTHS.get(fold(text), _TRUTHS.get(spell(codes[text])) if text in codes else None)


def _refuse_absent_dummies(name: str, like: Reading, levels: Collection[str], source: str) -> None:
    for dummy in (dummy for dummy, level in like.dummies.items() if level not in levels):
        raise ReportgenError(
            f"{source} has no column {dummy}, so a row in which the other dummies of {name} are 0 "
            "has no level.\nAdd that column."
        )


def likely_dummies(table: Table) -> Iterator[tuple[str, list[str]]]:
    """Columns of 0 and 1, such as region_north and region_south, that are never 1 together."""
    by_stem: dict[str, list[str]] = {}
    for name in table.columns:
        if len(parts := re.split(r"[_.:=]", name, maxsplit=1)) == 2 and all(parts):
            by_stem.setdefault(parts[0], []).append(name)
    for stem, names in by_stem.items():
        if len(names) > 1 and stem not in table.columns and _exclude_each_other(table, names):
            yield stem, names


def _exclude_each_other(table: Table, names: Sequence[str]) -> bool:
    ones = np.zeros(len(table.rows))
    for name in names:
        positions, distinct = pd.factorize(table.frame[name])
        truths = [_truth(value, table.readings[name].codes) for value in distinct[:3].tolist()]
        if len(truths) != 2 or set(truths) != {0, 1}:
            return False
        ones += positions == truths.index(1)
    return bool(ones.max() == 1)

"""Settling each column's type: numbers, levels, or numbers with a cell that needs mending."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.config.reading import ReadingSettings
from reportgen.data.cells import Cells
from reportgen.data.kinds import durations, faults, levels, marks, numbers, sentinels
from reportgen.data.kinds.roles import holds_codes, is_id_name, is_unit_name
from reportgen.data.names import tidy
from reportgen.data.table import Note, Reading

FEW = 12
"""Up to this many distinct values may be the levels of a factor, though some are numbers."""
_LEVELS, _NUMBERS = Reading("levels"), Reading("numbers")


@dataclass(frozen=True)
class Column:
    values: NDArray[np.float64] | pd.Categorical
    numbers: NDArray[np.float64] | None = None
    """For a column that is meant to be numeric, those of its cells that are."""
    ledger: tuple[Note, ...] = ()
    fault: str | None = None
    mixed: bool = False
    """Whether it has too many bad cells for them to be slips."""
    reading: Reading = _LEVELS


class Distinct(NamedTuple):
    """A column of text as its distinct values."""

    codes: NDArray[np.intp]
    """Each row's position in `values`, or -1 if its cell is empty."""
    values: list[str]

    @classmethod
    def of(cls, column: pd.Series) -> "Distinct":
        codes, values = pd.factorize(column)
        numeric = column.dtype == np.float64
        return cls(codes, list(map(numbers.spell, values)) if numeric else values.tolist())

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def renamed(self, names: list[str]) -> "Distinct":
        """Values that get the same name become one, and those named "" become empty."""
        if names == self.values and "" not in names:
            return self
        positions = {"": -1}
        moves = [positions.setdefault(name, len(positions) - 1) for name in names]
        return Distinct(np.array([*moves, -1])[self.codes], list(positions)[1:])

    def without(self, missing: frozenset[str]) -> "Distinct":
        return self.renamed(["" if value in missing else value for value in self.values])

    def categorical(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, pd.Index(self.values, dtype=object))


def as_factor(name: str, column: pd.Series, settings: ReadingSettings) -> Column:
    """A column that is declared a factor. Codes that are one number, as 1 and 1.0 are, merge."""
    distinct = _tidied(column)
    present = distinct.without(marks.among_numbers(settings))
    codes = marks.as_numbers(present.values)
    if len(codes) < len(present.values):
        return _factor(name, distinct, settings)
    spellings = dict.fromkeys(marks.as_numbers(settings.missing), "")
    pairs = zip(codes, present.values, strict=True)
    merged = present.renamed([spellings.setdefault(c, v.removesuffix(".0")) for c, v in pairs])
    return Column(merged.categorical(), ledger=_marks_note(name, distinct, present))


def infer(name: str, cells: Cells, settings: ReadingSettings) -> Column:
    column = cells.columns[name]
    if column.dtype == np.float64:
        return as_numbers(name, cells, settings)
    distinct = _tidied(column)
    present = distinct.without(marks.among_numbers(settings))
    ledger = _marks_note(name, distinct, present)
    if not present.values:
        return Column(np.full(len(column), np.nan), ledger=ledger, reading=_NUMBERS)
    if durations.are_durations(name, present.values):
        return as_numbers(name, cells, settings)
    if _surely_text(name, present.values):
        return _factor(name, distinct, settings)
    parsed = numbers.parse(present.values, present.counts, cells.convention, settings.decimal)
    good = ~np.isnan(parsed.values)
    if not _meant_as_numbers(name, present, good, parsed.unit):
        factor = _factor(name, distinct, settings)
        mostly = 2 * present.counts[good].sum() > len(column) and len(good) <= FEW
        note = (Note("numbers_and_words", {"column": name}),) if mostly and not parsed.unit else ()
        return replace(factor, ledger=factor.ledger + note)
    return _parsed(name, present, parsed, ledger, cells, settings, None)


def as_numbers(
    name: str, cells: Cells, settings: ReadingSettings, like: Reading | None = None
) -> Column:
    """A column that is known to be numeric. `like` is how the data's own column was read."""
    column = cells.columns[name]
    if column.dtype == np.float64:
        reading = Reading(
            "numbers", cells.decimal, unit=durations.UNIT if name in cells.timed else ""
        )
        return checked(name, column.to_numpy(), reading, cells, settings, like)
    distinct = _tidied(column)
    present = distinct.without(marks.among_numbers(settings))
    ledger = _marks_note(name, distinct, present)
    if not present.values:
        return Column(np.full(len(column), np.nan), ledger=ledger, reading=_NUMBERS)
    if like and (codes := like.codes):
        present = present.renamed(
            [numbers.spell(codes[v]) if v in codes else v for v in present.values]
        )
    timed = like is None or like.unit == durations.UNIT
    if timed and (seconds := durations.in_seconds(present.values)) is not None:
        values = np.append(seconds, np.nan)[present.codes]
        ledger += (Note("durations", {"columns": (name,)}),)
        return Column(
            values,
            values,
            ledger,
            reading=Reading("numbers", unit=durations.UNIT, span=sentinels.span_of(values)),
        )
    parsed = numbers.parse(present.values, present.counts, cells.convention, settings.decimal, like)
    return _parsed(name, present, parsed, ledger, cells, settings, like)


def _parsed(
    name: str,
    present: Distinct,
    parsed: numbers.Numbers,
    ledger: tuple[Note, ...],
    cells: Cells,
    settings: ReadingSettings,
    like: Reading | None,
) -> Column:
    values = np.append(parsed.values, np.nan)[present.codes]
    reading = Reading("numbers", parsed.decimal, parsed.thousands, parsed.currency, parsed.unit)
    if fault := faults.bad_cell(name, present.values, present.codes, parsed, cells, like):
        mixed = np.isnan(parsed.values).sum() > max(FEW, len(parsed.values) / 10)
        return Column(present.categorical(), values, (), fault, bool(mixed), reading)
    numeric = checked(name, values, reading, cells, settings, like)
    return replace(numeric, ledger=ledger + _spelling_notes(name, parsed) + numeric.ledger)


def _tidied(column: pd.Series) -> Distinct:
    distinct = Distinct.of(column)
    joined = "|".join(["", *distinct.values, ""])
    gaps = any(gap in joined for gap in ("  ", "| ", " |", "||"))
    if joined.isascii() and joined.isprintable() and not gaps:
        return distinct
    return distinct.renamed(list(map(tidy, distinct.values)))


def _surely_text(name: str, values: list[str]) -> bool:
    """Judged from a sample, to spare a million names the parser."""
    sample = values[:: len(values) // 200 + 1]
    found = sum(numbers.form(value) is not None for value in sample)
    scarce = not found or (len(values) > 200 and 5 * found < len(sample))
    open_ranges = all(value.endswith("-") for value in sample)
    return scarce or open_ranges or holds_codes(name, sample)


def _meant_as_numbers(name: str, present: Distinct, good: NDArray[np.bool_], unit: str) -> bool:
    counts = present.counts
    if unit not in ("", "%") and len(good) <= FEW / 2:
        return False
    if good.all():
        return True
    if is_id_name(name) or (is_unit_name(name) and len(good) > FEW):
        return False
    in_numbers, in_words = counts[good].sum(), counts[~good].sum()
    # Levels such as 1, 2 and "3+" all recur, as neither measurements nor slips do.
    recurring = counts[~good].max() >= 3 and in_numbers >= 2 * good.sum()
    if len(good) <= FEW and (unit.isalpha() or (recurring and 19 * in_words >= in_numbers)):
        return False
    return bool(in_numbers >= in_words or good.sum() > max((~good).sum(), 2))


def checked(
    name: str,
    values: NDArray[np.float64],
    reading: Reading,
    cells: Cells,
    settings: ReadingSettings,
    like: Reading | None,
) -> Column:
    """Numbers without the declared codes for a missing value, and searched for undeclared ones."""
    ledger: tuple[Note, ...] = ()
    declared = [*marks.as_numbers(settings.missing), *(like.missing if like else ())]
    if declared and (coded := sentinels.among(values, declared)).any():
        seen = tuple(map(sentinels.spell_code, np.unique(values[coded])))
        ledger = (Note("missing_marks", {"columns": (name,), "marks": seen}),)
        values = np.where(coded, np.nan, values)
    if (infinite := np.isinf(values)).any():
        row = int(infinite.argmax())
        fault = (
            f"{cells.where(row)}: the value in column {name} is infinite.\n"
            f'Correct the cell, or add "{values[row]}" to `missing` in the config.'
        )
        return Column(values, values, ledger, fault, reading=reading)
    kept = marks.as_numbers(settings.not_missing)
    if len(codes := sentinels.find_codes(name, values, like.span if like else None, kept)):
        span = sentinels.span_of(values[~np.isin(values, codes)])
        fault = faults.suspect_codes(name, values, codes, cells)
        return Column(values, values, ledger, fault, reading=replace(reading, span=span))
    reading = replace(reading, span=sentinels.span_of(values))
    doubt = faults.share_or_percentage(name, values, reading, like, cells) if like else None
    return Column(values, values, ledger, doubt, reading=reading)


def _factor(name: str, distinct: Distinct, settings: ReadingSettings) -> Column:
    present = distinct.without(marks.among_levels(distinct.values, settings))
    ledger = _marks_note(name, distinct, present)
    # Names and ids are not levels, and have no spellings to compare.
    if settings.merge_levels and len(present.values) <= max(FEW, 0.9 * len(present.codes)):
        counts = dict(zip(present.values, present.counts.tolist(), strict=True))
        merged, kept_apart = levels.compare_spellings(counts)
        present = present.renamed([merged.get(value, value) for value in present.values])
        if merged:
            changes = {"spellings": tuple(merged), "levels": tuple(merged.values())}
            ledger += (Note("merged_levels", {"column": name, **changes}),)
        if kept_apart:
            ledger += (Note("similar_levels", {"column": name, "levels": tuple(kept_apart)}),)
    mark_levels = tuple(sorted(marks.USUAL.intersection(present.values)))
    return Column(
        present.categorical(), ledger=ledger, reading=Reading("levels", mark_levels=mark_levels)
    )


def _marks_note(name: str, before: Distinct, after: Distinct) -> tuple[Note, ...]:
    if len(before.values) == len(after.values):
        return ()
    seen = tuple(sorted(set(before.values).difference(after.values)))
    return (Note("missing_marks", {"columns": (name,), "marks": seen}),)


def _spelling_notes(name: str, parsed: numbers.Numbers) -> tuple[Note, ...]:
    notes = [Note("decimal_comma", {"columns": (name,)})] if parsed.comma else []
    if parsed.thousands:
        notes.append(Note("thousands", {"columns": (name,)}))
    if signs := tuple(filter(None, (parsed.currency, parsed.unit))):
        notes.append(Note("signs", {"columns": (name,), "signs": signs}))
    return tuple(notes)

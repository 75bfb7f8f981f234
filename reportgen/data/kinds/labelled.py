"""Columns of codes with value labels, as Stata and SPSS store them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.config.reading import ReadingSettings
from reportgen.data.cells import Cells, Codebook
from reportgen.data.kinds import columns, marks, sentinels
from reportgen.data.kinds.columns import Column
from reportgen.data.kinds.numbers import spell
from reportgen.data.names import tidy
from reportgen.data.table import Note, Reading

Array = NDArray[np.float64]

_NO_ANSWER = re.compile(
    r"(do|does) ?n[o'’]?t know|dk|n/?a|nap|iap|missing( value| data)?|no (answer|data)|inapplicable"
    r"|not (applicable|answered|asked|stated|ascertained|available|recorded)|prefer not to \w+"
    r"|refused to answer|keine angabe|weiß nicht"
)
# A loan can be refused, a patient can decline, and a tumour can show no response.
_PERHAPS_NO_ANSWER = re.compile(
    r"refus(ed|al)|declined|unknown|not (known|sure)|no response|skipped"
)


def has_labels(name: str, cells: Cells) -> bool:
    codebook = cells.codebooks.get(name, Codebook())
    return cells.columns[name].dtype == np.float64 and bool(
        codebook.value_labels or codebook.missing
    )


def read_labelled(
    name: str, cells: Cells, settings: ReadingSettings, kind: str | None, like: Reading | None
) -> Column:
    """Levels if every value has a label, and otherwise numbers, unless `kind` says which."""
    if not has_labels(name, cells):
        assert like
        return _with_the_labels_of(like, name, cells.columns[name], settings)
    codebook, values = cells.codebooks[name], cells.columns[name].to_numpy()
    labels = _told_apart(codebook.value_labels)
    known = np.union1d(values[~np.isnan(values)], list(labels))
    missing = _declared_missing(known, codebook, settings)
    answers = np.setdiff1d(values[~np.isnan(values)], missing)
    all_labelled = len(answers) > 0 and bool(np.isin(answers, list(labels)).all())
    as_levels = kind == "levels" or (kind is None and all_labelled)
    kept = [*marks.as_numbers(settings.not_missing)]
    kept += [code for code, label in labels.items() if label in settings.not_missing]
    # "Refused" can be a level, but no number.
    unanswered = np.setdiff1d(_no_answers(answers, codebook.value_labels), kept)
    missing = np.setdiff1d(missing if as_levels else np.union1d(missing, unanswered), kept)
    gone = np.isin(values, missing)
    ledger = _missing_note(name, np.unique(values[gone]), codebook.value_labels)
    values = np.where(gone, np.nan, values)
    reading = Reading("numbers", value_labels=labels, missing=tuple(missing.tolist()))
    if as_levels:
        if like and like.value_labels:
            labels = dict(sorted({**like.value_labels, **labels}.items()))
        ledger += (Note("value_labels", {"columns": (name,)}),) if kind is None else ()
        no_answer = tuple(unanswered.tolist())
        reading = replace(reading, kind="levels", value_labels=labels, no_answer=no_answer)
        return _levels(values, reading, ledger)
    if kind is None and np.isin(values, list(labels)).any():
        ledger += (Note("some_labels", {"columns": (name,)}),)
    column = columns.checked(name, values, reading, cells, settings, like)
    return replace(column, ledger=ledger + column.ledger)


def codes_of(levels: Sequence[str], reading: Reading) -> Array | None:
    """NaN for a level that is no answer, and None if some level has no code."""
    known, codes = reading.codes, []
    for level in levels:
        if not (code := [known[level]] if level in known else marks.as_numbers([level])):
            return None
        codes.append(np.nan if code[0] in reading.no_answer else code[0])
    return np.array(codes)


def _no_answers(values: Array, labels: Mapping[float, str]) -> list[float]:
    """The codes whose labels say so. If a label could be an answer, its code must lie apart."""

    def saying(pattern: re.Pattern[str]) -> list[float]:
        return [
            code
            for code, label in labels.items()
            for phrase in re.split(r" / |(?<=\w\w)/|, ", label.lower())
            if pattern.fullmatch(phrase.strip(" .:()[]-0123456789"))
        ]

    sure, doubtful = saying(_NO_ANSWER), saying(_PERHAPS_NO_ANSWER)
    scale = np.setdiff1d(np.union1d(values, list(labels)), sure + doubtful)
    if len(scale) < 2:
        return []
    return sure + [code for code in doubtful if code < 0 or np.abs(scale - code).min() > 1]


def _told_apart(value_labels: Mapping[float, str]) -> dict[float, str]:
    """Two codes with one label are two levels: "Other (2)" and "Other (3)"."""
    labels = {code: tidy(label) for code, label in sorted(value_labels.items()) if tidy(label)}
    uses = Counter(labels.values())
    return {
        code: label if uses[label] == 1 else f"{label} ({spell(code)})"
        for code, label in labels.items()
    }


def _declared_missing(codes: Array, codebook: Codebook, settings: ReadingSettings) -> Array:
    """By the file itself, or by `missing`, which takes a code or its label."""
    words = settings.missing
    declared = sentinels.among(codes, marks.as_numbers(settings.missing))
    declared |= np.isin(codes, [c for c, label in codebook.value_labels.items() if label in words])
    for low, high in codebook.missing:
        declared |= (low <= codes) & (codes <= high)
    return codes[declared]


def _missing_note(name: str, codes: Array, labels: Mapping[float, str]) -> tuple[Note, ...]:
    spelt = (spell(code) + (f" (“{labels[code]}”)" if code in labels else "") for code in codes)
    note = Note("labelled_missing", {"columns": (name,), "marks": tuple(spelt)})
    return (note,) if len(codes) else ()


def _levels(values: Array, reading: Reading, ledger: tuple[Note, ...]) -> Column:
    positions, codes = pd.factorize(values, sort=True)
    levels = [reading.value_labels.get(code, spell(code)) for code in codes.tolist()]
    distinct = columns.Distinct(positions, list(map(spell, codes))).renamed(levels)
    return Column(distinct.categorical(), ledger=ledger, reading=reading)


def _with_the_labels_of(
    like: Reading, name: str, cells: pd.Series, settings: ReadingSettings
) -> Column:
    """A later file may give each level by its label or by its code."""
    column = columns.as_factor(name, cells, settings)
    assert isinstance(column.values, pd.Categorical)
    known = like.codes

    def level(text: str) -> str:
        for code in marks.as_numbers([] if text in known else [text]):
            return "" if code in like.missing else like.value_labels.get(code, text)
        return text

    distinct = columns.Distinct(
        column.values.codes.astype(np.intp), column.values.categories.tolist()
    )
    renamed = distinct.renamed(list(map(level, distinct.values)))
    return replace(column, values=renamed.categorical(), reading=like)

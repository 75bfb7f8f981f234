"""Telling the columns that name or number rows from those that measure them.

Values alone never make a numeric column a label, since a dose or a year may well run from 1 to n.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.kinds.dates import are_dates
from reportgen.data.names import fold, words
from reportgen.data.table import Role

_ID_WORDS = {"id", "ids", "identifier", "uuid", "ssn", "seqn", "zip", "zipcode", "postcode", "fips"}
_ID_NAME = re.compile(
    r"(case|customer|employee|hh|household|item|order|participant|patient|person|player|pt|record"
    r"|resp|respondent|row|sample|school|student|subj|subject|user|u)id|id(no|num|number|code)"
)
_ROW_NAME = re.compile(r"rownames?|rowlabels?|unnamed:0(\.\d)?|\.\.\.1|obs\.?(no\.?|num|number)")
_COUNTER_WORDS = {"no", "nr", "num", "number", "#", "№", "nº", "index", "idx", "serial", "sno"}
_PEOPLE = {"subject", "subj", "patient", "participant", "respondent"}
_UNIT_WORDS = (
    _COUNTER_WORDS
    | _PEOPLE
    | {"row", "rownum", "obs", "observation", "case", "record", "entry", "person", "student"}
    | {"sample", "specimen", "item", "unit", "individual", "customer", "employee", "animal", "plot"}
)
_STUDIED = {"patient", "participant", "respondent", "person", "student", "pupil", "employee"}
_PEOPLE_AT_WORK = {"name", "subject", "customer", "client", "child", "doctor", "physician"} | {
    *("surgeon", "nurse", "therapist", "teacher", "interviewer", "rater", "operator", "manager")
}
_OFTEN_PEOPLE = (
    {"farmer", "owner", "driver", "player", "athlete", "coach", "staff", "worker", "user", "who"}
    | {"tutor", "instructor", "lecturer", "professor", "examiner", "assessor", "observer", "judge"}
    | {"technician", "analyst", "clinician", "dentist", "vet", "midwife", "supervisor", "author"}
    | {"donor", "volunteer", "applicant", "candidate", "member", "tenant", "guest", "resident"}
    | {"agent", "rep", "salesperson", "salesman", "contact", "mother", "father", "parent"}
)
"""These also head kinds of people, such as "First Owner", so their levels must be proper names."""
_PERSONAL_NAME = re.compile(r"(first|last|full|given|family|sur|fore|user|vor|nach)name")
_FULL_NAME = re.compile(r"[^\W\d_](?:[^\W\d_]|['’.-])*(?:,? (?:[^\W\d_]|['’.-])+){1,3}")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_CODE = re.compile(r"\w{1,2}|\D*\d+\w?")


def is_id_name(name: str) -> bool:
    parts = words(name)
    return bool((parts and {parts[0], parts[-1]} & _ID_WORDS) or _ID_NAME.fullmatch(fold(name)))


def is_unit_name(name: str) -> bool:
    """Whether it heads the things that were studied, whose numbers may be such as 136A."""
    return fold(name) in (_UNIT_WORDS - _COUNTER_WORDS) | {"family", "household"}


def holds_codes(name: str, cells: Iterable[str]) -> bool:
    """Whether these are ids that would lose leading zeros or last digits as numbers."""
    return is_id_name(name) and any(re.fullmatch(r"0\d+|\d{16,}", cell) for cell in cells)


def counts_rows(values: NDArray[np.float64]) -> bool:
    """Whether the values are 1 to n, or 0 to n − 1, in any order."""
    least = values.min()
    if least not in (0, 1) or values.max() != least + len(values) - 1:
        return False
    return bool(np.array_equal(np.sort(values), np.arange(len(values)) + least))


def role_of_numbers(name: str, values: NDArray[np.float64], row_names: bool) -> Role | None:
    """`row_names` says that the column comes first and has no name."""
    parts, declared = words(name), bool(_ROW_NAME.fullmatch(fold(name)))
    numbered = row_names or declared or _is_counter_name(parts)
    dated = parts[-1:] in (["date"], ["timestamp"])
    if not (numbered or dated or is_id_name(name)):
        return None
    present = values[np.isfinite(values)]
    if not len(present) or (present != np.floor(present)).any() or present.min() < 0:
        return "id" if declared else None
    if dated:
        return "date" if present.min() > 10_000 else None
    if counts_rows(present) and (len(present) > 2 or row_names or declared):
        return "row number"
    return "id" if row_names or declared or _are_ids(name, present) else None


def _are_ids(name: str, values: NDArray[np.float64]) -> bool:
    parts, distinct = words(name), len(np.unique(values))
    if is_id_name(name) or (parts[0] in _PEOPLE and distinct > 4):
        return distinct > 2
    # "obs" and "index" also name measurements, which do not come as whole numbers in close order.
    in_order = len(values) > 5 and (np.diff(values) > 0).all() and np.ptp(values) < 1.5 * distinct
    return bool(
        in_order or (len(parts) > 1 and parts[0] in _UNIT_WORDS and distinct == len(values))
    )


def _is_counter_name(parts: list[str]) -> bool:
    if len(parts) == 1:
        return parts[0] in _UNIT_WORDS
    timed = {"day", "week", "month", "year", "time", "period", "trial", "run", "cycle", "visit"}
    return len(parts) == 2 and parts[1] in _COUNTER_WORDS and parts[0] not in timed


def role_of_text(name: str, values: pd.Categorical, row_names: bool) -> Role | None:
    distinct, filled = len(values.categories), int((values.codes >= 0).sum())
    if distinct and are_dates(values.categories.to_numpy().tolist()):
        return "date"
    row_names = row_names or bool(_ROW_NAME.fullmatch(fold(name)))
    # With fewer than two rows to a level, a factor would fit most rows exactly.
    if (distinct == filled and (filled > 2 or row_names)) or distinct > max(filled / 2, 10):
        return "id" if is_id_name(name) else "name"
    if _names_people(name, values.categories.tolist()):
        return "id"
    return "id" if is_id_name(name) and distinct > 12 else None


def _names_people(name: str, levels: list[str]) -> bool:
    """Whether the levels are people, whose names a factor would print in every table."""
    if len(levels) < 2:
        return False
    if all(map(_EMAIL.fullmatch, levels)) or _PERSONAL_NAME.fullmatch(fold(name)):
        return True
    parts = [part for part in words(name) if part != "name"]
    who = parts[-1] if parts else "name"
    if who in _STUDIED and len(levels) > 4 and not all(map(_CODE.fullmatch, levels)):
        return True
    if who in _OFTEN_PEOPLE:
        return len(levels) > 2 and _are_proper_names(levels, who)
    in_full = sum(bool(_FULL_NAME.fullmatch(level)) and level != level.lower() for level in levels)
    return who in _STUDIED | _PEOPLE_AT_WORK and len(levels) > 2 and in_full >= 0.8 * len(levels)


def _are_proper_names(levels: list[str], noun: str) -> bool:
    """Kinds of people repeat the column's noun or one last word, as in Full Time and Part Time."""
    names = [level.split() for level in levels if _FULL_NAME.fullmatch(level)]
    proper = [parts for parts in names if parts[0][0].isupper() and parts[-1][0].isupper()]
    last_words = {parts[-1] for parts in proper}
    of_kinds = any(noun in words(level) for level in levels) or len(last_words) < 0.7 * len(proper)
    return len(proper) >= 0.8 * len(levels) and not of_kinds

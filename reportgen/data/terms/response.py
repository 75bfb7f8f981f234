"""Which family a response belongs to, and a yes/no response as 1 and 0."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reportgen.config.design import DataSettings
from reportgen.data.kinds import levels
from reportgen.data.kinds.marks import as_numbers
from reportgen.data.kinds.numbers import spell, text_of
from reportgen.data.names import matches, shorten
from reportgen.data.table import Note, Table
from reportgen.data.terms.expressions import Array, Factor, evaluate
from reportgen.data.terms.values import as_measured, level_codes, numbers_of, same_level
from reportgen.errors import ReportgenError

_YES = ("true", "yes", "y", "ja", "oui", "si", "sí", "sim")
_USUAL_CODES = ([0, 1], [1, 2])


@dataclass(frozen=True)
class Outcomes:
    """The two values of a yes/no response, as the file writes them."""

    event: str
    other: str
    codes: tuple[float, float] | None = None
    """Where the file holds numbers, these are the event's and the other's."""

    def coded(self, table: Table, name: str, settings: DataSettings) -> Table:
        """Put 1 for the event and 0 for the other value in this column."""
        rows, known = np.arange(len(table.rows)), (self.other, self.event)
        if self.codes and (table.frame[name].dtype == np.float64 or _is_labelled(table, name)):
            numbers = numbers_of(table, name, rows)
            for i in np.flatnonzero(~np.isin(numbers, self.codes) & ~np.isnan(numbers))[:1]:
                raise ReportgenError(
                    f"{table.name}, data row {table.rows[i]}: the response, {name}, is "
                    f"{spell(numbers[i])}, but the model knows only {' and '.join(known)}.\n"
                    "Correct the cell, or add it to `missing` in the config."
                )
            values = np.where(np.isnan(numbers), np.nan, numbers == self.codes[0])
        else:
            positions = level_codes(table, name, rows, known, settings)
            values = np.where(positions < 0, np.nan, positions)
        return replace(table, frame=table.frame.assign(**{name: values}))

    def coded_later(self, table: Table, name: str, settings: DataSettings) -> Table:
        """Test rows have a response, and rows to predict have none."""
        found = [name] if name in table.frame else matches(name, table.columns)
        return self.coded(table, found[0], settings) if len(found) == 1 else table


def family_of(
    table: Table, response: Factor, settings: DataSettings
) -> tuple[str, Outcomes | None, list[Note]]:
    """Settle the family, and the event if the response is yes or no."""
    family = settings.implied_family
    unread = any(name in table.faults for name in response.variables)
    if family not in (None, "binomial") or settings.trials or unread:
        return family or "normal", None, []
    values = _distinct_values(table, response)
    if family is None and not _is_yes_or_no(table, response, values):
        return "normal", None, []
    if len(values) != 2:
        raise _not_two_values(table, response, values)
    if not response.is_column:
        if list(values.values()) != [0, 1] or settings.event not in (None, "1", "true"):
            raise ReportgenError(
                f"A yes/no response that is an expression must be 1 for the event and 0 otherwise, "
                f"as {response.variables[0]} > 10 is.\nRewrite {response.name}, without `event`."
            )
        return "binomial", None, []
    event = _event(values, settings.event, response.name)
    (other,) = values.keys() - {event}
    first, second = values[event], values[other]
    outcomes = Outcomes(event, other, None if first is None or second is None else (first, second))
    note = Note("event", {"column": response.name, "event": event, "other": other})
    return "binomial", outcomes, [note]


def check_counts(table: Table, response: Factor, family: str, size: str | None) -> None:
    """Refuse a count that is negative or fractional, or that its trials or exposure rule out."""
    rows, name = np.arange(len(table.rows)), response.name
    y = _numbers(table, response)

    def refuse(wrong: ArrayLike, values: Array, what: str, why: str) -> None:
        for i in np.flatnonzero(wrong)[:1]:
            where = f"{table.name}, data row {table.rows[i]}"
            raise ReportgenError(f"{where}: {what} is {spell(values[i])}, but {why}")

    what, mend = f"the response, {name},", 'Correct the cell, or use family = "normal".'
    refuse(y < 0, y, what, f"a count cannot be negative.\n{mend}")
    hint = "successes, not their share" if family == "binomial" else "count, not a rate"
    fractional = np.abs(y - np.round(y)) > 1e-9
    refuse(fractional, y, what, f"a count is a whole number.\nGive the {hint}. {mend}")
    if size is None:
        return
    sizes, mend = numbers_of(table, size, rows), "\nCorrect one of the cells."
    if family == "binomial":
        wrong = (sizes < 0) | (np.abs(sizes - np.round(sizes)) > 1e-9)
        refuse(wrong, sizes, size, "a number of trials is a whole number.\nCorrect the cell.")
        refuse(y > sizes, y, what, f"that is more than the row's trials, in column {size}.{mend}")
    else:
        why = "an exposure cannot be negative.\nGive the exposure itself, not its logarithm."
        refuse(sizes < 0, sizes, size, why)
        refuse((sizes == 0) & (y > 0), y, what, f"the row's exposure, {size}, is 0.{mend}")


def _numbers(table: Table, response: Factor) -> Array:
    rows = np.arange(len(table.rows))
    columns = {name: numbers_of(table, name, rows) for name in response.variables}
    gaps = np.any([np.isnan(column) for column in columns.values()], axis=0)
    return np.where(gaps, np.nan, evaluate(response.tree, columns))


def _is_labelled(table: Table, name: str) -> bool:
    reading = table.readings.get(name)
    return bool(reading and reading.value_labels) and as_measured(table, name) is not None


def _distinct_values(table: Table, response: Factor) -> dict[str, float | None]:
    """Give the first few values in sorted order, each as text with its number if it has one."""
    name = response.variables[0]
    if response.is_column and table.frame[name].dtype != np.float64:
        if not _is_labelled(table, name):
            texts = [text_of(value) for value in table.frame[name].dropna().unique()[:50]]
            return dict.fromkeys(levels.in_order(texts))
    elif any(table.frame[name].dtype != np.float64 for name in response.variables):
        return {}
    numbers = _numbers(table, response)
    distinct = sorted(pd.unique(numbers[np.isfinite(numbers)])[:50].tolist())
    reading = table.readings.get(name) if response.is_column else None
    labels = reading.value_labels if reading else {}
    texts = [labels.get(number, text_of(number)) for number in distinct]
    texts = texts if len(set(texts)) == len(texts) else list(map(text_of, distinct))
    return dict(zip(texts, distinct, strict=True))


def _is_yes_or_no(table: Table, response: Factor, values: dict[str, float | None]) -> bool:
    if len(values) != 2:
        return False
    if not response.is_column:
        return list(values.values()) == [0, 1]
    name = response.variables[0]
    timed = as_measured(table, name) is not None and not _is_labelled(table, name)
    numbers, reading = as_numbers(values), table.readings.get(name)
    # A batch's group may hold only two values of a column that has more in the whole file.
    if reading and reading.span and not reading.value_labels and list(reading.span) != numbers:
        return False
    return not timed and (len(numbers) < 2 or sorted(numbers) in _USUAL_CODES)


def _event(values: dict[str, float | None], wanted: str | None, name: str) -> str:
    def called(word: str) -> str | None:
        named = (text for text in values if levels.key(text) == levels.key(word))
        coded = (text for text, code in values.items() if as_numbers([word]) == [code])
        same = word if word in values else same_level(word, list(values))
        return same or next(named, None) or next(coded, None)

    if wanted is None:
        return next(filter(None, map(called, (*_YES, "1"))), list(values)[1])
    if not (event := called(wanted)):
        first, second = map(shorten, values)
        raise ReportgenError(
            f'`event` is "{wanted}", but the values of {name} are "{first}" and "{second}".\n'
            "Name one of those."
        )
    return event


def _not_two_values(
    table: Table, response: Factor, values: dict[str, float | None]
) -> ReportgenError:
    shown = ", ".join(f'"{shorten(text)}"' for text in list(values)[:5]) + ", …" * (len(values) > 5)
    advice = (
        "Correct the stray value, or add it to `missing`. For successes out of a number of trials, "
        "name that column in `trials`."
        if len(values) > 2
        else "Choose another response."
    )
    return ReportgenError(
        f"{table.name}: a yes/no response has two values, but {response.name} has "
        f"{'only ' * (len(values) == 1)}{shown or 'none that can be read'}.\n{advice}"
    )

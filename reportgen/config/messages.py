"""What is wrong with a setting, in the terms of a config file and never in pydantic's words."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

LONGEST_VALUE = 60

DEMANDS = {
    "bool_parsing": "be true or false",
    "bool_type": "be true or false",
    "dict_type": 'be a table, such as { name = "value" }',
    "finite_number": "be a finite number",
    "float_parsing": "be a number",
    "float_type": "be a number",
    "greater_than": "be above {gt}",
    "greater_than_equal": "be at least {ge}",
    "int_from_float": "be a whole number",
    "int_parsing": "be a whole number",
    "int_type": "be a whole number",
    "less_than": "be below {lt}",
    "less_than_equal": "be at most {le}",
    "literal_error": "be {expected}",
    "model_type": "be a table of settings",
    "path_type": "be a path in double quotes",
    "string_too_long": "have at most {max_length} characters",
    "string_too_short": "not be empty",
    "string_type": "be text in double quotes",
    "too_long": "list at most {max_length}",
    "too_short": "list at least {min_length}",
    "tuple_type": "be a list in square brackets",
}
"""What a value should do, for each of pydantic's types of error."""


def describe(error: ValidationError, values: object, fields: Mapping[str, FieldInfo]) -> str:
    """A message for the first fault that validation found in `values`."""
    faults = error.errors()
    first = faults[0]
    key = _key(first, values)
    if first["type"] == "missing":
        return f"`{key}` must be set."
    if first["type"] == "value_error":
        return (f"`{key}`: " if key else "") + str(first["ctx"]["error"])
    if first["type"] not in DEMANDS:
        meaning = fields[key].description if key in fields else None
        return (
            f"`{key}` is {_written(first['input'])}, which it cannot be. {meaning or ''}".rstrip()
        )
    # A setting that takes several types has a fault for each of them.
    alike = (fault for fault in faults if fault["type"] in DEMANDS and _key(fault, values) == key)
    demands = " or ".join(dict.fromkeys(map(_demand, alike)))
    return f"`{key}` is {_written(first['input'])}, but it should {demands}."


def _key(fault: Mapping[str, Any], values: Any) -> str:
    """The path to the value, counting lists from 1, without the names of types that were tried."""
    parts, last = [], len(fault["loc"])
    for depth, part in enumerate(fault["loc"], 1):
        in_list = isinstance(values, Sequence) and not isinstance(values, str)
        if fault["type"] == "missing" and depth == last:
            values = None
        elif (in_list and isinstance(part, int)) or (
            isinstance(values, Mapping) and part in values
        ):
            values = values[part]
        else:
            continue
        parts.append(str(part + 1 if in_list else part))
    return ".".join(parts)


def _demand(fault: Mapping[str, Any]) -> str:
    demand = DEMANDS[fault["type"]]
    limits = {
        name: f"{limit:,.15g}" if isinstance(limit, int | float) else str(limit).replace("'", '"')
        for name, limit in fault.get("ctx", {}).items()
    }
    return demand.format_map(limits) if limits else demand


def _written(value: object) -> str:
    """The value much as TOML writes it, cut short if it is long."""
    if isinstance(value, Mapping):
        return "a table"
    if isinstance(value, str | bool | list | tuple):
        text = json.dumps(value, ensure_ascii=False, skipkeys=True, default=str)
    else:
        text = str(value).partition("\n")[0]
    return text if len(text) <= LONGEST_VALUE else text[: LONGEST_VALUE - 1] + "…"

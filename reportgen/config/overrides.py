"""How the command line and keywords bear on a config's settings."""

from collections.abc import Mapping

_OPPOSITES = {"include": "exclude", "exclude": "include", "categorical": "numeric"}


class Additions(tuple[str, ...]):
    """Names that join a config's list. Were they to replace it, an excluded column would return."""


def overridden(values: Mapping[str, object], overrides: Mapping[str, object]) -> dict[str, object]:
    """A name that is added to a list leaves the config's opposite list."""
    merged = dict(values)
    additions = {key: names for key, names in overrides.items() if isinstance(names, Additions)}
    for key, names in additions.items():
        if listed := _listed(merged.get(_OPPOSITES[key])):
            merged[_OPPOSITES[key]] = [name for name in listed if name not in names]
    for key, value in overrides.items():
        listed = _listed(merged.get(key)) if key in additions else []
        merged[key] = (
            [*listed, *(n for n in additions[key] if n not in listed)] if listed else value
        )
    return merged


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]

"""TOML or keywords to frozen, validated settings, with errors that a user can act on."""

import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from reportgen.config.messages import describe
from reportgen.errors import ReportgenError, nearest

OTHER_NAMES = {"y": "response", "target": "response", "x": "terms", "formula": "terms"}
"""What the command line and other programs call our settings."""


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return path if str(path) == "-" else folder / path


ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
"""A path that is relative to the config that names it."""

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
"""A list of names, or one name alone."""


def one_of(options: Collection[str]) -> AfterValidator:
    """A validator for a choice among names, in any case."""

    def check(value: str) -> str:
        if (name := value.strip().lower()) not in options:
            raise ValueError(f'"{value}" is not known. {nearest(value, options)}')
        return name

    return AfterValidator(check)


class Section(BaseModel):
    """A table of settings. An unknown key is an error that offers the nearest known one."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: object) -> object:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                offer = nearest(OTHER_NAMES.get(key, str(key)), cls.model_fields)
                raise ValueError(f'"{key}" is not a setting. {offer}')
        return values

    @classmethod
    def of(cls, values: Mapping[str, object], config: Path | None = None) -> Self:
        """`config` is the file that the values came from, if any."""
        context = {"folder": config.parent} if config else None
        try:
            return cls.model_validate(values, context=context)
        except ValidationError as error:
            where = f"{config}: " if config else ""
            raise ReportgenError(where + describe(error, values, cls.model_fields)) from error

    @classmethod
    def load(cls, config: Path, **overrides: object) -> Self:
        """Paths among the overrides must be absolute, or they too are relative to the config."""
        return cls.of(read_toml(config) | overrides, config)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ReportgenError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise ReportgenError(f"{path} is not UTF-8 text.\nSave it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise ReportgenError(
            f"{path} is not valid TOML: {error}.\nText needs straight double quotes, as in "
            'response = "yield", and paths need forward slashes.'
        ) from error

"""Settings for reading a file into a table."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config.base import Names, Section


def _as_marks(value: object) -> object:
    marks = value if isinstance(value, list | tuple) else [value]
    return [str(mark) if type(mark) in (int, float) else mark for mark in marks]


def _as_separator(value: object) -> object:
    named = {"tab": "\t", "\\t": "\t", "space": " "}
    mark = named.get(value, value) if isinstance(value, str) else ""
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0':
        raise ValueError('it should be one mark such as ";", or "tab", or "space".')
    return mark


Marks = Annotated[tuple[str, ...], BeforeValidator(_as_marks)]
"""A list of words or numbers, or one alone."""


class ReadingSettings(Section):
    """How a file becomes a table."""

    sheet: str | int | None = Field(None, description="A workbook's sheet, by name or from 1.")
    encoding: str | None = Field(None, description='A text file\'s encoding, such as "cp1251".')
    separator: Annotated[str, BeforeValidator(_as_separator)] | None = Field(
        None, description='The mark between cells, or "tab", or "space" for aligned columns.'
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, for numbers such as 1.200 that leave it open."
    )
    header_line: int | None = Field(
        None, ge=0, le=100_000, description="The line or sheet row of the header; 0 if none."
    )
    first_line: int | None = Field(
        None, ge=1, le=100_000, description="The line or sheet row on which the data start."
    )
    last_line: int | None = Field(
        None, ge=1, description="The line or sheet row on which the data end."
    )
    missing: Marks = Field((), description="More marks for a missing value.")
    missing_in: dict[str, Marks] = Field(
        {}, description="Marks for a missing value that hold in one column only."
    )
    not_missing: Marks = Field((), description="Marks such as NA that are values in this file.")
    merge_levels: bool = Field(
        True, description="Whether one word in different case or spacing is one level."
    )
    drop_totals: bool = Field(True, description="Whether rows of totals are looked for.")
    categorical: Names = Field((), description="Numeric columns that are codes for groups.")
    numeric: Names = Field(
        (), description="Columns that are measurements, though they look like codes or times."
    )
    dummies: dict[str, Annotated[Names, Field(min_length=1)]] = Field(
        {}, description="For each factor that the file holds as columns of 0 and 1, those columns."
    )
    row_labels: str | None = Field(
        None, description="The column that names the rows on the pages. By default, their numbers."
    )

    @model_validator(mode="after")
    def _one_kind_to_a_column(self) -> Self:
        for name in self.numeric:
            if name in self.categorical:
                raise ValueError(f'"{name}" is in both `numeric` and `categorical`. Keep one.')
        return self

    def for_column(self, missing: tuple[str, ...], not_missing: tuple[str, ...]) -> Self:
        """With the marks that are missing, and those that are values, in one column alone."""
        if not (missing or not_missing):
            return self
        more = {"missing": self.missing + missing, "not_missing": self.not_missing + not_missing}
        return self.model_copy(update=more)

    def for_other_files(self) -> Self:
        """For a test file or new rows, which do not share the data file's layout."""
        layout = ("sheet", "header_line", "first_line", "last_line")
        return self.model_copy(update=dict.fromkeys(layout))

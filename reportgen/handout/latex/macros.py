r"""An instructor's own commands: \newcommand and its kin."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from reportgen.errors import ReportgenError
from reportgen.handout.latex import CODE, LONGEST_TEXT, OPTION, argument

MOST_EXPANSIONS = 5000

_COMMAND = re.compile(CODE + r"|\\(?P<name>[a-zA-Z]+)|\\.", re.DOTALL | re.MULTILINE)
_DEFINERS = ("newcommand", "renewcommand", "providecommand", "DeclareMathOperator", "def")
_DEFINITION = re.compile(
    r"(?P<star>\*?)\s*\{?\s*\\(?P<name>[a-zA-Z]+)\s*\}?\s*"
    r"(?:\[(?P<count>[0-9])\]\s*(?:\[(?P<default>[^\]]*)\])?|(?P<parameters>(?:#[0-9])*))\s*"
)


class Macro(NamedTuple):
    body: str
    arguments: int = 0
    default: str | None = None
    """The value of an optional first argument."""


@lru_cache(maxsize=1024)
def without_definitions(text: str) -> tuple[str, dict[str, Macro]]:
    macros: dict[str, Macro] = {}
    at = 0
    while found := _COMMAND.search(text, at):
        at = found.end()
        if found["name"] in _DEFINERS and (head := _DEFINITION.match(text, at)):
            body, end = argument(text, head.end(), found["name"])
            if found["name"] == "DeclareMathOperator":
                body = rf"\operatorname{head['star']}{{{body}}}"
            count = int(head["count"] or len(head["parameters"] or "") // 2)
            macros[head["name"]] = Macro(body, count, head["default"])
            text, at = text[: found.start()] + text[end:], found.start()
    return text, macros


def macros_in(texts: Iterable[str]) -> dict[str, Macro]:
    """A later definition takes the place of an earlier one."""
    return {name: m for text in texts for name, m in without_definitions(text)[1].items()}


def expanded(text: str, macros: Mapping[str, Macro]) -> str:
    text, at, count = without_definitions(text)[0], 0, 0
    while macros and (found := _COMMAND.search(text, at)):
        at, name = found.end(), found["name"]
        if name not in macros:
            continue
        if (count := count + 1) > MOST_EXPANSIONS or len(text) > LONGEST_TEXT:
            raise ReportgenError(f"The macro \\{name} expands without end.")
        body, wanted, default = macros[name]
        values: list[str] = []
        if default is not None:
            option = OPTION.match(text, at)
            values, at = [option[1] if option else default], option.end() if option else at
        while len(values) < wanted:
            value, at = argument(text, at, name)
            values.append(value)
        for number, value in enumerate(values, 1):
            body = re.sub(rf"(\\[a-zA-Z]+)(?=#{number})", r"\1 ", body).replace(f"#{number}", value)
        # Letters that meet must not run into one command.
        before = " " * bool(
            re.search(r"\\[a-zA-Z]+$", text[: found.start()]) and body[:1].isalpha()
        )
        after = " " * bool(re.search(r"\\[a-zA-Z]+$", body) and text[at : at + 1].isalpha())
        text, at = text[: found.start()] + before + body + after + text[at:], found.start()
    return text

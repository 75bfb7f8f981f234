"""An instructor's Markdown, with LaTeX, pictures and computed values, as HTML."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import isfinite
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from reportgen.config.handout import HandoutSettings
from reportgen.errors import ReportgenError
from reportgen.handout.exhibits import Exhibit, picture, shown_exhibit
from reportgen.handout.latex import CLOSE, LONGEST_TEXT, OPEN
from reportgen.handout.latex.macros import Macro, expanded
from reportgen.handout.latex.translator import Translator
from reportgen.handout.sandbox import Rounded, evaluate, fill
from reportgen.handout.values import Values
from reportgen.render.mathematics import typeset
from reportgen.render.names import Names, series
from reportgen.render.numbers import Figures, Format
from reportgen.render.semantic import Attachments, formula
from reportgen.stats.fit import Undefined

MOST_VALUES = 2000

_SLOT = re.compile(f"{OPEN}([0-9]+){CLOSE}")
"""A value's place while the Markdown is parsed, so that a name like a_b or <b> stays text."""
_LONE_SLOT = re.compile(f"<p>{_SLOT.pattern}</p>")
_ONLY_IMAGES = re.compile(r"<p>((?:<img [^>]*>\s*)+)</p>")
_BLOCK = re.compile(r"\s*</?(ol|ul|li|pre|div|figure)\b")


class _Shown(NamedTuple):
    html: str
    tex: str | None = None


@dataclass(frozen=True)
class Prose:
    settings: HandoutSettings
    values: Callable[[set[str]], Values]
    macros: Mapping[str, Macro] = field(default_factory=dict)
    attachments: Attachments = field(default_factory=Attachments)

    def html(self, text: str, inline: bool = False) -> Markup:
        shown: list[_Shown] = []

        def keep(item: _Shown) -> str:
            if len(shown) == MOST_VALUES:
                raise ReportgenError(f"A text may print {MOST_VALUES:,} values and formulas.")
            shown.append(item)
            return f"{OPEN}{len(shown) - 1}{CLOSE}"

        def with_values(html: str) -> str:
            return _SLOT.sub(lambda slot: shown[int(slot[1])].html, html)

        def unwrapped(slot: re.Match[str]) -> str:
            html = shown[int(slot[1])].html
            return html if _BLOCK.match(html) else slot[0]

        text = expanded(text.replace(OPEN, ""), self.macros)
        if "{" in text:
            text = fill(text, self.values, lambda value: keep(self._show(value)))
        if len(text) > LONGEST_TEXT:
            raise ReportgenError(f"A text may come to {LONGEST_TEXT:,} characters.")
        source = Translator(
            lambda html: keep(_Shown(with_values(html))),
            lambda tex, display: _formula(tex, display, shown),
            self._picture,
        ).markdown(text)
        parse = _parser().renderInline if inline else _parser().render
        html = parse(source.strip(), {"picture": self._picture})
        html = with_values(_LONE_SLOT.sub(unwrapped, html))
        return Markup(_ONLY_IMAGES.sub(r"<figure>\1</figure>", html))

    def number(self, expression: str) -> float:
        return _number(evaluate(expression, self.values))

    def _picture(self, name: str, alt: str = "") -> str:
        return self.attachments.image(picture(self.settings.images, name), alt or name)

    def _show(self, value: object, in_list: bool = False) -> _Shown:
        names, figures = Names(), Figures(self.settings.digits)
        if isinstance(value, Exhibit) and not in_list:
            return _Shown(shown_exhibit(value, self.settings, self.attachments))
        if isinstance(value, list | tuple) and not in_list:
            items = [self._show(item, in_list=True) for item in value]
            html = series((Markup(item.html) for item in items), most=len(items))
            return _Shown(html or "none", ", ".join(item.tex or "" for item in items))
        if isinstance(value, str):
            return _Shown(names(value), names.tex(value))
        number, form = _number(value), figures.plain
        if isinstance(value, Rounded | int):
            form = Format(form.digits, getattr(value, "decimals", 0))
        elif float(form.text(number)) == number:
            form = figures.brief
        return _Shown(form(number), form.tex(number))


def _number(value: object) -> float:
    if isinstance(value, Undefined):
        raise ReportgenError("Its text uses a figure that does not exist for these givens.")
    if not isinstance(value, int | float) or not isfinite(value):
        raise ReportgenError(
            "Its text has a value that is not a finite number, where one is needed.\n"
            "For a model, name one of its figures, as in best.bic.ss_res."
        )
    return value


def _formula(tex: str, display: bool, shown: Sequence[_Shown]) -> str:
    def value(slot: re.Match[str]) -> str:
        if (inner := shown[int(slot[1])].tex) is None:
            raise ReportgenError("A plot or a table cannot go inside a formula.")
        is_argument = re.search(r"([_^}]|\\[a-zA-Z]+)$", tex[: slot.start()])
        return f"{{{inner}}}" if is_argument else inner

    filled = _SLOT.sub(value, re.sub(r"\\label\{[^{}]*\}|\\nonumber|\\notag", "", tex)).strip()
    filled = re.sub(r"\\ensuremath\b", "", filled)
    # A fault is told now, while its problem is known. The page reuses the work.
    typeset(filled, display)
    return str(formula(filled, display))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    parser.enable(["table", "smartquotes"]).disable("code")
    parser.add_render_rule("image", _image)
    parser.add_render_rule("text", _text)
    parser.add_render_rule("heading_open", lambda *_: "<h3>")
    parser.add_render_rule("heading_close", lambda *_: "</h3>")
    return parser


def _text(renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    if command := re.search(r"(?<![:\w])\\[a-zA-Z]{2,}", tokens[at].content):
        raise ReportgenError(
            f"The command {command[0]} is outside mathematics, and is not one for text.\n"
            "Put it between dollar signs, or between backquotes to print it as it is."
        )
    return str(escape(tokens[at].content))


def _image(renderer: object, tokens: Sequence[Token], at: int, options: object, env: Any) -> str:
    name = unquote(str(tokens[at].attrs["src"]))
    return str(env["picture"](name, _SLOT.sub("", tokens[at].content)))

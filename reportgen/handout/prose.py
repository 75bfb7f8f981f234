"""An instructor's Markdown, with LaTeX and computed values, as HTML."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import isfinite
from typing import Any, NamedTuple, NoReturn

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from reportgen.errors import ReportgenError
from reportgen.handout.sandbox import Rounded, evaluate, fill
from reportgen.handout.values import Values
from reportgen.render.mathematics import typeset
from reportgen.render.names import Names, series
from reportgen.render.numbers import Figures, Format
from reportgen.render.semantic import formula
from reportgen.stats.fit import Undefined

MOST_VALUES = 2000
LONGEST_TEXT = 100_000

_SLOT = re.compile("\ue000([0-9]+)\ue001")
"""A value's place while the Markdown is parsed, so that a name like a_b or <b> stays text."""
_BRACKETED = re.compile(r"(`+).*?\1|\\\\|\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)
_IS_DISPLAY = {
    "math_inline": False,
    "math_inline_double": True,
    "math_block": True,
    "amsmath": True,
}


class _Shown(NamedTuple):
    html: str
    tex: str


@dataclass(frozen=True)
class Prose:
    values: Callable[[set[str]], Values]
    figures: Figures

    def html(self, text: str, inline: bool = False) -> Markup:
        shown: list[_Shown] = []

        def slot(value: object) -> str:
            if len(shown) == MOST_VALUES:
                raise ReportgenError(f"A text may print {MOST_VALUES:,} values.")
            shown.append(self._show(value))
            return f"\ue000{len(shown) - 1}\ue001"

        filled = fill(text.replace("\ue000", ""), self.values, slot) if "{" in text else text
        if len(filled) > LONGEST_TEXT:
            raise ReportgenError(f"A text may come to {LONGEST_TEXT:,} characters.")
        source = _BRACKETED.sub(_with_dollars, filled if shown else filled.replace("\ue000", ""))
        parser = _parser()
        html = (parser.renderInline if inline else parser.render)(source, {"shown": shown})
        return Markup(_SLOT.sub(lambda match: shown[int(match[1])].html, html))

    def number(self, expression: str) -> float:
        return _number(evaluate(expression, self.values))

    def _show(self, value: object, in_list: bool = False) -> _Shown:
        names = Names()
        if isinstance(value, list | tuple) and not in_list:
            items = [self._show(item, in_list=True) for item in value]
            html = series((Markup(item.html) for item in items), most=len(items))
            return _Shown(html or "none", ", ".join(item.tex for item in items))
        if isinstance(value, str):
            return _Shown(names(value), names.tex(value))
        number, form = _number(value), self.figures.plain
        if isinstance(value, Rounded | int):
            form = Format(form.digits, getattr(value, "decimals", 0))
        elif float(form.text(number)) == number:
            form = self.figures.brief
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


def _with_dollars(match: re.Match[str]) -> str:
    inline, display = match[2], match[3]
    return f"${inline}$" if inline else f"$${display}$$" if display else match[0]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True})
    parser.enable(["table", "smartquotes"]).disable("code")
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    parser.use(amsmath_plugin)
    for kind in _IS_DISPLAY:
        parser.add_render_rule(kind, _formula)
    parser.add_render_rule("image", _no_image)
    parser.add_render_rule("text", _text)
    parser.add_render_rule("heading_open", lambda *_: "<h3>")
    parser.add_render_rule("heading_close", lambda *_: "</h3>")
    return parser


def _formula(renderer: object, tokens: Sequence[Token], at: int, options: object, env: Any) -> str:
    latex = _SLOT.sub(lambda match: env["shown"][int(match[1])].tex, tokens[at].content)
    display = _IS_DISPLAY[tokens[at].type]
    # A fault is told now, while its problem is known. The page reuses the work.
    typeset(latex.strip(), display)
    return str(formula(latex, display))


def _text(renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    if command := re.search(r"(?<![:\w])\\[a-zA-Z]{2,}", tokens[at].content):
        raise ReportgenError(
            f"The command {command[0]} is outside mathematics.\n"
            "Put it between dollar signs, or between backquotes to print it as it is."
        )
    return str(escape(tokens[at].content))


def _no_image(*_: object) -> NoReturn:
    raise ReportgenError("Its text has an image, and a handout cannot include one.")

"""Our TeX, respelt for LaTeX with amsmath, for pandoc's equations and for MathJax."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from reportgen.render.mathematics import typeset
from reportgen.render.mathematics.constructs import Style
from reportgen.render.mathematics.layout import lay_out
from reportgen.render.mathematics.parsing import parse, replace_texts

LINE_WIDTH = 38
"""A display that is wider than this, in ems, is broken into lines."""

_SYNONYMS = {
    r"\bm": r"\boldsymbol",
    r"\pmb": r"\boldsymbol",
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\mathscr": r"\mathcal",
    r"\widecheck": r"\check",
    r"\coloneqq": ":=",
    r"\thinspace": r"\,",
    r"\medspace": r"\:",
    r"\thickspace": r"\;",
    r"\enspace": r"\;\;",
    r"\>": r"\:",
    r"\qed": r"\quad\square",
    r"\lt": "<",
    r"\gt": ">",
    r"\nonumber": "",
    r"\notag": "",
    "\n": " ",
    "\\\n": "\\ ",
}
_ENVIRONMENTS = {
    **dict.fromkeys(("align", "align*", "split"), "aligned"),
    **dict.fromkeys(("gather", "gather*", "equation", "equation*"), "gathered"),
    **dict.fromkeys(("multline", "multline*"), "gathered"),
    "dcases": "cases",
}
_TOKEN = re.compile(
    r"\\(begin|end)\s*\{([^{}]*)\}|\\label\{[^{}]*\}|\\operatorname\*|\\[a-zA-Z]+|%[^\n]*|\\?.",
    re.DOTALL,
)
_TEXT_FACES = {r"\textbf": r"\textbf", r"\textit": r"\textit", r"\emph": r"\textit"}
_BREAKS = ("+", "-", "=", r"\qquad", r"\quad", r"\iff")
_DEPTHS = {"{": 1, "(": 1, r"\left": 1, "}": -1, ")": -1, r"\right": -1}


def standard(
    tex: str, words: Callable[[str], str], signs: Callable[[str], str] = str, wrap: bool = False
) -> str:
    """Respell a formula with the commands that every target knows.

    `words` escapes what goes inside \\text, and `signs` may respell each token outside it. `wrap`
    breaks a long display into lines. A formula that the pages would refuse is refused here too, so
    no command such as \\input gets through.
    """
    typeset(tex)
    texts: list[str] = []

    def set_aside(command: str, text: str) -> str:
        gap = r"\qquad" if command == r"\tag" else ""
        texts.append(gap + _TEXT_FACES.get(command, r"\text") + "{" + words(text) + "}")
        return rf"\text{{{'x' * len(text)}\ {len(texts) - 1}}}"

    tokens = [_respelt(token) for token in _TOKEN.finditer(replace_texts(tex, set_aside) + " ")]
    lines = _lines(tokens) if wrap else [tokens]
    respelt = r"\\ ".join("".join(map(signs, line)) for line in lines)
    respelt = rf"\begin{{gathered}}{respelt}\end{{gathered}}" if lines[1:] else respelt
    respelt = re.sub(r" +", " ", respelt)
    respelt = re.sub(r"\\text\{x*\\ (\d+)\}", lambda found: texts[int(found[1])], respelt)
    return respelt.strip() + (" {}" if respelt.endswith("\\ ") else "")


def _respelt(token: re.Match[str]) -> str:
    if token[1]:
        return rf"\{token[1]}{{{_ENVIRONMENTS.get(token[2], token[2])}}}"
    return "" if token[0].startswith(("%", r"\label")) else _SYNONYMS.get(token[0], token[0])


def width(tex: str, display: bool = False) -> float:
    """Measure a formula in ems."""
    return lay_out(parse(tex), Style(display)).width


def _lines(tokens: list[str]) -> list[list[str]]:
    """Break before a sign that is outside all brackets, as late as the line allows."""
    if any(token.startswith(r"\begin") for token in tokens):
        return [tokens]
    if width("".join(tokens), display=True) <= LINE_WIDTH:
        return [tokens]
    pieces: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        if token in _BREAKS and depth == 0 and pieces[-1][-1:] == [" "]:
            pieces.append([])
        depth += _DEPTHS.get(token, 0)
        pieces[-1].append(token)
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if width("".join(lines[-1] + piece), display=True) > LINE_WIDTH:
            lines.append(["{", "}", *piece])
        else:
            lines[-1] += piece
    return lines


def symbol_tex(symbol: Element) -> str | None:
    """Give the TeX for a <var> such as x<sub>4</sub>, or None if it holds more than letters."""

    def script(element: Element) -> str:
        letters = "".join(element.itertext())
        is_upright = len(element) == 0 and not letters.isdigit()
        sign = "_" if element.tag == "sub" else "^"
        return sign + "{" + (rf"\mathrm{{{letters}}}" if is_upright else letters) + "}"

    letters = "".join(symbol.itertext())
    is_plain = all(child.tag in ("sub", "sup") and not child.tail for child in symbol)
    if not (is_plain and symbol.text and letters.isascii() and letters.isalnum()):
        return None
    return symbol.text + "".join(map(script, symbol))

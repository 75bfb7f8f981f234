"""TeX for pandoc to turn into equations that Word and LibreOffice both draw properly."""

import re
from html import escape
from string import punctuation

from reportgen.render.export.formulas import standard

_STAND_INS = {ord(sign): chr(0xFDD0 + at) for at, sign in enumerate(punctuation)}
"""pandoc would curl the quotes in an equation's text, so punctuation passes through in disguise."""

_NOTHING = "\\\\text{\u200b}"
_FOR_LIBREOFFICE = {
    # It ignores \mathrm and wide spaces, but it honours text.
    r"\\(?:mathrm|operatorname)\{([A-Za-z]+)\}": r"{\\text{\1}}",
    r"\\qquad\b": "\\\\text{\u2003\u2003}",
    r"\\quad\b": "\\\\text{\u2003}",
    r"\\tfrac\b|\\tfrac(?=\d)": r"\\frac",
    # It wants an operand on both sides of every sign, and something in every group and cell.
    r"\^\*|\^\{\*\}": r"^{\\text{*}}",
    r"(?<=\})\{\}(?=[_^])": "",
    r"&(?= *(?:[=<>+-]|\\(?:le|ge|approx)))": f"&{_NOTHING}",
    r"(\\\\|\\begin\{aligned\}|&) *(?=&)": rf"\1 {_NOTHING}",
    # It draws \bar as an acute accent, and takes the mark of alignment for "and".
    r"\\bar\b": r"\\overline",
    r"\\begin\{aligned\}": r"\\begin{array}{llll}",
    r"\\end\{aligned\}": r"\\end{array}",
}
_PARTNERS = {")": "(", "]": "[", r"\}": r"\{", r"\|": r"\|", "|": "|"}


def word_tex(tex: str, display: bool) -> str:
    tex = standard(tex, lambda words: words.translate(_STAND_INS), wrap=display)
    for pattern, replacement in _FOR_LIBREOFFICE.items():
        tex = re.sub(pattern, replacement, tex)
    return _with_grouped_bases(tex)


def unmasked(xml: str) -> str:
    """Put back the punctuation that `word_tex` disguised."""
    return xml.translate({ord(mask): escape(chr(sign)) for sign, mask in _STAND_INS.items()})


def _with_grouped_bases(tex: str) -> str:
    """Write (a + b)^2 as {(a + b)}^2, or the power would belong to the last bracket alone."""
    tokens = re.findall(r"\\(?:left|right|[bB]igg?[lr]?) *\\?\W|\\[a-zA-Z]+|\\?.", tex)
    opened: list[list[int]] = [[]]
    """For each level of braces, the places of the brackets that are still open."""
    for at, token in enumerate(tokens):
        if token == "{":
            opened.append([])
        elif token == "}":
            opened.pop()
        elif token in ("&", r"\\"):
            opened[-1].clear()
        elif opened[-1] and tokens[opened[-1][-1]] == _PARTNERS.get(token):
            start = opened[-1].pop()
            if "".join(tokens[at + 1 : at + 3]).lstrip()[:1] in ("^", "_"):
                tokens[start], tokens[at] = "{" + tokens[start], token + "}"
        elif token in _PARTNERS.values():
            opened[-1].append(at)
    return "".join(tokens)

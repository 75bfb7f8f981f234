"""A formula for those who cannot use its picture: as one line of text to copy, and as MathML."""

import re
import unicodedata
from collections.abc import Sequence
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.symbols_parser import SYMBOLS

from reportgen.render.mathematics.parsing import text_of
from reportgen.render.mathematics.symbols import KINDS

_TOKENS = ("mi", "mn", "mo", "mtext")
_ROWS = ("mrow", "mstyle", "mspace")
_ACCENTS = {
    **dict.fromkeys("^ˆ", ("hat", "\u0302")),
    **dict.fromkeys("~˜", ("tilde", "\u0303")),
    **dict.fromkeys("¯―", ("bar", "\u0304")),
    "ˇ": ("check", "\u030c"),
    "˙": ("dot", "\u0307"),
    "¨": ("ddot", "\u0308"),
    "→": ("vec", "\u20d7"),
}
_ONE_THING = re.compile(r"\d+(\.\d+)?|[^\W\d_][\u0300-\u036f]?|[⊤*∞]")
_ENDS_A_TERM = re.compile(r"(^|[-+=<>≤≥≈≠±⟺⟹(\[{,;:])\s*$")
_STARTS_A_TERM = re.compile(r"\s*($|[-+=<>≤≥≈≠±⟺⟹)\]},;:]|\.(?!\d))")
_ONE_SYMBOL = re.compile(r"(\d+(\.\d+)?|[A-Z]{2}|[^\W\d_][\u0300-\u036f]?)(_[^\W_]+)?(\^\d)?")
_NEEDLESS_SPACE = re.compile(
    r"(?<=[(/]) | (?=[,;)]|\.(?!\d))|(?:(?<=\bln)|(?<=\blog|\bexp)) (?=\()"
)
_KEPT_ATTRIBUTES = ("mathvariant", "linethickness", "accent")


def is_flat(tree: Element) -> bool:
    """Whether it is a mere row of symbols, which can be copied and read out as it is drawn."""
    return all(element.tag in (*_TOKENS, *_ROWS) for element in tree.iter())


def one_line(tree: Element) -> str:
    """Write it as for a calculator, with every bracket that the layout implied."""
    return _NEEDLESS_SPACE.sub("", " ".join(_line(tree).split()))


def mathml(element: Element) -> str:
    """Characters beyond ASCII are references, so that the page embeds no glyphs for them."""
    if element.tag == "mspace":
        return ""
    tag = "mrow" if element.tag in _TOKENS and len(element) else element.tag
    kept = ((key, element.attrib[key]) for key in _KEPT_ATTRIBUTES if key in element.attrib)
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in kept)
    text = escape(_symbol(element)).encode("ascii", "xmlcharrefreplace").decode()
    parts = [mathml(part) or "<mrow></mrow>" * (tag not in _ROWS) for part in _arguments(element)]
    return f"<{tag}{attributes}>{text}{''.join(parts)}</{tag}>"


def _symbol(element: Element) -> str:
    text = text_of(element)
    is_command = element.tag == "mo" and text.startswith("\\") and text in SYMBOLS
    return chr(int(SYMBOLS[text], 16)) if is_command else text


def _arguments(element: Element) -> list[Element]:
    """latex2mathml spreads a base that has brackets over several children. Join them."""
    children, tag = list(element), element.tag
    scripts = ("sub" in tag or "under" in tag) + ("sup" in tag or "over" in tag)
    if not scripts or len(children) <= scripts + 1:
        return children
    base = Element("mrow")
    base.extend(children[:-scripts])
    return [base, *children[-scripts:]]


def _line(element: Element) -> str:
    tag, parts = element.tag, _arguments(element)
    match tag:
        case _ if tag in _TOKENS and not parts:
            return _token(element)
        case "mspace":
            return " " * (not element.get("width", "").startswith(("-", "negative")))
        case "mphantom":
            return ""
        case "mfrac" if element.get("linethickness") == "0":
            return f"{_enclosed(parts[0])} choose {_enclosed(parts[1])}"
        case "mfrac":
            return "/".join(_enclosed(part, _ONE_SYMBOL) for part in parts)
        case "msqrt":
            return f" sqrt({_row(parts).strip()})"
        case "mroot":
            return f"{_enclosed(parts[0])}^(1/{_enclosed(parts[1])})"
        case "mtable":
            between = " " if element.get("displaystyle") == "true" else ", "
            rows = (between.join(_line(cell).strip() for cell in row).strip() for row in element)
            return re.sub(r",?\n(=)?", lambda end: " =" if end[1] else "; ", "\n".join(rows))
        case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
            return _scripted(tag, parts)
    return _row(parts)


def _token(element: Element) -> str:
    signs = (
        unicodedata.normalize("NFKC", sign) if ord(sign) > 0xFFFF else sign
        for sign in _symbol(element)
    )
    text = "".join(signs).replace("−", "-").replace("\u2061", "")
    return f" {text} " if element.tag != "mtext" and len(text) > 1 and text.isalpha() else text


def _row(elements: Sequence[Element]) -> str:
    pieces, line = [_line(element) for element in elements], ""
    for at, (element, piece) in enumerate(zip(elements, pieces, strict=True)):
        kind = KINDS.get(piece.replace("-", "−")) if element.tag != "mtext" else None
        if kind == "rel" or (kind == "bin" and not _ENDS_A_TERM.search(line)):
            piece = f" {piece} "
        elif kind == "punct":
            piece += " "
        elif _is_fraction(element):
            alone = _ENDS_A_TERM.search(line) and _STARTS_A_TERM.match("".join(pieces[at + 1 :]))
            piece = piece if alone else f"({piece})"
        if at and elements[at - 1].tag.startswith(("msu", "mun")) and piece[:1].isalnum():
            line += " "
        line += piece
    return line


def _is_fraction(element: Element) -> bool:
    if element.tag in _ROWS and len(element) == 1:
        return _is_fraction(element[0])
    return element.tag == "mfrac" and element.get("linethickness") != "0"


def _scripted(tag: str, parts: Sequence[Element]) -> str:
    base, *scripts = parts
    text = _line(base).rstrip()
    if tag == "mover" and (accent := _ACCENTS.get(text_of(scripts[0]))):
        name, mark = accent
        return text + mark if len(text) == 1 else f" {name}({text.strip()})"
    if _is_fraction(base) or (re.search(r"[-+/^]", text) and not _is_bracketed(text.strip())):
        text = f"({text.strip()})" if len(text) > 1 else text
    if "sub" in tag or "under" in tag:
        below = _line(scripts[0]).strip()
        text += f"_{below if below.isalnum() else _enclosed(scripts[0])}"
    if "sup" in tag or "over" in tag:
        above = _line(scripts[-1]).strip()
        text += above if set(above) <= set("′″‴") else f"^{_enclosed(scripts[-1])}"
    return text


def _enclosed(element: Element, bare: re.Pattern[str] = _ONE_THING) -> str:
    text = _line(element).strip()
    return text if bare.fullmatch(text) or _is_bracketed(text) else f"({text})"


def _is_bracketed(text: str) -> bool:
    """Whether one pair of brackets holds all of it, as in (a + b) but not in (a)(b)."""
    depth = 0
    for sign in text[:-1]:
        depth += (sign in "([") - (sign in ")]")
        if depth <= 0:
            return False
    return depth == 1 and text[-1] in ")]"

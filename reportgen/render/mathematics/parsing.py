"""LaTeX to latex2mathml's tree, refusing by name whatever the layout cannot honour."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from latex2mathml import commands
from latex2mathml.converter import MOVABLE_LIMIT_TEXTS, convert_to_element
from latex2mathml.symbols_parser import SYMBOLS

MAX_LENGTH = 50_000


class CannotSet(Exception):
    """Its message completes "Cannot set the formula: ..."."""


_STRUCTURES = """
    frac dfrac tfrac cfrac binom dbinom tbinom over choose atop sqrt left right middle limits
    overset underset stackrel substack operatorname begin end hline nonumber notag tag not
    hat widehat check widecheck tilde widetilde bar overline underline vec overrightarrow dot ddot
    acute grave breve mathring overbrace underbrace xrightarrow xleftarrow boxed phantom hphantom
    vphantom mathstrut mod bmod pmod mathop mathrel mathbin mathord quad qquad enspace thinspace
    hspace displaystyle textstyle scriptstyle scriptscriptstyle mathrm mathbf mathit mathsf mathtt
    mathbb mathcal mathscr mathfrak boldsymbol bm pmb rm bf it cal text textrm textbf textit textsf
    texttt textnormal textup emph mbox
"""
_KNOWN = {
    *(f"\\{name}" for name in _STRUCTURES.split()),
    *commands.FUNCTIONS,
    *commands.LIMIT,
    *commands.BIG,
    *commands.BIG_OPEN_CLOSE,
    *MOVABLE_LIMIT_TEXTS,
    *(f"\\{sign}" for sign in "\\{}|,:;>! _%#$&"),
}
_MATRICES = {"array", "cases", "smallmatrix", *(f"{kind}matrix" for kind in ("", *"pbBvV"))}
_ENVIRONMENTS = {
    **{name: name for name in _MATRICES},
    **dict.fromkeys(("aligned", "align", "align*", "split"), "align*"),
    **dict.fromkeys(("gathered", "gather", "gather*", "equation", "equation*"), "displaylines"),
    **dict.fromkeys(("multline", "multline*"), "displaylines"),
    "dcases": "cases",
}
_SYNONYMS = {
    r"\arg": r"\operatorname{arg}",
    r"\colon": r"\mathord{:}\;",
    r"\dots": r"\ldots",
    r"\iff": r"\;\iff\;",
    r"\implies": r"\;\implies\;",
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\mbox": r"\text",
    r"\medspace": r"\:",
    r"\qed": r"\quad\square",
    r"\sim": r"\thicksim",
    r"\thickspace": r"\;",
    "\\\n": "\\ ",
}
_REWRITES = {
    r"\\operatorname\*?(?!\*|\s*\{[a-zA-Z]+\})": r"\\mathop\\mathrm",
    r"(\\[a-z]+)\s*\\nolimits": r"\\mathord{\1}",
    r"\\not\s*=": r"\\ne ",
    r"\\label\{[^{}]*\}": "",
}
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "_$%&#"},
    "\\": r"\textbackslash ",
    "{": r"\textbraceleft ",
    "}": r"\textbraceright ",
    "^": r"\textasciicircum ",
    "~": r"\textasciitilde ",
}
_IN_TEXT = {
    **{command.strip(): sign for sign, command in _ESCAPES.items()},
    **{r"\{": "{", r"\}": "}", "\\ ": " ", r"\,": " ", "~": " ", "{": "", "}": ""},
}
_IN_TEXT_PIECE = re.compile(r"(\\[a-zA-Z]+) ?|\\?.", re.DOTALL)
_TEXT = r"\\(?:text(?:rm|bf|it|sf|tt|normal|up)?|emph|mbox|tag)"
_PIECE = re.compile(
    rf"(?P<text>{_TEXT})\s*\{{(?P<words>(?:\\.|[^\\{{}}]|\{{(?:\\.|[^\\{{}}])*\}})*+)\}}"
    r"|\\(?P<edge>begin|end)\s*\{(?P<environment>[^{}]*)\}"
    r"|(?P<row>\\\\)(?:\[[-\d. ]+[a-z]{2}\])?"
    r"|(?P<command>\\(?:[a-zA-Z]+|.|$))|(?P<comment>%.*?(?:\n|$))|[{}$#]",
    re.DOTALL,
)


def literal(text: str) -> str:
    """LaTeX that sets any text verbatim and upright."""
    return r"\text{" + "".join(_ESCAPES.get(sign, sign) for sign in text) + "}"


def replace_texts(latex: str, replacement: Callable[[str, str], str]) -> str:
    """Replace each \\text{…} and its kin, given its command and the words that it sets."""

    def plain(words: str) -> str:
        return _IN_TEXT_PIECE.sub(lambda at: _IN_TEXT.get(at[1] or at[0], at[0]), words)

    def replace(piece: re.Match[str]) -> str:
        if not piece["text"]:
            return piece[0]
        parts = [
            replace_texts(part, replacement) if at % 2 else replacement(piece["text"], plain(part))
            for at, part in enumerate(re.split(r"(?<!\\)\$", piece["words"]))
        ]
        return "{" + " ".join(parts) + "}" if parts[1:] else parts[0]

    return _PIECE.sub(replace, latex)


def parse(latex: str) -> Element:
    if len(latex) > MAX_LENGTH:
        raise CannotSet(f"it is longer than {MAX_LENGTH:,} characters")
    prepared = _prepare(latex)
    if not prepared.strip():
        return Element("mrow")
    try:
        return convert_to_element(prepared)[0]
    except Exception as error:  # latex2mathml raises built-in errors as well as its own.
        words = re.findall("[A-Z][a-z]+", type(error).__name__.removesuffix("Error"))
        named = type(error).__module__.startswith("latex2mathml") and "Tokens" not in words
        raise CannotSet(" ".join(words).lower() if named else "it is incomplete") from error


def text_of(element: Element) -> str:
    """latex2mathml leaves character references in its tree."""
    return re.sub(r"&#x(\w+);", lambda match: chr(int(match[1], 16)), element.text or "")


def _prepare(latex: str) -> str:
    """Check every command and brace, and respell what latex2mathml would misread."""
    opened: list[str] = []

    def respell(piece: re.Match[str]) -> str:
        if piece["text"]:
            return _text(_SYNONYMS.get(piece["text"], piece["text"]), piece["words"])
        if piece["command"]:
            return _command(piece["command"])
        if piece["comment"]:
            return " "
        if piece["row"]:
            return r"\\ "
        if piece[0] in "$#":
            raise CannotSet(f"{piece[0]} must be written \\{piece[0]}")
        name = piece["environment"]
        if piece["edge"] and name not in _ENVIRONMENTS:
            raise CannotSet(f"the environment {name} is not supported")
        if piece[0] == "{" or piece["edge"] == "begin":
            opened.append(rf"\end{{{name}}}" if name else "}")
        elif not opened or opened.pop() != (rf"\end{{{name}}}" if name else "}"):
            raise CannotSet(f"{piece[0]} closes nothing")
        return rf"\{piece['edge']}{{{_ENVIRONMENTS[name]}}}" if name else piece[0]

    for pattern, replacement in _REWRITES.items():
        latex = re.sub(pattern, replacement, latex)
    prepared = _PIECE.sub(respell, latex)
    if opened:
        raise CannotSet(f"a {opened[-1]} is missing")
    return prepared


def _command(command: str) -> str:
    if re.fullmatch(_TEXT, command) or command in (r"\begin", r"\end"):
        raise CannotSet(f"{command} needs an argument in braces")
    if command in _SYNONYMS:
        return _SYNONYMS[command]
    is_symbol = command in SYMBOLS and command not in commands.CONVERSION_MAP
    if command in _KNOWN or (is_symbol and not command.startswith(commands.MATH)):
        return command
    raise CannotSet(f"the command {command} is not supported")


def _text(command: str, words: str) -> str:
    """Spell text as character references, which latex2mathml passes on untouched."""

    def reference(piece: re.Match[str]) -> str:
        found = piece[1] or piece[0]
        if found.startswith("\\") and found not in _IN_TEXT:
            raise CannotSet(f"the command {found} is not supported inside {command}")
        return "".join(f"&#x{ord(sign):X};" for sign in _IN_TEXT.get(found, found))

    def spelt(part: str) -> str:
        references = _IN_TEXT_PIECE.sub(reference, part)
        return f"{command}{{{references}}}"

    parts = re.split(r"(?<!\\)\$", words)
    if len(parts) == 1:
        return (r"\qquad" if command == r"\tag" else "") + spelt(words)
    inner = (_prepare(part) if index % 2 else spelt(part) for index, part in enumerate(parts))
    return "{" + " ".join(inner) + "}"

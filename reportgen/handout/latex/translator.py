r"""Formulas, code and commands of text such as \emph, turned into Markdown and slots."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from markupsafe import escape

from reportgen.errors import ReportgenError
from reportgen.handout.latex import CODE, OPEN, OPTION, argument

_LITERAL = re.compile(
    CODE + r"|\\\((?P<inline>.+?)\\\)|(?:\\\[|\$\$)(?P<display>.+?)(?:(?<!\\)\\\]|\$\$)"
    r"|(?P<ams>\\begin\{(?P<environment>(?:equation|align|alignat|gather|multline|eqnarray"
    r"|displaymath|[pbBvV]?matrix)\*?)\}.*?\\end\{(?P=environment)\})"
    r"|(?P<comment>^[ \t]*%[^\n]*\n?)|\\.|(?P<dollar>\$)",
    re.DOTALL | re.MULTILINE,
)
_TAGS = {"emph": "em", "textit": "em", "textsl": "em", "textbf": "strong", "texttt": "code"}
_TAGS |= {"underline": "u", "textsuperscript": "sup", "textsubscript": "sub", "paragraph": "strong"}
_TAGS |= dict.fromkeys(("textrm", "textsf", "textsc", "textup", "textnormal", "text", "mbox"), "")
_DECLARATIONS = {"bf": "textbf", "bfseries": "textbf", "it": "emph", "itshape": "emph"}
_DECLARATIONS |= {"em": "emph", "tt": "texttt", "ttfamily": "texttt"}
_SIGNS = {"ldots": "…", "dots": "…", "LaTeX": "LaTeX", "TeX": "TeX", "S": "§", "pounds": "£"}
_SIGNS |= {"euro": "€", "textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^"}
_SIGNS |= {"textless": "<", "textgreater": ">", "textdegree": "°", "quad": "\u2003", "ss": "ß"}
_SIGNS |= {"qquad": "\u2003\u2003", ",": "\u202f", " ": " ", ";": " ", "@": "", "/": ""}
_ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303"}
_SPACING = {"noindent", "centering", "hfill", "vfill", "xspace", "newpage", "clearpage"}
_SPACING |= {"pagebreak", "small", "footnotesize", "normalsize", "large"}
_FORMS = {"caption": "\n\n{}\n\n", "footnote": " ({})", "url": "<{}>", "hspace": " ", "vspace": ""}
_FORMS |= {"label": ""} | dict.fromkeys(("section", "subsection", "subsubsection"), "\n\n# {}\n\n")
"""The Markdown of some commands, with their argument in its place."""
_COUNTERS = {"alph": ("a", "lower-alpha"), "Alph": ("A", "upper-alpha")}
_COUNTERS |= {"roman": ("i", "lower-roman"), "Roman": ("I", "upper-roman")}
_PARAGRAPHS = ("par", "medskip", "bigskip", "smallskip")
_RULES = re.compile(
    r"\\(?:hline|toprule|midrule|bottomrule|c(?:line|midrule)(?:\(\w+\))?\{[^}]*\})"
)
_STEP = re.compile(r"\\([a-zA-Z]+)\*?|\\(.)|\{\\([a-z]+)\b ?", re.DOTALL)


@dataclass(frozen=True)
class Translator:
    slot: Callable[[str], str]
    """It keeps some HTML, and gives the text that stands for it."""
    formula: Callable[[str, bool], str]
    """It gives the HTML of some TeX, as a display or not."""
    picture: Callable[[str], str]

    def markdown(self, text: str) -> str:
        return self._commands(_typography("".join(self._literals(text))))

    def _literals(self, text: str) -> Iterator[str]:
        """Put formulas and code into slots, since neither Markdown nor commands apply in them."""
        at = 0
        while found := _LITERAL.search(text, at):
            yield text[at : found.start()]
            at = found.end()
            if found["dollar"] and (tex := _between_dollars(text, found.start())):
                at += len(tex) + 1
                yield self.slot(self.formula(tex, False))
            elif tex := found["inline"] or found["display"] or found["ams"]:
                yield self.slot(self.formula(tex, not found["inline"]))
            elif found["fence"] or found["listing"]:
                code = found["verbatim"] or "\n".join(found[0].split("\n")[1:-1])
                yield self._block(f"<pre><code>{escape(code.rstrip())}</code></pre>")
            elif code := found["verb"] or (found["span"] or "").strip("`").strip():
                yield self.slot(f"<code>{escape(code)}</code>")
            elif words := found["quoted"] or found["word"]:
                marks = "“”" if found["quoted"] else "‘’"
                yield marks[0] + "".join(self._literals(words)) + marks[1]
            elif not found["comment"]:
                yield found[0]
        yield text[at:]

    def _block(self, html: str) -> str:
        return f"\n\n{self.slot(html)}\n\n"

    def _commands(self, text: str) -> str:
        pieces, at = [], 0
        while found := _STEP.search(text, at):
            piece, end = self._command(text, found)
            pieces += [text[at : found.start()], piece]
            at = end
        return "".join([*pieces, text[at:]])

    def _command(self, text: str, found: re.Match[str]) -> tuple[str, int]:
        """Give the Markdown for one command, and the position after its arguments."""
        name, at = found[1] or found[2], found.end()
        if found[3] in _DECLARATIONS:
            group, end = argument(text, found.start(), found[3])
            return self._styled(_DECLARATIONS[found[3]], group[len(found[0]) - 1 :]), end
        if found[3]:
            return "{", found.start() + 1
        if name in _TAGS:
            words, end = argument(text, at, name)
            return self._styled(name, words), end
        if name in _SPACING:
            return "", at
        if name in _SIGNS:
            return self.slot(str(escape(_SIGNS[name]))), at + 2 * text.startswith("{}", at)
        if name in _ACCENTS and (
            letter := re.compile(r"\{(\w)\}|([aeiouyncAEIOU])").match(text, at)
        ):
            return unicodedata.normalize(
                "NFC", (letter[1] or letter[2]) + _ACCENTS[name]
            ), letter.end()
        if name in ("\\", "newline"):
            gap = re.compile(r"(\[[0-9.]+[a-z]{2}\])?[ \t]*").match(text, at)
            return self.slot("<br>"), gap.end() if gap else at
        if name in _PARAGRAPHS:
            return "\n\n", at
        if name not in ("begin", "href", "ensuremath", "includegraphics", *_FORMS):
            return found[0], at
        option = OPTION.match(text, at)
        words, end = argument(text, option.end() if option else at, name)
        if name == "begin":
            return self._environment(words, text, end)
        if name == "href":
            label, end = argument(text, end, name)
            return f"[{self._commands(label)}](<{words}>)", end
        if name == "ensuremath":
            return self.slot(self.formula(words, False)), end
        if name == "includegraphics":
            return self.slot(self.picture(words)), end
        return _FORMS[name].format(self._commands(words)), end

    def _styled(self, name: str, words: str) -> str:
        if name == "texttt":
            words = re.sub(r"\\[~^]\{\}", lambda sign: sign[0][:2], words)
            words = re.sub(r"""(?<!\\)[*_'"<\[]""", lambda sign: "\\" + sign[0], words)
            words = re.sub(r"""\\(['"~^])""", lambda sign: self.slot(str(escape(sign[1]))), words)
        tag, inside = _TAGS[name], self._commands(words)
        return self.slot(f"<{tag}>") + inside + self.slot(f"</{tag}>") if tag else inside

    def _environment(self, name: str, text: str, at: int) -> tuple[str, int]:
        depth, close = 1, None
        for close in re.compile(rf"\\(begin|end)\{{{re.escape(name)}\}}").finditer(text, at):
            if not (depth := depth + (1 if close[1] == "begin" else -1)):
                break
        if depth or not close:
            raise ReportgenError(f"\\begin{{{name}}} has no \\end{{{name}}}.")
        option = OPTION.match(text, at)
        body = text[option.end() if option else at : close.start()]
        if name in ("enumerate", "itemize", "description"):
            return self._list(name, option[1] if option else "", body), close.end()
        if name == "tabular":
            return self._table(body), close.end()
        if name not in ("center", "table", "figure", "quote", "flushleft"):
            raise ReportgenError(
                f'The environment "{name}" is not known in text.\nUse enumerate, itemize, tabular, '
                "verbatim, center or quote, or put it between $$ if it is mathematics."
            )
        return f"\n\n{self._commands(body)}\n\n", close.end()

    def _list(self, name: str, option: str, body: str) -> str:
        asked = (
            kind for word, kind in _COUNTERS.items() if re.search(rf"{word}|\b{kind[0]}\b", option)
        )
        kind, style = next(asked, ("1", "decimal"))
        opening, closing = (
            (f'<ol type="{kind}" class="{style}">', "</ol>")
            if name == "enumerate"
            else ("<ul>", "</ul>")
        )
        # Inner lists go first, so that the items which remain are this list's own.
        _, *items = re.split(r"\\item\b", self._commands(body))
        pieces = [self._block(opening)]
        for item in items:
            label = OPTION.match(item)
            words = f"**{label[1].strip()}** {item[label.end() :]}" if label else item
            tag = '<li class="labelled">' if label else "<li>"
            pieces += [self._block(tag), words.strip(), self._block("</li>")]
        return "".join([*pieces, self._block(closing)])

    def _table(self, body: str) -> str:
        """The first row is the head of the table."""
        columns, at = argument(body, 0, "begin{tabular}")
        columns = re.sub(r"\*\{([0-9]{1,2})\}\{([^{}]*)\}", lambda n: n[2] * int(n[1]), columns)
        sides = re.findall("[lcrpmbSX]", re.sub(r"\{[^{}]*\}", "", columns))
        lines = re.split(r"\\\\(?:\[[^\]]*\])?", _RULES.sub("", body[at:]))
        rows = [self._cells(line) for line in lines if line.strip()]
        if not rows or max(map(len, rows)) > len(sides):
            raise ReportgenError(
                f"A tabular with {len(sides)} columns is empty, or has a longer row."
            )
        rows.insert(1, [{"c": ":-:", "r": "--:", "S": "--:"}.get(side, ":--") for side in sides])
        padded = ([*row, *[""] * (len(sides) - len(row))] for row in rows)
        return "\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in padded) + "\n\n"

    def _cells(self, line: str) -> list[str]:
        cells = []
        for cell in re.split(r"(?<!\\)&", line):
            span = re.match(r"\s*\\multicolumn\{([0-9]{1,2})\}\{[^}]*\}", cell)
            words = argument(cell, span.end(), "multicolumn")[0] if span else cell
            cells.append(" ".join(self._commands(words).split()).replace("|", r"\|"))
            cells += [""] * (int(span[1]) - 1 if span else 0)
        return cells


def _between_dollars(text: str, at: int) -> str | None:
    """Give the formula that the dollar sign at a position opens, or None if it means money."""
    found = re.compile(r"\$((?:\\.|\\text\{[^{}]*\}|[^$\\])+?)\$", re.DOTALL).match(text, at)
    if not found or re.search(r"\n\s*\n", found[1]):
        return None
    tex, before, after = found[1], text[max(at - 2, 0) : at], text[found.end() :][:1]
    if re.match(f"[0-9{OPEN}]", after) and not tex.lstrip().startswith("\\"):
        return None
    if not (re.match(rf"[\s0-9{OPEN}.,;:)/]", tex) or re.search("[0-9]$|US", before)):
        return tex
    bare = re.sub(r"\\[a-zA-Z]+(\{[^{}]*\})?", "", tex)
    has_words = re.search(
        r"(?<![\w^{])(?:[A-Za-z][a-z]{2,}|an|a(?= [a-z]{2})|to|or|in|is|of|at|if)[\s,.]", bare
    )
    opens_another = re.search(r"[\s(]$", tex) and re.match(r"[\w\\]", after)
    return None if has_words or opens_another or tex.endswith(" US") else tex


def _typography(text: str) -> str:
    """A tilde between spaces stays, since it is a model's formula. So do --options."""
    text = re.sub(rf"(?<=[A-Za-z.]{{2}})~(?=[0-9A-Z\\({OPEN}])", "\u00a0", text)
    text = re.sub(r"(?<=\w)---(?=\w)|(?<=\w )---(?= \w)", "—", text)
    return re.sub(r"(?<=[0-9])--(?=[0-9])|(?<=[a-z])--(?=[A-Z])|(?<=\w )--(?= \w)", "–", text)

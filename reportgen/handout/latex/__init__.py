"""LaTeX as lecturers type it, turned into Markdown.

macros.py expands the macros, and then translator.py puts formulas and code into slots. A slot holds
finished HTML while the Markdown around it is parsed. This is the syntax that the two share.
"""

import re

from reportgen.errors import ReportgenError

OPEN, CLOSE = "\ue000", "\ue001"
"""The number of a slot stands between these."""
LONGEST_TEXT = 100_000

CODE = (
    r"(?P<fence>^[ \t]*(?P<ticks>```+|~~~+)[^`\n]*\n.*?^[ \t]*(?P=ticks))"
    r"|``(?P<quoted>[^`]*?)(?:''|\")(?![^`\n]*(?<! )``)|`(?P<word>[A-Za-z ]+)'(?=[\s.,;:]|$)"
    r"|(?P<span>(?P<run>`+)[^`].*?(?<!`)(?P=run)(?!`))"
    r"|\\verb\*?(?P<mark>[^a-zA-Z\s])(?P<verb>[^\n]*?)(?P=mark)"
    r"|\\begin\{(?P<listing>verbatim|lstlisting)\}\n?(?P<verbatim>.*?)\\end\{(?P=listing)\}"
)
_ARGUMENT = re.compile(rf"\s*(\\[a-zA-Z]+|\\.|{OPEN}[0-9]+{CLOSE}|[^{{}}\s])")
OPTION = re.compile(r"\s*\[([^\]]*)\]")


def argument(text: str, at: int, command: str) -> tuple[str, int]:
    """Give the argument that starts at a position, and the position after it."""
    if single := _ARGUMENT.match(text, at):
        return single[1], single.end()
    depth, start = 0, len(text) - len(text[at:].lstrip())
    for brace in re.compile(r"\\.|[{}]", re.DOTALL).finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[start + 1 : brace.start()], brace.end()
    raise ReportgenError(f"The command \\{command} lacks an argument, or a closing brace.")

"""Finding and running pandoc. Importing this loads no heavy library."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from html import escape
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import ReportgenError
from reportgen.progress import log

OLDEST = (2, 17)
INSTALL_PANDOC = """Word, LaTeX and Markdown need pandoc 2.17 or later, which was not found.
Install it with: pip install pypandoc-binary
A pandoc on the PATH serves as well. Or leave docx, tex and md out of --format."""

_FILTER = """
function Span(span)
  local given = span.attributes
  if given.raw then return pandoc.RawInline(given.flavour, given.raw) end
  if given.tex then return pandoc.Math(given.flavour, given.tex) end
end
function Div(div)
  if div.attributes.raw then return pandoc.RawBlock(div.attributes.flavour, div.attributes.raw) end
end
"""
"""It turns the elements of `raw` and `equation` into what they stand for."""


def raw(language: str, text: str, tag: str = "span") -> str:
    """Give an element whose text pandoc copies to its output. A "div" stands between paragraphs."""
    return f'<{tag} data-flavour="{language}" data-raw="{escape(text)}"></{tag}>'


def equation(tex: str, display: bool) -> str:
    kind = "DisplayMath" if display else "InlineMath"
    return f'<span data-flavour="{kind}" data-tex="{escape(tex)}"></span>'


@cache
def find_pandoc() -> str:
    """The extra's own copy comes before the system's. Call this early, to fail before any work."""
    package = find_spec("pypandoc")
    bundled = package and package.origin and Path(package.origin).with_name("files")
    for program in (bundled and shutil.which("pandoc", path=bundled), shutil.which("pandoc")):
        if program and _version(program) >= OLDEST:
            return program
    raise ReportgenError(INSTALL_PANDOC)


def _version(program: str) -> tuple[int, ...]:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, check=False).stdout
    except OSError:
        return ()
    found = re.search(rb"(\d+)\.(\d+)", said)
    return tuple(map(int, found.groups())) if found else ()


def convert(html: str, to: str, *options: str, files: Mapping[str, bytes] | None = None) -> bytes:
    """Run pandoc in a folder that holds only `files`, with none of its user's own settings."""
    with TemporaryDirectory(prefix="reportgen-") as folder:
        for name, content in {**(files or {}), "filter.lua": _FILTER.encode()}.items():
            (Path(folder) / name).parent.mkdir(exist_ok=True)
            (Path(folder) / name).write_bytes(content)
        command = [find_pandoc(), "--from=html-auto_identifiers", f"--to={to}", "--output=-"]
        command += ["--data-dir=.", "--lua-filter=filter.lua", "--wrap=none", "--eol=lf", *options]
        done = subprocess.run(
            command,
            input=html.encode(errors="replace"),
            capture_output=True,
            check=False,
            cwd=folder,
            env=os.environ | {"SOURCE_DATE_EPOCH": "946684800"},
        )
    complaints = done.stderr.decode(errors="replace").strip()
    if done.returncode:
        raise ReportgenError(f"pandoc failed: {complaints[:500] or f'status {done.returncode}'}")
    for complaint in dict.fromkeys(complaints.split("[WARNING] ")[1:]):
        log.warning("From pandoc: %.300s", complaint.partition("\n")[0])
    return done.stdout

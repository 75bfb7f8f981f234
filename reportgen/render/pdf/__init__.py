"""HTML to PDF, reading nothing but what the page itself holds."""

import gc
import io
import logging
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, Any

from reportgen.errors import ReportgenError
from reportgen.progress import log

if TYPE_CHECKING:
    from reportgen.render.pdf.process import PdfProcess

Plots = Mapping[str, Callable[[], str]]
"""For the address of each plot that a page does not hold, a function that gives its SVG."""

DELEGATE: ContextVar["PdfProcess | None"] = ContextVar("delegate", default=None)
"""A command may have a second process standing by, with WeasyPrint loaded."""

INSTALL_PANGO = r"""A PDF needs the Pango library, which was not found. Install it with one of:
  Debian, Ubuntu  sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  Fedora          sudo dnf install pango
  macOS           brew install weasyprint
    If it is still not found: export DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib
  Windows         Install MSYS2, and in its UCRT64 shell: pacman -S mingw-w64-ucrt-x86_64-pango
    If it is still not found: set WEASYPRINT_DLL_DIRECTORIES=C:\msys64\ucrt64\bin
Or leave the PDF out with --format html,json."""

INSTALL_HARFBUZZ = (
    "PDFs are slower to make without the library HarfBuzz-Subset, version 4.1 or later.\n"
    "On Debian and Ubuntu, install it with: sudo apt-get install libharfbuzz-subset0\n"
    "Elsewhere it is part of the package harfbuzz."
)

MISSING_GLYPH = re.compile(
    r'\.notdef glyph rendered for Unicode string unsupported by fonts: "(.+)"'
)

LAST_SPACE = re.compile(r"\s(?<=[^<>]{70})\s*(?=<(?:span|var|b|i|em|strong|a|code)[ >])")
"""Where a run of text would just fill a line but for its last space, WeasyPrint breaks the line
after the first word. So the last space of a long run gets a box of its own."""


def load_weasyprint() -> ModuleType:
    try:
        with redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError as error:
        raise ReportgenError(INSTALL_PANGO) from error
    module: ModuleType = weasyprint
    return module


def check_libraries() -> None:
    """Call this early, to fail before any long work if a PDF cannot be made."""
    delegate = DELEGATE.get()
    if not (delegate and delegate.is_ready) and not has_harfbuzz_subset():
        _advise_harfbuzz()


def has_harfbuzz_subset() -> bool:
    libraries = load_weasyprint().text.ffi
    return bool(libraries.harfbuzz_subset and libraries.harfbuzz.hb_version_atleast(4, 1, 0))


@cache
def _advise_harfbuzz() -> None:
    """WeasyPrint would warn for each font of each PDF. We say it once, and never in a worker."""
    from multiprocessing import parent_process

    if parent_process() is None:
        log.warning(INSTALL_HARFBUZZ)


def begin_pdf(html: str, tagged: bool = True, plots: Plots | None = None) -> Callable[[], bytes]:
    """Hand the page to a process that stands by, if there is one. The result gives the PDF."""
    delegate = DELEGATE.get()
    if delegate and delegate.begin(html, tagged, plots or {}):
        return lambda: delegate.result() or _convert(html, tagged, plots or {})
    return lambda: _convert(html, tagged, plots or {})


def to_pdf(html: str, tagged: bool = True, plots: Plots | None = None) -> bytes:
    """Tags give screen readers the structure, and take a tenth of the time."""
    return begin_pdf(html, tagged, plots)()


def _convert(html: str, tagged: bool, plots: Plots) -> bytes:
    weasyprint = load_weasyprint()
    from reportgen.render.pdf.late_plots import LatePlot
    from reportgen.render.pdf.shortcuts import shortcuts
    from reportgen.render.pdf.stylesheet import take_styles

    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    with _surfacing_complaints(), _collecting_later(), shortcuts(html):
        html, styles = take_styles(html)
        images = {url: LatePlot(draw, styles["font_config"]) for url, draw in plots.items()}
        page = weasyprint.HTML(string=LAST_SPACE.sub("<span> </span>", html), url_fetcher=fetcher)
        pdf: bytes = page.write_pdf(pdf_tags=tagged, cache=images, finisher=_compress, **styles)
    return pdf


@contextmanager
def _collecting_later() -> Iterator[None]:
    """A layout keeps nearly all that it makes, so looking for garbage meanwhile only slows it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _compress(document: object, pdf: Any) -> None:
    """WeasyPrint would use zlib's highest level, which takes three times as long to save 3%."""
    for stream in pdf.objects:
        if getattr(stream, "compress", False):
            stream.compress = False
            content = stream.data.partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
            stream.stream, stream.extra["Filter"] = [zlib.compress(content)], "/FlateDecode"


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.messages[record.getMessage()] = None


@contextmanager
def _surfacing_complaints() -> Iterator[None]:
    """WeasyPrint tells only its own silent logger of bad CSS, refused files and missing glyphs."""
    theirs, collector = logging.getLogger("weasyprint"), _Collector()
    theirs.addHandler(collector)
    propagated, theirs.propagate = theirs.propagate, False
    try:
        yield
    finally:
        theirs.removeHandler(collector)
        theirs.propagate = propagated
    glyphs: list[str] = []
    for message in collector.messages:
        if missing := MISSING_GLYPH.match(message):
            glyphs.append(missing[1])
        elif "HarfBuzz-Subset" not in message:
            log.warning("In the PDF: %.300s", message)
    if glyphs:
        log.warning(
            "No installed font has %s, so the PDF shows boxes there. "
            "Install a font that does, or name its file as `font` in the config.",
            " ".join(glyphs[:20]),
        )

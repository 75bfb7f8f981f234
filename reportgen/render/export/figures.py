"""Plots as PNG and PDF files, in the fonts that the pages draw them with."""

from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
from matplotlib.font_manager import get_font
from matplotlib.text import Text

from reportgen.config.look import LookSettings
from reportgen.progress import log
from reportgen.render.fonts import FOLDER, unpacked
from reportgen.render.plots import Plot, plot_style

DOTS_PER_INCH = 300

_UNDATED = {
    "png": {"Software": None},
    "pdf": dict.fromkeys(["Creator", "Producer", "CreationDate"]),
}


def picture(plot: Plot, suffix: str, look: LookSettings) -> bytes:
    """A PNG has a white ground, so that it can be read on a dark page or slide."""
    figure, out = plot.figure, BytesIO()
    with plot_style(look.templates), matplotlib.rc_context({"pdf.fonttype": 42}):
        for text in figure.findobj(Text):
            if text.get_text():
                text.get_fontproperties().set_file(_font_for(text, look.font))
        ground = "white" if suffix == "png" else "none"
        figure.savefig(
            out, format=suffix, dpi=DOTS_PER_INCH, facecolor=ground, metadata=_UNDATED[suffix]
        )
    return out.getvalue()


def _font_for(text: Text, extra: Path | None) -> Path:
    """Take the first font that has every letter, or else the one that lacks the fewest."""
    is_bold = text.get_fontweight() in ("bold", "semibold", 600, 700)
    face = "bold" if is_bold else "regular" if text.get_fontstyle() == "normal" else "italic"
    letters, lacking = set(text.get_text()) - {"\n"}, {}
    sans = [FOLDER / f"sans-{face}-{cut}.woff" for cut in ("core", "european")]
    for font in filter(None, (*sans, extra, FOLDER / "serif-regular-whole.woff")):
        path = _true_type(font)
        lacking[path] = {
            letter for letter in letters if not get_font(path).get_char_index(ord(letter))
        }
        if not lacking[path]:
            return path
    _warn_of_boxes()
    return min(lacking, key=lambda path: len(lacking[path]))


@cache
def _warn_of_boxes() -> None:
    log.warning(
        "The figures' fonts lack some letters, and show boxes there. "
        "Name the file of a font that has them as `font` in the config."
    )


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True)


@cache
def _true_type(font: Path) -> Path:
    """Matplotlib reads fonts only from files, and not from WOFF."""
    if font.suffix.lower() != ".woff":
        return font
    path = Path(_scratch().name) / f"{_true_type.cache_info().misses}.ttf"
    # Cutting these tables down for each PDF would take most of its time.
    path.write_bytes(unpacked(font.read_bytes(), without=("GDEF", "GPOS", "GSUB")))
    return path

"""The fonts of a page, as CSS that holds them.

Render the page's body first, and put `font_css(body, settings.font)` in a <style> element. The
same CSS serves the HTML and the PDF, and includes the variables `--serif` and `--sans`: use
`font-family: var(--serif)`. They list these families, in the order in which to try them:

- "Report Serif", for body text and mathematics: regular, italic, bold and bold italic;
- "Report Sans", for headings, tables and plots: regular, italic and semibold (any weight from
  600), with tabular figures;
- "Report Extra", the config's `font`.

Each face is stored in a few nested cuts, and the page gets the smallest that covers its text.
"""

import json
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path

from reportgen.errors import ReportgenError

FOLDER = Path(str(files("reportgen_templates"))) / "fonts"

_VARIABLES = (
    ':root{--serif:"Report Serif","Report Sans","Report Extra",serif;'
    '--sans:"Report Sans","Report Serif","Report Extra",sans-serif}'
)


def font_css(text: str, extra: Path | None = None) -> str:
    """Give the @font-face rules for a page that holds `text`, which may include markup."""
    characters = frozenset(text)
    rules = [_built_in_rule(face, _cut(face, characters)) for face in _coverage()]
    if extra:
        lacking = characters.difference(*(cuts["european"] for cuts in _text_faces()))
        rules.append(_rule("Report Extra", "regular", _extra_font(extra, lacking)))
    return "\n".join([*rules, _VARIABLES])


@cache
def _coverage() -> dict[str, dict[str, frozenset[str]]]:
    """The characters of each cut of each face, smallest cut first."""
    faces = json.loads((FOLDER / "coverage.json").read_bytes())
    return {
        face: {cut: frozenset(characters) for cut, characters in cuts.items()}
        for face, cuts in faces.items()
    }


def _text_faces() -> list[dict[str, frozenset[str]]]:
    return [_coverage()[face] for face in ("serif-regular", "sans-regular")]


def _cut(face: str, characters: frozenset[str]) -> str:
    cuts = _coverage()[face]
    return max(cuts, key=lambda cut: len(characters & cuts[cut]))


@cache
def _built_in_rule(face: str, cut: str) -> str:
    family, style = face.split("-", 1)
    return _rule(f"Report {family.title()}", style, (FOLDER / f"{face}-{cut}.woff").read_bytes())


def _rule(family: str, style: str, woff: bytes) -> str:
    weight = 700 if "bold" in style else 400
    slant = "italic" if "italic" in style else "normal"
    return (
        f'@font-face{{font-family:"{family}";font-weight:{weight};font-style:{slant};'
        f"src:url(data:font/woff;base64,{b64encode(woff).decode()})}}"
    )


def unpacked(woff: bytes, without: Iterable[str] = ()) -> bytes:
    """Give the TrueType font that a WOFF file holds, less some tables, and with no new date."""
    from fontTools.ttLib import TTFont

    font = TTFont(BytesIO(woff), recalcTimestamp=False)
    font.flavor = font.flavorData = None
    for table in filter(font.has_key, without):
        del font[table]
    font.save(out := BytesIO())
    return out.getvalue()


def _extra_font(path: Path, characters: frozenset[str]) -> bytes:
    """Keep only the glyphs that the page needs, since a Chinese font runs to many megabytes."""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    try:
        font = TTFont(BytesIO(path.read_bytes()), fontNumber=0, recalcTimestamp=False)
        options = subset.Options(hinting=False)
        options.drop_tables += ["FFTM"]
        cutter = subset.Subsetter(options)
        cutter.populate(text="".join(characters) + " ")
        cutter.subset(font)
        font.flavor = "woff"
        font.save(woff := BytesIO())
    except OSError as error:
        raise ReportgenError(f"Cannot read the font {path}: {error.strerror}.") from error
    except Exception as error:  # fontTools has no one error for a damaged file.
        raise ReportgenError(
            f"{path} is not a font that can be read.\nSet `font` to a .ttf, .otf or .woff file."
        ) from error
    return woff.getvalue()

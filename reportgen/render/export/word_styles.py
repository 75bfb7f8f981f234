"""The reference document from which pandoc takes a Word file's styles, page and footer."""

import re
from collections.abc import Mapping
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from reportgen.config.look import LookSettings
from reportgen.errors import ReportgenError
from reportgen.files.archive import archive
from reportgen.render.environment import render

REFERENCE = "reference.docx"
LARGEST_REFERENCE = 100_000_000
"""A reference document may unpack to this many bytes."""

_STYLES, _LINKS = "word/styles.xml", "word/_rels/document.xml.rels"
_PARTS = {
    _STYLES: "styles.xml",
    "word/document.xml": "page.xml",
    "word/footer1.xml": "footer.xml",
    _LINKS: "relationships.xml",
}
_CONTENT_LINK = re.compile(
    rb'<Relationship\s[^>]*(?:Target="[^"]*(?:media|embeddings)/|TargetMode="External")[^>]*/>'
)
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def tint(look: LookSettings) -> str:
    """Mix the accent with white, as the pages do."""
    channels = bytes.fromhex(look.accent.removeprefix("#"))
    return bytes(round(255 - 0.08 * (255 - channel)) for channel in channels).hex().upper()


def reference_document(look: LookSettings) -> bytes:
    """Give ours or else the user's own, with those of our styles that it lacks."""
    colours = {"accent": look.accent.removeprefix("#").upper(), "tint": tint(look)}
    ours = {
        part: render(f"export/word/{name}", look, None, **colours) for part, name in _PARTS.items()
    }
    if not (look.templates and (path := look.templates / REFERENCE).exists()):
        return archive({part: xml.encode() for part, xml in ours.items()})
    try:
        with ZipFile(path) as theirs:
            if sum(part.file_size for part in theirs.infolist()) > LARGEST_REFERENCE:
                raise ReportgenError(f"{path} is too large for a reference document.")
            parts = {name: theirs.read(name) for name in theirs.namelist()}
        parts[_STYLES] = _completed(parts[_STYLES].decode("utf-8-sig"), ours[_STYLES]).encode()
    except (OSError, BadZipFile, KeyError, ValueError, ElementTree.ParseError) as error:
        raise ReportgenError(
            f"{path} is not a Word document that can be read.\nSave it again as a .docx file."
        ) from error
    return archive(_without_contents(parts))


def _without_contents(parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """pandoc would copy the pictures and links of its text, which may be another's results."""
    lists = (xml for name, xml in parts.items() if name.endswith(".rels") and name != _LINKS)
    wanted = b"".join(lists)
    kept = {
        name: content
        for name, content in parts.items()
        if not name.startswith(("word/media/", "word/embeddings/"))
        or name.removeprefix("word/").encode() in wanted
    }
    return kept | {_LINKS: _CONTENT_LINK.sub(b"", kept[_LINKS])} if _LINKS in kept else kept


def _completed(theirs: str, ours: str) -> str:
    styles = list(ElementTree.fromstring(theirs).iter(f"{_W}style"))
    known = {style.get(f"{_W}styleId") for style in styles}
    known |= {name.get(f"{_W}val", "").lower() for s in styles for name in s.iter(f"{_W}name")}
    pattern = r'<w:style [^>]*w:styleId="(\w+)"[^>]*>\s*<w:name w:val="([^"]*)".*?</w:style>'
    found = re.finditer(pattern, ours, re.DOTALL)
    lacking = (style[0] for style in found if not {style[1], style[2].lower()} & known)
    return theirs.replace("</w:styles>", "".join(lacking) + "</w:styles>")

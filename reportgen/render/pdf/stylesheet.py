"""A page's stylesheet and fonts, loaded into WeasyPrint once for all the PDFs that share them.

Left to itself, WeasyPrint would parse them for each PDF, base64 and all, which is a third of the
time that a short one takes. It would also stamp each font with the time as it unpacked it.
"""

import atexit
import os
import re
import threading
from base64 import b64decode
from functools import lru_cache

from weasyprint import CSS
from weasyprint.css.counters import CounterStyle
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from reportgen.render.fonts import unpacked

_FONT_RULE = re.compile(r'@font-face\{font-family:"Report [^}]*\}')
_FONT_URL = re.compile(r"data:font/woff;base64,([A-Za-z0-9+/=]*)")


def take_styles(html: str) -> tuple[str, dict[str, object]]:
    """The page without its first <style>, and the arguments of `write_pdf` that stand in for it."""
    before, _, rest = html.partition("<style>")
    css, _, after = rest.partition("</style>")
    # Pango's fonts survive neither a fork nor sharing between threads.
    return before + after, _load(css, (os.getpid(), threading.get_ident()))


@lru_cache(maxsize=4)
def _load(css: str, owner: tuple[int, int]) -> dict[str, object]:
    """Pages that differ only in their other rules share their fonts."""
    rest = _FONT_RULE.sub("", css)
    fonts = _fonts("".join(_FONT_RULE.findall(css)), rest if "font-face" in rest else "", owner)
    shared = {"font_config": fonts, "counter_style": CounterStyle()}
    sheet = CSS(string=rest, url_fetcher=URLFetcher(allowed_protocols={"data"}), **shared)
    return {"stylesheets": [sheet], **shared}


@lru_cache(maxsize=4)
def _fonts(rules: str, *kept_apart_by: object) -> FontConfiguration:
    files: dict[str, str] = {}

    def shortened(match: re.Match[str]) -> str:
        files[url := f"font:{len(files)}"] = match[1]
        return url

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> URLFetcherResponse:
            return URLFetcherResponse(url, unpacked(b64decode(files[url])))

    fonts = FontConfiguration()
    CSS(string=_FONT_URL.sub(shortened, rules), url_fetcher=Fetcher(), font_config=fonts)
    return fonts


# A font configuration removes its temporary files only when it is let go.
atexit.register(_load.cache_clear)
atexit.register(_fonts.cache_clear)

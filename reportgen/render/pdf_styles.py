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

_FONT_URL = re.compile(r"data:font/woff;base64,([A-Za-z0-9+/=]*)")


def take_styles(html: str) -> tuple[str, dict[str, object]]:
    """The page without its first <style>, and the arguments of `write_pdf` that stand in for it."""
    before, _, rest = html.partition("<style>")
    css, _, after = rest.partition("</style>")
    # Pango's fonts survive neither a fork nor sharing between threads.
    return before + after, _load(css, (os.getpid(), threading.get_ident()))


@lru_cache(maxsize=4)
def _load(css: str, owner: tuple[int, int]) -> dict[str, object]:
    fonts: dict[str, str] = {}

    def shortened(match: re.Match[str]) -> str:
        fonts[url := f"font:{len(fonts)}"] = match[1]
        return url

    class Fetcher(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> URLFetcherResponse:
            if url in fonts:
                return URLFetcherResponse(url, unpacked(b64decode(fonts[url])))
            return super().fetch(url, headers)

    shared = {"font_config": FontConfiguration(), "counter_style": CounterStyle()}
    fetcher = Fetcher(allowed_protocols={"data"})
    sheet = CSS(string=_FONT_URL.sub(shortened, css), url_fetcher=fetcher, **shared)
    return {"stylesheets": [sheet], **shared}


# A font configuration removes its temporary files only when it is let go.
atexit.register(_load.cache_clear)

"""Plain HTML finished as one self-contained page, for the screen or for print."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Literal

from markupsafe import Markup

from reportgen.config.look import LookSettings
from reportgen.render.environment import render
from reportgen.render.fonts import font_css
from reportgen.render.semantic import Attachments, file_link, finish

Medium = Literal["screen", "print"]


def page(
    body: str,
    attachments: Attachments,
    look: LookSettings,
    medium: Medium,
    title: str,
    styles: Sequence[str] = (),
) -> str:
    """Typeset the body, and embed its attachments. `styles` go before custom.css."""

    def plot(name: str, alt: str) -> str:
        drawn = attachments.plots[name]
        if medium == "print":
            return Markup('<img src="{}" alt="{}">').format(drawn.url, alt)
        inline = Markup('<span class="plot{}" role="img" aria-label="{}">{}</span>')
        return inline.format(" wide" if drawn.wide else "", alt, Markup(drawn.svg))

    def download(name: str) -> str:
        url = "data:text/csv;base64," + b64encode(attachments.files[name]).decode()
        return Markup('<a class="file" download="{0}" href="{1}">{0}</a>').format(name, url)

    body = finish(body, plot=plot, file=download if medium == "screen" else file_link)
    return render(
        "page.html",
        look,
        medium=medium,
        title=title,
        body=body,
        fonts=Markup(font_css(body, look.font)),
        styles=["mathematics.css", "base.css", f"{medium}.css", *styles, "custom.css"],
    )

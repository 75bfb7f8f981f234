"""Plain HTML finished as one self-contained page, for the screen or for print."""

from base64 import b64encode
from collections.abc import Sequence
from colorsys import hls_to_rgb, rgb_to_hls
from functools import partial
from typing import Literal

from markupsafe import Markup

from reportgen.config.look import LookSettings
from reportgen.render.environment import render
from reportgen.render.fonts import font_css
from reportgen.render.mathematics import typeset
from reportgen.render.semantic import Attachments, file_link, finish

Medium = Literal["screen", "print"]


def page(
    body: str,
    attachments: Attachments,
    look: LookSettings,
    medium: Medium,
    title: str,
    styles: Sequence[str] = (),
    job: str | None = None,
) -> str:
    """Typeset the body, and embed its attachments. `styles` go before custom.css.

    `job` is the page's name in a batch, whose index lies one folder up.
    """

    def plot(name: str, alt: str) -> str:
        if medium == "print":
            drawn = attachments.plots.get(name)
            address = drawn.url if drawn else late_address(name)
            return Markup('<img src="{}" alt="{}">').format(address, alt)
        inline = Markup('<span class="plot" role="img" aria-label="{}">{}</span>')
        return inline.format(alt, Markup(attachments.plots[name].svg))

    def download(name: str) -> str:
        url = "data:text/csv;base64," + b64encode(attachments.files[name]).decode()
        return Markup('<a class="file" download="{0}" href="{1}">{0}</a>').format(name, url)

    on_screen = medium == "screen"
    formula = partial(typeset, transcribe=True) if on_screen else typeset
    body = finish(body, formula=formula, plot=plot, file=download if on_screen else file_link)
    return render(
        "page.html",
        look,
        medium=medium,
        title=title,
        job=job,
        body=body,
        light_accent=lightened(look.accent),
        fonts=Markup(font_css(body, look.font)),
        styles=[
            "mathematics.css",
            "base.css",
            f"{medium}.css",
            *styles,
            *["dark.css"] * on_screen,
            "custom.css",
        ],
    )


def late_address(name: str) -> str:
    """A page for print refers so to a plot that is not attached, and `to_pdf` must be given it."""
    return f"plot:{name}"


def lightened(colour: str) -> str:
    """The same hue, light enough to be read on the dark theme's background."""
    hue, _, saturation = rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(colour[1:])))
    channels = hls_to_rgb(hue, 0.77, min(saturation, 0.8))
    return "#" + bytes(round(255 * channel) for channel in channels).hex()

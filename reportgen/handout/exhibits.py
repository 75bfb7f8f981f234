"""The plots, tables and pictures that an instructor's own text can show."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from reportgen.config.handout import HandoutSettings
from reportgen.errors import ReportgenError
from reportgen.render.environment import render
from reportgen.render.plots import Plot, plot_style
from reportgen.render.semantic import Attachments

ENDINGS = (".png", ".jpg", ".jpeg")
LARGEST_BYTES = 5_000_000
POINTS_PER_PIXEL = 0.75
WIDEST, TALLEST = 360, 260
"""A picture is shrunk to fit this many points."""


@dataclass(frozen=True)
class Exhibit:
    """`kind` names its macro in templates/handout/exhibits.html, which is given `facts`."""

    kind: str
    facts: dict[str, object] = field(default_factory=dict)
    draw: Callable[..., Plot] | None = None
    """For a plot, this takes the accent colour and then the words for the axes."""


def shown_exhibit(exhibit: Exhibit, settings: HandoutSettings, attachments: Attachments) -> str:
    with plot_style(settings.templates):
        facts = {"kind": exhibit.kind, "draw": exhibit.draw, "attachments": attachments}
        return render("handout/exhibits.html", settings, **facts, **exhibit.facts).strip()  # type: ignore[arg-type]


def picture(folder: Path, name: str) -> Plot:
    """Wrap a picture as a plot, so that every format carries it.

    A config may come from anyone, so it can show only what lies in its own folder.
    """
    paths = [folder / name, *(folder / f"{name}{ending}" for ending in ENDINGS)]
    try:
        path = next((path for path in paths if path.is_file()), None)
        if path is None or not path.resolve().is_relative_to(folder.resolve()):
            raise ReportgenError(
                f'The image "{name}" is not in {folder.resolve()}.\n'
                "Put it beside the config, or in a folder below that."
            )
        if path.stat().st_size > LARGEST_BYTES:
            raise ReportgenError(f"{path} is over {LARGEST_BYTES // 10**6} MB.\nShrink it.")
        content = path.read_bytes()
    except OSError as error:
        raise ReportgenError(f'Cannot read the image "{name}": {error.strerror}.') from error
    return _as_plot(content, path)


@lru_cache(maxsize=32)
def _as_plot(content: bytes, path: Path) -> Plot:
    from PIL import Image, ImageOps

    try:
        with Image.open(BytesIO(content), formats=["PNG", "JPEG"]) as opened:
            image, kind = ImageOps.exif_transpose(opened).convert("RGBA"), opened.format
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ReportgenError(
            f"{path} is not an image that can be shown.\nSave it as PNG or JPEG."
        ) from error
    scale = min(POINTS_PER_PIXEL, WIDEST / image.width, TALLEST / image.height)
    width, height = (round(side * scale, 1) for side in image.size)
    # Saving it afresh keeps it small, and leaves out where and when a photograph was taken.
    image.thumbnail((round(4 * width), round(4 * height)))
    (image if kind == "PNG" else image.convert("RGB")).save(saved := BytesIO(), kind, quality=90)
    url = f"data:image/{str(kind).lower()};base64,{b64encode(saved.getvalue()).decode()}"
    figure = Figure(figsize=(width / 72, height / 72))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(image, aspect="auto")
    axes.set_axis_off()
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="picture" width="{width}pt" '
        f'height="{height}pt" viewBox="0 0 {width} {height}">'
        f'<image width="{width}" height="{height}" href="{url}"/></svg>'
    )
    return Plot(svg, wide=False, figure=figure)

"""Plots that WeasyPrint asks for only when its layout reaches them."""

from collections.abc import Callable
from functools import cached_property
from types import SimpleNamespace
from typing import Any
from xml.etree import ElementTree

from weasyprint.images import SVGImage


class LatePlot:
    """It stands in WeasyPrint's cache of images for the SVG that `draw` will give."""

    def __init__(self, draw: Callable[[], str], fonts: object) -> None:
        self._draw, self._context = draw, SimpleNamespace(font_config=fonts)

    @cached_property
    def _image(self) -> Any:
        return SVGImage(ElementTree.fromstring(self._draw()), None, None, self._context)

    def get_intrinsic_size(self, *arguments: object) -> Any:
        return self._image.get_intrinsic_size(*arguments)

    def draw(self, *arguments: object) -> None:
        self._image.draw(*arguments)

"""Matplotlib's SVG, cut down to what draws. Each node left out is time saved in the PDF."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

FONTS = "'Report Sans', 'Report Extra', 'Report Serif', sans-serif"
OWN_FONT = re.compile(r"font-family: [^;]+(; )?")
SVG, XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"


def tidy(svg: str) -> str:
    """Keep the <svg> element alone, in the page's own fonts, with no style that leaks out."""
    root = ElementTree.fromstring(svg)
    # ElementTree's own prefixes are global, other libraries change them, and HTML allows none.
    for node in root.iter():
        node.tag = node.tag.removeprefix(f"{{{SVG}}}")
        if link := node.attrib.pop(f"{{{XLINK}}}href", None):
            node.set("xlink:href", link)
    root[:] = list(_drawn(root))
    root.text = None
    root.attrib |= {"xmlns": SVG, "xmlns:xlink": XLINK, "font-family": FONTS}
    return ElementTree.tostring(root, encoding="unicode")


def _drawn(parent: Element) -> Iterator[Element]:
    for node in parent:
        if node.tag == "g" and node.attrib.keys() <= {"id"}:
            yield from _drawn(node)
        elif node.tag != "style" and node.get("style") != "fill: none":
            node[:] = list(_drawn(node))
            node.tail = None
            if node.tag == "text":
                node.set("style", OWN_FONT.sub("", node.attrib["style"]))
            else:
                node.text = None
            if node.get("transform", "").startswith("rotate(-0 "):
                del node.attrib["transform"]
            if path := node.get("d"):
                node.set("d", " ".join(path.split()))
            yield node

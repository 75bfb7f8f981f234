r"""The plain HTML that templates write, and the last step, which finishes it for one medium.

Three elements stand for things that each medium shows in its own way:

    <span class="math inline">\(x^2\)</span>          a formula; a display has \[ … \]
    <img class="plot" src="plot-1" alt="…">           one of the document's `Attachments`
    <a class="file">data.csv</a>                      a file that goes with the document

Users' text is escaped, so it can never be taken for one of them.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import unescape
from typing import TYPE_CHECKING

from markupsafe import Markup

from reportgen.render.mathematics import typeset

if TYPE_CHECKING:
    from reportgen.render.plots import Plot

_ELEMENT = re.compile(
    r'<span class="math (?:inline|display)">\\(?P<bracket>[(\[])(?P<tex>[^<]*)\\[)\]]</span>'
    r'|<img class="plot" src="(?P<plot>[^"]*)" alt="(?P<alt>[^"]*)">'
    r'|<a class="file">(?P<file>[^<]*)</a>'
)


@dataclass(frozen=True)
class Attachments:
    """What a document's HTML refers to by name."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    plots: dict[str, "Plot"] = field(default_factory=dict)

    def image(self, plot: "Plot", alt: str) -> Markup:
        """Attach a plot, and give the element that stands for it."""
        self.plots[name := f"plot-{len(self.plots) + 1}"] = plot
        return plot_element(name, alt)


def plot_element(name: str, alt: str) -> Markup:
    return Markup('<img class="plot" src="{}" alt="{}">').format(name, alt)


def formula(tex: str, display: bool = False) -> Markup:
    element = (
        r'<span class="math display">\[{}\]' if display else r'<span class="math inline">\({}\)'
    )
    return Markup(element + "</span>").format(str(tex).strip())


def file_link(name: str) -> Markup:
    return Markup('<a class="file">{}</a>').format(name)


def finish(
    html: str,
    *,
    formula: Callable[[str, bool], str] = typeset,
    plot: Callable[[str, str], str] = lambda name, alt: Markup.escape(alt),
    file: Callable[[str], str] = file_link,
    rest: Callable[[str], str] = str,
) -> Markup:
    """Replace each of the three elements by the HTML that its function gives.

    `formula` gets the TeX and whether it is a display, `plot` a name and alternative text, and
    `file` a name. `rest` gets each stretch of HTML between them.
    """
    html, pieces, end = str(html), [], 0
    for found in _ELEMENT.finditer(html):
        pieces.append(rest(html[end : found.start()]))
        if found["bracket"]:
            pieces.append(formula(unescape(found["tex"]), found["bracket"] == "["))
        elif found["plot"]:
            pieces.append(plot(found["plot"], " ".join(unescape(found["alt"]).split())))
        else:
            pieces.append(file(unescape(found["file"])))
        end = found.end()
    return Markup("".join([*pieces, rest(html[end:])]))


def as_text(html: str) -> str:
    """One line of plain text, for a spreadsheet's cell or a name."""
    return finish(html).striptags()

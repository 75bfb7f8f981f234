"""LaTeX as flat, searchable HTML, which WeasyPrint and browsers lay out alike.

latex2mathml parses (parsing.py). Its tree is laid out by TeX's rules from the fonts' own metrics
(layout.py), into glyphs and rules at known places (boxes.py). Those become one row of spans, each
shifted from the last (markup.py), so that a page needs no tables and no nested boxes. The page
must include templates/mathematics.css and the CSS of `reportgen.render.fonts`.
"""

from functools import lru_cache

from markupsafe import Markup

from reportgen.errors import ReportgenError
from reportgen.render.mathematics.lines import formula_html
from reportgen.render.mathematics.parsing import CannotSet, literal, parse

__all__ = ["literal", "typeset"]


@lru_cache(maxsize=4096)
def typeset(latex: str, display: bool = False, transcribe: bool = False) -> Markup:
    """A span of class "math", with its source in `data-tex`. A display is a centred block.

    `transcribe` adds the forms that a browser copies and reads out (transcripts.py).
    """
    try:
        return formula_html(parse(latex), str(latex), display, transcribe)
    except CannotSet as error:
        reason = str(error)
    except RecursionError:
        reason = "it is nested too deeply"
    shown = " ".join(latex.split())
    shown = shown if len(shown) <= 80 else shown[:77] + "..."
    raise ReportgenError(f"Cannot set the formula ${shown}$: {reason}.")

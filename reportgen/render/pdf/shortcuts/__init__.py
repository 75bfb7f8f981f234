"""Work that WeasyPrint would repeat, done once. The pages are the same, byte for byte.

These shortcuts replace names that WeasyPrint does not document, so pyproject.toml caps its version.
They act only on a thread that is inside `shortcuts`, and other users of WeasyPrint see no change.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.render.pdf.shortcuts import boxes, styles, text
from reportgen.render.pdf.shortcuts.memory import MEMORY

for part in (styles, text, boxes):
    part.install()


@contextmanager
def shortcuts(html: str) -> Iterator[None]:
    token = MEMORY.set(defaultdict(dict))
    styles.look_for_notes(html)
    try:
        yield
    finally:
        MEMORY.reset(token)

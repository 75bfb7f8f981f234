"""A second process that loads WeasyPrint while the command reads and analyses its data.

It only saves time. If anything goes wrong in it, the command does the same work itself, and so
meets the fault where it can be told properly.
"""

import gc
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from logging.handlers import BufferingHandler
from typing import Any

from reportgen.progress import log
from reportgen.render import pdf


class PdfProcess:
    """It makes one PDF."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin
        assert process.stdout
        self._requests, self._replies = process.stdin, process.stdout

    @cached_property
    def is_ready(self) -> bool:
        return self._reply() is True

    def convert(self, html: str, tagged: bool) -> bytes | None:
        if not self.is_ready or self._requests.closed:
            return None
        with suppress(OSError), self._requests:
            pickle.dump((html, tagged), self._requests)
        content: bytes | None
        content, warnings = self._reply() or (None, [])
        for warning in warnings:
            log.warning("%s", warning)
        return content

    def _reply(self) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.load(self._replies)
        return None


@contextmanager
def pdf_process(is_wanted: bool) -> Iterator[None]:
    """Inside this, `pdf.to_pdf` hands its first page to the second process."""
    if not is_wanted or "weasyprint" in sys.modules:
        yield
        return
    # -P keeps files in the working folder from being taken for modules.
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        token = pdf.DELEGATE.set(PdfProcess(process))
        try:
            yield
        finally:
            pdf.DELEGATE.reset(token)
            process.terminate()


def _serve() -> None:
    gc.set_threshold(10_000_000)
    replies = sys.stdout.buffer
    if not pdf.has_harfbuzz_subset():
        return
    replies.write(pickle.dumps(True))
    replies.flush()
    import reportgen.render.pdf_styles  # noqa: F401

    log.addHandler(said := BufferingHandler(sys.maxsize))
    content = pdf.to_pdf(*pickle.load(sys.stdin.buffer))
    replies.write(pickle.dumps((content, [record.getMessage() for record in said.buffer])))
    replies.flush()


if __name__ == "__main__":
    _serve()

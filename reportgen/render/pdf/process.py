"""A second process that loads WeasyPrint while the command reads and analyses its data, and lays
out the pages while the command draws their plots.

It only saves time. If anything goes wrong in it, the command does the same work itself, and so
meets the fault where it can be told properly.
"""

import gc
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from logging.handlers import BufferingHandler
from typing import Any

from reportgen.progress import log
from reportgen.render import pdf
from reportgen.render.fonts import font_css

REHEARSAL = """<html lang="en"><style>{}</style><body style="font-family:var(--serif)">
<h1 style="font-family:var(--sans)">Fonts</h1><p>load <i>at</i> <b>their</b> first use.</p>
<table style="font-family:var(--sans)"><tr><th>Σ<td>1 <i>a</i></table>"""
"""A process's first PDF is slower than its second, so it makes this one while it waits."""


class PdfProcess:
    """It makes one PDF."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin
        assert process.stdout
        self._requests, self._replies = process.stdin, process.stdout

    @cached_property
    def is_ready(self) -> bool:
        return self._reply() is True

    def begin(self, html: str, tagged: bool, plots: pdf.Plots) -> bool:
        """Send the page, and then each plot as it is drawn. Say whether the work was taken."""
        if not self.is_ready or self._requests.closed:
            return False
        with suppress(OSError), self._requests:
            self._send((html, tagged, list(plots)))
            for address, draw in plots.items():
                self._send({address: draw()})
        return True

    def result(self) -> bytes | None:
        content: bytes | None
        content, warnings = self._reply() or (None, [])
        for warning in warnings:
            log.warning("%s", warning)
        return content

    def _send(self, request: object) -> None:
        pickle.dump(request, self._requests)
        self._requests.flush()

    def _reply(self) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.load(self._replies)
        return None


@contextmanager
def pdf_process(is_wanted: bool) -> Iterator[None]:
    """Inside this, the first PDF is handed to the second process."""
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
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    if not pdf.has_harfbuzz_subset():
        return
    replies.write(pickle.dumps(True))
    replies.flush()
    pdf.to_pdf(REHEARSAL.format(font_css(REHEARSAL)))

    log.addHandler(said := BufferingHandler(sys.maxsize))
    html, tagged, addresses = pickle.load(requests)
    received: dict[str, str] = {}

    def receive(address: str) -> str:
        while address not in received:
            received.update(pickle.load(requests))
        return received[address]

    content = pdf.to_pdf(html, tagged, {each: partial(receive, each) for each in addresses})
    # The command reads no reply until it has sent every plot, even one that the CSS hides.
    requests.read()
    replies.write(pickle.dumps((content, [record.getMessage() for record in said.buffer])))
    replies.flush()


if __name__ == "__main__":
    _serve()

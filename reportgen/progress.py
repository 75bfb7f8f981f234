"""Progress bars for long work. They show only on a terminal, and most only after a second."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from threading import Event, Lock, Thread

log = logging.getLogger("reportgen")
notices = log.getChild("notices")
"""These explain a wait, so a worker process shows them at once and not with its result."""

SHARE = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
COUNT = "{desc}: {n}/{total}|{bar}| {elapsed}<{remaining}"
ELAPSED = "{desc}: {elapsed}"
CLEAR_LINE = "\r\x1b[K"

TICK = 0.5
"""A bar's clock is redrawn after so many seconds, even within one long step."""


def _bars_show() -> bool:
    return sys.stderr.isatty() and log.isEnabledFor(logging.INFO)


@contextmanager
def progress(
    description: str, total: float, layout: str = SHARE, delay: float = 1.0
) -> Iterator[Callable[[float], object]]:
    """Yield a function that advances the bar by the amount that it is given."""
    if not _bars_show():
        yield lambda amount: None
        return
    from tqdm import tqdm

    ended, lock = Event(), Lock()
    with tqdm(
        desc=description,
        total=total,
        delay=delay,
        miniters=0,
        smoothing=0,
        leave=False,
        bar_format=layout,
    ) as bar:

        def advance(amount: float) -> None:
            with lock:
                bar.update(min(amount, total - bar.n))

        def tick() -> None:
            while not ended.wait(TICK):
                advance(0)

        (ticker := Thread(target=tick, daemon=True)).start()
        try:
            yield advance
        finally:
            ended.set()
            ticker.join()


@contextmanager
def stage(description: str, delay: float = 0.0) -> Iterator[None]:
    """Show the name and the running time of work whose length is not known.

    A command's main stages show at once, since several short ones make a long silence.
    """
    with progress(description, 1, ELAPSED, delay):
        yield


def show_notices() -> None:
    """Write notices straight to standard error, in place of any bar that is on the line."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(CLEAR_LINE * sys.stderr.isatty() + "%(message)s"))
    notices.handlers, notices.propagate = [handler], False
    notices.setLevel(logging.INFO)


@contextmanager
def tally(description: str, total: int) -> Iterator[Callable[[str, bool, Iterable[str]], None]]:
    """Yield a function to call with each finished job's name, whether it failed, and its warnings.

    Off a terminal, each job gets a line. A warning that many jobs share is logged once.
    """
    numbers = count(1)
    warned: set[str] = set()

    def finished(name: str, failed: bool, warnings: Iterable[str]) -> None:
        advance(1)
        if not _bars_show():
            log.info("[%d/%d] %s%s", next(numbers), total, name, " failed" if failed else "")
        for warning in warnings:
            if warning not in warned:
                warned.add(warning)
                _warn_above_bar(f"{name}: {warning}")

    with progress(description, total, COUNT) as advance:
        yield finished


def _warn_above_bar(message: str) -> None:
    from tqdm import tqdm

    with tqdm.external_write_mode(sys.stderr) if _bars_show() else nullcontext():
        log.warning("%s", message)

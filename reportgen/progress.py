"""Progress bars for long work. They show only on a terminal, and only after a second."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from threading import Event, Lock, Thread

log = logging.getLogger("reportgen")

SHARE = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
COUNT = "{desc}: {n}/{total}|{bar}| {elapsed}<{remaining}"
ELAPSED = "{desc}: {elapsed}"

TICK = 0.5
"""A bar's clock is redrawn after so many seconds, even within one long step."""


def _bars_show() -> bool:
    return sys.stderr.isatty() and log.isEnabledFor(logging.INFO)


@contextmanager
def progress(
    description: str, total: float, layout: str = SHARE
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
        delay=1,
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
def stage(description: str) -> Iterator[None]:
    """Show the name and the running time of work whose length is not known."""
    with progress(description, 1, ELAPSED):
        yield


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

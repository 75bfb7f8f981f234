"""Compiles the kernel while the package is built: python -m reportgen.search.kernel.install DIR"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.search import winner
from reportgen.search.exhaustive import MOST_TERMS
from reportgen.search.kernel.cache import SUFFIX
from reportgen.search.kernel.local_search import local_search
from reportgen.search.kernel.tree import explore
from reportgen.stats.observations import Observations
from reportgen.stats.space import Space

ENTRIES: tuple[Any, ...] = (explore, local_search)


def install(folder: Path) -> None:
    """Run one small search, and leave the code that it used, and no other, in this folder."""
    terms = MOST_TERMS + 1
    data = np.random.default_rng(0).normal(size=(3 * terms, terms + 1))
    obs = Observations.of(data[:, 1:], data[:, 0], list(map(str, range(terms))))
    winner(obs, Space.unconstrained(terms, obs.n), "aic", threads=1)
    found = [(e._cache, used, e._cache.read(used)) for e in ENTRIES for used in e.signatures]
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob(f"*{SUFFIX}"):
        old.unlink()
    for cache, signature, code in found:
        cache.write(folder, signature, code)


if __name__ == "__main__":
    install(Path(sys.argv[1]))

"""Users' text as names of files and folders: safe on every system, and never equal."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

MOST_BYTES = 100
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def unique_names(texts: Sequence[str], reserved: Iterable[str] = ()) -> list[str]:
    """A safe name for each text. They differ from each other and from `reserved` in any case."""
    names = [_safe(text) for text in texts]
    taken = {name.casefold() for name in reserved}
    wanted = {name.casefold() for name in names}
    # A text that is safe as it stands has the first claim on its name.
    for position in sorted(range(len(texts)), key=lambda at: names[at] != texts[at]):
        if names[position].casefold() in taken:
            numbered = (f"{names[position]}-{number}" for number in count(2))
            barred = taken | wanted
            names[position] = next(name for name in numbered if name.casefold() not in barred)
        taken.add(names[position].casefold())
    return names


def _safe(text: str) -> str:
    kept = "".join(
        letter if letter in "._-" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", text)
    )
    name = re.sub(r"-* [ -]*", "-", re.sub(r"\.{2,}", " ", kept))
    name = name.encode()[:MOST_BYTES].decode(errors="ignore").strip(".-") or "unnamed"
    return f"_{name}" if WINDOWS_DEVICE.match(name) else name


def short_labels(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, with as much of its ending and its folders as tells it from the others."""
    whole = [path.absolute() for path in paths]
    stems = Counter((path.parent, path.stem.casefold()) for path in whole)
    parts = [
        (
            *path.parts[1:-1],
            path.name if stems[path.parent, path.stem.casefold()] > 1 else path.stem,
        )
        for path in whole
    ]
    tails = Counter(tail.casefold() for own in parts for tail in _tails(own))
    return [
        next((tail for tail in _tails(own) if tails[tail.casefold()] == 1), own[-1])
        for own in parts
    ]


def _tails(parts: tuple[str, ...]) -> list[str]:
    return ["/".join(parts[-length:]) for length in range(1, len(parts) + 1)]


def path_from(folder: Path, file: Path) -> str | None:
    """The relative path that leads from the folder to the file. Windows has none between drives."""
    with suppress(ValueError):
        way = Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve()))
        # Without the dot, a program might take ~a.csv for a home folder.
        return way.as_posix() if way.parts[0] == ".." else f"./{way.as_posix()}"
    return None

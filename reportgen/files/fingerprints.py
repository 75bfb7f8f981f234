"""Digests of what an output is made from, which tell whether earlier files are still current."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.files.manifest import checksum, read_manifest

DOT_NAME = re.compile(rb"""(?<=["'/])\.[^"'/\n]+(?=["'/])""")


def digest(value: object) -> str:
    """A digest of settings, or of what JSON can hold. A path counts by its last part alone."""
    text = json.dumps(
        value, default=lambda o: o.name if isinstance(o, Path) else dict(o), sort_keys=True
    )
    return hashlib.sha256(text.encode()).hexdigest()


def contents_digest(inputs: Mapping[str, Path | None], out: Path) -> str:
    """A digest of the files and the templates folder that settings name, by the setting's key."""
    with reading_inputs():
        return digest(
            [
                (key, name.as_posix(), _checksum_as_of(file.absolute(), file_state(file)))
                for key, path in inputs.items()
                if path
                for name, file in input_files(key, path, out).items()
            ]
        )


def input_files(key: str, path: Path, out: Path) -> dict[Path, Path]:
    """One file, or the files of the templates folder by their paths within it."""
    if key == "templates":
        return {file.relative_to(path): file for file in template_files(path, out)}
    path.stat()
    if not path.is_file():
        raise ReportgenError(f"{path} is not a file.\nName the files, as in trials/*.csv.")
    return {Path(): path}


def template_files(folder: Path, out: Path | None = None) -> list[Path]:
    """The files of a templates folder, apart from our outputs.

    A file or folder whose name starts with a dot counts only if a template names it. So .git and
    .env neither make a report stale nor travel to a cluster.
    """
    if not folder.is_dir():
        raise ReportgenError(f"`templates` names {folder}, which is not a folder.")
    files: list[Path] = []
    waiting, named = [folder], {folder.name}
    while ready := [path for path in waiting if path.name[:1] != "." or path.name in named]:
        waiting = list(set(waiting).difference(ready))
        for path in ready:
            if path.is_file():
                files.append(path)
                named |= _dot_names_as_of(path.absolute(), file_state(path))
            elif path.is_dir() and (path == folder or not out or path.resolve() != out.resolve()):
                waiting += _possible_templates(path)
    return sorted(files)


def _possible_templates(folder: Path) -> list[Path]:
    outputs = {name for output in read_manifest(folder).values() for name in output.files}
    skipped = {"__pycache__", *outputs}
    return [p for p in folder.iterdir() if p.name not in skipped and os.access(p, os.R_OK)]


def file_state(path: Path) -> tuple[int, ...]:
    """What changes whenever a file does, without reading it. A missing file has no state."""
    try:
        state = path.stat()
    except OSError:
        return ()
    return state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns


@lru_cache(maxsize=4096)
def _checksum_as_of(path: Path, state: tuple[int, ...]) -> str:
    """Many jobs may share one large file."""
    return checksum(path)


@lru_cache(maxsize=4096)
def _dot_names_as_of(path: Path, state: tuple[int, ...]) -> frozenset[str]:
    with path.open("rb") as file:
        text = file.read(1_000_000)
    is_jinja = b"{%" in text or b"{{" in text
    return frozenset(map(os.fsdecode, DOT_NAME.findall(text)) if is_jinja else ())


@contextmanager
def reading_inputs() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReportgenError(f"Cannot read {error.filename}: {error.strerror}.") from error

"""Output folders. Every command writes through `claim`, so the same rules hold for all.

    with claim(out, inputs, force) as folder:
        folder.check("report", names)    # before the work
        folder.write("report", contents, fingerprint)

A key such as "report" names one output in the folder's manifest. Outputs with different keys share
a folder and leave each other alone. A file is ours while it has the checksum that the manifest
gives it. Any other file is replaced only by force, and is never removed.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from reportgen.errors import ReportgenError
from reportgen.files.manifest import MANIFEST, Output, checksum, manifest_json, read_manifest
from reportgen.files.unlisted import clear_leftovers, recognise
from reportgen.progress import log

LOCK, WORK = ".reportgen.lock", ".reportgen.work"


@contextmanager
def claim(
    path: Path, inputs: Iterable[Path] = (), force: bool = False, wait_seconds: float = 0
) -> Iterator["OutputFolder"]:
    """Take a folder for one run, or fail at once if it is in use or cannot be written.

    `inputs` are never replaced or removed, even by force. A run that writes nothing leaves nothing.
    """
    with ExitStack() as release:
        with _writing(path):
            release.callback(_remove_empty, _missing_folders(path))
            path.mkdir(parents=True, exist_ok=True)
            try:
                release.enter_context(FileLock(path / LOCK, timeout=wait_seconds))
            except Timeout:
                raise ReportgenError(
                    f"{path} is in use by another run of reportgen.\n"
                    "Wait for it to finish, or choose another folder with -o."
                ) from None
            release.callback(_remove_lock, path / LOCK)
            # The system frees the lock of a killed run, but that run's unfinished files remain.
            shutil.rmtree(path / WORK, ignore_errors=True)
            clear_leftovers(path)
            (path / WORK).mkdir()
            release.callback(shutil.rmtree, path / WORK, ignore_errors=True)
        yield OutputFolder(path, inputs, force)


def report_files(formats: Iterable[str], predicts: bool) -> list[str]:
    """The names of a report's files, which are known before the work is done."""
    suffixes = ("R" if name == "r" else name for name in formats)
    return [*(f"report.{suffix}" for suffix in suffixes), *["predictions.csv"] * predicts]


class OutputFolder:
    """A folder that this run has claimed."""

    def __init__(self, path: Path, inputs: Iterable[Path], force: bool) -> None:
        self.path, self._force = path, force
        self._inputs = set(map(_identity, inputs)) - {None}
        self._outputs = read_manifest(path)
        self._ready: dict[str, Output] = {}
        self._removed: list[str] = []
        self._checksums: dict[str, set[str]] = {}
        for output in self._outputs.values():
            self._remember(output)

    def listed(self, key: str) -> list[str]:
        """The files that we wrote for an output, whatever has become of them."""
        return list(self._earlier(key).files)

    def own_files(self, key: str) -> list[str]:
        """The files of an output that are still as we wrote them."""
        return [name for name in self.listed(key) if self._is_ours(name)]

    def fingerprint(self, key: str) -> str:
        return self._earlier(key).fingerprint

    def is_edited(self, name: str) -> bool:
        """Whether there is a file of this name that is not as we wrote it."""
        return os.path.lexists(self.path / name) and not self._is_ours(name)

    def adopt(self, name: str) -> None:
        """Count a file as ours as it now is, because this run has read it and keeps its edits."""
        with suppress(OSError):
            self._remember(Output(files={name: checksum(self.path / name)}))

    def check(self, key: str, names: Iterable[str]) -> None:
        """Fail if any of these files of an output may not be written."""
        with _writing(self.path):
            self._earlier(key)
            for name in names:
                self._check_place(self.path / name)
                if os.path.lexists(self.path / name) and not (self._force or self._is_ours(name)):
                    known = name.casefold() in self._checksums
                    fault = "was changed after reportgen wrote it" if known else "exists already"
                    raise ReportgenError(
                        f"{self.path / name} {fault}, and would be overwritten.\n"
                        "Move it, choose another place with -o, or replace it with --force."
                    )

    def write(
        self,
        key: str,
        contents: Mapping[str, bytes],
        fingerprint: str = "",
        headline: dict[str, Any] | None = None,
    ) -> list[Path]:
        """Stage one output and commit it. Return its paths, in the order of `contents`."""
        self.stage(key, contents, fingerprint, headline)
        self.commit()
        return [self.path / name for name in contents]

    def stage(
        self,
        key: str,
        contents: Mapping[str, bytes | None],
        fingerprint: str = "",
        headline: dict[str, Any] | None = None,
    ) -> None:
        """Get an output ready for `commit`. None stands for a file already written to `draft`."""
        for name, content in contents.items():
            if content is not None:
                with _writing(self.path / name):
                    self.draft(name).write_bytes(content)
        files = {name: checksum(self.draft(name)) for name in contents}
        self._ready[key] = Output(fingerprint=fingerprint, files=files, headline=headline)

    def draft(self, name: str) -> Path:
        """Where a file waits, out of sight, until it is committed."""
        return _with_parent(self.path / WORK / "new" / name)

    def commit(self) -> list[Path]:
        """Put every staged file in its place or, after a failure, none. Return their paths.

        An output's other files stay if they have the same fingerprint, and are removed if not.
        """
        ready, self._ready = self._ready, {}
        outputs = dict(ready)
        names = [name for output in ready.values() for name in output.files]
        stale: list[str] = []
        for key, output in ready.items():
            self.check(key, output.files)
            earlier = self._earlier(key)
            others = {name: old for name, old in earlier.files.items() if name not in output.files}
            if output.fingerprint and output.fingerprint == earlier.fingerprint:
                kept = {name: old for name, old in others.items() if (self.path / name).exists()}
                outputs[key] = Output.model_validate(vars(output) | {"files": output.files | kept})
            else:
                stale += filter(self._may_remove, others)
        self._swap(names, stale, manifest_json(self._outputs | outputs))
        self._outputs |= outputs
        self._removed += stale
        for output in outputs.values():
            self._remember(output)
        for folder in {(self.path / name).parent for name in [*names, *stale]} - {self.path}:
            clear_leftovers(folder)
            _remove_empty([folder])
        return [self.path / name for name in names]

    def tell_of_removals(self) -> None:
        if self._removed:
            more = f" and {len(self._removed) - 4:,} more" if len(self._removed) > 4 else ""
            names = ", ".join(self._removed[:4])
            log.info("Removed from %s as out of date: %s%s.", self.path, names, more)

    def hand_over(self, name: str, content: bytes) -> None:
        """Write a config. It is the user's to edit, so no manifest lists it."""
        self.check("config", [name])
        with _writing(self.path / name):
            self.draft(name).write_bytes(content)
            self.draft(name).replace(self.path / name)

    def _swap(self, names: Collection[str], stale: Collection[str], manifest: bytes) -> None:
        """The old files leave before the manifest changes, and the new ones arrive after.

        So a run killed at any point leaves no old file beside a new one, and none unlisted.
        """

        def move(name: str, source: Path, target: Path) -> None:
            with _writing(self.path / name):
                undo.callback(_remove_empty, _missing_folders(target.parent))
                shutil.move(source, _with_parent(target))
                undo.callback(shutil.move, target, source)

        old = self.path / WORK / "old"
        with _writing(self.path), ExitStack() as undo:
            for name in [*names, *stale]:
                if os.path.lexists(self.path / name):
                    move(name, self.path / name, old / name)
            if (listed := self.path / MANIFEST).exists():
                undo.callback(os.replace, shutil.copy(listed, _with_parent(old / MANIFEST)), listed)
            else:
                undo.callback(listed.unlink, missing_ok=True)
            self.draft(MANIFEST).write_bytes(manifest)
            self.draft(MANIFEST).replace(listed)
            for name in names:
                move(name, self.draft(name), self.path / name)
            undo.pop_all()
        shutil.rmtree(old, ignore_errors=True)

    def _earlier(self, key: str) -> Output:
        if key not in self._outputs:
            found = recognise(self.path, key)
            files = {path.relative_to(self.path).as_posix(): checksum(path) for path in found}
            self._outputs[key] = Output(files=files)
            self._remember(self._outputs[key])
        return self._outputs[key]

    def _remember(self, output: Output) -> None:
        # On Windows and macOS, names that differ only in case are one file.
        for name, known in output.files.items():
            self._checksums.setdefault(name.casefold(), set()).add(known)

    def _is_ours(self, name: str) -> bool:
        with suppress(OSError):
            path = self.path / name
            return path.is_file() and checksum(path) in self._checksums.get(name.casefold(), ())
        return False

    def _may_remove(self, name: str) -> bool:
        path = self.path / name
        if not path.exists() or _identity(path) in self._inputs:
            return False
        if not (ours := self._is_ours(name)):
            log.warning("%s is out of date. It was changed by hand, so it is kept.", path)
        return ours

    def _check_place(self, path: Path) -> None:
        """These faults stop even a forced run."""
        if _identity(path) in self._inputs:
            raise ReportgenError(
                f"{path} is an input, and would be overwritten.\nChoose another place with -o."
            )
        if path.is_dir():
            raise ReportgenError(f"Cannot write {path}: a folder of that name is in the way.")
        folder = next(parent for parent in path.parents if os.path.lexists(parent))
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise ReportgenError(f"Cannot write {path}: {folder} is not a writable folder.")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise ReportgenError(f"Cannot write {path}: {error.filename} is in the way.") from error
    except PermissionError as error:
        raise ReportgenError(
            f"Cannot write {path}: {error.strerror or error}.\n"
            "Choose another place with -o, or close any program that has it open."
        ) from error
    except OSError as error:
        raise ReportgenError(f"Cannot write {path}: {error.strerror or error}.") from error


def _identity(path: Path) -> tuple[int, int] | None:
    """What every name of one file has in common, through links too."""
    with suppress(OSError):
        state = path.stat()
        return state.st_dev, state.st_ino
    return None


def _with_parent(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _missing_folders(path: Path) -> list[Path]:
    return list(takewhile(lambda folder: not folder.exists(), [path, *path.parents]))


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _remove_lock(path: Path) -> None:
    """This is safe while the lock is held, since filelock rejects a lock on a removed file.

    Windows refuses to remove an open file, and there filelock removes it on release.
    """
    with suppress(OSError):
        path.unlink()

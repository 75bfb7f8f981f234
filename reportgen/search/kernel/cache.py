"""Keeps the kernel's machine code between runs.

A file is named for all that its code depends on, and not for a path or a time. So one that was made
while the package was built still serves when it has been installed, and none is ever stale.
"""

import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import caching, compiler, serialize

from reportgen.progress import notices, stage

INSTALLED = Path(__file__).with_name("compiled")
SUFFIX = ".code"


def source_digest(package: Path) -> str:
    """Hash the kernel, and the modules from which it takes constants and functions."""
    files = [*sorted(package.glob("search/kernel/*.py")), package / "search/rows.py"]
    files += [package / f"stats/{name}.py" for name in ("basis", "observations", "ties")]
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Looks among the installed files, and then in the folder that numba would use.

    A damaged file or a full disk costs only a compilation.
    """

    def __init__(self, function: Callable[..., Any], context: Any) -> None:
        self.name, self.context = function.__name__, context
        self.digest = source_digest(Path(__file__).parents[2])
        self.folders = [INSTALLED]
        with suppress(RuntimeError):  # Neither the install nor the user's cache folder is writable.
            locator = caching.CompileResultCacheImpl(function).locator
            self.folders.append(Path(locator.get_cache_path()))

    def file_name(self, signature: Any) -> str:
        versions = numba.__version__, llvmlite.__version__, sys.implementation.cache_tag
        key = self.digest, versions, self.context.codegen().magic_tuple(), signature
        return f"{self.name}-{sha256(repr(key).encode()).hexdigest()[:16]}{SUFFIX}"

    def read(self, signature: Any) -> bytes | None:
        """Give the stored code, if zlib's checksum shows it to be whole."""
        for folder in self.folders:
            with suppress(OSError, zlib.error):
                return zlib.decompress((folder / self.file_name(signature)).read_bytes())
        return None

    def write(self, folder: Path, signature: Any, code: bytes) -> None:
        (folder / self.file_name(signature)).write_bytes(zlib.compress(code, level=0))

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        code = self.read(signature)
        return code and compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        for folder in self.folders[1:]:
            with suppress(OSError):
                self.write(folder, signature, serialize.dumps(compiled._reduce()))

    @contextmanager
    def turn(self, signature: Any) -> Iterator[None]:
        """If the code has to be compiled, let one process do it while the others wait."""
        with ExitStack() as stack:
            if self.read(signature) is None:
                from filelock import FileLock

                stack.enter_context(stage("Compiling the search"))
                for folder in self.folders[1:]:
                    with suppress(OSError, NotImplementedError):
                        stack.enter_context(FileLock(folder / f"{self.name}.lock"))
                if self.read(signature) is None:
                    _announce()
            yield


@cache
def _announce() -> None:
    notices.info("Compiling the search for this machine. Later runs will not wait for this.")

"""How the kernel is compiled and cached."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event, serialize

from reportgen.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

# The kernel allocates nothing, so it can do without the counting of references on each call.
_OPTIONS = {
    "fastmath": {"contract", "reassoc", "nsz", "arcp"},
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def compiled(function: Function) -> Function:
    """Compile a function that only the kernel calls."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inlined(function: Function) -> Function:
    """Compile a function that costs less than passing its arguments would."""
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(function, **options))


def spliced(function: Function) -> Function:
    """Copy a step of the main loop into its caller before either is compiled.

    numba optimises all that a function calls over again, so each level saved here shortens the
    first compilation.
    """
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


def entry(function: Function) -> Function:
    """Compile a function that Python calls. It is cached with its callees, and releases the GIL."""
    # numba names the cache after the function, and watches no file but the function's own.
    function.__qualname__ += f"_{source_digest(Path(__file__).parents[2])}"
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder is writable.
        dispatcher._cache = SelfRepairingCache(function)
    return cast(Function, dispatcher)


def source_digest(package: Path) -> str:
    """Hash the kernel, and the modules from which it takes constants and functions."""
    files = [*sorted(package.glob("search/kernel/*.py")), package / "search/rows.py"]
    files += [package / f"stats/{name}.py" for name in ("basis", "observations", "ties")]
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


class ChecksummedCode(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Stores machine code under zlib's checksum, so that damaged code is never run."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)), level=0)

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class SelfRepairingCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache whose damage, or a full disk, costs only a compilation."""

    _impl_class = ChecksummedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise any error.
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class CompilationNotice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, compilation: Any) -> None:
        module = str(compilation.data["dispatcher"].__module__)
        if not self.said and module.startswith(str(__package__)):
            self.said = True
            log.info("Compiling the search for this machine. Later runs will not wait for this.")

    def on_end(self, compilation: Any) -> None:
        """numba requires this method."""


event.register("numba:compile", CompilationNotice())

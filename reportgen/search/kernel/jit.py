"""How the kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from reportgen.search.kernel.cache import KernelCache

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
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    dispatcher._cache = cache = KernelCache(function, dispatcher.targetctx)
    load_or_compile = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        with cache.turn(signature):
            return load_or_compile(signature)

    dispatcher.compile = in_turn
    return cast(Function, dispatcher)

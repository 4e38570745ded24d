"""How kernels are compiled and cached."""

import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, so callers pass scratch arrays. In return no
# reference is counted in a hot loop, and compiling takes half as long.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile an entry point that releases the GIL, cached on disk."""
    try:
        compiled = njit(nogil=True, cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return cast(Function, njit(nogil=True, **_OPTIONS)(function))
    if compiled is not function:  # the JIT is on
        # numba would look only at the kernel's own file, and miss a change to a helper.
        compiled._cache._cache_file._source_stamp = _digest_of_all_kernels()
    return cast(Function, compiled)


@cache
def _digest_of_all_kernels() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def inlined(function: Function) -> Function:
    """Compile a helper that only kernels call."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


@cache
def _announce() -> None:
    print("dbclust: compiling kernels for this processor (once; they are cached)", file=sys.stderr)


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(f"{__package__}."):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())

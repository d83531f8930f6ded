"""How kernels are compiled: serial, free of the GIL, and cached on disk.

Kernels allocate nothing. Their callers hand them scratch space, which lets numba leave out reference
counting: that shortens both the first compilation and every call.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.typing.templates import infer_global
from numba.extending import is_jitted, models, register_model

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# numba checks only the file that defines a kernel, not the files of the functions that it calls.
# With a digest of the whole engine in each cached name, any change makes a fresh compilation.
SOURCE_DIGEST = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
).hexdigest()[:10]

KERNELS: list[Any] = []
_INNER: list[Any] = []  # their types refer to them only weakly


class _Cache(FunctionCache):
    """A crash or a full disk leaves files empty or cut short. That costs a compilation, and not the fit."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            return super().load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()  # saving reads the index too
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Function, nogil: bool = True) -> Function:
    """Compile a function that Python calls."""
    function.__qualname__ += f"_{SOURCE_DIGEST}"
    compiled: Any = numba.njit(nogil=nogil, **_OPTIONS)(function)
    if is_jitted(compiled):  # not with NUMBA_DISABLE_JIT=1
        with suppress(RuntimeError):  # no folder can be written: compile in each process
            compiled._cache = _Cache(function)  # type: ignore[attr-defined]
        KERNELS.append(compiled)
    return compiled


def brief_kernel(function: Function) -> Function:
    """A `kernel` that keeps the GIL: it ends sooner than another thread would give that back."""
    return kernel(function, nogil=False)


class Bound:
    """Like `partial(kernel, *fixed)`, for a kernel that is called often.

    numba takes longer to look at the arguments' types than a small table's kernel takes to run. So that is
    done for the first call alone, and the arguments of later calls must have the same types and layouts.
    """

    def __init__(self, kernel: Callable[..., Any], *fixed: Any) -> None:
        self._kernel, self._fixed = kernel, fixed
        self._call: Callable[..., Any] | None = None

    def __call__(self, *rest: Any) -> Any:
        if self._call:
            return self._call(*self._fixed, *rest)
        result = self._kernel(*self._fixed, *rest)
        # Read as a plain dict, since the ordered one would hash each version's types.
        if len(versions := [*dict.values(getattr(self._kernel, "overloads", {}))]) == 1:
            self._call = versions[0].entry_point
        return result


class _Called(numba.types.Dispatcher):
    """One compilation serves all callers. `register_jitable` makes one for each set of callers' options."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return super().get_call_type(context, tuple(map(numba.types.unliteral, args)), kws)


register_model(_Called)(models.OpaqueModel)


def _for_kernels(function: Function, **options: Any) -> Function:
    options |= _OPTIONS | {"no_cpython_wrapper": True}
    if is_jitted(compiled := numba.njit(**options)(function)):
        _INNER.append(compiled)
        infer_global(function, _Called(compiled))
    return function


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. From Python it runs as it is written."""
    return _for_kernels(function, fastmath=False)


def inlined(function: Function) -> Function:
    """Like `inner`, for one so short and so often called that passing its arrays would take as long."""
    return _for_kernels(function, fastmath=False, forceinline=True)


def inner_sum(function: Function) -> Function:
    """Like `inner`, for a loop that adds up floats: it may add them in the order that suits SIMD."""
    return _for_kernels(function, fastmath={"reassoc", "contract", "nsz"})

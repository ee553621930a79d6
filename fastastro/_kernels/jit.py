"""The one module that calls ``njit``: every kernel gets the same options and the same cache.

Kernels run without Numba's reference counting unless they ask for it. Its atomic operations on
shared arrays cost more than a small helper does, and make threads contend. Code without it can
index and slice, but not allocate: it takes scratch arrays, or uses `simd.stack_array`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numba
from numba.extending import is_jitted

from fastastro._kernels.cache import KernelCache

__all__ = ["KERNELS", "helper", "is_jitted", "kernel"]

# Never "nnan" or "ninf": they break the tests for NaN, here and in whatever is inlined.
FastMath = tuple[Literal["contract", "reassoc", "arcp", "nsz"], ...]

KERNELS: list[Any] = []

if numba.config.DISABLE_JIT:
    raise ImportError("fastastro's kernels cannot run uncompiled; unset NUMBA_DISABLE_JIT")


def kernel(
    function: Callable | None = None,
    *,
    fastmath: FastMath = (),
    allocates: bool = False,
    cached: bool = True,
) -> Any:
    """Compile, on first use, a function that Python calls with one set of argument types.

    ``cached=False`` is for a kernel that takes a user's function, and so has many signatures.
    """
    if function is None:
        return partial(kernel, fastmath=fastmath, allocates=allocates, cached=cached)
    compiled = _njit(function, fastmath, allocates, nogil=True)
    if cached:
        compiled._cache = KernelCache(function)
        KERNELS.append(compiled)
    return compiled


def helper(
    function: Callable | None = None,
    *,
    fastmath: FastMath = (),
    allocates: bool = False,
    inline: bool = False,
) -> Any:
    """Compile a function that only kernels call. Python must not: it has no entry point."""
    if function is None:
        return partial(helper, fastmath=fastmath, allocates=allocates, inline=inline)
    return _njit(function, fastmath, allocates, no_cpython_wrapper=True, forceinline=inline)


def _njit(function: Callable, fastmath: FastMath, allocates: bool, **options: bool) -> Any:
    # Each option is always set, because one left out is inherited from the first caller.
    return numba.njit(
        function,
        fastmath=set(fastmath) or False,
        error_model="numpy",
        no_cfunc_wrapper=True,
        _nrt=allocates,
        **{"forceinline": False, **options},
    )

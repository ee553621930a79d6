"""Disjoint sets that threads join at the same time, without locks.

``parent`` holds `ROOT` for the member that stands for its set. Threads may build different
forests, but always the same sets with the same roots.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastastro._kernels.jit import helper

ROOT = -1


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(
        context, builder, kind, view, [index], boundscheck=context.enable_boundscheck
    )


@intrinsic
def read(typing: Any, array: Any, index: Any) -> Any:
    """``array[index]``, of int64 that other threads write."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_address(context, builder, array, *values), "acquire", 8)

    return types.int64(array, types.intp), emit


@intrinsic
def write(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """``array[index] = value``, of int64 that other threads read."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, *values[:2])
        builder.store_atomic(values[2], address, "release", 8)

    return types.void(array, types.intp, types.int64), emit


@intrinsic
def replace(typing: Any, array: Any, index: Any, old: Any, new: Any) -> Any:
    """In one step, write ``new`` if ``array[index]`` is still ``old``, and tell whether it was."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, *values[:2])
        return builder.extract_value(builder.cmpxchg(address, *values[2:], "seq_cst"), 1)

    return types.boolean(array, types.intp, types.int64, types.int64), emit


@helper
def find(parent: np.ndarray, member: int) -> int:
    """The root of a member's set. The path there is halved on the way."""
    while True:
        above = read(parent, member)
        if above == ROOT:
            return member
        higher = read(parent, above)
        if higher == ROOT:
            return above
        write(parent, member, higher)
        member = higher


@helper
def unite(parent: np.ndarray, rank: np.ndarray, one: int, other: int) -> None:
    """Join two members' sets under the root of lower ``rank``. No two ranks may be equal."""
    while True:
        one, other = find(parent, one), find(parent, other)
        if rank[one] > rank[other]:
            one, other = other, one
        if one == other or replace(parent, other, ROOT, one):
            return

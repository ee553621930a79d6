"""Signed integer operations that stop at the ends of their type's range, and do not wrap round."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastastro._kernels.simd.vector import _FEATURES, Vector, broadcast, call_llvm

# AVX2 narrows two registers at once but interleaves them, and to undo that costs as much again.
_INTERLEAVES = "+avx2" in _FEATURES and "+avx512bw" not in _FEATURES


@intrinsic
def saturated_difference(typing: Any, vector: Any, scalar: Any) -> Any:
    """``vector - scalar``, clipped to the vector's type."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [values[0], broadcast(context, builder, values[1], scalar, vector)]
        return call_llvm(builder, f"ssub.sat.{vector.llvm_name}", values[0].type, operands)

    return vector(vector, scalar), emit


@intrinsic
def narrow_unordered(typing: Any, vector: Any) -> Any:
    """32 lanes of int32 or int16, clipped to half the width and in no particular order."""
    assert vector.lanes == 32
    target = Vector(types.Integer.from_bitwidth(vector.dtype.bitwidth // 2), vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, kind = values[0], values[0].type
        if _INTERLEAVES:
            return _pack(builder, value)
        for name, limit in (("smin", target.dtype.maxval), ("smax", target.dtype.minval)):
            limits = kind([limit] * kind.count)
            value = call_llvm(builder, f"{name}.{vector.llvm_name}", kind, [value, limits])
        return builder.trunc(value, context.get_value_type(target))

    return target(vector), emit


def _pack(builder: Any, value: Any) -> Any:
    """Narrow an even number of AVX2 registers."""
    lanes, width = value.type.count, value.type.element.width

    def pick(left: Any, right: Any, start: int, stop: int) -> Any:
        picks = ir.VectorType(cgutils.int32_t, stop - start)(list(range(start, stop)))
        return builder.shuffle_vector(left, right, picks)

    halves = [pick(value, value, 0, lanes // 2), pick(value, value, lanes // 2, lanes)]
    if lanes * width > 512:
        return pick(_pack(builder, halves[0]), _pack(builder, halves[1]), 0, lanes)
    name = {32: "x86.avx2.packssdw", 16: "x86.avx2.packsswb"}[width]
    return call_llvm(builder, name, ir.VectorType(ir.IntType(width // 2), lanes), halves)

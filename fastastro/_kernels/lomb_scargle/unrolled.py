"""The normal equations of one band and a few harmonics, solved without a loop.

`system.eliminate` takes any size, so it keeps its matrix in memory and waits on two loads for every
product. Written out for one size, the same steps run in registers, about twice as fast. The loops
here run at compile time, and emit those steps.
"""

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fastastro._kernels.lomb_scargle.products import terms_of
from fastastro._kernels.simd import LANES

FEWEST_UNROLLED, MOST_UNROLLED = 2, 4  # harmonics
_FUSED = ("contract",)


@intrinsic
def solve_unrolled(typing: Any, sums: Any, start: Any, correction: Any, nterms: Any) -> Any:
    """The explained variance, the least pivot, and the determinant scaled to 1 for even phases.

    ``sums`` has a row for each transform, whose outputs stand at ``start`` and need ``correction``.
    """
    answer = types.UniTuple(correction, 3)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, kind = context.make_array(sums)(context, builder, values[0]), values[2].type

        def read(slot: int) -> Any:
            index, part = divmod(slot - 2, 2)
            if index < 0:
                return _repeated(kind, 1 - part)
            at = cgutils.intp_t(index), builder.add(values[1], cgutils.intp_t(part * LANES))
            address = cgutils.get_item_pointer(context, builder, sums, array, at)
            raw = builder.load(builder.bitcast(address, kind.as_pointer()), align=1)
            return builder.fmul(raw, values[2], flags=_FUSED)

        result = cgutils.alloca_once(builder, context.get_value_type(answer))
        for count in range(FEWEST_UNROLLED, MOST_UNROLLED + 1):
            with builder.if_then(builder.icmp_signed("==", values[3], cgutils.intp_t(count))):
                entry = partial(_entry, builder, cache(read), count)
                found = _summary(builder, _pivots(builder, entry, 2 * count + 2))
                builder.store(context.make_tuple(builder, answer, found), result)
        return builder.load(result)

    return answer(sums, types.intp, correction, types.intp), emit


def _repeated(kind: Any, value: float) -> Any:
    return kind([float(value)] * LANES)


def _entry(builder: Any, read: Callable, nterms: int, row: int, column: int) -> Any:
    """Twice an entry of the equations, which turns their halves into plain sums."""
    terms = [(read(slot), 2 * factor) for slot, factor in terms_of(nterms, row, column)]
    parts = [
        builder.fmul(value, _repeated(value.type, factor), flags=_FUSED)
        for value, factor in terms
        if factor
    ]
    return reduce(partial(builder.fadd, flags=_FUSED), parts or [read(1)])


def _pivots(builder: Any, entry: Callable, size: int) -> list[Any]:
    """The D of L D Lᵀ."""
    matrix: dict[tuple[int, int], Any] = {}
    inverses: list[Any] = []
    for column in range(size):
        factors = [builder.fmul(matrix[column, k], inverses[k]) for k in range(column)]
        for row in range(column, size):
            value = entry(row, column)
            for k, factor in enumerate(factors):
                share = builder.fmul(matrix[row, k], factor, flags=_FUSED)
                value = builder.fsub(value, share, flags=_FUSED)
            matrix[row, column] = value
        inverses.append(builder.fdiv(_repeated(value.type, 1), matrix[column, column]))
    return [matrix[column, column] for column in range(size)]


def _summary(builder: Any, doubled: list[Any]) -> list[Any]:
    *pivots, corner = doubled
    least = reduce(lambda a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b), pivots)
    scaled = zip((corner, least, reduce(builder.fmul, pivots)), (-0.5, 0.5, 0.5))
    return [builder.fmul(value, _repeated(value.type, factor)) for value, factor in scaled]

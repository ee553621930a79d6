"""Count the pairs that a permutation has out of order, and pick some of them out."""

import numpy as np

from fastastro._kernels.jit import kernel


@kernel
def find_inversions(
    values: np.ndarray, scratch: np.ndarray, serials: np.ndarray, pairs: np.ndarray
) -> int:
    """The number of inversions in ``values``, which is overwritten.

    A merge sort meets them in a fixed order. Those with the ascending ``serials`` in that order go
    to the columns of ``pairs``, the smaller value first.
    """
    n, count, found, width = len(values), 0, 0, 1
    wanted = serials[0] if len(serials) else n * n
    while width < n:
        for start in range(0, n, 2 * width):
            middle, stop = min(start + width, n), min(start + 2 * width, n)
            left, right, out = start, middle, start
            while left < middle and right < stop:
                # Without a branch, which would be mispredicted half the time.
                first, second = values[np.uint64(left)], values[np.uint64(right)]
                overtakes = int(second < first)
                count += overtakes * (middle - left)
                while wanted < count:
                    pairs[0, found], pairs[1, found] = second, values[middle - (count - wanted)]
                    found += 1
                    wanted = serials[found] if found < len(serials) else n * n
                scratch[np.uint64(out)] = min(first, second)
                left, right, out = left + 1 - overtakes, right + overtakes, out + 1
            rest = left if left < middle else right
            for offset in range(stop - out):
                scratch[np.uint64(out + offset)] = values[np.uint64(rest + offset)]
        values, scratch, width = scratch, values, 2 * width
    return count

"""Bootstrap resamples that need no sorting."""

import numpy as np

from fastastro._kernels import random
from fastastro._kernels.jit import kernel

SPARE = 4


@kernel(allocates=True)
def draw_sorted(
    times: np.ndarray,
    cuts: np.ndarray,
    key: np.uint64,
    first: int,
    drawn: np.ndarray,
    drawn_cuts: np.ndarray,
) -> None:
    """Resample one sorted sample into many groups, numbered from ``first``, with the same parts.

    Repeating each row as often as it is drawn keeps the order. ``drawn`` has `SPARE` more places.
    """
    counts, parts, place = np.empty(len(times), np.int32), len(cuts) - 1, 0
    for resample in range((len(drawn_cuts) - 1) // parts):
        random.draw_counts(random.stream(key, first + resample), counts)
        for part in range(parts):
            for row in range(cuts[part], cuts[part + 1]):
                # Writing more copies than most rows need avoids a loop of unpredictable length.
                for copy in range(SPARE):
                    drawn[np.uint64(place + copy)] = times[row]
                for copy in range(SPARE, counts[row]):
                    drawn[place + copy] = times[row]
                place += counts[row]
            drawn_cuts[resample * parts + part + 1] = place

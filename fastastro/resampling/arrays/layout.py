"""Take resamples from an array, in the order in memory that NumPy then reduces fastest."""

import numpy as np


class Source:
    """A sample, stored with the longer of its rows and its slices innermost."""

    def __init__(self, sample: np.ndarray) -> None:
        self._is_wide = sample.size > sample.shape[-1] ** 2
        # Contiguous, or `take` would make a copy each time.
        self._values = np.ascontiguousarray(np.moveaxis(sample, -1, 0) if self._is_wide else sample)

    def take(self, rows: np.ndarray) -> np.ndarray:
        """``sample[..., rows]``, for a table of rows."""
        if self._is_wide:
            return np.moveaxis(self._values.take(rows, axis=0), (0, 1), (-2, -1))
        return self._values.take(rows, axis=-1)

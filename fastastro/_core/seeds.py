"""Turn a seed and the labels of groups into the keys of random streams."""

from hashlib import blake2b
from typing import Any

import numpy as np

from fastastro._core.errors import InputError

MOST_RESAMPLES = 10**8
_ODD = np.uint64(0xD1342543DE82EF95)  # so that distinct labels keep distinct keys


def draw_seeds(rng: Any, count: int) -> np.ndarray:
    """``count`` 64-bit seeds from whatever `numpy.random.default_rng` takes."""
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng must be a whole number of zero or more, a NumPy Generator or None; got {rng!r}"
        ) from None
    return generator.integers(2**64, size=count, dtype=np.uint64)


def keys_for(labels: np.ndarray, seed: np.uint64) -> np.ndarray:
    """One key a label, which depends neither on the other labels nor on their dtype."""
    if labels.dtype.kind in "biu":
        words = labels.astype(np.uint64)
    else:
        words = np.fromiter(map(_word, labels.tolist()), np.uint64, len(labels))
    return words * _ODD + seed


def _word(label: str | float) -> int:
    if isinstance(label, float) and label.is_integer():
        return int(label) % 2**64
    text = str(label).encode(errors="surrogatepass")
    return int.from_bytes(blake2b(text, digest_size=8).digest(), "little")

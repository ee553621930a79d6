"""What astropy's ``method`` and ``method_kwds`` ask of a periodogram."""

from typing import Any

import numpy as np

from fastastro._core.errors import InputError
from fastastro.timeseries.design import MOST_TERMS

OUR_METHODS = ("fastastro", "fastastro_chi2")
_BY_TRANSFORMS = {"auto", "fast", "fastchi2", *OUR_METHODS}
_METHODS = {"slow", "cython", "chi2", "scipy", *_BY_TRANSFORMS}
_ANY_TERMS = {"auto", "chi2", "fastchi2", "fastastro_chi2"}
_ROUGHER_THAN_OURS = {"oversampling", "Mfft"}  # the settings of astropy's "fasper"


def options_for(
    method: str, keywords: dict | None, nterms: int, fit_mean: bool, dy: Any
) -> dict[str, Any] | None:
    """`lomb_scargle`'s options that do what is asked, or None if only astropy's own code can."""
    if method not in _METHODS or not 0 <= nterms <= MOST_TERMS:
        return None
    if nterms != 1 and method not in _ANY_TERMS:
        raise InputError(f"method {method!r} needs nterms=1; use 'auto', 'chi2' or 'fastchi2'")
    if not nterms and not fit_mean:
        raise InputError("nterms=0 leaves nothing to fit without the mean; pass fit_mean=True")
    if method == "scipy" and (fit_mean or (dy is not None and not np.allclose(dy / dy[0], 1))):
        raise InputError("method 'scipy' needs fit_mean=False and equal errors; use 'auto'")
    if not keywords:
        return {}
    rest = dict(keywords)
    options = {"workers": rest.pop("workers", None)}
    if method in _BY_TRANSFORMS:
        options["direct"] = not rest.pop("use_fft", True)
        # These choose among approximations, and our error bound stands in for any of them.
        if rest.get("algorithm", "lra") in ("lra", "fasper"):
            rest.pop("algorithm", None)
        if set(rest.get("trig_sum_kwds") or ()) <= _ROUGHER_THAN_OURS:
            rest.pop("trig_sum_kwds", None)
    if rest and method in OUR_METHODS:
        raise TypeError(f"method {method!r} does not take {rest}; give workers or use_fft")
    return None if rest else options


def as_regular(frequency: np.ndarray, method: str) -> np.ndarray:
    """Equal steps, if the method wants them and the user's differ by rounding, as in float32."""
    size = len(frequency)
    if method not in _BY_TRANSFORMS or size <= 200:
        return frequency
    first, last = frequency.item(0), frequency.item(-1)
    step, rounding = (last - first) / (size - 1), 4e-16 * max(abs(first), abs(last))
    # A few samples tell whether they are exact already, which spares a pass over them all.
    samples = range(1, size, size // 7)
    if all(abs(first + index * step - frequency.item(index)) <= rounding for index in samples):
        return frequency
    regular = np.linspace(first, last, size)
    return regular if abs(regular - frequency).max() < 0.1 * abs(step) else frequency

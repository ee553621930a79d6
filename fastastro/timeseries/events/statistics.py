"""The statistics of a set of phases, and their distributions for many photons."""

from typing import Any, NamedTuple

import numpy as np

from fastastro._core.errors import InputError
from fastastro._core.options import one_of, whole_number
from fastastro._core.tails import log_chi_square_tail
from fastastro._kernels.events.fold import MOST_HARMONICS, harmonic_sums, padded

H_PENALTY = 4.0  # for each harmonic after the first
_DEFAULT_HARMONICS = {"h": 20, "z2": 2, "rayleigh": 1}
_MOST_BINS = 1000


class Statistic(NamedTuple):
    """A statistic by name. ``size`` counts its harmonics or, for the chi-square, its bins."""

    name: str
    size: int

    @property
    def penalty(self) -> np.ndarray:
        """What comes off Z²ₘ for each ``m``. The statistic is the greatest that is left."""
        if self.name == "h":
            return H_PENALTY * np.arange(self.size)
        return np.append(np.full(self.size - 1, np.inf), 0.0)

    def of(self, phase: np.ndarray, weight: np.ndarray) -> tuple[float, int]:
        """The value, and the harmonics in it, for weights whose squares sum to 1."""
        if self.name == "chi2":
            counts = binned(phase, weight, self.size)
            return float(self.size * np.square(counts - counts.mean()).sum()), 0
        sums = np.empty(self.size, complex)
        harmonic_sums(padded(phase), padded(weight), sums)
        scores = 2 * np.cumsum(np.square(np.abs(sums))) - self.penalty
        return float(scores.max()), int(scores.argmax()) + 1

    def asymptotic_log_pvalue(self, value: float) -> float:
        """The log of the chance of ``value`` or more, from very many uniform phases."""
        if self.name == "h":
            return _log_h_tail(value, self.size)
        return log_chi_square_tail(value, self.size - 1 if self.name == "chi2" else 2 * self.size)


def read_statistic(name: str, harmonics: Any, choices: tuple[str, ...], bins: int = 0) -> Statistic:
    """Check the options that choose a statistic."""
    one_of("statistic", name, choices)
    if harmonics is None:
        return Statistic(name, _DEFAULT_HARMONICS.get(name, bins))
    harmonics = whole_number("harmonics", harmonics, most=MOST_HARMONICS)
    if name == "chi2" or (name == "rayleigh" and harmonics > 1):
        raise InputError(f"harmonics does not apply to {name!r}; choose the statistic 'z2' or 'h'")
    return Statistic(name, harmonics)


def read_bins(bins: Any) -> int:
    """Check the number of bins in a profile."""
    return whole_number("bins", bins, least=2, most=_MOST_BINS)


def binned(phase: np.ndarray, weight: np.ndarray, bins: int) -> np.ndarray:
    """The total weight in equal bins of phase."""
    return np.bincount(np.minimum((phase * bins).astype(np.intp), bins - 1), weight, bins)


def _log_h_tail(h: float, harmonics: int) -> float:
    """Kerr (2011): the sum of the chances that each harmonic is the first to take H past ``h``.

    Abel's identity solves that paper's recursion, whose terms cancel, as ``h (h + 4n)ⁿ⁻¹ / n!``.
    """
    from scipy.special import gammaln, xlogy

    n = np.arange(1, harmonics)
    reach = h + H_PENALTY * n
    later = xlogy(1, h / reach) + n * np.log(reach / 2) - gammaln(n + 1) - reach / 2
    return min(float(np.logaddexp.reduce(np.append(later, -h / 2))), 0.0)

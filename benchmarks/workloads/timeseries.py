"""Periodograms: one short curve, a survey of them, and one long curve."""

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload
from fastastro._core.parallel import thread_count

STEP = 1e-4
# In the survey, nifty-ls does every tenth curve, and SciPy every 2,000th frequency of all curves.
NIFTY_STRIDE, SCIPY_STRIDE = 10, 2000


def grid(size):
    return STEP * np.arange(1, size + 1)


def one_curve(points, frequencies):
    def make(scale):
        curve = fa.simulate.light_curves(1, epochs=(points * scale, points * scale), rng=1)
        return {"t": curve.t, "y": curve.y, "dy": curve.dy, "frequency": grid(frequencies * scale)}

    return make


def survey(scale):
    ids, t, y, dy, _ = fa.simulate.light_curves(1000 * scale, rng=2)
    return {"ids": ids, "t": t, "y": y, "dy": dy, "frequency": grid(100_000)}


def nifty_power(t, y, dy, frequency, threads):
    import nifty_ls

    # Its fastest setting that is within 1e-8, as ours is.
    options = {"nthreads": threads, "finufft_kwargs": {"eps": 1e-8}}
    limits = {"fmin": frequency[0], "fmax": frequency[-1], "Nf": len(frequency)}
    return nifty_ls.lombscargle(t, y, dy, **limits, **options).power


def same_power(stride=1, tolerance=1e-8):
    return lambda ours, theirs: assert_allclose(ours.power[::stride], theirs, 0, tolerance)


def nifty(threads, target):
    def prepare(inputs):
        return lambda: nifty_power(**inputs, threads=threads)

    return Peer("nifty-ls", prepare, same_power(tolerance=2e-8), target)


def scipy_power(t, y, dy, frequency):
    from scipy.signal import lombscargle

    angular = 2 * np.pi * frequency
    return lombscargle(t, y, angular, normalize=True, weights=dy**-2, floating_mean=True)


def scipy_reference(stride):
    def prepare(inputs):
        return lambda: scipy_power(**{**inputs, "frequency": inputs["frequency"][::stride]})

    return Peer("scipy", prepare, same_power(stride), share=1 / stride)


def astropy_fast(inputs):
    from astropy.timeseries import LombScargle

    t, y, dy, frequency = inputs.values()
    return lambda: LombScargle(t, y, dy).power(frequency, "standard", "fast", True)


def each_curve(inputs):
    starts = np.flatnonzero(np.diff(inputs["ids"])) + 1
    return list(zip(*(np.split(inputs[name], starts) for name in ("t", "y", "dy"))))


def nifty_loop(inputs):
    curves, frequency = each_curve(inputs)[::NIFTY_STRIDE], inputs["frequency"]

    def top_peak(curve):
        power = nifty_power(*curve, frequency, threads=1)
        best = power.argmax()
        return 1 / frequency[best], power[best]

    return lambda: np.array([top_peak(curve) for curve in curves])


def same_peaks(ours, theirs):
    assert_allclose(ours.period[::NIFTY_STRIDE], theirs[:, 0], rtol=1e-12)
    assert_allclose(ours.power[::NIFTY_STRIDE], theirs[:, 1], rtol=0, atol=2e-8)


def scipy_loop(inputs):
    curves, frequency = each_curve(inputs), inputs["frequency"][::SCIPY_STRIDE]
    return lambda: np.array([scipy_power(*curve, frequency).max() for curve in curves])


def none_higher(ours, theirs):
    assert (theirs <= ours.power + 1e-8).all()


ASTROPY = Peer("astropy", astropy_fast, same_power(tolerance=1e-6))

WORKLOADS = [
    Workload(
        "L1",
        "Periodogram of 300 points at 10⁵ frequencies, one thread",
        one_curve(300, 100_000),
        lambda inputs: fa.lomb_scargle(**inputs, workers=1),
        (nifty(1, target=8), ASTROPY, scipy_reference(50)),
    ),
    Workload(
        "L2",
        "Top peaks of 1,000 curves of 100 to 500 points at 10⁵ frequencies, one thread",
        survey,
        lambda inputs: fa.find_periods(**inputs, refine=False, workers=1),
        (
            Peer("nifty-ls", nifty_loop, same_peaks, target=10, share=1 / NIFTY_STRIDE),
            Peer("scipy", scipy_loop, none_higher, share=1 / SCIPY_STRIDE),
        ),
    ),
    Workload(
        "L3",
        "Periodogram of 10⁵ points at 10⁶ frequencies",
        one_curve(100_000, 1_000_000),
        lambda inputs: fa.lomb_scargle(**inputs),
        (nifty(thread_count(None), target=1.5), ASTROPY, scipy_reference(20_000)),
    ),
]

"""Periodograms: one short curve, a survey of them, one long curve, harmonics and bands."""

import numpy as np
from numpy.testing import assert_allclose

import fastastro as fa
from benchmarks.workload import Peer, Workload
from fastastro._core.parallel import thread_count

STEP = 1e-4
SCIPY_STRIDE = 2000  # in the survey, SciPy does every 2,000th frequency of all curves
MULTIBAND_STRIDE = 10  # astropy fits one frequency at a time
EPOCHS, BATCH = 300, 10
MEASURE, ESTIMATE = 0, 64  # FFTW's ways to plan; on a long grid the estimated plan runs faster
NIFTY_LS = (
    "The quicker of measured and estimated FFT plans, and eps=1e-8, the loosest that matches our "
    f"accuracy. It takes batches of {BATCH} where stars share their times. Powers agree to 2e-8"
)


def grid(size):
    return STEP * np.arange(1, size + 1)


def one_curve(points, frequencies):
    def make(scale):
        curve = fa.simulate.light_curves(1, epochs=(points * scale, points * scale), rng=1)
        return {"t": curve.t, "y": curve.y, "dy": curve.dy, "frequency": grid(frequencies * scale)}

    return make


def six_bands(scale):
    inputs = one_curve(300, 100_000)(scale)
    return {**inputs, "bands": np.random.default_rng(3).integers(6, size=len(inputs["t"]))}


def survey(scale):
    ids, t, y, dy, _ = fa.simulate.light_curves(1000 * scale, rng=2)
    return {"ids": ids, "t": t, "y": y, "dy": dy, "frequency": grid(100_000)}


def one_field(scale):
    """Stars on the same frames share their times, which lets nifty-ls take them in batches."""
    n, rng = 200 * scale, np.random.default_rng(2)
    t, dy = np.sort(rng.uniform(0, 2000, EPOCHS)), rng.uniform(0.5, 1.5, (n, EPOCHS))
    y = rng.normal(np.sin(2 * np.pi * np.outer(rng.uniform(0.05, 5, n), t)), dy)
    columns = {"ids": np.arange(n).repeat(EPOCHS), "t": np.tile(t, n), "y": y, "dy": dy}
    return {name: column.ravel() for name, column in columns.items()} | {"frequency": grid(100_000)}


def nifty_power(t, y, dy, frequency, threads, nterms=1):
    import nifty_ls

    planning = MEASURE if len(frequency) <= 100_000 else ESTIMATE
    settings = {"eps": 1e-8, "fftw": planning}
    options = {"nterms": nterms, "nthreads": threads, "finufft_kwargs": settings}
    limits = {"fmin": frequency[0], "fmax": frequency[-1], "Nf": len(frequency)}
    return nifty_ls.lombscargle(t, y, dy, **limits, **options).power


def same_power(stride=1, tolerance=1e-8):
    return lambda ours, theirs: assert_allclose(ours.power[::stride], theirs, 0, tolerance)


def nifty(threads, target, nterms=1):
    def prepare(inputs):
        return lambda: nifty_power(**inputs, threads=threads, nterms=nterms)

    def agree(ours, theirs):
        # Below a few cycles over the baseline, harmonics are too alike for its normal equations.
        first = 0 if nterms == 1 else 10
        assert_allclose(ours.power[first:], theirs[first:], rtol=0, atol=2e-8)

    return Peer("nifty-ls", prepare, agree, target, note=NIFTY_LS)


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


def astropy_multiband(inputs):
    from astropy.timeseries import LombScargleMultiband

    t, y, dy, frequency, bands = inputs.values()
    return lambda: LombScargleMultiband(t, y, bands, dy).power(frequency[::MULTIBAND_STRIDE])


def each_curve(inputs):
    starts = np.flatnonzero(np.diff(inputs["ids"])) + 1
    return list(zip(*(np.split(inputs[name], starts) for name in ("t", "y", "dy"))))


def nifty_loop(inputs):
    curves, frequency = each_curve(inputs), inputs["frequency"]

    def top_peak(curve):
        power = nifty_power(*curve, frequency, threads=1)
        best = power.argmax()
        return 1 / frequency[best], power[best]

    return lambda: np.array([top_peak(curve) for curve in curves])


def nifty_batches(inputs):
    t, frequency = inputs["t"][:EPOCHS], inputs["frequency"]
    y, dy = (inputs[name].reshape(-1, BATCH, EPOCHS) for name in ("y", "dy"))

    def top_peaks(y, dy):
        power = nifty_power(t, y, dy, frequency, threads=1)
        return np.column_stack([1 / frequency[power.argmax(axis=1)], power.max(axis=1)])

    return lambda: np.vstack(list(map(top_peaks, y, dy)))


def light_curve_power(inputs):
    from light_curve import Periodogram

    angular = 2 * np.pi * STEP * np.arange(2**17 + 1)
    method = Periodogram(freqs=angular, fast=True, normalization="standard")
    return lambda: method.power(inputs["t"], inputs["y"])[1:]


def same_best_frequency(ours, theirs):
    assert ours.power.argmax() == theirs.argmax()


def cuperiod_power(inputs):
    from cuperiod import GLSSettings, GridSpec, periodogram

    *curve, frequency = inputs.values()
    options = {"grid": GridSpec("frequency", frequency, True), "backend": "cpu"}
    settings = GLSSettings(nufft_eps=1e-8)
    return lambda: periodogram(tuple(curve), "GLS", settings=settings, **options).power


def same_peaks(ours, theirs):
    assert_allclose(ours.period, theirs[:, 0], rtol=1e-12)
    assert_allclose(ours.power, theirs[:, 1], rtol=0, atol=2e-8)


def scipy_loop(inputs):
    curves, frequency = each_curve(inputs), inputs["frequency"][::SCIPY_STRIDE]
    return lambda: np.array([scipy_power(*curve, frequency).max() for curve in curves])


def none_higher(ours, theirs):
    assert (theirs <= ours.power + 1e-8).all()


ASTROPY = Peer(
    "astropy",
    astropy_fast,
    same_power(tolerance=1e-6),
    note="Its fast method, which agrees to 1e-6",
)
LIGHT_CURVE = Peer(
    "light-curve (approximate)",
    light_curve_power,
    same_best_frequency,
    note="Its FFT, which needs 2¹⁷ frequencies, ignores errors and is off by up to 0.04 in power. "
    "Only the best frequency is compared",
)
CUPERIOD = Peer(
    "cuperiod",
    cuperiod_power,
    same_power(tolerance=2e-8),
    note="On the CPU, with the threads that it chooses and nufft_eps=1e-8. Powers agree to 2e-8",
)

WORKLOADS = [
    Workload(
        "L1",
        "Periodogram of 300 points at 10⁵ frequencies, one thread",
        one_curve(300, 100_000),
        lambda inputs: fa.lomb_scargle(**inputs, workers=1),
        (nifty(1, target=8), LIGHT_CURVE, CUPERIOD, ASTROPY, scipy_reference(50)),
    ),
    Workload(
        "L2",
        "Top peaks of 1,000 curves of 100 to 500 points at 10⁵ frequencies, one thread",
        survey,
        lambda inputs: fa.find_periods(**inputs, refine=False, workers=1),
        (
            Peer("nifty-ls", nifty_loop, same_peaks, target=10, note=NIFTY_LS),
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
    Workload(
        "L4",
        "Periodogram of 300 points at 10⁵ frequencies with three harmonics, one thread",
        one_curve(300, 100_000),
        lambda inputs: fa.lomb_scargle(**inputs, nterms=3, workers=1),
        (nifty(1, target=8, nterms=3),),
    ),
    Workload(
        "L5",
        "Periodogram of 300 points in six bands at 10⁵ frequencies, one thread",
        six_bands,
        lambda inputs: fa.lomb_scargle(**inputs, workers=1),
        (
            Peer(
                "astropy",
                astropy_multiband,
                same_power(MULTIBAND_STRIDE),
                target=500,
                share=1 / MULTIBAND_STRIDE,
            ),
        ),
    ),
    Workload(
        "L6",
        "Top peaks of 200 curves that share 300 times, at 10⁵ frequencies, one thread",
        one_field,
        lambda inputs: fa.find_periods(**inputs, refine=False, workers=1),
        (Peer("nifty-ls", nifty_batches, same_peaks, note=NIFTY_LS),),
    ),
]

"""Periodograms and searches, one frequency at a time."""

import numpy as np

import fastastro as fa
from benchmarks.workload import Error, relative_error
from benchmarks.workloads.events import HARMONICS
from benchmarks.workloads.timeseries import STEP, each_curve
from benchmarks.workloads.variability import prepare_astropy

SAMPLED = 100


def least_squares_power(t, y, dy, frequency, nterms=1):
    phase = 2 * np.pi * np.outer(t.astype(np.longdouble) * frequency % 1, range(1, nterms + 1))
    design = np.column_stack([np.ones(len(t)), np.cos(phase), np.sin(phase)]).astype(float)
    design, y = design / dy[:, None], (y - np.average(y, weights=dy**-2)) / dy
    residual = y - design @ np.linalg.lstsq(design, y)[0]
    return 1 - (residual @ residual) / (y @ y)


def peak_and_others(power):
    return np.append(power.argmax(), np.random.default_rng(0).choice(len(power), SAMPLED - 1))


def of_periodogram(nterms):
    def measure(inputs, run):
        *curve, frequency = inputs.values()
        power = run(inputs).power
        rows = peak_and_others(power)
        exact = [least_squares_power(*curve, each, nterms) for each in frequency[rows]]
        return np.abs(power[rows] - exact).max()

    meaning = f"Absolute, in the power, against least squares at the peak and {SAMPLED - 1} others"
    return Error(meaning, measure, 1e-8)


def of_bands(inputs, run):
    from astropy.timeseries import LombScargleMultiband

    t, y, dy, frequency, bands = inputs.values()
    power = run(inputs).power
    rows = peak_and_others(power)
    return np.abs(power[rows] - LombScargleMultiband(t, y, bands, dy).power(frequency[rows])).max()


def of_peaks(inputs, run):
    found = run(inputs)
    exact = [
        least_squares_power(*curve, 1 / period)
        for curve, period in zip(each_curve(inputs), found.period)
    ]
    return np.abs(found.power - exact).max()


def of_periods(inputs, run):
    truth = fa.simulate.light_curves(1000, rng=2).period
    return np.mean(abs(1 / run(inputs).period - 1 / truth) > STEP)


def of_pulsations(inputs, run):
    t, power = (inputs["t"] - inputs["t"][0]).astype(np.longdouble), run(inputs).power[0]
    rows = peak_and_others(power)

    def z2(frequency):
        turn = np.exp(2j * np.pi * (t * frequency % 1).astype(float))
        return 2 / len(t) * sum(abs(np.sum(turn**k)) ** 2 for k in range(1, HARMONICS + 1))

    return relative_error(power[rows], [z2(each) for each in inputs["frequency"][rows]])


PEAKS = Error("Absolute, in each star's power, against least squares at its period", of_peaks, 1e-8)
BLOCKS = Error(
    "Relative, in the edges, against astropy's search of every partition",
    lambda inputs, run: relative_error(run(inputs).edges, prepare_astropy(inputs)()),
    1e-12,
)
ERRORS = {
    "L1": of_periodogram(1),
    "L2": PEAKS,
    "L2-refined": Error("The share of stars off their true frequency by a step", of_periods, 0.01),
    "L2-threads": PEAKS,
    "L3": of_periodogram(1),
    "L4": of_periodogram(3),
    "L5": Error(of_periodogram(1).meaning, of_bands, 1e-8),
    "L6": PEAKS,
    "E1": Error(
        f"Relative, in Z², against direct sums at the peak and {SAMPLED - 1} others",
        of_pulsations,
        1e-6,
    ),
    "V1": BLOCKS,
    "V1c": BLOCKS,
}

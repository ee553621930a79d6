"""A search for pulsations beside stingray's."""

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, Workload

DURATION, SPIN, HARMONICS = 1e4, 29.7, 2
# Stingray bins the phases. Fewer bins than its default make it no quicker.
BINS = 128
NOTE = f"Its default {BINS} phase bins. The best frequency agrees, and Z² to the noise of binning"


def pulsed_photons(scale):
    rng = np.random.default_rng(9)
    t = rng.uniform(0, DURATION, 100_000 * scale)
    pulsed = len(t) // 20
    t[:pulsed] = (np.floor(t[:pulsed] * SPIN) + rng.normal(0.5, 0.1, pulsed)) / SPIN
    frequency = SPIN + (np.arange(10_000 * scale) - 3000) / (8 * DURATION)
    return {"t": 5e8 + np.sort(t), "frequency": frequency}


def search(inputs):
    return fa.pulsation_search(inputs["t"], inputs["frequency"], harmonics=HARMONICS)


def prepare_stingray(inputs):
    from stingray.pulse.search import z_n_search

    return lambda: z_n_search(inputs["t"], inputs["frequency"], nharm=HARMONICS, nbin=BINS)


def agree_with_stingray(ours, theirs):
    frequency, power = theirs
    assert ours.best_frequency == frequency[power.argmax()]
    # Binning adds noise to each sum, which is an absolute error in the root of Z².
    np.testing.assert_allclose(np.sqrt(ours.power[0]), np.sqrt(power), rtol=0.001, atol=0.15)


WORKLOADS = [
    Workload(
        "E1",
        "Z² with two harmonics, of 10⁵ photons at 10⁴ frequencies",
        pulsed_photons,
        search,
        (Peer("stingray", prepare_stingray, agree_with_stingray, target=20, note=NOTE),),
    )
]

"""What refinement adds to the search of a survey, and what more cores take off."""

import numpy as np

import fastastro as fa
from benchmarks.workload import Peer, Workload
from benchmarks.workloads.timeseries import STEP, survey


def unrefined(inputs):
    return lambda: fa.find_periods(**inputs, refine=False, workers=1)


def same_peaks(ours, theirs):
    """The stars are sinusoids, so a refined period stays on its peak."""
    assert np.mean(abs(1 / ours.period - 1 / theirs.period) < STEP) > 0.995


WORKLOADS = [
    Workload(
        "L2-refined",
        "L2 with each period refined",
        survey,
        lambda inputs: fa.find_periods(**inputs, workers=1),
        (Peer("fastastro (L2)", unrefined, same_peaks, target=0.5),),
    ),
    Workload(
        "L2-threads",
        "L2 on every core",
        survey,
        lambda inputs: fa.find_periods(**inputs, refine=False),
        (Peer("fastastro (L2)", unrefined, same_peaks),),
    ),
]

"""The resampling drop-ins at work."""

import threading
from functools import partial
from pkgutil import resolve_name

import numpy as np

from tests.compat.portable import Job

X = np.random.default_rng(0).lognormal(size=(3, 40))
GLOBAL_SEED = threading.Lock()


def intervals(bootstrap):
    cases = [(X, np.median), (X[0], np.std), (X, np.ptp)]
    results = [bootstrap((x,), f, axis=-1, n_resamples=99, rng=1) for x, f in cases]
    return np.hstack([end for result in results for end in result.confidence_interval])


def difference(x, y, axis):
    return x.mean(axis) - y.mean(axis)


def null_distribution(permutation_test):
    return permutation_test((X[0], X[1]), difference, n_resamples=99, rng=1).null_distribution


def medians(bootstrap):
    with GLOBAL_SEED:
        np.random.seed(1)  # noqa: NPY002
        return bootstrap(X[0], bootfunc=np.median)


JOBS = [
    Job(f"{library} {name}", partial(resolve_name, f"fastastro.compat.{library}:{name}"), use)
    for library, name, use in [
        ("scipy", "bootstrap", intervals),
        ("scipy", "permutation_test", null_distribution),
        ("astropy", "bootstrap", medians),
    ]
]

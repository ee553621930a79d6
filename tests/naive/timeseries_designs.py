"""Any of `lomb_scargle`'s models by the book: one augmented least-squares problem a frequency."""

import numpy as np


def fit(t, y, dy, frequency, *, nterms=1, fit_mean=True, mean=None, bands=None, **own):
    """The standard power and the model's values. Right wherever the fit is not nearly singular."""
    band_nterms = own.get("band_nterms", 1)
    members = [t == t] if bands is None else [bands == label for label in np.unique(bands)]
    level = np.full(len(t), mean, float)
    for rows in members if mean is None else []:
        level[rows] = np.average(y[rows], weights=dy[rows] ** -2)

    def waves(count):
        phases = 2 * np.pi * frequency * np.outer(np.arange(1, count + 1), t - t.min())
        return [np.ones(len(t))] * fit_mean + [*np.cos(phases), *np.sin(phases)]

    shared = waves(nterms)
    others = [] if bands is None else [w * rows for rows in members for w in waves(band_nterms)]
    ridges = [own.get("shared_ridge", 0)] * len(shared) + [own.get("band_ridge", 1e-6)] * len(
        others
    )
    trace = (nterms + band_nterms + 2) * np.sum(dy**-2)
    columns = np.array(shared + others).T
    design = np.vstack([columns / dy[:, None], np.diag(np.sqrt(trace * np.array(ridges)))])
    values = np.append((y - level) / dy, np.zeros(len(ridges)))
    coefficients = np.linalg.lstsq(design, values, 1e-11)[0]
    residual = values - design @ coefficients
    return 1 - (residual @ residual) / (values @ values), level + columns @ coefficients


def power(t, y, dy, frequency, **options):
    return np.array([fit(t, y, dy, each, **options)[0] for each in frequency])

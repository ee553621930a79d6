"""Fits with harmonics and bands by the book: one design matrix a frequency."""

from decimal import Decimal, localcontext

import numpy as np

from tests.naive.timeseries import cos_and_sin


def exact_power(t, y, dy, frequency, nterms, bands=None):
    """By Gram-Schmidt in 80 digits, which is right however nearly singular the fit."""
    bands = np.zeros(len(t)) if bands is None else np.asarray(bands)
    with localcontext(prec=80):
        weight = np.array([1 / Decimal(error) ** 2 for error in dy])
        values = np.array([Decimal(value) for value in y])
        members = [bands == label for label in np.unique(bands)]
        for rows in members:
            values[rows] -= weight[rows] @ values[rows] / weight[rows].sum()
        # The ridge is one more row for each of the bands' own columns.
        ridge = Decimal("1e-6") * (nterms + 3) * weight.sum()
        weight = np.append(weight, [ridge] * 3 * len(members))
        values = np.append(values, [0] * 3 * len(members))
        return np.array(
            [_explained(_design(t, each, nterms, members), values, weight) for each in frequency]
        )


def _design(t, frequency, nterms, members):
    cos, sin = np.array([cos_and_sin(frequency, time) for time in t]).T
    shared = [np.full(len(t), Decimal(1)), cos, sin]
    for _ in range(nterms - 1):
        shared += [shared[-2] * cos - shared[-1] * sin, shared[-1] * cos + shared[-2] * sin]
    own = [np.where(rows, column, 0) for rows in members for column in shared[:3]]
    extra = np.eye(len(shared) + len(own), len(own), -len(shared), dtype=int).astype(object)
    return np.hstack([shared + own, extra])


def _explained(columns, values, weight):
    basis = []
    for column in columns:
        for earlier in basis:
            column = column - earlier * (weight @ (column * earlier))
        if (norm := weight @ column**2) > Decimal("1e-110") * weight.sum():
            basis.append(column / norm.sqrt())
    return float(sum((weight @ (values * each)) ** 2 for each in basis) / (weight @ values**2))


def window(t, dy, frequency):
    weight = dy**-2 / np.sum(dy**-2)
    return np.abs(np.exp(2j * np.pi * np.outer(frequency, t - t.min())) @ weight) ** 2

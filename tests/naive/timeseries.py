"""Periodograms by the book: one least-squares fit a frequency."""

from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494459230781640628620899")


def power(t, y, dy, frequency):
    """By `np.linalg.lstsq`, which is right wherever the fit is well posed."""
    t, y = t - t.min(), (y - np.average(y, weights=dy**-2)) / dy
    found = []
    for phase in 2 * np.pi * np.outer(frequency, t):
        design = np.column_stack([np.ones(len(t)), np.cos(phase), np.sin(phase)]) / dy[:, None]
        residual = y - design @ np.linalg.lstsq(design, y)[0]
        found.append(1 - (residual @ residual) / (y @ y))
    return np.array(found)


def cos_and_sin(frequency, time):
    """Of 2π frequency time, to the precision of the decimal context."""
    turns = Fraction(frequency) * Fraction(time)
    turns -= round(turns)
    angle = 2 * PI * turns.numerator / turns.denominator
    terms = [Decimal(1)]
    for order in range(1, 90):
        terms.append(terms[-1] * angle / order)
    return sum(terms[::4]) - sum(terms[2::4]), sum(terms[1::4]) - sum(terms[3::4])


def exact_power(t, y, dy, frequency):
    """By Gram-Schmidt in 80 digits, which is right however nearly singular the fit."""
    with localcontext(prec=80):
        weight = np.array([1 / Decimal(error) ** 2 for error in dy])

        def without(column, basis):
            return column - basis * (weight @ (column * basis)) / (weight @ basis**2)

        ones = np.full(len(t), Decimal(1))
        values = without(np.array([Decimal(value) for value in y]), ones)
        found = []
        for each in frequency:
            cos, sin = np.array([cos_and_sin(each, time) for time in t]).T
            cos = without(cos, ones)
            sin = without(without(sin, ones), cos)
            residual = without(without(values, cos), sin)
            found.append(float(1 - (weight @ residual**2) / (weight @ values**2)))
    return np.array(found)


def fourier_sums(x, strengths, k):
    return np.exp(2j * np.pi * np.outer(k, x)) @ strengths


def summits(power, share):
    padded, floor = [-np.inf, *power, -np.inf], share * max(power)
    return [
        index
        for index, height in enumerate(power)
        if padded[index] < height >= padded[index + 2] and height >= floor
    ]
